// SPDX-License-Identifier: GPL-2.0
/*
 * explain must never say "would load" of a damaged file that the real loader then refuses, or
 * crashes on. The damage is the same at each run; any text in $DAMAGE_SEED gives other files.
 */
#include "qemu/host/program.h"
#include "scripts/tools/explain/verify.h"
#include "scripts/cli/view/verdicts.h"
#include "scripts/lib/ko/edit.h"
#include "scripts/lib/lab/lab.h"
#include "scripts/lib/modbuild/module.h"
#include "selftests/host/lib/testing.h"

#define QUICK_FILES 40
#define SLOW_FILES 1000
#define DEFAULT_SEED 1
#define MOST_SPOTS 3
#define LONGEST_RUN 8

#define LOADER "/bin/load-module"
#define GUEST_FILE "/tmp/module.ko"
#define LOAD_AND_UNLOAD "selftests/host/data/explain/load-and-unload.sh"

static const char *const demos[] = { "hello", "demo_params", "demo_provider", "demo_misc", NULL };

/* Unlike the demos, it has BTF, static calls and alternatives. */
#define PACKAGED_MODULE "loop"

struct bench {
	struct options options;
	struct kernel *kernel;
	struct lab *lab;
	struct vm *guest; /* NULL until it is needed, and after it was spoilt */
};

/* Debug information is most of a file, and the loader never reads it. */
static void add_demos(GPtrArray *originals, const struct kernel *kernel)
{
	g_autoptr(built_modules) build = modbuild_lab_set(kernel, "demo", NULL);

	g_assert_nonnull(build);
	for (unsigned int i = 0; i < build->files->len; i++) {
		g_autoptr(ko_file) ko = ko_open(build->files->pdata[i], NULL);
		g_autoptr(ko_edit) edit = NULL;

		if (!g_strv_contains(demos, ko->name))
			continue;
		edit = ko_edit_new(ko, NULL);
		ko_edit_strip_debug(edit);
		g_ptr_array_add(originals, ko_edit_write(edit, NULL));
	}
	g_assert_cmpuint(originals->len, ==, G_N_ELEMENTS(demos) - 1);
}

/* Its signature is left off, or that would give every change away. */
static void add_packaged(GPtrArray *originals, const struct kernel *kernel)
{
	g_autoptr(built_modules) found = modbuild_find_in_kernel(kernel, PACKAGED_MODULE, NULL);
	g_autoptr(ko_file) ko = NULL;

	g_assert_nonnull(found);
	ko = ko_open(found->files->pdata[0], NULL);
	g_ptr_array_add(originals, g_byte_array_append(g_byte_array_new(), ko->data, ko->size));
}

static void damage_spot(GRand *random, guint8 *data, int size)
{
	int at = g_rand_int_range(random, 0, size);
	int run = g_rand_boolean(random) ? 1 : g_rand_int_range(random, 2, LONGEST_RUN + 1);

	if (!g_rand_int_range(random, 0, 3)) {
		data[at] ^= 1 << g_rand_int_range(random, 0, 8);
		return;
	}
	for (int i = at; i < MIN(at + run, size); i++)
		data[i] = g_rand_int(random);
}

static struct verdict *judge_damaged(const struct explain_target *target, GRand *random,
				     const GByteArray *original, unsigned int number)
{
	g_autofree char *name = g_strdup_printf("%u.ko", number);
	g_autofree guint8 *data = g_memdup2(original->data, original->len);
	const char *path = scratch_path(name);
	g_autoptr(ko_file) ko = NULL;

	for (int spots = g_rand_int_range(random, 1, MOST_SPOTS + 1); spots; spots--)
		damage_spot(random, data, (int)original->len);
	g_assert_true(g_file_set_contents_full(path, (char *)data, original->len,
					       G_FILE_SET_CONTENTS_NONE, 0644, NULL));
	ko = ko_open(path, NULL);
	g_assert_nonnull(ko);
	return explain_ko(target, &(struct explain_request){ .no_deps = true }, ko);
}

