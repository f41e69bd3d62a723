// SPDX-License-Identifier: GPL-2.0
/* Tests the parts of `modlab autoload` that need no guest: lookups, and the parsers. */

#include "scripts/lib/base/text.h"
#include "scripts/lib/lab/plug.h"
#include "scripts/tools/autoload/offline.h"
#include "scripts/tools/autoload/table.h"
#include "scripts/tools/autoload/trace.h"
#include "selftests/host/lib/kbuild.h"

#define SEED 20
#define ROUNDS 2000
#define BATCH 1000
#define SEPARATOR "end_of_answer"

static const struct test_kernel kernels[] = {
	{ .label = "distro", .spec = "distro" },
	{ .label = "latest", .spec = "distro:latest" },
	{},
};

static struct kernel *open_distro(void)
{
	return test_kernel_open(&(struct test_kernel){ .spec = "distro" });
}

/* Returns a random string that @pattern matches. */
static char *instance_of(const char *pattern, GRand *random)
{
	GString *text = g_string_new(NULL);

	for (const char *c = pattern; *c; c++) {
		if (*c == '[' && strchr(c, ']')) {
			g_string_append_c(text, c[1]);
			c = strchr(c, ']');
		} else if (*c == '?') {
			g_string_append_c(text, '0');
		} else if (*c != '*') {
			g_string_append_c(text, *c);
		} else if (g_rand_boolean(random)) {
			g_string_append(text, "00");
		}
	}
	return g_string_free(text, FALSE);
}

/* Returns the sorted @names as one string without duplicates, and frees @names. */
static char *as_set(GPtrArray *names)
{
	GString *set = g_string_new(NULL);

	g_ptr_array_sort(names, text_compare);
	for (guint i = 0; i < names->len; i++)
		if (!i || !g_str_equal(names->pdata[i], names->pdata[i - 1]))
			g_string_append_printf(set, "%s ", (char *)names->pdata[i]);
	g_ptr_array_unref(names);
	return g_string_free(set, FALSE);
}

static void compare_batch(const struct kernel *target, const struct module_index *index,
			  void **modaliases, guint count)
{
	g_autofree char *root = g_canonicalize_filename("../../..", target->modules_dir);
	g_auto(process_result) result = {};
	g_auto(GStrv) lines = NULL;
	g_auto(args) argv = {};
	char **line;

	args_add(&argv, "modprobe", "-qaR", "-d", root, "-S", target->release, "-C",
		 scratch_path("separator.conf"), "--");
	for (guint i = 0; i < count; i++)
		args_add(&argv, modaliases[i], "separator");
	g_assert_true(process_run(&(struct process){ .argv = argv.words }, &result, NULL));
	line = lines = g_strsplit(result.out->str, "\n", -1);

	for (guint i = 0; i < count; i++, line++) {
		g_autoptr(GPtrArray) matches = autoload_index_lookup(index, modaliases[i]);
		GPtrArray *theirs = g_ptr_array_new(), *ours = g_ptr_array_new();
		g_autofree char *expected = NULL, *found = NULL;

		for (; *line && !g_str_equal(*line, SEPARATOR); line++)
			g_ptr_array_add(theirs, *line);
		g_assert_nonnull(*line);
		for (guint j = 0; j < matches->len; j++)
			g_ptr_array_add(ours, (char *)alias_at(matches, j)->module);
		expected = as_set(theirs);
		found = as_set(ours);
		if (!g_str_equal(expected, found) || !*found)
			g_test_fail_printf("%s: modprobe has '%s', and we '%s'",
					   (char *)modaliases[i], expected, found);
	}
}

static void test_agrees_with_modprobe(void)
{
	g_autoptr(GPtrArray) modaliases = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(module_index) index = autoload_index_new();
	g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
	g_autoptr(kernel) target = NULL;

	if (skip_unless_full())
		return;
	target = open_distro();
	scratch_file("separator.conf", "alias separator " SEPARATOR "\n");
	autoload_index_add_dir(index, target->modules_dir);
	for (guint i = 0; i < index->aliases->len; i++)
		g_ptr_array_add(modaliases,
				instance_of(alias_at(index->aliases, i)->pattern, random));
	g_assert_cmpuint(modaliases->len, >, 10000);
	for (guint i = 0; i < modaliases->len; i += BATCH)
		compare_batch(target, index, modaliases->pdata + i,
			      MIN(BATCH, modaliases->len - i));
	g_test_message("%u aliases of %u modules", modaliases->len,
		       g_hash_table_size(index->modules));
}

