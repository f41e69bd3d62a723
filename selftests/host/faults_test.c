// SPDX-License-Identifier: GPL-2.0
/* Trouble on the host ends in a clear message, the right status and a cache that still works. */
#include "selftests/host/lib/testing.h"

#include <sys/stat.h>

#include "qemu/guest/agent/protocol.h"

/*
 * `lab ARG...` is `modlab run` with the usual cache but for its snapshots and verdicts on KVM,
 * which are the test's own. ${mounts[@]} are more options for bubblewrap. QEMU is reached through
 * a script, which logs its arguments; under "KVM" it starts a machine that never runs.
 */
static const char prelude[] =
	"set -e; cache=${XDG_CACHE_HOME:-$HOME/.cache}/modlab\n"
	"mkdir -p bin snapshot no-kvm \"$cache\"/{snapshot,no-kvm}; : >qemu.log\n"
	"cat >bin/qemu-system-x86_64 <<EOF\n"
	"#!/bin/bash\n"
	"echo \"\\$*\" >>'$PWD/qemu.log'\n"
	"[[ \\$* != *'-accel kvm'* ]] || { set -- \"\\${@/#kvm/tcg}\"; "
	"set -- \"\\${@/#host/qemu64}\" -S; }\n"
	"exec $(command -v qemu-system-x86_64) \"\\$@\"\n"
	"EOF\n"
	"chmod +x bin/*; PATH=$PWD/bin:$PATH\n"
	"inside() { bwrap --die-with-parent --dev-bind / / --bind snapshot \"$cache/snapshot\" "
	"--bind no-kvm \"$cache/no-kvm\" \"${mounts[@]}\" \"$@\"; }\n"
	"lab() { inside \"$MODLAB\" run --kernel lab \"$@\"; }\n"
	"boots() { grep -c -- -kernel qemu.log; }\n";

static const struct process_result *with_own_snapshots(const char *script)
{
	g_autofree char *whole = g_strconcat(prelude, script, NULL);

	return shell_run(whole);
}

static void expect_output(const char *script, const char *output)
{
	const struct process_result *result = with_own_snapshots(script);

	assert_status(result, 0);
	g_assert_cmpstr(result->out->str, ==, output);
}

static void test_damaged_snapshot(void)
{
	expect_output("lab true; lab true; boots\n"
		      "truncate -s 1M snapshot/*/ram; lab true; boots\n"
		      /* Damage that leaves size and time alone. */
		      "for f in snapshot/*/state; do touch -r $f time; "
		      "dd if=/dev/zero of=$f bs=1k seek=1 count=64 conv=notrunc status=none; "
		      "touch -r time $f; done; lab echo fine; boots\n",
		      "1\n2\nfine\n3\n");
}

static void test_qemu_upgraded(void)
{
	expect_output("lab true; echo '# newer' >>bin/qemu*; lab echo fine; lab true; boots\n",
		      "fine\n2\n");
}

/* As if the kernel had taken its TSC for one of 180 MHz, in the boots that @condition picks. */
#define WITH_FAST_CLOCK_IF(condition)                                         \
	"sed -i '$i " condition " && set -- \"${@/tsc=reliable/tsc=reliable " \
	"tsc_early_khz=180705}\"' bin/qemu*\n"

static void test_wrong_clock_is_not_kept(void)
{
	expect_output(
		WITH_FAST_CLOCK_IF(
			"mkdir first 2>/dev/null") "lab true 2>said; grep -c 'clock ran at' said; boots\n"
						   "lab sh -c 'dmesg | grep -q 180705 || echo fine'; boots\n",
		"1\n2\nfine\n2\n");
}

static void test_clock_always_wrong(void)
{
	const struct process_result *result = with_own_snapshots(WITH_FAST_CLOCK_IF(
		"true") "lab echo ran || echo status $?; find snapshot -name state");

	assert_status(result, 0);
	g_assert_cmpstr(result->out->str, ==, "status 125\n");
	assert_contains(result->err->str, "in the last one, the guest's clock ran at");
}

/* The edit keeps the file's size and time, so that only its content can give it away. */
static void test_snapshot_from_another_host(void)
{
	expect_output("lab true; for f in snapshot/*/tsc_khz; do touch -r $f time; "
		      "printf 0 1<>$f; touch -r time $f; done\n"
		      "lab true 2>said; grep -c 'made for a TSC of' said; lab true; boots\n",
		      "1\n2\n");
}

