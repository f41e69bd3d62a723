// SPDX-License-Identifier: GPL-2.0
#include "scripts/tools/expand/subject.h"

#include <string.h>
#include <sys/stat.h>

#include "scripts/lib/base/fs.h"
#include "scripts/tools/expand/token.h"

#define SOURCE_SIZE_LIMIT (16 << 20)
#define SAMPLE_STEM "hello"

/* In a sample's context, "@1" stands for the first argument, and so on. */
#define INIT_FUNCTION "static int __init @1(void) { return 0; }"
#define EXPORTED_FUNCTION "int @1(int a, int b);\nint @1(int a, int b) { return a + b; }"
#define PARAMETER_TYPES                                                                      \
	"typedef u8 byte; typedef unsigned int hexint; typedef unsigned long long ullong;\n" \
	"typedef char *charp; typedef bool invbool; typedef int bint;\n"
#define PCI_TABLE                  \
	"#include <linux/pci.h>\n" \
	"static const struct pci_device_id hello_ids[] = { { PCI_DEVICE(0x1234, 0x11e8) }, {} };\n"

/* Each row has a typical use of the macros whose names match its glob. The first match counts. */
static const struct sample {
	const char *glob;
	const char *arguments;
	const char *other_arguments; /* for a kernel on which the arguments do not compile */
	const char *context;
} samples[] = {
	{ .glob = "module_init", .arguments = "hello_init", .context = INIT_FUNCTION },
	{ .glob = "*_initcall", .arguments = "hello_init", .context = INIT_FUNCTION },
	{ .glob = "*_initcall_sync", .arguments = "hello_init", .context = INIT_FUNCTION },
	{ .glob = "module_exit",
	  .arguments = "hello_exit",
	  .context = "static void __exit @1(void) { }" },
	{ .glob = "MODULE_LICENSE", .arguments = "\"GPL\"" },
	{ .glob = "MODULE_AUTHOR", .arguments = "\"Your Name\"" },
	{ .glob = "MODULE_DESCRIPTION", .arguments = "\"Says hello\"" },
	{ .glob = "MODULE_VERSION", .arguments = "\"1.0\"" },
	{ .glob = "MODULE_FIRMWARE", .arguments = "\"hello.bin\"" },
	{ .glob = "MODULE_SOFTDEP", .arguments = "\"pre: crc32\"" },
	{ .glob = "MODULE_WEAKDEP", .arguments = "\"crc32\"" },
	{ .glob = "MODULE_INFO", .arguments = "topic, \"greetings\"" },
	{ .glob = "__MODULE_INFO", .arguments = "topic, topic, \"greetings\"" },
	/* The bare word is tried first, because old kernels also accept a string, wrongly. */
	{ .glob = "MODULE_IMPORT_NS", .arguments = "HELLO", .other_arguments = "\"HELLO\"" },
	{ .glob = "MODULE_PARM_DESC", .arguments = "count, \"How many times\"" },
	{ .glob = "MODULE_DEVICE_TABLE", .arguments = "pci, hello_ids", .context = PCI_TABLE },
	{ .glob = "MODULE_ALIAS", .arguments = "\"hi\"" },
	{ .glob = "MODULE_ALIAS_FS",
	  .arguments = "\"hellofs\"",
	  .context = "#include <linux/fs.h>" },
	{ .glob = "MODULE_ALIAS_MISCDEV",
	  .arguments = "240",
	  .context = "#include <linux/miscdevice.h>" },
	{ .glob = "MODULE_ALIAS_CHARDEV",
	  .arguments = "240, 0",
	  .context = "#include <linux/device.h>" },
	{ .glob = "module_param",
	  .arguments = "count, int, 0644",
	  .context = PARAMETER_TYPES "static @2 @1;" },
	{ .glob = "module_param_unsafe",
	  .arguments = "count, int, 0644",
	  .context = PARAMETER_TYPES "static @2 @1;" },
	{ .glob = "module_param_named",
	  .arguments = "times, count, int, 0644",
	  .context = PARAMETER_TYPES "static @3 @2;" },
	{ .glob = "module_param_cb",
	  .arguments = "count, &param_ops_int, &count, 0644",
	  .context = "static int @1 = 1;" },
	{ .glob = "module_param_array",
	  .arguments = "ports, int, NULL, 0444",
	  .context = PARAMETER_TYPES "static @2 @1[4];" },
	{ .glob = "module_param_string",
	  .arguments = "whom, whom, sizeof(whom), 0644",
	  .context = "static char @1[16];" },
	{ .glob = "EXPORT_SYMBOL*_NS*",
	  .arguments = "hello_add, HELLO",
	  .other_arguments = "hello_add, \"HELLO\"",
	  .context = EXPORTED_FUNCTION },
	{ .glob = "EXPORT_SYMBOL*_FOR_MODULES",
	  .arguments = "hello_add, \"friend\"",
	  .context = EXPORTED_FUNCTION },
	{ .glob = "EXPORT_SYMBOL*", .arguments = "hello_add", .context = EXPORTED_FUNCTION },
	{ .glob = "*_pci_driver",
	  .arguments = "hello_driver",
	  .context = PCI_TABLE
	  "static struct pci_driver @1 = { .name = \"hello\", .id_table = hello_ids };" },
	{ .glob = "*_platform_driver",
	  .arguments = "hello_driver",
	  .context = "#include <linux/platform_device.h>\n"
		     "static struct platform_driver @1 = { .driver.name = \"hello\" };" },
	{ .glob = "*_misc_device",
	  .arguments = "hello_device",
	  .context = "#include <linux/miscdevice.h>\n"
		     "static struct miscdevice @1 = { .name = \"hello\" };" },
};

