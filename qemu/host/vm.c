// SPDX-License-Identifier: GPL-2.0
/* Starting a guest: with KVM where that works, and under emulation where it does not. */
#include "qemu/host/vm.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "qemu/host/boot.h"
#include "qemu/host/initramfs.h"
#include "qemu/host/snapshot.h"
#include "scripts/lib/base/key.h"
#include "scripts/lib/base/process.h"
#include "scripts/lib/base/progress.h"

#define KVM_DEVICE "/dev/kvm"
#define EMULATED_BOOT_S 60
#define KVM_BOOT_S 10

static struct vm *start(struct launch *launch, bool kvm, GError **error)
{
	unsigned int patience_s = kvm ? KVM_BOOT_S : EMULATED_BOOT_S;
	struct vm *guest;

	launch->kvm = kvm;
	guest = launch->config->cold ? vm_boot_guest(launch, patience_s, error) :
				       vm_restore_guest(launch, patience_s, error);
	/* A debugger stops the heartbeat along with everything else. */
	if (guest && launch->config->gdb_socket)
		guest->patience_s = 0;
	return guest;
}

static bool cpu_can_virtualise(const struct arch *arch)
{
	g_autofree char *cpuinfo = NULL;
	g_autofree char *flags = NULL;
	g_autofree char *pattern = NULL;

	if (!arch->kvm_cpu_flags || !g_file_get_contents("/proc/cpuinfo", &cpuinfo, NULL, NULL))
		return true;
	flags = g_strjoinv("|", (char **)arch->kvm_cpu_flags);
	pattern = g_strdup_printf("\\b(%s)\\b", flags);
	return g_regex_match_simple(pattern, cpuinfo, G_REGEX_RAW, 0);
}

/* Why KVM need not even be tried, or NULL. */
static const char *kvm_obstacle(const struct arch *arch)
{
	if (access(KVM_DEVICE, R_OK | W_OK))
		return errno == ENOENT ? KVM_DEVICE " is absent" :
					 "you may not use " KVM_DEVICE " (the group kvm may)";
	if (!cpu_can_virtualise(arch))
		return KVM_DEVICE " is there, but this CPU offers no virtualisation";
	return NULL;
}

/* Names what a verdict on KVM holds for, so that it is tried again when any of that changes. */
static char *kvm_circumstances(const char *qemu)
{
	g_autoptr(GChecksum) key = key_new();
	struct utsname host;

	uname(&host);
	key_add(key, "%s %s %d", host.release, host.version,
		access(KVM_DEVICE, R_OK | W_OK) ? errno : 0);
	key_add_stat(key, qemu);
	return key_finish(key);
}

static bool announce_emulation(const char *dir, void *reason, GError **error)
{
	progress_note("%s, so guests are emulated", (const char *)reason);
	return true;
}

static struct vm *start_auto(struct launch *launch, GError **error)
{
	g_autofree char *name = kvm_circumstances(launch->qemu);
	g_autoptr(cache_entry) known = cache_get("no-kvm", name, NULL, NULL, NULL);
	const char *obstacle = known ? NULL : kvm_obstacle(launch->config->arch);
	struct vm *guest;

	if (!known && !obstacle) {
		guest = start(launch, true, NULL);
		if (guest)
			return guest;
	}
	guest = start(launch, false, error);
	/* KVM is to blame only if the same kernel boots without it. */
	if (guest && !known)
		known = cache_get("no-kvm", name, announce_emulation,
				  (void *)(obstacle ?: "no guest boots with KVM here"), NULL);
	return guest;
}

static struct vm *start_kvm(struct launch *launch, GError **error)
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
	struct launch launch = { .config = config, .qemu = qemu, .files = files };

	if (!files)
		return NULL;
	if (config->accel == VM_ACCEL_KVM)
		return start_kvm(&launch, error);
	if (config->accel == VM_ACCEL_TCG || !arch_is_host(config->arch))
		return start(&launch, false, error);
	return start_auto(&launch, error);
}
