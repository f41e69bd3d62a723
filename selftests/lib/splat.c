// SPDX-License-Identifier: GPL-2.0
#include <fnmatch.h>
#include <string.h>

#include "selftests/lib/splat.h"

/* WARN() prints its message between a "cut here" line and its headline. */
constexpr int MAX_MESSAGE_LINES = 8;

/* Patterns are matched against this many bytes of a line, enough for two long symbols. */
constexpr size_t MAX_MATCHED = 1024;

enum ending {
	ENDS_AFTER_BACKTRACE,
	ENDS_AT_MARKER, /* the report goes on after the backtrace, up to a closing line */
	ENDS_AT_ONCE,
	ENDS_WITH_NEXT, /* the line counts only if another headline follows within two lines */
};

struct headline {
	enum splat_kind kind;
	enum ending ending;
	const char *pattern;
	const char *next_line; /* a pattern that the next line must match, or NULL */
};

#define TRACED(which, glob) { .kind = (which), .ending = ENDS_AFTER_BACKTRACE, .pattern = (glob) }
#define MARKED(which, glob) { .kind = (which), .ending = ENDS_AT_MARKER, .pattern = (glob) }
#define SINGLE(which, glob) { .kind = (which), .ending = ENDS_AT_ONCE, .pattern = (glob) }
#define MESSAGE(which, glob) { .kind = (which), .ending = ENDS_WITH_NEXT, .pattern = (glob) }

/*
 * The first lines of reports. Each pattern has the kernel's full wording, so that a driver's own
 * "BUG:" or "WARNING:" message does not match. If two patterns match a line, the first one counts.
 */
