// SPDX-License-Identifier: GPL-2.0
/* explain --log. */
#include <errno.h>

#include "scripts/tools/explain/explain.h"
#include "scripts/tools/explain/log_patterns.h"
#include "selftests/host/lib/testing.h"

/* Each row is the cause's id, the module's name or "-", and a line. */
static char **read_rows(void)
{
	g_autofree char *path = fs_data_path("selftests/host/data/explain/lines.tsv");
	g_autofree char *text = NULL;

	g_assert_true(g_file_get_contents(path, &text, NULL, NULL));
	return g_strsplit(g_strchomp(text), "\n", -1);
}

/* "MODULE: ID ID; MODULE: ID", with a "?" after each warning. */
static char *summarise(const char *log)
{
	g_autoptr(GPtrArray) verdicts = explain_log(log, strlen(log));
	GString *summary = g_string_new(NULL);

	for (unsigned int i = 0; i < verdicts->len; i++) {
		const struct verdict *verdict = verdicts->pdata[i];

		g_string_append_printf(summary, "%s%s:", i ? "; " : "", verdict->name ?: "-");
		for (unsigned int j = 0; j < verdict->causes->len; j++) {
			const struct cause *cause = verdict->causes->pdata[j];

			g_string_append_printf(summary, " %s%s", cause->diagnostic->id,
					       cause->severity == SEVERITY_WARNING ? "?" : "");
		}
	}
	return g_string_free(summary, FALSE);
}

static void assert_summary(const char *log, const char *wanted)
{
	g_autofree char *summary = summarise(log);

	g_assert_cmpstr(summary, ==, wanted);
}

static void test_every_line(void)
{
	g_auto(GStrv) rows = read_rows();

	for (char **row = rows; *row; row++) {
		g_auto(GStrv) fields = g_strsplit(*row, "\t", 3);
		g_autofree char *wanted = g_strconcat(fields[1], ": ", fields[0], NULL);
		g_autofree char *summary = summarise(fields[2]);

		g_assert_cmpstr(g_strchomp(g_strdelimit(summary, "?", ' ')), ==, wanted);
	}
}

static void test_every_pattern_has_a_line(void)
{
	g_auto(GStrv) rows = read_rows();

	for (size_t i = 0; i < explain_log_pattern_count; i++) {
		const struct log_pattern *pattern = &explain_log_patterns[i];
		bool found = false;

		for (char **row = rows; *row && !found; row++)
			found = g_str_has_prefix(*row, explain_cause_types[pattern->cause].id) &&
				strstr(*row, pattern->clue) &&
				g_regex_match_simple(pattern->regex, *row, G_REGEX_RAW, 0);
		if (!found)
			g_test_fail_printf("no line for %s", pattern->regex);
	}
}

static void test_lines_are_joined(void)
{
	assert_summary(
		"insmod: ERROR: could not insert module a.ko: Invalid parameters\n"
		"[ 1.0] a: no symbol version for add\n[ 1.0] a: Unknown symbol add (err -22)\n"
		"[ 2.0] b: Unknown symbol add (err -2)\n",
		"a: crc-missing; b: unknown-symbol");
	assert_summary("Lockdown: insmod: unsigned module loading is restricted; see man\n"
		       "insmod: ERROR: could not insert module hello.ko: Operation not permitted\n",
		       "hello: lockdown");
	assert_summary("Loading of unsigned module is rejected\n"
		       "modprobe: ERROR: could not insert 'a': Key was rejected by service\n"
		       "Loading of module with unavailable key is rejected\n"
		       "modprobe: ERROR: could not insert 'b': Key was rejected by service\n",
		       "a: signature-required; b: signature-untrusted");
}

static void test_other_lines_are_not_blamed(void)
{
	assert_summary("Direct firmware load for regulatory.db failed with error -2\n"
		       "insmod: ERROR: could not insert module a.ko: Unknown error 517\n",
		       "-: firmware?; a: init-failed");
	assert_summary("Kernel module BTF mismatch detected, BTF debug info may be unavailable\n"
		       "insmod: ERROR: could not insert module a.ko: Invalid parameters\n",
		       "-: btf?; a: unexplained");
}

static void test_each_try_is_explained(void)
{
	assert_summary("a: Unknown symbol add (err -2)\n"
		       "insmod: ERROR: could not insert module a.ko: Unknown symbol in module\n"
		       "insmod: ERROR: could not insert module a.ko: File exists\n",
		       "a: already-loaded unknown-symbol");
	assert_summary("a: `9' invalid for parameter `count'\n"
		       "insmod: ERROR: could not insert module a.ko: Device or resource busy\n",
		       "a: parameter-invalid");
}

