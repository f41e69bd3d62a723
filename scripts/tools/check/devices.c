// SPDX-License-Identifier: GPL-2.0
#include "scripts/tools/check/devices.h"

#include <fnmatch.h>
#include <string.h>

#include "scripts/lib/klog/errnos.h"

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
	g_autoptr(GStrvBuilder) slots = g_strv_builder_new();
	json_auto_t *buses = NULL;
	json_t *device;
	size_t i;

	if (!*ids)
		return g_strv_builder_end(slots);
	buses = vm_qmp(vm, "query-pci", NULL, error);
	if (!buses)
		return NULL;
	json_array_foreach(json_object_get(json_array_get(buses, 0), "devices"), i, device) {
		g_autofree char *name = NULL;
		int slot, function;
		const char *id;

		if (json_unpack(device, "{s:s, s:i, s:i}", "qdev_id", &id, "slot", &slot,
				"function", &function) ||
		    !g_strv_contains(ids, id))
			continue;
		name = g_strdup_printf("0000:00:%02x.%x", slot, function);
		g_strv_builder_add(slots, name);
	}
	return g_strv_builder_end(slots);
}

/* ENOSYS is what the stubs of a subsystem return in a kernel that is built without it. */
bool check_devices_errno_means_absent(gint64 number)
{
	return number == ENODEV || number == ENXIO || number == EOPNOTSUPP || number == ENOTSUPP ||
	       number == EPROBE_DEFER || number == ENOSYS;
}

/* A walk over all matching devices ends with a failed search too, so one success outweighs it. */
const char *check_devices_failed_lookup(const struct facts *facts)
{
	const struct fact *first = facts_first(facts, "lookup");

	facts_for_each(lookup, facts, "lookup")
		if (check_fact_number(lookup->fields[1]))
			return NULL;
	return first ? first->fields[0] : NULL;
}

static bool is_given(const char *path, const char *const *slots)
{
	for (; *slots; slots++) {
		if (strstr(path, *slots))
			return true;
	}
	return false;
}

/* Returns the device's fact if it has come by --device. */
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
 * A probe may wait for something that the guest lacks. It may also decline a device, as a USB
 * driver does with the interfaces that it has no use for, but not all that the user gave it.
 */
static bool is_excused(const struct facts *facts, const struct fact *probe,
		       const char *const *slots)
{
	gint64 number = check_fact_number(probe->fields[PROBE_ERRNO]);

	if (number == EPROBE_DEFER)
		return true;
	return check_devices_errno_means_absent(number) &&
	       (facts_first(facts, "bound") ||
		!find_given(facts, probe->fields[PROBE_DEVICE], slots));
}

/* Returns the first failure that is no finding, in words. */
static char *judge_probes(const struct subject *subject, const struct facts *facts,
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
			check_subject_blame(subject,
					    check_result_add(subject->result, BUG_PROBE_FAILS, "%s",
							     failure),
					    probe->fields[PROBE_PLACE]);
		else if (!excused)
			excused = g_steal_pointer(&failure);
	}
	return excused;
}

static bool has_alias_for(const struct ko *ko, const char *modalias)
{
	const struct ko_tag *tag;

	ko_for_each(tag, ko->tags)
		if (g_str_equal(tag->key, "alias") && !fnmatch(tag->value, modalias, 0))
			return true;
	return false;
}

static bool is_for_sibling(const struct subject *subject, const char *modalias)
{
	for (guint i = 0; subject->siblings && i < subject->siblings->len; i++) {
		if (has_alias_for(subject->siblings->pdata[i], modalias))
			return true;
	}
	return false;
}

/* A device that the user has given, that is free, and that can only be meant for this driver. */
static bool is_meant_for(const struct subject *subject, const struct fact *driver,
			 const struct fact *present, const char *const *slots)
{
	const char *modalias = present->fields[PRESENT_MODALIAS];

	return g_str_equal(present->fields[PRESENT_BUS], driver->rest[0]) &&
	       is_given(present->fields[PRESENT_PATH], slots) && *modalias &&
	       !*present->fields[PRESENT_DRIVER] && !is_for_sibling(subject, modalias);
}

static void judge_ids(const struct subject *subject, const struct facts *facts,
		      const struct fact *driver, const char *const *slots)
{
	struct finding *finding = NULL;
	const struct ko_tag *tag;

	facts_for_each(present, facts, "present") {
		if (!is_meant_for(subject, driver, present, slots))
			continue;
		finding =
			finding ?:
				  check_result_add(
					  subject->result, BUG_NO_MATCH,
					  "no ID of %s driver \"%s\" matches the device that was given",
					  driver->rest[0], driver->rest[1]);
		check_finding_add_evidence(finding, "the device is    %s",
					   present->fields[PRESENT_MODALIAS]);
	}
	if (!finding)
		return;
	ko_for_each(tag, subject->ko->tags)
		if (g_str_equal(tag->key, "alias"))
			check_finding_add_evidence(finding, "the module takes %s", tag->value);
	check_subject_blame(subject, finding, driver->place);
}

static char *explain_idleness(const struct subject *subject, const struct facts *facts,
			      const struct fact *driver, const char *const *slots)
{
	facts_for_each(present, facts, "present")
		if (*present->fields[PRESENT_DRIVER] &&
		    has_alias_for(subject->ko, present->fields[PRESENT_MODALIAS]))
			return g_strdup_printf("its device is taken by the kernel's driver \"%s\"",
					       present->fields[PRESENT_DRIVER]);
	return g_strdup_printf("its %s driver \"%s\" has no device here%s", driver->rest[0],
			       driver->rest[1], *slots ? "" : "; --device adds one");
}

char *check_devices_judge(const struct subject *subject, const struct facts *facts,
			  const char *const *slots)
{
	const struct fact *first = facts_first(facts, "driver");
	g_autofree char *excused = judge_probes(subject, facts, slots);

	if (!first || facts_first(facts, "bound"))
		return NULL;
	if (facts_first(facts, "probe"))
		return g_steal_pointer(&excused);
	/* Without that hook, a probe that has failed looks like an ID that does not match. */
	facts_for_each(hook, facts, "unhooked")
		if (g_str_equal(hook->fields[0], "really_probe"))
			return g_strdup_printf("its driver \"%s\" is bound to no device",
					       first->rest[1]);
	facts_for_each(driver, facts, "driver")
		judge_ids(subject, facts, driver, slots);
	if (check_result_find(subject->result, BUG_NO_MATCH))
		return NULL;
	return explain_idleness(subject, facts, first, slots);
}
