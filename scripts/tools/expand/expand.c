// SPDX-License-Identifier: GPL-2.0
/*
 * For each form, the file is preprocessed to get the layers and the code, and compiled to get the
 * symbols. The two forms run in parallel. A sample depends only on the kernel, so it is cached.
 */
#include "scripts/tools/expand/expand.h"

#include <string.h>
#include <unistd.h>

#include "scripts/lib/base/cache.h"
#include "scripts/lib/base/fs.h"
#include "scripts/lib/base/key.h"
#include "scripts/lib/base/pool.h"
#include "scripts/lib/base/process.h"
#include "scripts/lib/report/json.h"
#include "scripts/tools/expand/layers.h"
#include "scripts/tools/expand/symbols.h"

/* This is part of each cache key. Raise it when the same sample would now give another result. */
#define RECIPE_VERSION 4

#define COMPILER_TIMEOUT_S 120

/* These kernel options change what the module macros expand to. */
static const char *const shaping_options[] = {
	"HAVE_ARCH_PREL32_RELOCATIONS",
	"MODVERSIONS",
	"GENDWARFKSYMS",
	"LTO_CLANG",
	"CFI_CLANG",
	"CFI",
};

struct form_task {
	const struct kernel *kernel;
	const struct macro_use *subject;
	const struct compiler_flags *flags;
	enum build_form form;
	json_t *result;
};

static bool run_compiler(const struct form_task *task, const char *const *more,
			 struct process_result *result, GError **error)
{
	g_auto(args) argv = {};
	struct process compiler = {
		.cwd = task->flags->dir,
		.env = ARGV("LC_ALL=C"),
		.timeout_s = COMPILER_TIMEOUT_S,
	};

	args_add_all(&argv, task->flags->forms[task->form].words);
	args_add_all(&argv, more);
	compiler.argv = argv.words;
	return process_run(&compiler, result, error);
}

static bool add_symbols(const struct form_task *task, const char *source, const char *dir,
			const struct preprocessed *output, json_t *expansion, GError **error)
{
	g_autofree char *path = g_build_filename(dir, "object.o", NULL);
	g_auto(process_result) compiled = {};
	g_autoptr(ko_file) object = NULL;

	if (!run_compiler(task, ARGV("-c", "-o", path, source), &compiled, error))
		return false;
	if (compiled.status >= 128)
		return fail(error, STATUS_UNTESTABLE, "the compiler was killed by signal %d",
			    compiled.status - 128);
	if (output->top && *output->top)
		g_string_replace(compiled.err, output->top, "", 0);
	json_object_set_new(expansion, "error",
			    json_text(compiled.status ? compiled.err->str : NULL));
	if (compiled.status || !output->code)
		return !json_object_set_new(expansion, "symbols", json_array());
	object = ko_open(path, error);
	unlink(path);
	return object && !json_object_set_new(expansion, "symbols",
					      expand_symbols_find(object, output->code->str,
								  output->before->str));
}

static json_t *expand_form(const struct form_task *task, const char *dir, GError **error)
{
	g_autofree char *source = g_build_filename(dir, "source.c", NULL);
	g_autoptr(json_t) expansion = json_object();
	g_auto(process_result) result = {};
	g_auto(preprocessed) output = {};
	const struct layer_places places = {
		.build_dir = task->kernel->build_dir,
		.compiler_dir = task->flags->dir,
		.work_dir = dir,
	};
	json_t *layers;

	if (!g_file_set_contents(source, task->subject->text, -1, error))
		return NULL;
	if (!run_compiler(task, ARGV("-E", "-dD", source), &result, error))
		return NULL;
	if (result.status) {
		fail(error, STATUS_FAILED, "the preprocessor fails for %s:\n%s",
		     expand_form_names[task->form], result.err->str);
		return NULL;
	}
	expand_preprocessed_read(&output, result.out->str);
	layers = expand_layers_find(&output, task->subject, &places, error);
	if (!layers)
		return NULL;
	json_object_set_new(expansion, "form", json_string(expand_form_names[task->form]));
	json_object_set_new(expansion, "layers", layers);
	json_object_set_new(expansion, "code",
			    json_text(output.code ? g_strstrip(output.code->str) : NULL));
	/* A sample that uses no macro probably has a misspelt name. */
	if (task->subject->macro && !json_array_size(layers))
		json_object_set_new(expansion, "nearest",
				    json_text(expand_preprocessed_nearest(&output,
									  task->subject->macro)));
	if (!add_symbols(task, source, dir, &output, expansion, error))
		return NULL;
	return g_steal_pointer(&expansion);
}

static bool fill_result(const char *dir, void *task, GError **error)
{
	g_autofree char *path = g_build_filename(dir, "result.json", NULL);
	g_autoptr(json_t) expansion = expand_form(task, dir, error);

	return expansion && (!json_dump_file(expansion, path, JSON_COMPACT) ||
			     fail_errno(error, STATUS_UNTESTABLE, "cannot write %s", path));
}

