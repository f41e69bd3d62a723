// SPDX-License-Identifier: GPL-2.0
/* The links are tested in the order in which a device passes them. */
#include "scripts/tools/autoload/judge.h"

#include <string.h>

#include "scripts/tools/autoload/obstacle.h"
#include "scripts/tools/explain/explain.h"

static const struct {
	const char *suffix;
	const char *option; /* NULL if no kernel reads it */
} firmware_compressions[] = {
	{ .suffix = ".zst", .option = "FW_LOADER_COMPRESS_ZSTD" },
	{ .suffix = ".xz", .option = "FW_LOADER_COMPRESS_XZ" },
	{ .suffix = ".gz" },
};

static struct lookup lookup_of(const struct evidence *evidence, const struct device *device)
{
	return (struct lookup){
		.modalias = device->modalias ?: "",
		.compatibles = (const char *const *)device->compatibles->pdata,
		.index = evidence->index,
		.expected = evidence->expected,
	};
}

/* The first module for @device that is live, or NULL. */
static const char *live_match(const struct evidence *evidence, const struct device *device)
{
	struct lookup lookup = lookup_of(evidence, device);
	g_autoptr(GPtrArray) matches = autoload_lookup_matches(&lookup);

	for (guint i = 0; i < matches->len; i++) {
		const struct alias *alias = matches->pdata[i];

		if (autoload_trace_module(evidence->trace, alias->module)->live)
			return alias->module;
	}
	return NULL;
}

static bool is_leaf(const struct device *device)
{
	return device->in_chain && !device->has_chain_child && device->modalias;
}

const struct device *autoload_judge_bound(const struct evidence *evidence, const char **module)
{
	const GPtrArray *devices = evidence->trace->devices;

	for (guint i = devices->len; i--;) {
		const struct device *device = devices->pdata[i];
		struct lookup lookup = lookup_of(evidence, device);

		if (g_str_equal(device->subsystem, "dmi")) {
			*module = live_match(evidence, device);
			if (*module)
				return device;
		} else if (evidence->expected->len ?
				   !!autoload_lookup_expected(&lookup, device->module) :
				   is_leaf(device) && device->driver) {
			*module = device->module;
			return device;
		}
	}
	return NULL;
}

static int promise(const struct evidence *evidence, const struct device *device)
{
	struct lookup lookup = lookup_of(evidence, device);
	g_autoptr(GPtrArray) matches = autoload_lookup_matches(&lookup);

	return 2 * !!matches->len + (device->probed && !device->driver);
}

static bool is_likelier(const struct evidence *evidence, const struct device *device,
			const struct device *other)
{
	struct lookup lookups[] = { lookup_of(evidence, device), lookup_of(evidence, other) };
	int lead = promise(evidence, device) - promise(evidence, other);
	struct modalias_gap gap, other_gap;

	if (lead || !evidence->expected->len)
		return lead >= 0;
	gap = autoload_lookup_gap(&lookups[0]);
	other_gap = autoload_lookup_gap(&lookups[1]);
	return autoload_modalias_gap_order(&gap, &other_gap) <= 0;
}

/* A USB or virtio device is several. This finds the one that the driver was meant for. */
static const struct device *choose_subject(const struct evidence *evidence)
{
	const GPtrArray *devices = evidence->trace->devices;
	const struct device *subject = NULL;

	for (guint i = 0; i < devices->len; i++) {
		const struct device *device = devices->pdata[i];
		bool eligible = evidence->expected->len ? device->in_chain && device->modalias :
							  is_leaf(device);

		if (eligible && (!subject || is_likelier(evidence, device, subject)))
			subject = device;
	}
	return subject;
}

