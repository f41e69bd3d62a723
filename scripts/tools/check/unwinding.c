// SPDX-License-Identifier: GPL-2.0
/*
 * Testing init's error paths. The kernel fails the nth allocation of a task, but how often the slab
 * allocator needs a page differs from load to load. Counted together, some would never be the nth.
 */
#include "scripts/tools/check/leftovers.h"
#include "scripts/tools/check/run.h"

#define MAX_INJECTIONS 250

/* kmemleak allocates a record for each object, and those would be failed in turn too. */
#define PROLOGUE "cd /sys/kernel/debug; [ ! -e kmemleak ] || echo off >kmemleak; "

static const struct pass {
	const char *option;
	const char *noun;
	const char *script; /* keeps the other kind out of the count */
	bool is_noisy; /* a failure that init survives may have been the slab allocator's */
} passes[] = {
	{ .option = "FAILSLAB",
	  .noun = "allocation",
	  .script = "[ ! -e fail_page_alloc ] || echo 99 >fail_page_alloc/min-order" },
	{ .option = "FAIL_PAGE_ALLOC",
	  .noun = "page allocation",
	  .script = "[ ! -e failslab ] || echo 1 >failslab/cache-filter",
	  .is_noisy = true },
};

/* Says, in each finding from @first on, which failure has brought it out. */
static void credit_injection(struct run *run, guint first, const struct pass *pass,
			     unsigned int nth, const char *place)
{
	g_autofree char *where = place ? check_subject_describe(run->subject, place) : NULL;

	for (guint i = first; i < check_run_count_findings(run); i++) {
		struct finding *finding = run->subject->result->findings->pdata[i];
		g_autofree char *message = finding->message;

		finding->message = g_strdup_printf("if %s %u of init fails%s%s, %s", pass->noun,
						   nth, where ? ", in " : "", where ?: "", message);
	}
}

/* With the module parked after such a failure: fails it again while a leak may be building up. */
static bool repeat_failure(struct run *run, unsigned int nth)
{
	for (unsigned int loads = 1;; loads++) {
		enum load outcome;

		if (!check_run_settle(run, true, loads))
			return false;
		if (!check_run_is_suspicious(run, true, loads))
			return true;
		if (loads == LOADS_FOR_A_LEAK)
			break;
		outcome = check_run_release(run) ? check_run_load(run, STAGE_INIT, nth) : LOAD_LOST;
		if (outcome != LOAD_FAILED)
			return outcome == LOAD_DONE && check_run_unload(run);
	}
	check_leaks_judge(run->subject, run->session.facts, LOADS_FOR_A_LEAK, NULL);
	return true;
}

/* Returns whether there was an @nth allocation, and the module has coped with its failure. */
static bool fail_allocation(struct run *run, const struct pass *pass, unsigned int nth,
			    bool *missed)
{
	guint before = check_run_count_findings(run);
	enum load outcome = check_run_load(run, STAGE_INIT, nth);
	const struct fact *denied = facts_first(run->session.facts, "denied");
	g_autofree char *place = denied ? g_strdup(denied->place) : NULL;
	bool sound;

	if (outcome != LOAD_LOST && !facts_first(run->session.facts, "injected"))
		return false;
	*missed = pass->is_noisy && outcome == LOAD_DONE;
	sound = (outcome == LOAD_FAILED ||
		 (outcome == LOAD_DONE && check_run_use(run) && check_run_unload(run))) &&
		check_run_survey(run, true);
	if (sound && outcome == LOAD_FAILED && check_run_count_findings(run) == before)
		sound = repeat_failure(run, nth);
	sound = sound && check_run_release(run);
	credit_injection(run, before, pass, nth, place);
	return sound && check_run_count_findings(run) == before;
}

static void run_pass(struct run *run, const struct pass *pass)
{
	g_autofree char *script = g_strconcat(PROLOGUE, pass->script, NULL);
	unsigned int nth = 1;
	bool repeated = false;
	bool missed;

	if (!check_run_start(run, LIFE_WATCHED) ||
	    !vm_shell(run->session.vm, script, NULL, &run->session.error))
		return;
	for (; nth <= MAX_INJECTIONS; nth += !repeated) {
		if (!fail_allocation(run, pass, nth, &missed))
			return;
		repeated = missed && !repeated;
	}
	check_result_note(run->subject->result,
			  "only the first " G_STRINGIFY(
				  MAX_INJECTIONS) " allocations of init were failed");
}

void check_run_fail_allocations(struct run *run)
{
	const struct kernel *kernel = run->subject->kernel;
	guint before = check_run_count_findings(run);

	/* A leak that is known would be found again in each round. */
	if (!kernel_option(kernel, "FAULT_INJECTION_DEBUG_FS") ||
	    check_result_find(run->subject->result, BUG_MEMORY_LEAK))
		return;
	run->session.injecting = true;
	for (size_t i = 0; i < G_N_ELEMENTS(passes); i++)
		if (kernel_option(kernel, passes[i].option) && !run->session.error &&
		    check_run_count_findings(run) == before)
			run_pass(run, &passes[i]);
}
