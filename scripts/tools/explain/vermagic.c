// SPDX-License-Identifier: GPL-2.0
#include "scripts/tools/explain/vermagic.h"

#include <string.h>

#define WORD_LIMIT 32

/* The words are matched as prefixes, so "preempt_rt" must come before "preempt". */
static const struct {
	const char *word;
	const char *option;
} words[] = {
	{ .word = "SMP", .option = "CONFIG_SMP" },
	{ .word = "preempt_rt", .option = "CONFIG_PREEMPT_RT" },
	{ .word = "preempt", .option = "CONFIG_PREEMPT or CONFIG_PREEMPT_DYNAMIC" },
	{ .word = "mod_unload", .option = "CONFIG_MODULE_UNLOAD" },
	{ .word = "modversions", .option = "CONFIG_MODVERSIONS" },
	{ .word = "RANDSTRUCT", .option = "CONFIG_RANDSTRUCT, and its seed" },
};

const char *explain_vermagic_option(const char *text)
{
	for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
		if (g_str_has_prefix(text, words[i].word))
			return words[i].option;
	return NULL;
}

static const char *release_hint(const char *module, const char *kernel)
{
	size_t same = 0;

	while (module[same] && module[same] == kernel[same])
		same++;
	if ((g_str_equal(module + same, "+") && !kernel[same]) ||
	    (g_str_equal(kernel + same, "+") && !module[same]))
		return "; Kbuild adds the '+' in a git tree that is past a tag, unless make gets LOCALVERSION=";
	if (strspn(module, "0123456789.") <= same && strspn(kernel, "0123456789.") <= same)
		return "; the suffix comes from CONFIG_LOCALVERSION, or the distribution's flavour";
	return "";
}

static void list_extra_words(struct verdict *verdict, char **these, const char *side, char **others)
{
	for (char **word = these + 1; *word; word++)
		if (**word && !g_strv_contains(ARGV_OF(others), *word))
			verdict_refuse(verdict, CAUSE_VERMAGIC, "only the %s has '%s', from %s",
				       side, *word,
				       explain_vermagic_option(*word) ?:
					       "the architecture or its CPU options");
}

void explain_vermagic_refuse(struct verdict *verdict, const char *module, const char *kernel)
{
	g_auto(GStrv) ours = g_strsplit(module, " ", WORD_LIMIT);
	g_auto(GStrv) theirs = g_strsplit(kernel, " ", WORD_LIMIT);

	verdict_refuse(verdict, CAUSE_VERMAGIC, "the module's vermagic is '%s'", module);
	verdict_refuse(verdict, CAUSE_VERMAGIC, "the kernel's vermagic is '%s'", kernel);
	if (!*ours || !*theirs)
		return;
	if (!g_str_equal(*ours, *theirs))
		verdict_refuse(verdict, CAUSE_VERMAGIC, "the release is '%s', not '%s'%s", *ours,
			       *theirs, release_hint(*ours, *theirs));
	list_extra_words(verdict, ours, "module", theirs);
	list_extra_words(verdict, theirs, "kernel", ours);
}
