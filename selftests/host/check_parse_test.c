// SPDX-License-Identifier: GPL-2.0
/* Tests how check turns kernel logs and facts into findings. These tests need no guest. */
#include "scripts/tools/check/devices.h"
#include "scripts/tools/check/leftovers.h"
#include "scripts/tools/check/script.h"
#include "scripts/tools/check/tags.h"
#include "selftests/host/lib/testing.h"

#define ROUNDS 300

#define TRACE "[    1.5] Call Trace:\r\n[    1.5]  ? guess+0x1/0x2\r\n[    1.5]  f+0x1/0x2 [m]\r\n"
#define SITE "init+0x5/0x20 [m]\t"

static const struct {
	const char *log;
	enum bug bug;
	const char *headline;
} logs[] = {
	{ .log = "[    1.4] BUG: kernel NULL pointer dereference, address: 0\r\n" TRACE,
	  .bug = BUG_NONE,
	  .headline = "BUG: kernel NULL pointer dereference, address: 0" },
	{ .log = "3,501,9,-;BUG: scheduling while atomic: sh/1/0x2\n SUBSYSTEM=x\n4,502,9,-;Call Trace:\n",
	  .bug = BUG_SLEEPS_ATOMIC,
	  .headline = "BUG: scheduling while atomic: sh/1/0x2" },
	{ .log = "------------[ cut here ]------------\nrefcount_t: underflow\n"
		 "WARNING: CPU: 0 PID: 1 at lib/refcount.c:28 f+0x1/0x2\n" TRACE,
	  .bug = BUG_WARNING,
	  .headline = "refcount_t: underflow" },
	{ .log = "BUG: KASAN: slab-use-after-free in f+0x1/0x2 [m]\n" TRACE,
	  .bug = BUG_CORRUPTION,
	  .headline = "BUG: KASAN: slab-use-after-free in f+0x1/0x2 [m]" },
	/* The module dereferences an ERR_PTR(), which is a crash on any kernel. */
	{ .log = "BUG: KASAN: out-of-bounds in f+0x1/0x2\nRead of size 8 at addr fffffffffffffffe by task a/1\n" TRACE,
	  .bug = BUG_NONE,
	  .headline = "BUG: KASAN: out-of-bounds in f+0x1/0x2" },
	{ .log = "WARNING: possible circular locking dependency detected\n" TRACE,
	  .bug = BUG_LOCKING,
	  .headline = "WARNING: possible circular locking dependency detected" },
	{ .log = "rcu: INFO: rcu_preempt self-detected stall on CPU\n" TRACE },
	/* A module's own messages and its own dump_stack() are not reports. */
	{ .log = "BUG: todo\nWARNING: the buffer is small\nm: Oops: sorry\n" TRACE },
};

static void test_logs(void)
{
	for (size_t i = 0; i < G_N_ELEMENTS(logs); i++) {
		g_autofree char *plain = klog_plain(logs[i].log);
		g_autoptr(GPtrArray) lines = NULL;
		g_autofree char *title = NULL;
		struct splat splat;

		if (!splat_find(plain, SPLAT_COMPLAINT | SPLAT_CRASH, &splat)) {
			g_assert_null(logs[i].headline);
			continue;
		}
		title = g_strndup(splat.title, splat.title_length);
		lines = klog_brief(&splat);
		g_assert_cmpstr(title, ==, logs[i].headline);
		g_assert_cmpint(check_bug_of_splat(&splat), ==, logs[i].bug);
		for (guint line = 0; line < lines->len; line++)
			assert_lacks(lines->pdata[line], "guess");
	}
}

#define QUEUE(load) "memory\t" SITE "alloc_workqueue\talloc_pwq\t" load "\t1\t512\tff\n"
#define DENTRY(load) "memory\t" SITE "debugfs_lookup\t__d_alloc\t" load "\t1\t192\tff\n"

