// SPDX-License-Identifier: GPL-2.0
/* `modlab autoload --device` on real guests: each bus binds, and each broken link is named. */
#include <jansson.h>

#include "scripts/lib/ko/ko.h"
#include "scripts/lib/modbuild/module.h"
#include "selftests/host/lib/kbuild.h"

#define PROBE "--device lab-platform,name=miswired-probe -m \"$miswired_probe\" "
#define OPTIONS(text) "echo 'options miswired_probe " text "' >o.conf"
#define WITH_OPTIONS PROBE "--modprobe-conf o.conf "
#define FIRMWARE(packer) \
	OPTIONS("firmware=acme/fw.bin") "; mkdir -p fw/acme; echo x >fw/acme/fw.bin; " packer

/* In @setup and @arguments, each module of the sets is a variable that holds its file's path. */
struct scenario {
	const char *name;
	const char *setup;
	const char *arguments;
	const char *module; /* that is to bind */
	const char *diagnosis; /* or what is to go wrong */
	const char *pieces[7]; /* that the output has, in this order */
	struct test_kernel kernel;
};

static const struct scenario scenarios[] = {
	{ .name = "bus/pci",
	  .arguments = "--device edu",
	  .module = "demo_edu",
	  .pieces = { "edu_ids[0]", "edu version 1.0 is alive", "lets go of" } },
	{ .name = "bus/pci-under-udev",
	  .arguments = "--device edu --with udev",
	  .module = "demo_edu",
	  .pieces = { "80-drivers.rules", "edu_ids[0]", "\"remove\"" } },
	{ .name = "bus/pci-cold",
	  .arguments = "--device edu --coldplug",
	  .module = "demo_edu",
	  .pieces = { "start mdev", "replayed", "\"bind\"" } },
	{ .name = "bus/pci-on-lab",
	  .arguments = "--device edu",
	  .module = "demo_edu",
	  .pieces = { "demo_edu probes" },
	  .kernel.spec = "lab" },
	{ .name = "bus/pci-on-6.1",
	  .arguments = "--device edu",
	  .module = "demo_edu",
	  .pieces = { "demo_edu probes" },
	  .kernel.spec = "distro:6.1" },
	{ .name = "bus/auxiliary-on-latest",
	  .arguments = "--device lab-auxiliary",
	  .module = "demo_auxiliary",
	  .pieces = { "_ids[0]", "the probe of lab_board.port" },
	  .kernel.spec = "distro:latest" },
	{ .name = "bus/pci-of-the-kernel", .arguments = "--device i6300esb", .module = "i6300esb" },
	{ .name = "bus/virtio",
	  .arguments = "--device virtio-rng-pci,disable-legacy=on",
	  .module = "virtio_rng",
	  .pieces = { "d00001044", "virtio:d00000004" } },
	{ .name = "bus/usb-and-hid",
	  .arguments = "--device usb-wacom-tablet",
	  .module = "wacom",
	  .pieces = { "usb:v056A", "depends on", "wacom_ids[" } },
	{ .name = "bus/usb-cold",
	  .arguments = "--device usb-ccid --coldplug",
	  .module = "demo_usb" },
	{ .name = "bus/platform",
	  .arguments = PROBE,
	  .module = "miswired_probe",
	  .pieces = { "miswired_ids[1]" } },
	{ .name = "bus/i2c",
	  .arguments = "--device lab-i2c",
	  .module = "demo_i2c",
	  .pieces = { "21 degrees" } },
	{ .name = "bus/spi",
	  .arguments = "--device lab-spi",
	  .module = "demo_spi",
	  .pieces = { "received 0x5a" } },
	{ .name = "bus/auxiliary",
	  .arguments = "--device lab-auxiliary",
	  .module = "demo_auxiliary" },
	{ .name = "bus/acpi",
	  .arguments = "--device lab-acpi",
	  .module = "demo_acpi",
	  .pieces = { "acpi:MODL0001:", "button_ids[0]" } },
	{ .name = "bus/dmi",
	  .arguments = "--device lab-dmi",
	  .module = "demo_dmi",
	  .pieces = { "running on a Workbench" } },
	{ .name = "bus/not-hot-pluggable",
	  .arguments = "--device pvpanic --with udev",
	  .module = "pvpanic_mmio",
	  .pieces = { "power-on" },
	  .kernel.slow = true },

	{ .name = "broken/no-driver",
	  .arguments = "--device pci-testdev",
	  .diagnosis = "no-driver" },
	{ .name = "broken/no-table",
	  .arguments = "--device pci-testdev -m \"$miswired_no_table\"",
	  .diagnosis = "no-device-table",
	  .pieces = { "by hand, it binds", "MODULE_DEVICE_TABLE(pci" } },
	{ .name = "broken/id",
	  .arguments = "--device edu -m \"$miswired_id\"",
	  .diagnosis = "id-mismatch",
	  .pieces = { "device is 000011E9, and the device's is 000011E8" } },
	{ .name = "broken/id-behind-a-transport",
	  .arguments = "--device virtio-rng-pci -m \"$demo_virtio\"",
	  .diagnosis = "id-mismatch",
	  .pieces = { "device type is 00000005" } },
	{ .name = "broken/prefix",
	  .arguments = "--device lab-spi,name=miswired-chip -m \"$miswired_prefix\"",
	  .diagnosis = "bus-prefix",
	  .pieces = { "spi:miswired-chip", "of:N*T*C", "spi_device_id" } },
	{ .name = "broken/stale-index",
	  .arguments = PROBE "--skip depmod",
	  .diagnosis = "stale-index" },
	{ .name = "broken/blacklisted",
	  .setup = "printf '\\nblacklist  miswired-probe' >b.conf",
	  .arguments = PROBE "--with udev --modprobe-conf b.conf",
	  .diagnosis = "blacklisted",
	  .pieces = { "b.conf:2" } },
	{ .name = "broken/install-line",
	  .setup = "echo install miswired_probe /bin/false >o.conf",
	  .arguments = WITH_OPTIONS "--with udev",
	  .diagnosis = "install-line" },
	{ .name = "broken/alias-to-nothing",
	  .setup = "echo alias platform:demo-gadget absent >o.conf",
	  .arguments = "--device lab-platform,name=demo-gadget --modprobe-conf o.conf --with udev",
	  .diagnosis = "missing-module" },
	{ .name = "broken/alias-to-a-module-of-the-kernel",
	  .arguments =
		  "--device lab-platform,name=x --modprobe-conf <(echo alias platform:x dummy)",
	  .diagnosis = "not-matched",
	  .pieces = { "dummy was loaded" } },
	{ .name = "broken/no-listener",
	  .arguments = PROBE "--skip listener",
	  .diagnosis = "no-listener" },
	{ .name = "broken/before-the-listener",
	  .arguments = PROBE "--skip replay",
	  .diagnosis = "missed-event" },
	{ .name = "broken/no-rule",
	  .setup = "echo 'NONSENSE==\"1\"' >80-drivers.rules",
	  .arguments = PROBE "--udev-rules 80-drivers.rules",
	  .diagnosis = "no-rule",
	  .pieces = { "NONSENSE" } },
	{ .name = "broken/load-refused",
	  .setup =
		  "sed 's/SMP preempt/SMP PREEMPT/' \"$miswired_probe\" >m.ko; miswired_probe=m.ko",
	  .arguments = PROBE,
	  .diagnosis = "load-refused",
	  .pieces = { "vermagic" } },
	{ .name = "broken/init",
	  .setup = OPTIONS("init_error=12"),
	  .arguments = WITH_OPTIONS,
	  .diagnosis = "init-failed",
	  .pieces = { "-ENOMEM" } },
	{ .name = "broken/not-matched",
	  .arguments = "--device lab-platform,name=miswired-old -m \"$miswired_unmatched\"",
	  .diagnosis = "not-matched",
	  .pieces = { "MODULE_ALIAS()" } },
	{ .name = "broken/probe",
	  .setup = OPTIONS("supplier=clock error=22"),
	  .arguments = WITH_OPTIONS,
	  .diagnosis = "probe-failed",
	  .pieces = { "-EINVAL" } },
	{ .name = "broken/probe-with-internal-error",
	  .setup = OPTIONS("supplier=clock error=524"),
	  .arguments = WITH_OPTIONS,
	  .diagnosis = "probe-failed",
	  .pieces = { "-ENOTSUPP" } },
	{ .name = "broken/probe-returns-positive",
	  .setup = OPTIONS("supplier=clock error=-19"),
	  .arguments = WITH_OPTIONS,
	  .diagnosis = "probe-failed",
	  .pieces = { "returned 19", "a positive number" } },
	{ .name = "broken/blacklisted-at-boot",
	  .arguments = PROBE "--append modprobe.blacklist=miswired-probe",
	  .diagnosis = "blacklisted",
	  .kernel.slow = true },
	{ .name = "whole/dash-at-boot-under-kmod",
	  .arguments = PROBE "--append modprobe.blacklist=miswired-probe --with udev",
	  .module = "miswired_probe",
	  .pieces = { "with underscores" },
	  .kernel.slow = true },
	{ .name = "broken/deferred-on-latest",
	  .setup = OPTIONS("supplier=clock"),
	  .arguments = WITH_OPTIONS,
	  .diagnosis = "probe-deferred",
	  .kernel.spec = "distro:latest" },
	{ .name = "broken/deferred",
	  .setup = OPTIONS("supplier=clock"),
	  .arguments = WITH_OPTIONS,
	  .diagnosis = "probe-deferred",
	  .pieces = { "devices_deferred: ", "clock is not there" } },
	{ .name = "broken/firmware",
	  .setup = FIRMWARE(":"),
	  .arguments = WITH_OPTIONS "--firmware fw/acme/fw.bin",
	  .diagnosis = "firmware-missing",
	  .pieces = { "tried /lib/firmware/acme/fw.bin", "Move /lib/firmware/fw.bin" } },
	{ .name = "broken/firmware-in-zstd",
	  .setup = FIRMWARE("zstd -q --rm fw/acme/fw.bin"),
	  .arguments = WITH_OPTIONS "--firmware fw",
	  .diagnosis = "firmware-missing",
	  .pieces = { "tried /lib/firmware/acme/fw.bin.xz", "CONFIG_FW_LOADER_COMPRESS_ZSTD" },
	  .kernel.spec = "distro:6.1" },
	{ .name = "broken/crash",
	  .setup = OPTIONS("crash=1"),
	  .arguments = WITH_OPTIONS,
	  .diagnosis = "crash",
	  .pieces = { "miswired_probe" } },
	{ .name = "broken/stuck",
	  .setup = OPTIONS("sleep_ms=600000"),
	  .arguments = WITH_OPTIONS "--timeout 5",
	  .diagnosis = "stuck",
	  .kernel.slow = true },
	{ .name = "broken/dot",
	  .arguments = "--device lab-dmi,version=1.0",
	  .diagnosis = "dot-in-modalias",
	  .kernel.slow = true },

	{ .name = "whole/firmware-in-xz",
	  .setup = FIRMWARE("xz --check=crc32 fw/acme/fw.bin"),
	  .arguments = WITH_OPTIONS "--firmware fw",
	  .module = "miswired_probe",
	  .pieces = { "\"firmware\"", "acme/fw.bin" } },
	{ .name = "whole/slow-probe",
	  .setup = OPTIONS("sleep_ms=300"),
	  .arguments = WITH_OPTIONS,
	  .module = "miswired_probe" },
	{ .name = "whole/slow-probe-in-a-worker",
	  .setup = OPTIONS("async_probe=1 sleep_ms=1000"),
	  .arguments = WITH_OPTIONS,
	  .module = "miswired_probe" },
	{ .name = "whole/busybox-ignores-off",
	  .setup = "echo 'alias pci:v00008086d000025AB* off' >o.conf",
	  .arguments = "--device i6300esb --modprobe-conf o.conf",
	  .module = "i6300esb" },
	{ .name = "whole/ignored-files",
	  .setup = "printf '\\xef\\xbb\\xbfblacklist miswired_probe\\n' >bom.conf\n"
		   "printf 'blacklist miswired_probe\\r\\n' >crlf.conf\n"
		   "echo blacklist miswired_probe >plain\n"
		   "printf '\\xef\\xbb\\xbfENV{MODALIAS}=\"\"\\n' >10-bom.rules\n"
		   "printf 'ENV{MODALIAS}=\"\" \\\\\\n' >10-cut.rules\n"
		   "echo 'ENV{MODALIAS}=\"\"' >10-plain",
	  .arguments = PROBE "$(printf -- '--udev-rules %s ' 10-*) "
			     "$(printf -- '--modprobe-conf %s ' *.conf plain)",
	  .module = "miswired_probe",
	  .pieces = { "10-bom.rules:1", "10-cut.rules", "10-plain.rules", "plain.conf",
		      "bom.conf:1", "crlf.conf:1" } },
	{ .name = "whole/users-rule",
	  .setup =
		  "printf 'SUBSYSTEM==\"platform\", \\\\\\r\\n RUN+=\"/bin/true mine\"\\r\\n' >my.rules",
	  .arguments = PROBE "--udev-rules my.rules",
	  .module = "miswired_probe",
	  .pieces = { "my.rules", "/bin/true mine" } },

#define ARM64 .kernel = { .arch = "arm64", .slow = true }
	{ .name = "arm64/pci",
	  .arguments = "--device edu",
	  .module = "demo_edu",
	  .pieces = { "\"remove\"" },
	  ARM64 },
	{ .name = "arm64/of",
	  .arguments = "--device lab-of --with udev",
	  .module = "demo_of",
	  .pieces = { "gizmo_compatibles[0]" },
	  ARM64 },
	{ .name = "arm64/of-fallback",
	  .arguments = "--device lab-of,compatible=acme,new,compatible=modlab,demo-gizmo",
	  .module = "demo_of",
	  .pieces = { "Cacme,newCmodlab,demo-gizmo" },
	  ARM64 },
	{ .name = "arm64/i2c-announces-of",
	  .arguments = "--device lab-of,bus=i2c",
	  .module = "demo_i2c",
	  .pieces = { "thermometer_compatibles[0]" },
	  ARM64 },
	{ .name = "arm64/i2c-table-alone",
	  .arguments = "--device lab-of,bus=i2c,compatible=acme,demo-thermometer -m \"$demo_i2c\"",
	  .diagnosis = "bus-prefix",
	  .pieces = { "i2c:demo-thermometer", "by hand, it binds" },
	  ARM64 },
	{ .name = "arm64/spi-announces-spi",
	  .arguments = "--device lab-of,bus=spi",
	  .module = "demo_spi",
	  .pieces = { "echo_ids[0]" },
	  ARM64 },
	{ .name = "arm64/spi-with-of-table-alone",
	  .arguments =
		  "--device lab-of,bus=spi,compatible=modlab,miswired-chip -m \"$miswired_prefix\"",
	  .diagnosis = "bus-prefix",
	  .pieces = { "by hand, it binds" },
	  ARM64 },
	{ .name = "arm64/spi-hides-the-fallback",
	  .arguments =
		  "--device lab-of,bus=spi,compatible=acme,new,compatible=modlab,demo-echo -m \"$demo_spi\"",
	  .diagnosis = "fallback-compatible",
	  .pieces = { "spi:new", "by hand, it binds" },
	  ARM64 },
};

