// SPDX-License-Identifier: GPL-2.0
/*
 * A snapshot has two main files: the guest's RAM, and a small migration stream with the rest of the
 * machine's state. A restored guest maps the RAM file copy-on-write, so it starts without reading
 * that file and cannot change it.
 */
#include "qemu/host/internal.h"

#include <string.h>
#include <sys/statvfs.h>

#include "scripts/lib/base/fs.h"
#include "scripts/lib/base/key.h"
#include "scripts/lib/base/progress.h"

#define SNAPSHOT_LIMIT 160

/* Two hosts can share a snapshot if their TSC rates differ by at most this fraction. */
static constexpr double TSC_TOLERANCE = 0.002;

struct snapshot_request {
	const struct vm_launch *launch;
	bool made; /* the snapshot was not in the cache */
};

static bool save(struct vm *vm, const struct vm_config *config, const char *dir, GError **error)
{
	g_autofree char *state_file = g_build_filename(dir, "state", NULL);
	g_autofree char *console_file = g_build_filename(dir, "console", NULL);
	g_autofree char *rate_file = g_build_filename(dir, "tsc_khz", NULL);
	g_autofree char *rate = g_strdup_printf("%lu\n", vm_clock_tsc_khz());

	/* The standard devices save their own state, but a device that the caller adds may not. */
	if (config->qemu_args && config->qemu_args[0]) {
		vm_frame_queue(vm, FRAME_SAVE_PCI, NULL, 0);
		if (!vm_agent_wait_done(vm, error))
			return false;
	}
	/* The guest is running when it is saved, so it also runs as soon as it is restored. */
	if (!vm_migration_save(vm, state_file, error))
		return false;
	if (!g_file_set_contents(rate_file, rate, -1, error))
		return false;
	return g_file_set_contents(console_file, vm_console(vm), -1, error);
}

/* On a full disk, writing to the mapped RAM file would kill QEMU with SIGBUS and no message. */
static bool check_room(const char *dir, const struct vm_config *config, GError **error)
{
	unsigned int needed_mb = config->memory_mb ?: DEFAULT_MEMORY_MB;
	struct statvfs disk;

	if (statvfs(dir, &disk) || (disk.f_bavail * disk.f_frsize) >> 20 >= needed_mb)
		return true;
	return fail(
		error, STATUS_UNTESTABLE,
		"no space left for a snapshot of up to %u MB in %s\nMake room there, run `modlab kernel prune`, or use --cold.",
		needed_mb, cache_root());
}

static bool make_snapshot(const char *dir, void *data, GError **error)
{
	g_autofree char *ram_file = g_build_filename(dir, "ram", NULL);
	struct snapshot_request *request = data;
	struct vm_launch launch = *request->launch;
	g_autoptr(vm_handle) guest = NULL;

	request->made = true;
	cache_keep_newest("snapshot", SNAPSHOT_LIMIT);
	if (!check_room(dir, launch.config, error))
		return false;
	launch.ram_file = ram_file;
	progress_update("booting the kernel once, for a snapshot");
	guest = vm_boot_guest(&launch, error);
	progress_done();
	if (!guest)
		return false;
	if (save(guest, launch.config, dir, error))
		return true;
	g_prefix_error(error, "cannot save a snapshot (--cold works without one): ");
	return fail_as(error, STATUS_UNTESTABLE);
}

/* The guest was told the TSC rate when it booted, but the cache may have moved to another host. */
static bool check_tsc_rate(const char *dir, GError **error)
{
	g_autofree char *path = g_build_filename(dir, "tsc_khz", NULL);
	g_autofree char *text = fs_read_text(path, error);
	double host_khz = (double)vm_clock_tsc_khz();
	double saved_khz;

	if (!text)
		return false;
	saved_khz = g_ascii_strtod(text, NULL);
	if (ABS(saved_khz - host_khz) <= TSC_TOLERANCE * host_khz)
		return true;
	return fail(error, STATUS_UNTESTABLE,
		    "it was made for a TSC of %.0f MHz, but this host's TSC runs at %.0f MHz",
		    saved_khz / 1000, host_khz / 1000);
}

static struct vm *restore(const struct vm_launch *boot, const char *dir, GError **error)
{
	g_autofree char *console_file = g_build_filename(dir, "console", NULL);
	g_autofree char *ram_file = g_build_filename(dir, "ram", NULL);
	g_autofree char *state_file = g_build_filename(dir, "state", NULL);
	g_autofree char *console = NULL;
	struct vm_launch launch = *boot;
	g_autoptr(vm_handle) guest = NULL;

	launch.files = NULL;
	launch.ram_file = ram_file;
	guest = vm_machine_launch(&launch, error);
	console = guest ? fs_read_text(console_file, error) : NULL;
	if (!console)
		return NULL;
	g_string_assign(guest->input[CHANNEL_CONSOLE], console);
	/* Measuring the host's TSC here costs no time, because QEMU is still starting. */
	if (launch.config->arch->calibrates_clocks && !check_tsc_rate(dir, error))
		return NULL;
	if (!vm_qmp_run(guest, "qmp_capabilities", NULL, -1, error))
		return NULL;
	if (!vm_migration_load(guest, state_file, error))
		return NULL;
	if (!vm_agent_wake(guest, error))
		return NULL;
	return g_steal_pointer(&guest);
}

static char *snapshot_name(const struct vm_launch *launch)
{
	const struct vm_config *config = launch->config;
	g_auto(args) options = {};
	g_autofree char *cmdline = vm_cmdline_new(config, false);
	g_autoptr(GChecksum) key = key_new();

	vm_machine_add_options(&options, launch);
	key_add_stat(key, launch->qemu);
	key_add_strings(key, options.words);
	key_add_stat(key, config->image);
	key_add(key, "%s", cmdline);
	key_add(key, "%s", config->prepare ?: "");
	fileset_add_to_key(launch->files, key);
	if (launch->kvm) {
		/* The guest has seen the host's CPU and microcode, which a reboot may change. */
		g_autofree char *boot_id = fs_read_text("/proc/sys/kernel/random/boot_id", NULL);

		key_add(key, "%s", boot_id ?: "");
	}
	return key_finish(key);
}

struct vm *vm_restore_guest(const struct vm_launch *launch, GError **error)
{
	struct snapshot_request request = { .launch = launch };
	g_autofree char *name = snapshot_name(launch);

	for (bool retried = false;; retried = true) {
		g_autoptr(cache_entry)
			entry = cache_get("snapshot", name, make_snapshot, &request, error);
		bool last_try = retried || request.made;
		g_autoptr(GError) reason = NULL;
		struct vm *guest;

		if (!entry)
			return NULL;
		guest = restore(launch, entry->path, last_try ? error : &reason);
		if (guest) {
			guest->snapshot = g_steal_pointer(&entry);
			return guest;
		}
		cache_discard(entry);
		if (last_try) {
			g_prefix_error(error,
				       "cannot restore a snapshot (--cold works without one): ");
			fail_as(error, STATUS_UNTESTABLE);
			return NULL;
		}
		progress_note("the snapshot did not work; making a new one (%.*s)",
			      (int)strcspn(reason->message, "\n"), reason->message);
	}
}
