// SPDX-License-Identifier: GPL-2.0
#include "scripts/tools/autoload/session.h"

#include "scripts/lib/base/process.h"
#include "scripts/lib/base/text.h"
#include "scripts/tools/autoload/round.h"

#define MAX_ROUNDS 6
#define BOARD_PARAMETERS "/sys/module/lab_board/parameters"

/* Has every device announce itself, with no one to act on it. */
static GHashTable *take_census(struct round *round, GError **error)
{
	if (!autoload_round_stop_listener(round, error))
		return NULL;
	autoload_round_settle(round, ARGV("coldplug"));
	return autoload_round_check_alive(round, error) ?
		       autoload_trace_census(round->last.log->str) :
		       NULL;
}

/* Learns from a guest without the device how to make one with it. */
static bool prepare_fitting(struct round *round, GError **error)
{
	struct session *session = round->session;
	const struct device_spec *device = session->request->device;

	session->without = take_census(round, error);
	if (!session->without)
		return false;
	session->fitting.qemu_args = g_ptr_array_new_null_terminated(1, g_free, TRUE);
	if (session->lab_device)
		return session->lab_device->fit(device, round->vm, &session->fitting, error);
	g_ptr_array_add(session->fitting.qemu_args, g_strdup("-device"));
	g_ptr_array_add(session->fitting.qemu_args, lab_device_spec_format(device));
	return true;
}

static void start_listener(struct round *round)
{
	autoload_trace_begin(round->trace, STEP_COMMAND, "start %s",
			     round->session->result->userspace->name);
	autoload_round_observe(round, ARGV("listen", "trace"));
	round->trace->listening = true;
}

/* @paths are below /sys. */
static void replay(struct round *round, const GPtrArray *paths)
{
	g_autoptr(GPtrArray) argv = g_ptr_array_new_null_terminated(1, g_free, TRUE);

	g_ptr_array_add(argv, g_strdup("coldplug"));
	for (guint i = 0; i < paths->len; i++)
		g_ptr_array_add(argv, g_strconcat("/sys", paths->pdata[i], NULL));
	if (paths->len)
		autoload_round_observe(round, (const char **)argv->pdata);
}

/* What a boot does for the devices at @paths, which the listener came too late for. */
static void coldplug(struct round *round, const GPtrArray *paths)
{
	enum omission omit = round->session->request->omit;

	if (omit == OMIT_LISTENER)
		return;
	start_listener(round);
	if (omit == OMIT_REPLAY)
		return;
	autoload_trace_begin(round->trace, STEP_COMMAND, "replay the uevents");
	replay(round, paths);
}

static bool find_fitted_device(struct round *round, const char *text, GError **error)
{
	g_autoptr(GHashTable) with = take_census(round, error);
	g_autoptr(GPtrArray) paths = g_ptr_array_new();
	const char *path, *modalias;
	GHashTableIter devices;

	if (!with)
		return false;
	g_hash_table_iter_init(&devices, with);
	while (g_hash_table_iter_next(&devices, (void **)&path, (void **)&modalias)) {
		if (*modalias &&
		    g_strcmp0(modalias, g_hash_table_lookup(round->session->without, path))) {
			autoload_trace_follow(round->trace, path);
			g_ptr_array_add(paths, (char *)path);
		}
	}
	g_ptr_array_sort(paths, text_compare);
	autoload_trace_begin(round->trace, STEP_PLUG, "%s, there from power-on", text);
	if (round->session->request->omit == OMIT_LISTENER ||
	    round->session->request->omit == OMIT_REPLAY)
		replay(round, paths);
	coldplug(round, paths);
	return true;
}

static void use_board(struct round *round, const char *parameter)
{
	const struct device_spec *device = round->session->request->device;
	const char *name = lab_device_spec_get(device, "name");
	g_autofree char *line = g_strconcat(device->type, name ? ",name=" : NULL, name, NULL);

	autoload_round_observe(round, ARGV("sh", "-c", "echo \"$0\" >\"$1\"", line, parameter));
}

