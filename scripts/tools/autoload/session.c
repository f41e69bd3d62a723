// SPDX-License-Identifier: GPL-2.0
#include "scripts/tools/autoload/session.h"

#include <stdlib.h>

#include "scripts/lib/base/key.h"
#include "scripts/lib/base/text.h"
#include "scripts/tools/autoload/round.h"

#define MAX_ROUNDS 6
#define BOARD_PARAMETERS "/sys/module/lab_board/parameters"

/* Lists the guest's devices by replaying their uevents while no device manager runs. */
static GHashTable *list_devices(struct guest_round *round, GError **error)
{
	if (!autoload_round_stop_listener(round, error))
		return NULL;
	autoload_round_settle(round, ARGV("coldplug"));
	return autoload_round_check_alive(round, error) ?
		       autoload_trace_list_devices(round->last.log->str) :
		       NULL;
}

/* Uses a guest without the device to work out QEMU's arguments for a guest with it. */
static bool prepare_boot_device(struct guest_round *round, GError **error)
{
	struct autoload_session *session = round->session;
	const struct device_spec *device = session->request->device;
	g_autofree char *text = lab_device_spec_format(device);

	session->other_devices = list_devices(round, error);
	if (!session->other_devices)
		return false;
	if (session->lab_device)
		return session->lab_device->set_up(device, round->vm, &session->boot_device, error);
	args_add(&session->boot_device.qemu_args, "-device", text);
	return true;
}

/* Makes the kernel send the uevents of the devices in the sysfs folders @dirs again. */
static void replay(struct guest_round *round, const struct args *dirs)
{
	g_auto(args) argv = {};

	args_add(&argv, "coldplug");
	args_add_all(&argv, dirs->words);
	if (dirs->count)
		autoload_round_observe(round, argv.words);
}

/* Starts the device manager and replays the uevents that it has missed, as a real boot does. */
static void coldplug(struct guest_round *round, const struct args *dirs)
{
	enum omitted_step omit = round->session->request->omit;

	if (omit == OMIT_LISTENER)
		return;
	autoload_trace_step(round->trace, STEP_COMMAND, "start %s",
			    round->session->result->userspace->name);
	autoload_round_observe(round, ARGV("listen", "trace"));
	round->trace->listening = true;
	if (omit == OMIT_REPLAY)
		return;
	autoload_trace_step(round->trace, STEP_COMMAND, "replay the uevents");
	replay(round, dirs);
}

static bool trace_boot_device(struct guest_round *round, const char *text, GError **error)
{
	g_autoptr(GHashTable) devices_now = list_devices(round, error);
	g_auto(args) dirs = {};
	const char *path, *modalias;
	GHashTableIter devices;

	if (!devices_now)
		return false;
	g_hash_table_iter_init(&devices, devices_now);
	while (g_hash_table_iter_next(&devices, (void **)&path, (void **)&modalias)) {
		if (*modalias &&
		    g_strcmp0(modalias, g_hash_table_lookup(round->session->other_devices, path))) {
			autoload_trace_follow(round->trace, path);
			args_add_printf(&dirs, "/sys%s", path);
		}
	}
	if (dirs.count)
		qsort(dirs.words, dirs.count, sizeof(*dirs.words), text_compare);
	autoload_trace_step(round->trace, STEP_PLUG, "%s, present from power-on", text);
	if (round->session->request->omit == OMIT_LISTENER ||
	    round->session->request->omit == OMIT_REPLAY)
		replay(round, &dirs);
	coldplug(round, &dirs);
	return true;
}

static void write_board_parameter(struct guest_round *round, const char *parameter)
{
	const struct device_spec *device = round->session->request->device;
	const char *name = lab_device_spec_get(device, "name");
	g_autofree char *line = g_strconcat(device->type, name ? ",name=" : NULL, name, NULL);

	autoload_round_observe(round, ARGV("sh", "-c", "echo \"$0\" >\"$1\"", line, parameter));
}

