// SPDX-License-Identifier: GPL-2.0
/* `modlab check`, end to end. */
#include "scripts/lib/report/json.h"
#include "scripts/tools/check/finding.h"
#include "selftests/host/lib/testing.h"

#define FAULTY "$TOP/modules/faulty/faulty_"
#define DATA "$TOP/selftests/host/data/check/"
#define DEBUG "--kernel lab --profile debug "
#define LATEST "--kernel distro:latest "
#define DEMO "$TOP/modules/demo/"

/* Runs check with @arguments, which are shell words, and returns its "modules". */
static json_t *check(const char *arguments, int status)
{
	g_autofree char *script = g_strconcat("$MODLAB check --format json ", arguments, NULL);
	const struct process_result *result = shell_run(script);
	g_autoptr(json_t) document = json_loads(result->out->str, 0, NULL);

	assert_status(result, status);
	assert_lacks(result->out->str, "cannot follow");
	g_assert_cmpuint(json_array_size(json_object_get(document, "modules")), >, 0);
	return json_incref(json_object_get(document, "modules"));
}

static const char *text_of(json_t *object, const char *key)
{
	return json_string_value(json_object_get(object, key)) ?: "";
}

/* Returns the finding, which must be the only one. An @id of NULL demands that there is none. */
static json_t *only_finding(json_t *module, const char *id)
{
	json_t *findings = json_object_get(module, "findings");
	json_t *first = json_array_get(findings, 0);

	if (json_array_size(findings) != !!id || (id && !g_str_equal(text_of(first, "id"), id)))
		g_error("wanted %s, and got %s", id ?: "no finding",
			json_dumps(module, JSON_INDENT(1)));
	return first;
}

/* Checks one module, whose only finding must say @words in its message or its evidence. */
static void assert_finds(const char *arguments, const char *id, const char *words)
{
	g_autoptr(json_t) modules = check(arguments, STATUS_FAILED);
	json_t *finding = only_finding(json_array_get(modules, 0), id);
	g_autofree char *text =
		g_strconcat(text_of(finding, "message"), "\n", text_of(finding, "evidence"), NULL);

	assert_contains(text, words);
	g_assert_cmpstr(text_of(finding, "fix"), !=, "");
}

static void assert_verdict(const char *arguments, const char *status)
{
	g_autoptr(json_t) modules = check(arguments, STATUS_OK);
	json_t *module;
	size_t i;

	json_array_foreach(modules, i, module) {
		only_finding(module, NULL);
		g_assert_cmpstr(text_of(module, "status"), ==, status);
	}
}

/* A faulty module's name starts with the id of its finding. */
static const char *id_in_name(const char *name)
{
	g_autofree char *words = g_strdelimit(g_strdup(name + strlen("faulty_")), "_", '-');
	const char *longest = "";

	for (enum bug bug = BUG_NONE + 1; bug < BUG_COUNT; bug++)
		if (g_str_has_prefix(words, check_bug_kinds[bug].id) &&
		    strlen(check_bug_kinds[bug].id) > strlen(longest))
			longest = check_bug_kinds[bug].id;
	if (!*longest)
		g_error("%s is named after no finding", name);
	return longest;
}

static void test_faulty(const void *arguments)
{
	g_autoptr(json_t) modules = check(arguments, STATUS_FAILED);
	json_t *module;
	size_t i;

	json_array_foreach(modules, i, module)
		only_finding(module, id_in_name(text_of(module, "name")));
}

static void test_faulty_with_locations(const void *arguments)
{
	g_autoptr(json_t) modules = check(arguments, STATUS_FAILED);
	json_t *module;
	size_t i;

	json_array_foreach(modules, i, module) {
		const char *name = text_of(module, "name");
		g_autofree char *file = g_strdup_printf("/modules/faulty/%s.c:", name);

		assert_contains(text_of(only_finding(module, id_in_name(name)), "location"), file);
	}
}

static void test_demo_modules(const void *arguments)
{
	g_autoptr(json_t) modules = check(arguments, STATUS_FAILED);
	json_t *module;
	size_t i;

	json_array_foreach(modules, i, module) {
		const char *name = text_of(module, "name");

		if (g_str_equal(name, "demo_permanent"))
			only_finding(module, "no-exit");
		else
			only_finding(module,
				     g_str_equal(name, "demo_unwind") ? "init-fails" : NULL);
	}
}

