// SPDX-License-Identifier: GPL-2.0
/* The loader suite's tables agree with each other, and the planted faults with the kernel. */
#include "scripts/tools/fixtures/fixtures.h"
#include "selftests/host/lib/testing.h"

static void test_names_are_unique(void)
{
	g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);

	for (const struct fixture *const *row = fixtures_all(); *row; row++)
		if (!g_hash_table_add(names, (char *)(*row)->name))
			g_test_fail_printf("%s is defined twice", (*row)->name);
	for (const struct fixture *const *row = fixtures_all(); *row; row++)
		if ((*row)->after && !g_hash_table_contains(names, (*row)->after))
			g_test_fail_printf("%s follows an unknown fixture", (*row)->name);
}

static void test_each_is_used(void)
{
	const struct process_result *words =
		shell_run("echo; cat \"$TOP\"/selftests/loader/*.[ch] | grep -o '\\w*' | sort -u");

	assert_status(words, 0);

	/* A case loads the provider of its fixture too, and may paste that name together. */
	for (const struct fixture *const *row = fixtures_all(); *row; row++)
		if ((*row)->after)
			g_string_append_printf(words->out, "%s\n", (*row)->after);

	for (const struct fixture *const *row = fixtures_all(); *row; row++) {
		g_autofree char *line = g_strdup_printf("\n%s\n", (*row)->name);

		if (!strstr(words->out->str, line))
			g_test_fail_printf("no case loads %s", (*row)->name);
	}
}

static GBytes *read_fixture(const struct cache_entry *folder, const char *name)
{
	g_autofree char *path = g_strdup_printf("%s/%s.ko", folder->path, name);
	char *data;
	size_t size;

	return g_file_get_contents(path, &data, &size, NULL) ? g_bytes_new_take(data, size) : NULL;
}

/* A case that loads a fixture whose steps did nothing would pass, and prove nothing. */
static void test_each_recipe_changes_its_base(void)
{
	const struct kernel_request request = { .spec = "lab", .arch = arch_find(NULL, NULL) };
	static const char *const idle_here[] = { "retpoline_tag_absent", "no_version_tags",
						 "exports_without_flags",
						 "provider_with_flags_swapped", NULL };
	g_autoptr(GError) error = NULL;
	struct kernel *lab = kernel_open(&request, &error);
	struct cache_entry *folder = lab ? fixtures_build(lab, &error) : NULL;

	g_assert_no_error(error);
	for (const struct fixture *const *row = fixtures_all(); *row; row++) {
		const struct fixture *fixture = *row;
		g_autoptr(GBytes) file = read_fixture(folder, fixture->name);
		g_autoptr(GBytes) base = fixture->base ? read_fixture(folder, fixture->base) : NULL;

		g_assert_cmpint(!!file, ==, fixture_applies(fixture, lab));
		if (file && base && *fixture->recipe && g_bytes_equal(file, base) &&
		    !g_strv_contains(idle_here, fixture->name))
			g_test_fail_printf("%s is the same as %s", fixture->name, fixture->base);
	}
	cache_release(folder);
	kernel_close(lab);
}

static void test_planted_faults_fit_the_source(void)
{
	assert_status(shell_run("set -e; cd \"$TOP/selftests/planted\"\n"
				"source=$(\"$MODLAB\" kernel path --kernel lab source)\n"
				"for file in $(sed -n 's/^\\[\\(.*\\)\\]$/\\1/p' faults); do\n"
				"	awk -v file=$file -f plant.awk faults \"$source/$file\" |\n"
				"		grep -c 'planted_fault == '\n"
				"done"),
		      0);
}

static void test_planted_faults_name_real_cases(void)
{
	const struct process_result *unknown =
		shell_run("\"$MODLAB\" test --list 'loader/*' | grep -o '^loader/[^ ]*' >cases\n"
			  "awk -F '\\t' '/^[a-z0-9]/ && $2 != \"-\" { print \"loader/\" $2 }' \\\n"
			  "	\"$TOP/selftests/planted/faults\" | while read -r glob; do\n"
			  "	grep -qx \"${glob//\\*/.*}\" cases || echo \"$glob\"\n"
			  "done");

	g_assert_cmpstr(unknown->out->str, ==, "");
	assert_status(unknown, 0);
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/fixtures/names-are-unique", test_names_are_unique);
	g_test_add_func("/fixtures/each-is-used", test_each_is_used);
	g_test_add_func("/fixtures/each-recipe-changes-its-base",
			test_each_recipe_changes_its_base);
	g_test_add_func("/planted/fit-the-source", test_planted_faults_fit_the_source);
	g_test_add_func("/planted/name-real-cases", test_planted_faults_name_real_cases);
	return g_test_run();
}