static void add_module_variables(const struct kernel *target, const char *set, GString *script)
{
	g_autoptr(GError) error = NULL;
	g_autoptr(built_modules) build = modbuild_lab_set(target, set, &error);

	g_assert_no_error(error);
	for (guint i = 0; i < build->files->len; i++) {
		g_autofree char *name = ko_name_from_path(build->files->pdata[i]);
		g_autofree char *path = g_shell_quote(build->files->pdata[i]);

		g_string_append_printf(script, "%s=%s\n", name, path);
	}
}

static void play(const struct scenario *scenario, const struct test_kernel *which)
{
	g_autoptr(kernel) target = test_kernel_open(which);
	g_autoptr(GString) script = g_string_new(NULL);
	const struct process_result *result;
	json_auto_t *report = NULL;
	const char *rest;

	add_module_variables(target, "bus", script);
	add_module_variables(target, "miswired", script);
	g_string_append_printf(script,
			       "%s\n\"$MODLAB\" autoload --format json --kernel %s --arch %s %s",
			       scenario->setup ?: "", which->spec ?: "distro", target->arch->name,
			       scenario->arguments);
	result = shell_run(script->str);
	assert_status(result, !!scenario->diagnosis);
	report = json_loads(result->out->str, 0, NULL);
	g_assert_cmpstr(json_string_value(
				json_object_get(json_object_get(report, "diagnosis"), "id")),
			==, scenario->diagnosis);
	g_assert_cmpstr(json_string_value(json_object_get(report, "module")), ==, scenario->module);
	g_assert_cmpint(json_is_true(json_object_get(report, "bound")), ==, !scenario->diagnosis);
	rest = result->out->str;
	for (const char *const *piece = scenario->pieces; *piece; piece++) {
		assert_contains(rest, *piece);
		rest = strstr(rest, *piece);
	}
}

