// SPDX-License-Identifier: GPL-2.0
#include "scripts/cli/command.h"
#include "scripts/cli/shell.h"
#include "scripts/lib/lab/lab.h"
#include "scripts/lib/report/terminal.h"
#include "scripts/tools/gdb/session.h"

static gboolean with_gdb;

static const GOptionEntry shell_options[] = {
	{ "gdb", 0, 0, G_OPTION_ARG_NONE, &with_gdb, "Let gdb attach, with module symbols", NULL },
	{},
};

static void print_gdb_command(const struct gdb_session *session, const struct arch *arch)
{
	g_autofree char *script = g_shell_quote(session->script);

	terminal_print(stderr, STYLE_PLAIN, "To debug, run this in another terminal:\n");
	terminal_print(stderr, STYLE_BOLD, "  %s -q -x %s\n",
		       arch_is_host(arch) ? "gdb" : "gdb-multiarch", script);
}

static int run_shell(const struct options *options, char **args, GError **error)
{
	g_autoptr(gdb_session) session = NULL;
	struct guest_request request = {};
	g_autoptr(kernel) target = NULL;
	g_autoptr(lab) lab = NULL;
	g_autoptr(vm_handle) guest = NULL;

	if (args[0])
		return fail(
			error, STATUS_USAGE,
			"shell takes no arguments, but got '%s'\nAdd a module with -m, or run a command with `modlab run`.",
			args[0]);
	if (with_gdb) {
		session = gdb_session_new(error);
		if (!session)
			return STATUS_UNTESTABLE;
		request.vm.gdb_socket = session->socket;
	}
	target = kernel_open(&options->kernel, error);
	lab = target ? lab_new(target, options, &request, error) : NULL;
	guest = lab ? lab_boot(lab, error) : NULL;
	if (!guest)
		return STATUS_UNTESTABLE;
	if (session && !gdb_session_prepare(session, target, guest, lab_user_files(lab),
					    options->modules, error))
		return STATUS_UNTESTABLE;

	if (cli_shell_has_terminal())
		terminal_print(
			stderr, STYLE_PLAIN,
			"You are root on Linux %s, in a guest that `exit` throws away.\n"
			"`ls` lists the modules to try, and `dmesg` prints the kernel's log.\n",
			target->release);
	if (session)
		print_gdb_command(session, target->arch);
	return cli_shell_interact(guest, options_timeout(options, 0), error);
}

static const struct command shell_command = {
	.name = "shell",
	.order = 30,
	.arguments = "",
	.summary = "Open a root shell in a pristine guest",
	.examples = "  modlab shell\n"
		    "  modlab shell -m ./hello.c --gdb\n"
		    "  modlab shell --with udev        # then, in the guest: plug edu\n",
	.shared = OPTIONS_KERNEL | OPTIONS_GUEST | OPTIONS_MODULES | OPTIONS_BUILTIN |
		  OPTIONS_USERSPACE,
	.options = shell_options,
	.run = run_shell,
};
COMMAND(shell_command);
