// SPDX-License-Identifier: GPL-2.0
/* This file checks the steps of autoloading in the order in which they happen. */
#include "scripts/tools/autoload/judge.h"

#include <string.h>

#include "scripts/lib/base/text.h"
#include "scripts/tools/autoload/obstacle.h"
#include "scripts/tools/explain/explain.h"

static const struct {
	const char *suffix;
	const char *option; /* the kernel option for this format, or NULL if no kernel reads it */
} firmware_compressions[] = {
	{ .suffix = ".zst", .option = "FW_LOADER_COMPRESS_ZSTD" },
	{ .suffix = ".xz", .option = "FW_LOADER_COMPRESS_XZ" },
	{ .suffix = ".gz" },
};

static struct alias_lookup lookup_of(const struct trace_evidence *evidence,
				     const struct traced_device *device)
{
	return (struct alias_lookup){
		.modalias = device->modalias ?: "",
		.compatibles = device->compatibles.words,
		.index = evidence->index,
		.expected = evidence->expected,
	};
}

/* Returns the first loaded module that matches @device, or NULL. */
static const char *live_match(const struct trace_evidence *evidence,
			      const struct traced_device *device)
{
	struct alias_lookup lookup = lookup_of(evidence, device);
	g_autoptr(GPtrArray) matches = autoload_lookup_matches(&lookup);

	for (guint i = 0; i < matches->len; i++) {
		const struct module_alias *alias = matches->pdata[i];

		if (autoload_trace_module(evidence->trace, alias->module)->live)
			return alias->module;
	}
	return NULL;
}

static bool is_leaf(const struct traced_device *device)
{
	return device->in_chain && !device->has_chain_child && device->modalias;
}

const struct traced_device *autoload_judge_bound(const struct trace_evidence *evidence,
						 const char **module)
{
	const GPtrArray *devices = evidence->trace->devices;

	for (guint i = devices->len; i--;) {
		const struct traced_device *device = devices->pdata[i];
		bool is_bound =
			evidence->expected->len ?
				!!autoload_find_expected(evidence->expected, device->module) :
				is_leaf(device) && device->driver;

		if (g_str_equal(device->subsystem, "dmi")) {
			*module = live_match(evidence, device);
			if (*module)
				return device;
		} else if (is_bound) {
			*module = device->module;
			return device;
		}
	}
	return NULL;
}

static int match_score(const struct trace_evidence *evidence, const struct traced_device *device)
{
	struct alias_lookup lookup = lookup_of(evidence, device);
	g_autoptr(GPtrArray) matches = autoload_lookup_matches(&lookup);

	return 2 * !!matches->len + (device->probed && !device->driver);
}

static bool is_likelier(const struct trace_evidence *evidence, const struct traced_device *device,
			const struct traced_device *other)
{
	struct alias_lookup lookups[] = { lookup_of(evidence, device), lookup_of(evidence, other) };
	int lead = match_score(evidence, device) - match_score(evidence, other);
	struct modalias_gap gap, other_gap;

	if (lead || !evidence->expected->len)
		return lead >= 0;
	gap = autoload_lookup_gap(&lookups[0]);
	other_gap = autoload_lookup_gap(&lookups[1]);
	return autoload_modalias_gap_order(&gap, &other_gap) <= 0;
}

/* One USB or virtio device appears as several. This finds the one that the driver is meant for. */
static const struct traced_device *choose_device(const struct trace_evidence *evidence)
{
	const GPtrArray *devices = evidence->trace->devices;
	const struct traced_device *best = NULL;

	for (guint i = 0; i < devices->len; i++) {
		const struct traced_device *device = devices->pdata[i];
		bool eligible = evidence->expected->len ? device->in_chain && device->modalias :
							  is_leaf(device);

		if (eligible && (!best || is_likelier(evidence, device, best)))
			best = device;
	}
	return best;
}

