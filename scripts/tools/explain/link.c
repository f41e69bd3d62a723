// SPDX-License-Identifier: GPL-2.0
/* Resolves imports as the loader would. A symbol's provider is the module that exports it. */
#include "scripts/tools/explain/candidate.h"

#include "scripts/tools/explain/origin.h"

/* Real chains of providers are about ten deep. */
#define DEPTH_LIMIT 256

struct linker {
	const struct explain_target *target;
	const struct explain_request *request;
	GPtrArray *candidates; /* installed modules are added when they need checking too */
	unsigned int loaded_count;
	GHashTable *by_name; /* maps a module name to the first candidate with that name */
	GHashTable *by_file;
	GHashTable *suppliers; /* maps a symbol's name to a list of struct supplier */
	GHashTable *live_exports; /* read when first needed */
	struct origin_search *origins;
	unsigned int depth;
};

/* A candidate's export, in a list of all that have its name. */
struct supplier {
	struct load_candidate *candidate;
	const struct ko_export *export;
	struct supplier *next;
};

struct provider {
	struct provided_symbol provided;
	struct load_candidate *candidate; /* NULL for the kernel, or for an installed module */
};

/* The state while the loading of one candidate is simulated. */
struct module_load {
	struct linker *linker;
	struct load_candidate *candidate;
	struct verdict *verdict;
	GHashTable *present; /* maps each module that is loaded earlier to its candidate, or NULL */
	const char *gpl_symbol; /* the first GPL-only symbol that the module has imported */
	const char *tainted_by; /* the provider from which it has inherited the taint P */
};

static void link_candidate(struct linker *linker, struct load_candidate *candidate);

static void free_suppliers(void *list)
{
	for (struct supplier *next, *supplier = list; supplier; supplier = next) {
		next = supplier->next;
		g_free(supplier);
	}
}

static void register_candidate(struct linker *linker, struct load_candidate *candidate)
{
	const struct ko_export *export;

	g_hash_table_insert(linker->by_file, candidate->verdict->file, candidate);
	if (!g_hash_table_contains(linker->by_name, candidate->verdict->name))
		g_hash_table_insert(linker->by_name, candidate->verdict->name, candidate);
	ko_for_each(export, candidate->exports) {
		struct supplier *first = g_hash_table_lookup(linker->suppliers, export->name);
		struct supplier *added = g_new0(struct supplier, 1);

		*added = (struct supplier){ .candidate = candidate, .export = export };
		if (!first) {
			g_hash_table_insert(linker->suppliers, (char *)export->name, added);
		} else if (first->candidate == candidate ||
			   (first->next && first->next->candidate == candidate)) {
			g_free(added);
		} else {
			added->next = first->next;
			first->next = added;
		}
	}
}

static bool will_load(struct linker *linker, struct load_candidate *candidate)
{
	link_candidate(linker, candidate);
	return candidate->state == LINKED && candidate->verdict->loads != LOADS_NO;
}

static bool is_present(const struct module_load *load, const char *name)
{
	return g_hash_table_contains(load->present, name) ||
	       g_hash_table_contains(load->linker->target->loaded, name);
}

static void add_need(struct module_load *load, const char *name, const char *file)
{
	struct needed_module *need;

	if (is_present(load, name))
		return;
	need = g_new(struct needed_module, 1);
	*need = (struct needed_module){ .name = g_strdup(name), .file = g_strdup(file) };
	g_ptr_array_add(load->verdict->needs, need);
	g_hash_table_insert(load->present, need->name,
			    g_hash_table_lookup(load->linker->by_file, file));
}

static void add_candidate_to_needs(struct module_load *load, struct load_candidate *provider)
{
	const struct verdict *verdict = provider->verdict;

	if (is_present(load, verdict->name))
		return;
	for (unsigned int i = 0; i < verdict->needs->len; i++) {
		const struct needed_module *need = verdict->needs->pdata[i];

		add_need(load, need->name, need->file);
	}
	add_need(load, verdict->name, verdict->file);
	g_hash_table_insert(load->present, verdict->name, provider);
}

