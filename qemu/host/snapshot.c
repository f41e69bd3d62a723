// SPDX-License-Identifier: GPL-2.0
/*
 * A snapshot is the guest's RAM as a plain file, and the small rest of its state as a migration
 * stream that leaves the RAM out. A restored guest maps the file privately, so it starts without
 * reading it and cannot change it.
 */
#include "qemu/host/snapshot.h"

#include <string.h>
#include <sys/statvfs.h>

#include "qemu/host/boot.h"
#include "qemu/host/clock.h"
#include "qemu/host/cmdline.h"
#include "qemu/host/migration.h"
#include "scripts/lib/base/key.h"
#include "scripts/lib/base/progress.h"

#define SNAPSHOT_LIMIT 160

struct recipe {
	const struct launch *launch;
	unsigned int patience_s;
	bool made; /* by this call */
};

static bool save(struct vm *vm, const struct vm_config *config, const char *dir, GError **error)
{
	g_autofree char *state_file = g_build_filename(dir, "state", NULL);

	/* Our own devices all keep their state; those that were added may not. */
	if (config->qemu_args && config->qemu_args[0]) {
		vm_link_queue(vm, FRAME_SAVE_PCI, NULL, 0);
		if (!vm_link_wait_done(vm, error))
			return false;
	}
	/* Saved while it runs, the guest also runs as soon as it is restored. */
	return vm_migration_save(vm, state_file, error);
}

/* On a full disk, writing to the mapped RAM file would kill QEMU with a mere SIGBUS. */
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
	g_autofree char *console_file = g_build_filename(dir, "console", NULL);
	g_autofree char *ram_file = g_build_filename(dir, "ram", NULL);
	struct recipe *recipe = data;
	struct launch launch = *recipe->launch;
	g_autoptr(vm) guest = NULL;

	recipe->made = true;
	cache_keep_newest("snapshot", SNAPSHOT_LIMIT);
	if (!check_room(dir, launch.config, error))
		return false;
	launch.ram_file = ram_file;
	progress_update("booting the kernel once, for a snapshot");
	guest = vm_boot_guest(&launch, recipe->patience_s, error);
	progress_done();
	if (!guest)
		return false;
	if (!save(guest, launch.config, dir, error)) {
		g_prefix_error(error, "cannot save a snapshot (--cold needs none): ");
		return fail_as(error, STATUS_UNTESTABLE);
	}
	if (!vm_clock_save_rate(launch.config, dir, error))
		return false;
	return g_file_set_contents(console_file, vm_console(guest), -1, error);
}

static struct vm *restore(const struct launch *boot, const char *dir, GError **error)
{
	g_autofree char *console_file = g_build_filename(dir, "console", NULL);
	g_autofree char *ram_file = g_build_filename(dir, "ram", NULL);
	g_autofree char *state_file = g_build_filename(dir, "state", NULL);
	g_autofree char *console = NULL;
	struct launch launch = *boot;
	g_autoptr(vm) guest = NULL;

	launch.files = NULL;
	launch.ram_file = ram_file;
	guest = vm_machine_launch(&launch, error);
	if (!guest || !g_file_get_contents(console_file, &console, NULL, error))
		return NULL;
	g_string_assign(guest->input[CHANNEL_CONSOLE], console);
	/* This measures the host's clock, in time that QEMU takes to start anyway. */
	if (!vm_clock_check_saved_rate(launch.config, dir, error))
		return NULL;
	if (!vm_qmp_run(guest, "qmp_capabilities", NULL, error))
		return NULL;
	if (!vm_migration_load(guest, state_file, error))
		return NULL;
	if (!vm_wake_guest(guest, error))
		return NULL;
	return g_steal_pointer(&guest);
}

static char *snapshot_name(const struct launch *launch)
{
	const struct vm_config *config = launch->config;
	g_auto(GStrv) options = vm_machine_options(config, launch->kvm);
	g_autofree char *cmdline = vm_cmdline_new(config);
	g_autoptr(GChecksum) key = key_new();

	key_add_stat(key, launch->qemu);
	key_add_strings(key, (const char *const *)options);
	key_add_stat(key, config->image);
	key_add(key, "%s", cmdline);
	key_add(key, "%s", config->prepare ?: "");
	fileset_add_to_key(launch->files, key);
	if (launch->kvm) {
		/* The guest has seen this very CPU and its microcode. */
		g_autofree char *boot_id = NULL;

		g_file_get_contents("/proc/sys/kernel/random/boot_id", &boot_id, NULL, NULL);
		key_add(key, "%s", boot_id ?: "");
	}
	return key_finish(key);
}

struct vm *vm_restore_guest(const struct launch *launch, unsigned int patience_s, GError **error)
{
	struct recipe recipe = { .launch = launch, .patience_s = patience_s };
	g_autofree char *name = snapshot_name(launch);

	for (bool retried = false;; retried = true) {
		g_autoptr(cache_entry)
			entry = cache_get("snapshot", name, make_snapshot, &recipe, error);
		bool last_try = retried || recipe.made;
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
			g_prefix_error(error, "cannot restore a snapshot (--cold needs none): ");
			fail_as(error, STATUS_UNTESTABLE);
			return NULL;
		}
		progress_note("the snapshot did not work; making a new one (%.*s)",
			      (int)strcspn(reason->message, "\n"), reason->message);
	}
}