static void test_source_line(void)
{
	g_autoptr(json_t) modules = NULL;
	json_t *finding;

	assert_status(shell_run("mkdir 'my lab' && cp " FAULTY "init_crashes.c 'my lab'"), 0);
	modules = check("'my lab/faulty_init_crashes.c'", STATUS_FAILED);
	finding = only_finding(json_array_get(modules, 0), "init-crashes");
	g_assert_cmpstr(text_of(finding, "location"), ==,
			shell_run("grep -Hn 'Bug:' my*/*.c | cut -d: -f1,2 | tr -d '\\n'")
				->out->str);
}

static void test_held_by_open_file(void)
{
	scratch_file("hold.sh", "sleep 1000 </dev/demo_misc >/dev/null 2>&1 &\r\nsleep 0.2\r\n");
	assert_finds("--script hold.sh " DEMO "demo_misc.c", "held-open",
		     "/dev/demo_misc is open in process");
}

static void test_held_by_module(void)
{
	scratch_file("hold.sh", "modprobe demo_consumer\n");
	assert_finds("--script hold.sh -m " DEMO "demo_consumer.c " DEMO "demo_provider.c",
		     "held-by-module", "demo_consumer");
}

static void test_held_by_leaked_reference(void)
{
	assert_finds(FAULTY "leaked_reference.c", "leaked-reference", "1 taken by faulty_open()");
}

/* One guest each, so a crash in exit spoils nothing. Nor does any other way of being bad. */
static void test_class(void)
{
	static const char *const ids[] = { "exit-crashes", "build-failed", "build-failed", NULL };
	g_autoptr(json_t) modules = NULL;

	scratch_file("2 <b>/a.c", "#error not finished\n");
	scratch_file("2 <b>/Makefile", "obj-m += a.o\n");
	scratch_file("3/essay.txt", "");
	assert_status(shell_run("mkdir 1 4; cp " FAULTY "exit_crashes.c 1/a.c; cp " DEMO
				"hello.c 4/a.c;"
				"cp 2*/Makefile 1; cp 2*/Makefile 4"),
		      0);
	modules = check("*/", STATUS_FAILED);
	g_assert_cmpuint(json_array_size(modules), ==, G_N_ELEMENTS(ids));
	for (size_t i = 0; i < G_N_ELEMENTS(ids); i++)
		only_finding(json_array_get(modules, i), ids[i]);
	g_assert_cmpstr(text_of(only_finding(json_array_get(modules, 1), ids[1]), "location"), ==,
			"2 <b>/a.c:1");
}

static void test_warnings_stay_with_their_module(void)
{
	scratch_file("two/Kbuild", "obj-m := quiet.o noisy.o\n");
	assert_status(shell_run("cp " FAULTY "init_fails.c two/quiet.c; cd two\n"
				"sed '$a #warning unfinished' quiet.c >noisy.c"),
		      0);
	for (int round = 0; round < 2; round++) {
		g_autoptr(json_t) modules = check("two", STATUS_FAILED);
		json_t *module;
		size_t i;

		json_array_foreach(modules, i, module)
			g_assert_cmpint(!!strstr(text_of(module, "build_log"), "unfinished"), ==,
					g_str_equal(text_of(module, "name"), "noisy"));
	}
}

static void test_formats(void)
{
	const struct process_result *result;

	scratch_file("<b>&/notes", "");
	scratch_file("other/notes", "");
	result = shell_run("for f in html junit text; do $MODLAB check --format $f */; done");
	assert_status(result, STATUS_FAILED);
	assert_contains(result->out->str, "<h2>&lt;b&gt;&amp;/");
	assert_contains(result->out->str, " type=\"build-failed\">");
	assert_contains(result->out->str, "0 clean, 2 with findings");
}

/* Each step of init is failed in turn, and nothing may be left over. */
static void test_failing_each_step(void)
{
	const char *source = DATA "steps.c";
	g_autofree char *first = g_strconcat("--params fail=1 ", source, NULL);
	g_autofree char *second = g_strconcat("--params fail=2 ", source, NULL);
	g_autofree char *third = g_strconcat("--params fail=3 ", source, NULL);

	assert_verdict(first, "not-exercised");
	assert_finds(second, "left-proc-entry", "/proc/steps");
	assert_finds(third, "exit-crashes", "kobject_uevent");
}

static void test_device(void)
{
	assert_verdict(DEMO "demo_edu.c", "not-exercised");
	scratch_file("test.sh", "cd /sys/bus/pci/drivers/demo_edu/0*; echo 5 >factorial\n"
				"echo \"got $(cat factorial)\"; exit 3\n");
	assert_finds("--device edu --script test.sh " DEMO "demo_edu.c", "script-fails", "got 120");
}

