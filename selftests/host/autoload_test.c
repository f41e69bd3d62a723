// SPDX-License-Identifier: GPL-2.0
/*
 * Runs `modlab autoload --device` in real guests. A driver must bind on each bus, and each kind of
 * fault must get its diagnosis. autoload.bats has the other tests of the command.
 */
#include <jansson.h>

#include "scripts/lib/ko/ko.h"
#include "scripts/lib/lab/modprobe_conf.h"
#include "scripts/lib/modbuild/module.h"
#include "selftests/host/lib/kbuild.h"

#define PROBE "--device lab-platform,name=miswired-probe -m @miswired_probe "
#define CONF(text) .files[0] = { "o.conf", text }
#define OPTIONS(text) CONF("options miswired_probe " text "\n")
#define WITH_OPTIONS PROBE "--modprobe-conf ./o.conf "
#define FIRMWARE OPTIONS("firmware=acme/fw.bin"), .files[1] = { "fw/acme/fw.bin", "x\n" }

/*
 * Spaces separate the words of @commands and @arguments. The word "@NAME" stands for the file of a
 * module in the sets "bus" and "miswired", and "./NAME" for a file in the test's scratch folder.
 */
struct scenario {
	const char *name;
	struct {
		const char *name;
		const char *text;
	} files[6];
	const char *commands[2]; /* these run after the files have been written */
	const char *arguments;
	const char *module; /* the module that must bind, or NULL */
	const char *diagnosis; /* the id of the expected diagnosis, or NULL */
	const char *texts[7]; /* the output must contain these, in this order */
	bool quick; /* `make check-quick` runs it too */
	struct test_kernel kernel;
};

