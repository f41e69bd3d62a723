// SPDX-License-Identifier: GPL-2.0
#include "scripts/tools/autoload/lab_device.h"

#include <string.h>

#include "scripts/lib/base/key.h"
#include "scripts/lib/base/process.h"
#include "scripts/lib/base/text.h"

#define FITTING_FORMAT 1
#define FITTING_FILE "table"
#define NAME_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_.,+"
#define ACPI_ID_LIMIT 8
#define VALUE_LIMIT 127

void autoload_fitting_clear(struct fitting *fitting)
{
	g_clear_pointer(&fitting->qemu_args, g_ptr_array_unref);
	g_clear_pointer(&fitting->entry, cache_release);
}

static void add_args(struct fitting *fitting, const char *option, const char *value)
{
	g_ptr_array_add(fitting->qemu_args, g_strdup(option));
	g_ptr_array_add(fitting->qemu_args, g_strdup(value));
}

/* Makes the file of @fitting, once for each @key, and returns its path. */
static char *make_file(GChecksum *key, cache_fill_fn fill, void *data, struct fitting *fitting,
		       GError **error)
{
	g_autofree char *name = NULL;

	key_add(key, "%d", FITTING_FORMAT);
	name = key_finish(key);
	fitting->entry = cache_get("fitting", name, fill, data, error);
	return fitting->entry ? g_build_filename(fitting->entry->path, FITTING_FILE, NULL) : NULL;
}

/* The AML for: Device (\_SB.LAB0) { Name (_HID, "ID") }. QEMU adds the table's header. */
static bool write_acpi_table(const char *dir, void *id, GError **error)
{
	static const char body[] = "\\\x2e_SB_LAB0\x08_HID\x0d";
	g_autofree char *path = g_build_filename(dir, FITTING_FILE, NULL);
	g_autoptr(GString) aml = g_string_new("\x5b\x82");

	/* The length counts its own byte, and the NUL after the ID. */
	g_string_append_c(aml, (char)(1 + strlen(body) + strlen(id) + 1));
	g_string_append(aml, body);
	g_string_append(aml, id);
	return g_file_set_contents(path, aml->str, (gssize)aml->len + 1, error);
}

static bool fit_acpi(const struct device_spec *spec, struct vm *plain, struct fitting *fitting,
		     GError **error)
{
	const char *id = lab_device_spec_get(spec, "hid") ?: "MODL0001";
	g_autoptr(GChecksum) key = key_new();
	g_autofree char *path = NULL;
	g_autofree char *quoted = NULL;
	g_autofree char *value = NULL;

	if (strlen(id) > ACPI_ID_LIMIT)
		return fail(error, STATUS_USAGE, "an ACPI ID has at most %d characters, unlike %s",
			    ACPI_ID_LIMIT, id);
	key_add(key, "acpi %s", id);
	path = make_file(key, write_acpi_table, (char *)id, fitting, error);
	if (!path)
		return false;
	quoted = lab_device_spec_quote(path);
	value = g_strconcat("sig=SSDT,data=", quoted, NULL);
	add_args(fitting, "-acpitable", value);
	return true;
}

/* QEMU's usual versions have dots, at which busybox's modprobe would stop reading. */
static bool fit_dmi(const struct device_spec *spec, struct vm *plain, struct fitting *fitting,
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

	add_args(fitting, "-smbios", "type=0,vendor=modlab,version=1,release=255.255");
	add_args(fitting, "-smbios", system);
	add_args(fitting, "-smbios", "type=3,manufacturer=modlab,version=1");
	return true;
}

/* The lab board makes a controller of each of the parents, other than the root. */
static const struct tree_place {
	const char *bus;
	const char *parent;
	const char *node;
	const char *address;
	const char *usual_compatible;
} tree_places[] = {
	{ "platform", NULL, "/lab-device", NULL, "modlab,demo-gizmo" },
	{ "i2c", "/lab-i2c", "/lab-i2c/chip@48", "48", "modlab,demo-thermometer" },
	{ "spi", "/lab-spi", "/lab-spi/chip@0", "0", "modlab,demo-echo" },
};

