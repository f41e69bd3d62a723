// SPDX-License-Identifier: GPL-2.0
#include "scripts/lib/lab/config_files.h"

#include <string.h>

#define CONFIG_SIZE_LIMIT (16 << 20)
#define FAULTS_PER_FILE 10
#define SHOWN_TEXT_LIMIT 100
#define RULES_DIR "/etc/udev/rules.d"

/* Backups and notes with these names are meant to be ignored. */
#define BACKUP_NAME "(~|\\.(bak|orig|old|disabled|swp|dpkg-\\w+|rpm\\w+))$|^README"

const char *const lab_config_modprobe_dirs[] = {
	"/etc/modprobe.d",     "/run/modprobe.d", "/usr/local/lib/modprobe.d",
	"/usr/lib/modprobe.d", "/lib/modprobe.d", NULL,
};

static GBytes *read_config(const char *path, GError **error)
{
	g_autofree char *content = NULL;
	struct stat info;
	size_t size;

	if (!stat(path, &info) && info.st_size > CONFIG_SIZE_LIMIT) {
		fail(error, STATUS_USAGE, "%s is over %d MiB, too large for rules or settings",
		     path, CONFIG_SIZE_LIMIT >> 20);
		return NULL;
	}
	if (!g_file_get_contents(path, &content, &size, error)) {
		fail_as(error, STATUS_USAGE);
		return NULL;
	}
	if (strlen(content) != size) {
		fail(error, STATUS_USAGE,
		     "%s is not plain text, so neither modprobe nor udev could read it\nSave it as uncompressed UTF-8.",
		     path);
		return NULL;
	}
	return g_bytes_new_take(g_steal_pointer(&content), size);
}

/* A pipe can be read only once, and a command may prepare several guests. */
static GBytes *read_config_once(const char *path, GError **error)
{
	static GHashTable *contents;
	static GMutex lock;
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
	GBytes *content;

	contents = contents ?: g_hash_table_new(g_str_hash, g_str_equal);
	content = g_hash_table_lookup(contents, path);
	if (!content) {
		content = read_config(path, error);
		if (!content)
			return NULL;
		g_hash_table_insert(contents, g_strdup(path), content);
	}
	return g_bytes_ref(content);
}

static bool check_unique(const struct fileset *files, const char *path, const char *source,
			 GError **error)
{
	for (guint i = 0; i < files->files->len; i++)
		if (g_str_equal(((struct fileset_file *)files->files->pdata[i])->path, path))
			return fail(error, STATUS_USAGE,
				    "%s and an earlier file would both be %s\nRename one of them.",
				    source, path);
	return true;
}

/* A pipe or /dev/stdin gets @suffix added, because the user did not choose its name. */
static bool add_configs(const char *const *sources, const char *dir, const char *suffix,
			struct fileset *files, GError **error)
{
	for (; sources && *sources; sources++) {
		bool is_stream =
			!g_file_test(*sources, G_FILE_TEST_IS_REGULAR) ||
			g_regex_match_simple("^/dev/(stdin$|fd/)", *sources, G_REGEX_RAW, 0);
		g_autofree char *name = g_path_get_basename(*sources);
		g_autofree char *path = g_strconcat(dir, "/", name, is_stream ? suffix : "", NULL);
		g_autoptr(GBytes) content = is_stream ? read_config_once(*sources, error) :
							read_config(*sources, error);

		if (!content || !check_unique(files, path, *sources, error))
			return false;
		fileset_add_data(files, path, 0644, g_bytes_get_data(content, NULL),
				 (gssize)g_bytes_get_size(content));
	}
	return true;
}

bool lab_config_add_user_files(const struct options *options, struct fileset *files, GError **error)
{
	if (!add_configs(options->udev_rules, RULES_DIR, ".rules", files, error))
		return false;
	return add_configs(options->modprobe_confs, lab_config_modprobe_dirs[0], ".conf", files,
			   error);
}

/* Returns the index of the file's folder in lab_config_modprobe_dirs[], below any root, or -1. */
static int precedence_of(const struct fileset_file *file)
{
	g_autofree char *dir = g_path_get_dirname(file->path);

	for (int i = 0; S_ISREG(file->mode) && lab_config_modprobe_dirs[i]; i++)
		if (g_str_has_suffix(dir, lab_config_modprobe_dirs[i]))
			return i;
	return -1;
}

static bool name_is_read(const struct fileset_file *file, const char *suffix)
{
	const char *name = basename(file->path);

	return *name != '.' && g_str_has_suffix(name, suffix);
}

static int compare_names(const void *a, const void *b)
{
	const struct fileset_file *const *first = a, *const *second = b;

	return strcmp(basename((*first)->path), basename((*second)->path));
}

GPtrArray *lab_config_modprobe_files(const struct fileset *files)
{
	g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
	GPtrArray *chosen = g_ptr_array_new();

	/* If two files have the same name, modprobe reads only one of them. */
	for (guint i = 0; i < files->files->len; i++) {
		struct fileset_file *file = files->files->pdata[i], *rival;

		if (!name_is_read(file, ".conf") || precedence_of(file) < 0)
			continue;
		rival = g_hash_table_lookup(by_name, basename(file->path));
		if (rival && precedence_of(rival) < precedence_of(file))
			continue;
		g_ptr_array_remove_fast(chosen, rival);
		g_ptr_array_add(chosen, file);
		g_hash_table_insert(by_name, basename(file->path), file);
	}
	g_ptr_array_sort(chosen, compare_names);
	return chosen;
}

