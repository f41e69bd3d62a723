// SPDX-License-Identifier: GPL-2.0
#include "scripts/tools/explain/verify.h"

#include <errno.h>
#include <linux/module.h>

#include "qemu/host/program.h"
#include "scripts/lib/base/pool.h"

#define LOADER "/bin/load-module"
#define GUEST_FILE "/tmp/module.ko"
#define USUAL_TIMEOUT_S 60

/* With initcall_debug, the kernel logs this before it calls a module's init. */
#define INIT_CALLED ";calling  "

/* After a crash the log is lost, but the backtrace shows the function that calls init. */
#define INIT_ON_STACK " do_one_initcall+"

struct verifier {
	const struct lab *lab;
	const struct fileset *program;
	const char *params;
	unsigned int timeout_s;
	GPtrArray *verdicts;
};

static bool send_module(struct vm *guest, const char *path, bool packed, GError **error)
{
	g_autoptr(fileset) files = fileset_new();
	g_autoptr(ko_file) ko = ko_open(path, error);
	GBytes *content;

	if (!ko)
		return false;
	content = packed || ko->streams.fault ? ko->file : ko->image;
	fileset_add_data(files, GUEST_FILE, 0644, g_bytes_get_data(content, NULL) ?: "",
			 (gssize)g_bytes_get_size(content));
	return vm_send(guest, files, error);
}

static void load_module(const struct verifier *verifier, struct vm *guest, bool packed,
			const char *params, struct load_trial *trial)
{
	const char *flags = packed ? G_STRINGIFY(MODULE_INIT_COMPRESSED_FILE) : "0";
	g_auto(vm_result) result = {};
	const struct vm_command command = {
		.argv = ARGV(LOADER, GUEST_FILE, flags, params),
		.timeout_s = verifier->timeout_s,
		.collect_log = true,
	};

	if (!vm_exec(guest, &command, &result))
		trial->lost = g_strdup(vm_end_text(result.end));
	else if (result.status)
		trial->lost = g_strdup_printf("the load ended with status %d", result.status);
	else
		trial->errno_value = (int)g_ascii_strtoull(result.out->str, NULL, 10);
	trial->log = g_strdup(trial->lost ? result.console->str : result.log->str);
	trial->reached_init = strstr(result.log->str, INIT_CALLED) ||
			      (trial->lost && strstr(result.console->str, INIT_ON_STACK));
}

/* EEXIST is no error here, because the guest may use that module to talk to the host. */
static bool load_needs(const struct verifier *verifier, struct vm *guest, struct verdict *verdict,
		       GError **error)
{
	struct load_trial *trial = verdict->trial;

	for (unsigned int i = 0; i < verdict->needs->len && !trial->untried; i++) {
		const struct needed_module *need = verdict->needs->pdata[i];
		struct load_trial first = {};

		if (!send_module(guest, need->file, false, error))
			return false;
		load_module(verifier, guest, false, "", &first);
		trial->untried = first.lost || (first.errno_value && first.errno_value != EEXIST);
		if (trial->untried)
			trial->lost = g_strdup_printf("its provider %s did not load: %s",
						      need->name,
						      first.lost ?: g_strerror(first.errno_value));
		g_free(first.lost);
		g_free(first.log);
	}
	return true;
}

/* The guest cannot test a module that it has already loaded to talk to the host. */
static void discard_if_guest_uses_module(const struct verifier *verifier, struct vm *guest,
					 struct verdict *verdict)
{
	g_autofree char *state = g_strdup_printf("/sys/module/%s/initstate", verdict->name);
	const struct vm_command command = { .argv = ARGV("test", "-e", state),
					    .timeout_s = verifier->timeout_s };
	struct load_trial *trial = verdict->trial;
	g_auto(vm_result) result = {};

	if (trial->errno_value != EEXIST || explain_verdict_agrees(verdict))
		return;
	if (!vm_exec(guest, &command, &result) || result.status)
		return;
	trial->errno_value = 0;
	trial->untried = true;
	trial->lost = g_strdup_printf("the guest needs the kernel's own %s to reach the host",
				      verdict->name);
}

static bool try_module(size_t task, void *data, GError **error)
{
	const struct verifier *verifier = data;
	struct verdict *verdict = verifier->verdicts->pdata[task];
	g_autoptr(vm_handle) guest = lab_boot(verifier->lab, error);

	verdict->trial = g_new0(struct load_trial, 1);
	if (!guest || !vm_send(guest, verifier->program, error))
		return false;
	if (!load_needs(verifier, guest, verdict, error))
		return false;
	if (verdict->trial->untried)
		return true;
	if (!send_module(guest, verdict->file, verdict->kernel_unpacks, error))
		return false;
	load_module(verifier, guest, verdict->kernel_unpacks, verifier->params, verdict->trial);
	discard_if_guest_uses_module(verifier, guest, verdict);
	return true;
}

bool explain_verify(const struct kernel *kernel, const struct options *options, const char *params,
		    GPtrArray *verdicts, GError **error)
{
	const struct guest_request request = { .vm.append = "initcall_debug",
					       .without_demo = true };
	g_autoptr(fileset) program = fileset_new();
	g_autoptr(lab) lab = lab_new(kernel, options, &request, error);
	struct verifier verifier = {
		.lab = lab,
		.program = program,
		.params = params ?: "",
		.timeout_s = options_timeout(options, USUAL_TIMEOUT_S),
		.verdicts = verdicts,
	};
	const struct pool pool = {
		.tasks = verdicts->len,
		.threads = options->kernel.jobs,
		.run = try_module,
		.data = &verifier,
		.activity = "Modules that the real kernel has tried:",
	};

	if (!lab || !vm_program_add(kernel->arch, "load-module", LOADER, program, error))
		return false;
	return pool_run(&pool, error);
}
