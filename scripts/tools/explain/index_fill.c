// SPDX-License-Identifier: GPL-2.0
/* The image is believed before Module.symvers and the headers, which may be another build's. */
#include "scripts/tools/explain/index.h"

#include <stdio.h>

#include "scripts/lib/base/process.h"
#include "scripts/lib/ko/btf.h"
#include "scripts/lib/ko/builtin.h"
#include "scripts/lib/ko/elf.h"
#include "scripts/lib/ko/linked.h"
#include "scripts/lib/ko/param.h"
#include "scripts/lib/ko/signature.h"
#include "scripts/lib/modbuild/module.h"
#include "scripts/tools/explain/lookup.h"
#include "scripts/tools/explain/vermagic.h"

/* A bisection makes a new one at each step. */
#define INDEXES_KEPT 32

/* Of the kernel's modules that are read to learn where struct module has its two functions. */
#define REFERENCE_LIMIT 8

#define REFERENCE_SOURCE                                               \
	"#include <linux/module.h>\n"                                  \
	"static int start(void) { return 0; }\n"                       \
	"static void stop(void) {}\n"                                  \
	"module_init(start);\n"                                        \
	"module_exit(stop);\n"                                         \
	"MODULE_DESCRIPTION(\"Shows the layout of struct module\");\n" \
	"MODULE_LICENSE(\"GPL\");\n"

struct filler {
	const struct kernel *kernel;
	const char *dir;
	struct ko *image; /* NULL if it cannot be read */
	struct ko_linked linked;
	struct ko_btf btf;
	GTree *facts, *exports, *modules, *built_in, *functions, *btf_types;
	bool trust_symvers;
	GHashTable *in_tree; /* the names of the installed modules that were built with it */
	GPtrArray *references; /* the paths of the first few that were */
};

static void add_number(struct filler *filler, const char *name, guint64 value)
{
	g_autofree char *text = g_strdup_printf("%" G_GUINT64_FORMAT, value);

	explain_lookup_add(filler->facts, name, ARGV(text));
}

static void add_export(struct filler *filler, const char *owner, const struct ko_export *export)
{
	char crc[sizeof("ffffffff")] = "";

	if (export->has_crc)
		snprintf(crc, sizeof(crc), "%08x", export->crc);
	explain_lookup_add(filler->exports, export->name,
			   ARGV(owner, crc, export->gpl_only ? "gpl" : "", export->namespace));
}

static char **read_lines(const char *path)
{
	g_autofree char *text = NULL;

	if (!path || !g_file_get_contents(path, &text, NULL, NULL))
		return g_new0(char *, 1);
	return g_strsplit_set(text, "\r\n", -1);
}

static struct ko *open_image(const struct filler *filler)
{
	const char *path = filler->kernel->vmlinux ?: filler->kernel->image;
	struct ko *image = path ? ko_open(path, NULL) : NULL;

	/* In a wrapper that is not understood, nothing can be found. */
	if (image && (!image->size || !memmem(image->data, image->size, "Linux version ", 14)))
		g_clear_pointer(&image, ko_close);
	return image;
}

/* An entry is a value, a name and a namespace: 32-bit distances on some architectures. */
static void read_image_exports(struct filler *filler, const char *table_name, const char *crcs_name,
			       bool gpl)
{
	const struct ko_section *table = ko_section(filler->image, table_name);
	const struct ko_section *crcs = ko_section(filler->image, crcs_name);
	const struct ko_section *flags = ko_section(filler->image, KO_EXPORT_FLAGS);
	const struct ko_linked *linked = &filler->linked;
	guint64 start = table ? table->header.sh_addr : 0;
	bool relative = ko_linked_string(linked, ko_linked_pointer(linked, start + 4, true));
	size_t width = relative ? 4 : ko_pointer_size(filler->image);

	for (size_t i = 0; table && i < table->size / (3 * width); i++) {
		guint64 name = ko_linked_pointer(linked, start + (3 * i + 1) * width, relative);
		guint64 space = ko_linked_pointer(linked, start + (3 * i + 2) * width, relative);
		struct ko_export export = {
			.name = ko_linked_string(linked, name) ?: "",
			.namespace = ko_linked_string(linked, space) ?: "",
			.in_gpl_table = gpl,
		};

		ko_elf_read_export_terms(filler->image, crcs, flags, i, &export);
		add_export(filler, "", &export);
	}
}

/* The release is in the image several times; only in the vermagic do its words follow it. */
static void read_vermagic(struct filler *filler)
{
	g_autofree char *start = g_strconcat(filler->kernel->release, " ", NULL);
	const struct ko_section all = { .data = filler->image->data, .size = filler->image->size };
	const guint8 *found;
	size_t offset = 0;

	while ((found = memmem(all.data + offset, all.size - offset, start, strlen(start)))) {
		const char *text = ko_string(&all, found - all.data);
		const char *words = text ? text + strlen(start) : NULL;

		if (words && explain_vermagic_option(words))
			explain_lookup_add(filler->facts, "vermagic", ARGV(text));
		offset = found - all.data + 1;
	}
}

