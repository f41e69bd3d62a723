// SPDX-License-Identifier: GPL-2.0
#include "scripts/cli/shell.h"

#include <unistd.h>

#include "scripts/lib/base/fs.h"
#include "scripts/lib/base/args.h"
#include "scripts/lib/lab/plug.h"
#include "scripts/lib/staging/stage.h"

static void pass_output(int fd, const char *bytes, size_t size, void *data)
{
	fs_write_all(fd, bytes, size);
}

bool cli_shell_has_terminal(void)
{
	return isatty(STDIN_FILENO) && isatty(STDOUT_FILENO);
}

int cli_shell_interact(struct vm *guest, unsigned int timeout_s, GError **error)
{
	g_autofree char *term = g_strconcat("TERM=", g_getenv("TERM") ?: "dumb", NULL);
	const struct vm_command command = {
		.argv = ARGV("sh"),
		.env = ARGV(term, "PWD=" STAGE_DIR, "PS1=guest# "),
		.cwd = STAGE_DIR,
		.timeout_s = timeout_s,
		.forward_stdin = true,
		.terminal = cli_shell_has_terminal(),
		.on_output = pass_output,
		.on_request = lab_plug_request,
	};
	g_auto(vm_result) result = {};

	if (vm_exec(guest, &command, &result))
		return result.status;
	vm_fail(guest, &result, error);
	if (result.end == VM_TIMEOUT)
		fail_as(error, STATUS_TIMEOUT);
	return STATUS_FAILED;
}