static const struct scenario scenarios[] = {
	{ .name = "bus/pci",
	  .arguments = "--device edu",
	  .module = "demo_edu",
	  .texts = { "edu_ids[0]", "edu version 1.0 is alive", "is unbound from" },
	  .quick = true },
	{ .name = "bus/pci-under-udev",
	  .arguments = "--device edu --with udev",
	  .module = "demo_edu",
	  .texts = { "80-drivers.rules", "edu_ids[0]", "\"remove\"" } },
	{ .name = "bus/pci-cold",
	  .arguments = "--device edu --coldplug",
	  .module = "demo_edu",
	  .texts = { "start mdev", "replayed", "\"bind\"" } },
	{ .name = "bus/pci-on-lab",
	  .arguments = "--device edu",
	  .module = "demo_edu",
	  .texts = { "demo_edu probes" },
	  .kernel.spec = "lab" },
	{ .name = "bus/pci-on-6.1",
	  .arguments = "--device edu",
	  .module = "demo_edu",
	  .texts = { "demo_edu probes" },
	  .kernel.spec = "distro:6.1" },
	{ .name = "bus/auxiliary-on-latest",
	  .arguments = "--device lab-auxiliary",
	  .module = "demo_auxiliary",
	  .texts = { "_ids[0]", "the probe of lab_board.port" },
	  .kernel.spec = "distro:latest" },
	{ .name = "bus/pci-of-the-kernel", .arguments = "--device i6300esb", .module = "i6300esb" },
	{ .name = "bus/virtio",
	  .arguments = "--device virtio-rng-pci,disable-legacy=on",
	  .module = "virtio_rng",
	  .texts = { "d00001044", "virtio:d00000004" } },
	{ .name = "bus/usb-and-hid",
	  .arguments = "--device usb-wacom-tablet",
	  .module = "wacom",
	  .texts = { "usb:v056A", "depends on", "wacom_ids[" } },
	{ .name = "bus/usb-cold",
	  .arguments = "--device usb-ccid --coldplug",
	  .module = "demo_usb" },
	{ .name = "bus/platform",
	  .arguments = PROBE,
	  .module = "miswired_probe",
	  .texts = { "miswired_ids[1]" } },
	{ .name = "bus/i2c",
	  .arguments = "--device lab-i2c",
	  .module = "demo_i2c",
	  .texts = { "21 degrees" },
	  .quick = true },
	{ .name = "bus/spi",
	  .arguments = "--device lab-spi",
	  .module = "demo_spi",
	  .texts = { "received 0x5a" } },
	{ .name = "bus/auxiliary",
	  .arguments = "--device lab-auxiliary",
	  .module = "demo_auxiliary" },
	{ .name = "bus/acpi",
	  .arguments = "--device lab-acpi",
	  .module = "demo_acpi",
	  .texts = { "acpi:MODL0001:", "button_ids[0]" } },
	{ .name = "bus/dmi",
	  .arguments = "--device lab-dmi",
	  .module = "demo_dmi",
	  .texts = { "running on a Workbench" } },
	{ .name = "bus/not-hot-pluggable",
	  .arguments = "--device pvpanic --with udev",
	  .module = "pvpanic_mmio",
	  .texts = { "power-on" },
	  .kernel.slow = true },

	{ .name = "broken/no-driver",
	  .arguments = "--device pci-testdev",
	  .diagnosis = "no-driver" },
	{ .name = "broken/no-table",
	  .arguments = "--device pci-testdev -m @miswired_no_table",
	  .diagnosis = "no-device-table",
	  .texts = { "by hand, it binds", "MODULE_DEVICE_TABLE(pci" },
	  .quick = true },
	{ .name = "broken/id",
	  .arguments = "--device edu -m @miswired_id",
	  .diagnosis = "id-mismatch",
	  .texts = { "'device' is 000011E9 in the module, and 000011E8 in the modalias" } },
	{ .name = "broken/id-behind-a-transport",
	  .arguments = "--device virtio-rng-pci -m @demo_virtio",
	  .diagnosis = "id-mismatch",
	  .texts = { "'device type' is 00000005" } },
	{ .name = "broken/prefix",
	  .arguments = "--device lab-spi,name=miswired-chip -m @miswired_prefix",
	  .diagnosis = "bus-prefix",
	  .texts = { "spi:miswired-chip", "of:N*T*C", "spi_device_id" } },
	{ .name = "broken/stale-index",
	  .arguments = PROBE "--skip depmod",
	  .diagnosis = "stale-index" },
	{ .name = "broken/blacklisted",
	  CONF("\nblacklist  miswired-probe"),
	  .arguments = WITH_OPTIONS "--with udev",
	  .diagnosis = "blacklisted",
	  .texts = { "o.conf:2" } },
	{ .name = "broken/install-line",
	  CONF("install miswired_probe /bin/false\n"),
	  .arguments = WITH_OPTIONS "--with udev",
	  .diagnosis = "install-line" },
	{ .name = "broken/alias-to-nothing",
	  CONF("alias platform:demo-gadget absent\n"),
	  .arguments =
		  "--device lab-platform,name=demo-gadget --modprobe-conf ./o.conf --with udev",
	  .diagnosis = "missing-module" },
	{ .name = "broken/alias-to-a-module-of-the-kernel",
	  CONF("alias platform:x dummy\n"),
	  .arguments = "--device lab-platform,name=x --modprobe-conf ./o.conf",
	  .diagnosis = "not-matched",
	  .texts = { "dummy was loaded" } },
	{ .name = "broken/no-listener",
	  .arguments = PROBE "--skip listener",
	  .diagnosis = "no-listener" },
	{ .name = "broken/before-the-listener",
	  .arguments = PROBE "--skip replay",
	  .diagnosis = "missed-event" },
	{ .name = "broken/no-rule",
	  .files = { { "80-drivers.rules", "NONSENSE==\"1\"\n" } },
	  .arguments = PROBE "--udev-rules ./80-drivers.rules",
	  .diagnosis = "no-rule",
	  .texts = { "NONSENSE" } },
	{ .name = "broken/load-refused",
	  .commands = { "cp @miswired_probe ./m.ko",
			"sed -i s/\\(SMP\\s\\)preempt/\\1PREEMPT/ ./m.ko" },
	  .arguments = "--device lab-platform,name=miswired-probe -m ./m.ko",
	  .diagnosis = "load-refused",
	  .texts = { "vermagic" } },
	{ .name = "broken/init",
	  OPTIONS("init_error=12"),
	  .arguments = WITH_OPTIONS,
	  .diagnosis = "init-failed",
	  .texts = { "-ENOMEM" } },
	{ .name = "broken/not-matched",
	  .arguments = "--device lab-platform,name=miswired-old -m @miswired_unmatched",
	  .diagnosis = "not-matched",
	  .texts = { "MODULE_ALIAS()" } },
	{ .name = "broken/probe",
	  OPTIONS("supplier=clock error=22"),
	  .arguments = WITH_OPTIONS,
	  .diagnosis = "probe-failed",
	  .texts = { "-EINVAL" } },
	{ .name = "broken/probe-with-internal-error",
	  OPTIONS("supplier=clock error=524"),
	  .arguments = WITH_OPTIONS,
	  .diagnosis = "probe-failed",
	  .texts = { "-ENOTSUPP" } },
	{ .name = "broken/probe-returns-positive",
	  OPTIONS("supplier=clock error=-19"),
	  .arguments = WITH_OPTIONS,
	  .diagnosis = "probe-failed",
	  .texts = { "returned 19", "a positive number" } },
	{ .name = "broken/blacklisted-at-boot",
	  .arguments = PROBE "--append modprobe.blacklist=miswired-probe",
	  .diagnosis = "blacklisted",
	  .kernel.slow = true },
	{ .name = "whole/dash-at-boot-under-kmod",
	  .arguments = PROBE "--append modprobe.blacklist=miswired-probe --with udev",
	  .module = "miswired_probe",
	  .texts = { "with underscores" },
	  .kernel.slow = true },
	{ .name = "broken/deferred-on-latest",
	  OPTIONS("supplier=clock"),
	  .arguments = WITH_OPTIONS,
	  .diagnosis = "probe-deferred",
	  .kernel.spec = "distro:latest" },
	{ .name = "broken/deferred",
	  OPTIONS("supplier=clock"),
	  .arguments = WITH_OPTIONS,
	  .diagnosis = "probe-deferred",
	  .texts = { "devices_deferred: ", "clock is not there" },
	  .quick = true },
	{ .name = "broken/firmware",
	  FIRMWARE,
	  .arguments = WITH_OPTIONS "--firmware ./fw/acme/fw.bin",
	  .diagnosis = "firmware-missing",
	  .texts = { "tried /lib/firmware/acme/fw.bin", "Move /lib/firmware/fw.bin" } },
	{ .name = "broken/firmware-in-zstd",
	  FIRMWARE,
	  .commands = { "zstd -q --rm ./fw/acme/fw.bin" },
	  .arguments = WITH_OPTIONS "--firmware ./fw",
	  .diagnosis = "firmware-missing",
	  .texts = { "tried /lib/firmware/acme/fw.bin.xz", "CONFIG_FW_LOADER_COMPRESS_ZSTD" },
	  .kernel.spec = "distro:6.1" },
	{ .name = "broken/crash",
	  OPTIONS("crash=1"),
	  .arguments = WITH_OPTIONS,
	  .diagnosis = "crash",
	  .texts = { "miswired_probe" } },
	{ .name = "broken/stuck",
	  OPTIONS("sleep_ms=600000"),
	  .arguments = WITH_OPTIONS "--timeout 5",
	  .diagnosis = "stuck",
	  .kernel.slow = true },
	{ .name = "broken/dot",
	  .arguments = "--device lab-dmi,version=1.0",
	  .diagnosis = "dot-in-modalias",
	  .kernel.slow = true },

	{ .name = "whole/firmware-in-xz",
	  FIRMWARE,
	  .commands = { "xz --check=crc32 ./fw/acme/fw.bin" },
	  .arguments = WITH_OPTIONS "--firmware ./fw",
	  .module = "miswired_probe",
	  .texts = { "\"firmware\"", "acme/fw.bin" } },
	{ .name = "whole/slow-probe",
	  OPTIONS("sleep_ms=300"),
	  .arguments = WITH_OPTIONS,
	  .module = "miswired_probe" },
	{ .name = "whole/slow-probe-in-a-worker",
	  OPTIONS("async_probe=1 sleep_ms=1000"),
	  .arguments = WITH_OPTIONS,
	  .module = "miswired_probe" },
	{ .name = "whole/busybox-ignores-off",
	  CONF("alias pci:v00008086d000025AB* off\n"),
	  .arguments = "--device i6300esb --modprobe-conf ./o.conf",
	  .module = "i6300esb" },
	{ .name = "whole/ignored-files",
	  .files = { { "bom.conf", UTF8_BOM "blacklist miswired_probe\n" },
		     { "crlf.conf", "blacklist miswired_probe\r\n" },
		     { "plain", "blacklist miswired_probe\n" },
		     { "10-bom.rules", UTF8_BOM "ENV{MODALIAS}=\"\"\n" },
		     { "10-cut.rules", "ENV{MODALIAS}=\"\" \\\n" },
		     { "10-plain", "ENV{MODALIAS}=\"\"\n" } },
	  .arguments = PROBE "--udev-rules ./10-bom.rules --udev-rules ./10-cut.rules "
			     "--udev-rules ./10-plain --modprobe-conf ./bom.conf "
			     "--modprobe-conf ./crlf.conf --modprobe-conf ./plain",
	  .module = "miswired_probe",
	  .texts = { "10-bom.rules:1", "10-cut.rules", "10-plain.rules", "plain.conf", "bom.conf:1",
		     "crlf.conf:1" } },
	{ .name = "whole/users-rule",
	  .files = { { "my.rules",
		       "SUBSYSTEM==\"platform\", \\\r\n RUN+=\"/bin/true mine\"\r\n" } },
	  .arguments = PROBE "--udev-rules ./my.rules",
	  .module = "miswired_probe",
	  .texts = { "my.rules", "/bin/true mine" } },

#define ARM64 .kernel = { .arch = "arm64", .slow = true }
	{ .name = "arm64/pci",
	  .arguments = "--device edu",
	  .module = "demo_edu",
	  .texts = { "\"remove\"" },
	  ARM64 },
	{ .name = "arm64/of",
	  .arguments = "--device lab-of --with udev",
	  .module = "demo_of",
	  .texts = { "gizmo_compatibles[0]" },
	  ARM64 },
	{ .name = "arm64/of-fallback",
	  .arguments = "--device lab-of,compatible=acme,new,compatible=modlab,demo-gizmo",
	  .module = "demo_of",
	  .texts = { "Cacme,newCmodlab,demo-gizmo" },
	  ARM64 },
	{ .name = "arm64/i2c-announces-of",
	  .arguments = "--device lab-of,bus=i2c",
	  .module = "demo_i2c",
	  .texts = { "thermometer_compatibles[0]" },
	  ARM64 },
	{ .name = "arm64/i2c-table-alone",
	  .arguments = "--device lab-of,bus=i2c,compatible=acme,demo-thermometer -m @demo_i2c",
	  .diagnosis = "bus-prefix",
	  .texts = { "i2c:demo-thermometer", "by hand, it binds" },
	  ARM64 },
	{ .name = "arm64/spi-announces-spi",
	  .arguments = "--device lab-of,bus=spi",
	  .module = "demo_spi",
	  .texts = { "echo_ids[0]" },
	  ARM64 },
	{ .name = "arm64/spi-with-of-table-alone",
	  .arguments =
		  "--device lab-of,bus=spi,compatible=modlab,miswired-chip -m @miswired_prefix",
	  .diagnosis = "bus-prefix",
	  .texts = { "by hand, it binds" },
	  ARM64 },
	{ .name = "arm64/spi-hides-the-fallback",
	  .arguments =
		  "--device lab-of,bus=spi,compatible=acme,new,compatible=modlab,demo-echo -m @demo_spi",
	  .diagnosis = "fallback-compatible",
	  .texts = { "spi:new", "by hand, it binds" },
	  ARM64 },
};