struct tree_edit {
	const GString *tree;
	const struct tree_place *place;
	GPtrArray *compatibles;
};

static bool put_property(const char *dir, const char *type, const char *node, const char *name,
			 const char *const *values, GError **error)
{
	g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
	g_auto(GStrv) argv = NULL;

	g_strv_builder_add_many(builder, "fdtput", "-p", "-t", type, "--", FITTING_FILE, node, name,
				NULL);
	g_strv_builder_addv(builder, (const char **)values);
	argv = g_strv_builder_end(builder);
	return process_check(&(struct process){ .argv = (const char **)argv, .cwd = dir }, NULL,
			     error);
}

static bool write_tree(const char *dir, void *data, GError **error)
{
	const struct tree_edit *edit = data;
	const struct tree_place *place = edit->place;
	g_autofree char *path = g_build_filename(dir, FITTING_FILE, NULL);

	if (!g_file_set_contents(path, edit->tree->str, (gssize)edit->tree->len, error))
		return false;
	if (!put_property(dir, "s", place->node, "compatible",
			  (const char **)edit->compatibles->pdata, error))
		return false;
	return !place->parent ||
	       (put_property(dir, "x", place->parent, "#address-cells", ARGV("1"), error) &&
		put_property(dir, "x", place->parent, "#size-cells", ARGV("0"), error) &&
		put_property(dir, "x", place->node, "reg", ARGV(place->address), error));
}

static const struct tree_place *find_place(const char *bus, GError **error)
{
	for (size_t i = 0; i < G_N_ELEMENTS(tree_places); i++)
		if (g_str_equal(bus, tree_places[i].bus))
			return &tree_places[i];
	fail(error, STATUS_USAGE, "lab-of takes bus=platform, i2c or spi, not '%s'", bus);
	return NULL;
}

/* The tree that QEMU makes depends on all of its options, so it is taken from a running guest. */
static bool fit_of(const struct device_spec *spec, struct vm *plain, struct fitting *fitting,
		   GError **error)
{
	const struct vm_command read_tree = { .argv = ARGV("cat", "/sys/firmware/fdt") };
	g_autoptr(GPtrArray) compatibles = g_ptr_array_new_null_terminated(1, NULL, TRUE);
	struct tree_edit edit = { .compatibles = compatibles };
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
			g_ptr_array_add(compatibles, spec->values->pdata[i]);
	if (!compatibles->len)
		g_ptr_array_add(compatibles, (char *)edit.place->usual_compatible);
	key_add_data(key, edit.tree->str, edit.tree->len);
	key_add_strings(key, (const char **)compatibles->pdata);
	key_add(key, "%s", edit.place->bus);
	path = make_file(key, write_tree, &edit, fitting, error);
	if (path)
		add_args(fitting, "-dtb", path);
	return path;
}

static const char *const name_key[] = { "name", NULL };
static const char *const acpi_keys[] = { "hid", NULL };
static const char *const dmi_keys[] = { "vendor", "product", "version", NULL };
static const char *const of_keys[] = { "compatible", "bus", NULL };

static const struct lab_device lab_devices[] = {
	{ .type = "lab-platform", .keys = name_key, .name_limit = 63 },
	{ .type = "lab-auxiliary", .option = "AUXILIARY_BUS", .keys = name_key, .name_limit = 39 },
	{ .type = "lab-i2c", .option = "I2C", .keys = name_key, .name_limit = 19 },
	{ .type = "lab-spi", .option = "SPI_MASTER", .keys = name_key, .name_limit = 31 },
	{ .type = "lab-acpi", .option = "ACPI", .keys = acpi_keys, .fit = fit_acpi },
	{ .type = "lab-dmi", .option = "DMIID", .keys = dmi_keys, .fit = fit_dmi },
	{ .type = "lab-of", .keys = of_keys, .fit = fit_of },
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
	if (device->fit != fit_dmi && value[strspn(value, NAME_CHARACTERS)])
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
	if (device->fit && (device->fit == fit_of) != kernel->arch->has_device_tree)
		return fail(error, STATUS_USAGE,
			    "an %s guest has %s, so %s does not fit it\nChange --arch.",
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
