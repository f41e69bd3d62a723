// SPDX-License-Identifier: GPL-2.0
/* Builds the index. It prefers the image, because Module.symvers and the headers may be stale. */
#include "scripts/tools/explain/index.h"

#include <stdio.h>

#include "scripts/lib/base/fs.h"
#include "scripts/lib/base/process.h"
#include "scripts/lib/base/text.h"
#include "scripts/lib/ko/btf.h"
#include "scripts/lib/ko/builtin.h"
#include "scripts/lib/ko/depmod.h"
#include "scripts/lib/ko/elf.h"
#include "scripts/lib/ko/linked.h"
#include "scripts/lib/ko/param.h"
#include "scripts/lib/ko/signature.h"
#include "scripts/lib/modbuild/module.h"
#include "scripts/tools/explain/lookup.h"
#include "scripts/tools/explain/vermagic.h"

/* A bisection makes a new index at each step. */
#define INDEXES_KEPT 32

/* At most this many modules are read to find the offsets of init and exit in struct module. */
#define REFERENCE_LIMIT 8

#define REFERENCE_SOURCE                                               \
	"#include <linux/module.h>\n"                                  \
	"static int start(void) { return 0; }\n"                       \
	"static void stop(void) {}\n"                                  \
	"module_init(start);\n"                                        \
	"module_exit(stop);\n"                                         \
	"MODULE_DESCRIPTION(\"Shows the layout of struct module\");\n" \
	"MODULE_LICENSE(\"GPL\");\n"

struct index_builder {
	const struct kernel *kernel;
	const char *dir;
	struct ko *image; /* NULL if it cannot be read */
	struct ko_linked linked;
	struct ko_btf btf;
	GTree *facts, *exports, *modules, *built_in, *functions, *btf_types;
	bool trust_symvers;
	GHashTable *in_tree; /* the names of the modules that were built with the kernel */
	GPtrArray *references; /* the paths of the first few in-tree modules */
};

char *explain_index_symvers(const struct kernel *kernel)
{
	const char *dir = kernel->output_dir ?: kernel->build_dir;

	return dir ? g_build_filename(dir, "Module.symvers", NULL) : NULL;
}

static void add_number(struct index_builder *builder, const char *name, guint64 value)
{
	g_autofree char *text = g_strdup_printf("%" G_GUINT64_FORMAT, value);

	explain_lookup_add(builder->facts, name, ARGV(text));
}

static void add_export(struct index_builder *builder, const char *owner,
		       const struct ko_export *export)
{
	char crc[sizeof("ffffffff")] = "";

	if (export->has_crc)
		snprintf(crc, sizeof(crc), "%08x", export->crc);
	explain_lookup_add(builder->exports, export->name,
			   ARGV(owner, crc, export->gpl_only ? "gpl" : "", export->namespace));
}

static struct ko *open_image(const struct index_builder *builder)
{
	const char *path = builder->kernel->vmlinux ?: builder->kernel->image;
	struct ko *image = path ? ko_open(path, NULL) : NULL;

	/* The image is of no use if it is packed in an unknown format. */
	if (image && (!image->size || !memmem(image->data, image->size, "Linux version ", 14)))
		g_clear_pointer(&image, ko_close);
	return image;
}

static void read_image_exports(struct index_builder *builder)
{
	g_autoptr(GArray) exports = ko_read_exports(builder->image);
	const struct ko_export *export;

	ko_for_each(export, exports)
		add_export(builder, "", export);
}

/* The release occurs several times in the image. In the vermagic, option words follow it. */
static void read_vermagic(struct index_builder *builder)
{
	g_autofree char *start = g_strconcat(builder->kernel->release, " ", NULL);
	const struct ko_section all = { .data = builder->image->data,
					.size = builder->image->size };
	const guint8 *found;
	size_t offset = 0;

	while ((found = memmem(all.data + offset, all.size - offset, start, strlen(start)))) {
		const char *text = ko_string(&all, found - all.data);
		const char *words = text ? text + strlen(start) : NULL;

		if (words && explain_vermagic_option(words))
			explain_lookup_add(builder->facts, "vermagic", ARGV(text));
		offset = found - all.data + 1;
	}
}

