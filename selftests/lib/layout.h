/* SPDX-License-Identifier: GPL-2.0 */
/* The file names, variables and markers that the test programs and `modlab test` share. */
#ifndef MODLAB_SELFTESTS_LAYOUT_H
#define MODLAB_SELFTESTS_LAYOUT_H

/* The cases COLLECTION/NAME.* are in the program COLLECTION/NAME_test. */
#define PROGRAM_SUFFIX "_test"

/* This folder is next to the collections. It holds the test modules and describes their kernel. */
#define LAYOUT_FIXTURES "fixtures"
#define LAYOUT_CONFIG LAYOUT_FIXTURES "/kernel.config"
#define LAYOUT_RELEASE LAYOUT_FIXTURES "/kernel.release" /* only --install writes it */

/* This variable is set in a guest that was prepared for the cases and will be thrown away. */
#define ENV_GUEST "MODLAB_GUEST"

/* This variable replaces each case's time limit. It is in seconds, and 0 means no limit. */
#define ENV_TIMEOUT "MODLAB_TIMEOUT"

/*
 * This ask-host request returns the time, in milliseconds, for which a busy host has stalled the
 * guest since the test program began.
 */
#define REQUEST_LOST_TIME "lost-time"

/* Exit statuses from kselftest.h. EXIT_XFAIL: a case met a known bug and left modules loaded. */
#define EXIT_XFAIL 2
#define EXIT_ALL_SKIPPED 4

/*
 * Before each case starts, this marker and the case's name are written to the console. After a
 * crash, the last marker tells which case was running.
 */
#define CASE_MARKER "case: "

/* In TAP diagnostics, this prefix comes after the "# " on each line of a case's kernel log. */
#define LOG_PREFIX "kernel: "

/* These mark the lines of the case's own output, and the line with its time in milliseconds. */
#define OUTPUT_PREFIX "| "
#define TIME_PREFIX "ms: "

#endif