static void assert_outcome(const char *log, enum loads loads, int errno_value)
{
	g_autoptr(GPtrArray) verdicts = explain_log(log, strlen(log));
	const struct verdict *verdict = verdicts->pdata[0];

	g_assert_cmpint(verdict->loads, ==, loads);
	g_assert_cmpint(verdict->errno_value, ==, errno_value);
}

static void test_errno_of_init(void)
{
	assert_outcome("insmod: can't insert 'a.ko': No such device or address", LOADS_NO, ENXIO);
	assert_outcome("insmod: can't insert 'a.ko': Input/output error  \r\n", LOADS_NO, EIO);
}

static void test_refused_unload_is_no_failed_load(void)
{
	assert_outcome("rmmod: ERROR: could not remove module a: Operation not permitted",
		       LOADS_UNKNOWN, EPERM);
}

static void test_line_ends_and_typography(void)
{
	assert_summary("a: Unknown symbol x (err -2)\rb: Unknown symbol y (err -2)\r",
		       "a: unknown-symbol; b: unknown-symbol");
	assert_summary("a:\u00a0version magic \u20186.1 SMP\u2019 should be \u20186.2 SMP\u2019\n"
		       "modprobe: ERROR: could not insert \u2018a\u2019: Exec format error\n",
		       "a: vermagic");
}

static void test_busybox_retry_is_no_failure(void)
{
	assert_summary("[ 1.0] Invalid ELF header magic: != \177ELF\n", "-: not-a-module?");
	assert_summary("Invalid ELF header magic: != ELF\n"
		       "insmod: can't insert 'a.ko.zst': invalid module format\n",
		       "a: not-a-module");
}

/* Upstream's check_version() logs this line and then accepts the symbol. Debian's refuses it. */
static void test_missing_crc_needs_a_second_line(void)
{
	assert_outcome("a: no symbol version for add\n", LOADS_UNKNOWN, 0);
	assert_outcome("a: no symbol version for module_layout\n", LOADS_UNKNOWN, 0);
	assert_outcome("a: no symbol version for add\na: Unknown symbol add (err -22)\n", LOADS_NO,
		       EINVAL);
	assert_outcome("a: no symbol version for module_layout\n"
		       "insmod: ERROR: could not insert module a.ko: Invalid module format\n",
		       LOADS_NO, ENOEXEC);
	assert_summary("a: no symbol version for add\n"
		       "insmod: ERROR: could not insert module a.ko: No such device\n",
		       "a: init-failed crc-missing?");
}

/* Whatever is spliced together, every cause has a message and a fix. */
static void test_random_splices(void)
{
	g_auto(GStrv) rows = read_rows();

	for (int round = 0; round < 300; round++) {
		g_autoptr(GString) log = g_string_new(NULL);
		g_autoptr(GPtrArray) verdicts = NULL;

		for (int piece = 0; piece < 8; piece++) {
			const char *row = rows[g_test_rand_int_range(0, (int)g_strv_length(rows))];

			g_string_append(log, row + g_test_rand_int_range(0, (int)strlen(row) / 2));
			g_string_append_c(log, g_test_rand_bit() ? '\n' : (char)g_test_rand_int());
		}
		verdicts = explain_log(log->str, log->len);
		for (unsigned int i = 0; i < verdicts->len; i++) {
			const struct verdict *verdict = verdicts->pdata[i];
			const struct cause *cause = verdict->causes->pdata[0];

			g_assert_true(cause->diagnostic->evidence.count && *cause->diagnostic->fix);
		}
	}
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/explain/log/every-line", test_every_line);
	g_test_add_func("/explain/log/every-pattern-has-a-line", test_every_pattern_has_a_line);
	g_test_add_func("/explain/log/lines-are-joined", test_lines_are_joined);
	g_test_add_func("/explain/log/other-lines-are-not-blamed", test_other_lines_are_not_blamed);
	g_test_add_func("/explain/log/each-try-is-explained", test_each_try_is_explained);
	g_test_add_func("/explain/log/errno-of-init", test_errno_of_init);
	g_test_add_func("/explain/log/refused-unload-is-no-failed-load",
			test_refused_unload_is_no_failed_load);
	g_test_add_func("/explain/log/line-ends-and-typography", test_line_ends_and_typography);
	g_test_add_func("/explain/log/busybox-retry-is-no-failure",
			test_busybox_retry_is_no_failure);
	g_test_add_func("/explain/log/missing-crc-needs-a-second-line",
			test_missing_crc_needs_a_second_line);
	g_test_add_func("/explain/log/random-splices", test_random_splices);
	return g_test_run();
}
