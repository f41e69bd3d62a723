// SPDX-License-Identifier: GPL-2.0
#include "scripts/tools/check/module.h"

#include <string.h>

#include "scripts/lib/apt/toolchain.h"
#include "scripts/lib/base/process.h"
#include "scripts/lib/base/regex.h"
#include "scripts/lib/base/text.h"
#include "scripts/lib/modbuild/module.h"

#define ADDR2LINE_SECONDS 20

/* A line in such a file belongs to one of the kernel's inline functions, not to the module. */
#define KERNEL_HEADER \
	"(^|/)(include/(linux|net|asm|asm-generic|uapi|trace|vdso)|arch/\\w+/include)/"

#define PLACE "[\\w.]+\\+0x[0-9a-f]+/0x[0-9a-f]+ \\[[^] ]+"

/* Returns the first place in @text if it lies in the tested module, and otherwise NULL. */
static char *find_place(const struct tested_module *tested, const char *text)
{
	g_autofree char *place = text_capture("(" PLACE ")", text);

	if (!place || !g_str_equal(strchr(place, '[') + 1, tested->ko->name))
		return NULL;
	return g_steal_pointer(&place);
}

bool check_place_is_in_module(const struct tested_module *tested, const char *text)
{
	g_autofree char *place = find_place(tested, text);

	return place;
}

/* The output has one line for the address, then one for each function that it was inlined into. */
static char *run_addr2line(const struct tested_module *tested, const char *section, guint64 address)
{
	const char *prefix = apt_toolchain_prefix(tested->kernel->arch, TOOLCHAIN_GCC_ANY, NULL);
	g_autofree char *tool = g_strconcat(prefix ?: "", "addr2line", NULL);
	g_autofree char *section_option = g_strconcat("--section=", section, NULL);
	g_autofree char *hex = g_strdup_printf("%#" G_GINT64_MODIFIER "x", address);
	const struct process process = {
		.argv = ARGV(tool, "--inlines", section_option, "-e", tested->ko->path, hex),
		.timeout_s = ADDR2LINE_SECONDS,
	};
	char *lines = NULL;

	(void)process_check(&process, &lines, NULL);
	return lines;
}

static char *users_path(const struct tested_module *tested, const char *path)
{
	const char *name = tested->source_dir ? modbuild_debug_name(tested->kernel, path) : NULL;

	if (!name || g_str_equal(tested->source_dir, "."))
		return g_strdup(name ?: path);
	return g_build_filename(tested->source_dir, name, NULL);
}

/*
 * Returns FILE:LINE for the place in @text, or NULL. If @is_return, the place is a return address,
 * and the result is the line of the call.
 */
static char *locate(const struct tested_module *tested, const char *text, bool is_return)
{
	g_autofree char *place = tested->skip_locations ? NULL : find_place(tested, text);
	g_autofree char *name = place ? g_strndup(place, strcspn(place, "+")) : NULL;
	const struct ko_symbol *symbol = name ? ko_symbol(tested->ko, name) : NULL;
	const struct ko_section *section = symbol ? ko_section_at(tested->ko, symbol->section) :
						    NULL;
	g_autofree char *output = NULL;
	guint64 offset;

	if (!section || tested->ko->compression || !ko_section(tested->ko, ".debug_line"))
		return NULL;
	offset = g_ascii_strtoull(strchr(place, '+') + 1, NULL, 16);
	output = run_addr2line(tested, section->name,
			       symbol->value + offset - (is_return && offset));
	text_for_each_line(line, output) {
		g_autofree char *location =
			text_capture("^([^?].*:[1-9]\\d*)( \\(discrim|$)", line);

		if (location && !regex_matches(KERNEL_HEADER, location))
			return users_path(tested, location);
	}
	return NULL;
}

char *check_place_symbol(const char *place)
{
	return g_strndup(place, strcspn(place, "+. "));
}

char *check_place_describe(const struct tested_module *tested, const char *place)
{
	g_autofree char *location = locate(tested, place, false);
	g_autofree char *name = check_place_symbol(place);
	const struct ko_symbol *symbol = ko_symbol(tested->ko, name);
	const char *brackets = symbol && symbol->type == STT_OBJECT ? "" : "()";

	if (location)
		return g_strdup_printf("%s%s at %s", name, brackets, location);
	return g_strconcat(name, brackets, NULL);
}

void check_finding_locate(const struct tested_module *tested, struct diagnostic *finding,
			  const char *place)
{
	if (!finding->location)
		finding->location = locate(tested, place, false);
}

void check_finding_add_frame(const struct tested_module *tested, struct diagnostic *finding,
			     const char *line)
{
	/* Every address in a backtrace is a return address, except that of the program counter. */
	bool is_exact = strstr(line, "RIP: ") || strstr(line, "pc : ") || strstr(line, "WARNING: ");
	g_autofree char *location = locate(tested, line, !is_exact);

	diagnostic_add_evidence(finding, "%.300s%s%s", line, location ? " at " : "",
				location ?: "");
	if (!finding->location)
		finding->location = g_steal_pointer(&location);
}
