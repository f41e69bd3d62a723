/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The watchdog is a process that kills any case that reaches its time limit. A guest's clock keeps
 * running while a busy host stalls the guest, so the watchdog subtracts the stalled time.
 */
#ifndef MODLAB_SELFTESTS_WATCHDOG_H
#define MODLAB_SELFTESTS_WATCHDOG_H

/* Starts the watchdog, which exits when the calling process does. */
void watchdog_start(bool in_guest);

/*
 * The supervisor calls these before and after each case. The second returns true if the watchdog
 * killed the case.
 */
void watchdog_arm(unsigned int limit_s);
[[nodiscard]] bool watchdog_disarm(void);

/* The case calls this in its first process, which is the leader of the case's process group. */
void watchdog_watch_me(void);

/* Returns now_ms() minus the time for which the host is known to have stalled the cases. */
long long watchdog_now_ms(void);

#endif
