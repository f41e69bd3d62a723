// SPDX-License-Identifier: GPL-2.0
/*
 * Tests the error paths of init, by having the kernel fail the nth allocation of the loading task.
 * Slab and page allocations are failed in separate passes. The number of pages that the slab
 * allocator takes differs between loads, so a shared count would skip some allocations.
 */
#include "scripts/tools/check/leftovers.h"
#include "scripts/tools/check/run.h"

#define MAX_INJECTIONS 250
#define LIMIT_NOTE \
	"fault injection covered only the first " G_STRINGIFY(MAX_INJECTIONS) " allocations of init"

/* Turn kmemleak off, because the records that it allocates would be counted too. */
#define PROLOGUE "cd /sys/kernel/debug; [ ! -e kmemleak ] || echo off >kmemleak; "

static const struct injection_pass {
	const char *option;
	const char *noun;
	const char *script; /* excludes the other kind of allocation from the count */
	bool can_be_absorbed; /* if init succeeds, the slab allocator may have absorbed the failure */
} passes[] = {
	{ .option = "FAILSLAB",
	  .noun = "allocation",
	  .script = "[ ! -e fail_page_alloc ] || echo 99 >fail_page_alloc/min-order" },
	{ .option = "FAIL_PAGE_ALLOC",
	  .noun = "page allocation",
	  .script = "[ ! -e failslab ] || echo 1 >failslab/cache-filter",
	  .can_be_absorbed = true },
};

static guint count_findings(const struct check_run *run)
{
	return run->tested->result->findings->len;
}

/* Adds to each finding, from number @first on, which injected failure has caused it. */
static void mention_injection(struct check_run *run, guint first, const struct injection_pass *pass,
			      unsigned int nth, const char *place)
{
	g_autofree char *where = place ? check_place_describe(run->tested, place) : NULL;

	for (guint i = first; i < count_findings(run); i++) {
		struct diagnostic *finding = run->tested->result->findings->pdata[i];
		g_autofree char *message = finding->message;

		finding->message = g_strdup_printf("if %s %u of init fails%s%s, %s", pass->noun,
						   nth, where ? ", in " : "", where ?: "", message);
	}
}

/* The module is parked after a failed init. Repeats that failure while a leak is suspected. */
static bool repeat_failure(struct check_run *run, unsigned int nth)
{
	for (unsigned int loads = 1;; loads++) {
		enum load_outcome outcome;

		if (!check_run_settle(run, loads))
			return false;
		if (!check_run_is_suspicious(run, loads))
			return true;
		if (loads == LOADS_FOR_A_LEAK)
			break;
		outcome = check_run_release(run) ? check_run_load(run, PHASE_INIT, nth) :
						   LOAD_ABORTED;
		if (outcome != LOAD_INIT_FAILED)
			return outcome == LOAD_SUCCEEDED && check_run_unload(run);
	}
	check_leaks_judge(run->tested, run->runner.facts, LOADS_FOR_A_LEAK, NULL);
	return true;
}

/* Returns whether there was an @nth allocation, and the module has coped with its failure. */
static bool fail_allocation(struct check_run *run, const struct injection_pass *pass,
			    unsigned int nth, bool *absorbed)
{
	guint before = count_findings(run);
	enum load_outcome outcome = check_run_load(run, PHASE_INIT, nth);
	const struct fact *denied = check_facts_first(run->runner.facts, "denied");
	g_autofree char *place = denied ? g_strdup(denied->place) : NULL;
	bool can_go_on;

	if (outcome != LOAD_ABORTED && !check_facts_first(run->runner.facts, "injected"))
		return false;
	*absorbed = pass->can_be_absorbed && outcome == LOAD_SUCCEEDED;
	if (outcome == LOAD_SUCCEEDED)
		can_go_on = check_run_sequence(run, check_run_use, check_run_unload,
					       check_run_survey_with_leaks);
	else
		can_go_on = outcome == LOAD_INIT_FAILED && check_run_survey_with_leaks(run);
	if (can_go_on && outcome == LOAD_INIT_FAILED && count_findings(run) == before)
		can_go_on = repeat_failure(run, nth);
	if (can_go_on)
		can_go_on = check_run_release(run);
	mention_injection(run, before, pass, nth, place);
	return can_go_on && count_findings(run) == before;
}

static void run_pass(struct check_run *run, const struct injection_pass *pass)
{
	g_autofree char *script = g_strconcat(PROLOGUE, pass->script, NULL);
	unsigned int nth = 1;
	bool repeated = false;
	bool absorbed;

	if (!check_run_start(run, GUEST_WATCHED))
		return;
	if (!vm_shell(run->runner.vm, script, NULL, &run->runner.error))
		return;
	for (; nth <= MAX_INJECTIONS; nth += !repeated) {
		if (!fail_allocation(run, pass, nth, &absorbed))
			return;
		/* A failure that never reached init is injected once more. */
		repeated = absorbed && !repeated;
	}
	check_result_note(run->tested->result, LIMIT_NOTE);
}

void check_run_fail_allocations(struct check_run *run)
{
	const struct kernel *kernel = run->tested->kernel;
	guint before = count_findings(run);

	/* A leak that has been found already would be found again after every injected failure. */
	if (!kernel_option(kernel, "FAULT_INJECTION_DEBUG_FS") ||
	    check_result_find(run->tested->result, BUG_MEMORY_LEAK))
		return;
	run->runner.injecting = true;
	for (size_t i = 0; i < G_N_ELEMENTS(passes); i++)
		if (kernel_option(kernel, passes[i].option) && !run->runner.error &&
		    count_findings(run) == before)
			run_pass(run, &passes[i]);
}