static void test_entry_is_found_by_content(const struct kernel *target, const void *data)
{
	static const char *const modules[] = { "e1000",	     "usb_storage", "wacom",
					       "virtio_net", "at24",	    "mlx5_ib" };
	g_autoptr(module_index) index = autoload_index_new();

	autoload_index_add_dir(index, target->modules_dir);
	for (size_t i = 0; i < G_N_ELEMENTS(modules); i++) {
		const struct indexed_module *module =
			g_hash_table_lookup(index->modules, modules[i]);
		g_autoptr(ko_file) ko = ko_open(module->path, NULL);
		g_autoptr(GPtrArray) aliases = ko_modinfo_all(ko, "alias");

		g_assert_cmpuint(aliases->len, >, 0);
		for (guint j = 0; j < aliases->len; j++) {
			g_autofree char *origin = autoload_table_origin(ko, aliases->pdata[j]);

			assert_contains(origin, "], by MODULE_DEVICE_TABLE(");
		}
	}
}

static const char *diagnose(const struct kernel *board, const char *modalias)
{
	g_autoptr(offline_lookup) offline = autoload_offline_new(board, &(struct options){}, NULL);
	const struct modalias_query query = { .modalias = (char *)modalias, .is_announced = true };
	struct offline_answer *answer = autoload_offline_answer(offline, &query, NULL);
	const char *id = answer->diagnosis ? answer->diagnosis->id : "";

	autoload_answer_free(answer);
	return id;
}

/* The board has only text indexes, as busybox's depmod writes them. */
static void test_root_of_a_board(void)
{
	g_autoptr(module_index) index = autoload_index_new();
	g_autoptr(kernel) distro = open_distro();
	struct kernel board = *distro;
	const struct indexed_module *module;

	scratch_file("lib/modules/1/modules.dep", "kernel/chip-a.ko:\nkernel/chip-b.ko:\n");
	scratch_file("lib/modules/1/modules.alias", "alias i2c:a chip_a\r\nalias i2c:b chip_b\r\n");
	scratch_file("etc/modprobe.d/x.conf", "# blacklist chip_a\nblacklist \\\n\tchip-b\n");
	scratch_file("lib/modprobe.d/x.conf", "blacklist chip_a\n");
	board.modules_dir = (char *)scratch_path("lib/modules/1");
	g_assert_cmpstr(diagnose(&board, "i2c:a"), ==, "stale-index");
	scratch_file("lib/modules/1/kernel/chip-a.ko", "");
	g_assert_cmpstr(diagnose(&board, "i2c:a"), ==, "");
	g_assert_cmpstr(diagnose(&board, "i2c:b"), ==, "blacklisted");
	g_assert_cmpstr(diagnose(&board, "virtio:d00000004v0"), ==, "no-driver");

	autoload_index_add_dir(index, distro->modules_dir);
	module = g_hash_table_lookup(index->modules, "virtio_rng");
	g_assert_true(
		fs_copy_file(module->path, scratch_path("lib/modules/1/extra/r.ko.xz"), NULL));
	g_assert_cmpstr(diagnose(&board, "virtio:d00000004v0"), ==, "stale-index");
}

static void test_decoding(void)
{
	static const char *const examples[][2] = {
		{ "of:NflashT(null)Cacme,newCjedec,spi-nor",
		  "node name=flash;device type=(null);compatible=acme,new;compatible=jedec,spi-nor;" },
		{ "acpi:PNP0A08:PNP0A03:", "ID=PNP0A08;ID=PNP0A03;" },
		{ "dmi:bvr1.2:svnAcme:pnOne:",
		  "BIOS version=1.2;system vendor=Acme;product name=One;" },
		{ "hid:b0003g0101v0000056Ap*",
		  "transport bus=0003;group=0101;vendor=0000056A;product=*;" },
		{ "char-major-10-229", "name=char-major-10-229;" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(examples); i++) {
		g_autoptr(parsed_modalias) parsed = autoload_modalias_parse(examples[i][0]);
		g_autoptr(GString) text = g_string_new(NULL);

		for (guint j = 0; j < parsed->fields->len; j++)
			g_string_append_printf(text, "%s=%s;",
					       autoload_modalias_label(modalias_field(parsed, j)),
					       modalias_field(parsed, j)->value);
		g_assert_cmpstr(text->str, ==, examples[i][1]);
	}
}

static char *random_text(GRand *random, const char *const *pieces, int most)
{
	GString *text = g_string_new(NULL);
	guint choices = 0;

	while (pieces[choices])
		choices++;
	for (int n = g_rand_int_range(random, 0, most + 1); n; n--)
		g_string_append(text, pieces[g_rand_int_range(random, 0, (gint32)choices)]);
	return g_string_free(text, FALSE);
}

static const char *const modalias_pieces[] = {
	"pci:",	 "of:", "acpi", "dmi:", ":", "v", "d", "sv", "N",  "T",	 "C",	 "*",  "?",
	"[0-3]", "[",	"]",	"0",	"A", "-", "_", ",",  "\\", "pn", "\xff", NULL,
};

static void test_index_finds_what_a_scan_does(void)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
	g_autoptr(module_index) index = autoload_index_new();
	g_autoptr(GString) lines = g_string_new(NULL);
	guint hits = 0;

	for (int i = 0; i < 300; i++) {
		g_autofree char *pattern = random_text(random, modalias_pieces, 3);

		g_string_append_printf(lines, "alias x%s m%d\n", pattern, i);
	}
	scratch_file("modules.alias", lines->str);
	autoload_index_add_dir(index, scratch_dir());
	g_assert_cmpuint(index->aliases->len, ==, 300);
	for (int i = 0; i < ROUNDS; i++) {
		g_autofree char *rest = random_text(random, modalias_pieces, 3);
		g_autofree char *text = g_strconcat("x", rest, NULL);
		g_autoptr(GPtrArray) matches = autoload_index_lookup(index, text);
		guint scanned = 0;

		for (guint j = 0; j < index->aliases->len; j++)
			scanned += autoload_modalias_matches(alias_at(index->aliases, j)->pattern,
							     text);
		g_assert_cmpuint(matches->len, ==, scanned);
		hits += scanned;
	}
	g_assert_cmpuint(hits, >, ROUNDS);
}

