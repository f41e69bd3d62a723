/* SPDX-License-Identifier: GPL-2.0 */
/* Reading what built-in code did before any test could watch. */
#ifndef MODLAB_SELFTESTS_BOOT_LOG_H
#define MODLAB_SELFTESTS_BOOT_LOG_H

/* Moves the log's cursor to power-on. Breaks the case if the start of the log has been lost. */
void boot_log_open(void);

#endif