static void read_struct_module(struct index_builder *builder, const struct ko_btf_type *type)
{
	add_number(builder, "module-size", type->size);
	for (size_t i = 0; i < type->count; i++) {
		const struct ko_btf *btf = &builder->btf;
		const char *name = ko_string(&btf->strings, ko_btf_member_name(btf, type, i));
		const guint8 *member = type->members + i * type->member_size;
		guint64 bits =
			ko_integer(builder->image, member + offsetof(struct btf_member, offset), 4);

		if (!g_strcmp0(name, "init"))
			add_number(builder, "init-offset", bits / 8);
		else if (!g_strcmp0(name, "exit"))
			add_number(builder, "exit-offset", bits / 8);
	}
}

/* These are the kinds that a module's .BTF.base may name. */
static void add_type(struct index_builder *builder, const char *name,
		     const struct ko_btf_type *type)
{
	const unsigned int kinds = 1 << BTF_KIND_INT | 1 << BTF_KIND_FLOAT | 1 << BTF_KIND_ENUM |
				   1 << BTF_KIND_ENUM64 | 1 << BTF_KIND_STRUCT |
				   1 << BTF_KIND_UNION | 1 << BTF_KIND_FWD;
	g_autofree char *key = NULL;

	if (!*name || !(kinds & 1U << type->kind))
		return;
	key = ko_btf_type_key(name, type->kind, type->size);
	explain_lookup_add(builder->btf_types, name, ARGV(""));
	explain_lookup_add(builder->btf_types, key, ARGV(""));
}

static void read_types(struct index_builder *builder)
{
	const struct ko_section *section = ko_section(builder->image, ".BTF");
	struct ko_btf_type type;
	size_t offset = 0;

	if (!section || ko_btf_open(&builder->btf, builder->image, section))
		return;
	while (ko_btf_next(&builder->btf, &offset, &type)) {
		const char *name = ko_string(&builder->btf.strings, type.name) ?: "";

		if (type.kind == BTF_KIND_FUNC)
			explain_lookup_add(builder->functions, name, ARGV(""));
		else if (type.kind == BTF_KIND_STRUCT && g_str_equal(name, "module"))
			read_struct_module(builder, &type);
		add_type(builder, name, &type);
	}
	add_number(builder, "btf-type-count", ko_btf_count(&builder->btf));
}

static void read_symbols(struct index_builder *builder)
{
	const struct ko_symbol *symbol;

	ko_for_each(symbol, builder->image->symbols)
		if (symbol->type == STT_FUNC ||
		    (symbol->type == STT_OBJECT && symbol->bind == STB_GLOBAL))
			explain_lookup_add(builder->functions, symbol->name, ARGV(""));
}

/* A parameter "a.b" in sysfs creates /sys/module/a. A name without a dot goes under "kernel". */
static void read_parameter_folders(struct index_builder *builder)
{
	const struct ko *image = builder->image;
	const struct ko_section *table = ko_section(image, "__param");

	for (size_t i = 0; table && i < table->size / KO_PARAM_SIZE(image); i++) {
		size_t offset = i * KO_PARAM_SIZE(image);
		guint64 at =
			ko_linked_pointer(&builder->linked, table->header.sh_addr + offset, false);
		const char *name = ko_linked_string(&builder->linked, at);
		g_autofree char *owner = NULL;

		if (!name || !ko_integer(image, table->data + offset + KO_PARAM_MODE(image), 2))
			continue;
		owner = g_strndup(name, strcspn(name, "."));
		explain_lookup_add(builder->built_in, strchr(name, '.') ? owner : "kernel",
				   ARGV("yes"));
	}
}

static void read_image(struct index_builder *builder)
{
	ko_linked_init(&builder->linked, builder->image);
	read_image_exports(builder);
	read_vermagic(builder);
	read_types(builder);
	read_symbols(builder);
	read_parameter_folders(builder);
	ko_linked_clear(&builder->linked);
}

/*
 * A built-in driver can have a folder in /sys/module only if its name is a string in the image. It
 * has none if the kernel also ships a module of that name, which happens with names like "core".
 */
static bool may_have_folder(const struct index_builder *builder, const char *name)
{
	const struct ko_section *data = builder->image ? ko_section(builder->image, ".rodata") :
							 NULL;

	if (g_hash_table_contains(builder->in_tree, name))
		return false;
	return !data || !data->data || memmem(data->data, data->size, name, strlen(name) + 1);
}

