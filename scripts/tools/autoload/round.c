// SPDX-License-Identifier: GPL-2.0
#include "scripts/tools/autoload/round.h"

#define DEFAULT_TIMEOUT_S 60
#define TIMEOUT_MARGIN_S 10

#define DYNAMIC_DEBUG "/proc/dynamic_debug/control"

/* Without dynamic debug, the trace lacks only a probe's start and the firmware's paths. */
static const char prepare_script[] =
	"modprobe lab_board || exit\n"
	"if [ -e " DYNAMIC_DEBUG " ]; then\n"
	"	echo 'func really_probe format \"probing driver\" +p' >" DYNAMIC_DEBUG "\n"
	"	echo 'func fw_get_filesystem_firmware +p' >" DYNAMIC_DEBUG "\n"
	"fi\n"
	"echo /bin/traced-modprobe >/proc/sys/kernel/modprobe\n"
	"settle\n";

void autoload_round_clear(struct guest_round *round)
{
	vm_stop(round->vm);
	fileset_free(round->files);
	lab_free(round->lab);
	autoload_index_free(round->index);
	g_clear_pointer(&round->expected, g_ptr_array_unref);
	autoload_trace_free(round->trace);
	vm_result_clear(&round->last);
	g_free(round->deferred);
	g_free(round->id);
	g_clear_error(&round->refusal);
}

struct trace_evidence autoload_round_evidence(const struct guest_round *round)
{
	return (struct trace_evidence){
		.kernel = round->session->request->kernel,
		.options = round->session->request->options,
		.userspace = round->session->result->userspace,
		.trace = round->trace,
		.index = round->index,
		.expected = round->expected,
		.files = round->files,
		.deferred = round->deferred,
	};
}

bool autoload_device_is_usb(const struct device_spec *device)
{
	return g_str_has_prefix(device->type, "usb-");
}

static bool open_expected(struct guest_round *round, GError **error)
{
	round->expected = g_ptr_array_new_with_free_func((GDestroyNotify)ko_close);
	for (const char *const *file = lab_user_files(round->lab); *file; file++) {
		struct ko *ko;

		if (g_strv_contains(ARGV_OF(round->session->supply.files), *file))
			continue;
		ko = ko_open(*file, error);
		if (!ko)
			return false;
		g_ptr_array_add(round->expected, ko);
	}
	return true;
}

/* Routing one interrupt through ACPI takes longer than all the rest of a trace. */
static char *cmdline(const struct autoload_session *session)
{
	const struct autoload_request *request = session->request;
	bool needs_acpi_routing = request->options->cold || session->boot_device.qemu_args.count ||
				  lab_device_spec_get(request->device, "addr");

	return g_strjoin(" ", "initcall_debug",
			 needs_acpi_routing ? NULL : lab_quick_irq_routing(request->kernel, 1),
			 NULL);
}

void autoload_round_index_guest(const struct guest_round *round, struct module_index *index)
{
	const struct autoload_session *session = round->session;

	autoload_index_add_guest(index, round->files, session->request->options->append,
				 session->result->userspace->modprobe_kind);
}

bool autoload_round_boot(struct guest_round *round, GError **error)
{
	struct autoload_session *session = round->session;
	const struct autoload_request *request = session->request;
	bool is_usb = autoload_device_is_usb(request->device);
	g_auto(args) qemu_args = {}, early = {};
	g_autofree char *prepare =
		g_strconcat(is_usb ? "modprobe xhci_pci || exit\n" : "", prepare_script, NULL);
	g_autofree char *append = cmdline(session);
	struct guest_request guest = {
		.vm.append = append,
		.vm.prepare = prepare,
		.listener = session->boot_device.qemu_args.count ? LISTENER_OFF : LISTENER_TRACED,
		.without_demo = request->options->modules,
		.without_depmod = request->omit == OMIT_DEPMOD,
		.user_files = ARGV_OF(session->supply.files),
	};

	if (is_usb) {
		args_add(&early, "xhci_pci");
		args_add(&qemu_args, "-device", "qemu-xhci");
	}
	args_add_all(&qemu_args, session->boot_device.qemu_args.words);
	/* With --skip depmod, only the user's modules must be missing from the index. */
	if (guest.without_depmod)
		autoload_supply_add_names(&session->supply, &early);
	guest.kernel_modules = early.words;
	guest.vm.qemu_args = qemu_args.words;
	round->lab = lab_new(request->kernel, request->options, &guest, error);
	if (!round->lab || !open_expected(round, error))
		return false;

	round->files = fileset_new();
	fileset_add_all(round->files, lab_files(round->lab, false));
	fileset_add_all(round->files, lab_files(round->lab, true));
	round->index = autoload_index_new();
	autoload_round_index_guest(round, round->index);
	round->trace = autoload_trace_new(round->index);
	round->trace->listening = guest.listener != LISTENER_OFF;
	round->vm = lab_boot(round->lab, error);
	return round->vm;
}

unsigned int autoload_round_timeout(const struct guest_round *round)
{
	return options_timeout(round->session->request->options, DEFAULT_TIMEOUT_S);
}

/* The guest chooses only the moment. The user chooses the device, and it is plugged only once. */
static int serve_request(struct vm *vm, char **words, GString *reply, void *data)
{
	struct guest_round *round = data;
	bool is_plug = !g_strcmp0(words[0], "plug");

	if (!g_strcmp0(words[0], "time-left"))
		return vm_time_us(vm) < round->deadline_us ? STATUS_OK : STATUS_TIMEOUT;
	if (round->refusal || round->is_fixed || is_plug == !!round->id)
		return STATUS_USAGE;
	if (!is_plug)
		return !lab_unplug_device(vm, round->id, autoload_round_timeout(round),
					  &round->refusal);
	round->id = lab_plug_device(vm, round->session->request->device,
				    autoload_lab_device_types(), &round->refusal);
	round->is_fixed = !round->id && !round->refusal;
	return !round->id;
}

bool autoload_round_settle(struct guest_round *round, const char *const *argv)
{
	unsigned int timeout_s = autoload_round_timeout(round);
	g_auto(args) settle = {};
	struct vm_command command = {
		.timeout_s = timeout_s ? timeout_s + TIMEOUT_MARGIN_S : 0,
		.collect_log = true,
		.on_request = serve_request,
		.data = round,
	};

	if (round->last.end != VM_EXITED)
		return false;
	round->deadline_us = vm_time_us(round->vm) + (gint64)timeout_s * G_USEC_PER_SEC;
	args_add(&settle, "settle");
	args_add_printf(&settle, "-alt%u", timeout_s);
	args_add_all(&settle, argv);
	command.argv = settle.words;
	return vm_exec(round->vm, &command, &round->last);
}

bool autoload_round_observe(struct guest_round *round, const char *const *argv)
{
	bool was_alive = round->last.end == VM_EXITED;
	bool is_alive = autoload_round_settle(round, argv);

	if (was_alive)
		autoload_trace_read(round->trace, round->last.log->str);
	round->timed_out |= is_alive && round->last.status == STATUS_TIMEOUT;
	return is_alive;
}

bool autoload_round_check_alive(struct guest_round *round, GError **error)
{
	return round->last.end == VM_EXITED || vm_fail(round->vm, &round->last, error);
}

bool autoload_round_stop_listener(struct guest_round *round, GError **error)
{
	if (!round->trace->listening)
		return true;
	round->trace->listening = false;
	return vm_shell(round->vm, "listen stop", NULL, error);
}
