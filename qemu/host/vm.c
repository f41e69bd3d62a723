// SPDX-License-Identifier: GPL-2.0
/* Starts a guest with KVM if that works on this host, and under emulation otherwise. */
#include "qemu/host/internal.h"

#include <errno.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "scripts/lib/base/fs.h"
#include "scripts/lib/base/key.h"
#include "scripts/lib/base/process.h"
#include "scripts/lib/base/progress.h"

#define KVM_DEVICE "/dev/kvm"

static struct vm *start(struct vm_launch *launch, bool kvm, GError **error)
{
	struct vm *guest;

	launch->kvm = kvm;
	guest = launch->config->cold ? vm_boot_guest(launch, error) :
				       vm_restore_guest(launch, error);
	/* A debugger stops the heartbeat along with everything else. */
	if (guest && launch->config->gdb_socket)
		guest->silence_limit_s = 0;
	return guest;
}

static bool cpu_can_virtualise(const struct arch *arch)
{
	g_autofree char *cpuinfo = fs_read_text("/proc/cpuinfo", NULL);
	g_auto(GStrv) words = g_strsplit_set(cpuinfo ?: "", "\n ", -1);

	for (const char *const *flag = arch->kvm_cpu_flags; flag && *flag; flag++)
		if (g_strv_contains(ARGV_OF(words), *flag))
			return true;
	return !arch->kvm_cpu_flags || !cpuinfo;
}

/* Returns a reason why KVM cannot work, or NULL if it is worth trying. */
static const char *kvm_obstacle(const struct arch *arch)
{
	if (access(KVM_DEVICE, R_OK | W_OK))
		return errno == ENOENT ? KVM_DEVICE " is absent" :
					 "you may not use " KVM_DEVICE
					 " (members of the group kvm may)";
	if (!cpu_can_virtualise(arch))
		return KVM_DEVICE " is there, but this CPU offers no virtualisation";
	return NULL;
}

/* A failure of KVM is cached under this key, so that KVM is tried again when the host changes. */
static char *kvm_cache_key(const char *qemu)
{
	g_autoptr(GChecksum) key = key_new();
	struct utsname host;

	uname(&host);
	key_add(key, "%s %s %d", host.release, host.version,
		access(KVM_DEVICE, R_OK | W_OK) ? errno : 0);
	key_add_stat(key, qemu);
	return key_finish(key);
}

/* The cache calls this only once for each key, so the user sees the note only once. */
static bool announce_emulation(const char *dir, void *reason, GError **error)
{
	progress_note("%s, so guests are emulated", *(const char **)reason);
	return true;
}

static struct vm *start_auto(struct vm_launch *launch, GError **error)
{
	g_autofree char *name = kvm_cache_key(launch->qemu);
	g_autoptr(cache_entry) known = cache_get("no-kvm", name, NULL, NULL, NULL);
	const char *obstacle = known ? NULL : kvm_obstacle(launch->config->arch);
	struct vm *guest;

	if (!known && !obstacle) {
		guest = start(launch, true, NULL);
		if (guest)
			return guest;
	}
	guest = start(launch, false, error);
	obstacle = obstacle ?: "no guest boots with KVM here";
	/* KVM is to blame only if the same kernel boots without it. */
	if (guest && !known)
		known = cache_get("no-kvm", name, announce_emulation, &obstacle, NULL);
	return guest;
}

static struct vm *start_kvm(struct vm_launch *launch, GError **error)
{
	const struct arch *arch = launch->config->arch;
	const char *obstacle = arch_is_host(arch) ? kvm_obstacle(arch) :
						    "the guest's architecture is not the host's";

	if (!obstacle)
		return start(launch, true, error);
	fail(error, STATUS_UNTESTABLE,
	     "cannot use KVM: %s\nLeave out --accel to emulate the guest.", obstacle);
	return NULL;
}

struct vm *vm_start(const struct vm_config *config, GError **error)
{
	g_autofree char *qemu = process_find(config->arch->qemu, error);
	g_autoptr(fileset) files = qemu ? vm_initramfs_files(config, error) : NULL;
	struct vm_launch launch = { .config = config, .qemu = qemu, .files = files };

	if (!files)
		return NULL;
	if (config->accel == VM_ACCEL_KVM)
		return start_kvm(&launch, error);
	if (config->accel == VM_ACCEL_TCG || !arch_is_host(config->arch))
		return start(&launch, false, error);
	return start_auto(&launch, error);
}
