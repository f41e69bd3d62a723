// SPDX-License-Identifier: GPL-2.0
#include "scripts/check/splat.h"

#include <string.h>

#define MAX_LINES 36

/* The kernel's own words, so that a module that prints "BUG:" or "WARNING:" is not taken for it. */
static const struct {
	enum splat_kind kind;
	enum bug bug;
	const char *pattern;
} headlines[] = {
	/* Of two that match the same line, the first counts. */
	{ .kind = SPLAT_COMPLAINT,
	  .bug = BUG_MEMORY_LEAK,
	  .pattern = "BUG \\S+ \\(.*\\): Objects remaining" },
	{ .kind = SPLAT_COMPLAINT,
	  .bug = BUG_SLEEPS_ATOMIC,
	  .pattern =
		  "BUG: scheduling while atomic|BUG: sleeping function called from invalid|"
		  "Voluntary context switch within RCU read-side|bad: scheduling from the idle" },
	{ .kind = SPLAT_COMPLAINT,
	  .bug = BUG_CORRUPTION,
	  .pattern =
		  "BUG: KASAN: (?!null-ptr|wild-mem|user-mem|.*\\n.* at addr f{13})|"
		  "BUG: KFENCE: |BUG \\S+ \\((Not t|T)ainted|"
		  "\\[\\w+( Redzone| padding)? overwritten\\]|list_(add|del) (corruption|double add)|"
		  "usercopy: Kernel memory|.*detected (buffer overflow|field-spanning write)|"
		  "BUG: Bad page state|Kernel panic - not syncing: stack-protector" },
	{ .kind = SPLAT_COMPLAINT,
	  .bug = BUG_LOCKING,
	  .pattern =
		  "WARNING: (possible .*(lock|dependency) .*detected|inconsistent lock state|"
		  "bad unlock balance|held lock freed|lock held when returning|suspicious RCU usage|"
		  ".* still has locks held|\\w+-safe -> \\w+-unsafe)|BUG: spinlock |"
		  "INFO: trying to register non-static key|\\[ BUG: Invalid wait context|"
		  "initcall .* returned with (preemption|disabled)|BUG: workqueue leaked" },
	{ .kind = SPLAT_COMPLAINT,
	  .bug = BUG_INIT_POSITIVE,
	  .pattern = "do_init_module: .* suspiciously returned" },
	{ .kind = SPLAT_COMPLAINT,
	  .bug = BUG_WARNING,
	  .pattern =
		  "WARNING: (CPU: \\d+ PID: \\d+ at |\\S+:\\d+ at \\S+\\+0x)|UBSAN: .* in |ODEBUG: |"
		  "BUG: using \\S+ in preemptible|sysfs: cannot create duplicate" },
	{ .kind = SPLAT_STALL,
	  .pattern =
		  "watchdog: BUG: soft lockup|rcu: INFO: \\w+ (self-)?detected stall|Uhhuh. NMI received" },
	{ .kind = SPLAT_CRASH,
	  .pattern =
		  "BUG: (kernel NULL pointer|unable to handle|KASAN: |(TASK )?stack guard page)|"
		  "kernel BUG at |(Oops: )?(general protection fault|divide error|invalid opcode)|Oops: |"
		  "Unable to handle kernel|Internal error: |CFI failure at|"
		  "Kernel panic - not syncing" },
};

#define CUT_HERE "------------[ cut here ]"

/* Registers, guessed frames, and what is the same in every report. */
#define NOISE                                                                                              \
	"^\\s*($|\\? |</?[A-Z]+>|Code: |Hardware name|Kernel Offset|PKRU|CPU: |Tainted: |PGD |#PF: error|" \
	"Modules linked in|[=-]{20}|Redzone |Object  |Padding |dump_stack|show_stack|dump_backtrace|"      \
	"([A-Z][A-Z0-9]{1,2}|x[0-9]+|sp|lr) ?: +([0-9a-f]{4}[: (](?!\\w+\\+)|[0-9a-f]{16}))"

