/* SPDX-License-Identifier: GPL-2.0 */
/* Describes the kernel under test, runs other programs, and waits for conditions. */
#ifndef MODLAB_SELFTESTS_SYSTEM_H
#define MODLAB_SELFTESTS_SYSTEM_H

#include "selftests/lib/needs.h"
#include "selftests/lib/watchdog.h"

/* Returns a config option's value ("y", "m" or unquoted text), or NULL. "CONFIG_" is optional. */
const char *kernel_config(const char *option);

/* Tells whether the kernel meets the need .since = @releases, such as "6.1.52 6.6". */
bool kernel_since(const char *releases);

const char *kernel_release(void);

/* Returns /proc/sys/kernel/tainted as letters in bit order, such as "POE". */
const char *kernel_taints(void);

const struct needs_kernel *kernel_under_test(void);

/* Returns the folder that holds the collections of test programs. */
const char *suite_dir(void);

/*
 * Runs a program from PATH. Returns its exit status, or 128 plus the number of the signal that
 * killed it. Its standard output is stored in @out without the last newline. If @out is NULL, the
 * output becomes part of the case's output.
 */
int run_program(const char *const *argv, const char **out);
#define RUN(...) run_program((const char *const[]){ __VA_ARGS__, NULL }, NULL)
#define RUN_OUTPUT(out, ...) run_program((const char *const[]){ __VA_ARGS__, NULL }, out)

/* Ends the case with the status "error": its set-up has failed, as opposed to a check. */
[[noreturn, gnu::format(printf, 1, 2)]] void case_broken(const char *template, ...);

/* Returns the time of the monotonic clock. */
long long now_ms(void);

/* Sleeps briefly and returns true, unless watchdog_now_ms() has passed @deadline_ms. */
bool poll_again(long long deadline_ms);

/* Returns the time limit for one condition. Only a failing case waits that long. */
long long poll_limit_ms(void);

/* Sets that limit to a third of @case_limit_s, but at least 10 s. Passing 0 removes the limit. */
void poll_limit_set(unsigned int case_limit_s);

/* Polls @condition, and tells whether it became true within poll_limit_ms(). */
#define EVENTUALLY(condition)                                                     \
	({                                                                        \
		const long long __deadline = watchdog_now_ms() + poll_limit_ms(); \
		bool __met;                                                       \
                                                                                  \
		do {                                                              \
			__met = (condition);                                      \
		} while (!__met && poll_again(__deadline));                       \
		__met;                                                            \
	})

#endif
