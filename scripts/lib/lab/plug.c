// SPDX-License-Identifier: GPL-2.0
#include "scripts/lib/lab/plug.h"

#include <string.h>

#include "scripts/lib/base/args.h"
#include "scripts/lib/base/text.h"
#include "scripts/lib/report/json.h"

/* The id of every plugged device has this prefix, so that no other device can be unplugged. */
#define ID_PREFIX "plugged."
#define MAX_PLUGGED 16
#define PORT_COUNT 4
#define PORT_ID "port.%d"
#define UNPLUG_TIMEOUT_S 60 /* the same as the time limit of settle in the guest's `unplug` */
#define UNPLUG_POLL_MS 4
#define BLANK_DISK_SIZE (64 << 20)

/* A guest may plug these. Their network cards are not connected, and their disks store nothing. */
static const char *const guest_types[] = {
	"e1000",
	"e1000e",
	"edu",
	"i6300esb",
	"pci-testdev",
	"qemu-xhci",
	"rtl8139",
	"usb-ccid",
	"usb-kbd",
	"usb-mouse",
	"usb-storage",
	"usb-tablet",
	"usb-wacom-tablet",
	"virtio-balloon-pci",
	"virtio-blk-pci",
	"virtio-keyboard-pci",
	"virtio-net-pci",
	"virtio-rng-pci",
	"virtio-tablet-pci",
	NULL,
};

static const char *const guest_keys[] = {
	"id", "addr", "serial", "disable-legacy", "disable-modern", NULL,
};

/* QEMU accepts these properties for every device, but does not list them. */
static const char *const common_keys[] = { "id", "bus", NULL };

char **lab_plug_qemu_args(const struct arch *arch, const char *const *more)
{
	g_auto(args) argv = {};

	for (int i = 1; arch->hotplug_port && i <= PORT_COUNT; i++) {
		args_add(&argv, "-device");
		args_add_printf(&argv, "%s,id=" PORT_ID ",slot=%d", arch->hotplug_port, i, i);
	}
	args_add_all(&argv, more);
	return args_finish(&argv);
}

static char *join_words(const char *const *words)
{
	GString *text = g_string_new(NULL);

	for (; *words; words++)
		g_string_append_printf(text, "%s%s", text->len ? " " : "", *words);
	return g_string_free(text, FALSE);
}

static const char *member(const json_t *object, const char *key)
{
	return json_string_value(json_object_get(object, key)) ?: "";
}

/* Returns the name nearest to @word in @preferred, which wins a tie, or in the QMP @list. */
static char *nearest_name(const char *word, const json_t *list, const char *const *preferred)
{
	g_auto(args) names = {};

	args_add_all(&names, preferred);
	for (size_t i = 0; i < json_array_size(list); i++)
		args_add(&names, member(json_array_get(list, i), "name"));
	return g_strdup(text_nearest(word, names.words));
}

static const json_t *find_named(const json_t *list, const char *name)
{
	for (size_t i = 0; i < json_array_size(list); i++)
		if (g_str_equal(member(json_array_get(list, i), "name"), name))
			return json_array_get(list, i);
	return NULL;
}

static json_t *list_properties(struct vm *vm, const char *type, const char *const *more_types,
			       GError **error)
{
	json_t *properties =
		vm_qmp(vm, "device-list-properties", json_pack("{ss}", "typename", type), NULL);
	g_autoptr(json_t) types = NULL;
	g_autofree char *nearest = NULL;
	g_auto(args) preferred = {};

	if (properties)
		return properties;
	args_add_all(&preferred, guest_types);
	args_add_all(&preferred, more_types);
	types = vm_qmp(vm, "qom-list-types", json_pack("{ss}", "implements", "device"), error);
	nearest = nearest_name(type, types, preferred.words);
	if (types)
		fail(error, STATUS_USAGE, "there is no device '%s'\nThe nearest is %s.", type,
		     nearest);
	return NULL;
}

/* QEMU 9.2 and later require a value to have the JSON type of its property. */
static json_t *typed_value(const char *type, const char *text)
{
	char *end;
	gint64 number = g_ascii_strtoll(text, &end, 0);

	if (g_str_equal(type, "bool") && g_strv_contains(ARGV("on", "yes", "true"), text))
		return json_true();
	if (g_str_equal(type, "bool") && g_strv_contains(ARGV("off", "no", "false"), text))
		return json_false();
	if ((g_str_has_prefix(type, "uint") || g_str_equal(type, "size")) && *text && !*end &&
	    number < G_MAXINT64)
		return json_integer(number);
	return json_string(text);
}