static const struct {
	const char *facts;
	enum bug bug;
} surveys[] = {
	{ .facts = "parked\t2\nmemory\t" SITE "__kmalloc\tinit [m]\t1\t1\t64\tff\n",
	  .bug = BUG_MEMORY_LEAK },
	{ .facts = "parked\t3\n" QUEUE("1") QUEUE("2") QUEUE("3"), .bug = BUG_MEMORY_LEAK },
	{ .facts = "parked\t3\n" QUEUE("1") },
	{ .facts = "parked\t3\n" QUEUE("1") QUEUE("1") QUEUE("1") },
	{ .facts = "parked\t3\nundone\t" SITE "alloc_workqueue\talloc_workqueue\n" QUEUE("1")
		  QUEUE("2") QUEUE("3") },
	{ .facts = "parked\t3\n" DENTRY("1") DENTRY("2") DENTRY("3") },
	{ .facts = "parked\t2\nmemory\t" SITE "dma_alloc_attrs\t0x0\t1\t1\t4096\tff\n",
	  .bug = BUG_MEMORY_LEAK },
	/* The pointer is part of the same leftover. */
	{ .facts = "sysfs\t" SITE "misc_register\t__kernfs_new_node\t/devices/virtual/misc/m\n"
		   "sysfs\t" SITE
		   "misc_register\t__kernfs_new_node\t/devices/virtual/misc/m/uevent\n"
		   "pointer\tmisc_list+0x0/0x10\tdevice+0x18/0x50 [m]\n",
	  .bug = BUG_LEFT_DEVICE },
	{ .facts = "pointer\tsys_call_table+0x8/0xe00\thook+0x0/0x50 [m]\n",
	  .bug = BUG_LEFT_CALLBACK },
	/* This entry is new, but the module did not make it. */
	{ .facts = "proc\t/proc/fs/other/\n" },
	{ .facts = "driver\t" SITE "\t\tpci\tm\t1\n", .bug = BUG_NO_ALIAS },
	{ .facts = "driver\t" SITE "\t\tpci\tm\t0\n" },
};

static struct check_result *judge(const char *text)
{
	g_autoptr(GBytes) nothing = g_bytes_new("", 0);
	g_autoptr(ko_file) ko = ko_from_bytes("m.ko", nothing, NULL);
	g_autoptr(fact_list) facts = check_facts_parse(text);
	const struct tested_module tested = { .ko = ko, .result = check_result_new("m.ko", "m") };

	check_leftovers_judge_running(&tested, facts);
	check_leftovers_judge_registered(&tested, facts);
	check_leaks_judge(&tested, facts, 3, NULL);
	check_tags_judge(&tested, facts);
	return tested.result;
}

static void test_surveys(void)
{
	for (size_t i = 0; i < G_N_ELEMENTS(surveys); i++) {
		struct check_result *result = judge(surveys[i].facts);

		g_test_message("%s", surveys[i].facts);
		g_assert_cmpuint(result->findings->len, ==, !!surveys[i].bug);
		g_assert_true(!surveys[i].bug || check_result_find(result, surveys[i].bug));
		check_result_free(result);
	}
}

static char *mangle(const char *first, const char *second)
{
	GString *text = g_string_new(first);

	g_string_append(text, second);
	for (int edits = g_test_rand_int_range(1, 6); edits && text->len; edits--) {
		int at = g_test_rand_int_range(0, (int)text->len);
		int length = g_test_rand_int_range(1, 20);

		if (g_test_rand_bit())
			g_string_erase(text, at, MIN(length, (int)text->len - at));
		else
			text->str[at] = "\t\n/[+9-\xff"[g_test_rand_int_range(0, 8)];
	}
	return g_string_free(text, FALSE);
}

#define ANY(table) (table)[g_test_rand_int_range(0, G_N_ELEMENTS(table))]

/* Whatever a guest says, each finding has a known id and a message of one line. */
static void test_mangled(void)
{
	for (int round = 0; round < ROUNDS; round++) {
		g_autofree char *facts = mangle(ANY(surveys).facts, ANY(surveys).facts);
		g_autofree char *log = mangle(ANY(logs).log, ANY(logs).log);
		g_autofree char *plain = klog_plain(log);
		struct check_result *result = judge(facts);
		struct splat splat;

		if (splat_find(plain, SPLAT_COMPLAINT | SPLAT_CRASH, &splat)) {
			g_autofree char *title = g_strndup(splat.title, splat.title_length);

			assert_contains(plain, title);
			assert_lacks(title, "\n");
			g_ptr_array_unref(klog_brief(&splat));
		}
		for (guint i = 0; i < result->findings->len; i++) {
			const struct diagnostic *finding = result->findings->pdata[i];

			assert_lacks(finding->message, "\n");
			g_assert_nonnull(finding->id);
		}
		check_result_free(result);
	}
}

static void test_every_kind_is_documented(void)
{
	g_autofree char *path = fs_data_path("Documentation/check.md");
	g_autofree char *page = fs_read_text(path, NULL);

	g_assert_nonnull(page);
	for (enum bug bug = BUG_NONE + 1; bug < BUG_COUNT; bug++) {
		g_autofree char *quoted = g_strdup_printf("`%s`", check_bug_kinds[bug].id);

		assert_contains(page, quoted);
		g_assert_nonnull(check_bug_kinds[bug].fix);
	}
}

