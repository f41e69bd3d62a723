// SPDX-License-Identifier: GPL-2.0
/*
 * A busy host changes neither a guest's clocks nor what a time limit means. The slow test makes 200
 * snapshots of the kernel "lab". $MODLAB_TEST_SNAPSHOTS and $MODLAB_TEST_KERNEL change those.
 */
#include "selftests/host/lib/kbuild.h"

#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

#include "qemu/host/internal.h"
#include "scripts/lib/base/pool.h"
#include "scripts/lib/lab/lab.h"

static constexpr int USUAL_SNAPSHOTS = 200;
static constexpr int LEAST_LOAD = 12;

/* These threads cause the load. Each boots guests until none are left, and then spins. */
static constexpr int WORKERS = 16;

static constexpr int NAP_S = 10;
static constexpr double TOLERANCE = 0.05;

/* If @spins, the child uses all the processor time that it can get. Otherwise it sleeps. */
static GPid start_child(bool spins)
{
	GPid pid = fork();

	g_assert_no_errno(pid);
	if (pid)
		return pid;
	process_die_with_parent(GINT_TO_POINTER(SIGKILL));
	for (;;)
		if (!spins)
			pause();
}

/* Returns which part of a second the stopwatch counts for one of four processes on a processor. */
static double counted_share(bool spins)
{
	GPid pids[] = { start_child(spins), start_child(true), start_child(true),
			start_child(true) };
	gint64 start = g_get_monotonic_time(), last = start;
	struct vm_stopwatch stopwatch = { .cpus = 1 };
	cpu_set_t one_cpu = {};

	CPU_SET(sched_getcpu(), &one_cpu);
	for (size_t i = 0; i < G_N_ELEMENTS(pids); i++)
		g_assert_no_errno(sched_setaffinity(pids[i], sizeof(one_cpu), &one_cpu));
	for (gint64 now; last - start < G_USEC_PER_SEC; last = now) {
		g_usleep((gulong)STOPWATCH_TICK_MS * 1000);
		now = g_get_monotonic_time();
		vm_stopwatch_add(&stopwatch, pids[0], now - last);
	}
	for (size_t i = 0; i < G_N_ELEMENTS(pids); i++) {
		kill(pids[i], SIGKILL);
		waitpid(pids[i], NULL, 0);
	}
	return (double)stopwatch.elapsed_us / (double)(last - start);
}

static void test_stopwatch_leaves_out_waits(void)
{
	double busy, idle;

	if (!g_file_test("/proc/self/schedstat", G_FILE_TEST_EXISTS)) {
		g_test_skip("the host's kernel lacks CONFIG_SCHED_INFO");
		return;
	}
	busy = counted_share(true);
	idle = counted_share(false);
	g_assert_cmpfloat(busy, >, 0);
	g_assert_cmpfloat(busy, <, 0.5);
	g_assert_cmpfloat(idle, >, 0.6);
}

struct experiment {
	const struct kernel *kernel;
	int snapshots;
	atomic_int started;
	atomic_int checked;
	double mean_load;
};

/* A guest's uptime, at a moment between two times on the host's clock. All are in seconds. */
struct uptime {
	double before;
	double value;
	double after;
};

/* A restored guest with a timed sleep in the background. The next guest boots meanwhile. */
struct napping_guest {
	struct vm *vm;
	struct uptime start;
};

/* The caller frees the script's output. */
static char *shell(struct vm *vm, const char *script)
{
	g_autoptr(GError) error = NULL;
	char *out = NULL;

	if (!vm_shell(vm, script, &out, &error))
		g_error("%s", error->message);
	return out;
}

static struct uptime read_uptime(struct vm *vm)
{
	double before = (double)g_get_monotonic_time() / G_USEC_PER_SEC;
	g_autofree char *text = shell(vm, "read up idle </proc/uptime; echo $up");

	return (struct uptime){
		.before = before,
		.value = g_ascii_strtod(text, NULL),
		.after = (double)g_get_monotonic_time() / G_USEC_PER_SEC,
	};
}

/* An option that the kernel ignores makes each snapshot a new one. Every fourth has two CPUs. */
static struct napping_guest start_guest(const struct kernel *kernel, int number)
{
	g_autofree char *unique = g_strdup_printf("modlab.experiment=%d.%d", getpid(), number);
	g_autofree char *nap = g_strdup_printf(
		"mkfifo /tmp/never; (read from x </proc/uptime; read -t %d x <>/tmp/never; "
		"read to x </proc/uptime; echo $from $to >/tmp/nap) >/dev/null 2>&1 &",
		NAP_S);
	const struct options options = { .kernel.jobs = 1, .append = unique };
	const struct guest_request request = { .vm.cpus = number % 4 ? 1 : 2,
					       .without_demo = true };
	g_autoptr(GError) error = NULL;
	g_autoptr(lab) lab = lab_new(kernel, &options, &request, &error);
	struct vm *vm = lab ? lab_boot(lab, &error) : NULL;