static void test_scenario(const void *data)
{
	const struct scenario *scenario = data;

	play(scenario, &scenario->kernel);
}

static void test_scenario_on_oldest(const void *data)
{
	play(data, &(struct test_kernel){ .spec = "distro:6.1" });
}

static void test_scenario_on_latest(const void *data)
{
	play(data, &(struct test_kernel){ .spec = "distro:latest" });
}

static void add_scenario(const char *area, const struct scenario *scenario, GTestDataFunc test)
{
	g_autofree char *path = g_strconcat(area, scenario->name, NULL);

	g_test_add_data_func(path, scenario, test);
}

static void test_text_and_html(void)
{
	const struct process_result *result = MODLAB("autoload", "--device", "edu");

	assert_status(result, 0);
	assert_contains(result->out->str, "subsystem vendor       00001AF4\n");
	assert_contains(result->out->str, "got the driver demo_edu, of the module demo_edu\n");

	scratch_file("o.conf", "options demo_i2c a=<script>\n");
	result = MODLAB("autoload", "--device", "lab-i2c", "--modprobe-conf",
			scratch_path("o.conf"), "--format", "html");
	assert_status(result, 0);
	assert_contains(result->out->str, "class=\"arrow");
	assert_contains(result->out->str, "a=&lt;script&gt;");
	assert_lacks(result->out->str, "<script");
}

