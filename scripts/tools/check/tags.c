// SPDX-License-Identifier: GPL-2.0
#include "scripts/tools/check/tags.h"

#include <fnmatch.h>
#include <string.h>

#include "scripts/lib/base/regex.h"

bool check_tag_matches(const struct ko *ko, const char *key, const char *text)
{
	const struct ko_tag *tag;

	ko_for_each(tag, ko->tags)
		if (g_str_equal(tag->key, key) && !fnmatch(tag->value, text, 0))
			return true;
	return false;
}

/* The kernel may also announce a device by its device tree, ACPI or DMI name, not by its bus. */
static bool has_alias_for(const struct ko *ko, const char *bus)
{
	g_autofree char *prefix = g_strconcat(bus, ":", NULL);
	const struct ko_tag *tag;

	ko_for_each(tag, ko->tags)
		if (g_str_equal(tag->key, "alias") &&
		    (g_str_has_prefix(tag->value, prefix) ||
		     regex_matches("^(of:|acpi|dmi|cpu:|vfio_pci:)", tag->value)))
			return true;
	return false;
}

static void judge_aliases(const struct tested_module *tested, const struct facts *facts)
{
	facts_for_each(driver, facts, "driver") {
		const char *bus = driver->rest[0];

		if (check_fact_number(driver->rest[2]) && !has_alias_for(tested->ko, bus))
			check_report_at(
				tested, driver->place, BUG_NO_ALIAS,
				"%s driver \"%s\" has an ID table but no alias, so it will never be autoloaded",
				bus, driver->rest[1]);
	}
}

/* The module cannot declare a name that the user gave as a parameter. */
static bool is_declared(const struct tested_module *tested, const char *name)
{
	return check_tag_matches(tested->ko, "firmware", name) ||
	       (tested->params && strstr(tested->params, name));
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

/* Returns a string in the module that looks like the name of a firmware file, or NULL. */
static const char *find_firmware_name(const struct ko *ko)
{
	g_autoptr(GRegex) regex = regex_new("\\A\\w[\\w/.+-]*\\.(bin|fw|ucode|hex|img)\\Z");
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

static void judge_firmware(const struct tested_module *tested, const struct facts *facts)
{
	const char *name;

	facts_for_each(request, facts, "firmware")
		if (!is_declared(tested, request->rest[0]))
			check_report_at(tested, request->place, BUG_FIRMWARE_UNDECLARED,
					"firmware \"%s\" is requested but not declared",
					request->rest[0]);

	/* Without its device, a driver requests nothing. Its strings show what it would request. */
	if (check_facts_first(facts, "firmware") || ko_modinfo(tested->ko, "firmware") ||
	    !requests_firmware(tested->ko))
		return;
	name = find_firmware_name(tested->ko);
	if (name)
		check_report(tested, BUG_FIRMWARE_UNDECLARED,
			     "firmware \"%s\" is requested but not declared", name);
}

void check_tags_judge(const struct tested_module *tested, const struct facts *facts)
{
	judge_aliases(tested, facts);
	judge_firmware(tested, facts);
}
