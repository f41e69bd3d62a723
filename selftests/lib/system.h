/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel under test, other programs, and time. */
#ifndef MODLAB_SELFTESTS_SYSTEM_H
#define MODLAB_SELFTESTS_SYSTEM_H

#include "selftests/lib/needs.h"
#include "selftests/lib/watchdog.h"

/* An option's value: "y", "m" or unquoted text. NULL if unset. "CONFIG_" may be left out. */
const char *kernel_config(const char *option);

/* As the need of the same name: kernel_since("6.1.52 6.6"). */
bool kernel_since(const char *releases);

const char *kernel_release(void);

/* /proc/sys/kernel/tainted as letters, in bit order: "POE". */
const char *kernel_taints(void);

const struct needs_kernel *kernel_under_test(void);

/* The folder that holds the collections. */
const char *suite_dir(void);

/*
 * Runs a program from PATH and returns its exit status, or 128 plus a signal. Its standard output
 * is stored in @out, without the last newline; with a NULL @out it goes to the case's output.
 */
int run_program(const char *const *argv, const char **out);
#define RUN(...) run_program((const char *const[]){ __VA_ARGS__, NULL }, NULL)
#define RUN_OUTPUT(out, ...) run_program((const char *const[]){ __VA_ARGS__, NULL }, out)

/* Ends the case with the status "error": it could not be set up, so it says nothing either way. */
[[noreturn, gnu::format(printf, 1, 2)]] void case_broken(const char *template, ...);

/* Monotonic. */
long long now_ms(void);

/* Sleeps briefly and returns true, unless watchdog_now_ms() has passed @deadline_ms. */
bool poll_again(long long deadline_ms);

/* How long a case waits for any one thing. Only a failing case waits that long. */
long long poll_limit_ms(void);

/* Makes that a third of the case's time limit, of which 0 means none, but at least 10 s. */
void poll_limit_set(unsigned int case_limit_s);

/* Whether @condition comes true within the limit. */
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
