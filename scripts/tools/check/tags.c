// SPDX-License-Identifier: GPL-2.0
#include "scripts/tools/check/tags.h"

#include <string.h>

static bool has_tag_like(const struct ko *ko, const char *key, const char *pattern)
{
	const struct ko_tag *tag;

	ko_for_each(tag, ko->tags)
		if (g_str_equal(tag->key, key) && g_pattern_match_simple(pattern, tag->value))
			return true;
	return false;
}

/* A device may also be announced by what the firmware calls it. */
static bool has_alias_for(const struct ko *ko, const char *bus)
{
	g_autofree char *pattern = g_strconcat(bus, ":*", NULL);

	return has_tag_like(ko, "alias", pattern) || has_tag_like(ko, "alias", "of:*") ||
	       has_tag_like(ko, "alias", "acpi*") || has_tag_like(ko, "alias", "dmi*") ||
	       has_tag_like(ko, "alias", "cpu:*") || has_tag_like(ko, "alias", "vfio_pci:*");
}

static void judge_aliases(const struct subject *subject, const struct facts *facts)
{
	facts_for_each(driver, facts, "driver") {
		const char *bus = driver->rest[0];
		struct finding *finding;

		if (!check_fact_number(driver->rest[2]) || has_alias_for(subject->ko, bus))
			continue;
		finding = check_result_add(
			subject->result, BUG_NO_ALIAS,
			"%s driver \"%s\" has an ID table but no alias, so it will never be autoloaded",
			bus, driver->rest[1]);
		check_subject_blame(subject, finding, driver->place);
	}
}

/* A tag may hold wildcards. A name that the user gave as a parameter is not the module's to know. */
static bool is_declared(const struct subject *subject, const char *name)
{
	const struct ko_tag *tag;

	ko_for_each(tag, subject->ko->tags)
		if (g_str_equal(tag->key, "firmware") && g_pattern_match_simple(tag->value, name))
			return true;
	return subject->params && strstr(subject->params, name);
}

static bool requests_firmware(const struct ko *ko)
{
	const struct ko_import *import;

	ko_for_each(import, ko->imports)
		if (g_str_has_prefix(import->name, "request_firmware") ||
		    g_str_has_prefix(import->name, "firmware_request_"))
			return true;
	return false;
}

/* A string in the module that can hardly be anything but the name of a firmware file. */
static const char *find_firmware_name(const struct ko *ko)
{
	g_autoptr(GRegex) regex =
		g_regex_new("^\\w[\\w/.+-]*\\.(bin|fw|ucode|hex|img)$", G_REGEX_RAW, 0, NULL);
	const struct ko_section *section;
	const char *string;

	ko_for_each(section, ko->sections) {
		if (!g_str_has_prefix(section->name, ".rodata.str"))
			continue;
		for (size_t at = 0; (string = ko_string(section, at)); at += strlen(string) + 1)
			if (g_regex_match(regex, string, 0, NULL))
				return string;
	}
	return NULL;
}

static void judge_firmware(const struct subject *subject, const struct facts *facts)
{
	const char *name;

	facts_for_each(request, facts, "firmware") {
		struct finding *finding;

		if (is_declared(subject, request->rest[0]))
			continue;
		finding = check_result_add(subject->result, BUG_FIRMWARE_UNDECLARED,
					   "firmware \"%s\" is requested but not declared",
					   request->rest[0]);
		check_subject_blame(subject, finding, request->place);
	}

	/* Without its device a driver never gets to ask, but the file shows what it would ask for. */
	if (facts_first(facts, "firmware") || ko_modinfo(subject->ko, "firmware") ||
	    !requests_firmware(subject->ko))
		return;
	name = find_firmware_name(subject->ko);
	if (name)
		check_result_add(subject->result, BUG_FIRMWARE_UNDECLARED,
				 "firmware \"%s\" is requested but not declared", name);
}

void check_tags_judge(const struct subject *subject, const struct facts *facts)
{
	judge_aliases(subject, facts);
	judge_firmware(subject, facts);
}