static const struct sample *find_sample(const char *name)
{
	for (size_t i = 0; i < G_N_ELEMENTS(samples); i++)
		if (g_pattern_match_simple(samples[i].glob, name))
			return &samples[i];
	return NULL;
}

/* Fills in @subject. @use points into @source, at line @line of the file @name. */
static void mark(struct macro_use *subject, const char *name, const char *source, const char *use,
		 size_t length, unsigned int line)
{
	g_autofree char *quoted = g_strescape(name, NULL);
	g_autofree char *base = g_path_get_basename(name);
	unsigned int last = line;

	for (size_t i = 0; i < length; i++)
		last += use[i] == '\n';
	subject->stem = g_strndup(base, strlen(base) - strlen(".c"));
	subject->use = g_strstrip(g_strndup(use, length));
	subject->text = g_strdup_printf("#line 1 \"%s\"\n%.*s#define " SUBJECT_BEGIN
					"\n#line %u\n%.*s\n#define " SUBJECT_END "\n#line %u\n%s\n",
					quoted, (int)(use - source), source, line, (int)length, use,
					last, use + length);
}

/*
 * Returns the end of the use that starts at @text: the end of the line on which its parentheses
 * close, or NULL if they never do. A trailing comment is left out, because it could go on over more
 * lines and hide SUBJECT_END.
 */
static const char *end_of_use(const char *text)
{
	const char *end = text + strcspn(text, "\n"), *code_end = text;
	struct token token;
	int depth = 0;

	while (expand_token_next(&text, &token) && (token.start < end || depth > 0)) {
		depth += expand_token_is(&token, "(") - expand_token_is(&token, ")");
		if (text > end)
			end = text + strcspn(text, "\n");
		code_end = text;
	}
	return depth ? NULL : code_end;
}

/* Whether code starts on the line at @line, outside any comment, directive or parentheses. */
static bool starts_code(const char *source, const char *line)
{
	const char *previous_end = source;
	struct token token = {};
	int depth = 0;

	while (expand_token_next(&source, &token) && token.start < line) {
		depth += expand_token_is(&token, "(") - expand_token_is(&token, ")");
		previous_end = source;
	}
	if (source <= line || depth > 0 || expand_token_is(&token, "#"))
		return false;
	/* A backslash at the end of the line before continues a directive. */
	previous_end += strspn(previous_end, " \t");
	return *previous_end != '\\' && token.start == line + strspn(line, " \t");
}

static bool check_source(const char *path, GError **error)
{
	struct stat info;

	if (stat(path, &info))
		return fail_errno(error, STATUS_USAGE, "cannot read %s", path);
	return (S_ISREG(info.st_mode) && info.st_size <= SOURCE_SIZE_LIMIT) ||
	       fail(error, STATUS_USAGE, "%s is not a C file of up to 16 MB", path);
}

