/* SPDX-License-Identifier: GPL-2.0 */
/* Reading a lost guest's console. */
#ifndef MODLAB_HOST_CRASH_H
#define MODLAB_HOST_CRASH_H

#include "qemu/host/vm.h"

/* VM_OOPS, VM_PANIC or VM_POWEROFF if @console shows one, or else @otherwise. */
enum vm_end vm_crash_kind(const char *console, enum vm_end otherwise);

/* Whether @console shows that the kernel has stopped for good, though QEMU goes on. */
bool vm_crash_is_final(const char *console);

/* The lines that tell what happened, without registers and guessed stack frames. */
char *vm_crash_excerpt(const char *console);

#endif
