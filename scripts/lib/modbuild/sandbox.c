// SPDX-License-Identifier: GPL-2.0
#include "scripts/lib/modbuild/sandbox.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "scripts/lib/base/compiler.h"
#include "scripts/lib/base/fs.h"
#include "scripts/lib/modsource/path.h"

#define WORK_BYTES "2147483648"
#define TMP_BYTES "268435456"
#define RESULT_BYTES (512 << 20)

/* modules/tools/sandboxed prints this line first. If it is missing, the sandbox itself failed. */
#define GREETING "modlab: the sandbox is up\n"

#define SANDBOX_ADVICE \
	"Install bubblewrap and allow it user namespaces, or build unconfined with --no-sandbox."

/* The sandbox shows the system's programs, and the few files in /etc that they need to start. */
static const char *const system_paths[] = {
	"/usr",
	"/bin",
	"/sbin",
	"/lib",
	"/lib64",
	"/etc/alternatives",
	"/etc/ld.so.cache",
	"/etc/os-release",
};

/*
 * If a compiler is installed elsewhere, the sandbox shows only these parts of its folder, because
 * that folder may be someone's home.
 */
#define COMPILER_PARTS                                                 \
	"{*-linux{,-*}/,lib*/{gcc,clang,bfd-plugins}/,lib*/lib*.so.*," \
	"bin/{*gcc*,*-linux-*,clang*,llvm-*,lld,ld,ld.*,as,ar,nm,obj{copy,dump}}}"

static void show(struct args *argv, const char *path)
{
	args_add(argv, "--ro-bind-try", path, path);
}

/* Kernel headers refer to neighbouring folders, so their whole cache entry or /usr is shown. */
static void show_kernel_dir(struct args *argv, const char *dir)
{
	g_autofree char *path = cache_entry_dir(dir);
	const char *src = strstr(dir, "/usr/src/");

	if (!path && src)
		path = g_strndup(dir, src + strlen("/usr") - dir);
	show(argv, path ?: dir);
}

static void show_kernel(struct args *argv, const struct kernel *kernel)
{
	g_autofree char *source_link = g_build_filename(kernel->build_dir, "source", NULL);
	const char *const dirs[] = { kernel->build_dir, kernel->output_dir, kernel->source_dir,
				     source_link };

	show_kernel_dir(argv, kernel->build_dir);
	for (size_t i = 0; i < G_N_ELEMENTS(dirs); i++) {
		g_autofree char *real = dirs[i] ? realpath(dirs[i], NULL) : NULL;

		if (real)
			show_kernel_dir(argv, real);
	}
}

static bool is_system_path(const char *path)
{
	for (size_t i = 0; i < G_N_ELEMENTS(system_paths); i++)
		if (modsource_path_is_within(path, system_paths[i]))
			return true;
	return false;
}

static void show_compiler_parts(struct args *argv, const char *home)
{
	g_autofree char *pattern = g_build_filename(home, COMPILER_PARTS, NULL);
	glob_t parts = {};

	glob(pattern, GLOB_BRACE, NULL, &parts);
	for (size_t i = 0; i < parts.gl_pathc; i++)
		show(argv, parts.gl_pathv[i]);
	globfree(&parts);
}

/* The command may be a link or a wrapper script, with the real compiler somewhere else. */
static void show_compiler(struct args *argv, const char *command)
{
	const char *home = compiler_find(command)->home;
	g_autofree char *program = g_find_program_in_path(command);

	if (home && modsource_path_is_within(home, cache_root()))
		show_kernel_dir(argv, home);
	else if (home && !is_system_path(home))
		show_compiler_parts(argv, home);
	if (program && !is_system_path(program))
		show(argv, program);
}

bool modbuild_sandbox_shows_git(const struct module_source *source)
{
	g_autofree char *path = g_build_filename(source->dir, ".git", NULL);

	return source->uses_git && g_file_test(path, G_FILE_TEST_IS_DIR) &&
	       !modsource_path_is_within(g_get_home_dir(), source->dir);
}