static void read_struct_module(struct filler *filler, const struct ko_btf_type *type)
{
	add_number(filler, "module-size", type->size);
	for (size_t i = 0; i < type->count; i++) {
		const struct ko_btf *btf = &filler->btf;
		const char *name = ko_string(&btf->strings, ko_btf_member_name(btf, type, i));
		const guint8 *member = type->members + i * type->member_size;
		guint64 bits =
			ko_integer(filler->image, member + offsetof(struct btf_member, offset), 4);

		if (!g_strcmp0(name, "init"))
			add_number(filler, "init-offset", bits / 8);
		else if (!g_strcmp0(name, "exit"))
			add_number(filler, "exit-offset", bits / 8);
	}
}

/* These are the kinds that a module's .BTF.base may name. */
static void add_type(struct filler *filler, const char *name, const struct ko_btf_type *type)
{
	const unsigned int kinds = 1 << BTF_KIND_INT | 1 << BTF_KIND_FLOAT | 1 << BTF_KIND_ENUM |
				   1 << BTF_KIND_ENUM64 | 1 << BTF_KIND_STRUCT |
				   1 << BTF_KIND_UNION | 1 << BTF_KIND_FWD;
	g_autofree char *key = NULL;

	if (!*name || !(kinds & 1U << type->kind))
		return;
	key = explain_index_btf_type_key(name, type->kind, type->size);
	explain_lookup_add(filler->btf_types, name, ARGV(""));
	explain_lookup_add(filler->btf_types, key, ARGV(""));
}

static void read_types(struct filler *filler)
{
	const struct ko_section *section = ko_section(filler->image, ".BTF");
	struct ko_btf_type type;
	size_t offset = 0;

	if (!section || ko_btf_open(&filler->btf, filler->image, section))
		return;
	while (ko_btf_next(&filler->btf, &offset, &type)) {
		const char *name = ko_string(&filler->btf.strings, type.name) ?: "";

		if (type.kind == BTF_KIND_FUNC)
			explain_lookup_add(filler->functions, name, ARGV(""));
		else if (type.kind == BTF_KIND_STRUCT && g_str_equal(name, "module"))
			read_struct_module(filler, &type);
		add_type(filler, name, &type);
	}
	add_number(filler, "btf-type-count", ko_btf_count(&filler->btf));
}

static void read_symbols(struct filler *filler)
{
	const struct ko_symbol *symbol;

	ko_for_each(symbol, filler->image->symbols)
		if (symbol->type == STT_FUNC ||
		    (symbol->type == STT_OBJECT && symbol->bind == STB_GLOBAL))
			explain_lookup_add(filler->functions, symbol->name, ARGV(""));
}

/* A parameter "a.b" that is visible in sysfs makes /sys/module/a; one without a dot, "kernel". */
static void read_parameter_folders(struct filler *filler)
{
	const struct ko *image = filler->image;
	const struct ko_section *table = ko_section(image, "__param");

	for (size_t i = 0; table && i < table->size / KO_PARAM_SIZE(image); i++) {
		size_t offset = i * KO_PARAM_SIZE(image);
		guint64 at =
			ko_linked_pointer(&filler->linked, table->header.sh_addr + offset, false);
		const char *name = ko_linked_string(&filler->linked, at);
		g_autofree char *owner = NULL;

		if (!name || !ko_integer(image, table->data + offset + KO_PARAM_MODE(image), 2))
			continue;
		owner = g_strndup(name, strcspn(name, "."));
		explain_lookup_add(filler->built_in, strchr(name, '.') ? owner : "kernel",
				   ARGV("yes"));
	}
}

static void read_image(struct filler *filler)
{
	ko_linked_init(&filler->linked, filler->image);
	read_image_exports(filler, "__ksymtab", "__kcrctab", false);
	read_image_exports(filler, "__ksymtab_gpl", "__kcrctab_gpl", true);
	read_vermagic(filler);
	read_types(filler);
	read_symbols(filler);
	read_parameter_folders(filler);
	ko_linked_clear(&filler->linked);
}

/*
 * A driver's folder is named by a string in the image, so without that string there is none. Nor
 * is there if the kernel ships a module of the name, as happens with file names like core.c.
 */
static bool may_have_folder(const struct filler *filler, const char *name)
{
	const struct ko_section *data = filler->image ? ko_section(filler->image, ".rodata") : NULL;

	if (g_hash_table_contains(filler->in_tree, name))
		return false;
	return !data || !data->data || memmem(data->data, data->size, name, strlen(name) + 1);
}