static struct diagnosis *diagnose_listener(const struct evidence *evidence,
					   const struct device *device)
{
	const char *name = evidence->userspace->name;

	if (device->looked_up)
		return NULL;
	if (!evidence->trace->listening)
		return autoload_diagnosis_fix(
			autoload_diagnosis_new("no-listener",
					       "%s was announced, but nothing was listening",
					       device->name),
			"Run `mdev -d` or udevd. The kernel itself loads no module for a device.");
	if (!device->heard)
		return autoload_diagnosis_fix(
			autoload_diagnosis_new("missed-event",
					       "%s was announced before %s was listening",
					       device->name, name),
			"Once it runs, replay the events: `udevadm trigger --action=add`, or write \"add\" to /sys%s/uevent.",
			device->path);
	return autoload_diagnosis_fix(
		autoload_diagnosis_new("no-rule", "%s heard of %s, but no rule asked for a module",
				       name, device->name),
		"See that no rule replaces 80-drivers.rules, assigns to RUN with = or :=, or clears MODALIAS.");
}

static const struct fileset_file *find_firmware(const struct fileset *files, const char *name,
						bool in_any_folder)
{
	g_autofree char *path = g_build_filename("/lib/firmware", name, NULL);

	for (guint i = 0; i < files->files->len; i++) {
		const struct fileset_file *file = files->files->pdata[i];

		if (g_str_equal(file->path, path) ||
		    (in_any_folder && g_str_has_prefix(file->path, "/lib/firmware/") &&
		     g_str_equal(basename(file->path), basename(name))))
			return file;
	}
	return NULL;
}

static struct diagnosis *diagnose_firmware(const struct evidence *evidence,
					   const struct device *device)
{
	const char *name = device->missing_firmware;
	const struct fileset_file *stray = find_firmware(evidence->files, name, true);
	struct diagnosis *diagnosis =
		autoload_diagnosis_new("firmware-missing",
				       "the probe of %s could not get the firmware %s",
				       device->name, name);

	for (guint i = 0; i < device->firmware_paths->len; i++)
		autoload_diagnosis_detail(diagnosis, "tried %s",
					  (char *)device->firmware_paths->pdata[i]);
	for (size_t i = 0; i < G_N_ELEMENTS(firmware_compressions); i++) {
		g_autofree char *packed = g_strconcat(name, firmware_compressions[i].suffix, NULL);
		const char *option = firmware_compressions[i].option;

		if (!find_firmware(evidence->files, packed, false))
			continue;
		if (!option)
			return autoload_diagnosis_fix(diagnosis,
						      "Unpack %s: no kernel reads that format.",
						      packed);
		if (!kernel_option(evidence->kernel, option))
			return autoload_diagnosis_fix(
				diagnosis,
				"Unpack %s, or build the kernel with CONFIG_%s=y to read it.",
				packed, option);
		return autoload_diagnosis_fix(
			diagnosis,
			"Unpack %s, or pack it as the kernel's decoder needs: with xz, --check=crc32.",
			packed);
	}
	if (stray && stray != find_firmware(evidence->files, name, false))
		return autoload_diagnosis_fix(
			diagnosis,
			"Move %s to /lib/firmware/%s; --firmware FOLDER keeps a folder's layout.",
			stray->path, name);
	return autoload_diagnosis_fix(diagnosis,
				      "Install it as /lib/firmware/%s; here, use --firmware.",
				      name);
}

static struct diagnosis *diagnose_deferral(const struct evidence *evidence,
					   const struct device *device)
{
	g_auto(GStrv) lines = g_strsplit(evidence->deferred ?: "", "\n", -1);
	g_autofree char *start = g_strconcat(device->name, "\t", NULL);
	struct diagnosis *diagnosis = autoload_diagnosis_new(
		"probe-deferred", "%s put off its probe of %s, and what it waits for has not come",
		device->prober ?: "the driver", device->name);

	for (char **line = lines; *line; line++)
		if (g_str_has_prefix(*line, start) && (*line)[strlen(start)])
			autoload_diagnosis_detail(diagnosis, "devices_deferred: %s",
						  *line + strlen(start));
	return autoload_diagnosis_fix(
		diagnosis,
		"Provide that supplier and its driver. With dev_err_probe(), the reason shows in /sys/kernel/debug/devices_deferred.");
}