static const struct headline headlines[] = {
	MARKED(SPLAT_WARNING, "WARNING: CPU: [0-9]* PID: [0-9]* at *"),
	MARKED(SPLAT_WARNING, "WARNING: *at *, CPU#[0-9]*: */[0-9]*"),
	MARKED(SPLAT_WARNING, "UBSAN: * in *:[0-9]*"),
	MARKED(SPLAT_WARNING, "CFI failure at *"),
	MARKED(SPLAT_WARNING, "BUG: KCSAN: * in *"),
	TRACED(SPLAT_WARNING, "BUG: using *() in preemptible *"),
	TRACED(SPLAT_WARNING, "BUG: assuming * context at *"),
	TRACED(SPLAT_WARNING, "sysfs: cannot create duplicate filename *"),
	TRACED(SPLAT_WARNING, "irq [0-9]*: nobody cared *"),
	SINGLE(SPLAT_WARNING, "BUG: Bad rss-counter state *"),
	SINGLE(SPLAT_WARNING, "BUG: non-zero pgtables_bytes *"),

	TRACED(SPLAT_SLEEPS_ATOMIC, "BUG: scheduling while atomic: *"),
	TRACED(SPLAT_SLEEPS_ATOMIC, "BUG: scheduling in a non-blocking section: *"),
	TRACED(SPLAT_SLEEPS_ATOMIC, "BUG: sleeping function called from invalid context *"),
	TRACED(SPLAT_SLEEPS_ATOMIC, "bad: scheduling from the idle thread*"),
	MESSAGE(SPLAT_SLEEPS_ATOMIC, "Voluntary context switch within RCU read-side *"),

	TRACED(SPLAT_LOCKING, "WARNING: possible *lock* detected"),
	TRACED(SPLAT_LOCKING, "WARNING: *-safe -> *-unsafe lock order detected"),
	TRACED(SPLAT_LOCKING, "WARNING: inconsistent lock state"),
	TRACED(SPLAT_LOCKING, "WARNING: Nested lock was not taken"),
	TRACED(SPLAT_LOCKING, "WARNING: bad unlock balance detected!"),
	TRACED(SPLAT_LOCKING, "WARNING: bad contention detected!"),
	TRACED(SPLAT_LOCKING, "WARNING: held lock freed!"),
	TRACED(SPLAT_LOCKING, "WARNING: */[0-9]* still has locks held!"),
	TRACED(SPLAT_LOCKING, "WARNING: lock held when returning to user space!"),
	TRACED(SPLAT_LOCKING, "WARNING: suspicious RCU usage"),
	TRACED(SPLAT_LOCKING, "INFO: trying to register non-static key*"),
	TRACED(SPLAT_LOCKING, "\\[ BUG: Invalid wait context ]"),
	TRACED(SPLAT_LOCKING, "BUG: spinlock * on CPU#*"),
	TRACED(SPLAT_LOCKING, "BUG: rwlock * on CPU#*"),
	TRACED(SPLAT_LOCKING, "BUG: MAX_* too low!"),
	TRACED(SPLAT_LOCKING, "BUG: looking up invalid subclass: *"),
	TRACED(SPLAT_LOCKING, "BUG: key * has not been registered!"),
	TRACED(SPLAT_LOCKING, "BUG: workqueue leaked *"),
	SINGLE(SPLAT_LOCKING, "*huh, entered softirq * with preempt_count *"),
	MESSAGE(SPLAT_LOCKING, "initcall * returned with *"),

	/* Dereferencing NULL, an ERR_PTR() or a wild pointer would crash without KASAN too. */
	MARKED(SPLAT_OOPS, "BUG: KASAN: null-ptr-deref *"),
	MARKED(SPLAT_OOPS, "BUG: KASAN: wild-memory-access *"),
	MARKED(SPLAT_OOPS, "BUG: KASAN: user-memory-access *"),
	{ .kind = SPLAT_OOPS,
	  .ending = ENDS_AT_MARKER,
	  .pattern = "BUG: KASAN: *",
	  .next_line = "* at addr fffffffffffff*" },

	TRACED(SPLAT_SLAB_LEAK, "BUG * (*ainted*): Objects remaining*"),
	MARKED(SPLAT_CORRUPTION, "BUG: KASAN: *"),
	MARKED(SPLAT_CORRUPTION, "BUG: KFENCE: *"),
	TRACED(SPLAT_CORRUPTION, "BUG * (*ainted*): *"),
	TRACED(SPLAT_CORRUPTION, "\\[* overwritten] 0x*"),
	TRACED(SPLAT_CORRUPTION, "BUG: Bad page * in process *"),
	TRACED(SPLAT_CORRUPTION, "Kernel panic - not syncing: stack-protector: *"),
	MESSAGE(SPLAT_CORRUPTION, "list_* corruption*"),
	MESSAGE(SPLAT_CORRUPTION, "list_add double add*"),
	MESSAGE(SPLAT_CORRUPTION, "usercopy: Kernel memory *"),
	MESSAGE(SPLAT_CORRUPTION, "*detected buffer overflow*"),
	MESSAGE(SPLAT_CORRUPTION, "*detected field-spanning write*"),

	TRACED(SPLAT_INIT_POSITIVE, "do_init_module: '*'->init suspiciously returned *"),
	SINGLE(SPLAT_INIT_POSITIVE, "*: init suspiciously returned *, it should follow 0/-E *"),

	TRACED(SPLAT_STALL, "watchdog: BUG: soft lockup *"),
	TRACED(SPLAT_STALL, "rcu: INFO: *detected *stall*"),
	TRACED(SPLAT_STALL, "INFO: task * blocked *for more than * seconds."),
	TRACED(SPLAT_STALL, "Uhhuh. NMI received *"),
	SINGLE(SPLAT_STALL, "BUG: workqueue lockup *"),

	MARKED(SPLAT_OOPS, "BUG: kernel NULL pointer dereference*"),
	MARKED(SPLAT_OOPS, "BUG: unable to handle page fault *"),
	MARKED(SPLAT_OOPS, "BUG: *stack guard page was hit *"),
	MARKED(SPLAT_OOPS, "kernel BUG at *"),
	MARKED(SPLAT_OOPS, "Unable to handle kernel * at virtual address *"),
	/* die() prints these lines on x86, on arm64 and on RISC-V. */
	MARKED(SPLAT_OOPS, "*: [0-9a-f][0-9a-f][0-9a-f][0-9a-f] \\[#[1-9]*]*"),
	MARKED(SPLAT_OOPS, "Internal error: * \\[#[1-9]*]*"),
	MARKED(SPLAT_OOPS, "Oops* \\[#[1-9]*]"),
	MARKED(SPLAT_OOPS, "Kernel BUG \\[#[1-9]*]"),

	MARKED(SPLAT_PANIC, "Kernel panic - not syncing: *"),
};

