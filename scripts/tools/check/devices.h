/* SPDX-License-Identifier: GPL-2.0 */
/* Whether a module has met its hardware, and if not, whose fault that is. */
#ifndef MODLAB_CHECK_DEVICES_H
#define MODLAB_CHECK_DEVICES_H

#include "qemu/host/vm.h"
#include "scripts/tools/check/facts.h"
#include "scripts/tools/check/subject.h"

/*
 * Where the PCI devices with the QEMU @ids are in the guest, as "0000:00:05.0". All else that the
 * user has given hangs below one of them.
 */
[[nodiscard]] GStrv check_devices_find_slots(struct vm *vm, const char *const *ids, GError **error);

/* Whether an init or a probe that fails with @number says that its hardware is absent. */
bool check_devices_errno_means_absent(gint64 number);

/* The function with which init has searched for hardware in vain, or NULL. */
const char *check_devices_failed_lookup(const struct facts *facts);

/*
 * Judges the drivers of a loaded module, given the @slots of the user's devices. Returns why they
 * were not exercised, or NULL.
 */
char *check_devices_judge(const struct subject *subject, const struct facts *facts,
			  const char *const *slots);

#endif
