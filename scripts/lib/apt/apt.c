// SPDX-License-Identifier: GPL-2.0
#include "scripts/lib/apt/apt.h"

#include <string.h>

#include "scripts/lib/base/fs.h"
#include "scripts/lib/base/process.h"
#include "scripts/lib/base/progress.h"
#include "scripts/lib/base/text.h"

bool apt_is_installed(void)
{
	g_autofree char *program = process_find("apt-get", NULL);

	return program;
}

char *apt_host_lists(GError **error)
{
	const struct process query = {
		.argv = ARGV("apt-config", "shell", "lists", "Dir::State::lists/d"),
	};
	g_autofree char *assignment = NULL;

	if (!process_check(&query, &assignment, error))
		return NULL;
	return g_shell_unquote(g_strchomp(assignment) + strspn(assignment, "lists="), error);
}

bool apt_host_has_lists(void)
{
	const struct process query = { .argv = ARGV("apt-get", "indextargets") };
	g_autofree char *targets = NULL;

	return process_check(&query, &targets, NULL) && *targets;
}

/* Runs one of apt's programs, with our options put in after its name. */
static bool run_apt(const struct apt *apt, struct process process, char **out, GError **error)
{
	g_auto(args) argv = {};

	args_add(&argv, process.argv[0]);
	args_add_all(&argv, apt->options.words);
	args_add_all(&argv, process.argv + 1);
	process.argv = argv.words;
	process.env = ARGV("LC_ALL=C");
	return process_check(&process, out, error);
}

static void add_option(struct apt *apt, const char *name, const char *value)
{
	args_add(&apt->options, "-o");
	args_add_printf(&apt->options, "%s=%s", name, value);
}

static void use_own_state(struct apt *apt, const struct arch *host, const char *lists)
{
	g_autofree char *architectures = g_strjoin(",", apt->arch->debian, host->debian, NULL);

	add_option(apt, "APT::Architecture", apt->arch->debian);
	add_option(apt, "APT::Architectures", architectures);
	add_option(apt, "Dir::State::lists", lists);
	add_option(apt, "Dir::State::status", "/dev/null");
	add_option(apt, "Dir::Cache", apt->lists->path);
	add_option(apt, "Dir::Cache::pkgcache", "pkgcache.bin");
	add_option(apt, "Dir::Cache::srcpkgcache", "");
	add_option(apt, "Acquire::Languages", "none");
}

/* Makes apt read @sources alone, and accept only what is signed by a key that the host trusts. */
static bool use_own_sources(struct apt *apt, const char *sources, GError **error)
{
	g_autofree char *path = g_build_filename(apt->lists->path, "sources.list", NULL);

	add_option(apt, "Dir::Etc::sourcelist", path);
	add_option(apt, "Dir::Etc::sourceparts", "/dev/null");
	add_option(apt, "Dir::Etc::preferences", "/dev/null");
	add_option(apt, "Dir::Etc::preferencesparts", "/dev/null");
	add_option(apt, "APT::Default-Release", "");
	add_option(apt, "Acquire::AllowInsecureRepositories", "false");
	add_option(apt, "Acquire::AllowDowngradeToInsecureRepositories", "false");
	add_option(apt, "APT::Get::AllowUnauthenticated", "false");
	/* The name "stable" passes to another release every two years. */
	add_option(apt, "Acquire::AllowReleaseInfoChange", "true");
	add_option(apt, "APT::Update::Error-Mode", "any");
	return g_file_set_contents(path, sources, -1, error);
}

static bool hold_lists(struct apt *apt, GError **error)
{
	g_autofree char *name =
		g_strjoin("-", apt->arch->debian, apt->suite ? apt->suite->name : NULL, NULL);
	const struct arch *host = arch_find(NULL, error);
	g_autofree char *lists = NULL;

	apt->lists = host ? cache_workspace("apt", name, error) : NULL;
	if (!apt->lists)
		return false;
	lists = g_build_filename(apt->lists->path, "lists", NULL);
	use_own_state(apt, host, lists);
	return fs_make_dir(lists, error);
}