#define END \
	"^---\\[ end |^\\s*(entry_SYSCALL|do_syscall_64|el0_svc|__do_sys_|idempotent_init|ret_from_fork)"

char *splat_plain_log(const char *log)
{
	g_autoptr(GRegex) prefix = g_regex_new(
		"^(\\d+,\\d+,\\d+,[^;\n]*;|(\\[ *[\\d.]+\\](\\[ *[TC]\\d+\\])? ?))|^ [A-Z_]+=.*\n|\r",
		G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
	g_autofree char *bare = g_regex_replace_literal(prefix, log, -1, 0, "", 0, NULL);
	GString *plain = g_string_new(bare);

	/* A record spells out the line breaks within it. */
	g_string_replace(plain, "\\x0a", "\n", 0);
	g_string_replace(plain, "\\x09", "\t", 0);
	return g_string_free(plain, FALSE);
}

static const char *find_headline(const char *log, unsigned int kinds, enum bug *bug)
{
	const char *first = NULL;

	for (size_t i = 0; i < G_N_ELEMENTS(headlines); i++) {
		g_autofree char *pattern = g_strdup_printf("^(%s)", headlines[i].pattern);
		g_autoptr(GRegex)
			regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
		g_autoptr(GMatchInfo) match = NULL;
		int offset;

		if ((headlines[i].kind & kinds) && g_regex_match(regex, log, 0, &match) &&
		    g_match_info_fetch_pos(match, 0, &offset, NULL) &&
		    (!first || log + offset < first)) {
			first = log + offset;
			*bug = headlines[i].bug;
		}
	}
	return first;
}

/* WARN() prints its message between a "cut here" line and the WARNING line. */
static const char *report_start(const char *log, const char *headline)
{
	const char *cut = g_strrstr_len(log, headline - log, CUT_HERE);
	const char *message = cut ? strchr(cut, '\n') + 1 : NULL;

	return message && message < headline && strchr(message, '\n') + 1 == headline ? message :
											headline;
}

struct splat *splat_find(const char *log, unsigned int kinds)
{
	g_autoptr(GRegex) noise = NULL;
	g_autoptr(GRegex) end = NULL;
	struct splat *splat;
	const char *line;
	enum bug bug = BUG_NONE;

	/* Every real report has a backtrace, and this is much the commonest case. */
	if (!strstr(log, "Call Trace:") && !strstr(log, "Call trace:") &&
	    !strstr(log, "Kernel panic"))
		return NULL;
	line = find_headline(log, kinds, &bug);
	if (!line)
		return NULL;
	line = report_start(log, line);

	splat = g_new(struct splat, 1);
	splat->bug = bug;
	splat->headline = g_strndup(line, MIN(strcspn(line, "\n"), 300));
	splat->lines = g_ptr_array_new_with_free_func(g_free);
	noise = g_regex_new(NOISE, G_REGEX_RAW, 0, NULL);
	end = g_regex_new(END, G_REGEX_RAW, 0, NULL);
	while (*line && splat->lines->len < MAX_LINES) {
		g_autofree char *text = g_strndup(line, strcspn(line, "\n"));

		line += strlen(text) + (line[strlen(text)] == '\n');
		/* A report of KASAN's or lockdep's goes on with more backtraces. */
		if (g_regex_match(end, text, 0, NULL) && bug != BUG_CORRUPTION &&
		    bug != BUG_LOCKING)
			break;
		if (!g_regex_match(noise, text, 0, NULL) && !g_regex_match(end, text, 0, NULL))
			g_ptr_array_add(splat->lines, g_steal_pointer(&text));
	}
	return splat;
}

void splat_free(struct splat *splat)
{
	if (!splat)
		return;
	g_free(splat->headline);
	g_ptr_array_unref(splat->lines);
	g_free(splat);
}
