// SPDX-License-Identifier: GPL-2.0
/*
 * A kernel assumes that it has the processor to itself while it boots. On a busy host it can get a
 * measurement wrong or run into a time limit, and a snapshot would keep that flaw for ever.
 *
 * In particular, an x86 kernel measures its TSC, its delay loop and its APIC timer within a few
 * milliseconds. cmdline.c tells it the first two rates. No boot option sets the third, so this file
 * checks it. An arm64 kernel reads the rate of its timer from a register, and measures nothing.
 */
#include "qemu/host/internal.h"

#include <string.h>
#include <unistd.h>

#include "scripts/lib/base/progress.h"
#include "scripts/lib/base/text.h"

#define BOOT_ATTEMPTS 4
#define EMULATED_BOOT_S 60
#define KVM_BOOT_S 10

/* A guest's clock is measured with this relative precision, and may be wrong by as much. */
static constexpr double CLOCK_TOLERANCE = 0.02;

/* QEMU and KVM both run the APIC's bus at 1 GHz, and the kernel divides that by 16. */
static constexpr double APIC_TICKS_PER_NS = 1.0 / 16;

/* The kernel prints these when it gives up waiting for something and continues without it. */
static const struct {
	const char *message;
	const char *flaw;
} boot_timeouts[] = {
	{ .message = "AE_AML_LOOP_TIMEOUT", .flaw = "ACPI gave up setting up a device" },
	{ .message = "failed to report alive state", .flaw = "a processor did not start" },
	{ .message = "do_boot_cpu failed", .flaw = "a processor did not start" },
	{ .message = "failed to come online", .flaw = "a processor did not start" },
};

static struct vm *boot_to_agent(const struct vm_launch *launch, GError **error)
{
	g_autoptr(vm_handle) guest = NULL;
	bool ok;

	/* Pages left by an earlier attempt would make the snapshot larger. */
	if (launch->ram_file)
		unlink(launch->ram_file);
	guest = vm_machine_launch(launch, error);
	if (!guest)
		return NULL;
	guest->silence_limit_s = launch->kvm ? KVM_BOOT_S : EMULATED_BOOT_S;
	/* The agent's first frame may arrive before QEMU has replied. */
	guest->awaited = FRAME_DONE;
	ok = vm_qmp_run(guest, "qmp_capabilities", NULL, -1, error);
	if (ok && guest->awaited)
		ok = vm_agent_wait_done(guest, error);
	if (!ok) {
		g_prefix_error(error, "the kernel did not boot: ");
		fail_as(error, STATUS_UNTESTABLE);
		return NULL;
	}
	return g_steal_pointer(&guest);
}

/* The kernel stores a timer's rate, in ticks per nanosecond, as mult / 2^shift. */
static char *find_apic_flaw(const char *timer_list)
{
	g_autofree char *mult =
		text_capture("Device: lapic\n.*\n.*\n mult: +(\\d+)\n shift: +32\n", timer_list);
	double ratio;

	/* KVM usually has a TSC deadline timer instead. With noapictimer, mult stays 1. */
	if (!mult || g_str_equal(mult, "1"))
		return NULL;
	ratio = g_ascii_strtod(mult, NULL) / 0x1p32 / APIC_TICKS_PER_NS;
	if (ABS(ratio - 1) <= CLOCK_TOLERANCE)
		return NULL;
	return g_strdup_printf("the guest's timers took %.2f times as long as they should", ratio);
}

/* Sets @flaw to a description if the boot went wrong. Fails only if the guest is lost. */
static bool find_flaw(struct vm *vm, const struct vm_config *config, char **flaw, GError **error)
{
	g_autofree char *timer_list = NULL;
	double rate;

	if (!vm_clock_measure(vm_agent_read_clock, vm, CLOCK_TOLERANCE, &rate, error))
		return false;
	if (ABS(rate - 1) > CLOCK_TOLERANCE) {
		*flaw = g_strdup_printf("the guest's clock ran at %.2f times the true rate", rate);
	} else if (config->arch->calibrates_clocks) {
		if (!vm_shell(vm, "cat /proc/timer_list || true", &timer_list, error))
			return false;
		*flaw = find_apic_flaw(timer_list);
	}
	for (size_t i = 0; !*flaw && i < G_N_ELEMENTS(boot_timeouts); i++)
		if (strstr(vm_console(vm), boot_timeouts[i].message))
			*flaw = g_strdup(boot_timeouts[i].flaw);
	return true;
}

/* If the boot went wrong, this sets @flaw and returns true without running the scripts. */
static bool set_up(struct vm *vm, const struct vm_config *config, char **flaw, GError **error)
{
	g_autofree char *after_boot = vm_cmdline_after_boot_script(config);

	if (!vm_agent_wake(vm, error))
		return false;
	if (!find_flaw(vm, config, flaw, error))
		return false;
	if (*flaw)
		return true;
	if (!vm_shell(vm, after_boot, NULL, error))
		return false;
	return !config->prepare || vm_shell(vm, config->prepare, NULL, error);
}

struct vm *vm_boot_guest(const struct vm_launch *launch, GError **error)
{
	for (int attempt = 1;; attempt++) {
		g_autoptr(vm_handle) guest = boot_to_agent(launch, error);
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
