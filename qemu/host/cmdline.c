// SPDX-License-Identifier: GPL-2.0
#include "qemu/host/internal.h"

#include <string.h>

/* No option changes lockdown, IMA or the CPU mitigations, since those affect how a module loads. */
static const struct boot_option {
	const char *option;
	bool is_tuning; /* the option only saves time, so --cold leaves it out */
	/* After the boot, @undo_value is written to @undo_file to end the option's effect. */
	const char *undo_file;
	const char *undo_value;
} boot_options[] = {
	/* A serial console is slow, so it shows only warnings and more severe messages. */
	{ .option = "loglevel=5" },
	{ .option = "printk.devkmsg=on" },
	/* A panic makes QEMU exit. */
	{ .option = "panic=-1" },

	/* On a busy host a healthy boot can look stuck, and a report would taint the kernel. */
	{ .option = "rcupdate.rcu_cpu_stall_suppress_at_boot=1" },
	{ .option = "nosoftlockup",
	  .undo_file = "/proc/sys/kernel/soft_watchdog",
	  .undo_value = "1" },

	/* The algorithms that a module registers must still pass their self-tests. */
	{ .option = "cryptomgr.notests",
	  .is_tuning = true,
	  .undo_file = "/sys/module/cryptomgr/parameters/notests",
	  .undo_value = "0" },

	/* A guest has no use for sampling, accounting, or security modules without a policy. */
	{ .option = "kfence.sample_interval=0", .is_tuning = true },
	{ .option = "psi=0", .is_tuning = true },
	{ .option = "cgroup_disable=memory", .is_tuning = true },
	{ .option = "noautogroup", .is_tuning = true },
	{ .option = "security=none", .is_tuning = true },
};

static bool applies(const struct boot_option *row, const struct vm_config *config)
{
	return !row->is_tuning || !config->cold;
}

char *vm_cmdline_new(const struct vm_config *config, bool with_clock_rates)
{
	GString *cmdline = g_string_new(NULL);

	if (with_clock_rates && config->arch->calibrates_clocks) {
		g_string_append_printf(cmdline, "tsc_early_khz=%lu ", vm_clock_tsc_khz());
		/* Without this, each processor but the first measures its own delay loop. */
		if (config->hz)
			g_string_append_printf(cmdline, "lpj=%lu ",
					       vm_clock_tsc_khz() * 1000 / config->hz);
	}
	g_string_append(cmdline, config->arch->cmdline);
	for (size_t i = 0; i < G_N_ELEMENTS(boot_options); i++)
		if (applies(&boot_options[i], config))
			g_string_append_printf(cmdline, " %s", boot_options[i].option);
	if (!config->survive_oops)
		g_string_append(cmdline, " oops=panic");
	if (!config->cold && config->arch->boot_tuning)
		g_string_append_printf(cmdline, " %s", config->arch->boot_tuning);
	if (!config->cold && !config->stock_rcu)
		g_string_append(cmdline, " rcupdate.rcu_expedited=1");
	if (config->append)
		g_string_append_printf(cmdline, " %s", config->append);
	return g_string_free(cmdline, FALSE);
}

char *vm_cmdline_after_boot_script(const struct vm_config *config)
{
	GString *script = g_string_new(NULL);

	for (size_t i = 0; i < G_N_ELEMENTS(boot_options); i++) {
		const struct boot_option *row = &boot_options[i];
		bool set_by_user = config->append && strstr(config->append, row->option);

		/* A kernel that lacks the feature also lacks the file. */
		if (row->undo_file && applies(row, config) && !set_by_user)
			g_string_append_printf(script, "[ ! -e %s ] || echo %s >%s || exit\n",
					       row->undo_file, row->undo_value, row->undo_file);
	}
	return g_string_free(script, FALSE);
}