static void add_lab_module(const struct kernel *target, const char *name, struct args *argv)
{
	const char *set = g_str_has_prefix(name, "miswired") ? "miswired" : "bus";
	g_autoptr(GError) error = NULL;
	g_autoptr(built_modules) build = modbuild_lab_set(target, set, &error);

	g_assert_no_error(error);
	for (guint i = 0; i < build->files->len; i++) {
		g_autofree char *found = ko_name_from_path(build->files->pdata[i]);

		if (g_str_equal(found, name)) {
			args_add(argv, build->files->pdata[i]);
			return;
		}
	}
	g_error("the set %s has no module %s", set, name);
}

static void add_words(const struct kernel *target, const char *text, struct args *argv)
{
	g_auto(GStrv) words = g_strsplit(text, " ", -1);

	for (char **word = words; *word; word++) {
		if (**word == '@')
			add_lab_module(target, *word + 1, argv);
		else if (g_str_has_prefix(*word, "./"))
			args_add(argv, scratch_path(*word + strlen("./")));
		else if (**word)
			args_add(argv, *word);
	}
}

static void prepare_files(const struct scenario *scenario, const struct kernel *target)
{
	for (size_t i = 0; i < G_N_ELEMENTS(scenario->files) && scenario->files[i].name; i++)
		scratch_file(scenario->files[i].name, scenario->files[i].text);
	for (size_t i = 0; i < G_N_ELEMENTS(scenario->commands) && scenario->commands[i]; i++) {
		g_auto(args) argv = {};

		add_words(target, scenario->commands[i], &argv);
		g_assert_true(process_check(&(struct process){ .argv = argv.words }, NULL, NULL));
	}
}

