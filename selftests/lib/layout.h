/* SPDX-License-Identifier: GPL-2.0 */
/* What the test programs and `modlab test` agree on, besides TAP and struct needs. */
#ifndef MODLAB_SELFTESTS_LAYOUT_H
#define MODLAB_SELFTESTS_LAYOUT_H

/* The program of the cases COLLECTION/NAME.* is called NAME and this. */
#define PROGRAM_SUFFIX "_test"

/* Beside the collections' folders: the files of the sets, and the kernel they were built for. */
#define LAYOUT_FIXTURES "fixtures"
#define LAYOUT_CONFIG LAYOUT_FIXTURES "/kernel.config"
#define LAYOUT_RELEASE LAYOUT_FIXTURES "/kernel.release" /* in an installed tree only */

/* Set in a guest that will be thrown away, and that was made to meet the cases' needs. */
#define ENV_GUEST "MODLAB_GUEST"

/* Seconds that replace each case's time limit; 0 for none. */
#define ENV_TIMEOUT "MODLAB_TIMEOUT"

/* Asks the host for how many milliseconds it has kept the guest waiting since the program began. */
#define REQUEST_LOST_TIME "lost-time"

/* Exit statuses, as in kselftest.h. With the first, a known bug has left the kernel spoilt. */
#define EXIT_XFAIL 2
#define EXIT_ALL_SKIPPED 4

/* Goes to the console, with its name, before a case starts: the last one there met the crash. */
#define CASE_MARKER "case: "

/* Starts each line of a case's kernel log among its diagnostics, after the "# ". */
#define LOG_PREFIX "kernel: "

/* The same for the case's own output, and for its time in milliseconds. */
#define OUTPUT_PREFIX "| "
#define TIME_PREFIX "ms: "

#endif
