// SPDX-License-Identifier: GPL-2.0
/*
 * Each form is preprocessed, for the layers and the code, and compiled, for the symbols. The forms
 * are worked on at once. A sample depends on the kernel alone, so its result is kept.
 */
#include "scripts/tools/expand/expand.h"

#include <string.h>
#include <unistd.h>

#include "scripts/lib/base/cache.h"
#include "scripts/lib/base/fs.h"
#include "scripts/lib/base/key.h"
#include "scripts/lib/base/process.h"
#include "scripts/lib/report/json.h"
#include "scripts/tools/expand/flags.h"
#include "scripts/tools/expand/layers.h"
#include "scripts/tools/expand/traces.h"

/* Part of each key. Raise it when the same sample would now give another result. */
#define RECIPE_VERSION 4

#define COMPILER_TIMEOUT_S 120

const char *const expand_form_names[] = { [FORM_MODULE] = "obj-m", [FORM_BUILTIN] = "obj-y", NULL };

/* The options that change what the module macros turn into. */
static const char *const shaping_options[] = {
	"HAVE_ARCH_PREL32_RELOCATIONS",
	"MODVERSIONS",
	"GENDWARFKSYMS",
	"LTO_CLANG",
	"CFI_CLANG",
	"CFI",
};

struct job {
	const struct kernel *kernel;
	const struct subject *subject;
	const struct flags *flags;
	enum form form;
	json_t *result;
	GError *error;
};

static bool run_compiler(const struct job *job, const char *const *more,
			 struct process_result *result, GError **error)
{
	g_autoptr(GPtrArray) argv = g_ptr_array_new_null_terminated(0, NULL, TRUE);
	struct process compiler = {
		.cwd = job->flags->dir,
		.env = ARGV("LC_ALL=C"),
		.timeout_s = COMPILER_TIMEOUT_S,
	};

	g_ptr_array_extend(argv, job->flags->forms[job->form], NULL, NULL);
	for (; *more; more++)
		g_ptr_array_add(argv, (char *)*more);
	compiler.argv = (const char *const *)argv->pdata;
	return process_run(&compiler, result, error);
}

static bool add_symbols(const struct job *job, const char *source, const char *dir,
			const struct preprocessed *output, json_t *unfolding, GError **error)
{
	g_autofree char *path = g_build_filename(dir, "object.o", NULL);
	g_auto(process_result) compiled = {};
	g_autoptr(ko_file) object = NULL;

	if (!run_compiler(job, ARGV("-c", "-o", path, source), &compiled, error))
		return false;
	if (compiled.status >= 128)
		return fail(error, STATUS_UNTESTABLE, "the compiler was killed by signal %d",
			    compiled.status - 128);
	if (output->top_length) {
		g_autofree char *top = g_strndup(output->top, output->top_length);

		g_string_replace(compiled.err, top, "", 0);
	}
	json_object_set_new(unfolding, "error",
			    json_text(compiled.status ? compiled.err->str : NULL));
	if (compiled.status || !output->code)
		return !json_object_set_new(unfolding, "symbols", json_array());
	object = ko_open(path, error);
	unlink(path);
	return object && !json_object_set_new(unfolding, "symbols",
					      expand_traces_find(object, output->code->str,
								 output->before->str));
}

/* For a sample that uses no macro, notes the name that may have been meant. */
static void add_hint(const struct job *job, const struct preprocessed *output, json_t *unfolding)
{
	if (job->subject->macro && !json_array_size(json_object_get(unfolding, "layers")))
		json_object_set_new(unfolding, "nearest",
				    json_text(expand_preprocessed_nearest(output,
									  job->subject->macro)));
}

static json_t *unfold(const struct job *job, const char *dir, GError **error)
{
	g_autofree char *source = g_build_filename(dir, "source.c", NULL);
	g_autoptr(json_t) unfolding = json_object();
	g_auto(process_result) result = {};
	g_auto(preprocessed) output = {};
	const struct layer_places places = {
		.build_dir = job->kernel->build_dir,
		.compiler_dir = job->flags->dir,
		.work_dir = dir,
	};
	json_t *layers;

	if (!g_file_set_contents(source, job->subject->text, -1, error))
		return NULL;
	if (!run_compiler(job, ARGV("-E", "-dD", source), &result, error))
		return NULL;
	if (result.status) {
		fail(error, STATUS_FAILED, "the preprocessor fails for %s:\n%s",
		     expand_form_names[job->form], result.err->str);
		return NULL;
	}
	expand_preprocessed_read(&output, result.out->str);
	layers = expand_layers_find(&output, job->subject, &places, error);
	if (!layers)
		return NULL;
	json_object_set_new(unfolding, "form", json_string(expand_form_names[job->form]));
	json_object_set_new(unfolding, "layers", layers);
	json_object_set_new(unfolding, "code",
			    json_text(output.code ? g_strstrip(output.code->str) : NULL));
	add_hint(job, &output, unfolding);
	if (!add_symbols(job, source, dir, &output, unfolding, error))
		return NULL;
	return g_steal_pointer(&unfolding);
}