static const char *next_line(const char *line)
{
	line = strchrnul(line, '\n');
	return line + (*line == '\n');
}

/* Skips the prefix that the console adds, such as "[    1.234567][  T12] ". */
static const char *message_of(const char *line)
{
	const char *message = line;

	while (*message == '[') {
		size_t length = strspn(message + 1, " .0123456789TC");

		if (!length || message[length + 1] != ']')
			break;
		message += length + 2;
	}
	return message + (message != line && *message == ' ');
}

static int message_length(const char *message)
{
	return (int)strcspn(message, "\r\n");
}

static bool matches(const char *line, const char *pattern)
{
	const char *message = message_of(line);
	char text[MAX_MATCHED];

	/* For speed: the first letter rules out nearly every pattern. */
	if (!strchr("*[\\", *pattern) && *pattern != *message)
		return false;
	*(char *)mempcpy(text, message, strnlen(message, sizeof(text) - 1)) = '\0';
	text[message_length(text)] = '\0';
	return !fnmatch(pattern, text, 0);
}

static const struct headline *look_up(const char *line)
{
	for (size_t i = 0; i < sizeof(headlines) / sizeof(*headlines); i++) {
		const struct headline *headline = &headlines[i];

		if (matches(line, headline->pattern) &&
		    (!headline->next_line || matches(next_line(line), headline->next_line)))
			return headline;
	}
	return NULL;
}

static bool is_cut(const char *line)
{
	return matches(line, "------------\\[ cut here ]*");
}

static const struct headline *headline_at(const char *line)
{
	const struct headline *headline = look_up(line);
	const char *next;

	if (!headline || headline->ending != ENDS_WITH_NEXT)
		return headline;
	next = next_line(line);
	return look_up(is_cut(next) ? next_line(next) : next) ? headline : NULL;
}

static bool is_marker(const char *line)
{
	return matches(line, "---\\[ end *") || matches(line, "====================*");
}

/* On x86, the registers of each interrupted context are among the frames. */
static bool continues_backtrace(const char *line)
{
	return matches(line, " *") || matches(line, "\\[<*") || matches(line, "Code: *") ||
	       matches(line, "R[A-Z0-9][A-Z0-9]: *");
}

/* A report may have several headlines before its backtrace, as an oops has. */
static void find_end(struct splat *splat, const char *line, enum ending ending)
{
	bool has_backtrace = false;

	splat->end = next_line(line);
	if (ending == ENDS_AT_ONCE)
		return;
	for (line = splat->end; *line; line = next_line(line)) {
		const struct headline *headline = headline_at(line);

		if (!has_backtrace && headline) {
			/* A stall may lack a backtrace, and must not swallow the next report. */
			if (splat->kind == SPLAT_STALL || headline->ending == ENDS_AT_ONCE)
				return;
			if (splat->kind == SPLAT_WARNING && headline->kind == SPLAT_OOPS)
				splat->kind = SPLAT_OOPS;
			ending = headline->ending;
		} else if (!has_backtrace) {
			has_backtrace = matches(line, "Call [Tt]race:");
			if (!has_backtrace && !matches(line, "---\\[ end *"))
				continue;
		} else if (headline || is_cut(line) ||
			   (ending == ENDS_AFTER_BACKTRACE && !continues_backtrace(line))) {
			return;
		}
		splat->end = next_line(line);
		if (is_marker(line))
			return;
	}
}

static bool find_any(const char *log, struct splat *splat)
{
	const char *cut = NULL;
	int since_cut = 0;

	for (const char *line = log; *line; line = next_line(line)) {
		const struct headline *headline = headline_at(line);

		if (is_cut(line)) {
			cut = line;
			since_cut = 0;
		} else if (!headline && ++since_cut > MAX_MESSAGE_LINES) {
			cut = NULL;
		}
		if (!headline)
			continue;
		splat->kind = headline->kind;
		splat->start = cut ?: line;
		splat->title = message_of(cut ? next_line(cut) : line);
		splat->title_length = message_length(splat->title);
		find_end(splat, line, headline->ending);
		return true;
	}
	return false;
}

bool splat_find(const char *log, enum splat_kind kinds, struct splat *splat)
{
	for (; find_any(log, splat); log = splat->end) {
		if (splat->kind & kinds)
			return true;
	}
	return false;
}
