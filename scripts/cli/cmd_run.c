// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "scripts/cli/command.h"
#include "scripts/cli/explaining.h"
#include "scripts/cli/view/splats.h"
#include "scripts/lib/base/args.h"
#include "scripts/lib/base/fs.h"
#include "scripts/lib/base/text.h"
#include "scripts/lib/klog/log.h"
#include "scripts/lib/lab/lab.h"
#include "scripts/lib/lab/plug.h"
#include "scripts/lib/report/terminal.h"
#include "scripts/lib/staging/stage.h"

#define USUAL_TIMEOUT_S 300

#define TAINTED_BY_WARNING "[ $(($(cat /proc/sys/kernel/tainted) & 512)) != 0 ]"

static char *console_file;

struct output {
	struct text_stream shown[STDERR_FILENO + 1];
	int write_errno;
};

/* Files and pipes get the exact bytes. For a terminal, control characters are escaped. */
static void pass_output(int fd, const char *bytes, size_t size, void *data)
{
	struct output *output = data;
	g_autofree char *text =
		isatty(fd) ? text_stream_printable(&output->shown[fd], bytes, size) : NULL;

	if (!fs_write_all(fd, text ?: bytes, text ? strlen(text) : size))
		output->write_errno = errno;
}

/* @with_boot adds the messages of the boot, during which a built-in module runs. */
static char *log_of_run(struct vm *guest, const struct vm_result *result, bool with_boot)
{
	const char *console = vm_console(guest);
	size_t size = with_boot ? strlen(console) : 0;
	g_autofree char *boot = g_strndup(console, size - MIN(size, result->console->len));
	g_autofree char *before = klog_plain(boot);
	g_autofree char *during = klog_fullest(result->log->str, result->console->str);

	return g_strconcat(before, during, NULL);
}

/* Prints the kernel's reports, except those that @shown quotes. Returns whether any is a fault. */
static bool show_reports(struct vm *guest, const struct options *options,
			 const struct vm_result *result, bool was_starved, const char *shown)
{
	const char *const *builtin = options->kernel.builtin_dirs;
	g_autofree char *log = log_of_run(guest, result, builtin && *builtin);

	cli_splats_print(stderr, log, shown);
	/* A busy host makes the kernel report stalls. */
	if (klog_count_reports(log, was_starved ? SPLAT_ANY & ~SPLAT_STALL : SPLAT_ANY))
		return true;
	/* If the console is silenced and the log overflows, only the taint shows a warning. */
	if (result->end != VM_EXITED || !klog_is_flood(result->log->str) ||
	    klog_count_reports(vm_console(guest), SPLAT_ANY) || klog_count_reports(log, SPLAT_ANY))
		return false;
	if (!vm_shell(guest, TAINTED_BY_WARNING, NULL, NULL))
		return false;
	terminal_print(stderr, STYLE_WARNING,
		       "The kernel reported a warning, but later messages have overwritten it.\n");
	return true;
}

static int run_in(struct vm *guest, const struct options *options, char **argv, GError **error)
{
	g_auto(vm_result) result = {};
	struct output output = {};
	const struct vm_command command = {
		.argv = ARGV_OF(argv),
		.cwd = STAGE_DIR,
		.timeout_s = options_timeout(options, USUAL_TIMEOUT_S),
		.forward_stdin = true,
		.collect_log = true,
		.on_output = pass_output,
		.on_request = lab_plug_request,
		.data = &output,
	};
	gint64 start_us = g_get_monotonic_time(), usable_start_us = vm_time_us(guest);
	bool was_starved, has_fault;

	if (vm_exec(guest, &command, &result)) {
		errno = output.write_errno;
		if (errno)
			fail_errno(error, STATUS_UNTESTABLE, "cannot write the command's output");
	} else if (result.end == VM_TIMEOUT) {
		fail(error, STATUS_TIMEOUT,
		     "the command timed out after %u s\nSet another limit with --timeout; 0 means no limit.",
		     command.timeout_s);
	} else {
		vm_fail(guest, &result, error);
	}
	was_starved = 2 * (vm_time_us(guest) - usable_start_us) < g_get_monotonic_time() - start_us;
	has_fault =
		show_reports(guest, options, &result, was_starved, *error ? (*error)->message : "");
	if (has_fault && !result.status && !*error)
		fail(error, STATUS_FAILED,
		     "the command succeeded, but the kernel reported a fault");
	return result.status;
}

static void offer_explanation(const struct kernel *kernel, const struct options *options,
			      const char *const *files, struct vm *guest)
{
	g_autofree char *log = NULL;

	if (files[0] && vm_shell(guest, "dmesg", &log, NULL))
		cli_explain_failure(kernel, options, files, log, stderr);
}

static bool can_write(const char *path)
{
	FILE *file = fopen(path, "ae");

	return file && !fclose(file);
}

static int run(const struct options *options, char **argv, GError **error)
{
	const struct guest_request request = {};
	g_autoptr(kernel) kernel = NULL;
	g_autoptr(lab) lab = NULL;
	g_autoptr(vm_handle) guest = NULL;
	int status;

	if (!argv[0])
		return fail(error, STATUS_USAGE,
			    "run needs a command\nFor example: modlab run -- uname -a");
	/* A bad path should be reported before the run, not after it. */
	if (console_file && !can_write(console_file))
		return fail_errno(error, STATUS_USAGE, "cannot write %s", console_file);
	kernel = kernel_open(&options->kernel, error);
	lab = kernel ? lab_new(kernel, options, &request, error) : NULL;
	guest = lab ? lab_boot(lab, error) : NULL;
	if (!guest)
		return STATUS_UNTESTABLE;

	status = run_in(guest, options, argv, error);
	if (status && !*error)
		offer_explanation(kernel, options, lab_user_files(lab), guest);
	if (console_file)
		(void)vm_save_console(guest, console_file, *error ? NULL : error);
	return status;
}

static const GOptionEntry run_options[] = {
	{ "console", 0, 0, G_OPTION_ARG_FILENAME, &console_file, "Save the guest's console",
	  "FILE" },
	{},
};

static const struct command run_command = {
	.name = "run",
	.order = 20,
	.arguments = "-- COMMAND...",
	.summary = "Run a command in a pristine guest",
	.examples = "  modlab run -- uname -a\n"
		    "  modlab run -m ./hello.c -- sh -c 'modprobe hello && dmesg | tail -1'\n"
		    "  modlab run --kernel distro:6.1 -m dummy -- sh < script.sh\n",
	.shared = OPTIONS_KERNEL | OPTIONS_GUEST | OPTIONS_MODULES | OPTIONS_BUILTIN |
		  OPTIONS_USERSPACE,
	.takes_command = true,
	.options = run_options,
	.run = run,
};
COMMAND(run_command);