static bool fill_result(const char *dir, void *job, GError **error)
{
	g_autofree char *path = g_build_filename(dir, "result.json", NULL);
	g_autoptr(json_t) unfolding = unfold(job, dir, error);

	return unfolding && (!json_dump_file(unfolding, path, JSON_COMPACT) ||
			     fail_errno(error, STATUS_UNTESTABLE, "cannot write %s", path));
}

static void *run_job(void *data)
{
	struct job *job = data;
	const struct subject *subject = job->subject;
	g_autoptr(GChecksum) key = key_new();
	g_autoptr(cache_entry) entry = NULL;
	g_autofree char *name = NULL;
	g_autofree char *path = NULL;

	key_add(key, "%d %s %d %s", RECIPE_VERSION, kernel_headers_id(job->kernel), job->form,
		subject->path ?: subject->text);
	name = key_finish(key);
	if (subject->path) {
		entry = cache_workspace("expand", name, &job->error);
		job->result = entry ? unfold(job, entry->path, &job->error) : NULL;
		return NULL;
	}
	entry = cache_get("expand", name, fill_result, job, &job->error);
	if (!entry)
		return NULL;
	path = g_build_filename(entry->path, "result.json", NULL);
	job->result = json_load_file(path, 0, NULL);
	if (!job->result)
		fail(&job->error, STATUS_UNTESTABLE, "cannot read %s", path);
	return NULL;
}

static json_t *unfold_forms(const struct kernel *kernel, const struct subject *subject,
			    const struct flags *flags, unsigned int forms, GError **error)
{
	g_autoptr(json_t) results = json_array();
	GThread *threads[FORM_COUNT] = {};
	struct job jobs[FORM_COUNT];
	bool ok = true;

	for (int form = 0; form < FORM_COUNT; form++) {
		jobs[form] = (struct job){
			.kernel = kernel,
			.subject = subject,
			.flags = flags,
			.form = form,
		};
		if (forms & 1U << form)
			threads[form] = g_thread_new(expand_form_names[form], run_job, &jobs[form]);
	}
	for (int form = 0; form < FORM_COUNT; form++) {
		if (!threads[form])
			continue;
		g_thread_join(threads[form]);
		if (jobs[form].result)
			json_array_append_new(results, jobs[form].result);
		else
			g_propagate_error(ok ? error : NULL, jobs[form].error);
		ok = ok && jobs[form].result;
	}
	return ok ? g_steal_pointer(&results) : NULL;
}

/* One form may lack a macro that the other has, as obj-m lacks pure_initcall. Both may not. */
static bool check_any_macro(const struct kernel *kernel, const struct subject *subject,
			    json_t *unfoldings, GError **error)
{
	const char *name = subject->macro;
	const char *nearest = NULL;
	json_t *unfolding;
	size_t i;

	json_array_foreach(unfoldings, i, unfolding) {
		if (json_array_size(json_object_get(unfolding, "layers")))
			return true;
		nearest = json_string_value(json_object_get(unfolding, "nearest"));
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

/* kernel_option() would answer to both names of a renamed option, and the headers use only one. */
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

bool expand_expansion_compiles(const json_t *unfoldings)
{
	const json_t *unfolding;
	size_t i;

	json_array_foreach(unfoldings, i, unfolding)
		if (json_is_null(json_object_get(unfolding, "error")))
			return true;
	return false;
}

json_t *expand_unfold(const struct kernel *kernel, const char *what, unsigned int forms,
		      GError **error)
{
	g_autoptr(expand_subject) subject = expand_subject_new(what, false, error);
	g_autoptr(json_t) unfoldings = NULL;
	g_auto(compiler_flags) flags = {};

	if (!subject || !expand_flags_find(kernel, subject, &flags, error))
		return NULL;
	unfoldings = unfold_forms(kernel, subject, &flags, forms, error);
	if (unfoldings && subject->guessed && !expand_expansion_compiles(unfoldings)) {
		expand_subject_free(subject);
		subject = expand_subject_new(what, true, NULL);
		json_decref(unfoldings);
		unfoldings = unfold_forms(kernel, subject, &flags, forms, error);
	}
	if (!unfoldings || !check_any_macro(kernel, subject, unfoldings, error))
		return NULL;
	return json_pack("{s:o, s:o, s:o, s:o, s:O}", "use", json_text(subject->use), "release",
			 json_text(kernel->release), "compiler",
			 json_text(kernel_option(kernel, "CC_VERSION_TEXT")), "options",
			 list_shaping_options(kernel), "forms", unfoldings);
}