static struct diagnosis *diagnose_probe(const struct evidence *evidence,
					const struct device *device)
{
	g_autofree char *name = autoload_trace_errno_name(device->probe_errno);
	struct diagnosis *diagnosis;

	if (device->probing)
		return autoload_diagnosis_fix(
			autoload_diagnosis_new("stuck", "%s is still in its probe of %s",
					       device->prober, device->name),
			"Find what the probe waits for, or raise --timeout.");
	if (!device->probe_errno)
		return NULL;
	if (device->probe_errno == EPROBE_DEFER)
		return diagnose_deferral(evidence, device);
	if (device->missing_firmware)
		return diagnose_firmware(evidence, device);
	diagnosis = autoload_diagnosis_new("probe-failed",
					   "%s matched %s, but its probe returned %s",
					   device->prober ?: "a driver", device->name, name);
	if (device->probe_errno < 0)
		return autoload_diagnosis_fix(
			diagnosis,
			"Return 0 for success, or a negative error number. The driver core takes a positive number for a failure.");
	return autoload_diagnosis_fix(
		diagnosis,
		"Find where probe returns that. If something that it needs comes later, return -EPROBE_DEFER: only then is it tried again.");
}

/* The causes that `modlab explain` finds in the file. */
static void add_explanation(const struct evidence *evidence, const char *module,
			    struct diagnosis *diagnosis)
{
	g_autoptr(explain_target)
		target = explain_target_new(evidence->kernel, evidence->options->append, NULL);
	const struct indexed_module *subject =
		g_hash_table_lookup(evidence->index->modules, module);
	g_autoptr(GPtrArray) files = g_ptr_array_new_null_terminated(1, NULL, TRUE);
	g_autoptr(GPtrArray) verdicts = NULL;
	const struct verdict *verdict;

	if (!target || !subject)
		return;
	g_ptr_array_add(files, (char *)subject->path);
	for (const char *const *name = subject->needs; *name; name++) {
		const struct indexed_module *need =
			g_hash_table_lookup(evidence->index->modules, *name);

		if (need)
			g_ptr_array_add(files, (char *)need->path);
	}
	verdicts = explain_files(target,
				 &(struct explain_request){ .files = (const char **)files->pdata },
				 NULL);
	verdict = verdicts ? verdicts->pdata[0] : NULL;
	for (guint i = verdict ? verdict->causes->len : 0; i--;) {
		const struct cause *cause = verdict->causes->pdata[i];

		if (cause->severity != SEVERITY_REFUSED)
			continue;
		autoload_diagnosis_detail(diagnosis, "%s: %s", cause->id, cause->message->str);
		autoload_diagnosis_fix(diagnosis, "%s", cause->fix);
	}
}

/* Of @name itself, which need not be the module that was asked for. */
static struct diagnosis *diagnose_one_load(const struct evidence *evidence, const char *name)
{
	const struct module_state *state = autoload_trace_module(evidence->trace, name);
	g_autofree char *result = autoload_trace_errno_name(state->init_errno);
	struct diagnosis *diagnosis;

	if (state->live)
		return NULL;
	if (state->initialising)
		return autoload_diagnosis_fix(autoload_diagnosis_new("stuck",
								     "%s is still in its init",
								     name),
					      "Find what init waits for, or raise --timeout.");
	if (state->init_errno)
		return autoload_diagnosis_fix(
			autoload_diagnosis_new("init-failed",
					       "%s was loaded, but its init returned %s", name,
					       result),
			"Find where init returns that; `modlab check` tests the rest of its life.");
	if (!state->error)
		return NULL;
	diagnosis = autoload_diagnosis_new("load-refused", "the kernel refused to load %s", name);
	autoload_diagnosis_detail(diagnosis, "%s", state->error);
	autoload_diagnosis_fix(diagnosis, "See the kernel's messages above, and `modlab explain`.");
	add_explanation(evidence, name, diagnosis);
	return diagnosis;
}

