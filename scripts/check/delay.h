/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How long a busy host has kept a guest waiting for a processor. The guest's clock runs on
 * meanwhile, so it cannot tell that from a module that takes too long.
 */
#ifndef MODLAB_CHECK_DELAY_H
#define MODLAB_CHECK_DELAY_H

#include "qemu/host/vm.h"

/* The host's threads that are the processors of @vm, as an array of int. */
GArray *delay_threads(struct vm *vm);

/* The microseconds that @threads have waited in all; 0 if the host does not say. */
gint64 delay_so_far(const GArray *threads);

#endif