static bool from_file(struct macro_use *subject, const char *what, GError **error)
{
	const char *colon = strrchr(what, ':');
	g_autofree char *file = NULL;
	const char *source, *use, *end;
	guint64 line;

	if (!colon || !g_ascii_string_to_unsigned(colon + 1, 10, 1, G_MAXINT, &line, NULL))
		return fail(error, STATUS_USAGE, "'%s' names no line\nGive one, as in hello.c:12.",
			    what);
	subject->path = g_strndup(what, colon - what);
	file = check_source(subject->path, error) ? fs_read_text(subject->path, error) : NULL;
	if (!file)
		return fail_as(error, STATUS_USAGE);
	/* The compiler allows a byte order mark only at the very start, where a #line is added. */
	source = file + (g_str_has_prefix(file, "\xef\xbb\xbf") ? 3 : 0);
	use = source;
	for (guint64 i = 1; i < line && *use; use++)
		i += *use == '\n';
	if (!*use)
		return fail(error, STATUS_USAGE, "%s has no line %s", subject->path, colon + 1);
	end = starts_code(source, use) ? end_of_use(use) : NULL;
	if (!end)
		return fail(error, STATUS_USAGE,
			    "no statement starts at %s\nGive the line that has the macro's name.",
			    what);
	mark(subject, subject->path, source, use, end - use, line);
	return true;
}

static void add_context(GString *source, const char *context, const char *arguments)
{
	g_auto(GStrv) words = g_strsplit_set(arguments, ",)", -1);

	g_string_append_printf(source, "%s\n", context);
	for (int i = 0; words[i]; i++) {
		g_autofree char *place = g_strdup_printf("@%d", i + 1);

		g_string_replace(source, place, g_strstrip(words[i]), 0);
	}
}

static bool from_sample(struct macro_use *subject, const char *what, bool second_try,
			GError **error)
{
	g_autofree char *name = g_strndup(what, strcspn(what, " ("));
	const struct sample *sample = find_sample(name);
	const char *arguments = strchr(what, '(');
	bool in_function = second_try && !sample;
	g_autoptr(GString) source = g_string_new("#include <linux/module.h>\n");
	unsigned int line = 1;
	size_t start, length;

	if (strchr(what, '\n') || !end_of_use(what))
		return fail(error, STATUS_USAGE, "'%s' must be one line, with its brackets closed",
			    what);
	if (sample && sample->context)
		add_context(source, sample->context, arguments ? arguments + 1 : sample->arguments);
	if (in_function)
		g_string_append(source, "void hello(void);\nvoid hello(void) {\n");
	for (start = 0; start < source->len; start++)
		line += source->str[start] == '\n';
	g_string_append(source, what);
	if (sample && !arguments)
		g_string_append_printf(source, "(%s)",
				       second_try ? sample->other_arguments : sample->arguments);
	if ((sample || arguments) && !g_str_has_suffix(what, ";"))
		g_string_append_c(source, ';');
	subject->macro = g_steal_pointer(&name);
	subject->guessed = !sample || (sample->other_arguments && !arguments);
	length = source->len - start;
	if (in_function)
		g_string_append(source, "\n;}");
	mark(subject, SAMPLE_STEM ".c", source->str, source->str + start, length, line);
	return true;
}

struct macro_use *expand_subject_new(const char *what, bool second_try, GError **error)
{
	g_autoptr(expand_subject) subject = g_new0(struct macro_use, 1);
	bool ok;

	if (g_regex_match_simple("^\\w+( *\\(.*\\);?)?$", what, G_REGEX_RAW, 0))
		ok = from_sample(subject, what, second_try, error);
	else if (g_regex_match_simple("\\.c(:[^:/]*)?$", what, G_REGEX_RAW, 0))
		ok = from_file(subject, what, error);
	else
		ok = fail(
			error, STATUS_USAGE,
			"cannot expand '%s'\nGive a macro's name, a use such as 'MODULE_ALIAS(\"hi\")', or FILE.c:LINE.",
			what);
	return ok ? g_steal_pointer(&subject) : NULL;
}

void expand_subject_free(struct macro_use *subject)
{
	g_free(subject->path);
	g_free(subject->stem);
	g_free(subject->use);
	g_free(subject->text);
	g_free(subject->macro);
	g_free(subject);
}
