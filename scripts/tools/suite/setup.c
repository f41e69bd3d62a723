// SPDX-License-Identifier: GPL-2.0
#include "scripts/tools/suite/setup.h"

#include <stdlib.h>

#include "scripts/lib/base/text.h"
#include "scripts/tools/suite/sets.h"
#include "selftests/lib/layout.h"

/* In order and each once, since neither matters and a difference would cost a boot. */
static char **distinct_words(const char *list)
{
	g_autoptr(GStrvBuilder) distinct = g_strv_builder_new();
	g_auto(GStrv) words = suite_need_words(list);

	qsort(words, g_strv_length(words), sizeof(*words), text_compare);
	for (char **word = words; *word; word++) {
		if (g_strcmp0(word[0], word[1]))
			g_strv_builder_add(distinct, *word);
	}
	return g_strv_builder_end(distinct);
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

static char **device_args(const char *list)
{
	g_autoptr(GStrvBuilder) args = g_strv_builder_new();
	g_auto(GStrv) devices = suite_need_words(list);

	for (char **device = devices; *device; device++)
		g_strv_builder_add_many(args, "-device", *device, NULL);
	return g_strv_builder_end(args);
}

static bool add_derived(struct setup *setup, const struct derived_set *set, GError **error)
{
	struct cache_entry *entry = set->build(setup->kernel, error);

	if (!entry)
		return false;
	fileset_hold(setup->files, entry);
	return fileset_add_tree(setup->files, GUEST_SUITE_DIR "/" LAYOUT_FIXTURES, entry->path,
				error);
}

/* Derived sets go into the snapshot as plain files. The lab stages the others for modprobe. */
static bool add_sets(struct setup *setup, const char *list, struct guest_request *request,
		     GError **error)
{
	g_autoptr(GStrvBuilder) staged = g_strv_builder_new();
	g_auto(GStrv) names = distinct_words(list);

	request->without_demo = true;
	for (char **name = names; *name; name++) {
		const struct derived_set *derived = suite_derived_set_find(*name);

		if (g_str_equal(*name, "demo"))
			request->without_demo = false;
		else if (!derived)
			g_strv_builder_add(staged, *name);
		else if (!add_derived(setup, derived, error))
			return false;
	}
	setup->sets = g_strv_builder_end(staged);
	request->sets = (const char *const *)setup->sets;
	return true;
}

struct setup *suite_setup_new(const struct kernel *kernel, const struct options *options,
			      const struct needs *needs, GError **error)
{
	struct setup *setup = g_new0(struct setup, 1);
	struct guest_request request;

	setup->kernel = kernel;
	setup->plain = !needs->boot && !needs->devices && !needs->userspace && !needs->builtin &&
		       needs->cpus < 2;
	setup->options = *options;
	setup->options.with = needs->userspace;
	setup->files = fileset_new();
	setup->kernel_modules = distinct_words(needs->kernel_modules);
	setup->qemu_args = device_args(needs->devices);
	request = (struct guest_request){
		.vm.append = needs->boot,
		.vm.cpus = needs->cpus > 1 ? needs->cpus : 0,
		.vm.memory_mb = needs->memory_mb,
		.vm.stock_rcu = needs->stock_rcu,
		.vm.survive_oops = needs->survive_oops,
		.vm.qemu_args = (const char *const *)setup->qemu_args,
		.vm.initramfs = setup->files,
		.kernel_modules = (const char *const *)setup->kernel_modules,
	};
	if (add_sets(setup, needs->sets, &request, error))
		setup->lab = lab_new(kernel, &setup->options, &request, error);
	if (setup->lab)
		return setup;

	/* A fixture that does not build says nothing about the loader: a bisection must skip. */
	if (error_status(*error) == STATUS_FAILED)
		fail_as(error, STATUS_UNTESTABLE);
	suite_setup_free(setup);
	return NULL;
}

void suite_setup_free(struct setup *setup)
{
	lab_free(setup->lab);
	fileset_free(setup->files);
	g_strfreev(setup->sets);
	g_strfreev(setup->kernel_modules);
	g_strfreev(setup->qemu_args);
	g_free(setup->boot_failure);
	g_free(setup);
}
