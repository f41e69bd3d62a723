// SPDX-License-Identifier: GPL-2.0
#include "scripts/tools/inspect/inspect.h"

static const struct tag_role {
	const char *key;
	const char *writer;
	const char *reader;
} roles[] = {
	{ .key = "alias", .writer = "MODULE_ALIAS or modpost", .reader = "depmod, for modprobe" },
	{ .key = "author", .writer = "MODULE_AUTHOR", .reader = "modinfo" },
	{ .key = "depends", .writer = "modpost", .reader = "modinfo, busybox depmod" },
	{ .key = "description", .writer = "MODULE_DESCRIPTION", .reader = "modinfo" },
	{ .key = "firmware", .writer = "MODULE_FIRMWARE", .reader = "initramfs builders" },
	{ .key = "import_ns", .writer = "MODULE_IMPORT_NS", .reader = "modpost, the loader" },
	{ .key = "intree", .writer = "modpost", .reader = "the loader (no taint O)" },
	{ .key = "license", .writer = "MODULE_LICENSE", .reader = "modpost, the loader" },
	{ .key = "livepatch", .writer = "MODULE_INFO", .reader = "the loader (taint K)" },
	{ .key = "name", .writer = "modpost", .reader = "the loader (blacklist)" },
	{ .key = "parm", .writer = "MODULE_PARM_DESC", .reader = "modinfo" },
	{ .key = "parmtype", .writer = "module_param", .reader = "modinfo" },
	{ .key = "retpoline", .writer = "Kbuild", .reader = "the loader (a warning)" },
	{ .key = "softdep", .writer = "MODULE_SOFTDEP", .reader = "depmod, for modprobe" },
	{ .key = "srcversion", .writer = "modpost", .reader = "the loader, for sysfs" },
	{ .key = "staging", .writer = "modpost", .reader = "the loader (taint C)" },
	{ .key = "test", .writer = "MODULE_INFO", .reader = "the loader (taint N)" },
	{ .key = "vermagic", .writer = "Kbuild", .reader = "the loader" },
	{ .key = "version", .writer = "MODULE_VERSION", .reader = "the loader, for sysfs" },
	{ .key = "weakdep", .writer = "MODULE_WEAKDEP", .reader = "initramfs builders" },
};

static const struct tag_role other_role = { .writer = "MODULE_INFO", .reader = "modinfo" };

/* Most aliases start with "BUS:". These buses use other prefixes instead, or in addition. */
static const struct {
	const char *bus;
	const char *prefix;
} alias_prefixes[] = {
	{ .bus = "acpi", .prefix = "acpi*:" },	 { .bus = "dmi", .prefix = "dmi*:" },
	{ .bus = "fslmc", .prefix = "fsl-mc:" }, { .bus = "pci", .prefix = "vfio_pci:" },
	{ .bus = "pnp", .prefix = "acpi*:" },	 { .bus = "pnp_card", .prefix = "acpi*:" },
	{ .bus = "pnp_card", .prefix = "pnp:" }, { .bus = "x86cpu", .prefix = "cpu:" },
};

json_t *inspect_tag(const struct ko_tag *tag)
{
	const struct tag_role *role = &other_role;

	for (size_t i = 0; i < G_N_ELEMENTS(roles); i++)
		if (g_str_equal(roles[i].key, tag->key))
			role = &roles[i];
	return json_pack("{s:o,s:o,s:s,s:s}", "key", json_text(tag->key), "value",
			 json_text(tag->value), "writer", role->writer, "reader", role->reader);
}

static bool is_alias_for(const char *alias, const char *bus)
{
	for (size_t i = 0; i < G_N_ELEMENTS(alias_prefixes); i++)
		if (g_str_equal(alias_prefixes[i].bus, bus) &&
		    g_str_has_prefix(alias, alias_prefixes[i].prefix))
			return true;
	return g_str_has_prefix(alias, bus) && alias[strlen(bus)] == ':';
}

json_t *inspect_aliases(const struct ko *ko, const char *bus)
{
	json_t *aliases = json_array();
	const struct ko_tag *tag;

	ko_for_each(tag, ko->tags)
		if (g_str_equal(tag->key, "alias") && is_alias_for(tag->value, bus))
			json_array_append_new(aliases, json_text(tag->value));
	return aliases;
}
