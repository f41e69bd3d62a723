// SPDX-License-Identifier: GPL-2.0
#include <stddef.h>
#include <stdio.h>

#include "scripts/modlab/command.h"

static const struct {
	const char *name;
	size_t offset;
} parts[] = {
	{ .name = "build", .offset = offsetof(struct kernel, build_dir) },
	{ .name = "config", .offset = offsetof(struct kernel, config_path) },
	{ .name = "image", .offset = offsetof(struct kernel, image) },
	{ .name = "modules", .offset = offsetof(struct kernel, modules_dir) },
	{ .name = "source", .offset = offsetof(struct kernel, source_dir) },
	{ .name = "vmlinux", .offset = offsetof(struct kernel, vmlinux) },
};

static bool print_tools_path(GError **error)
{
	g_autoptr(cache_entry) tools = kernel_tools(error);

	if (tools)
		puts(tools->path);
	return tools;
}

static bool print_path(const struct options *options, const char *part, GError **error)
{
	if (!g_strcmp0(part, "tools"))
		return print_tools_path(error);
	for (size_t i = 0; part && i < G_N_ELEMENTS(parts); i++) {
		g_autoptr(kernel) kernel = NULL;
		const char *path;

		if (!g_str_equal(part, parts[i].name))
			continue;
		kernel = kernel_open(&options->kernel, error);
		if (!kernel)
			return false;
		path = G_STRUCT_MEMBER(const char *, kernel, parts[i].offset);
		if (!path)
			return fail(error, STATUS_UNTESTABLE, "%s comes with no %s", kernel->name,
				    part);
		puts(path);
		return true;
	}
	return fail(
		error, STATUS_USAGE,
		"kernel path takes one of build, config, image, modules, source, tools and vmlinux");
}

static int run_kernel(const struct options *options, char **args, GError **error)
{
	if (!g_strcmp0(args[0], "path"))
		print_path(options, args[1], error);
	else
		fail(error, STATUS_USAGE, "kernel takes path");
	return STATUS_OK;
}

static const struct command kernel_command = {
	.name = "kernel",
	.order = 120,
	.arguments = "path PART",
	.summary = "Fetch, build, list and prune cached kernels",
	.examples = "  make -C \"$(modlab kernel path build)\" M=\"$PWD\"\n",
	.shared = OPTIONS_KERNEL | OPTIONS_BUILTIN,
	.run = run_kernel,
};
COMMAND(kernel_command);
