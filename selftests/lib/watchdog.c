// SPDX-License-Identifier: GPL-2.0
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "selftests/lib/layout.h"
#include "selftests/lib/system.h"
#include "selftests/lib/watchdog.h"

/* The watchdog asks the host only about a case that runs for two ticks, so quick cases are free. */
constexpr unsigned int TICK_US = 400'000;

/* The supervisor, the cases and the watchdog share this memory. */
static struct {
	_Atomic pid_t running; /* 0 between cases */
	_Atomic pid_t killed;
	_Atomic long long deadline_ms; /* 0 for none */
	_Atomic long long lost_ms;
} *shared;

long long watchdog_now_ms(void)
{
	return now_ms() - shared->lost_ms;
}

/* Returns how long the host has stalled the guest since this program began, or -1. */
static long long ask_lost_ms(void)
{
	FILE *answer = popen("exec ask-host " REQUEST_LOST_TIME " 2>/dev/null", "r");
	char text[32];
	bool answered;

	if (!answer)
		return -1;
	answered = fgets(text, sizeof(text), answer);
	return !pclose(answer) && answered ? strtoll(text, NULL, 10) : -1;
}

[[noreturn]] static void watch(bool in_guest)
{
	long long lost_before_ms = -1;
	pid_t seen = 0;

	for (;;) {
		long long lost_ms, deadline_ms;
		pid_t running;

		usleep(TICK_US);
		running = shared->running;
		if (!running || running != seen) {
			seen = running;
			lost_before_ms = -1;
			continue;
		}

		lost_ms = in_guest ? ask_lost_ms() : -1;
		if (lost_before_ms >= 0 && lost_ms > lost_before_ms)
			shared->lost_ms += lost_ms - lost_before_ms;

		/* The first answer is only the baseline, so it cannot end a case. */
		if (lost_before_ms < 0 && lost_ms >= 0) {
			lost_before_ms = lost_ms;
			continue;
		}
		lost_before_ms = MAX(lost_before_ms, lost_ms);

		deadline_ms = shared->deadline_ms;
		if (deadline_ms && watchdog_now_ms() >= deadline_ms && shared->running == running) {
			shared->killed = running;
			kill(-running, SIGKILL);
		}
	}
}

void watchdog_start(bool in_guest)
{
	const pid_t supervisor = getpid();
	pid_t pid;

	shared = mmap(NULL, sizeof(*shared), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1,
		      0);
	if (shared == MAP_FAILED)
		case_broken("cannot map memory: %m");
	pid = fork();
	if (pid < 0)
		case_broken("cannot start the watchdog: %m");
	if (pid)
		return;

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	if (getppid() != supervisor)
		_exit(EXIT_SUCCESS);
	watch(in_guest);
}

void watchdog_arm(unsigned int limit_s)
{
	shared->deadline_ms = limit_s ? watchdog_now_ms() + limit_s * 1000LL : 0;
}

void watchdog_watch_me(void)
{
	shared->running = getpid();
}

bool watchdog_disarm(void)
{
	const pid_t ended = shared->running;

	shared->running = 0;
	return ended && shared->killed == ended;
}
