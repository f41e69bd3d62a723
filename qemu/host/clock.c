// SPDX-License-Identifier: GPL-2.0
/*
 * An x86 kernel measures its TSC, its delay loops and its APIC timer in a few milliseconds of its
 * boot. If the host runs something else just then, the results can be wrong by any factor. So the
 * kernel is told the first two. No boot option sets the third, which is checked instead.
 *
 * An arm64 kernel reads the rate of its one timer from a register, and measures nothing.
 */
#include "qemu/host/clock.h"

#include <time.h>

#define RATE_FILE "tsc_khz"

static constexpr double NS_PER_MS = 1e6;
static constexpr double NS_PER_S = 1e9;

/* The relative error of the host's own measurement. Reaching it takes about a millisecond. */
static constexpr double TSC_PRECISION = 0.0001;

/* Two hosts whose TSC rates are this close can share a snapshot. */
static constexpr double SAME_HOST_TOLERANCE = 0.002;

/* How precisely a guest's clock is measured, and how far it may then be from the truth. */
static constexpr double GUEST_TOLERANCE = 0.02;
static constexpr int GUEST_READING_GAP_MS = 10;

/* QEMU and KVM both give the APIC a bus of 1 GHz, which the kernel divides by 16. */
static constexpr double APIC_TIMER_HZ = 1e9 / 16;

/* What some clock showed, at a moment between two times on the host's. */
struct reading {
	int64_t before_ns;
	uint64_t value;
	int64_t after_ns;
};

typedef bool (*read_clock_fn)(struct vm *vm, struct reading *reading, GError **error);

/* NTP does not change the rate of this clock. */
static int64_t host_time_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC_RAW, &now);
	return now.tv_sec * (int64_t)NS_PER_S + now.tv_nsec;
}

static int64_t uncertainty_ns(const struct reading *reading)
{
	return reading->after_ns - reading->before_ns;
}

/*
 * Finds how far a clock advances in a nanosecond, to within the fraction @precision. Each reading
 * has bounds, so a busy host makes this take longer but cannot make it wrong.
 */
static bool measure_rate(read_clock_fn read_clock, struct vm *vm, double precision, double *rate,
			 GError **error)
{
	struct reading first, last;

	if (!read_clock(vm, &first, error))
		return false;
	while (read_clock(vm, &last, error)) {
		double shortest = (double)(last.before_ns - first.after_ns);
		double longest = (double)(last.after_ns - first.before_ns);

		if (longest > 0 && longest - shortest <= precision * shortest) {
			*rate = (double)(last.value - first.value) / ((shortest + longest) / 2);
			return true;
		}
		/* A much sharper reading is a better start. */
		if (2 * uncertainty_ns(&last) < uncertainty_ns(&first))
			first = last;
	}
	return false;
}

/* A guest's TSC is the host's. On a host without one, QEMU counts nanoseconds. */
static bool read_tsc(struct vm *, struct reading *reading, GError **)
{
	reading->before_ns = host_time_ns();
#ifdef __x86_64__
	__builtin_ia32_lfence();
	reading->value = __builtin_ia32_rdtsc();
	__builtin_ia32_lfence();
#else
	reading->value = host_time_ns();
#endif
	reading->after_ns = host_time_ns();
	return true;
}

static unsigned long tsc_khz(void)
{
	static gsize khz;

	if (g_once_init_enter(&khz)) {
		double ticks_per_ns = 0;

		measure_rate(read_tsc, NULL, TSC_PRECISION, &ticks_per_ns, NULL);
		g_once_init_leave(&khz, (gsize)(ticks_per_ns * NS_PER_MS));
	}
	return khz;
}

char *vm_clock_boot_options(const struct vm_config *config)
{
	GString *options = g_string_new(NULL);

	if (config->arch->calibrates_clocks)
		g_string_append_printf(options, "tsc_early_khz=%lu ", tsc_khz());
	/* Without this, each processor but the first measures its own delay loop. */
	if (config->arch->calibrates_clocks && config->hz)
		g_string_append_printf(options, "lpj=%lu ", tsc_khz() * 1000 / config->hz);
	return g_string_free(options, FALSE);
}

static bool is_near(double value, double truth, double tolerance)
{
	return ABS(value - truth) <= tolerance * truth;
}

static bool read_guest_clock(struct vm *vm, struct reading *reading, GError **error)
{
	vm_pause(vm, GUEST_READING_GAP_MS);
	reading->before_ns = host_time_ns();
	if (!vm_link_read_clock(vm, &reading->value, error))
		return false;
	reading->after_ns = host_time_ns();
	return true;
}

/* The kernel keeps a timer's rate, in ticks per nanosecond, as mult / 2^shift. */
static bool find_apic_flaw(struct vm *vm, char **flaw, GError **error)
{
	g_autofree char *timers = NULL;
	g_autoptr(GMatchInfo) match = NULL;
	g_autoptr(GRegex)
		lapic = g_regex_new("Device: lapic\n.*\n.*\n mult: +(\\d+)\n shift: +32\n",
				    G_REGEX_RAW, 0, NULL);
	g_autofree char *mult = NULL;
	double believed_hz;

	if (!vm_shell(vm, "cat /proc/timer_list || true", &timers, error))
		return false;
	/* Under KVM the timer usually counts in the TSC's ticks, and is called lapic-deadline. */
	if (!g_regex_match(lapic, timers, 0, &match))
		return true;
	mult = g_match_info_fetch(match, 1);
	/* This is the placeholder that the boot option noapictimer leaves. */
	if (g_str_equal(mult, "1"))
		return true;
	believed_hz = g_ascii_strtod(mult, NULL) / 0x1p32 * NS_PER_S;
	if (!is_near(believed_hz, APIC_TIMER_HZ, GUEST_TOLERANCE))
		*flaw = g_strdup_printf("the guest's timers took %.2f times as long as they should",
					believed_hz / APIC_TIMER_HZ);
	return true;
}

bool vm_clock_find_flaw(struct vm *vm, const struct vm_config *config, char **flaw, GError **error)
{
	double rate;

	if (!measure_rate(read_guest_clock, vm, GUEST_TOLERANCE, &rate, error))
		return false;
	if (!is_near(rate, 1, GUEST_TOLERANCE)) {
		*flaw = g_strdup_printf("the guest's clock ran at %.2f times the true rate", rate);
		return true;
	}
	return !config->arch->calibrates_clocks || find_apic_flaw(vm, flaw, error);
}

bool vm_clock_save_rate(const struct vm_config *config, const char *dir, GError **error)
{
	g_autofree char *path = g_build_filename(dir, RATE_FILE, NULL);
	g_autofree char *text = NULL;

	if (!config->arch->calibrates_clocks)
		return true;
	text = g_strdup_printf("%lu\n", tsc_khz());
	return g_file_set_contents(path, text, -1, error);
}

bool vm_clock_check_saved_rate(const struct vm_config *config, const char *dir, GError **error)
{
	g_autofree char *path = g_build_filename(dir, RATE_FILE, NULL);
	g_autofree char *text = NULL;
	double saved_khz;

	if (!config->arch->calibrates_clocks)
		return true;
	if (!g_file_get_contents(path, &text, NULL, error))
		return false;
	saved_khz = g_ascii_strtod(text, NULL);
	if (is_near(saved_khz, (double)tsc_khz(), SAME_HOST_TOLERANCE))
		return true;
	return fail(error, STATUS_UNTESTABLE,
		    "it was made for a TSC of %.0f MHz, and this host's runs at %lu MHz",
		    saved_khz / 1000, tsc_khz() / 1000);
}
