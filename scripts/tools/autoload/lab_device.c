// SPDX-License-Identifier: GPL-2.0
#include "scripts/tools/autoload/lab_device.h"

#include <string.h>

#include "scripts/lib/base/key.h"
#include "scripts/lib/base/process.h"
#include "scripts/lib/base/text.h"

#define TABLE_FORMAT 1
#define TABLE_FILE "table"
#define NAME_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_.,+"
#define ACPI_ID_LIMIT 8
#define VALUE_LIMIT 127

void autoload_boot_device_clear(struct boot_device *setup)
{
	args_clear(&setup->qemu_args);
	g_clear_pointer(&setup->entry, cache_release);
}

/* Returns the path of the cached file for @key. If there is none yet, @fill writes it. */
static char *make_file(GChecksum *key, cache_fill_fn fill, void *data, struct boot_device *setup,
		       GError **error)
{
	g_autofree char *name = NULL;

	key_add(key, "%d", TABLE_FORMAT);
	name = key_finish(key);
	setup->entry = cache_get("fitting", name, fill, data, error);
	return setup->entry ? g_build_filename(setup->entry->path, TABLE_FILE, NULL) : NULL;
}

/* Writes the AML of: Device (\_SB.LAB0) { Name (_HID, "ID") }. QEMU adds the table's header. */
static bool write_acpi_table(const char *dir, void *id, GError **error)
{
	static const char body[] = "\\\x2e_SB_LAB0\x08_HID\x0d";
	g_autofree char *path = g_build_filename(dir, TABLE_FILE, NULL);
	g_autoptr(GString) aml = g_string_new("\x5b\x82");

	/* The length counts its own byte, and the NUL after the ID. */
	g_string_append_c(aml, (char)(1 + strlen(body) + strlen(id) + 1));
	g_string_append(aml, body);
	g_string_append(aml, id);
	return g_file_set_contents(path, aml->str, (gssize)aml->len + 1, error);
}

static bool set_up_acpi(const struct device_spec *spec, struct vm *plain, struct boot_device *setup,
			GError **error)
{
	const char *id = lab_device_spec_get(spec, "hid") ?: "MODL0001";
	g_autoptr(GChecksum) key = key_new();
	g_autofree char *path = NULL;
	g_autofree char *quoted = NULL;

	if (strlen(id) > ACPI_ID_LIMIT)
		return fail(error, STATUS_USAGE, "the ACPI ID %s is longer than %d characters", id,
			    ACPI_ID_LIMIT);
	key_add(key, "acpi %s", id);
	path = make_file(key, write_acpi_table, (char *)id, setup, error);
	if (!path)
		return false;
	quoted = lab_device_spec_quote(path);
	args_add(&setup->qemu_args, "-acpitable");
	args_add_printf(&setup->qemu_args, "sig=SSDT,data=%s", quoted);
	return true;
}

/* QEMU's default version strings contain dots, and busybox's modprobe stops reading at a dot. */
static bool set_up_dmi(const struct device_spec *spec, struct vm *plain, struct boot_device *setup,
		       GError **error)
{
	g_autofree char *vendor =
		lab_device_spec_quote(lab_device_spec_get(spec, "vendor") ?: "modlab");
	g_autofree char *product =
		lab_device_spec_quote(lab_device_spec_get(spec, "product") ?: "Workbench");
	g_autofree char *version =
		lab_device_spec_quote(lab_device_spec_get(spec, "version") ?: "1");
	g_autofree char *system = g_strdup_printf("type=1,manufacturer=%s,product=%s,version=%s",
						  vendor, product, version);

	args_add(&setup->qemu_args, "-smbios", "type=0,vendor=modlab,version=1,release=255.255");
	args_add(&setup->qemu_args, "-smbios", system);
	args_add(&setup->qemu_args, "-smbios", "type=3,manufacturer=modlab,version=1");
	return true;
}

/* Where the node for each bus goes. lab_board registers a bus controller for each parent node. */
static const struct tree_place {
	const char *bus;
	const char *parent;
	const char *node;
	const char *address;
	const char *default_compatible;
} tree_places[] = {
	{ "platform", NULL, "/lab-device", NULL, "modlab,demo-gizmo" },
	{ "i2c", "/lab-i2c", "/lab-i2c/chip@48", "48", "modlab,demo-thermometer" },
	{ "spi", "/lab-spi", "/lab-spi/chip@0", "0", "modlab,demo-echo" },
};

struct tree_edit {
	const GString *tree;
	const struct tree_place *place;
	const char *const *compatibles;
};

static bool put_property(const char *dir, const char *type, const char *node, const char *name,
			 const char *const *values, GError **error)
{
	g_auto(args) argv = {};

	args_add(&argv, "fdtput", "-p", "-t", type, "--", TABLE_FILE, node, name);
	args_add_all(&argv, values);
	return process_check(&(struct process){ .argv = argv.words, .cwd = dir }, NULL, error);
}

static bool write_tree(const char *dir, void *data, GError **error)
{
	const struct tree_edit *edit = data;
	const struct tree_place *place = edit->place;
	g_autofree char *path = g_build_filename(dir, TABLE_FILE, NULL);

	if (!g_file_set_contents(path, edit->tree->str, (gssize)edit->tree->len, error))
		return false;
	if (!put_property(dir, "s", place->node, "compatible", edit->compatibles, error))
		return false;
	if (!place->parent)
		return true;
	if (!put_property(dir, "x", place->parent, "#address-cells", ARGV("1"), error))
		return false;
	if (!put_property(dir, "x", place->parent, "#size-cells", ARGV("0"), error))
		return false;
	return put_property(dir, "x", place->node, "reg", ARGV(place->address), error);
}