static struct diagnosis *diagnose_load(const struct evidence *evidence, const struct device *device,
				       const char *name)
{
	const struct indexed_module *module = g_hash_table_lookup(evidence->index->modules, name);
	struct diagnosis *diagnosis = NULL;

	for (const char *const *need = module ? module->needs : NULL; !diagnosis && need && *need;
	     need++)
		diagnosis = diagnose_one_load(evidence, *need);
	diagnosis = diagnosis ?: diagnose_one_load(evidence, name);
	diagnosis = diagnosis ?: autoload_diagnose_install_line(evidence->index, name);
	if (diagnosis)
		return diagnosis;
	if (evidence->userspace->modprobe_kind == MODPROBE_BUSYBOX && strchr(device->modalias, '.'))
		return autoload_diagnosis_fix(
			autoload_diagnosis_new(
				"dot-in-modalias",
				"%s matches, but busybox's modprobe reads a modalias only up to its first dot",
				name),
			"Use kmod's modprobe (--with udev), or load the module by name.");
	return autoload_diagnosis_fix(
		autoload_diagnosis_new("not-loaded", "%s matches, but modprobe did not load it",
				       name),
		"See its messages above, and the files in modprobe.d.");
}

/* @how is "was loaded" or "is built in". */
static struct diagnosis *diagnose_match(const struct device *device, const char *name,
					const char *how)
{
	if (device->driver)
		return autoload_diagnosis_fix(
			autoload_diagnosis_new("other-driver", "%s %s, but the driver %s has %s",
					       name, how, device->driver, device->name),
			"Keep that driver away: blacklist its module or, if it is built in, unbind it in sysfs.");
	return autoload_diagnosis_fix(
		autoload_diagnosis_new("not-matched", "%s %s, but none of its drivers matched %s",
				       name, how, device->name),
		"An alias only loads the module. See that init registers a %s driver, and that its ID table or name has this device.",
		device->subsystem);
}

struct diagnosis *autoload_judge_diagnose(const struct evidence *evidence)
{
	const struct device *device = choose_subject(evidence);
	g_autoptr(GPtrArray) matches = NULL;
	struct diagnosis *diagnosis = NULL;
	const struct alias *chosen;
	struct lookup lookup;
	const char *module;

	if (!device)
		return autoload_diagnosis_fix(
			autoload_diagnosis_new("no-uevent",
					       "the kernel announced no device with a modalias"),
			"Choose a device on a bus that the guest can enumerate, such as PCI or USB.");
	lookup = lookup_of(evidence, device);
	matches = autoload_lookup_matches(&lookup);
	module = live_match(evidence, device);

	/* A driver that was there already needs none of the earlier links. */
	if (module || !evidence->expected->len || device->probing)
		diagnosis = diagnose_probe(evidence, device);
	diagnosis = diagnosis ?: diagnose_listener(evidence, device);
	if (diagnosis)
		return diagnosis;
	if (module)
		return diagnose_match(device, module, "was loaded");
	if (!matches->len)
		lookup.index = evidence->whole_index ?: evidence->index;
	diagnosis = autoload_diagnose_lookup(&lookup);
	if (diagnosis)
		return diagnosis;
	chosen = autoload_obstacle_first_clear(evidence->index, matches);
	if (!chosen)
		return autoload_diagnosis_fix(
			autoload_diagnosis_new("not-loaded",
					       "the module for %s is not in the guest",
					       device->name),
			"Give it with -m.");
	if (autoload_index_is_builtin(evidence->index, chosen))
		return diagnose_match(device, chosen->module, "is built in");
	return diagnose_load(evidence, device, chosen->module);
}