static void read_built_in(struct index_builder *builder)
{
	g_autoptr(GPtrArray) modules = ko_builtins(builder->kernel->modules_dir);

	for (unsigned int i = 0; i < modules->len; i++) {
		const struct ko_builtin *module = modules->pdata[i];

		if (ko_builtin_tag(module, "version"))
			explain_lookup_add(builder->built_in, module->name, ARGV("yes"));
		else if (may_have_folder(builder, module->name))
			explain_lookup_add(builder->built_in, module->name, ARGV("maybe"));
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

static bool symvers_fits_image(const struct index_builder *builder, const char *symvers)
{
	const GByteArray *row = g_tree_lookup(builder->exports, "module_layout");
	g_autofree char *crc = text_capture("(?m)^(\\w+)\tmodule_layout\t", symvers);

	if (!row || !crc)
		return true;
	return g_ascii_strtoull(crc, NULL, 16) ==
	       g_ascii_strtoull(explain_lookup_field((const char *)row->data, 2), NULL, 16);
}

static void read_symvers(struct index_builder *builder, const char *symvers, bool with_vmlinux)
{
	text_for_each_line(line, symvers) {
		g_auto(GStrv) fields = g_strsplit(line, "\t", 5);
		g_autofree char *owner = NULL;
		struct ko_export export;

		if (!parse_symvers(fields, &export))
			continue;
		owner = ko_name_from_path(fields[2]);
		if (g_str_equal(owner, "vmlinux")) {
			if (with_vmlinux)
				add_export(builder, "", &export);
		} else if (g_hash_table_contains(builder->in_tree, owner) ||
			   !g_tree_lookup(builder->modules, owner)) {
			add_export(builder, owner, &export);
		}
	}
}

/* Adds the module's exports, and returns whether its license is proprietary. */
static bool read_module_file(struct index_builder *builder, const char *name, const char *path)
{
	g_autoptr(ko_file) module = ko_open(path, NULL);
	const struct ko_export *export;

	if (!module)
		return false;
	ko_for_each(export, module->exports)
		add_export(builder, name, export);
	return !ko_license_is_gpl_compatible(ko_modinfo(module, "license"));
}

static void read_module(struct index_builder *builder, const struct ko_depmod_module *module)
{
	g_autofree char *name = ko_name_from_path(module->path);
	g_autofree char *file = g_canonicalize_filename(module->path, builder->kernel->modules_dir);
	g_autoptr(GString) needs = g_string_new(NULL);
	bool proprietary = false;

	for (size_t i = 0; i < module->need_count; i++) {
		g_autofree char *need = ko_name_from_path(module->needs[i]);

		g_string_append_printf(needs, "%s%s", i ? " " : "", need);
	}
	if (module->in_tree)
		g_hash_table_add(builder->in_tree, g_strdup(name));
	if (!module->in_tree || !builder->trust_symvers)
		proprietary = read_module_file(builder, name, file);
	if (module->in_tree && builder->references->len < REFERENCE_LIMIT)
		g_ptr_array_add(builder->references, g_strdup(file));
	explain_lookup_add(builder->modules, name,
			   ARGV(module->path, needs->str, proprietary ? "P" : ""));
}

static void read_modules(struct index_builder *builder)
{
	g_autofree char *symvers_path = explain_index_symvers(builder->kernel);
	g_autofree char *symvers = symvers_path ? fs_read_text(symvers_path, NULL) : NULL;
	bool image_has_exports = g_tree_nnodes(builder->exports), has_symvers = symvers && *symvers;
	g_auto(ko_depmod) reader = {};

	builder->trust_symvers = has_symvers && symvers_fits_image(builder, symvers);
	ko_depmod_open_optional(&reader, builder->kernel->modules_dir, "modules.dep");
	for (struct ko_depmod_module module; ko_depmod_next_module(&reader, &module);)
		read_module(builder, &module);
	if (builder->trust_symvers)
		read_symvers(builder, symvers, !image_has_exports);
	add_number(builder, "has-exports", image_has_exports || builder->trust_symvers);
	add_number(builder, "stale-symvers", has_symvers && !builder->trust_symvers);
}

static struct ko *build_reference(const struct index_builder *builder)
{
	g_autofree char *path = g_build_filename(builder->dir, "reference.c", NULL);
	g_autoptr(built_modules) build = NULL;

	if (!g_file_set_contents(path, REFERENCE_SOURCE, -1, NULL))
		return NULL;
	build = modbuild_module(builder->kernel, path, NULL, NULL);
	return build && build->files->len ? ko_open(build->files->pdata[0], NULL) : NULL;
}

/* Reads the vermagic and the layout of struct module from @reference, if any, and closes it. */
static void learn_from(struct index_builder *builder, struct ko *reference)
{
	g_autoptr(ko_file) module = reference;
	g_autoptr(GArray) relocations = NULL;
	const struct ko_relocation *relocation;
	const struct ko_section *section;

	if (!module || !ko_check_module(module, NULL))
		return;
	section = ko_section(module, KO_THIS_MODULE);
	add_number(builder, "module-size", section->size);
	if (ko_modinfo(module, "vermagic"))
		explain_lookup_add(builder->facts, "vermagic",
				   ARGV(ko_modinfo(module, "vermagic")));
	relocations = ko_relocations_of(module, section);
	ko_for_each(relocation, relocations) {
		const struct ko_symbol *function =
			ko_follow(module, section, relocations, relocation->offset).symbol;

		if (function && g_str_equal(function->name, "init_module"))
			add_number(builder, "init-offset", relocation->offset);
		else if (function && g_str_equal(function->name, "cleanup_module"))
			add_number(builder, "exit-offset", relocation->offset);
	}
}

static bool knows_struct_module(const struct index_builder *builder)
{
	return g_tree_lookup(builder->facts, "vermagic") &&
	       g_tree_lookup(builder->facts, "init-offset") &&
	       g_tree_lookup(builder->facts, "exit-offset");
}

/* Gets the facts that the image did not give from a module that was built for this kernel. */
static void read_reference(struct index_builder *builder)
{
	for (unsigned int i = 0; i < builder->references->len && !knows_struct_module(builder); i++)
		learn_from(builder, ko_open(builder->references->pdata[i], NULL));
	if (builder->references->len || knows_struct_module(builder) || !builder->kernel->build_dir)
		return;
	learn_from(builder, build_reference(builder));
	add_number(builder, "reference-failed", !g_tree_lookup(builder->facts, "module-size"));
}

static bool write_data(const char *dir, const char *name, const void *data, size_t size,
		       GError **error)
{
	g_autofree char *path = g_build_filename(dir, name, NULL);

	return g_file_set_contents(path, data ?: "", (gssize)size, error);
}

static bool write_keys(struct index_builder *builder, GError **error)
{
	const guint8 *data = builder->image ? builder->image->data : (const guint8 *)"";
	size_t size = builder->image ? builder->image->size : 0, revoked_start = size;
	bool revokes = *(kernel_option(builder->kernel, "SYSTEM_REVOCATION_KEYS") ?: "");
	bool blacklists = *(kernel_option(builder->kernel, "SYSTEM_BLACKLIST_HASH_LIST") ?: "");
	size_t revoked_size = revokes ? ko_find_revocation_list(data, size, &revoked_start) : 0;
	g_autoptr(ko_keyring) trusted = ko_keyring_find(data, revoked_start);
	g_autoptr(GBytes) keys = ko_keyring_save(trusted);

	add_number(builder, "keys-in-doubt",
		   (revokes && !revoked_size) ||
			   (blacklists && ko_keyring_is_blacklisted(trusted, data, size)));
	if (!write_data(builder->dir, "revoked-keys", data + revoked_start, revoked_size, error))
		return false;
	return write_data(builder->dir, "keys", g_bytes_get_data(keys, NULL),
			  g_bytes_get_size(keys), error);
}

bool explain_index_fill(const char *dir, void *kernel, GError **error)
{
	g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GPtrArray) references = g_ptr_array_new_with_free_func(g_free);
	struct index_builder builder = {
		.kernel = kernel, .dir = dir, .in_tree = names, .references = references
	};
	const struct {
		const char *name;
		GTree **rows;
	} tables[] = {
		{ "facts", &builder.facts },	     { "exports", &builder.exports },
		{ "modules", &builder.modules },     { "built-in", &builder.built_in },
		{ "functions", &builder.functions }, { "btf-types", &builder.btf_types },
	};
	bool ok;

	for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
		*tables[i].rows = explain_lookup_rows_new();
	builder.image = open_image(&builder);
	if (builder.image)
		read_image(&builder);
	add_number(&builder, "has-image", !!builder.image);
	read_modules(&builder);
	read_built_in(&builder);
	read_reference(&builder);

	ok = write_keys(&builder, error);
	if (ok)
		ok = write_data(dir, "btf-strings", builder.btf.strings.data,
				builder.btf.strings.size, error);
	for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
		if (ok)
			ok = explain_lookup_write(*tables[i].rows, dir, tables[i].name, error);
		g_tree_unref(*tables[i].rows);
	}
	ko_close(builder.image);
	cache_keep_newest("explain", INDEXES_KEPT);
	return ok;
}
