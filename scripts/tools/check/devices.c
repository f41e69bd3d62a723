// SPDX-License-Identifier: GPL-2.0
#include "scripts/tools/check/devices.h"

#include <string.h>

#include "scripts/lib/klog/errnos.h"
#include "scripts/tools/check/tags.h"

/* The fields of the facts "probe" and "present". */
enum {
	PROBE_PLACE,
	PROBE_DRIVER,
	PROBE_DEVICE,
	PROBE_ERRNO
};
enum {
	PRESENT_BUS,
	PRESENT_PATH,
	PRESENT_MODALIAS,
	PRESENT_DRIVER
};

GStrv check_devices_find_slots(struct vm *vm, const char *const *ids, GError **error)
{
	g_auto(args) slots = {};
	json_auto_t *buses = NULL;
	json_t *device;
	size_t i;

	if (!ids)
		return args_finish(&slots);
	buses = vm_qmp(vm, "query-pci", NULL, error);
	if (!buses)
		return NULL;
	json_array_foreach(json_object_get(json_array_get(buses, 0), "devices"), i, device) {
		int slot, function;
		const char *id;

		if (json_unpack(device, "{s:s, s:i, s:i}", "qdev_id", &id, "slot", &slot,
				"function", &function))
			continue;
		if (g_strv_contains(ids, id))
			args_add_printf(&slots, "0000:00:%02x.%x", slot, function);
	}
	return args_finish(&slots);
}

/* ENOSYS is what the stubs of a subsystem return in a kernel that is built without it. */
bool check_devices_errno_means_absent(gint64 number)
{
	return number == ENODEV || number == ENXIO || number == EOPNOTSUPP || number == ENOTSUPP ||
	       number == EPROBE_DEFER || number == ENOSYS;
}

/* A loop over all matching devices also ends with a failed search, so one success is enough. */
const char *check_devices_failed_lookup(const struct facts *facts)
{
	const struct fact *first = check_facts_first(facts, "lookup");

	facts_for_each(lookup, facts, "lookup")
		if (check_fact_number(lookup->fields[1]))
			return NULL;
	return first ? first->fields[0] : NULL;
}

static bool is_given(const char *path, const char *const *slots)
{
	for (; *slots; slots++)
		if (strstr(path, *slots))
			return true;
	return false;
}

/* Returns the "present" fact of the device @name if the user gave it with --device. */
static const struct fact *find_given(const struct facts *facts, const char *name,
				     const char *const *slots)
{
	g_autofree char *ending = g_strconcat("/", name, NULL);

	facts_for_each(present, facts, "present") {
		const char *path = present->fields[PRESENT_PATH];

		if (g_str_has_suffix(path, ending) && is_given(path, slots))
			return present;
	}
	return NULL;
}

static bool has_bound(const struct facts *facts, const char *device)
{
	facts_for_each(probe, facts, "probe")
		if (!check_fact_number(probe->fields[PROBE_ERRNO]) &&
		    g_str_equal(probe->fields[PROBE_DEVICE], device))
			return true;
	return false;
}

/*
 * A probe may defer because the guest lacks something. It may also decline a device, as a USB driver
 * does with interfaces that it does not use. But it must not decline all of the user's devices.
 */
static bool is_excused(const struct facts *facts, const struct fact *probe,
		       const char *const *slots)
{
	gint64 number = check_fact_number(probe->fields[PROBE_ERRNO]);

	if (number == EPROBE_DEFER)
		return true;
	return check_devices_errno_means_absent(number) &&
	       (check_facts_first(facts, "bound") ||
		!find_given(facts, probe->fields[PROBE_DEVICE], slots));
}

