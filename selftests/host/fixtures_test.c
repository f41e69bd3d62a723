// SPDX-License-Identifier: GPL-2.0
/* Checks that the tables of fixtures agree with each other and with the loader tests. */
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
	g_autofree char *dir = fs_data_path("selftests/loader");
	g_autoptr(GPtrArray) names = fs_list_dir(dir, NULL);
	g_autoptr(GString) source = g_string_new(" ");

	for (unsigned int i = 0; i < names->len; i++) {
		g_autofree char *path = g_build_filename(dir, names->pdata[i], NULL);
		g_autofree char *text = fs_read_text(path, NULL);

		if (g_str_has_suffix(path, ".c") || g_str_has_suffix(path, ".h"))
			g_string_append(source, text);
	}
	g_strcanon(source->str, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_", ' ');

	/* A case also loads the provider of its fixture, without naming it. */
	for (const struct fixture *const *row = fixtures_all(); *row; row++)
		if ((*row)->after)
			g_string_append_printf(source, " %s ", (*row)->after);

	for (const struct fixture *const *row = fixtures_all(); *row; row++) {
		g_autofree char *word = g_strdup_printf(" %s ", (*row)->name);

		if (!strstr(source->str, word))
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
	g_autoptr(kernel) lab = NULL;
	g_autoptr(cache_entry) folder = NULL;

	if (skip_kernel_build())
		return;
	lab = kernel_open(&request, &error);
	folder = lab ? fixtures_build(lab, &error) : NULL;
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
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/fixtures/names-are-unique", test_names_are_unique);
	g_test_add_func("/fixtures/each-is-used", test_each_is_used);
	g_test_add_func("/fixtures/each-recipe-changes-its-base",
			test_each_recipe_changes_its_base);
	return g_test_run();
}