/* @line is 0 for a fault of the whole file. @text is the faulty text, or NULL. */
static void add_fault(GPtrArray *faults, const char *file, unsigned int line, const char *text,
		      const char *problem, const char *fix)
{
	struct diagnostic *fault = diagnostic_new("config-ignored", "%s", problem);
	g_autofree char *where = line ? g_strdup_printf("%s:%u", file, line) : g_strdup(file);

	diagnostic_add_evidence(fault, "%s%s%.*s", where, text ? ": " : "", SHOWN_TEXT_LIMIT,
				text ?: "");
	g_ptr_array_add(faults, diagnostic_set_fix(fault, "%s", fix));
}

/* Returns whether @reader reads a file of this name. */
static bool check_name(const struct fileset_file *file, const char *reader, const char *suffix,
		       GPtrArray *faults)
{
	const char *name = basename(file->path);
	g_autofree char *problem = NULL;
	g_autofree char *fix = NULL;

	if (name_is_read(file, suffix))
		return true;
	/* Only the files of a board's root have a source. The user did not name those. */
	if (file->source && g_regex_match_simple(BACKUP_NAME, name, G_REGEX_RAW, 0))
		return false;
	problem = g_strdup_printf("%s ignores this file, because its name %s%s", reader,
				  *name == '.' ? "starts with a dot" : "does not end in ",
				  *name == '.' ? "" : suffix);
	fix = g_strdup_printf("Rename it to %s%s.", name + strspn(name, "."),
			      g_str_has_suffix(name, suffix) ? "" : suffix);
	add_fault(faults, file->path, 0, NULL, problem, fix);
	return false;
}

static void check_modprobe_lines(const struct fileset_file *file, enum modprobe_kind kind,
				 GPtrArray *faults)
{
	g_autoptr(GBytes) content = fileset_content(file, NULL);
	g_autoptr(GPtrArray) lines = content ? lab_modprobe_conf_parse(content, kind) : NULL;
	guint limit = faults->len + FAULTS_PER_FILE;

	for (guint i = 0; lines && i < lines->len && faults->len < limit; i++) {
		const struct modprobe_line *line = lines->pdata[i];

		if (line->fault)
			add_fault(faults, file->path, line->number, line->text, line->fault,
				  line->fix);
	}
}

/* udevd accepts any line ending, and reports most faults itself. It does not explain these two. */
static void check_rules(const struct fileset_file *file, GPtrArray *faults)
{
	g_autoptr(GBytes) content = fileset_content(file, NULL);
	g_autofree char *text = NULL;

	if (!content || !g_bytes_get_size(content))
		return;
	text = g_strndup(g_bytes_get_data(content, NULL), g_bytes_get_size(content));
	if (g_regex_match_simple("\\A\\xef\\xbb\\xbf[ \\t]*[^#\\s]", text, G_REGEX_RAW, 0))
		add_fault(faults, file->path, 1, NULL,
			  "udev ignores this rule, because it starts with a byte order mark (BOM)",
			  "Save the file as UTF-8 without a BOM.");
	if (g_regex_match_simple("(\\A|[\\r\\n])[ \\t]*[^#\\s][^\\r\\n]*\\\\\\r?\\n?\\z", text,
				 G_REGEX_RAW, 0))
		add_fault(faults, file->path, 0, NULL,
			  "udev ignores the last rule, because the file ends after a backslash",
			  "Remove that backslash.");
}

static void check_cmdline(const char *cmdline, enum modprobe_kind kind, GPtrArray *faults)
{
	g_auto(GStrv) names = lab_modprobe_cmdline_blacklist(cmdline, kind);

	for (char **name = names; *name; name++)
		if (strchr(*name, '-'))
			add_fault(
				faults, "the kernel's command line", 0, *name,
				"in modprobe.blacklist=, kmod does not treat a dash as an underscore",
				"Write the module's name with underscores.");
}

GPtrArray *lab_config_find_faults(const struct fileset *files, const char *cmdline,
				  enum modprobe_kind kind)
{
	g_autoptr(GPtrArray) read = lab_config_modprobe_files(files);
	GPtrArray *faults = diagnostic_array_new();

	for (guint i = 0; i < files->files->len; i++) {
		const struct fileset_file *file = files->files->pdata[i];

		if (g_str_has_prefix(file->path, RULES_DIR "/")) {
			if (check_name(file, "udev", ".rules", faults))
				check_rules(file, faults);
		} else if (precedence_of(file) >= 0) {
			check_name(file, "modprobe", ".conf", faults);
		}
	}
	for (guint i = 0; i < read->len; i++)
		check_modprobe_lines(read->pdata[i], kind, faults);
	check_cmdline(cmdline, kind, faults);
	return faults;
}