static void test_any_text_can_be_compared(void)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(SEED);

	for (int i = 0; i < 10 * ROUNDS; i++) {
		g_autofree char *first = random_text(random, modalias_pieces, 8);
		g_autofree char *second = random_text(random, modalias_pieces, 8);
		g_autoptr(parsed_modalias) device = autoload_modalias_parse(first);
		g_autoptr(parsed_modalias) pattern = autoload_modalias_parse(second);
		struct modalias_gap gap = autoload_modalias_compare(device, pattern);

		g_assert_cmpint(!!gap.differing, ==, !!gap.wants);
		if (!strpbrk(first, "[]\\"))
			g_assert_cmpuint(autoload_modalias_compare(device, device).differing, ==,
					 0);
	}
}

static void test_device_survives_formatting(void)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
	g_autoptr(device_spec)
		example = lab_device_spec_parse("lab-of,compatible=a,b,bus=x,,y=z", NULL);

	g_assert_cmpstr(lab_device_spec_get(example, "compatible"), ==, "a,b");
	g_assert_cmpstr(lab_device_spec_get(example, "bus"), ==, "x,y=z");
	for (int i = 0; i < ROUNDS; i++) {
		g_autofree char *text =
			random_text(random, ARGV("a", "b=", ",", ",,", "=", "c"), 9);
		g_autoptr(device_spec) first = lab_device_spec_parse(text, NULL);
		g_autofree char *formatted = first ? lab_device_spec_format(first) : NULL;
		g_autoptr(device_spec) second = first ? lab_device_spec_parse(formatted, NULL) :
							NULL;
		g_autofree char *again = second ? lab_device_spec_format(second) : NULL;

		g_assert_cmpstr(formatted, ==, again);
	}
}

static const char *const log_lines[] = {
	"15,1,100,-;uevent:\\x09ACTION=add\\x09DEVPATH=/devices/a\\x09SUBSYSTEM=pci\\x09MODALIAS=pci:v1\n",
	"15,2,200,-;mdev: 1.0 ACTION:add SEQNUM:1 DEVPATH:/devices/a\n",
	"15,3,300,-;mdev: running: modprobe\n",
	"7,4,400,-;calling  m_init+0x0/0x10 [m] @ 9\n",
	"7,5,500,-;pci a: bus: 'pci': really_probe: probing driver my driver with device\n",
	" SUBSYSTEM=pci\n",
	"6,6,600,-;my driver a: \\x1b[2J\n",
	"7,7,700,-;probe of a returned 517 after 1 usecs\n",
	"7,8,800,-;initcall m_init+0x0/0x10 [m] returned 0 after 1 usecs\n",
	"15,9,900,-;uevent:\\x09ACTION=add\\x09DEVPATH=/module/m\n",
	"15,10,950,-;uevent:\\x09ACTION=bind\\x09DEVPATH=/devices/a\\x09DRIVER=my driver\n",
	"15,11,960,-;uevent:\\x09ACTION=unbind\\x09DEVPATH=/devices/a\n",
	"15,12,970,-;uevent:\\x09ACTION=add\\x09DEVPATH=/devices/a/b\\x09OF_COMPATIBLE_0\n",
	"15,13,980,-;Loading module: pci:v1\n",
	NULL,
};