static void add_installed_to_needs(struct module_load *load, const char *name, bool with_needs)
{
	const struct explain_target *target = load->linker->target;
	struct installed_module module;
	g_autofree char *file = NULL;
	g_auto(GStrv) needs = NULL;

	if (is_present(load, name) || !explain_index_find_module(&target->index, name, &module))
		return;
	needs = g_strsplit(with_needs ? module.needs : "", " ", -1);
	for (char **need = needs; *need; need++)
		add_installed_to_needs(load, *need, false);
	file = g_canonicalize_filename(module.path, target->kernel->modules_dir);
	add_need(load, name, file);
}

/*
 * Installed modules are assumed to load, unless a policy applies or a user's file is a dependency.
 */
static bool may_be_refused(const struct linker *linker, const struct installed_module *module)
{
	const struct explain_target *target = linker->target;
	g_auto(GStrv) needs = g_strsplit(module->needs, " ", -1);

	for (char **need = needs; *need; need++)
		if (g_hash_table_contains(linker->by_name, *need))
			return true;
	return *target->blacklist || g_hash_table_size(target->initcall_blacklist) ||
	       target->enforcement || target->lockdown ||
	       !g_str_has_prefix(module->path, "kernel/");
}

static void open_installed_if_needed(struct module_load *load, const char *name)
{
	struct linker *linker = load->linker;
	struct installed_module module;
	g_autofree char *file = NULL;
	g_autoptr(ko_file) ko = NULL;
	struct load_candidate *candidate;

	if (is_present(load, name) || g_hash_table_contains(linker->by_name, name) ||
	    linker->request->no_deps ||
	    !explain_index_find_module(&linker->target->index, name, &module) ||
	    !may_be_refused(linker, &module))
		return;
	file = g_canonicalize_filename(module.path, linker->target->kernel->modules_dir);
	ko = ko_open(file, NULL);
	if (!ko)
		return;
	candidate = explain_candidate_new(linker->target, linker->request, ko, NULL);
	g_ptr_array_add(linker->candidates, candidate);
	g_hash_table_insert(linker->by_name, (char *)name, candidate);
	register_candidate(linker, candidate);
}

/* If several files export a symbol, the one that the user most likely means scores highest. */
static int score(struct module_load *load, const struct supplier *supplier,
		 const struct candidate_import *import)
{
	struct load_candidate *candidate = supplier->candidate;
	const char *name = candidate->verdict->name;

	/* If a running kernel has loaded a module of this name, assume that it is this file. */
	if (g_hash_table_contains(load->linker->target->loaded, name))
		return 8;
	if (is_present(load, name))
		return g_hash_table_lookup(load->present, name) == candidate ? 8 : 0;
	if (g_str_equal(name, load->verdict->name))
		return 0;
	return 1 + 4 * g_strv_contains(ARGV_OF(load->candidate->depends), name) +
	       2 * (import->has_crc && import->crc == supplier->export->crc);
}

static const struct supplier *best_supplier(struct module_load *load,
					    const struct candidate_import *import, bool must_load)
{
	const struct supplier *supplier =
		g_hash_table_lookup(load->linker->suppliers, import->name);
	const struct supplier *found = NULL;

	for (int best = 0; supplier; supplier = supplier->next) {
		int points = score(load, supplier, import);

		if (points > best && (!must_load || will_load(load->linker, supplier->candidate))) {
			best = points;
			found = supplier;
		}
	}
	return found;
}

/*
 * Other exporters are tried only if the best one fails, because trying them can look like a cycle.
 */
static bool find_in_files(struct module_load *load, const struct candidate_import *import,
			  struct provider *provider)
{
	const struct supplier *supplier = best_supplier(load, import, false);

	if (!supplier)
		return false;
	if (!is_present(load, supplier->candidate->verdict->name) &&
	    !will_load(load->linker, supplier->candidate))
		supplier = best_supplier(load, import, true) ?: supplier;
	provider->candidate = supplier->candidate;
	provider->provided = (struct provided_symbol){
		.owner = supplier->candidate->verdict->name,
		.namespace = supplier->export->namespace,
		.gpl_only = supplier->export->gpl_only,
		.has_crc = supplier->export->has_crc,
		.crc = supplier->export->crc,
	};
	return true;
}

static bool find_live(struct linker *linker, const char *symbol, struct provided_symbol *provided)
{
	const char *owner;

	if (!linker->live_exports)
		linker->live_exports = explain_target_live_exports(linker->target);
	owner = g_hash_table_lookup(linker->live_exports, symbol);
	*provided = (struct provided_symbol){
		.owner = owner && *owner ? owner : NULL,
		.namespace = "",
		.terms_unknown = true,
	};
	return owner;
}