static bool plug(struct round *round, GError **error)
{
	const struct autoload_request *request = round->session->request;
	g_autofree char *text = lab_device_spec_format(request->device);
	g_autoptr(GPtrArray) paths = g_ptr_array_new();
	bool is_cold = request->coldplug || request->omit == OMIT_LISTENER ||
		       request->omit == OMIT_REPLAY;

	/* udevd says what is wrong with a rule only as it reads it. */
	if (request->options->udev_rules && !is_cold && round->trace->listening)
		autoload_round_observe(round, ARGV("listen", "reload"));
	if (round->session->fitting.qemu_args)
		return find_fitted_device(round, text, error);
	if (is_cold && !autoload_round_stop_listener(round, error))
		return false;
	autoload_trace_begin(round->trace, STEP_PLUG, "%s", text);
	if (round->session->lab_device)
		use_board(round, BOARD_PARAMETERS "/plug");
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
		const struct device *device = round->trace->devices->pdata[i];

		if (device->in_chain)
			g_ptr_array_add(paths, (char *)device->path);
	}
	if (is_cold && !round->is_fixed)
		coldplug(round, paths);
	return true;
}

/* A PCI Express port allows five seconds for a change of mind, unless its power is off already. */
static const char power_off_script[] =
	"for slot in /sys/bus/pci/slots/*; do\n"
	"	read -r card <$slot/adapter && [ $card = 1 ] && echo 0 >$slot/power\n"
	"done\n"
	"exec ask-host unplug\n";

static void unplug(struct round *round)
{
	struct session *session = round->session;

	if (session->fitting.qemu_args || !round->trace->devices->len || round->last.status)
		return;
	autoload_trace_begin(round->trace, STEP_UNPLUG, "%s", session->request->device->type);
	if (session->lab_device)
		use_board(round, BOARD_PARAMETERS "/unplug");
	else if (session->request->kernel->arch->hotplug_port)
		autoload_round_observe(round,
				       ARGV("-u", "ACTION=remove", "sh", "-c", power_off_script));
	else
		autoload_round_observe(round, ARGV("-u", "ACTION=remove", "ask-host", "unplug"));
	if (session->result->diagnosis || round->last.end != VM_EXITED || !round->last.status)
		return;
	session->result->diagnosis = autoload_diagnosis_fix(
		autoload_diagnosis_new("stuck", "%s could not be unplugged",
				       session->result->device),
		"Find what the driver's remove function waits for, or raise --timeout.");
	if (round->refusal)
		autoload_diagnosis_detail(session->result->diagnosis, "%s",
					  round->refusal->message);
}

/* If the driver binds when it is loaded by name, then only its aliases are at fault. */
static void load_by_hand(struct round *round, struct diagnosis *diagnosis)
{
	struct evidence evidence = autoload_round_evidence(round);
	const struct ko *ko = round->expected->pdata[0];
	const char *module;

	autoload_trace_begin(round->trace, STEP_COMMAND, "modprobe %s, by hand", ko->name);
	autoload_round_observe(round, ARGV("sh", "-c", "modprobe \"$0\" 2>/dev/kmsg; :", ko->name));
	autoload_diagnosis_detail(diagnosis, autoload_judge_bound(&evidence, &module) ?
						     "loaded by hand, it binds" :
						     "loaded by hand, it does not bind either");
}

static void read_deferred(struct round *round)
{
	for (guint i = 0; !round->deferred && i < round->trace->devices->len; i++)
		if (((struct device *)round->trace->devices->pdata[i])->probe_errno == EPROBE_DEFER)
			(void)vm_shell(round->vm, "cat /sys/kernel/debug/devices_deferred",
				       &round->deferred, NULL);
}