static const struct tree_place *find_place(const char *bus, GError **error)
{
	for (size_t i = 0; i < G_N_ELEMENTS(tree_places); i++)
		if (g_str_equal(bus, tree_places[i].bus))
			return &tree_places[i];
	fail(error, STATUS_USAGE, "lab-of takes bus=platform, i2c or spi, not '%s'", bus);
	return NULL;
}

/* QEMU's device tree depends on all of QEMU's options, so this reads it from a running guest. */
static bool set_up_of(const struct device_spec *spec, struct vm *plain, struct boot_device *setup,
		      GError **error)
{
	const struct vm_command read_tree = { .argv = ARGV("cat", "/sys/firmware/fdt") };
	g_auto(args) compatibles = {};
	struct tree_edit edit = {};
	g_autoptr(GChecksum) key = key_new();
	g_auto(vm_result) result = {};
	g_autofree char *path = NULL;

	edit.place = find_place(lab_device_spec_get(spec, "bus") ?: "platform", error);
	if (!edit.place)
		return false;
	if (!vm_exec(plain, &read_tree, &result))
		return vm_fail(plain, &result, error);
	if (result.status)
		return fail(error, STATUS_UNTESTABLE, "cannot read the guest's device tree: %s",
			    result.err->str);
	edit.tree = result.out;
	for (guint i = 0; i < spec->keys->len; i++)
		if (g_str_equal(spec->keys->pdata[i], "compatible"))
			args_add(&compatibles, spec->values->pdata[i]);
	if (!compatibles.count)
		args_add(&compatibles, edit.place->default_compatible);
	edit.compatibles = compatibles.words;
	key_add_data(key, edit.tree->str, edit.tree->len);
	key_add_strings(key, compatibles.words);
	key_add(key, "%s", edit.place->bus);
	path = make_file(key, write_tree, &edit, setup, error);
	if (path)
		args_add(&setup->qemu_args, "-dtb", path);
	return path;
}

static const char *const name_key[] = { "name", NULL };
static const char *const dmi_keys[] = { "vendor", "product", "version", NULL };

static const struct lab_device lab_devices[] = {
	{ .type = "lab-platform", .keys = name_key, .name_limit = 63 },
	{ .type = "lab-auxiliary", .option = "AUXILIARY_BUS", .keys = name_key, .name_limit = 39 },
	{ .type = "lab-i2c", .option = "I2C", .keys = name_key, .name_limit = 19 },
	{ .type = "lab-spi", .option = "SPI_MASTER", .keys = name_key, .name_limit = 31 },
	{ .type = "lab-acpi", .option = "ACPI", .keys = ARGV("hid"), .set_up = set_up_acpi },
	{ .type = "lab-dmi", .option = "DMIID", .keys = dmi_keys, .set_up = set_up_dmi },
	{ .type = "lab-of", .keys = ARGV("compatible", "bus"), .set_up = set_up_of },
};

const char *const *autoload_lab_device_types(void)
{
	static const char *types[G_N_ELEMENTS(lab_devices) + 1];

	for (size_t i = 0; i < G_N_ELEMENTS(lab_devices); i++)
		types[i] = lab_devices[i].type;
	return types;
}

const struct lab_device *autoload_lab_device_find(const char *type)
{
	for (size_t i = 0; i < G_N_ELEMENTS(lab_devices); i++)
		if (g_str_equal(type, lab_devices[i].type))
			return &lab_devices[i];
	return NULL;
}

static bool check_property(const struct lab_device *device, const char *key, const char *value,
			   GError **error)
{
	size_t limit = device->name_limit ?: VALUE_LIMIT;

	if (!g_strv_contains(device->keys, key))
		return fail(error, STATUS_USAGE, "%s has no property '%s'\nThe nearest is %s.",
			    device->type, key, text_nearest(key, device->keys));
	if (!*value || strlen(value) > limit)
		return fail(error, STATUS_USAGE, "the %s of %s must have 1 to %zu characters", key,
			    device->type, limit);
	if (device->set_up != set_up_dmi && value[strspn(value, NAME_CHARACTERS)])
		return fail(error, STATUS_USAGE,
			    "the %s of %s may have only letters, digits and any of -_.,+", key,
			    device->type);
	if (!g_strcmp0(device->option, "AUXILIARY_BUS") && !strchr(value, '.'))
		return fail(error, STATUS_USAGE, "the name of %s has the form MODULE.FUNCTION",
			    device->type);
	return true;
}

bool autoload_lab_device_check(const struct lab_device *device, const struct device_spec *spec,
			       const struct kernel *kernel, GError **error)
{
	for (guint i = 0; i < spec->keys->len; i++)
		if (!check_property(device, spec->keys->pdata[i], spec->values->pdata[i], error))
			return false;
	if (device->set_up && (device->set_up == set_up_of) != kernel->arch->has_device_tree)
		return fail(error, STATUS_USAGE,
			    "an %s guest has %s, so it cannot have the device %s\nChange --arch.",
			    kernel->arch->name,
			    kernel->arch->has_device_tree ? "a device tree, and no ACPI or DMI" :
							    "no device tree",
			    device->type);
	if (device->option && !kernel_option(kernel, device->option))
		return fail(error, STATUS_UNTESTABLE,
			    "%s needs CONFIG_%s, which kernel %s lacks\nUse --kernel distro.",
			    device->type, device->option, kernel->name);
	return true;
}
