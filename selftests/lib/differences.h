/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What differs between the kernels that modlab supports. The commands and the selftests share
 * this table, so this file and differences.c are compiled for both the host and the guest.
 */
#ifndef MODLAB_SELFTESTS_DIFFERENCES_H
#define MODLAB_SELFTESTS_DIFFERENCES_H

/* The newest series whose loader has been compared with this table. */
#define NEWEST_KNOWN_SERIES "7.3"

/* The other name of a config option that was renamed, without "CONFIG_"; NULL for any other. */
const char *differences_other_option_name(const char *option);

#endif
