// SPDX-License-Identifier: GPL-2.0
/*
 * A kernel takes it for granted that it has its processor to itself while it boots. When the host
 * is busy, a measurement or a time limit can go wrong, and a snapshot would keep that for good.
 */
#include "qemu/host/boot.h"

#include <string.h>
#include <sys/random.h>
#include <unistd.h>

#include "qemu/host/clock.h"
#include "qemu/host/cmdline.h"
#include "scripts/lib/base/progress.h"

#define BOOT_ATTEMPTS 4

/* A running command's heartbeat may fail this long before the guest counts as hung. */
#define HANG_PATIENCE_S 10

/* What the kernel says when it stops waiting for something, and boots on without it. */
static const struct {
	const char *message;
	const char *flaw;
} boot_timeouts[] = {
	{ .message = "AE_AML_LOOP_TIMEOUT", .flaw = "ACPI gave up setting up a device" },
	{ .message = "failed to report alive state", .flaw = "a processor did not start" },
	{ .message = "do_boot_cpu failed", .flaw = "a processor did not start" },
	{ .message = "failed to come online", .flaw = "a processor did not start" },
};

bool vm_wake_guest(struct vm *vm, GError **error)
{
	struct frame_wake state = { .time_us = g_get_real_time() };

	if (getentropy(state.entropy, sizeof(state.entropy)))
		return fail_errno(error, STATUS_UNTESTABLE, "cannot get entropy for the guest");
	vm_link_queue(vm, FRAME_WAKE, &state, sizeof(state));
	vm->patience_s = HANG_PATIENCE_S;
	return vm_link_wait_done(vm, error);
}

static struct vm *boot_to_agent(const struct launch *launch, unsigned int patience_s,
				GError **error)
{
	g_autoptr(vm) guest = NULL;

	/* An earlier attempt's pages would make the snapshot larger. */
	if (launch->ram_file)
		unlink(launch->ram_file);
	guest = vm_machine_launch(launch, error);
	if (!guest)
		return NULL;
	guest->patience_s = patience_s;
	/* The agent's first frame may come while we still wait for QMP. */
	guest->expects_done = true;
	if (!vm_qmp_run(guest, "qmp_capabilities", NULL, error) ||
	    (guest->expects_done && !vm_link_wait_done(guest, error))) {
		g_prefix_error(error, "the kernel did not boot: ");
		fail_as(error, STATUS_UNTESTABLE);
		return NULL;
	}
	return g_steal_pointer(&guest);
}

static char *find_boot_timeout(struct vm *vm)
{
	for (size_t i = 0; i < G_N_ELEMENTS(boot_timeouts); i++)
		if (strstr(vm_console(vm), boot_timeouts[i].message))
			return g_strdup(boot_timeouts[i].flaw);
	return NULL;
}

/* Stops early, and still succeeds, once it has set @flaw to what is wrong with this boot. */
static bool set_up(struct vm *vm, const struct vm_config *config, char **flaw, GError **error)
{
	g_autofree char *after_boot = vm_cmdline_after_boot_script(config);

	if (!vm_wake_guest(vm, error))
		return false;
	if (!vm_clock_find_flaw(vm, config, flaw, error))
		return false;
	if (!*flaw)
		*flaw = find_boot_timeout(vm);
	if (*flaw)
		return true;
	if (!vm_shell(vm, after_boot, NULL, error))
		return false;
	return !config->prepare || vm_shell(vm, config->prepare, NULL, error);
}

struct vm *vm_boot_guest(const struct launch *launch, unsigned int patience_s, GError **error)
{
	for (int attempt = 1;; attempt++) {
		g_autoptr(vm) guest = boot_to_agent(launch, patience_s, error);
		g_autofree char *flaw = NULL;

		if (!guest)
			return NULL;
		if (!set_up(guest, launch->config, &flaw, error)) {
			g_prefix_error(error, "the guest could not be set up: ");
			fail_as(error, STATUS_UNTESTABLE);
			return NULL;
		}
		if (!flaw)
			return g_steal_pointer(&guest);
		if (attempt == BOOT_ATTEMPTS) {
			fail(error, STATUS_UNTESTABLE,
			     "%d boots in a row went wrong; in the last one, %s\nLeave out any --append option that causes this, or try again when the host is less busy.",
			     attempt, flaw);
			return NULL;
		}
		progress_note("booting again, because %s", flaw);
	}
}