static struct diagnostic *diagnose_listener(const struct trace_evidence *evidence,
					    const struct traced_device *device)
{
	const char *name = evidence->userspace->name;

	if (device->looked_up)
		return NULL;
	if (!evidence->trace->listening)
		return diagnostic_set_fix(
			diagnostic_new("no-listener", "no device manager received the uevent of %s",
				       device->name),
			"Run `mdev -d` or udevd. The kernel itself loads no module for a device.");
	if (!device->heard)
		return diagnostic_set_fix(
			diagnostic_new("missed-event",
				       "the uevent of %s was sent before %s started", device->name,
				       name),
			"Replay the uevents after that start: run `udevadm trigger --action=add`, or write \"add\" to /sys%s/uevent.",
			device->path);
	return diagnostic_set_fix(
		diagnostic_new("no-rule", "%s received the uevent of %s, but no rule ran modprobe",
			       name, device->name),
		"Check that no rule replaces 80-drivers.rules, assigns to RUN with = or :=, or clears MODALIAS.");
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

static struct diagnostic *diagnose_firmware(const struct trace_evidence *evidence,
					    const struct traced_device *device)
{
	const char *name = device->missing_firmware;
	const struct fileset_file *stray = find_firmware(evidence->files, name, true);
	struct diagnostic *diagnosis =
		diagnostic_new("firmware-missing", "the probe of %s could not get the firmware %s",
			       device->name, name);

	for (guint i = 0; i < device->firmware_paths.count; i++)
		diagnostic_add_evidence(diagnosis, "tried %s", device->firmware_paths.words[i]);
	for (size_t i = 0; i < G_N_ELEMENTS(firmware_compressions); i++) {
		g_autofree char *packed = g_strconcat(name, firmware_compressions[i].suffix, NULL);
		const char *option = firmware_compressions[i].option;

		if (!find_firmware(evidence->files, packed, false))
			continue;
		if (!option)
			return diagnostic_set_fix(diagnosis,
						  "Unpack %s: no kernel reads that format.",
						  packed);
		if (!kernel_option(evidence->kernel, option))
			return diagnostic_set_fix(
				diagnosis,
				"Unpack %s, or build the kernel with CONFIG_%s=y to read it.",
				packed, option);
		return diagnostic_set_fix(
			diagnosis,
			"Unpack %s, or compress it so that the kernel can read it. xz needs --check=crc32.",
			packed);
	}
	if (stray && stray != find_firmware(evidence->files, name, false))
		return diagnostic_set_fix(
			diagnosis,
			"Move %s to /lib/firmware/%s; --firmware FOLDER keeps a folder's layout.",
			stray->path, name);
	return diagnostic_set_fix(diagnosis,
				  "Install it as /lib/firmware/%s. In modlab, use --firmware.",
				  name);
}

static struct diagnostic *diagnose_deferral(const struct trace_evidence *evidence,
					    const struct traced_device *device)
{
	g_autofree char *start = g_strconcat(device->name, "\t", NULL);
	struct diagnostic *diagnosis = diagnostic_new(
		"probe-deferred",
		"%s deferred its probe of %s, and the supplier that it waits for has not appeared",
		device->prober ?: "the driver", device->name);

	text_for_each_line(line, evidence->deferred)
		if (g_str_has_prefix(line, start) && line[strlen(start)])
			diagnostic_add_evidence(diagnosis, "devices_deferred: %s",
						line + strlen(start));
	return diagnostic_set_fix(
		diagnosis,
		"Provide that supplier and its driver. With dev_err_probe(), the reason shows in /sys/kernel/debug/devices_deferred.");
}

static struct diagnostic *diagnose_probe(const struct trace_evidence *evidence,
					 const struct traced_device *device)
{
	g_autofree char *name = autoload_trace_errno_name(device->probe_errno);
	struct diagnostic *diagnosis;

	if (device->probing)
		return diagnostic_set_fix(diagnostic_new("stuck", "%s is still in its probe of %s",
							 device->prober, device->name),
					  "Find what the probe waits for, or raise --timeout.");
	if (!device->probe_errno)
		return NULL;
	if (device->probe_errno == EPROBE_DEFER)
		return diagnose_deferral(evidence, device);
	if (device->missing_firmware)
		return diagnose_firmware(evidence, device);
	diagnosis = diagnostic_new("probe-failed", "%s matched %s, but its probe returned %s",
				   device->prober ?: "a driver", device->name, name);
	if (device->probe_errno < 0)
		return diagnostic_set_fix(
			diagnosis,
			"Return 0 for success, or a negative error number. The driver core treats a positive number as a failure.");
	return diagnostic_set_fix(
		diagnosis,
		"Find where probe returns that error. If probe needs something that appears later, return -EPROBE_DEFER, so that the kernel tries again.");
}

/* Adds the reasons for the refusal that `modlab explain` finds in the module's file. */
static void add_explanation(const struct trace_evidence *evidence, const char *module,
			    struct diagnostic *diagnosis)
{
	g_autoptr(explain_target)
		target = explain_target_new(evidence->kernel, evidence->options->append, NULL);
	const struct indexed_module *refused =
		g_hash_table_lookup(evidence->index->modules, module);
	g_auto(args) files = {};
	g_autoptr(GPtrArray) verdicts = NULL;
	const struct verdict *verdict;

	if (!target || !refused)
		return;
	args_add(&files, refused->path);
	for (char **name = refused->needs; *name; name++) {
		const struct indexed_module *need =
			g_hash_table_lookup(evidence->index->modules, *name);

		if (need)
			args_add(&files, need->path);
	}
	verdicts = explain_files(target, &(struct explain_request){ .files = files.words }, NULL);
	verdict = verdicts ? verdicts->pdata[0] : NULL;
	for (guint i = verdict ? verdict->causes->len : 0; i--;) {
		const struct cause *cause = verdict->causes->pdata[i];
		g_autofree char *why = diagnostic_evidence_text(cause->diagnostic);

		if (cause->severity != SEVERITY_REFUSED)
			continue;
		diagnostic_add_evidence(diagnosis, "%s: %s", cause->type->id, g_strchomp(why));
		diagnostic_set_fix(diagnosis, "%s", cause->diagnostic->fix);
	}
}

/* Looks only at the module @name, which may be a dependency of the module that matched. */
static struct diagnostic *diagnose_one_load(const struct trace_evidence *evidence, const char *name)
{
	const struct module_state *state = autoload_trace_module(evidence->trace, name);
	g_autofree char *result = autoload_trace_errno_name(state->init_errno);
	struct diagnostic *diagnosis;

	if (state->live)
		return NULL;
	if (state->initialising)
		return diagnostic_set_fix(diagnostic_new("stuck", "%s is still in its init", name),
					  "Find what init waits for, or raise --timeout.");
	if (state->init_errno)
		return diagnostic_set_fix(
			diagnostic_new("init-failed", "%s was loaded, but its init returned %s",
				       name, result),
			"Find where init returns that error. `modlab check` tests the module further.");
	if (!state->error)
		return NULL;
	diagnosis = diagnostic_new("load-refused", "the kernel refused to load %s", name);
	diagnostic_add_evidence(diagnosis, "%s", state->error);
	diagnostic_set_fix(diagnosis, "See the kernel's messages above, and `modlab explain`.");
	add_explanation(evidence, name, diagnosis);
	return diagnosis;
}

static struct diagnostic *diagnose_load(const struct trace_evidence *evidence,
					const struct traced_device *device, const char *name)
{
	const struct indexed_module *module = g_hash_table_lookup(evidence->index->modules, name);
	struct diagnostic *diagnosis = NULL;

	for (size_t i = 0; !diagnosis && module && module->needs[i]; i++)
		diagnosis = diagnose_one_load(evidence, module->needs[i]);
	diagnosis = diagnosis ?: diagnose_one_load(evidence, name);
	diagnosis = diagnosis ?: autoload_diagnose_install_line(evidence->index, name);
	if (diagnosis)
		return diagnosis;
	if (evidence->userspace->modprobe_kind == MODPROBE_BUSYBOX && strchr(device->modalias, '.'))
		return diagnostic_set_fix(
			diagnostic_new(
				"dot-in-modalias",
				"%s matches, but busybox's modprobe reads a modalias only up to its first dot",
				name),
			"Use kmod's modprobe (--with udev), or load the module by name.");
	return diagnostic_set_fix(diagnostic_new("not-loaded",
						 "%s matches, but modprobe did not load it", name),
				  "See modprobe's messages above, and the files in modprobe.d.");
}

/* @how is "was loaded" or "is built in". */
static struct diagnostic *diagnose_match(const struct traced_device *device, const char *name,
					 const char *how)
{
	if (device->driver)
		return diagnostic_set_fix(
			diagnostic_new("other-driver", "%s %s, but %s is already bound to %s", name,
				       how, device->driver, device->name),
			"Blacklist the module of that driver. If the driver is built in, unbind it in sysfs.");
	return diagnostic_set_fix(
		diagnostic_new("not-matched", "%s %s, but none of its drivers matched %s", name,
			       how, device->name),
		"An alias only loads the module. Check that init registers a %s driver, and that its ID table or name matches this device.",
		device->subsystem);
}

struct diagnostic *autoload_judge_diagnose(const struct trace_evidence *evidence)
{
	const struct traced_device *device = choose_device(evidence);
	g_autoptr(GPtrArray) matches = NULL;
	struct diagnostic *diagnosis = NULL;
	const struct module_alias *chosen;
	struct alias_lookup lookup;
	const char *module;

	if (!device)
		return diagnostic_set_fix(
			diagnostic_new("no-uevent", "the kernel sent no uevent with a modalias"),
			"Choose a device on a bus that the guest can enumerate, such as PCI or USB.");
	lookup = lookup_of(evidence, device);
	matches = autoload_lookup_matches(&lookup);
	module = live_match(evidence, device);

	/* If the driver is already present, the steps before its probe do not matter. */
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
	chosen = autoload_first_loadable(evidence->index, matches);
	if (!chosen)
		return diagnostic_set_fix(diagnostic_new("not-loaded",
							 "the module for %s is not in the guest",
							 device->name),
					  "Give it with -m.");
	if (autoload_index_is_builtin(evidence->index, chosen))
		return diagnose_match(device, chosen->module, "is built in");
	return diagnose_load(evidence, device, chosen->module);
}