static void test_trace_of_a_log(void)
{
	g_autoptr(GString) log = g_string_new(NULL);
	g_autoptr(module_index) index = autoload_index_new();
	g_autoptr(device_trace) trace = autoload_trace_new(index);
	g_autoptr(GString) kinds = g_string_new(NULL);
	const struct traced_device *device;

	for (const char *const *line = log_lines; *line; line++)
		g_string_append(log, *line);
	autoload_trace_read(trace, log->str);
	for (guint i = 0; i < trace->steps->len; i++)
		g_string_append_printf(kinds, "%s ",
				       autoload_step_kind_name(
					       ((struct trace_step *)trace->steps->pdata[i])
						       ->kind));
	g_assert_cmpstr(kinds->str, ==,
			"uevent handler alias load init probe log probe init bind unbind alias ");
	device = trace->devices->pdata[0];
	g_assert_cmpstr(device->prober, ==, "my driver");
	g_assert_cmpint(device->probe_errno, ==, EPROBE_DEFER);
	g_assert_true(autoload_trace_module(trace, "m")->live);
}

static void test_wording_of_each_version(void)
{
	static const struct {
		const char *record;
		const char *step;
	} wordings[] = {
		{ "7,1,1,-;probe of a returned 524 after 1 usecs", "of a returns -ENOTSUPP" },
		{ "7,1,1,-;probe of a with driver my driver returned 517 after 1 usecs",
		  "of a returns -EPROBE_DEFER" },
		{ "7,1,1,-;probe of a with driver d returned -16 after 1 usecs", "returns -EBUSY" },
		{ "3,1,1,-;d a: probe with driver d failed with error 16\n"
		  "7,1,1,-;probe of a with driver d returned -16 after 1 usecs",
		  "returns 16" },
		{ "15,1,1,-;a: /lib/udev/rules.d/80-drivers.rules:5 RUN 'kmod load'",
		  "udev applies 80-drivers.rules:5" },
		{ "15,1,1,-;a: /usr/lib/udev/rules.d/80-drivers.rules:5 RUN{builtin}+=\"kmod load\": Set command: kmod load",
		  "udev applies 80-drivers.rules:5" },
	};
	g_autoptr(module_index) index = autoload_index_new();

	for (size_t i = 0; i < G_N_ELEMENTS(wordings); i++) {
		g_autoptr(device_trace) trace = autoload_trace_new(index);

		autoload_trace_read(trace, log_lines[0]);
		autoload_trace_read(trace, wordings[i].record);
		g_assert_cmpuint(trace->steps->len, ==, 2);
		assert_contains(((struct trace_step *)trace->steps->pdata[1])->text,
				wordings[i].step);
	}
}

/* A guest can write anything to its log. */
static void test_trace_of_any_log(void)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
	g_autoptr(module_index) index = autoload_index_new();

	for (int i = 0; i < ROUNDS; i++) {
		g_autofree char *log = random_text(random, log_lines, 20);
		g_autoptr(device_trace) trace = autoload_trace_new(index);
		g_autoptr(GHashTable) announced = NULL;

		for (size_t n = strlen(log) / 60; n; n--)
			log[g_rand_int_range(random, 0, (gint32)strlen(log))] =
				"\n,;\\x09=/ \xff"[g_rand_int_range(random, 0, 11)];
		autoload_trace_read(trace, log);
		announced = autoload_trace_list_devices(log);
		for (guint j = 0; j < trace->devices->len; j++)
			g_assert_true(
				g_hash_table_contains(announced, ((struct traced_device *)
									  trace->devices->pdata[j])
									 ->path));
	}
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/modalias/agrees-with-modprobe", test_agrees_with_modprobe);
	kernel_test_add("/modalias", kernels, "entry-is-found-by-content",
			test_entry_is_found_by_content, NULL);
	g_test_add_func("/modalias/root-of-a-board", test_root_of_a_board);
	g_test_add_func("/modalias/decoding", test_decoding);
	g_test_add_func("/modalias/index-finds-what-a-scan-does",
			test_index_finds_what_a_scan_does);
	g_test_add_func("/modalias/any-text-can-be-compared", test_any_text_can_be_compared);
	g_test_add_func("/modalias/device-survives-formatting", test_device_survives_formatting);
	g_test_add_func("/modalias/trace-of-a-log", test_trace_of_a_log);
	g_test_add_func("/modalias/wording-of-each-version", test_wording_of_each_version);
	g_test_add_func("/modalias/trace-of-any-log", test_trace_of_any_log);
	return g_test_run();
}