static bool add_properties(const struct device_spec *spec, const json_t *properties,
			   json_t *arguments, GError **error)
{
	for (guint i = 0; i < spec->keys->len; i++) {
		const char *key = spec->keys->pdata[i];
		const json_t *property = find_named(properties, key);

		if (!property && !g_strv_contains(common_keys, key)) {
			g_autofree char *nearest = nearest_name(key, properties, common_keys);

			return fail(error, STATUS_USAGE,
				    "%s has no property '%s'\nThe nearest is %s.", spec->type, key,
				    nearest);
		}
		json_object_set_new(arguments, key,
				    typed_value(member(property, "type"), spec->values->pdata[i]));
	}
	return true;
}

static json_t *list_devices(struct vm *vm, GError **error)
{
	return vm_qmp(vm, "qom-list", json_pack("{ss}", "path", "/machine/peripheral"), error);
}

/* Returns the id in @spec, or else the first free one of TYPE, TYPE-2, TYPE-3 and so on. */
static char *choose_id(const struct device_spec *spec, const json_t *devices)
{
	const char *given = lab_device_spec_get(spec, "id");
	char *id = g_strconcat(ID_PREFIX, given ?: spec->type, NULL);

	for (int n = 2; !given && find_named(devices, id); n++) {
		g_free(id);
		id = g_strdup_printf(ID_PREFIX "%s-%d", spec->type, n);
	}
	return id;
}

static bool qmp_do(struct vm *vm, const char *command, json_t *arguments, GError **error)
{
	g_autoptr(json_t) reply = vm_qmp(vm, command, arguments, error);

	return reply;
}

/* The disk reads as zeroes and discards writes, so all devices can share it. */
static void add_blank_disk(struct vm *vm, json_t *arguments)
{
	static const char node[] = "blank-disk";

	qmp_do(vm, "blockdev-add",
	       json_pack("{sssssbsI}", "driver", "null-co", "node-name", node, "read-zeroes", true,
			 "size", (json_int_t)BLANK_DISK_SIZE),
	       NULL);
	json_object_set_new(arguments, "drive", json_string(node));
	json_object_set_new(arguments, "share-rw", json_true());
}

/* A hot-plug port holds one PCI device, and its bus has the port's name. A PC has no such ports. */
static bool choose_port(struct vm *vm, const json_t *devices, json_t *arguments, GError **error)
{
	for (int i = 1; i <= PORT_COUNT; i++) {
		g_autofree char *id = g_strdup_printf(PORT_ID, i);
		g_autofree char *bus = g_strdup_printf("/machine/peripheral/%s/%s", id, id);
		g_autoptr(json_t) members = NULL;
		bool taken = false;

		if (!find_named(devices, id))
			return true;
		members = vm_qmp(vm, "qom-list", json_pack("{ss}", "path", bus), NULL);
		for (size_t j = 0; j < json_array_size(members); j++)
			taken |= g_str_has_prefix(member(json_array_get(members, j), "name"),
						  "child[");
		if (!taken)
			return !json_object_set_new(arguments, "bus", json_string(id));
	}
	return fail(error, STATUS_FAILED, "all %d PCI ports are taken; unplug a device first",
		    PORT_COUNT);
}

static bool is_fixed_device(const GError *refusal)
{
	return strstr(refusal->message, "support hotplug") ||
	       strstr(refusal->message, "can not be hotplugged") ||
	       strstr(refusal->message, "pluggable device type");
}

char *lab_plug_device(struct vm *vm, const struct device_spec *spec, const char *const *more_types,
		      GError **error)
{
	g_autoptr(json_t) properties = list_properties(vm, spec->type, more_types, error);
	g_autoptr(json_t) devices = properties ? list_devices(vm, error) : NULL;
	g_autoptr(json_t) arguments = json_object();
	g_autoptr(GError) refusal = NULL;
	g_autofree char *id = NULL;

	if (!devices || !add_properties(spec, properties, arguments, error))
		return NULL;
	if (find_named(properties, "romfile") && !lab_device_spec_get(spec, "bus") &&
	    !choose_port(vm, devices, arguments, error))
		return NULL;
	id = choose_id(spec, devices);
	json_object_set_new(arguments, "driver", json_string(spec->type));
	json_object_set_new(arguments, "id", json_string(id));
	if (find_named(properties, "share-rw") && !lab_device_spec_get(spec, "drive"))
		add_blank_disk(vm, arguments);
	if (qmp_do(vm, "device_add", json_incref(arguments), &refusal))
		return g_strdup(id + strlen(ID_PREFIX));
	if (!is_fixed_device(refusal))
		fail(error, STATUS_USAGE, "cannot plug %s: %s", spec->type, refusal->message);
	return NULL;
}