static bool find_provider(struct module_load *load, const struct candidate_import *import,
			  struct provider *provider)
{
	struct linker *linker = load->linker;
	struct installed_module module;
	struct provided_symbol provided;
	bool known = explain_index_find_export(&linker->target->index, import->name, &provided);
	bool in_files;

	*provider = (struct provider){};
	if (known && provided.owner &&
	    !g_hash_table_contains(linker->target->loaded, provided.owner)) {
		open_installed_if_needed(load, provided.owner);
		known = !g_hash_table_contains(linker->by_name, provided.owner) &&
			explain_index_find_module(&linker->target->index, provided.owner, &module);
	} else if (known) {
		provider->provided = provided;
		return true;
	}
	in_files = find_in_files(load, import, provider);
	if (in_files && (!known || will_load(linker, provider->candidate)))
		return true;
	*provider = (struct provider){ .provided = provided };
	return known || find_live(linker, import->name, &provider->provided);
}

/* Returns whether the provider is loaded, after loading it if that can be done. */
static bool load_provider(struct module_load *load, const struct candidate_import *import,
			  const struct provider *provider)
{
	struct load_candidate *candidate = provider->candidate;
	const char *owner = provider->provided.owner;
	g_autofree char *fix = NULL;

	if (!owner || is_present(load, owner))
		return true;
	if (candidate && !will_load(load->linker, candidate)) {
		if (candidate->state == UNLINKED)
			verdict_doubt(load->verdict, CAUSE_PROVIDER_REFUSED,
				      "it needs %s, but chains of over %d modules are not followed",
				      candidate->verdict->file, DEPTH_LIMIT);
		else if (!import->weak)
			verdict_refuse(load->verdict, CAUSE_PROVIDER_REFUSED,
				       "%s comes from %s, which %s (%s)", import->name,
				       candidate->verdict->file,
				       candidate->state == LINKED ? "would be refused" :
								    "needs this module in turn",
				       candidate->state == LINKED ?
					       candidate->verdict->decisive->id :
					       "a cycle");
		return false;
	}
	if (load->linker->request->no_deps) {
		fix = g_strdup_printf(
			"Load %s first, or use modprobe, which loads dependencies; insmod does not.",
			owner);
		if (!import->weak)
			explain_verdict_add(load->verdict, SEVERITY_REFUSED,
					    CAUSE_PROVIDER_NOT_LOADED, fix,
					    "%s is exported by %s, which is not loaded",
					    import->name, owner);
		return false;
	}
	if (!candidate) {
		add_installed_to_needs(load, owner, true);
		return true;
	}
	if (candidate->verdict->loads == LOADS_UNKNOWN && !import->weak)
		verdict_doubt(load->verdict, CAUSE_PROVIDER_REFUSED,
			      "it needs %s, which may not load", candidate->verdict->file);
	add_candidate_to_needs(load, candidate);
	return true;
}

static bool is_proprietary(const struct module_load *load, const struct provider *provider)
{
	const struct explain_target *target = load->linker->target;
	const char *owner = provider->provided.owner;
	struct installed_module module;

	if (provider->candidate)
		return strchr(provider->candidate->verdict->taints, 'P');
	if (owner && g_hash_table_contains(target->loaded, owner))
		return strchr(g_hash_table_lookup(target->loaded, owner), 'P');
	return owner && explain_index_find_module(&target->index, owner, &module) &&
	       module.proprietary;
}

/* The order of the imports decides which of the two license rules a module breaks. */
static bool check_license(struct module_load *load, const struct candidate_import *import,
			  const struct provider *provider)
{
	enum severity severity = import->weak ? SEVERITY_WARNING : SEVERITY_REFUSED;
	const char *license = load->candidate->license, *owner = provider->provided.owner;
	struct verdict *verdict = load->verdict;

	if (provider->provided.gpl_only && strchr(verdict->taints, 'P')) {
		if (load->tainted_by)
			explain_verdict_add(
				verdict, severity, CAUSE_PROPRIETARY_PROVIDER, NULL,
				"%s is GPL-only, and the module has inherited the taint of the proprietary %s",
				import->name, load->tainted_by);
		else
			explain_verdict_add(verdict, severity, CAUSE_GPL_ONLY, NULL,
					    "%s is GPL-only, and the module's license is '%s'",
					    import->name, license ?: "unspecified");
		return false;
	}
	if (provider->provided.gpl_only && !load->gpl_symbol)
		load->gpl_symbol = import->name;
	if (!is_proprietary(load, provider))
		return true;
	if (load->gpl_symbol)
		return explain_verdict_add(
			verdict, severity, CAUSE_PROPRIETARY_PROVIDER, NULL,
			"%s comes from the proprietary %s, and the module uses the GPL-only %s",
			import->name, owner, load->gpl_symbol);
	if (!strchr(verdict->taints, 'P')) {
		load->tainted_by = owner;
		explain_verdict_taint(verdict, 'P');
		verdict_warn(verdict, CAUSE_TAINT, "it inherits the taint P from %s, through %s",
			     owner, import->name);
	}
	return true;
}