static void test_interpreters(void)
{
	static const char *const scripts[][2] = {
		{ "echo\n#!/bin/awk\n", "sh" },
		{ "#!\n", "sh" },
		{ "#!/bin/sh -e\nfalse\n", "sh|-e" },
		{ "\n #! /usr/bin/sh\t-e -u \r\n", "sh|-e|-u" },
		{ "#!/usr/bin/env bash\n", "bash" },
		{ "#!/usr/bin/env -S awk -f\n", "awk|-f" },
		{ "#!/usr/bin/env -S A=1 sh\n", "env|A=1|sh" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(scripts); i++) {
		g_auto(GStrv) words = check_script_interpreter(scripts[i][0]);
		g_autofree char *joined = g_strjoinv("|", words);

		g_assert_cmpstr(joined, ==, scripts[i][1]);
	}
}

#define DRIVER "driver\t" SITE "api\tcaller\tpci\tm\t1\n"
#define GIVEN "present\tpci\t/sys/devices/pci0000:00/0000:00:05.0\tpci:v1\t\n"
#define CHIPSET "present\tpci\t/sys/devices/pci0000:00/0000:00:00.0\tpci:v2\t\n"
#define PROBE(slot, number) "probe\tf\tm\t0000:00:" slot "\t" #number "\n"

static void test_drivers(void)
{
	static const struct {
		const char *facts;
		enum bug bug;
		const char *not_exercised;
	} rounds[] = {
		{ DRIVER CHIPSET, .not_exercised = "has no device" },
		{ DRIVER CHIPSET GIVEN, .bug = BUG_NO_MATCH },
		{ DRIVER GIVEN "unhooked\treally_probe\t2\t0\n", .not_exercised = "bound to no" },
		{ DRIVER GIVEN PROBE("05.0", 19), .bug = BUG_PROBE_FAILS },
		{ DRIVER GIVEN PROBE("05.0", 517), .not_exercised = "EPROBE_DEFER" },
		{ DRIVER CHIPSET PROBE("00.0", 19), .not_exercised = "ENODEV" },
		{ DRIVER CHIPSET PROBE("00.0", 12), .bug = BUG_PROBE_FAILS },
		{ DRIVER GIVEN PROBE("05.0", 12) PROBE("05.0", 0) "bound\tpci\tm\n",
		  .bug = BUG_NONE },
	};
	g_autoptr(GArray) tags = g_array_new(FALSE, FALSE, sizeof(struct ko_tag));
	const struct ko ko = { .name = "m", .tags = tags };

	for (size_t i = 0; i < G_N_ELEMENTS(rounds); i++) {
		const struct tested_module tested = { .ko = &ko,
						      .result = check_result_new("", NULL),
						      .skip_locations = true };
		g_autoptr(fact_list) facts = check_facts_parse(rounds[i].facts);
		g_autofree char *why = check_devices_judge(&tested, facts, ARGV("0000:00:05.0"));

		g_assert_cmpuint(tested.result->findings->len, ==, rounds[i].bug != BUG_NONE);
		g_assert_true(!rounds[i].bug || check_result_find(tested.result, rounds[i].bug));
		if (rounds[i].not_exercised)
			assert_contains(why ?: "", rounds[i].not_exercised);
		else
			g_assert_null(why);
		check_result_free(tested.result);
	}
}

static void test_build_errors(void)
{
	static const struct {
		const char *error;
		const char *message;
		const char *location;
	} builds[] = {
		{ .error = "m.c does not build:\nm.c:3:1: error: expected ';'",
		  .message = "m.c does not build: expected ';'",
		  .location = "m.c:3" },
		{ .error =
			  "m.c does not build:\ninclude/a.h:1:2: error: bad\nm.c:7:1: note: in macro",
		  .message = "m.c does not build: bad",
		  .location = "m.c:7" },
		{ .error = "m.c does not build:\nERROR: modpost: missing MODULE_LICENSE() in m.o",
		  .message = "m.c does not build: missing MODULE_LICENSE() in m.o" },
		{ .error = "m does not build:\nmake: *** No rule to make target 'm.o'",
		  .message = "m does not build" },
		{ .error = "m has no makefile\nWrite one.", .message = "m has no makefile" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(builds); i++) {
		struct check_result *result = check_result_new("m.c", NULL);
		const struct diagnostic *finding;

		check_result_add_error(result, BUG_BUILD_FAILED, builds[i].error);
		finding = check_result_find(result, BUG_BUILD_FAILED);
		g_assert_cmpstr(finding->message, ==, builds[i].message);
		g_assert_cmpstr(finding->location, ==, builds[i].location);
		check_result_free(result);
	}
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/check/logs", test_logs);
	g_test_add_func("/check/surveys", test_surveys);
	g_test_add_func("/check/interpreters", test_interpreters);
	g_test_add_func("/check/drivers", test_drivers);
	g_test_add_func("/check/build-errors", test_build_errors);
	g_test_add_func("/check/mangled", test_mangled);
	g_test_add_func("/check/every-kind-is-documented", test_every_kind_is_documented);
	return g_test_run();
}
