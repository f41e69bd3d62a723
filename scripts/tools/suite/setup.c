// SPDX-License-Identifier: GPL-2.0
#include "scripts/tools/suite/setup.h"

#include <stdlib.h>

#include "scripts/lib/base/text.h"
#include "scripts/tools/fixtures/fixtures.h"
#include "scripts/tools/suite/sets.h"
#include "selftests/lib/layout.h"

/* Sorts the words and drops repeats, so that lists with the same meaning share a snapshot. */
static char **distinct_words(const char *list)
{
	struct args distinct = {};
	g_auto(GStrv) words = suite_need_words(list);

	qsort(words, g_strv_length(words), sizeof(*words), text_compare);
	for (char **word = words; *word; word++) {
		if (g_strcmp0(word[0], word[1]))
			args_add(&distinct, *word);
	}
	return args_finish(&distinct);
}

char *suite_setup_key(const struct needs *needs)
{
	g_auto(GStrv) sets = distinct_words(needs->sets);
	g_auto(GStrv) modules = distinct_words(needs->kernel_modules);
	g_autofree char *set_list = g_strjoinv(" ", sets);
	g_autofree char *module_list = g_strjoinv(" ", modules);

	return g_strdup_printf("%s\n%s\n%s\n%s\n%s\n%u %u %d %d %d", set_list, module_list,
			       needs->boot ?: "", needs->userspace ?: "", needs->devices ?: "",
			       MAX(needs->cpus, 1), needs->memory_mb, needs->stock_rcu,
			       needs->survive_oops, needs->builtin);
}

static bool add_fixtures(struct guest_setup *setup, const struct kernel *kernel, GError **error)
{
	struct cache_entry *entry = fixtures_build(kernel, error);

	if (!entry)
		return false;
	fileset_hold(setup->files, entry);
	return fileset_add_tree(setup->files, GUEST_SUITE_DIR "/" LAYOUT_FIXTURES, entry->path,
				error);
}

/* The fixtures go into the guest as plain files. The other sets are installed for modprobe. */
static struct lab *make_lab(struct guest_setup *setup, const struct kernel *kernel,
			    const struct needs *needs, GError **error)
{
	g_auto(GStrv) sets = distinct_words(needs->sets);
	struct guest_request request = {
		.vm.append = needs->boot,
		.vm.cpus = needs->cpus > 1 ? needs->cpus : 0,
		.vm.memory_mb = needs->memory_mb,
		.vm.stock_rcu = needs->stock_rcu,
		.vm.survive_oops = needs->survive_oops,
		.vm.qemu_args = setup->qemu_args.words,
		.vm.initramfs = setup->files,
		.kernel_modules = setup->kernel_modules.words,
		.without_demo = true,
	};

	for (char **name = sets; *name; name++) {
		if (g_str_equal(*name, "demo"))
			request.without_demo = false;
		else if (!g_str_equal(*name, SET_OF_FIXTURES))
			args_add(&setup->sets, *name);
		else if (!add_fixtures(setup, kernel, error))
			return NULL;
	}
	request.sets = setup->sets.words;
	return lab_new(kernel, &setup->options, &request, error);
}

struct guest_setup *suite_setup_new(const struct kernel *kernel, const struct options *options,
				    const struct needs *needs, GError **error)
{
	struct guest_setup *setup = g_new0(struct guest_setup, 1);
	g_auto(GStrv) modules = distinct_words(needs->kernel_modules);
	g_auto(GStrv) devices = suite_need_words(needs->devices);

	setup->plain = !needs->boot && !needs->devices && !needs->userspace && !needs->builtin &&
		       needs->cpus < 2;
	setup->options = *options;
	setup->options.with = needs->userspace;
	setup->files = fileset_new();
	args_add_all(&setup->kernel_modules, ARGV_OF(modules));
	for (char **device = devices; *device; device++)
		args_add(&setup->qemu_args, "-device", *device);
	setup->lab = make_lab(setup, kernel, needs, error);
	if (setup->lab)
		return setup;

	/* If a fixture does not build, the loader is untested, so a bisection must skip. */
	if (error_status(*error) == STATUS_FAILED)
		fail_as(error, STATUS_UNTESTABLE);
	suite_setup_free(setup);
	return NULL;
}

void suite_setup_free(struct guest_setup *setup)
{
	lab_free(setup->lab);
	fileset_free(setup->files);
	args_clear(&setup->sets);
	args_clear(&setup->kernel_modules);
	args_clear(&setup->qemu_args);
	g_clear_error(&setup->boot_error);
	g_free(setup);
}