static bool plug(struct guest_round *round, GError **error)
{
	const struct autoload_request *request = round->session->request;
	g_autofree char *text = lab_device_spec_format(request->device);
	g_auto(args) dirs = {};
	bool is_cold = request->coldplug || request->omit == OMIT_LISTENER ||
		       request->omit == OMIT_REPLAY;

	/* udevd reports an invalid rule only while it reads the rules. */
	if (request->options->udev_rules && !is_cold && round->trace->listening)
		autoload_round_observe(round, ARGV("listen", "reload"));
	if (round->session->boot_device.qemu_args.count)
		return trace_boot_device(round, text, error);
	if (is_cold && !autoload_round_stop_listener(round, error))
		return false;
	autoload_trace_step(round->trace, STEP_PLUG, "%s", text);
	if (round->session->lab_device)
		write_board_parameter(round, BOARD_PARAMETERS "/plug");
	else
		autoload_round_observe(round, ARGV("-u", "ACTION=add", "ask-host", "plug"));
	if (round->refusal) {
		g_propagate_error(error, g_steal_pointer(&round->refusal));
		return false;
	}
	if (round->session->lab_device && round->last.end == VM_EXITED && !round->timed_out &&
	    round->last.status && !round->trace->devices->len)
		return fail(error, STATUS_USAGE,
			    "kernel %s refused to make the device %s\nTry a shorter name.",
			    request->kernel->name, text);
	for (guint i = 0; i < round->trace->devices->len; i++) {
		const struct traced_device *device = round->trace->devices->pdata[i];

		if (device->in_chain)
			args_add_printf(&dirs, "/sys%s", device->path);
	}
	if (is_cold && !round->is_fixed)
		coldplug(round, &dirs);
	return true;
}

/* A PCI Express port waits five seconds before it ejects a card, unless its power is off. */
static const char power_off_script[] =
	"for slot in /sys/bus/pci/slots/*; do\n"
	"	read -r card <$slot/adapter && [ $card = 1 ] && echo 0 >$slot/power\n"
	"done\n"
	"exec ask-host unplug\n";

static void unplug(struct guest_round *round)
{
	struct autoload_session *session = round->session;

	if (session->boot_device.qemu_args.count || !round->trace->devices->len ||
	    round->last.status)
		return;
	autoload_trace_step(round->trace, STEP_UNPLUG, "%s", session->request->device->type);
	if (session->lab_device)
		write_board_parameter(round, BOARD_PARAMETERS "/unplug");
	else if (session->request->kernel->arch->hotplug_port)
		autoload_round_observe(round,
				       ARGV("-u", "ACTION=remove", "sh", "-c", power_off_script));
	else
		autoload_round_observe(round, ARGV("-u", "ACTION=remove", "ask-host", "unplug"));
	if (session->result->diagnosis || round->last.end != VM_EXITED || !round->last.status)
		return;
	session->result->diagnosis = diagnostic_set_fix(
		diagnostic_new("stuck", "%s could not be unplugged", session->result->device),
		"Find what the driver's remove function waits for, or raise --timeout.");
	if (round->refusal)
		diagnostic_add_evidence(session->result->diagnosis, "%s", round->refusal->message);
}

/* If the driver binds when it is loaded by name, then only its aliases are at fault. */
static void load_by_hand(struct guest_round *round, struct diagnostic *diagnosis)
{
	struct trace_evidence evidence = autoload_round_evidence(round);
	const struct ko *ko = round->expected->pdata[0];
	const char *module;

	autoload_trace_step(round->trace, STEP_COMMAND, "modprobe %s, by hand", ko->name);
	autoload_round_observe(round, ARGV("sh", "-c", "modprobe \"$0\" 2>/dev/kmsg; :", ko->name));
	diagnostic_add_evidence(diagnosis, autoload_judge_bound(&evidence, &module) ?
						   "when the module is loaded by hand, it binds" :
						   "it does not bind when loaded by hand either");
}

static void read_deferred(struct guest_round *round)
{
	for (guint i = 0; !round->deferred && i < round->trace->devices->len; i++)
		if (((struct traced_device *)round->trace->devices->pdata[i])->probe_errno ==
		    EPROBE_DEFER)
			(void)vm_shell(round->vm, "cat /sys/kernel/debug/devices_deferred",
				       &round->deferred, NULL);
}

static void judge(struct guest_round *round)
{
	static const char *const alias_faults[] = { "no-device-table", "bus-prefix",
						    "fallback-compatible", NULL };
	struct autoload_result *result = round->session->result;
	struct trace_evidence evidence = autoload_round_evidence(round);
	const char *module = NULL;
	const struct traced_device *bound = autoload_judge_bound(&evidence, &module);

	if (bound) {
		result->device = g_strdup(bound->name);
		result->driver = g_strdup(bound->driver);
		result->module = g_strdup(module);
		return;
	}
	if (round->last.end != VM_EXITED)
		return;
	read_deferred(round);
	evidence.deferred = round->deferred;
	if (!round->expected->len) {
		evidence.whole_index = autoload_supply_index(&round->session->supply);
		autoload_round_index_guest(round, round->session->supply.index);
	}
	result->diagnosis = autoload_judge_diagnose(&evidence);
	if (round->expected->len == 1 && g_strv_contains(alias_faults, result->diagnosis->id))
		load_by_hand(round, result->diagnosis);
}