/* One guest serves many files. Whatever fails in it is tried again alone, in a fresh one. */
static bool loads_in_shared_guest(struct bench *bench, const char *path)
{
	g_autofree char *script_path = fs_data_path(LOAD_AND_UNLOAD);
	g_autofree char *script = fs_read_text(script_path, NULL);
	const struct vm_command command = {
		.argv = ARGV("sh", "-c", script, "sh", LOADER, GUEST_FILE), .timeout_s = 20
	};
	g_autoptr(fileset) files = fileset_new();
	g_autoptr(ko_file) ko = ko_open(path, NULL);
	g_auto(vm_result) result = {};
	bool exited;

	if (!bench->guest) {
		bench->guest = lab_boot(bench->lab, NULL);
		g_assert_nonnull(bench->guest);
		g_assert_true(
			vm_program_add(bench->kernel->arch, "load-module", LOADER, files, NULL));
	}
	fileset_add_data(files, GUEST_FILE, 0644, ko->data, (gssize)g_bytes_get_size(ko->image));
	if (!vm_send(bench->guest, files, NULL)) {
		g_clear_pointer(&bench->guest, vm_stop);
		return false;
	}
	exited = vm_exec(bench->guest, &command, &result);
	if (!exited || result.status)
		g_clear_pointer(&bench->guest, vm_stop);
	return g_str_has_prefix(result.out->str, "0\n");
}

/* Damage to a module's own code shows only when its init runs, which is outside the prediction. */
static void assert_loader_accepts(const struct bench *bench, GPtrArray *suspects)
{
	unsigned int wrong = 0, in_init = 0;

	if (suspects->len)
		g_assert_true(explain_verify(bench->kernel, &bench->options, NULL, suspects, NULL));
	for (unsigned int i = 0; i < suspects->len; i++) {
		const struct verdict *verdict = suspects->pdata[i];

		if (explain_verdict_agrees(verdict)) {
			in_init += verdict->trial->lost || verdict->trial->errno_value;
			continue;
		}
		cli_verdict_print(stderr, verdict);
		wrong++;
	}
	g_test_message("of those that would load, %u failed in the loader and %u in their own init",
		       wrong, in_init);
	g_assert_cmpuint(wrong, ==, 0);
}

static void check_damaged_files(const char *spec)
{
	const char *seed = g_getenv("DAMAGE_SEED");
	g_autoptr(GRand) random = g_rand_new_with_seed(seed ? g_str_hash(seed) : DEFAULT_SEED);
	g_autoptr(GPtrArray)
		originals = g_ptr_array_new_with_free_func((GDestroyNotify)g_byte_array_unref);
	g_autoptr(GPtrArray)
		suspects = g_ptr_array_new_with_free_func((GDestroyNotify)explain_verdict_free);
	struct bench bench = {
		.options = { .kernel = { .spec = spec, .arch = arch_find(NULL, NULL), .jobs = 1 },
			     .timeout_s = -1 },
	};
	const struct guest_request request = { .vm.append = "initcall_debug",
					       .without_demo = true };
	g_autoptr(kernel) kernel = bench.kernel = kernel_open(&bench.options.kernel, NULL);
	g_autoptr(explain_target) target = explain_target_new(kernel, NULL, NULL);
	g_autoptr(lab) lab = bench.lab = lab_new(kernel, &bench.options, &request, NULL);
	unsigned int total = g_test_slow() ? SLOW_FILES : QUICK_FILES,
		     counts[LOADS_UNKNOWN + 1] = {};

	add_demos(originals, kernel);
	add_packaged(originals, kernel);
	for (unsigned int i = 0; i < total; i++) {
		struct verdict *verdict =
			judge_damaged(target, random, originals->pdata[i % originals->len], i);

		counts[verdict->loads]++;
		if (verdict->loads == LOADS_YES && !loads_in_shared_guest(&bench, verdict->file))
			g_ptr_array_add(suspects, verdict);
		else
			explain_verdict_free(verdict);
	}
	g_clear_pointer(&bench.guest, vm_stop);
	g_test_message("%u would load, %u would be refused, %u are not known", counts[LOADS_YES],
		       counts[LOADS_NO], counts[LOADS_UNKNOWN]);
	/* Much damage is harmless, so to doubt every file would be no answer. */
	g_assert_cmpuint(counts[LOADS_YES], >, total / 10);
	assert_loader_accepts(&bench, suspects);
}

static void test_latest_kernel(void)
{
	if (!skip_unless_full())
		check_damaged_files("distro:latest");
}

static void test_default_kernel(void)
{
	if (!skip_slow())
		check_damaged_files("distro");
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/explain/damage/distro-latest", test_latest_kernel);
	g_test_add_func("/explain/damage/distro", test_default_kernel);
	return g_test_run();
}