static void add_command(struct args *argv, const struct module_make *make)
{
	const struct kernel *kernel = make->kernel;
	g_autofree char *tools = fs_data_path("modules/tools");
	g_autofree char *first = g_build_filename(tools, "sandboxed", NULL);

	args_add(argv, "bwrap", "--unshare-all", "--die-with-parent", "--new-session", "--cap-drop",
		 "ALL", "--clearenv", "--setenv", "PATH", "/usr/bin:/bin", "--proc", "/proc",
		 "--dev", "/dev", "--remount-ro", "/dev", "--size", TMP_BYTES, "--tmpfs", "/tmp");
	for (size_t i = 0; i < G_N_ELEMENTS(system_paths); i++)
		show(argv, system_paths[i]);
	show(argv, tools);
	if (modbuild_sandbox_shows_git(make->source))
		show(argv, make->source->dir);
	show_compiler(argv, kernel->compiler);
	/* A makefile may compile a program that generates sources. */
	if (!g_str_equal(kernel->compiler, "gcc") && modsource_text(make->source, "Makefile"))
		show_compiler(argv, "gcc");
	show_kernel(argv, kernel);
	args_add(argv, "--ro-bind", make->work, "/source", "--size", WORK_BYTES, "--tmpfs",
		 make->work, "--remount-ro", "/proc", "--remount-ro", "/", first, make->work,
		 make->dir);
}

/* The archive is as untrusted as the Makefile, so only the last part of each name is used. */
static bool unpack_file(struct archive *reader, struct archive_entry *entry, const char *dir,
			GError **error)
{
	g_autofree char *name = g_path_get_basename(archive_entry_pathname(entry) ?: "");
	g_autofree char *path = g_build_filename(dir, name, NULL);
	bool ok;
	int fd;

	if (archive_entry_filetype(entry) != AE_IFREG || archive_entry_sparse_count(entry) ||
	    !(g_str_has_suffix(name, ".ko") || g_str_has_suffix(name, ".mod")))
		return true;
	fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC | O_TRUNC, 0644);
	if (fd < 0)
		return fail_errno(error, STATUS_UNTESTABLE, "cannot write %s", path);
	ok = archive_read_data_into_fd(reader, fd) == ARCHIVE_OK;
	if (close(fd) && ok)
		return fail_errno(error, STATUS_UNTESTABLE, "cannot write %s", path);
	/* libarchive's message does not say that the disk is full. */
	return ok || fail(error, STATUS_UNTESTABLE, "cannot write %s: %s", path,
			  archive_errno(reader) == ENOSPC ? g_strerror(ENOSPC) :
							    archive_error_string(reader));
}

static void free_reader(struct archive **reader)
{
	archive_read_free(*reader);
}

static bool unpack(const GString *tar, const char *dir, GError **error)
{
	[[gnu::cleanup(free_reader)]] struct archive *reader = archive_read_new();
	struct archive_entry *entry;
	int status;

	archive_read_support_format_tar(reader);
	status = archive_read_open_memory(reader, tar->str, tar->len);
	while (status == ARCHIVE_OK) {
		status = archive_read_next_header(reader, &entry);
		/* libarchive warns of a name that the locale lacks letters for, but keeps it. */
		if (status == ARCHIVE_WARN)
			status = ARCHIVE_OK;
		if (status == ARCHIVE_OK && !unpack_file(reader, entry, dir, error))
			return false;
	}
	return status == ARCHIVE_EOF ||
	       fail(error, STATUS_UNTESTABLE, "cannot read what the sandbox built: %s",
		    archive_error_string(reader));
}

bool modbuild_sandbox_run(const struct module_make *make, const struct process *process,
			  struct process_result *result, GError **error)
{
	struct process confined = { .timeout_s = process->timeout_s, .output_limit = RESULT_BYTES };
	g_auto(args) argv = {};
	const char *greeting;
	bool ok;

	add_command(&argv, make);
	args_add_all(&argv, process->argv);
	confined.argv = argv.words;
	if (!process_run(&confined, result, NULL))
		return fail(error, STATUS_UNTESTABLE,
			    "the build sandbox cannot start: bwrap is missing\n" SANDBOX_ADVICE);
	greeting = strstr(result->err->str, GREETING);
	if (!greeting)
		return fail(error, STATUS_UNTESTABLE,
			    "the build sandbox cannot start: %s\n" SANDBOX_ADVICE,
			    g_strchomp(result->err->str));
	ok = result->status || unpack(result->out, make->dir, error);
	g_string_assign(result->out, greeting + strlen(GREETING));
	return ok;
}
