// SPDX-License-Identifier: GPL-2.0
/*
 * Asking apt takes half a second, so its answer is kept as a "choice": a file of three lines that
 * name the chosen cache entry, the folder of the host's package lists, and that folder's state.
 */
#include "scripts/kernel/package.h"

#include <string.h>

#include "scripts/base/key.h"
#include "scripts/base/progress.h"
#include "scripts/kernel/usage.h"

enum choice_line {
	CHOICE_ENTRY,
	CHOICE_LISTS,
	CHOICE_STATE,
	CHOICE_LINES
};

/* "6.1" covers 6.1.0-61, but not 6.12.5. */
static bool in_series(const char *version, const char *series)
{
	return !series ||
	       (g_str_has_prefix(version, series) && !g_ascii_isdigit(version[strlen(series)]));
}

bool package_add_newest(const struct package_request *request, struct apt *apt,
			const char *(*version_of)(const struct apt *apt, const char *name),
			GPtrArray *packages, GError **error)
{
	const char *series = request->words[0];
	g_autoptr(GList) names = NULL;
	const char *newest = NULL;

	if (!apt_search(apt, "^linux-", error))
		return false;
	names = g_list_sort(g_hash_table_get_keys(apt->packages), (GCompareFunc)strverscmp);
	for (GList *name = g_list_last(names); name; name = name->prev) {
		const char *version = version_of(apt, name->data);

		if (version && in_series(version, series)) {
			g_ptr_array_add(packages, g_hash_table_lookup(apt->packages, name->data));
			return true;
		}
		newest = newest ?: version;
	}
	if (newest)
		return fail(
			error, STATUS_USAGE,
			"the distribution has no %s of the series %s; its newest is %s\n`apt-cache search --names-only ^linux-` lists what it has.",
			request->noun, series, newest);
	return fail(
		error, STATUS_UNTESTABLE,
		"apt knows of no %s for %s\nCheck the network and apt's sources, or give --kernel a path.",
		request->noun, request->arch->debian);
}

/* Adds those of the NULL-terminated @names that exist, asking apt about all new ones at once. */
static bool add_named(struct apt *apt, const char *const *names, GPtrArray *packages,
		      GError **error)
{
	g_autoptr(GString) pattern = g_string_new(NULL);

	for (const char *const *name = names; *name; name++) {
		g_autofree char *literal = g_regex_escape_string(*name, -1);

		if (!g_hash_table_contains(apt->packages, *name))
			g_string_append_printf(pattern, "%s^%s$", pattern->len ? "|" : "", literal);
	}
	if (pattern->len && !apt_search(apt, pattern->str, error))
		return false;
	for (; *names; names++) {
		struct apt_package *package = g_hash_table_lookup(apt->packages, *names);

		if (package && !g_ptr_array_find(packages, package, NULL))
			g_ptr_array_add(packages, package);
	}
	return true;
}

bool package_add_dependencies(struct apt *apt, const char *pattern, GPtrArray *packages,
			      GError **error)
{
	for (guint next = 0; next < packages->len;) {
		g_autoptr(GPtrArray) names = g_ptr_array_new();

		for (; next < packages->len; next++) {
			const struct apt_package *package = packages->pdata[next];

			for (char **name = package->depends; *name; name++)
				if (g_regex_match_simple(pattern, *name, 0, 0))
					g_ptr_array_add(names, *name);
		}
		g_ptr_array_add(names, NULL);
		if (!add_named(apt, (const char *const *)names->pdata, packages, error))
			return false;
	}
	return true;
}

static bool choose_programs(const struct package_request *request, struct apt *apt,
			    GPtrArray *packages, GError **error)
{
	if (!add_named(apt, request->words, packages, error))
		return false;
	for (const char *const *name = request->words; *name; name++)
		if (!g_hash_table_contains(apt->packages, *name))
			return fail(
				error, STATUS_UNTESTABLE,
				"apt knows of no package %s for %s\nCheck the network and apt's sources.",
				*name, request->arch->debian);
	return package_add_dependencies(apt, "^z?lib", packages, error);
}

struct cache_entry *package_programs(const struct arch *arch, const char *const *names,
				     GError **error)
{
	const struct package_request request = {
		.cache_kind = "programs",
		.noun = names[0],
		.arch = arch,
		.words = names,
		.choose = choose_programs,
	};

	return package_get(&request, error);
}

struct fetch {
	const struct package_request *request;
	const struct apt *apt;
	const GPtrArray *packages;
};

static bool fill_entry(const char *dir, void *data, GError **error)
{
	const struct fetch *fetch = data;

	usage_has_grown();
	return apt_unpack(fetch->apt, fetch->packages, dir, error) &&
	       (!fetch->request->finish || fetch->request->finish(dir, error));
}