static void test_killed_while_making_snapshot(void)
{
	expect_output("set -m; lab true & until [ -s qemu.log ]; do sleep 0.01; done\n"
		      "kill -KILL -$!; wait || true; lab echo fine; boots\n",
		      "fine\n2\n");
}

/* The next run finds the snapshot, and nothing of the killed guest in it. */
static void test_killed_while_running(void)
{
	expect_output("mkfifo up; lab sh -c 'touch /mark; echo up; sleep 1000' >up & read -r <up\n"
		      "child() { cut -d' ' -f1 /proc/$1/task/$1/children; }\n"
		      "kill -KILL $(child $(child $!)); wait $! || echo status $?\n"
		      "lab sh -c 'test -e /mark || echo fine'; boots\n",
		      "status 137\nfine\n1\n");
}

/* While a command runs, QEMU's script has @frame written to the link, as if by the guest. */
static void expect_garbled(const void *frame, size_t size)
{
	const struct process_result *result;

	g_assert_true(g_file_set_contents(scratch_path("frame"), frame, (gssize)size, NULL));
	scratch_file("hook", "[[ $* =~ id=link,fd=([0-9]+) ]]\n"
			     "timeout 60 cat \"$HERE\"/{go,frame} >&${BASH_REMATCH[1]} &\n");
	result = with_own_snapshots(
		"sed -i '2i [ -z \"$HERE\" ] || . \"$HERE/hook\"' bin/qemu*; lab true; mkfifo up go\n"
		"HERE=$PWD lab sh -c 'echo up; sleep 60' >up & read -r <up; : >go\n"
		"wait $! || echo status $?; lab echo fine; boots\n");
	assert_status(result, 0);
	g_assert_cmpstr(result->out->str, ==, "status 1\nfine\n1\n");
	assert_contains(result->err->str, "the guest sent a malformed reply");
}

static void test_malformed_reply(void)
{
	const struct frame_header endless = { .type = FRAME_STDOUT, .size = UINT32_MAX };

	expect_garbled(&endless, sizeof(endless));
}

static void test_forged_reply(void)
{
	const struct {
		struct frame_header header;
		struct frame_exit success;
	} frame = { .header = { .type = FRAME_EXIT, .size = sizeof(frame.success) } };

	expect_garbled(&frame, sizeof(frame));
}

static void test_reply_names_a_host_path(void)
{
	struct {
		struct frame_header header;
		uint32_t mode;
		char path[1020];
	} frame = { .header = { .type = FRAME_FILE, .size = 1024 }, .mode = S_IFREG | 0644 };

	g_strlcpy(frame.path, scratch_path("planted"), sizeof(frame.path));
	expect_garbled(&frame, sizeof(frame));
	g_assert_false(g_file_test(frame.path, G_FILE_TEST_EXISTS));
}

static void test_concurrent_runs_share_one_boot(void)
{
	expect_output("for i in $(seq 16); do lab echo ran & done | grep -c ran; boots\n",
		      "16\n1\n");
}

static void test_full_disk(void)
{
	const struct process_result *result;

	scratch_file("steps", "lab() { \"$MODLAB\" run --kernel lab \"$@\"; }\n"
			      "fallocate -l 128M \"$1/ballast\"; lab --cold true\n"
			      "lab true || echo status $?; rm \"$1/ballast\"; lab echo fine\n");
	result = with_own_snapshots("mounts=(--size $((600 << 20)) --tmpfs \"$cache/snapshot\")\n"
				    "inside bash -e steps \"$cache/snapshot\"");
	assert_status(result, 0);
	g_assert_cmpstr(result->out->str, ==, "status 125\nfine\n");
	assert_contains(result->err->str, "no space left for a snapshot");
	assert_contains(result->err->str, "modlab kernel prune");
}

static void test_read_only_cache(void)
{
	const struct process_result *result = with_own_snapshots(
		"mounts=(--ro-bind \"$cache\" \"$cache\"); lab true || echo status $?\n"
		"mounts=(); lab echo fine");

	assert_status(result, 0);
	g_assert_cmpstr(result->out->str, ==, "status 125\nfine\n");
	assert_contains(result->err->str, "Read-only file system");
	assert_contains(result->err->str, "XDG_CACHE_HOME");
}

