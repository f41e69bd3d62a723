// SPDX-License-Identifier: GPL-2.0
#include "scripts/tools/check/subject.h"

#include <string.h>

#include "scripts/lib/apt/toolchain.h"
#include "scripts/lib/base/process.h"
#include "scripts/lib/modbuild/module.h"

#define ADDR2LINE_SECONDS 20

/* Where inline functions come from that are not the module's own. */
#define KERNEL_HEADER \
	"(^|/)(include/(linux|net|asm|asm-generic|uapi|trace|vdso)|arch/\\w+/include)/"

static bool parse_place(const struct subject *subject, const char *text, char **symbol,
			guint64 *offset)
{
	g_autoptr(GRegex) regex = g_regex_new("([\\w.]+)\\+0x([0-9a-f]+)/0x[0-9a-f]+ \\[([^] ]+)",
					      G_REGEX_RAW, 0, NULL);
	g_autoptr(GMatchInfo) match = NULL;
	g_autofree char *module = NULL;
	g_autofree char *digits = NULL;

	if (!g_regex_match(regex, text, 0, &match))
		return false;
	module = g_match_info_fetch(match, 3);
	if (!g_str_equal(module, subject->ko->name))
		return false;
	*symbol = g_match_info_fetch(match, 1);
	digits = g_match_info_fetch(match, 2);
	*offset = g_ascii_strtoull(digits, NULL, 16);
	return true;
}

bool check_subject_has_place(const struct subject *subject, const char *text)
{
	g_autofree char *symbol = NULL;
	guint64 offset;

	return parse_place(subject, text, &symbol, &offset);
}

/* One line for the address, then one for each function that it was inlined into. */
static char *run_addr2line(const struct subject *subject, const char *section, guint64 address)
{
	const char *prefix = apt_toolchain_prefix(subject->kernel->arch, TOOLCHAIN_GCC_ANY, NULL);
	g_autofree char *tool = g_strconcat(prefix ?: "", "addr2line", NULL);
	g_autofree char *section_option = g_strconcat("--section=", section, NULL);
	g_autofree char *hex = g_strdup_printf("%#" G_GINT64_MODIFIER "x", address);
	const struct process process = {
		.argv = ARGV(tool, "--inlines", section_option, "-e", subject->ko->path, hex),
		.timeout_s = ADDR2LINE_SECONDS,
	};
	char *lines = NULL;

	(void)process_check(&process, &lines, NULL);
	return lines;
}

static char *users_path(const struct subject *subject, const char *path)
{
	const char *name = subject->source_dir ? modbuild_debug_name(subject->kernel, path) : NULL;

	if (!name || g_str_equal(subject->source_dir, "."))
		return g_strdup(name ?: path);
	return g_build_filename(subject->source_dir, name, NULL);
}

char *check_subject_locate(const struct subject *subject, const char *text, bool is_return)
{
	const struct ko_section *section = NULL;
	const struct ko_symbol *symbol;
	g_autofree char *name = NULL;
	g_autofree char *output = NULL;
	char *rest, *line;
	guint64 offset;

	if (subject->is_trial || !parse_place(subject, text, &name, &offset))
		return NULL;
	symbol = ko_symbol(subject->ko, name);
	if (symbol)
		section = ko_section_at(subject->ko, symbol->section);
	if (!section || subject->ko->compression || !ko_section(subject->ko, ".debug_line"))
		return NULL;

	rest = output = run_addr2line(subject, section->name,
				      symbol->value + offset - (is_return && offset));
	while ((line = strsep(&rest, "\n"))) {
		char *remark = strstr(line, " (discriminator");

		if (remark)
			*remark = '\0';
		if (g_regex_match_simple("^[^?].*:[1-9]\\d*$", line, G_REGEX_RAW, 0) &&
		    !g_regex_match_simple(KERNEL_HEADER, line, G_REGEX_RAW, 0))
			return users_path(subject, line);
	}
	return NULL;
}

char *check_place_symbol(const char *place)
{
	return g_strndup(place, strcspn(place, "+. "));
}

char *check_subject_describe(const struct subject *subject, const char *place)
{
	g_autofree char *location = check_subject_locate(subject, place, false);
	g_autofree char *name = check_place_symbol(place);
	const struct ko_symbol *symbol = ko_symbol(subject->ko, name);
	const char *brackets = symbol && symbol->type == STT_OBJECT ? "" : "()";

	if (location)
		return g_strdup_printf("%s%s at %s", name, brackets, location);
	return g_strconcat(name, brackets, NULL);
}

void check_subject_blame(const struct subject *subject, struct finding *finding, const char *place)
{
	if (!finding->location)
		finding->location = check_subject_locate(subject, place, false);
}

void check_subject_add_frame(const struct subject *subject, struct finding *finding,
			     const char *line)
{
	/* Only the line for the program counter has an address that is no return address. */
	bool is_exact = strstr(line, "RIP: ") || strstr(line, "pc : ") || strstr(line, "WARNING: ");
	g_autofree char *location = check_subject_locate(subject, line, !is_exact);

	g_string_append_printf(finding->evidence, "%.300s%s%s\n", line, location ? " at " : "",
			       location ?: "");
	if (!finding->location)
		finding->location = g_steal_pointer(&location);
}
