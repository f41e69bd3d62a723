// SPDX-License-Identifier: GPL-2.0
/* Compares `modlab autoload --modalias` with real kmod, on random settings and random text. */
#include <libkmod.h>

#include "scripts/lib/base/text.h"
#include "scripts/tools/autoload/offline.h"
#include "selftests/host/lib/kbuild.h"

#define SEED 7
#define CONFIGURATIONS 400
#define LOADING_COMMAND "/sbin/modprobe --ignore-install $MODPROBE_MODULE"

#define RNG "virtio:d00000004v00001AF4"
#define TABLET "hid:b0003g0101v0000056Ap00000000"

/* The test root has only these modules and their dependencies, so that reading it is fast. */
static const char *const modules[] = { "virtio_rng", "wacom", "hid_generic", "dummy", NULL };

static const char *const questions[] = {
	RNG,	       TABLET,	"virtio-rng", "rtnl-link-dummy", "symbol:hid_open_report",
	"symbol:none", "fs-no", "unix",	      "net-pf-1",	 "nickname",
	"platform:[x", NULL,
};

static const char *const names[] = {
	"virtio_rng", "virtio-rng", "wacom",   "hid",  "hid-generic", "dummy",
	"dummy.ko",   "off",	    "absent",  "unix", "nickname",    "virtio*",
	"[a-h]id",    "hid]",	    "du\\mmy", NULL,
};

static const char *const patterns[] = {
	RNG,	       "virtio:*",   "hid:b0003*", "nickname", "fs_no",
	"symbol:hid*", "virtio-rng", "fs-[m-o]o",  "[",	       NULL,
};

static const char *pick(GRand *random, const char *const *choices)
{
	gint32 count = 0;

	while (choices[count])
		count++;
	return choices[g_rand_int_range(random, 0, count)];
}

/* Most lines are valid. The others have the mistakes that editors and people make. */
static void add_random_line(GRand *random, GString *text)
{
	const char *verb = pick(random, ARGV("alias", "alias", "blacklist", "blacklist", "install",
					     "install", "softdep", "remove", "options", "Alias"));
	const char *words[3] = { verb, pick(random, names), pick(random, names) };

	if (g_str_equal(verb, "alias"))
		words[1] = pick(random, patterns);
	else if (g_str_equal(verb, "install"))
		words[2] = pick(random, ARGV("/bin/false", "/bin/true", LOADING_COMMAND));
	else if (g_str_equal(verb, "softdep"))
		words[2] = pick(random, ARGV("pre: dummy", "post: absent", "dummy", "pre: unix"));
	g_string_append(text, pick(random, ARGV("", "", "", "", "", "\t", "#", UTF8_BOM)));
	g_string_append(text, words[0]);
	for (int i = 1; i < (g_rand_int_range(random, 0, 8) ? 3 : 2); i++) {
		size_t whole = strlen(words[i]), part = g_rand_int_range(random, 0, 8) ? whole : 1;

		g_string_append(text,
				pick(random, ARGV(" ", " ", " ", " ", "\t ", " \\\n", "\\\n")));
		g_string_append_printf(text, "%.*s%s%s", (int)part, words[i],
				       part < whole ? "\\\n" : "", words[i] + part);
	}
	g_string_append(text, pick(random, ARGV("\n", "\n", "\n", "\n", "\n\n", "\r\n", " \r\n")));
}

/* Returns the text of all files, to be shown if the test fails. */
static char *write_configuration(GRand *random)
{
	static const char *const files[] = { "etc/modprobe.d/a.conf", "etc/modprobe.d/z.conf",
					     "etc/modprobe.d/b",      "etc/modprobe.d/.c.conf",
					     "lib/modprobe.d/a.conf", "lib/modprobe.d/b.conf" };
	GString *all = g_string_new(NULL);

	for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
		g_autoptr(GString) text = g_string_new(NULL);
		g_autofree char *shown = NULL;

		for (int n = g_rand_int_range(random, 0, 4); n; n--)
			add_random_line(random, text);
		unlink(scratch_path(files[i]));
		if (text->len)
			scratch_file(files[i], text->str);
		shown = g_strescape(text->str, NULL);
		g_string_append_printf(all, "%s: %s; ", files[i], shown);
	}
	return g_string_free(all, FALSE);
}

