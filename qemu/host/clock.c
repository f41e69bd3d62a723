// SPDX-License-Identifier: GPL-2.0
#include "qemu/host/internal.h"

#include <time.h>

/* The relative error of the measured TSC rate. Reaching it takes about a millisecond. */
static constexpr double TSC_PRECISION = 0.0001;

/* A clock showed @value at some moment between two times on the host's clock. */
struct reading {
	int64_t before_ns;
	uint64_t value;
	int64_t after_ns;
};

static int64_t host_time_ns(void)
{
	struct timespec now;

	/* NTP does not change the rate of this clock. */
	clock_gettime(CLOCK_MONOTONIC_RAW, &now);
	return now.tv_sec * 1'000'000'000 + now.tv_nsec;
}

static bool take_reading(vm_clock_fn read_clock, struct vm *vm, struct reading *reading,
			 GError **error)
{
	bool ok;

	/* The pause keeps the host from flooding a guest with requests. */
	if (vm)
		g_usleep(10'000);
	reading->before_ns = host_time_ns();
	ok = read_clock(vm, &reading->value, error);
	reading->after_ns = host_time_ns();
	return ok;
}

/* Each reading has known bounds, so a busy host makes this slower but cannot make it wrong. */
bool vm_clock_measure(vm_clock_fn read_clock, struct vm *vm, double precision, double *rate,
		      GError **error)
{
	struct reading first, last;

	if (!take_reading(read_clock, vm, &first, error))
		return false;
	while (take_reading(read_clock, vm, &last, error)) {
		double shortest = (double)(last.before_ns - first.after_ns);
		double longest = (double)(last.after_ns - first.before_ns);

		if (longest > 0 && longest - shortest <= precision * shortest) {
			*rate = (double)(last.value - first.value) / ((shortest + longest) / 2);
			return true;
		}
		/* A reading with much closer bounds is a better starting point. */
		if (2 * (last.after_ns - last.before_ns) < first.after_ns - first.before_ns)
			first = last;
	}
	return false;
}

/* On a host without a TSC, QEMU gives the guest one that counts nanoseconds. */
static bool read_tsc(struct vm *, uint64_t *value, GError **)
{
#ifdef __x86_64__
	__builtin_ia32_lfence();
	*value = __builtin_ia32_rdtsc();
	__builtin_ia32_lfence();
#else
	*value = host_time_ns();
#endif
	return true;
}

unsigned long vm_clock_tsc_khz(void)
{
	static gsize khz;

	if (g_once_init_enter(&khz)) {
		double ghz = 0;

		(void)vm_clock_measure(read_tsc, NULL, TSC_PRECISION, &ghz, NULL);
		g_once_init_leave(&khz, (gsize)(ghz * 1e6));
	}
	return khz;
}