static void run_scenario(const struct scenario *scenario, const struct test_kernel *which)
{
	g_autoptr(kernel) target = test_kernel_open(which);
	g_auto(args) argv = {};
	const struct process_result *result;
	json_auto_t *report = NULL;
	const char *rest;

	prepare_files(scenario, target);
	args_add(&argv, "autoload", "--format", "json", "--kernel", which->spec ?: "distro",
		 "--arch", target->arch->name);
	add_words(target, scenario->arguments, &argv);
	result = modlab_run(argv.words);
	assert_status(result, !!scenario->diagnosis);
	report = json_loads(result->out->str, 0, NULL);
	g_assert_cmpstr(json_string_value(
				json_object_get(json_object_get(report, "diagnosis"), "id")),
			==, scenario->diagnosis);
	g_assert_cmpstr(json_string_value(json_object_get(report, "module")), ==, scenario->module);
	g_assert_cmpint(json_is_true(json_object_get(report, "bound")), ==, !scenario->diagnosis);
	rest = result->out->str;
	for (const char *const *text = scenario->texts; *text; text++) {
		assert_contains(rest, *text);
		rest = strstr(rest, *text);
	}
}

static void test_scenario(const void *data)
{
	const struct scenario *scenario = data;

	if (scenario->kernel.slow && skip_slow())
		return;
	if (!g_strcmp0(scenario->kernel.spec, "lab") && skip_kernel_build())
		return;
	if (!scenario->quick && skip_unless_full())
		return;
	run_scenario(scenario, &scenario->kernel);
}

static void test_scenario_on_oldest(const void *data)
{
	if (!skip_slow())
		run_scenario(data, &(struct test_kernel){ .spec = "distro:6.1" });
}

static void test_scenario_on_latest(const void *data)
{
	if (!skip_slow())
		run_scenario(data, &(struct test_kernel){ .spec = "distro:latest" });
}

static void add_scenario(const char *area, const struct scenario *scenario, GTestDataFunc test)
{
	g_autofree char *path = g_strconcat(area, scenario->name, NULL);

	g_test_add_data_func(path, scenario, test);
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	for (size_t i = 0; i < G_N_ELEMENTS(scenarios); i++) {
		const struct scenario *scenario = &scenarios[i];

		add_scenario("/autoload/", scenario, test_scenario);
		if (!scenario->kernel.spec && !scenario->kernel.arch) {
			add_scenario("/autoload/oldest/", scenario, test_scenario_on_oldest);
			add_scenario("/autoload/latest/", scenario, test_scenario_on_latest);
		}
	}
	return g_test_run();
}
