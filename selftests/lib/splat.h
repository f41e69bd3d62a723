/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Finds splats in a kernel log. A splat is a report in which the kernel describes a fault of its
 * own, such as a warning or an oops. The host and the guest share this code, so it uses only the C
 * library.
 */
#ifndef MODLAB_SELFTESTS_SPLAT_H
#define MODLAB_SELFTESTS_SPLAT_H

enum splat_kind : unsigned int {
	SPLAT_NONE = 0,
	SPLAT_WARNING = 1 << 0, /* WARN(), UBSAN, and reports that fit no other kind */
	SPLAT_SLEEPS_ATOMIC = 1 << 1,
	SPLAT_LOCKING = 1 << 2,
	SPLAT_CORRUPTION = 1 << 3,
	SPLAT_SLAB_LEAK = 1 << 4,
	SPLAT_INIT_POSITIVE = 1 << 5,
	SPLAT_STALL = 1 << 6, /* a lockup or a hung task; a busy host can cause these too */
	SPLAT_OOPS = 1 << 7,
	SPLAT_PANIC = 1 << 8,

	SPLAT_CRASH = SPLAT_OOPS | SPLAT_PANIC,
	SPLAT_COMPLAINT = SPLAT_WARNING | SPLAT_SLEEPS_ATOMIC | SPLAT_LOCKING | SPLAT_CORRUPTION |
			  SPLAT_SLAB_LEAK | SPLAT_INIT_POSITIVE,
	SPLAT_ANY = SPLAT_COMPLAINT | SPLAT_STALL | SPLAT_CRASH,
};

/* One report. Its pointers point into the log. */
struct splat {
	enum splat_kind kind;
	const char *start; /* the start of its first line */
	const char *end; /* just past its last line */
	const char *title; /* its most informative line, such as the message of a WARN() */
	int title_length;
};

/*
 * Finds the first report in @log that is of one of the @kinds. @log has one message on each line,
 * with or without the console's time stamps.
 */
[[nodiscard]] bool splat_find(const char *log, enum splat_kind kinds, struct splat *splat);

#define splat_for_each(splat, log, kinds) \
	for (struct splat splat = { .end = (log) }; splat_find(splat.end, kinds, &splat);)

#endif