static void test_qemu_missing_or_broken(void)
{
	const struct process_result *result = shell_run(
		"mkdir all; ln -s /usr/bin/* all; rm all/qemu*; PATH=$PWD/all \"$MODLAB\" run true");

	assert_status(result, 125);
	assert_contains(result->err->str, "is not installed");

	result = with_own_snapshots(
		"printf '#!/bin/sh\\necho no such machine >&2; exit 3' >bin/qemu*; lab true");
	assert_status(result, 125);
	assert_contains(result->err->str, "QEMU died (status 3)\nno such machine");
}

/* Two runs must say @reason once, and have tried KVM @attempts times. */
static void expect_emulation(const char *mounts, const char *reason, const char *attempts)
{
	g_autofree char *script = g_strdup_printf(
		"echo 'flags : fpu vmx' >cpuinfo; echo 'flags : fpu' >plain; touch kvm; chmod 0 kvm\n"
		"mounts=(--dev /dev %s); { lab true; lab true; } 2>said\n"
		"grep -c '%s.*emulated' said; grep -c 'accel kvm' qemu.log || true\n",
		mounts, reason);
	g_autofree char *output = g_strconcat("1\n", attempts, "\n", NULL);

	expect_output(script, output);
}

static void test_kvm_absent(void)
{
	const struct process_result *result;

	expect_emulation("", "is absent", "0");
	result = with_own_snapshots("mounts=(--dev /dev); lab --accel kvm true");
	assert_status(result, 125);
	assert_contains(result->err->str, "cannot use KVM: /dev/kvm is absent");
}

static void test_kvm_forbidden(void)
{
	expect_emulation("--cap-drop ALL --bind kvm /dev/kvm", "may not use", "0");
}

static void test_kvm_without_cpu_support(void)
{
	expect_emulation("--dev-bind /dev/null /dev/kvm --bind plain /proc/cpuinfo",
			 "no virtualisation", "0");
}

static void test_kvm_never_boots(void)
{
	expect_emulation("--dev-bind /dev/null /dev/kvm --bind cpuinfo /proc/cpuinfo",
			 "no guest boots with KVM", "1");
}

/* From nothing, under an awkward path, with a prune every second. */
static void test_stampede_on_empty_cache(void)
{
	const struct process_result *result = shell_run(
		"export XDG_CACHE_HOME=\"$PWD/my cache,1\"\n"
		"until [ -e done ]; do \"$MODLAB\" kernel prune >&2 || echo bad; sleep 1; done &\n"
		"for i in $(seq 16); do \"$MODLAB\" run -- modprobe hello && echo ran & done | "
		"grep -c ran; touch done; wait; \"$MODLAB\" run -- echo fine\n"
		"rm -r \"$(\"$MODLAB\" kernel path image | grep -o '^/var/tmp/modlab-[^/]*')\"\n");

	assert_status(result, 0);
	if (!g_str_equal(result->out->str, "16\nfine\n"))
		g_error("%s%s", result->out->str, result->err->str);
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/faults/damaged-snapshot", test_damaged_snapshot);
	g_test_add_func("/faults/qemu-upgraded", test_qemu_upgraded);
	g_test_add_func("/faults/wrong-clock-is-not-kept", test_wrong_clock_is_not_kept);
	g_test_add_func("/faults/clock-always-wrong", test_clock_always_wrong);
	g_test_add_func("/faults/snapshot-from-another-host", test_snapshot_from_another_host);
	g_test_add_func("/faults/killed-while-making-snapshot", test_killed_while_making_snapshot);
	g_test_add_func("/faults/killed-while-running", test_killed_while_running);
	g_test_add_func("/faults/malformed-reply", test_malformed_reply);
	g_test_add_func("/faults/forged-reply", test_forged_reply);
	g_test_add_func("/faults/reply-names-a-host-path", test_reply_names_a_host_path);
	g_test_add_func("/faults/concurrent-runs", test_concurrent_runs_share_one_boot);
	g_test_add_func("/faults/full-disk", test_full_disk);
	g_test_add_func("/faults/read-only-cache", test_read_only_cache);
	g_test_add_func("/faults/qemu-missing-or-broken", test_qemu_missing_or_broken);
	g_test_add_func("/faults/kvm-absent", test_kvm_absent);
	g_test_add_func("/faults/kvm-forbidden", test_kvm_forbidden);
	g_test_add_func("/faults/kvm-without-cpu-support", test_kvm_without_cpu_support);
	g_test_add_func("/faults/kvm-never-boots", test_kvm_never_boots);
	if (g_test_slow())
		g_test_add_func("/faults/stampede-on-empty-cache", test_stampede_on_empty_cache);
	return g_test_run();
}
