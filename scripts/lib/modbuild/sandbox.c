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

/* From modules/tools/sandboxed. Without it, a failure is the sandbox's and not the Makefile's. */
#define GREETING "modlab: the sandbox is up\n"

#define CURE \
	"Install bubblewrap and allow it user namespaces, or build unconfined with --no-sandbox."

/* The toolchain. Of /etc, only what programs need to be found. */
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
 * What a compiler needs of the folder that it is installed under. The rest stays hidden, because
 * that folder may be someone's home.
 */
#define COMPILER_PARTS                                                 \
	"{*-linux{,-*}/,lib*/{gcc,clang,bfd-plugins}/,lib*/lib*.so.*," \
	"bin/{*gcc*,*-linux-*,clang*,llvm-*,lld,ld,ld.*,as,ar,nm,obj{copy,dump}}}"

static void show(struct args *argv, const char *path)
{
	args_add(argv, "--ro-bind-try", path, path);
}

/* Headers reach sideways: within their cache entry, or within the /usr that they were put in. */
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

static void add_command(struct args *argv, const struct kernel *kernel,
			const struct module_source *source, const char *work,
			const struct process *process)
{
	g_autofree char *tools = fs_data_path("modules/tools");
	g_autofree char *first = g_build_filename(tools, "sandboxed", NULL);

	args_add(argv, "bwrap", "--unshare-all", "--die-with-parent", "--new-session", "--cap-drop",
		 "ALL", "--clearenv", "--setenv", "PATH", "/usr/bin:/bin", "--proc", "/proc",
		 "--dev", "/dev", "--remount-ro", "/dev", "--size", TMP_BYTES, "--tmpfs", "/tmp");
	for (size_t i = 0; i < G_N_ELEMENTS(system_paths); i++)
		show(argv, system_paths[i]);
	show(argv, tools);
	if (modbuild_sandbox_shows_git(source))
		show(argv, source->dir);
	show_compiler(argv, kernel->compiler);
	/* A makefile may compile a program that generates sources. */
	if (!g_str_equal(kernel->compiler, "gcc") && modsource_text(source, "Makefile"))
		show_compiler(argv, "gcc");
	show_kernel(argv, kernel);
	args_add(argv, "--ro-bind", work, "/source", "--size", WORK_BYTES, "--tmpfs", work,
		 "--remount-ro", "/proc", "--remount-ro", "/", first, work, process->cwd);
	args_add_all(argv, process->argv);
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
	/* libarchive's words leave out the reason for a failed write. */
	return ok || fail(error, STATUS_UNTESTABLE, "cannot write %s: %s", path,
			  archive_errno(reader) == ENOSPC ? g_strerror(ENOSPC) :
							    archive_error_string(reader));
}

static bool unpack_all(struct archive *reader, const GString *tar, const char *dir, GError **error)
{
	int status = archive_read_open_memory(reader, tar->str, tar->len);
	struct archive_entry *entry;

	while (status == ARCHIVE_OK) {
		status = archive_read_next_header(reader, &entry);
		/* Such as for a name that the locale cannot spell, which keeps its bytes. */
		if (status == ARCHIVE_WARN)
			status = ARCHIVE_OK;
		if (status == ARCHIVE_OK && !unpack_file(reader, entry, dir, error))
			return false;
	}
	return status == ARCHIVE_EOF ||
	       fail(error, STATUS_UNTESTABLE, "cannot read what the sandbox built: %s",
		    archive_error_string(reader));
}

static bool unpack(const GString *tar, const char *dir, GError **error)
{
	struct archive *reader = archive_read_new();
	bool ok;

	archive_read_support_format_tar(reader);
	ok = unpack_all(reader, tar, dir, error);
	archive_read_free(reader);
	return ok;
}

bool modbuild_sandbox_run(const struct kernel *kernel, const struct module_source *source,
			  const char *work, const struct process *process,
			  struct process_result *result, GError **error)
{
	struct process confined = { .timeout_s = process->timeout_s, .output_limit = RESULT_BYTES };
	g_auto(args) argv = {};
	const char *greeting;
	bool ok;

	add_command(&argv, kernel, source, work, process);
	confined.argv = argv.words;
	if (!process_run(&confined, result, NULL))
		return fail(error, STATUS_UNTESTABLE,
			    "the build sandbox cannot start: bwrap is missing\n" CURE);
	greeting = strstr(result->err->str, GREETING);
	if (!greeting)
		return fail(error, STATUS_UNTESTABLE, "the build sandbox cannot start: %s\n" CURE,
			    g_strchomp(result->err->str));
	ok = result->status || unpack(result->out, process->cwd, error);
	g_string_assign(result->out, greeting + strlen(GREETING));
	return ok;
}
