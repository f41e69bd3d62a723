// SPDX-License-Identifier: GPL-2.0
#include <errno.h>

#include "scripts/base/fs.h"
#include "scripts/base/text.h"
#include "scripts/modlab/lab.h"

#define USUAL_TIMEOUT_S 300

static void pass_output(int fd, const char *bytes, size_t size, void *data)
{
	int *write_error = data;

	if (!fs_write_all(fd, bytes, size))
		*write_error = errno;
}

static int run(const struct options *options, char **args, GError **error)
{
	const struct guest_request request = {};
	g_autoptr(kernel) target = NULL;
	g_autoptr(lab) bench = NULL;
	g_autoptr(vm) guest = NULL;
	g_auto(vm_result) result = {};
	int write_error = 0;
	const struct vm_command command = {
		.argv = (const char *const *)args,
		.timeout_s = options_timeout(options, USUAL_TIMEOUT_S),
		.forward_stdin = true,
		.on_output = pass_output,
		.data = &write_error,
	};

	if (!args[0])
		return fail(error, STATUS_USAGE,
			    "run needs a command\nFor example: modlab run -- uname -a");
	target = kernel_open(&options->kernel, error);
	bench = target ? lab_new(target, options, &request, error) : NULL;
	guest = bench ? lab_boot(bench, error) : NULL;
	if (!guest)
		return STATUS_UNTESTABLE;
	if (!vm_exec(guest, &command, &result)) {
		vm_fail(guest, &result, error);
		return fail_as(error, result.end == VM_TIMEOUT ? STATUS_TIMEOUT : STATUS_FAILED);
	}
	return result.status;
}

static const struct command run_command = {
	.name = "run",
	.order = 20,
	.arguments = "-- COMMAND...",
	.summary = "Run a command in a pristine guest",
	.examples = "  modlab run -- uname -a\n",
	.shared = OPTIONS_KERNEL | OPTIONS_GUEST | OPTIONS_MODULES | OPTIONS_BUILTIN |
		  OPTIONS_USERSPACE,
	.takes_command = true,
	.run = run,
};
COMMAND(run_command);