/* A command may open the same lists several times, but fetches them only once. */
static bool update_lists(const struct apt *apt, GError **error)
{
	static char updated_lists; /* its address is the key of a GLib dataset */
	g_autofree char *config = g_build_filename(apt->lists->path, "no-hooks.conf", NULL);
	const struct process update = { .argv = ARGV("apt-get", "-c", config, "-q", "update") };
	bool ok;

	if (g_dataset_get_data(&updated_lists, apt->lists->path))
		return true;
	progress_note("Fetching the list of %s packages%s%s", apt->arch->debian,
		      apt->suite ? " in Debian " : "", apt->suite ? apt->suite->name : "");
	/* The host's update hooks work on the host's own lists, and they need root. */
	ok = g_file_set_contents(config, "#clear APT::Update;\n", -1, error) &&
	     run_apt(apt, update, NULL, error);
	/* A suite is used even if part of it is missing, so one attempt is enough for it. */
	if (ok || apt->suite)
		g_dataset_set_data(&updated_lists, apt->lists->path, GINT_TO_POINTER(true));
	return ok;
}

static void free_package(void *data)
{
	struct apt_package *package = data;

	g_free(package->name);
	g_free(package->version);
	g_strfreev(package->depends);
	g_free(package);
}

static const char *field(char **lines, const char *label)
{
	for (; *lines; lines++)
		if (g_str_has_prefix(*lines, label))
			return *lines + strlen(label);
	return "";
}

static void add_record(struct apt *apt, const char *record)
{
	g_auto(GStrv) lines = g_strsplit(record, "\n", -1);
	g_autofree char *depends = NULL;
	struct apt_package *package;

	/* A package that is installed but has left the archive has no file. */
	if (!*field(lines, "Filename: ") ||
	    g_hash_table_contains(apt->packages, field(lines, "Package: ")))
		return;
	package = g_new(struct apt_package, 1);
	package->name = g_strdup(field(lines, "Package: "));
	package->version = g_strdup(field(lines, "Version: "));
	package->size = g_ascii_strtoull(field(lines, "Size: "), NULL, 10);
	depends = g_strjoin(", ", field(lines, "Pre-Depends: "), field(lines, "Depends: "), NULL);
	package->depends = g_strsplit(depends, ", ", -1);
	for (char **name = package->depends; *name; name++)
		(*name)[strcspn(*name, " :")] = '\0';
	g_hash_table_replace(apt->packages, package->name, package);
}

bool apt_search(struct apt *apt, const char *pattern, GError **error)
{
	const struct process search = {
		.argv = ARGV("apt-cache", "search", "--names-only", "--full", pattern),
	};
	g_auto(GStrv) records = NULL;
	g_autofree char *out = NULL;

	if (!run_apt(apt, search, &out, error))
		return false;
	records = g_strsplit(out, "\n\n", -1);
	for (char **record = records; *record; record++)
		add_record(apt, *record);
	return true;
}

static struct apt *apt_new(const struct arch *arch, const struct apt_suite *suite)
{
	struct apt *apt = g_new0(struct apt, 1);

	apt->arch = arch;
	apt->suite = suite;
	apt->packages = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_package);
	return apt;
}

struct apt *apt_open(const struct arch *arch, bool own_lists, GError **error)
{
	g_autoptr(apt_index) apt = apt_new(arch, NULL);

	if (own_lists && !(hold_lists(apt, error) && update_lists(apt, error)))
		return NULL;
	return g_steal_pointer(&apt);
}

/* Only a source's Release file tells that it is Debian's, so this needs the lists. */
static char *sources_from_lists(const struct apt_suite *suite, bool own_lists)
{
	const struct process query = { .argv = ARGV("apt-get", APT_TARGETS_QUERY) };
	g_autoptr(apt_index) apt = apt_open(arch_find(NULL, NULL), own_lists, NULL);
	g_autofree char *targets = NULL;

	if (!apt || !run_apt(apt, query, &targets, NULL))
		return NULL;
	return apt_suite_sources(suite, targets);
}

struct apt *apt_open_suite(const struct arch *arch, const struct apt_suite *suite, GError **error)
{
	g_autofree char *sources = sources_from_lists(suite, false) ?:
								      sources_from_lists(suite, true);
	g_autoptr(apt_index) apt = apt_new(arch, suite);
	g_autoptr(GError) cause = NULL;

	if (!sources) {
		fail(error, STATUS_UNTESTABLE,
		     "Debian's other suites were not searched, as apt reaches no Debian mirror.");
		return NULL;
	}
	if (!hold_lists(apt, error))
		return NULL;
	if (!use_own_sources(apt, sources, error))
		return NULL;
	/* A mirror may lack backports. apt keeps the lists that it has verified, and no others. */
	if (!update_lists(apt, &cause))
		apt->trouble = text_capture("(?m)^E: (.*)", cause->message) ?:
				       g_strdup(cause->message);
	return g_steal_pointer(&apt);
}