	g_assert_no_error(error);
	g_free(shell(vm, nap));
	return (struct napping_guest){ .vm = vm, .start = read_uptime(vm) };
}

static void check_timer(struct vm *vm)
{
	g_autofree char *nap = shell(vm, "until [ -s /tmp/nap ]; do sleep 1; done; cat /tmp/nap");
	char *rest;
	double from = g_ascii_strtod(nap, &rest);
	double slept = g_ascii_strtod(rest, NULL) - from;

	/* The host may take a moment to run a guest whose timer has fired. */
	g_assert_cmpfloat(slept, >=, NAP_S * (1 - TOLERANCE));
	g_assert_cmpfloat(slept, <=, NAP_S * (1 + TOLERANCE) + 1);
}

static void check_clock(struct vm *vm, const struct uptime *start)
{
	struct uptime end = read_uptime(vm);
	double elapsed = end.value - start->value;

	g_assert_cmpfloat(elapsed, >=, (end.before - start->after) * (1 - TOLERANCE));
	g_assert_cmpfloat(elapsed, <=, (end.after - start->before) * (1 + TOLERANCE));
}

/* On x86 a delay loop counts TSC ticks, and each processor stores their rate separately. */
static void check_delay_loops(struct vm *vm)
{
	g_free(shell(vm, "awk '/^cpu MHz/ { mhz = $4 } /^bogomips/ && "
			 "($3 < 1.9 * mhz || $3 > 2.1 * mhz) { exit 1 }' /proc/cpuinfo"));
}

static void finish_guest(struct experiment *experiment, const struct napping_guest *guest)
{
	g_autoptr(GError) error = NULL;
	g_autofree char *name = NULL;

	if (!guest->vm)
		return;
	check_timer(guest->vm);
	check_clock(guest->vm, &guest->start);
	check_delay_loops(guest->vm);
	name = g_path_get_basename(guest->vm->snapshot->path);
	vm_stop(guest->vm);
	/* A child that another worker has just forked can still share the entry's lock. */
	if (!cache_evict("snapshot", name, &error))
		g_assert_no_error(error);
	experiment->checked++;
}

static void check_guests(struct experiment *experiment)
{
	struct napping_guest napping = {};

	for (int number; (number = experiment->started++) < experiment->snapshots;) {
		struct napping_guest next = start_guest(experiment->kernel, number);

		finish_guest(experiment, &napping);
		napping = next;
	}
	finish_guest(experiment, &napping);
	while (experiment->checked < experiment->snapshots)
		;
}

/* Counts the runnable threads, because the load average takes minutes to follow a change. */
static double runnable_threads(void)
{
	g_autofree char *text = fs_read_text("/proc/loadavg", NULL);
	g_auto(GStrv) fields = g_strsplit(text, " ", -1);

	/* This thread is one of them. */
	return g_ascii_strtod(fields[3], NULL) - 1;
}

static void measure_load(struct experiment *experiment)
{
	double sum = 0;
	int samples = 0;

	for (; experiment->checked < experiment->snapshots; samples++) {
		sum += runnable_threads();
		g_usleep(G_USEC_PER_SEC / 4);
	}
	experiment->mean_load = sum / samples;
}

static bool run_thread(size_t task, void *experiment, GError **)
{
	if (task == 0)
		measure_load(experiment);
	else
		check_guests(experiment);
	return true;
}

static void test_snapshots_have_true_clocks(void)
{
	const char *count = g_getenv("MODLAB_TEST_SNAPSHOTS");
	const struct test_kernel which = { .spec = g_getenv("MODLAB_TEST_KERNEL") ?: "lab" };
	struct experiment experiment = {
		.snapshots = count ? (int)g_ascii_strtoll(count, NULL, 10) : USUAL_SNAPSHOTS,
	};
	const struct pool pool = {
		.tasks = 1 + WORKERS, .threads = 1 + WORKERS, .run = run_thread, .data = &experiment
	};
	g_autoptr(kernel) kernel = NULL;

	if (skip_slow())
		return;
	g_assert_cmpint(experiment.snapshots, >, 0);
	experiment.kernel = kernel = test_kernel_open(&which);
	g_assert_true(pool_run(&pool, NULL));
	g_test_message("%d snapshots had true clocks, at a mean load of %.1f", experiment.snapshots,
		       experiment.mean_load);
	g_assert_cmpfloat(experiment.mean_load, >=, LEAST_LOAD);
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/busy-host/stopwatch", test_stopwatch_leaves_out_waits);
	g_test_add_func("/busy-host/snapshots", test_snapshots_have_true_clocks);
	return g_test_run();
}
