// SPDX-License-Identifier: GPL-2.0
/* Reading a kernel log's records, finding the reports in it, and naming error numbers. */
#include "scripts/lib/klog/errnos.h"
#include "scripts/lib/klog/log.h"
#include "scripts/lib/klog/record.h"
#include "selftests/host/lib/testing.h"

constexpr guint32 ROUNDS = 200;

#define CUT "------------[ cut here ]------------\n"
#define TRACE "Call Trace:\n <TASK>\n f+0x1/0x2 [m]\nRIP: 0033:0x4011\nRSP: 002b:7ffd\n </TASK>\n"
#define END "---[ end trace 0000000000000000 ]---\n"
#define RULE "==================================================================\n"
#define WARN_6 "WARNING: CPU: 0 PID: 7 at m.c:3 f+0x1/0x2 [m]"
#define WARN_7 "WARNING: m.c:3 at f+0x1/0x2 [m], CPU#0: insmod/7"

#define REPORT(which, before, line, after) \
	{ .kind = (which), .title = (line), .text = before line "\n" after }

static const struct {
	enum splat_kind kind;
	const char *title;
	const char *text;
} reports[] = {
	REPORT(SPLAT_WARNING, CUT, WARN_6, TRACE END),
	REPORT(SPLAT_WARNING, CUT, WARN_7, TRACE "irq event stamp: 1\n" END),
	REPORT(SPLAT_WARNING, CUT, "WARNING: CPU: 0 PID: 7 at f+0x1/0x2 [m]", TRACE END),
	REPORT(SPLAT_WARNING, CUT, "WARNING: at f+0x1/0x2 [m], CPU#1: a b/7", TRACE END),
	REPORT(SPLAT_WARNING, CUT, "a message", "of two lines\n" WARN_7 "\n" TRACE END),
	REPORT(SPLAT_WARNING, CUT, "UBSAN: shift-out-of-bounds in m.c:3:9", TRACE END),
	REPORT(SPLAT_WARNING, "", "CFI failure at f+0x1/0x2 (target: g)", WARN_6 "\n" TRACE END),
	REPORT(SPLAT_OOPS, "", "CFI failure at f+0x1/0x2 (target: g)",
	       "Oops: invalid opcode: 0000 [#1] SMP\n" TRACE END),
	REPORT(SPLAT_SLEEPS_ATOMIC, "", "BUG: scheduling while atomic: sh/1/0x2", TRACE),
	REPORT(SPLAT_LOCKING, "", "WARNING: possible recursive locking detected",
	       "stack backtrace:\n" TRACE),
	REPORT(SPLAT_LOCKING, CUT, "initcall f+0x0/0x2 [m] returned with preemption imbalance",
	       WARN_6 "\n" TRACE END),
	REPORT(SPLAT_CORRUPTION, "", "BUG: KASAN: slab-use-after-free in f+0x1/0x2 [m]",
	       TRACE "\nFreed by task 1:\n kfree+0x1/0x2\n" RULE),
	REPORT(SPLAT_CORRUPTION, "", "list_del corruption, ffff->next is NULL",
	       CUT "kernel BUG at lib/list_debug.c:52!\ninvalid opcode: 0000 [#1] SMP\n" TRACE END),
	REPORT(SPLAT_CORRUPTION, "", "[Right Redzone overwritten] 0x1-0x2 @offset=8.",
	       RULE "BUG kmalloc-8 (Not tainted): Object corrupt\n" CUT WARN_7 "\n" TRACE END),
	REPORT(SPLAT_INIT_POSITIVE, "",
	       "do_init_module: 'm'->init suspiciously returned 1, it should follow 0/-E convention",
	       "do_init_module: loading module anyway...\n" TRACE),
	REPORT(SPLAT_INIT_POSITIVE, "",
	       "m: init suspiciously returned 1, it should follow 0/-E convention", ""),
	REPORT(SPLAT_STALL, "", "rcu: INFO: rcu_preempt self-detected stall on CPU", TRACE),
	REPORT(SPLAT_OOPS, "", "BUG: kernel NULL pointer dereference, address: 0",
	       "Oops: Oops: 0002 [#1] SMP\n" TRACE "Modules linked in: m\n" END),
	REPORT(SPLAT_OOPS, "", "general protection fault, maybe for address 0x1: 0000 [#1] SMP",
	       TRACE END),
	REPORT(SPLAT_OOPS, "", "Unable to handle kernel paging request at virtual address 10",
	       "Internal error: Oops: 96000004 [#1] SMP\nCall trace:\n f+0x1/0x2 [m] (P)\n" END),
	REPORT(SPLAT_PANIC, "", "Kernel panic - not syncing: m", TRACE "---[ end Kernel panic\n"),
};

