/* SPDX-License-Identifier: GPL-2.0 */
/* Gives access to the messages that built-in code logged during boot. */
#ifndef MODLAB_SELFTESTS_BOOT_LOG_H
#define MODLAB_SELFTESTS_BOOT_LOG_H

/* Moves the log cursor to the start of the boot. Calls case_broken() if the log has overflowed. */
void boot_log_open(void);

#endif
