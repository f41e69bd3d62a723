// SPDX-License-Identifier: GPL-2.0
#include "scripts/lib/report/markup.h"

#include "scripts/lib/base/text.h"

static const char page_css[] =
	":root { color-scheme: light dark; --text: #1c2128; --muted: #59636e; --page: #fff;\n"
	"  --panel: #f4f6f8; --line: #d3d9df; --accent: #0b5cad;\n"
	"  --good: #16692f; --good-fill: #dff5e4; --bad: #b3141f; --bad-fill: #fde3e3;\n"
	"  --warning: #7a5200; --warning-fill: #fdf1c7; }\n"
	"@media (prefers-color-scheme: dark) { :root { --text: #e3e8ee; --muted: #9aa5b1;\n"
	"  --page: #11151a; --panel: #1b2129; --line: #353e49; --accent: #6cb2ff;\n"
	"  --good: #6fdc8c; --good-fill: #15301d; --bad: #ff9a9a; --bad-fill: #441a1c;\n"
	"  --warning: #f0c64e; --warning-fill: #3a2f0f; } }\n"
	"body { max-width: 76rem; margin: 2rem auto; padding: 0 1rem; color: var(--text);\n"
	"  background: var(--page); font: 15px/1.5 system-ui, sans-serif; }\n"
	"h1 { font-size: 1.5rem; } h2 { font-size: 1.15rem; margin-top: 2rem; }\n"
	"a { color: var(--accent); }\n"
	"code, pre { font: 13px/1.45 ui-monospace, monospace; }\n"
	"pre { padding: .6rem .8rem; background: var(--panel); border-radius: 4px;\n"
	"  white-space: pre-wrap; overflow-wrap: anywhere; }\n"
	"table { border-collapse: collapse; }\n"
	"th, td { padding: .25rem .7rem; border-bottom: 1px solid var(--line); text-align: left;\n"
	"  vertical-align: top; }\n"
	"summary { cursor: pointer; }\n"
	".diagnostic { border-left: 3px solid var(--bad); padding-left: 1em; margin: 1em 0; }\n"
	".good { color: var(--good); } .bad { color: var(--bad); }\n"
	".warning { color: var(--warning); } .muted { color: var(--muted); }\n";

/* XML has no way to write control characters, U+FFFE or U+FFFF, not even as references. */
static void print_text(FILE *stream, const char *text)
{
	g_autofree char *printable = text_printable(text ?: "", -1);
	g_autofree char *escaped = g_markup_escape_text(printable, -1);
	g_autoptr(GString) legal = g_string_new(escaped);

	g_string_replace(legal, "\xef\xbf\xbe", "\xef\xbf\xbd", 0);
	g_string_replace(legal, "\xef\xbf\xbf", "\xef\xbf\xbd", 0);
	fputs(legal->str, stream);
}

/* g_markup_printf_escaped() is not enough, because it keeps characters that XML forbids. */
void markup_print(FILE *stream, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	for (const char *next = format; *next; next++) {
		bool is_conversion = *next == '%';

		next += is_conversion;
		if (!is_conversion || *next == '%')
			fputc(*next, stream);
		else if (*next == 's')
			print_text(stream, va_arg(args, const char *));
		else if (*next == 'd')
			fprintf(stream, "%d", va_arg(args, int));
		else if (*next == 'u')
			fprintf(stream, "%u", va_arg(args, unsigned int));
		else
			g_error("markup_print() cannot format '%s'", format);
	}
	va_end(args);
}

void html_begin(FILE *stream, const char *title, const char *css)
{
	markup_print(
		stream,
		"<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
		"<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
		"<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
		"<title>%s</title>\n",
		title);
	fprintf(stream, "<style>\n%s%s</style>\n</head>\n<body>\n", page_css, css ?: "");
	markup_print(stream, "<h1>%s</h1>\n", title);
}

void html_end(FILE *stream)
{
	fputs("</body>\n</html>\n", stream);
}