void apt_close(struct apt *apt)
{
	if (!apt)
		return;
	g_hash_table_unref(apt->packages);
	args_clear(&apt->options);
	cache_release(apt->lists);
	g_free(apt->trouble);
	g_free(apt);
}

/* Lines on the status stream read "dlstatus:FILE:PERCENT:TEXT". */
static void show_download(const char *line, void *data)
{
	g_auto(GStrv) fields = g_strsplit(line, ":", 4);

	if (g_strv_length(fields) == 4 && g_str_equal(fields[0], "dlstatus"))
		progress_update("downloading: %.0f%%", g_ascii_strtod(fields[2], NULL));
}

static bool run_download(const struct apt *apt, const struct args *argv, const char *dir,
			 GError **error)
{
	const struct process process = { .argv = argv->words,
					 .cwd = dir,
					 .on_line = show_download };
	g_autoptr(GError) cause = NULL;

	if (!fs_make_dir(dir, error))
		return false;
	return run_apt(apt, process, NULL, &cause) ||
	       fail(error, STATUS_UNTESTABLE,
		    "%s\nCheck the network and apt's sources, then try again.",
		    g_strchomp(cause->message));
}

static bool download(const struct apt *apt, const GPtrArray *packages, const char *dir,
		     GError **error)
{
	g_auto(args) argv = {};
	guint64 total = 0;

	args_add(&argv, "apt-get", "-o", "APT::Status-Fd=1", "download");
	for (guint i = 0; i < packages->len; i++) {
		const struct apt_package *package = packages->pdata[i];

		/* Kbuild's own programs run on the host, whatever the guest is. */
		if (apt->lists && g_str_has_prefix(package->name, "linux-kbuild-"))
			args_add_printf(&argv, "%s:%s", package->name,
					arch_find(NULL, NULL)->debian);
		else
			args_add_printf(&argv, "%s=%s", package->name, package->version);
		total += package->size;
	}
	/* g_format_size() has a no-break space, which the C locale turns into "?". */
	progress_note("Downloading %s (%.1f MB) into the cache",
		      ((const struct apt_package *)packages->pdata[0])->name, (double)total / 1e6);
	return run_download(apt, &argv, dir, error);
}

/* With no record of installed packages, apt's own solver asks for every dependency. */
static bool download_with_dependencies(const struct apt *apt, const char *const *names,
				       const char *dir, GError **error)
{
	g_autofree char *archives = g_strconcat("Dir::Cache::archives=", dir, NULL);
	g_auto(args) argv = {};

	args_add(&argv, "apt-get", "-o", "APT::Status-Fd=1", "-o", archives, "-o",
		 "Dir::State::status=/dev/null", "-o", "Dir::Cache::pkgcache=", "-o",
		 "Dir::Cache::srcpkgcache=", "-o", "Debug::NoLocking=true", "install", "--yes",
		 "--download-only", "--no-install-recommends");
	args_add_all(&argv, names);
	progress_note("Downloading %s and what it needs into the cache", names[0]);
	return run_download(apt, &argv, dir, error);
}

static bool unpack_all(const char *downloads, const char *dir, GError **error)
{
	g_autoptr(GPtrArray) files = fs_list_dir(downloads, error);

	for (guint i = 0; files && i < files->len; i++) {
		const char *file = files->pdata[i];
		const struct process unpack = {
			.argv = ARGV("dpkg-deb", "--extract", file, dir),
			.cwd = downloads,
		};

		if (!g_str_has_suffix(file, ".deb"))
			continue;
		progress_update("unpacking %s", file);
		if (!process_check(&unpack, NULL, error))
			return false;
	}
	return files && fs_remove_tree(downloads, error);
}

bool apt_unpack(const struct apt *apt, const GPtrArray *packages, const char *dir, GError **error)
{
	g_autofree char *downloads = g_build_filename(dir, "downloads", NULL);
	bool ok = download(apt, packages, downloads, error) && unpack_all(downloads, dir, error);

	progress_done();
	return ok;
}

bool apt_unpack_with_dependencies(const struct apt *apt, const char *const *names, const char *dir,
				  GError **error)
{
	g_autofree char *downloads = g_build_filename(dir, "downloads", NULL);
	bool ok = download_with_dependencies(apt, names, downloads, error) &&
		  unpack_all(downloads, dir, error);

	progress_done();
	return ok;
}