static void read_built_in(struct filler *filler)
{
	g_autoptr(GPtrArray) modules = ko_builtins(filler->kernel->modules_dir ?: "");

	for (unsigned int i = 0; i < modules->len; i++) {
		const struct ko_builtin *module = modules->pdata[i];

		if (ko_builtin_tag(module, "version"))
			explain_lookup_add(filler->built_in, module->name, ARGV("yes"));
		else if (may_have_folder(filler, module->name))
			explain_lookup_add(filler->built_in, module->name, ARGV("maybe"));
	}
}

/* A line is a CRC, a symbol, its owner, the macro that exported it, and its namespace. */
static bool parse_symvers(char **fields, struct ko_export *export)
{
	if (g_strv_length(fields) < 4)
		return false;
	export->crc = g_ascii_strtoull(fields[0], NULL, 16);
	export->has_crc = export->crc;
	export->name = fields[1];
	export->gpl_only = g_str_has_suffix(fields[3], "_GPL");
	export->namespace = fields[4] ?: "";
	return true;
}

static bool symvers_fits_image(const struct filler *filler, char **lines)
{
	const GByteArray *row = g_tree_lookup(filler->exports, "module_layout");

	for (; row && *lines; lines++)
		if (strstr(*lines, "\tmodule_layout\t"))
			return g_ascii_strtoull(*lines, NULL, 16) ==
			       g_ascii_strtoull(explain_lookup_field((const char *)row->data, 2),
						NULL, 16);
	return true;
}

static void read_symvers(struct filler *filler, char **lines, bool with_vmlinux)
{
	for (; *lines; lines++) {
		g_auto(GStrv) fields = g_strsplit(*lines, "\t", 5);
		g_autofree char *owner = NULL;
		struct ko_export export;

		if (!parse_symvers(fields, &export))
			continue;
		owner = ko_name_from_path(fields[2]);
		if (g_str_equal(owner, "vmlinux")) {
			if (with_vmlinux)
				add_export(filler, "", &export);
		} else if (g_hash_table_contains(filler->in_tree, owner) ||
			   !g_tree_lookup(filler->modules, owner)) {
			add_export(filler, owner, &export);
		}
	}
}

/* Returns whether it is proprietary. */
static bool read_module_file(struct filler *filler, const char *name, const char *path)
{
	g_autoptr(ko_file) module = ko_open(path, NULL);
	const struct ko_export *export;

	if (!module)
		return false;
	ko_for_each(export, module->exports)
		add_export(filler, name, export);
	return !explain_license_is_free(ko_modinfo(module, "license"));
}

/* A line of modules.dep is a module's path, then all that it needs, the last to be loaded first. */
static void read_module(struct filler *filler, const char *line)
{
	g_auto(GStrv) paths = g_strsplit_set(line, ": ", -1);
	g_autofree char *name = ko_name_from_path(paths[0]);
	g_autofree char *file = g_canonicalize_filename(paths[0], filler->kernel->modules_dir);
	g_autoptr(GString) needs = g_string_new(NULL);
	bool in_tree = g_str_has_prefix(paths[0], "kernel/"), proprietary = false;

	for (unsigned int i = g_strv_length(paths) - 1; i > 0; i--) {
		g_autofree char *need = *paths[i] ? ko_name_from_path(paths[i]) : NULL;

		if (need)
			g_string_append_printf(needs, "%s%s", needs->len ? " " : "", need);
	}
	if (in_tree)
		g_hash_table_add(filler->in_tree, g_strdup(name));
	if (!in_tree || !filler->trust_symvers)
		proprietary = read_module_file(filler, name, file);
	if (in_tree && filler->references->len < REFERENCE_LIMIT)
		g_ptr_array_add(filler->references, g_strdup(file));
	explain_lookup_add(filler->modules, name,
			   ARGV(paths[0], needs->str, proprietary ? "P" : ""));
}

static void read_modules(struct filler *filler)
{
	const char *dir = filler->kernel->modules_dir;
	g_autofree char *list = dir ? g_build_filename(dir, "modules.dep", NULL) : NULL;
	g_autofree char *symvers_path = explain_index_symvers(filler->kernel);
	g_auto(GStrv) symvers = read_lines(symvers_path);
	g_auto(GStrv) lines = read_lines(list);
	bool image_has_exports = g_tree_nnodes(filler->exports);

	filler->trust_symvers = *symvers && symvers_fits_image(filler, symvers);
	for (char **line = lines; *line; line++)
		if (**line)
			read_module(filler, *line);
	if (filler->trust_symvers)
		read_symvers(filler, symvers, !image_has_exports);
	add_number(filler, "has-exports", image_has_exports || filler->trust_symvers);
	add_number(filler, "stale-symvers", *symvers && !filler->trust_symvers);
}