/* If the guest has crashed or hung, that replaces any other diagnosis. */
static void diagnose_crash(struct guest_round *round)
{
	struct autoload_result *result = round->session->result;
	g_autoptr(GError) crash = NULL;

	if (autoload_round_check_alive(round, &crash))
		return;
	g_clear_pointer(&result->diagnosis, diagnostic_free);
	text_for_each_line(line, g_strchomp(crash->message)) {
		if (result->diagnosis)
			diagnostic_add_evidence(result->diagnosis, "%s", line);
		else
			result->diagnosis = diagnostic_new("crash", "%s", line);
	}
	diagnostic_set_fix(result->diagnosis, "Run `modlab check` to find the source line.");
}

/* After a time-out the trace is incomplete, so only the diagnosis "stuck" can be trusted. */
static bool check_finished(const struct guest_round *round, GError **error)
{
	const struct diagnostic *diagnosis = round->session->result->diagnosis;

	if (!round->timed_out || !diagnosis || g_str_equal(diagnosis->id, "stuck"))
		return true;
	return fail(
		error, STATUS_TIMEOUT,
		"the guest was still busy after %u s, though not in a driver's init or probe\nRaise --timeout, or look for a rule or an install line whose command does not end.",
		autoload_round_timeout(round));
}

/* Sets the result's trace, unless another round is needed. */
static bool run_round(struct autoload_session *session, bool is_last, GError **error)
{
	g_auto(guest_round) round = { .session = session };
	bool needs_boot_device = session->lab_device && session->lab_device->set_up;
	struct trace_evidence evidence;

	if (!autoload_round_boot(&round, error))
		return false;
	if (needs_boot_device && !session->boot_device.qemu_args.count)
		return prepare_boot_device(&round, error);
	if (!plug(&round, error))
		return false;
	if (round.is_fixed)
		return prepare_boot_device(&round, error);
	evidence = autoload_round_evidence(&round);
	if (!is_last && round.last.end == VM_EXITED &&
	    autoload_supply_update(&session->supply, &evidence))
		return true;
	judge(&round);
	if (!check_finished(&round, error))
		return false;
	unplug(&round);
	/* If something on the host killed QEMU, the driver is not to blame. */
	if (round.last.end == VM_KILLED)
		return autoload_round_check_alive(&round, error);
	diagnose_crash(&round);
	session->result->config_faults =
		lab_config_find_faults(round.files, session->request->options->append,
				       session->result->userspace->modprobe_kind);
	session->result->trace = g_steal_pointer(&round.trace);
	return true;
}

static bool check_request(const struct autoload_session *session, GError **error)
{
	const struct autoload_request *request = session->request;

	if (session->lab_device)
		return autoload_lab_device_check(session->lab_device, request->device,
						 request->kernel, error);
	if (autoload_device_is_usb(request->device) &&
	    !kernel_option(request->kernel, "USB_XHCI_PCI"))
		return fail(
			error, STATUS_UNTESTABLE,
			"%s needs CONFIG_USB_XHCI_PCI, which kernel %s lacks\nUse --kernel distro.",
			request->device->type, request->kernel->name);
	return true;
}

struct autoload_result *autoload_run(const struct autoload_request *request, GError **error)
{
	g_autoptr(autoload_result) result = g_new0(struct autoload_result, 1);
	g_autofree char *device = lab_device_spec_format(request->device);
	g_autoptr(GChecksum) key = key_new();
	g_auto(args) supplied = {};
	struct autoload_session session = {
		.request = request,
		.lab_device = autoload_lab_device_find(request->device->type),
		.result = result,
	};
	bool ok = true;

	result->userspace = lab_userspace_find(request->options->with, error);
	if (!result->userspace || !check_request(&session, error))
		return NULL;
	key_add(key, "%s %d", device, request->omit);
	key_add_strings(key, request->options->modules);
	autoload_supply_init(&session.supply, request->kernel, key);
	for (int round = 1; ok && !result->trace; round++)
		ok = run_round(&session, round >= MAX_ROUNDS, error);
	autoload_supply_add_names(&session.supply, &supplied);
	result->supplied = args_finish(&supplied);
	autoload_supply_clear(&session.supply);
	autoload_boot_device_clear(&session.boot_device);
	g_clear_pointer(&session.other_devices, g_hash_table_unref);
	return ok ? g_steal_pointer(&result) : NULL;
}

void autoload_result_free(struct autoload_result *result)
{
	if (!result)
		return;
	autoload_trace_free(result->trace);
	g_strfreev(result->supplied);
	diagnostic_free(result->diagnosis);
	g_clear_pointer(&result->config_faults, g_ptr_array_unref);
	g_free(result->device);
	g_free(result->driver);
	g_free(result->module);
	g_free(result);
}