static const char *const chatter[] = {
	"WARNING: the buffer is small\n",
	"WARNING: possible loss of data\n",
	"BUG: todo\n",
	"BUG in the firmware\n",
	"Oops: sorry\n",
	"m: WARNING: CPU: 0 PID: 1 at work\n",
	"m: detected buffer overflow, dropping a frame\nm: dropped\n",
	"m: who calls?\n" TRACE,
};

/* Each report is found, with its exact extent, whatever stands before and after it. */
static void test_reports_among_chatter(void)
{
	for (guint32 seed = 0; seed < ROUNDS; seed++) {
		g_autoptr(GRand) random = g_rand_new_with_seed(seed);
		g_autoptr(GString) log = g_string_new(NULL);
		size_t chosen[6], found = 0;

		for (size_t i = 0; i < G_N_ELEMENTS(chosen); i++) {
			chosen[i] = g_rand_int_range(random, 0, G_N_ELEMENTS(reports));
			g_string_append(log, reports[chosen[i]].text);
			while (g_rand_boolean(random))
				g_string_append(log, chatter[g_rand_int(random) %
							     G_N_ELEMENTS(chatter)]);
		}
		splat_for_each(splat, log->str, SPLAT_ANY) {
			g_autofree char *text = g_strndup(splat.start, splat.end - splat.start);
			g_autofree char *title = g_strndup(splat.title, splat.title_length);

			g_assert_cmpuint(found, <, G_N_ELEMENTS(chosen));
			g_assert_cmpstr(text, ==, reports[chosen[found]].text);
			g_assert_cmpstr(title, ==, reports[chosen[found]].title);
			g_assert_cmpuint(splat.kind, ==, reports[chosen[found]].kind);
			found++;
		}
		g_assert_cmpuint(found, ==, G_N_ELEMENTS(chosen));
	}
}

static void test_console_prefixes(void)
{
	const char *log = "[    1.25] Uhhuh. NMI received for unknown reason 20 on CPU 0.\r\n"
			  "[    1.50][   T12] " WARN_7 "\r\n";
	struct splat splat;

	g_assert_true(splat_find(log, SPLAT_COMPLAINT, &splat));
	g_assert_cmpmem(splat.title, splat.title_length, WARN_7, strlen(WARN_7));
	g_assert_false(splat_find(log, SPLAT_CRASH, &splat));
}

static void test_records(void)
{
	static const char log[] = "3,501,1500,-;a;b\n SUBSYSTEM=pci\n"
				  "15,502,1600,c,caller=T1;caf\\xc3\\xa9\\x0\n"
				  "[    1.250000][   T12] [drm:2] c\r\n"
				  " d+0x1/0x2";
	static const struct klog_record expected[] = {
		{ .text = "a;b", .time_us = 1500, .is_kmsg = true, .level = LOG_ERR },
		{ .text = "caf\xc3\xa9\\x0",
		  .time_us = 1600,
		  .is_kmsg = true,
		  .is_from_user_space = true,
		  .level = LOG_DEBUG },
		{ .text = "[drm:2] c", .level = LOG_INFO },
		{ .text = " d+0x1/0x2", .level = LOG_INFO },
	};
	size_t count = 0;

	klog_for_each_record(record, log) {
		const struct klog_record *want = &expected[count++];

		g_assert_cmpuint(count, <=, G_N_ELEMENTS(expected));
		klog_unescape(record.text);
		g_assert_cmpstr(record.text, ==, want->text);
		g_assert_cmpint(record.time_us, ==, want->time_us);
		g_assert_cmpint(record.is_kmsg, ==, want->is_kmsg);
		g_assert_cmpint(record.is_from_user_space, ==, want->is_from_user_space);
		g_assert_cmpint(record.level, ==, want->level);
	}
	g_assert_cmpuint(count, ==, G_N_ELEMENTS(expected));
}

static void test_errnos(void)
{
	g_autofree char *known = klog_errno_text(EBUSY);
	g_autofree char *unknown = klog_errno_text(520);

	g_assert_cmpstr(known, ==, "EBUSY (Device or resource busy)");
	g_assert_cmpstr(unknown, ==, "error 520");
	g_assert_cmpstr(klog_errno_name(517), ==, "EPROBE_DEFER");
	g_assert_null(klog_errno_name(0));
	g_assert_null(klog_errno_name((1LL << 32) + EBUSY));
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/klog/reports-among-chatter", test_reports_among_chatter);
	g_test_add_func("/klog/console-prefixes", test_console_prefixes);
	g_test_add_func("/klog/records", test_records);
	g_test_add_func("/klog/errnos", test_errnos);
	return g_test_run();
}
