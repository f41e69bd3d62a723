// SPDX-License-Identifier: GPL-2.0
#include "scripts/lib/apt/suite.h"

#include "scripts/lib/base/text.h"

const struct apt_suite apt_suites[] = {
	{ .name = "stable", .has_updates = true },
	{ .name = "oldstable", .has_updates = true },
	{ .name = "unstable" },
	{},
};

char *apt_suite_sources(const struct apt_suite *suite, const char *targets)
{
	g_autofree char *archive = text_capture("(?m)^Debian=(\\S+)$", targets);
	g_autofree char *security = text_capture("(?m)^Debian-Security=(\\S+)$", targets);
	GString *sources;

	if (!archive)
		return NULL;
	sources = g_string_new(NULL);
	g_string_append_printf(sources, "deb %s %s main\n", archive, suite->name);
	if (suite->has_updates)
		g_string_append_printf(sources, "deb %s %s-backports main\n", archive, suite->name);
	if (suite->has_updates && security)
		g_string_append_printf(sources, "deb %s %s-security main\n", security, suite->name);
	return g_string_free(sources, FALSE);
}