static void link_module(const struct module_index *index, const char *name, const char *dir)
{
	const struct indexed_module *module = g_hash_table_lookup(index->modules, name);
	g_autofree char *path = g_build_filename(dir, "kernel", basename(module->path), NULL);

	g_assert_true(g_file_test(path, G_FILE_TEST_EXISTS) ||
		      fs_make_link(module->path, path, NULL));
	for (char **need = module->needs; *need; need++)
		link_module(index, *need, dir);
}

/* Creates a root file system in the scratch folder, and returns its modules folder. */
static char *make_root(const struct kernel *distro)
{
	static const char builtin_tags[] = "unix.alias=net-pf-1";
	char *dir = g_build_filename(scratch_path("lib/modules"), distro->release, NULL);
	g_autofree char *list = g_build_filename(dir, "modules.builtin", NULL);
	g_autofree char *tags = g_build_filename(dir, "modules.builtin.modinfo", NULL);
	g_autoptr(module_index) index = autoload_index_new();
	const struct process depmod = {
		.argv = ARGV("depmod", "-C", "/dev/null", "-b", scratch_dir(), distro->release),
	};

	autoload_index_add_dir(index, distro->modules_dir);
	for (const char *const *name = modules; *name; name++)
		link_module(index, *name, dir);
	g_assert_true(g_file_set_contents(list, "kernel/net/unix/unix.ko\n", -1, NULL));
	g_assert_true(g_file_set_contents(tags, builtin_tags, sizeof(builtin_tags), NULL));
	g_assert_true(process_check(&depmod, NULL, NULL));
	return dir;
}

/* The names of the modules that kmod would insert. libkmod's callback has no data argument. */
static GPtrArray *inserted;

static void note_action(struct kmod_module *module, bool is_command, const char *options)
{
	const char *command = is_command ? kmod_module_get_install_commands(module) : NULL;

	if (kmod_module_get_path(module) && (!command || strstr(command, LOADING_COMMAND)))
		g_ptr_array_add(inserted, g_strdup(kmod_module_get_name(module)));
}

static bool was_inserted(struct kmod_module *module)
{
	return g_ptr_array_find_with_equal_func(inserted, kmod_module_get_name(module), g_str_equal,
						NULL);
}

/* This is a dry run with modprobe's flags, so nothing is loaded and no command is run. */
static bool kmod_would_load(struct kmod_module *module)
{
	const unsigned int flags = KMOD_PROBE_DRY_RUN | KMOD_PROBE_IGNORE_LOADED |
				   KMOD_PROBE_APPLY_BLACKLIST_ALIAS_ONLY;
	struct kmod_list *needs = kmod_module_get_dependencies(module), *item;
	bool loads;

	g_ptr_array_set_size(inserted, 0);
	kmod_module_probe_insert_module(module, flags, NULL, NULL, NULL, note_action);
	loads = was_inserted(module);
	kmod_list_foreach(item, needs) {
		struct kmod_module *need = kmod_module_get_module(item);

		loads &= was_inserted(need);
		kmod_module_unref(need);
	}
	kmod_module_unref_list(needs);
	return loads || kmod_module_get_initstate(module) == KMOD_MODULE_BUILTIN;
}

static char *join_sorted(GPtrArray *list)
{
	GString *text = g_string_new(NULL);

	g_ptr_array_sort(list, text_compare);
	for (guint i = 0; i < list->len; i++)
		g_string_append_printf(text, "%s ", (char *)list->pdata[i]);
	return g_string_free(text, FALSE);
}

