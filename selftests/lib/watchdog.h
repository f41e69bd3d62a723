/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The clock of all time limits, and the process that ends a case at its limit. A guest's own clock
 * runs on while a busy host keeps the guest waiting, so that time is taken off.
 */
#ifndef MODLAB_SELFTESTS_WATCHDOG_H
#define MODLAB_SELFTESTS_WATCHDOG_H

/* Starts that process, which dies with the caller. */
void watchdog_start(bool in_guest);

/* The supervisor calls these around each case. The second tells whether the case was killed. */
void watchdog_arm(unsigned int limit_s);
[[nodiscard]] bool watchdog_disarm(void);

/* The case calls this in its first process, which leads its process group. */
void watchdog_watch_me(void);

/* now_ms(), less the time that the host is known to have taken from this program's cases. */
long long watchdog_now_ms(void);

#endif
