/* SPDX-License-Identifier: GPL-2.0 */
/* Finding, fetching or building the kernel that --kernel names. */
#ifndef MODLAB_KERNEL_KERNEL_H
#define MODLAB_KERNEL_KERNEL_H

#include "scripts/lib/base/arch.h"
#include "scripts/lib/base/cache.h"

/* A config fragment. Its text is kept here, because a pipe can be read only once. */
struct kernel_fragment {
	const char *path;
	const char *text;
};

struct kernel_request {
	const char *spec; /* --kernel; NULL means "distro", or "lab" if a build is needed */
	const struct arch *arch;
	const char *profile; /* NULL means "permissive" */
	const struct kernel_fragment *fragments; /* --config; NULL, or ends with an empty row */
	const char *const *builtin_dirs; /* --builtin */
	bool builtin_lab; /* link in modlab's own modules as obj-y */
	unsigned int jobs;
	bool cached_only; /* fail rather than download or compile */
};

#define for_each_fragment(fragment, list)                                                 \
	for (const struct kernel_fragment *fragment = (list); fragment && fragment->path; \
	     fragment++)

/* Whether --kernel takes @spec as a path, and not as a name such as "lab". */
bool kernel_spec_is_path(const char *spec);

/* Paths are absolute, or NULL for a part that the kernel lacks. Threads can share a kernel. */
struct kernel {
	char *name; /* for people: "distro:6.1" */
	char *id; /* changes with the image, config or headers; usable as a file name */
	char *release;
	const struct arch *arch; /* taken from the kernel's config, or else from the request */
	char *profile; /* NULL unless modlab built the kernel */
	char *image; /* the file that a boot loader would start */
	char *fast_image; /* the same kernel, in the form that QEMU boots fastest */
	char *vmlinux; /* the ELF file; for a packaged kernel it has no symbols */
	char *config_path;
	char *build_dir; /* for `make -C`, with Module.symvers */
	char *output_dir; /* Kbuild's output folder for exactly this image */
	char **make_args; /* the variables for building modules: ARCH=, LLVM= and so on */
	char *compiler; /* the command that compiles modules for this kernel */
	char *source_dir;
	char *modules_dir; /* lib/modules/RELEASE, with modules.builtin and depmod's indexes */
	char *signing_key; /* PEM key and certificate that the kernel trusts */
	struct kernel_private *private;
};

[[nodiscard]] struct kernel *kernel_open(const struct kernel_request *request, GError **error);
void kernel_close(struct kernel *kernel);

typedef struct kernel kernel;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(kernel, kernel_close)

/*
 * The value of an option, named without "CONFIG_": "y", "m" or unquoted text. NULL if unset. An
 * option that the kernel renamed can be asked for by either name.
 */
const char *kernel_option(const struct kernel *kernel, const char *option);

/* An ID for file names. It changes when modules need rebuilding, as after a compiler upgrade. */
const char *kernel_headers_id(const struct kernel *kernel);

/*
 * Checks all cached files of this kernel, of its source and of its compiler for damage. That takes
 * a moment, so call it only before blaming a module for a failure. Damage is STATUS_UNTESTABLE, and
 * the next kernel_open() repairs it.
 */
[[nodiscard]] bool kernel_verify(const struct kernel *kernel, GError **error);

/* Fails, naming what is missing, if the harness could not boot this kernel and talk to it. */
[[nodiscard]] bool kernel_check_bootable(const struct kernel *kernel, GError **error);

/*
 * Returns an entry with a few files of the packaged kernel source, at their usual relative paths:
 * the kselftest framework, checkpatch.pl with its data, and merge_config.sh.
 */
[[nodiscard]] struct cache_entry *kernel_tools(GError **error);

/* Like kernel_tools(), but takes the files from @kernel's source if the host has no apt. */
[[nodiscard]] struct cache_entry *kernel_tools_for(const struct kernel *kernel, GError **error);

#endif