/* Adds a finding for each failed probe. Returns a description of the first excused failure. */
static char *judge_probes(const struct tested_module *tested, const struct facts *facts,
			  const char *const *slots)
{
	char *excused = NULL;

	facts_for_each(probe, facts, "probe") {
		g_autofree char *reason = NULL;
		g_autofree char *failure = NULL;

		if (has_bound(facts, probe->fields[PROBE_DEVICE]))
			continue;
		reason = klog_errno_text(check_fact_number(probe->fields[PROBE_ERRNO]));
		failure = g_strdup_printf("the probe of %s by driver \"%s\" fails with %s",
					  probe->fields[PROBE_DEVICE], probe->fields[PROBE_DRIVER],
					  reason);
		if (!is_excused(facts, probe, slots))
			check_report_at(tested, probe->fields[PROBE_PLACE], BUG_PROBE_FAILS, "%s",
					failure);
		else if (!excused)
			excused = g_steal_pointer(&failure);
	}
	return excused;
}

static bool is_for_sibling(const struct tested_module *tested, const char *modalias)
{
	for (guint i = 0; tested->folder && i < tested->folder->len; i++)
		if (tested->folder->pdata[i] != tested->ko &&
		    check_tag_matches(tested->folder->pdata[i], "alias", modalias))
			return true;
	return false;
}

/* Whether the user gave this device, no driver has it, and no other module of the folder wants it. */
static bool is_meant_for(const struct tested_module *tested, const struct fact *driver,
			 const struct fact *present, const char *const *slots)
{
	const char *modalias = present->fields[PRESENT_MODALIAS];

	return g_str_equal(present->fields[PRESENT_BUS], driver->rest[0]) &&
	       is_given(present->fields[PRESENT_PATH], slots) && *modalias &&
	       !*present->fields[PRESENT_DRIVER] && !is_for_sibling(tested, modalias);
}

static void judge_ids(const struct tested_module *tested, const struct facts *facts,
		      const struct fact *driver, const char *const *slots)
{
	struct diagnostic *finding = NULL;
	const struct ko_tag *tag;

	facts_for_each(present, facts, "present") {
		if (!is_meant_for(tested, driver, present, slots))
			continue;
		if (!finding)
			finding = check_report(
				tested, BUG_NO_MATCH,
				"no ID of %s driver \"%s\" matches the device that was given",
				driver->rest[0], driver->rest[1]);
		check_finding_add_evidence(finding, "the device is    %s",
					   present->fields[PRESENT_MODALIAS]);
	}
	if (!finding)
		return;
	ko_for_each(tag, tested->ko->tags)
		if (g_str_equal(tag->key, "alias"))
			check_finding_add_evidence(finding, "the module takes %s", tag->value);
	check_finding_locate(tested, finding, driver->place);
}

static char *explain_unbound_driver(const struct tested_module *tested, const struct facts *facts,
				    const struct fact *driver, const char *const *slots)
{
	facts_for_each(present, facts, "present")
		if (*present->fields[PRESENT_DRIVER] &&
		    check_tag_matches(tested->ko, "alias", present->fields[PRESENT_MODALIAS]))
			return g_strdup_printf("its device is taken by the kernel's driver \"%s\"",
					       present->fields[PRESENT_DRIVER]);
	return g_strdup_printf("its %s driver \"%s\" has no device here%s", driver->rest[0],
			       driver->rest[1], *slots ? "" : "; --device adds one");
}

char *check_devices_judge(const struct tested_module *tested, const struct facts *facts,
			  const char *const *slots)
{
	const struct fact *first = check_facts_first(facts, "driver");
	g_autofree char *excused = judge_probes(tested, facts, slots);

	if (!first || check_facts_first(facts, "bound"))
		return NULL;
	if (check_facts_first(facts, "probe"))
		return g_steal_pointer(&excused);
	/* Without that hook, a probe that has failed looks like an ID that does not match. */
	facts_for_each(hook, facts, "unhooked")
		if (g_str_equal(hook->fields[0], "really_probe"))
			return g_strdup_printf("its driver \"%s\" is bound to no device",
					       first->rest[1]);
	facts_for_each(driver, facts, "driver")
		judge_ids(tested, facts, driver, slots);
	if (check_result_find(tested->result, BUG_NO_MATCH))
		return NULL;
	return explain_unbound_driver(tested, facts, first, slots);
}