static void judge(struct round *round)
{
	static const char *const alias_faults[] = { "no-device-table", "bus-prefix",
						    "fallback-compatible", NULL };
	struct autoload_result *result = round->session->result;
	struct evidence evidence = autoload_round_evidence(round);
	const char *module = NULL;
	const struct device *bound = autoload_judge_bound(&evidence, &module);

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

static void note_loss(struct round *round)
{
	struct autoload_result *result = round->session->result;
	g_autoptr(GError) loss = NULL;
	g_auto(GStrv) lines = NULL;

	if (autoload_round_check_alive(round, &loss))
		return;
	lines = g_strsplit(g_strchomp(loss->message), "\n", -1);
	autoload_diagnosis_free(result->diagnosis);
	result->diagnosis = autoload_diagnosis_new("crash", "%s", lines[0]);
	for (char **line = lines + 1; *line; line++)
		autoload_diagnosis_detail(result->diagnosis, "%s", *line);
	autoload_diagnosis_fix(result->diagnosis, "`modlab check` finds the line of source.");
}

/* A chain that was only cut short has no broken link, unless a driver is what it waited for. */
static bool check_finished(const struct round *round, GError **error)
{
	const struct diagnosis *diagnosis = round->session->result->diagnosis;

	if (!round->timed_out || !diagnosis || g_str_equal(diagnosis->id, "stuck"))
		return true;
	return fail(
		error, STATUS_TIMEOUT,
		"the guest was still busy after %u s, though not in a driver's init or probe\nRaise --timeout, or look for a rule or an install line whose command does not end.",
		autoload_round_timeout(round));
}

/* Leaves the result without a trace if another round is needed. */
static bool run_round(struct session *session, bool is_last, GError **error)
{
	g_auto(guest_round) round = { .session = session };
	bool needs_fitting = session->lab_device && session->lab_device->fit;
	struct evidence evidence;

	if (!autoload_round_boot(&round, error))
		return false;
	if (needs_fitting && !session->fitting.qemu_args)
		return prepare_fitting(&round, error);
	if (!plug(&round, error))
		return false;
	if (round.is_fixed)
		return prepare_fitting(&round, error);
	evidence = autoload_round_evidence(&round);
	if (!is_last && !round.last.end && autoload_supply_update(&session->supply, &evidence))
		return true;
	judge(&round);
	if (!check_finished(&round, error))
		return false;
	unplug(&round);
	/* If the host has ended QEMU, that says nothing of the driver. */
	if (round.last.end == VM_KILLED)
		return autoload_round_check_alive(&round, error);
	note_loss(&round);
	session->result->config_faults =
		autoload_diagnose_config(round.files, session->request->options->append,
					 session->result->userspace->modprobe_kind);
	session->result->trace = g_steal_pointer(&round.trace);
	return true;
}

static bool check_request(const struct session *session, GError **error)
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

static char *name_experiment(const struct autoload_request *request)
{
	g_autofree char *device = lab_device_spec_format(request->device);
	char **modules = (char **)request->options->modules;
	g_autofree char *all = modules ? g_strjoinv(" ", modules) : NULL;

	return g_strdup_printf("%s %d %s", device, request->omit, all ?: "");
}

struct autoload_result *autoload_run(const struct autoload_request *request, GError **error)
{
	g_autoptr(autoload_result) result = g_new0(struct autoload_result, 1);
	g_autofree char *experiment = name_experiment(request);
	struct session session = {
		.request = request,
		.lab_device = autoload_lab_device_find(request->device->type),
		.result = result,
	};
	bool ok;

	result->supplied = g_ptr_array_new_null_terminated(1, g_free, TRUE);
	result->userspace = lab_userspace_find(request->options->with, error);
	if (!result->userspace || !check_request(&session, error))
		return NULL;
	autoload_supply_init(&session.supply, request->kernel, experiment);
	for (int round = 1; (ok = run_round(&session, round >= MAX_ROUNDS, error)); round++)
		if (result->trace)
			break;
	for (guint i = 0; i < session.supply.files->len; i++)
		g_ptr_array_add(result->supplied,
				ko_name_from_path(session.supply.files->pdata[i]));
	autoload_supply_clear(&session.supply);
	autoload_fitting_clear(&session.fitting);
	g_clear_pointer(&session.without, g_hash_table_unref);
	return ok ? g_steal_pointer(&result) : NULL;
}

void autoload_result_free(struct autoload_result *result)
{
	if (!result)
		return;
	autoload_trace_free(result->trace);
	g_ptr_array_unref(result->supplied);
	autoload_diagnosis_free(result->diagnosis);
	g_clear_pointer(&result->config_faults, g_ptr_array_unref);
	g_free(result->device);
	g_free(result->driver);
	g_free(result->module);
	g_free(result);
}