/* @list has commas between its names. A star ends a prefix, and a dash counts as an underscore. */
static bool list_names_module(const char *list, const char *module)
{
	g_autofree char *plain_list = g_strdelimit(g_strdup(list), "-", '_');
	g_autofree char *name = g_strdelimit(g_strdup(module), "-", '_');
	g_auto(GStrv) entries = g_strsplit(plain_list, ",", -1);

	for (char **entry = entries; *entry; entry++)
		if (g_str_has_suffix(*entry, "*") ? !strncmp(*entry, name, strlen(*entry) - 1) :
						    g_str_equal(*entry, name))
			return true;
	return false;
}

static void check_namespace(struct module_load *load, const char *symbol,
			    const struct provided_symbol *provided)
{
	const struct explain_target *target = load->linker->target;
	const char *owner = provided->owner ?: "the kernel";
	g_autofree char *fix = NULL;
	enum severity severity;

	if (!*provided->namespace ||
	    g_strv_contains(ARGV_OF(load->candidate->namespaces), provided->namespace))
		return;
	severity = target_config(target, "MODULE_ALLOW_MISSING_NAMESPACE_IMPORTS") ?
			   SEVERITY_WARNING :
			   SEVERITY_REFUSED;
	if (g_str_has_prefix(provided->namespace, MODULE_NAMESPACE_PREFIX) &&
	    target_has(target, DIFFERENCE_MODULE_NAMESPACES)) {
		const char *list = provided->namespace + strlen(MODULE_NAMESPACE_PREFIX);

		if (!list_names_module(list, load->verdict->name))
			explain_verdict_add(load->verdict, severity, CAUSE_MODULE_NAMESPACE, NULL,
					    "%s, from %s, is exported only to the modules %s",
					    symbol, owner, list);
		return;
	}
	fix = g_strdup_printf(
		target_has(target, DIFFERENCE_NAMESPACES_QUOTED) ?
			"Add MODULE_IMPORT_NS(\"%s\")." :
			"Add MODULE_IMPORT_NS(%s); from Linux 6.13 on, the name goes in quotes.",
		provided->namespace);
	explain_verdict_add(load->verdict, severity, CAUSE_NAMESPACE, fix,
			    "%s, from %s, is in the namespace %s, which it does not import", symbol,
			    owner, provided->namespace);
}

static void resolve(struct module_load *load, const struct candidate_import *import)
{
	const struct explain_target *target = load->linker->target;
	struct provider provider;

	if (!find_provider(load, import, &provider)) {
		if (!import->weak && g_strcmp0(import->name, target->machine->ignored_import))
			explain_origins_report(load->linker->origins, load->verdict, import->name);
		return;
	}
	if (!load_provider(load, import, &provider))
		return;
	if (!check_license(load, import, &provider))
		return;
	if (provider.provided.terms_unknown)
		explain_verdict_add(
			load->verdict, SEVERITY_UNKNOWN, CAUSE_CRC_MISMATCH,
			"Name the provider's .ko file too, or install the kernel's headers.",
			"%s is exported by %s, but no file gives its CRC, license or namespace",
			import->name, provider.provided.owner ?: "the kernel");
	if (load->candidate->crc_table != CRC_TABLE_NONE &&
	    !explain_check_crc(target, load->verdict, load->candidate->crc_table, import->name,
			       import->has_crc ? &import->crc : NULL, &provider.provided))
		return;
	check_namespace(load, import->name, &provider.provided);
}