/* A kernel's name and version settle all else. Programs also differ in their libraries. */
static char *entry_name(const struct package_request *request, const GPtrArray *packages)
{
	const struct apt_package *first = packages->pdata[0];
	g_autoptr(GChecksum) key = key_new();
	g_autofree char *suffix = NULL;

	key_add(key, "%s", request->arch->debian);
	for (guint i = 0; i < packages->len; i++) {
		const struct apt_package *package = packages->pdata[i];

		key_add(key, "%s %s", package->name, package->version);
	}
	suffix = request->revision ? g_strdup_printf("%u", request->revision) : key_finish(key);

	/* Kbuild and the shell both take these characters as they are. */
	return g_strcanon(g_strjoin("_", first->name, first->version, suffix, NULL),
			  G_CSET_a_2_z G_CSET_DIGITS "+-._", '-');
}

static struct cache_entry *fetch_newest(const struct package_request *request, bool own_lists,
					GError **error)
{
	g_autoptr(apt_index) apt = apt_open(request->arch, own_lists, error);
	g_autoptr(GPtrArray) packages = g_ptr_array_new();
	struct fetch fetch = { .request = request, .apt = apt, .packages = packages };
	g_autofree char *name = NULL;

	if (!apt || !request->choose(request, apt, packages, error))
		return NULL;
	name = entry_name(request, packages);
	return cache_get(request->cache_kind, name, fill_entry, &fetch, error);
}

/* The host's lists may be empty, or so old that what they name has left the archive. */
static struct cache_entry *fetch_with_any_lists(const struct package_request *request,
						GError **error)
{
	g_autoptr(GError) first_error = NULL;

	if (arch_is_host(request->arch)) {
		struct cache_entry *entry = fetch_newest(request, false, &first_error);

		if (entry)
			return entry;
		if (error_status(first_error) == STATUS_USAGE) {
			g_propagate_error(error, g_steal_pointer(&first_error));
			return NULL;
		}
	}
	return fetch_newest(request, true, error);
}

static char *lists_state(const char *lists)
{
	g_autoptr(GChecksum) key = key_new();

	key_add_stat(key, lists);
	return key_finish(key);
}

static struct cache_entry *hold_choice(const struct package_request *request, GError **error)
{
	g_autoptr(GChecksum) key = key_new();
	g_autofree char *name = NULL;

	key_add(key, "%s %u %s %s", request->cache_kind, request->revision, request->arch->name,
		g_getenv("APT_CONFIG") ?: "");
	key_add_strings(key, request->words);
	name = key_finish(key);
	return cache_workspace("choice", name, error);
}

static char **read_choice(const char *path)
{
	g_autofree char *text = NULL;
	g_auto(GStrv) lines = NULL;

	if (!g_file_get_contents(path, &text, NULL, NULL))
		return NULL;
	lines = g_strsplit(text, "\n", -1);
	return g_strv_length(lines) == CHOICE_LINES ? g_steal_pointer(&lines) : NULL;
}

/* Takes over @cached, the last choice or NULL. */
static struct cache_entry *choose_again(const struct package_request *request,
					struct cache_entry *cached, const char *choice_path,
					GError **error)
{
	g_autoptr(cache_entry) old = cached;
	g_autofree char *lists = apt_host_lists(error);
	g_autofree char *state = lists ? lists_state(lists) : NULL;
	g_autoptr(cache_entry) entry = NULL;
	g_autofree char *name = NULL;
	g_autofree char *text = NULL;

	if (!lists)
		return NULL;
	entry = fetch_with_any_lists(request, old ? NULL : error);
	if (!entry && !old)
		return NULL;
	if (!entry) {
		progress_note("apt cannot supply the newest %s; keeping the cached one",
			      request->noun);
		entry = g_steal_pointer(&old);
	}
	name = g_path_get_basename(entry->path);
	text = g_strjoin("\n", name, lists, state, NULL);
	return g_file_set_contents(choice_path, text, -1, error) ? g_steal_pointer(&entry) : NULL;
}

struct cache_entry *package_get(const struct package_request *request, GError **error)
{
	g_autoptr(cache_entry) choice = hold_choice(request, error);
	struct cache_entry *cached = NULL;
	g_autofree char *state = NULL;
	g_autofree char *path = NULL;
	g_auto(GStrv) lines = NULL;

	if (!choice)
		return NULL;
	path = g_build_filename(choice->path, "choice", NULL);
	lines = read_choice(path);
	if (lines) {
		cached = cache_get(request->cache_kind, lines[CHOICE_ENTRY], NULL, NULL, NULL);
		state = lists_state(lines[CHOICE_LISTS]);
	}
	if (cached && (request->cached_only || g_str_equal(state, lines[CHOICE_STATE])))
		return cached;
	if (request->cached_only)
		fail(error, STATUS_UNTESTABLE,
		     "the %s is not in the cache\n`modlab kernel build` fetches it.",
		     request->noun);
	else if (!apt_is_installed())
		fail(error, STATUS_UNTESTABLE,
		     "the packaged %s comes through apt, which this host lacks\nWhere a kernel is meant, give --kernel a path, or 'host'.",
		     request->noun);
	else
		return choose_again(request, cached, path, error);
	cache_release(cached);
	return NULL;
}