static bool run_task(size_t index, void *tasks, GError **error)
{
	struct form_task *task = (struct form_task *)tasks + index;
	const struct macro_use *subject = task->subject;
	g_autoptr(GChecksum) key = key_new();
	g_autoptr(cache_entry) entry = NULL;
	g_autofree char *name = NULL;
	g_autofree char *path = NULL;

	key_add(key, "%d %s %d %s", RECIPE_VERSION, kernel_headers_id(task->kernel), task->form,
		subject->path ?: subject->text);
	name = key_finish(key);
	if (subject->path) {
		entry = cache_workspace("expand", name, error);
		task->result = entry ? expand_form(task, entry->path, error) : NULL;
		return task->result;
	}
	entry = cache_get("expand", name, fill_result, task, error);
	if (!entry)
		return false;
	path = g_build_filename(entry->path, "result.json", NULL);
	task->result = json_load_file(path, 0, NULL);
	return task->result || fail(error, STATUS_UNTESTABLE, "cannot read %s", path);
}

static json_t *expand_forms(const struct kernel *kernel, const struct macro_use *subject,
			    const struct compiler_flags *flags, unsigned int forms, GError **error)
{
	g_autoptr(json_t) results = json_array();
	struct form_task tasks[FORM_COUNT];
	struct pool pool = { .threads = FORM_COUNT, .run = run_task, .data = tasks };
	bool ok;

	for (int form = 0; form < FORM_COUNT; form++)
		if (forms & 1U << form)
			tasks[pool.tasks++] = (struct form_task){
				.kernel = kernel, .subject = subject, .flags = flags, .form = form
			};
	ok = pool_run(&pool, error);
	for (size_t i = 0; i < pool.tasks; i++)
		json_array_append_new(results, tasks[i].result);
	return ok ? g_steal_pointer(&results) : NULL;
}

/* A macro may be missing in one form, as pure_initcall is in obj-m, but not in both. */
static bool check_any_macro(const struct kernel *kernel, const struct macro_use *subject,
			    json_t *results, GError **error)
{
	const char *name = subject->macro;
	const char *nearest = NULL;
	json_t *expansion;
	size_t i;

	json_array_foreach(results, i, expansion) {
		if (json_array_size(json_object_get(expansion, "layers")))
			return true;
		nearest = json_string_value(json_object_get(expansion, "nearest"));
	}
	if (subject->path)
		return fail(error, STATUS_USAGE, "no macro is expanded in: %s", subject->use);
	if (!g_strcmp0(nearest, name))
		return fail(error, STATUS_USAGE,
			    "%s takes arguments\nGive them, as in `modlab expand '%s(A, B)'`.",
			    name, name);
	return fail(
		error, STATUS_USAGE,
		"with <linux/module.h>, %s has no macro %s\nThe nearest is %s. For one from another header, give FILE.c:LINE.",
		kernel->name, name, nearest);
}

/* kernel_option() accepts both names of a renamed option, but the list must have the real one. */
static json_t *list_shaping_options(const struct kernel *kernel)
{
	json_t *options = json_array();
	g_autofree char *config = fs_read_text(kernel->config_path, NULL);

	for (size_t i = 0; config && i < G_N_ELEMENTS(shaping_options); i++) {
		g_autofree char *line = g_strdup_printf("\nCONFIG_%s=y", shaping_options[i]);

		if (strstr(config, line))
			json_array_append_new(options,
					      json_sprintf("CONFIG_%s", shaping_options[i]));
	}
	return options;
}

bool expand_any_form_compiles(const json_t *results)
{
	const json_t *expansion;
	size_t i;

	json_array_foreach(results, i, expansion)
		if (json_is_null(json_object_get(expansion, "error")))
			return true;
	return false;
}

json_t *expand_macro(const struct kernel *kernel, const char *what, unsigned int forms,
		     GError **error)
{
	g_autoptr(expand_subject) subject = expand_subject_new(what, false, error);
	g_autoptr(json_t) results = NULL;
	g_auto(compiler_flags) flags = {};

	if (!subject || !expand_flags_find(kernel, subject, &flags, error))
		return NULL;
	results = expand_forms(kernel, subject, &flags, forms, error);
	if (results && subject->guessed && !expand_any_form_compiles(results)) {
		expand_subject_free(subject);
		subject = expand_subject_new(what, true, NULL);
		json_decref(results);
		results = expand_forms(kernel, subject, &flags, forms, error);
	}
	if (!results || !check_any_macro(kernel, subject, results, error))
		return NULL;
	return json_pack("{s:o, s:o, s:o, s:o, s:O}", "use", json_text(subject->use), "release",
			 json_text(kernel->release), "compiler",
			 json_text(kernel_option(kernel, "CC_VERSION_TEXT")), "options",
			 list_shaping_options(kernel), "forms", results);
}