static struct ko *build_reference(const struct filler *filler)
{
	g_autofree char *path = g_build_filename(filler->dir, "reference.c", NULL);
	g_autoptr(built_modules) build = NULL;

	if (!g_file_set_contents(path, REFERENCE_SOURCE, -1, NULL))
		return NULL;
	build = modbuild_module(filler->kernel, path, NULL, NULL);
	return build && build->files->len ? ko_open(build->files->pdata[0], NULL) : NULL;
}

/* Takes over @reference, which may be NULL. */
static void learn_from(struct filler *filler, struct ko *reference)
{
	g_autoptr(ko_file) module = reference;
	g_autoptr(GArray) relocations = NULL;
	const struct ko_relocation *relocation;
	const struct ko_section *section;

	if (!module || !ko_check_module(module, NULL))
		return;
	section = ko_section(module, KO_THIS_MODULE);
	add_number(filler, "module-size", section->size);
	if (ko_modinfo(module, "vermagic"))
		explain_lookup_add(filler->facts, "vermagic", ARGV(ko_modinfo(module, "vermagic")));
	relocations = ko_relocations_of(module, section);
	ko_for_each(relocation, relocations) {
		const struct ko_symbol *function =
			ko_follow(module, section, relocations, relocation->offset).symbol;

		if (function && g_str_equal(function->name, "init_module"))
			add_number(filler, "init-offset", relocation->offset);
		else if (function && g_str_equal(function->name, "cleanup_module"))
			add_number(filler, "exit-offset", relocation->offset);
	}
}

static bool knows_struct_module(const struct filler *filler)
{
	return g_tree_lookup(filler->facts, "vermagic") &&
	       g_tree_lookup(filler->facts, "init-offset") &&
	       g_tree_lookup(filler->facts, "exit-offset");
}

/* What the image did not tell, a module that is known to fit does. */
static void read_reference(struct filler *filler)
{
	for (unsigned int i = 0; i < filler->references->len && !knows_struct_module(filler); i++)
		learn_from(filler, ko_open(filler->references->pdata[i], NULL));
	if (filler->references->len || knows_struct_module(filler) || !filler->kernel->build_dir)
		return;
	learn_from(filler, build_reference(filler));
	add_number(filler, "reference-failed", !g_tree_lookup(filler->facts, "module-size"));
}

static bool write_data(const char *dir, const char *name, const void *data, size_t size,
		       GError **error)
{
	g_autofree char *path = g_build_filename(dir, name, NULL);

	return g_file_set_contents(path, data ?: "", (gssize)size, error);
}

static bool write_index(const struct filler *filler, GError **error)
{
	const struct ko *image = filler->image;
	struct ko_keyring *keyring =
		ko_keyring_find(image ? image->data : NULL, image ? image->size : 0);
	g_autoptr(GBytes) keys = ko_keyring_save(keyring);
	const struct ko_section *strings = &filler->btf.strings;
	const char *dir = filler->dir;

	ko_keyring_free(keyring);
	if (!explain_lookup_write(filler->facts, dir, "facts", error))
		return false;
	if (!explain_lookup_write(filler->exports, dir, "exports", error))
		return false;
	if (!explain_lookup_write(filler->modules, dir, "modules", error))
		return false;
	if (!explain_lookup_write(filler->built_in, dir, "built-in", error))
		return false;
	if (!explain_lookup_write(filler->functions, dir, "functions", error))
		return false;
	if (!explain_lookup_write(filler->btf_types, dir, "btf-types", error))
		return false;
	if (!write_data(dir, "keys", g_bytes_get_data(keys, NULL), g_bytes_get_size(keys), error))
		return false;
	return write_data(dir, "btf-strings", strings->data, strings->size, error);
}

bool explain_index_fill(const char *dir, void *kernel, GError **error)
{
	g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GPtrArray) references = g_ptr_array_new_with_free_func(g_free);
	struct filler filler = {
		.kernel = kernel, .dir = dir, .in_tree = names, .references = references
	};
	GTree **tables[] = { &filler.facts,    &filler.exports,	  &filler.modules,
			     &filler.built_in, &filler.functions, &filler.btf_types };
	bool ok;

	for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
		*tables[i] = explain_lookup_rows_new();
	filler.image = open_image(&filler);
	if (filler.image)
		read_image(&filler);
	add_number(&filler, "has-image", !!filler.image);
	read_modules(&filler);
	read_built_in(&filler);
	read_reference(&filler);
	ok = write_index(&filler, error);

	for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
		g_tree_unref(*tables[i]);
	ko_close(filler.image);
	cache_keep_newest("explain", INDEXES_KEPT);
	return ok;
}