static void test_script_may_reload(void)
{
	scratch_file("test.sh", "rmmod $MODULE && insmod $MODULE_FILE && rmmod $MODULE\n");
	assert_verdict("--script test.sh " DEMO "hello.c", "clean");
}

static void test_script_interpreter(void)
{
	const struct process_result *result;

	scratch_file("strict.sh", "#!/usr/bin/sh -e\r\necho first\r\nfalse\r\necho last\r\n");
	assert_finds("--script strict.sh " DEMO "hello.c", "script-fails", "first");
	scratch_file("test.py", "#!/usr/bin/env python3\nprint(1)\n");
	result = shell_run("$MODLAB check --script test.py " DEMO "hello.c");
	assert_status(result, STATUS_USAGE);
	assert_contains(result->err->str, "python3");
	assert_status(shell_run("$MODLAB check --script /bin/true " DEMO "hello.c"), STATUS_USAGE);
}

static void test_absent_hardware(void)
{
	g_autoptr(json_t) modules = check(DATA "absent.c", STATUS_OK);

	assert_contains(text_of(json_array_get(modules, 0), "not_exercised"), "EPROBE_DEFER");
	assert_verdict("--params search=1 " DATA "absent.c", "not-exercised");
	assert_finds("--device edu --params search=1 " DATA "absent.c", "no-match",
		     "pci_get_device");
}

static void test_user_pointer(void)
{
	g_autoptr(json_t) modules = check(FAULTY "crashes_in_use_memcpy.c", STATUS_FAILED);
	json_t *finding = only_finding(json_array_get(modules, 0), "crashes-in-use");

	assert_contains(text_of(finding, "fix"), "never with memcpy()");
}

static void test_newest_kernel(void)
{
	g_autoptr(json_t) modules = NULL;

	assert_status(shell_run("mkdir lab && cp " FAULTY "init_returns_positive.c lab/m.c"), 0);
	modules = check(LATEST "lab/m.c", STATUS_FAILED);
	g_assert_true(g_str_has_prefix(text_of(only_finding(json_array_get(modules, 0),
							    "init-returns-positive"),
					       "location"),
				       "lab/m.c:"));
}

static void test_newest_kernel_in_depth(void)
{
	assert_finds(LATEST DATA "nolock.c", "memory-leak", "77 bytes from kmalloc_nolock()");
	assert_finds(LATEST DATA "exists.c", "init-fails", "EBUSY");
}

static void test_refused_load(void)
{
	assert_finds("--params count=many " DEMO "demo_params.c", "load-refused", "count");
}

static void test_bad_usage(void)
{
	assert_status(MODLAB("check"), STATUS_USAGE);
	assert_status(MODLAB("check", "no-such-module.ko"), STATUS_USAGE);
	assert_status(MODLAB("check", scratch_file("text.ko", "text")), STATUS_USAGE);
	assert_status(MODLAB("check", "--script", "missing.sh", "dummy"), STATUS_USAGE);
}

/* With a quarter of a processor, one second's work takes longer than the limit. */
static void test_busy_host(void)
{
	const struct process_result *result =
		shell_run("check() { $MODLAB check --timeout 2 " DATA "slow.c; }\n"
			  "check >/dev/null\n"
			  "taskset -pc $(taskset -pc $$ | grep -o '[0-9]*$') $$ >/dev/null\n"
			  "for i in 1 2 3; do timeout 100 sh -c 'while :; do :; done' & done\n"
			  "trap 'kill $(jobs -p)' EXIT\n"
			  "check");

	assert_status(result, STATUS_OK);
	assert_contains(result->out->str, "1 not exercised");
}

static void test_no_false_alarm(const void *arguments)
{
	assert_verdict(arguments, "clean");
}

/* None needs hardware. */
#define KERNEL_MODULES                                                                             \
	"dummy loop brd nbd null_blk zram tun veth bridge bonding 8021q vxlan ipip sit wireguard " \
	"macvlan team nf_conntrack nf_tables x_tables iptable_filter nf_nat sch_htb cls_u32 "      \
	"tcp_bbr pktgen can vcan tipc ppp_generic af_key vsock ext4 xfs btrfs vfat overlay cuse "  \
	"binfmt_misc nfs dm_crypt raid1 scsi_debug uinput uhid softdog snd_dummy cfg80211 "        \
	"bluetooth mtdram"