static void test_mistakes(void)
{
	static const struct {
		const char *arguments;
		const char *message;
	} mistakes[] = {
		{ "--device eud", "The nearest is edu." },
		{ "--device lab-i3c", "The nearest is lab-i2c." },
		{ "--device edu,dma_msk=1", "The nearest is dma_mask." },
		{ "--device edu,dma_mask=lots", "cannot plug edu" },
		{ "--device lab-spi,nmae=x", "The nearest is name." },
		{ "--device lab-i2c,name=longer-than-the-bus-allows", "1 to 19 characters" },
		{ "--device lab-auxiliary,name=longer_than_older_kernels.allow_it --kernel distro:6.1",
		  "Try a shorter name." },
		{ "--device lab-of", "no device tree" },
		{ "--device ,", "is no device" },
		{ "--device edu --with udevd", "The nearest is udev." },
		{ "--device edu --skip reply", "The nearest is replay." },
		{ "--device edu --coldplg", "The nearest is --coldplug" },
		{ "--device edu --firmware absent", "cannot read the firmware absent" },
		{ "--device edu --with mdev --udev-rules x", "Add --with udev" },
		{ "--device edu --modalias pci:v", "either --device or --modalias" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(mistakes); i++) {
		g_autofree char *script =
			g_strconcat("\"$MODLAB\" autoload ", mistakes[i].arguments, NULL);
		const struct process_result *result = shell_run(script);

		assert_status(result, 2);
		assert_contains(result->err->str, mistakes[i].message);
	}
}

static void test_guest_plugs_only_what_is_offered(void)
{
	g_autofree char *script = g_strdup_printf(
		"for d in loader,file=%s edu,romfile=%s usb-storage,drive=x e1000,netdev=x 'edu,id=a,,romfile=%s'; do\n"
		"	! ask-host plug \"$d\" || exit; done\n"
		"! ask-host unplug link-bus && ! ask-host unplug ../link-bus && ! ask-host quit &&\n"
		"[ $(ls /sys/bus/pci/devices | wc -l) = $before ] &&\n"
		"plug pci-testdev && plug pci-testdev && unplug pci-testdev-2 && unplug pci-testdev &&\n"
		"plug pci-testdev && unplug pci-testdev && ! unplug pci-testdev",
		scratch_file("rom", "private"), scratch_path("rom"), scratch_path("rom"));
	const struct process_result *result;

	scratch_file("script", script);
	result = shell_run("{ echo 'before=$(ls /sys/bus/pci/devices | wc -l)'; cat script; } | "
			   "\"$MODLAB\" run -- sh -c 'eval \"$(cat)\"'");
	assert_status(result, 0);
	assert_contains(result->err->str, "a guest cannot ask for the device 'loader'");
	assert_contains(result->err->str, "a guest cannot ask for the property 'romfile'");
	assert_contains(result->out->str, "unplugged pci-testdev-2\n");
}

static void test_run_with_udev(void)
{
	const struct process_result *result = shell_run(
		"echo 'KERNEL==\"demo_misc\", SYMLINK+=\"mine\", MODE=\"0604\", GROUP=\"dialout\"' >my.rules && "
		"\"$MODLAB\" run --with udev --udev-rules my.rules -- "
		"sh -c 'modprobe --version && settle modprobe demo_misc && stat -Lc %a:%G /dev/mine'");

	assert_status(result, 0);
	assert_contains(result->out->str, "kmod version");
	assert_contains(result->out->str, "604:dialout\n");
}

static void test_timeout_is_no_diagnosis(void)
{
	const struct process_result *result = shell_run(
		"echo 'SUBSYSTEM==\"pci\", PROGRAM==\"/bin/sleep 100\"' >10-slow.rules && "
		"\"$MODLAB\" autoload --device edu --udev-rules 10-slow.rules --timeout 2");

	assert_status(result, 124);
	assert_contains(result->err->str, "Raise --timeout");
}

static void test_tracing_spares_the_console(void)
{
	const struct process_result *result = shell_run(
		"\"$MODLAB\" run --with mdev --console console -- sh -c "
		"'listen stop && listen trace && plug edu && dmesg' && ! grep mdev: console");

	assert_status(result, 0);
	assert_contains(result->out->str, "mdev: running: modprobe");
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	for (size_t i = 0; i < G_N_ELEMENTS(scenarios); i++) {
		const struct scenario *scenario = &scenarios[i];

		if (g_test_slow() || !scenario->kernel.slow)
			add_scenario("/autoload/", scenario, test_scenario);
		if (g_test_slow() && !scenario->kernel.spec && !scenario->kernel.arch) {
			add_scenario("/autoload/oldest/", scenario, test_scenario_on_oldest);
			add_scenario("/autoload/latest/", scenario, test_scenario_on_latest);
		}
	}
	g_test_add_func("/autoload/text-and-html", test_text_and_html);
	g_test_add_func("/autoload/mistakes", test_mistakes);
	g_test_add_func("/autoload/guest-plugs-only-what-is-offered",
			test_guest_plugs_only_what_is_offered);
	g_test_add_func("/autoload/tracing-spares-the-console", test_tracing_spares_the_console);
	g_test_add_func("/autoload/timeout-is-no-diagnosis", test_timeout_is_no_diagnosis);
	g_test_add_func("/autoload/run-with-udev", test_run_with_udev);
	return g_test_run();
}