/* Each question gets a context of its own, as each run of modprobe does. */
static char *ask_kmod(const char *modules_dir, const char *question)
{
	struct kmod_ctx *kmod = kmod_new(modules_dir, ARGV(scratch_path("etc/modprobe.d"),
							   scratch_path("lib/modprobe.d")));
	g_autoptr(GPtrArray) loaded = g_ptr_array_new_with_free_func(g_free);
	struct kmod_list *found = NULL, *item;

	kmod_set_log_priority(kmod, 0);
	kmod_module_new_from_lookup(kmod, question, &found);
	kmod_list_foreach(item, found) {
		struct kmod_module *module = kmod_module_get_module(item);
		const char *name = kmod_module_get_name(module);

		if (!g_ptr_array_find_with_equal_func(loaded, name, g_str_equal, NULL) &&
		    kmod_would_load(module))
			g_ptr_array_add(loaded, g_strdup(name));
		kmod_module_unref(module);
	}
	kmod_module_unref_list(found);
	kmod_unref(kmod);
	return join_sorted(loaded);
}

/* Adds the id of the diagnosis, or "", to @outcomes. */
static char *ask_modlab(struct offline_lookup *offline, const char *question, GHashTable *outcomes)
{
	const struct modalias_query query = { .modalias = (char *)question, .is_announced = true };
	struct offline_answer *answer = autoload_offline_answer(offline, &query, NULL);
	g_autoptr(GPtrArray) loaded = g_ptr_array_new();

	for (guint i = 0; i < answer->modules->len; i++)
		g_ptr_array_add(loaded, (char *)alias_at(answer->modules, i)->module);
	g_assert_cmpint(!answer->diagnosis, ==, !!loaded->len);
	g_hash_table_add(outcomes, (char *)(answer->diagnosis ? answer->diagnosis->id : ""));
	autoload_answer_free(answer);
	return join_sorted(loaded);
}

static void test_agrees_with_kmod(void)
{
	g_autoptr(kernel) distro = test_kernel_open(&(struct test_kernel){ .spec = "distro" });
	g_autoptr(GHashTable) outcomes = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GPtrArray) actions = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
	g_autofree char *modules_dir = make_root(distro);
	struct kernel board = *distro;

	inserted = actions;
	board.modules_dir = modules_dir;
	/* kmod complains of each bad line as it starts. */
	g_setenv("KMOD_LOG", "0", TRUE);
	for (int i = 0; i < CONFIGURATIONS; i++) {
		g_autofree char *files = write_configuration(random);
		g_autoptr(offline_lookup)
			offline = autoload_offline_new(&board, &(struct options){}, NULL);

		for (const char *const *question = questions; *question; question++) {
			g_autofree char *theirs = ask_kmod(modules_dir, *question);
			g_autofree char *ours = ask_modlab(offline, *question, outcomes);

			if (!g_str_equal(ours, theirs))
				g_error("for %s, kmod loads '%s' and we say '%s', with %s",
					*question, theirs, ours, files);
		}
	}
	for (const char *const *id = ARGV("", "blacklisted", "install-line", "overridden",
					  "missing-module", "no-driver");
	     *id; id++)
		g_assert_true(g_hash_table_contains(outcomes, *id));
}

/* Any text can be read, and each modalias that is made from a line has its bus's form. */
static void test_any_line_can_be_read(void)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
	guint completed = 0;

	for (int i = 0; i < 2000; i++) {
		g_autoptr(GPtrArray) queries = autoload_query_list_new();
		g_autoptr(GString) text = g_string_new(NULL);

		for (int n = g_rand_int_range(random, 0, 8); n; n--)
			g_string_append(text,
					pick(random, ARGV("00:1f.6 ", "[0200]: ", "0200: ", "ID ",
							  "0bda:8153", "[8086:15bc]", "\n",
							  "\tSubsystem: ", "(prog-if 30",
							  "usb:v0BDA", "p8153", "\xff")));
		g_assert_true(autoload_query_read(queries, text->str, NULL));
		for (guint j = 0; j < queries->len; j++) {
			const struct modalias_query *query = queries->pdata[j];
			g_autoptr(parsed_modalias)
				parsed = autoload_modalias_parse(query->modalias);

			completed += !!query->line;
			g_assert_true(
				!query->line ||
				autoload_modalias_has_form(query->modalias, parsed->format->form));
		}
	}
	g_assert_cmpuint(completed, >, 100);
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/modprobe/agrees-with-kmod", test_agrees_with_kmod);
	g_test_add_func("/modprobe/any-line-can-be-read", test_any_line_can_be_read);
	return g_test_run();
}