/* These build for Debian 12's own kernel. */
static void test_dkms_packages(void)
{
	assert_status(
		shell_run(
			"apt-get download {acpi-call,dm-writeboost,nat-rtsp,v4l2loopback,vpoll}-dkms &&\n"
			"for deb in *.deb; do dpkg-deb -x $deb . || exit; done"),
		0);
	assert_verdict("--kernel distro:6.1 usr/src/*", "clean");
}

/* It happens in one load only, and so could be a cache for all that the watcher knows. */
static void test_kmemleak(void)
{
	scratch_file("test.sh", "echo >/sys/module/lost/parameters/lose\n");
	assert_finds(DEBUG "--script test.sh " DATA "lost.c", "memory-leak", "mempool_create");
}

static void test_wrapped_allocator(void)
{
	assert_finds(DEBUG DATA "wrapped.c", "memory-leak",
		     "11 bytes from kzalloc() in case_init()");
}

/* Enabling a PCI device can take that long there. */
static void test_debug_is_given_longer(void)
{
	assert_verdict(DEBUG "--params nap=16 " DATA "slow.c", "not-exercised");
}

static void add_slow_tests(void)
{
	g_test_add_data_func("/check/faulty/all", "--timeout 5 $TOP/modules/faulty", test_faulty);
	g_test_add_data_func("/check/faulty/6.1",
			     "--kernel distro:6.1 --timeout 5 $TOP/modules/faulty", test_faulty);
	g_test_add_data_func("/check/faulty/latest", LATEST "--timeout 5 $TOP/modules/faulty",
			     test_faulty_with_locations);
	g_test_add_func("/check/latest/in-depth", test_newest_kernel_in_depth);
	g_test_add_data_func("/check/faulty/cfi", "--profile cfi " FAULTY "left_timer.c",
			     test_faulty);
	g_test_add_data_func("/check/faulty/subtle", DATA "subtle", test_faulty);
	g_test_add_data_func("/check/debug/faulty", DEBUG "--timeout 15 $TOP/modules/faulty",
			     test_faulty);
	g_test_add_data_func("/check/debug/unwinding", DEBUG DATA "debug", test_faulty);
	g_test_add_data_func("/check/debug/demo", DEBUG DEMO, test_demo_modules);
	g_test_add_func("/check/debug/kmemleak", test_kmemleak);
	g_test_add_func("/check/debug/is-given-longer", test_debug_is_given_longer);
	g_test_add_func("/check/debug/wrapped-allocator", test_wrapped_allocator);
	g_test_add_data_func("/check/demo/all", DEMO, test_demo_modules);
	g_test_add_data_func("/check/kernel-modules/all", KERNEL_MODULES, test_no_false_alarm);
	g_test_add_func("/check/dkms-packages", test_dkms_packages);
	g_test_add_func("/check/device", test_device);
	g_test_add_func("/check/busy-host", test_busy_host);
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_data_func("/check/faulty/some",
			     FAULTY "{memory_leak,left_timer,left_thread,no_exit}.c",
			     test_faulty_with_locations);
	g_test_add_data_func("/check/unload/while-open", FAULTY "unloads_while_open.c",
			     test_faulty_with_locations);
	g_test_add_func("/check/unload/held-by-open-file", test_held_by_open_file);
	g_test_add_func("/check/unload/held-by-module", test_held_by_module);
	g_test_add_func("/check/unload/held-by-leaked-reference", test_held_by_leaked_reference);
	g_test_add_data_func("/check/kernel-modules/one", "loop", test_no_false_alarm);
	g_test_add_func("/check/source-line", test_source_line);
	g_test_add_func("/check/class", test_class);
	g_test_add_func("/check/own-warnings", test_warnings_stay_with_their_module);
	g_test_add_func("/check/formats", test_formats);
	g_test_add_func("/check/failing-each-step", test_failing_each_step);
	g_test_add_func("/check/script-may-reload", test_script_may_reload);
	g_test_add_func("/check/script-interpreter", test_script_interpreter);
	g_test_add_func("/check/hardware/absent", test_absent_hardware);
	g_test_add_data_func("/check/hardware/given",
			     "--device edu " DATA "faulty_{probe_fails,no_match}.c", test_faulty);
	g_test_add_func("/check/user-pointer", test_user_pointer);
	g_test_add_func("/check/latest/location", test_newest_kernel);
	g_test_add_func("/check/refused-load", test_refused_load);
	g_test_add_func("/check/bad-usage", test_bad_usage);
	if (g_test_slow())
		add_slow_tests();
	return g_test_run();
}