static bool is_present(struct vm *vm, const char *full_id)
{
	g_autoptr(json_t) devices = list_devices(vm, NULL);

	return find_named(devices, full_id);
}

/*
 * This polls instead of waiting for the DEVICE_DELETED event. QEMU sends that event only when it
 * frees the device, tens of milliseconds after the guest has released it. A guest can also eject a
 * device by itself.
 */
bool lab_unplug_device(struct vm *vm, const char *id, unsigned int timeout_s, GError **error)
{
	gint64 deadline = vm_time_us(vm) + (gint64)timeout_s * G_USEC_PER_SEC;
	g_autofree char *full_id = g_strconcat(ID_PREFIX, id, NULL);

	if (is_present(vm, full_id) &&
	    !qmp_do(vm, "device_del", json_pack("{ss}", "id", full_id), error))
		return false;
	while (is_present(vm, full_id)) {
		if (timeout_s && vm_time_us(vm) > deadline)
			return fail(error, STATUS_FAILED,
				    "the guest did not release %s within %u s", id, timeout_s);
		vm_pause(vm, UNPLUG_POLL_MS);
	}
	return true;
}

/* Returns the ids of the plugged devices. */
static char **list_plugged(struct vm *vm, GError **error)
{
	g_autoptr(json_t) devices = list_devices(vm, error);
	g_auto(args) ids = {};

	for (size_t i = 0; i < json_array_size(devices); i++) {
		const char *name = member(json_array_get(devices, i), "name");

		if (g_str_has_prefix(name, ID_PREFIX))
			args_add(&ids, name + strlen(ID_PREFIX));
	}
	return devices ? args_finish(&ids) : NULL;
}

static bool check_offered(const char *what, const char *word, const char *const *offer,
			  GError **error)
{
	g_autofree char *all = join_words(offer);

	return g_strv_contains(offer, word) ||
	       fail(error, STATUS_USAGE,
		    "a guest cannot ask for the %s '%s'\nThe nearest is %s. The choices are: %s",
		    what, word, text_nearest(word, offer), all);
}

static bool serve_plug(struct vm *vm, const char *text, char **plugged, GString *reply,
		       GError **error)
{
	g_autoptr(device_spec) spec = lab_device_spec_parse(text, error);
	g_autofree char *id = NULL;

	if (!spec || !check_offered("device", spec->type, guest_types, error))
		return false;
	for (guint i = 0; i < spec->keys->len; i++)
		if (!check_offered("property", spec->keys->pdata[i], guest_keys, error))
			return false;
	if (g_strv_length(plugged) >= MAX_PLUGGED)
		return fail(error, STATUS_FAILED, "%d devices are plugged; unplug one first",
			    MAX_PLUGGED);
	id = lab_plug_device(vm, spec, NULL, error);
	if (!id)
		return !*error &&
		       fail(error, STATUS_FAILED, "this machine cannot hot-plug %s", spec->type);
	g_string_append_printf(reply, "plugged %s\n", id);
	return true;
}

static bool serve_unplug(struct vm *vm, const char *text, char **plugged, GString *reply,
			 GError **error)
{
	g_autoptr(device_spec) spec = lab_device_spec_parse(text, error);
	g_autofree char *all = g_strjoinv(" ", plugged);
	const char *id;

	if (!spec)
		return false;
	id = lab_device_spec_get(spec, "id") ?: spec->type;
	if (!g_strv_contains(ARGV_OF(plugged), id))
		return fail(error, STATUS_USAGE, "%s is not plugged\nPlugged now: %s", id,
			    *all ? all : "nothing");
	if (!lab_unplug_device(vm, id, UNPLUG_TIMEOUT_S, error))
		return false;
	g_string_append_printf(reply, "unplugged %s\n", id);
	return true;
}

static bool serve(struct vm *vm, char **words, GString *reply, GError **error)
{
	g_autofree char *types = join_words(guest_types);
	g_auto(GStrv) plugged = list_plugged(vm, error);
	bool has_device = g_strv_length(words) == 2;

	if (!plugged)
		return false;
	if (has_device && g_str_equal(words[0], "plug"))
		return serve_plug(vm, words[1], plugged, reply, error);
	if (has_device && g_str_equal(words[0], "unplug"))
		return serve_unplug(vm, words[1], plugged, reply, error);
	return fail(error, STATUS_USAGE,
		    "usage: plug DEVICE[,id=ID], unplug DEVICE|ID\nDevices: %s", types);
}

int lab_plug_request(struct vm *vm, char **words, GString *reply, void *data)
{
	g_autoptr(GError) error = NULL;

	if (serve(vm, words, reply, &error))
		return STATUS_OK;
	g_string_append_printf(reply, "%s\n", error->message);
	return error_status(error);
}
