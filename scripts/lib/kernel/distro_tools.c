// SPDX-License-Identifier: GPL-2.0
#include "scripts/lib/kernel/distro_tools.h"

#include "scripts/lib/apt/toolchain.h"
#include "scripts/lib/base/process.h"
#include "scripts/lib/base/text.h"
#include "scripts/lib/kernel/private.h"

/* Its programs are in the entry already, but the libraries that they need are not. */
static const char *kbuild_package(const GPtrArray *packages)
{
	for (guint i = 0; i < packages->len; i++) {
		const struct apt_package *package = packages->pdata[i];

		if (g_str_has_prefix(package->name, "linux-kbuild-"))
			return package->name;
	}
	return NULL;
}

/* The tools come from the kernel's own suite, but they run on the host. */
static bool install(const struct apt *apt, const GPtrArray *packages, unsigned int major,
		    const char *entry, GError **error)
{
	g_autofree char *compiler = apt_toolchain_package(apt->arch, major);
	const struct arch *host = arch_find(NULL, NULL);
	g_autoptr(apt_index) for_host = NULL;

	if (apt->arch != host) {
		for_host = apt->suite ? apt_open_suite(host, apt->suite, error) :
					apt_open(host, true, error);
		if (!for_host)
			return false;
	}
	return apt_toolchain_install(for_host ?: apt, ARGV(compiler, kbuild_package(packages)),
				     apt->arch, major, entry, error);
}

bool kernel_distro_tools_install(const struct apt *apt, const GPtrArray *packages,
				 const char *entry, const char *headers, GError **error)
{
	g_autofree char *path = g_build_filename(headers, DEBIAN_VARIABLES, NULL);
	g_autofree char *prefix = apt_toolchain_prefix_in(entry, apt->arch);
	g_autofree char *pahole = apt_toolchain_program_in(entry, "pahole");
	g_autoptr(GString) variables = NULL;
	g_autofree char *major = NULL;
	g_autofree char *text = NULL;

	if (g_file_get_contents(path, &text, NULL, NULL))
		major = text_capture("(?m)^CC *=.*gcc-(\\d+)$", text);
	if (!major)
		return true;
	if (!install(apt, packages, g_ascii_strtoull(major, NULL, 10), entry, error))
		return false;
	variables = g_string_new(text);
	g_string_append_printf(variables, "override CROSS_COMPILE = %s\n", prefix);
	if (g_file_test(pahole, G_FILE_TEST_EXISTS))
		g_string_append_printf(variables, "PAHOLE = %s\n", pahole);
	return g_file_set_contents(path, variables->str, -1, error);
}

char *kernel_distro_tools_compiler(const char *entry, const struct arch *arch)
{
	g_autofree char *prefix = apt_toolchain_prefix_in(entry, arch);

	return kernel_existing_path("%sgcc", prefix);
}
