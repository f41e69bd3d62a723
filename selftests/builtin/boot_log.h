/* SPDX-License-Identifier: GPL-2.0 */
/* Reading what built-in code did before any test could watch. */
#ifndef MODLAB_SELFTESTS_BOOT_LOG_H
#define MODLAB_SELFTESTS_BOOT_LOG_H

/* Moves the log's cursor to power-on. Breaks the case if the start of the log has been lost. */
void boot_log_open(void);

/* The first of the NULL-terminated @pieces that does not follow the one before it, or "". */
const char *log_out_of_order(const char *const *pieces);

#define EXPECT_LOG_ORDER(...) \
	EXPECT_STREQ("", log_out_of_order((const char *const[]){ __VA_ARGS__, NULL }))

#endif