/* Returns the name of the loaded module that exports @symbol, or "the kernel", or NULL. */
static const char *find_owner(const struct module_load *load, const char *symbol)
{
	const struct supplier *supplier = g_hash_table_lookup(load->linker->suppliers, symbol);
	struct provided_symbol provided;

	for (; supplier; supplier = supplier->next) {
		const char *name = supplier->candidate->verdict->name;

		if (g_hash_table_lookup(load->present, name) == supplier->candidate)
			return name;
	}
	if (!explain_index_find_export(&load->linker->target->index, symbol, &provided))
		return NULL;
	if (!provided.owner)
		return "the kernel";
	if (is_present(load, provided.owner) && !g_hash_table_lookup(load->present, provided.owner))
		return provided.owner;
	return NULL;
}

static void check_export(struct module_load *load, const char *symbol)
{
	const char *owner = find_owner(load, symbol);
	const char *rival = explain_exporter(load->linker->target, symbol);

	if (owner)
		verdict_refuse(load->verdict, CAUSE_DUPLICATE_EXPORT,
			       "it exports %s, and so does %s", symbol, owner);
	else if (rival && !g_hash_table_contains(load->linker->by_name, rival))
		verdict_warn(
			load->verdict, CAUSE_DUPLICATE_EXPORT,
			"it exports %s, as the kernel's %s does; whichever is loaded second is refused",
			symbol, rival);
}

static void check_clashes(struct module_load *load)
{
	struct verdict *verdict = load->verdict;
	const struct ko_export *export;

	if (is_present(load, verdict->name)) {
		bool early = target_has(load->linker->target, DIFFERENCE_EARLY_NAME_CHECK);

		verdict_refuse(verdict, early ? CAUSE_ALREADY_LOADED : CAUSE_ALREADY_LOADED_LATE,
			       "a module called %s is loaded already", verdict->name);
		return;
	}
	ko_for_each(export, load->candidate->exports)
		check_export(load, export->name);
}

/* Loads the files of --after. For one of those files, it loads only the earlier ones. */
static void load_requested(struct module_load *load)
{
	struct linker *linker = load->linker;

	for (unsigned int i = 0; i < linker->loaded_count; i++) {
		struct load_candidate *earlier = linker->candidates->pdata[i];

		if (earlier == load->candidate)
			return;
		if (will_load(linker, earlier))
			add_candidate_to_needs(load, earlier);
		else if (earlier->state == LINKED)
			verdict_warn(load->verdict, CAUSE_PROVIDER_REFUSED,
				     "%s, which is to be loaded first, would be refused (%s)",
				     earlier->verdict->file, earlier->verdict->decisive->id);
	}
}

static void link_candidate(struct linker *linker, struct load_candidate *candidate)
{
	struct module_load load = { .linker = linker,
				    .candidate = candidate,
				    .verdict = candidate->verdict };
	const struct candidate_import *import;

	if (candidate->state != UNLINKED || linker->depth >= DEPTH_LIMIT)
		return;
	candidate->state = LINKING;
	linker->depth++;
	load.present = g_hash_table_new(g_str_hash, g_str_equal);
	load_requested(&load);
	ko_for_each(import, candidate->imports)
		resolve(&load, import);
	if (candidate->linkable)
		check_clashes(&load);
	g_hash_table_unref(load.present);
	explain_verdict_conclude(candidate->verdict);
	linker->depth--;
	candidate->state = LINKED;
}

void explain_candidates_link(const struct explain_target *target,
			     const struct explain_request *request, GPtrArray *candidates,
			     unsigned int loaded_count)
{
	unsigned int count = candidates->len;
	struct linker linker = {
		.target = target,
		.request = request,
		.candidates = candidates,
		.loaded_count = loaded_count,
		.by_name = g_hash_table_new(g_str_hash, g_str_equal),
		.by_file = g_hash_table_new(g_str_hash, g_str_equal),
		.suppliers = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_suppliers),
		.origins = explain_origins_new(target, request),
	};

	for (unsigned int i = 0; i < count; i++)
		register_candidate(&linker, candidates->pdata[i]);
	for (unsigned int i = 0; i < count; i++)
		link_candidate(&linker, candidates->pdata[i]);

	explain_origins_free(linker.origins);
	g_clear_pointer(&linker.live_exports, g_hash_table_unref);
	g_hash_table_unref(linker.suppliers);
	g_hash_table_unref(linker.by_file);
	g_hash_table_unref(linker.by_name);
}
