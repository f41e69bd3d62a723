// SPDX-License-Identifier: GPL-2.0
/* Describes how a guest was lost, and saves its console. */
#include "qemu/host/internal.h"

#include <stdio.h>
#include <sys/wait.h>

#include "scripts/lib/base/key.h"
#include "scripts/lib/base/text.h"

#define SAVED_CONSOLES 50
#define QEMU_LINES 10

const char *vm_end_text(enum vm_end end)
{
	static const char *const texts[] = {
		[VM_EXITED] = "the command exited",
		[VM_TIMEOUT] = "the command timed out",
		[VM_HANG] = "the guest hung",
		[VM_OOPS] = "the kernel oopsed",
		[VM_PANIC] = "the kernel panicked",
		[VM_POWEROFF] = "the guest powered off or rebooted",
		[VM_DIED] = "QEMU died",
		[VM_GARBLED] = "the guest sent a malformed reply",
		[VM_KILLED] = "the host ended QEMU",
	};

	return texts[end];
}

bool vm_save_console(struct vm *vm, const char *path, GError **error)
{
	g_autofree char *printable = text_printable(vm_console(vm), -1);
	FILE *file = fopen(path, "we");

	if (file) {
		bool written = fputs(printable, file) >= 0;

		if (!fclose(file) && written)
			return true;
	}
	return fail_errno(error, STATUS_UNTESTABLE, "cannot write %s", path);
}

static bool write_console(const char *dir, void *vm, GError **error)
{
	g_autofree char *path = g_build_filename(dir, "console.log", NULL);

	return vm_save_console(vm, path, error);
}

static void mention_saved_console(GString *message, struct vm *vm)
{
	g_autoptr(GChecksum) key = key_new();
	g_autoptr(cache_entry) entry = NULL;
	g_autofree char *name = NULL;

	key_add(key, "%s", vm_console(vm));
	name = key_finish(key);
	entry = cache_get("console", name, write_console, vm, NULL);
	if (entry)
		g_string_append_printf(message, "The whole console is in %s/console.log\n",
				       entry->path);
	cache_keep_newest("console", SAVED_CONSOLES);
}

static void describe_qemu(GString *message, struct vm *vm)
{
	vm_machine_kill(vm);
	if (WIFSIGNALED(vm->wait_status))
		g_string_append_printf(message, " (%s)", g_strsignal(WTERMSIG(vm->wait_status)));
	else
		g_string_append_printf(message, " (status %d)", WEXITSTATUS(vm->wait_status));
	g_string_append_printf(message, "\n%s",
			       text_last_lines(vm->input[CHANNEL_STDERR]->str, QEMU_LINES));
}

bool vm_fail(struct vm *vm, const struct vm_result *result, GError **error)
{
	g_autofree char *excerpt = vm_crash_excerpt(result ? result->console->str : vm_console(vm));
	g_autoptr(GString) message = g_string_new(vm_end_text(vm->end));

	if (vm->end == VM_DIED || vm->end == VM_KILLED)
		describe_qemu(message, vm);
	else
		g_string_append_c(message, '\n');
	if (vm->end == VM_KILLED)
		return fail(error, STATUS_UNTESTABLE,
			    "%sCheck that the host has free memory and disk space, and try again.",
			    message->str);
	g_string_append(message, excerpt);
	if (*excerpt && error)
		mention_saved_console(message, vm);
	return fail(error, STATUS_FAILED, "%s", g_strchomp(message->str));
}
