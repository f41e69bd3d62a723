// SPDX-License-Identifier: GPL-2.0
/* Staging: whatever form a module comes in, modprobe in the guest finds it and all that it needs. */
#include <sys/stat.h>

#include "scripts/lib/ko/ko.h"
#include "scripts/lib/modbuild/module.h"
#include "scripts/lib/staging/stage.h"
#include "selftests/host/lib/kbuild.h"

#define HELLO "\"$MODLAB\" run -- cat hello.ko >hello.ko && "
#define CHAIN "\"$TOP/selftests/host/data/stage/chain\""

static struct kernel *open_distro(void)
{
	return test_kernel_open(&(struct test_kernel){ .spec = "distro" });
}

static const char *source_of(const struct fileset *files, const char *name)
{
	for (guint i = 0; i < files->files->len; i++) {
		const struct fileset_file *file = files->files->pdata[i];

		if (g_str_equal(basename(file->path), name))
			return file->source;
	}
	return NULL;
}

/* busybox cannot unpack zstd, offers xz to the kernel as it is, and Debian's kmod lacks gzip. */
static void test_compressed(const void *command)
{
	g_autofree char *script = g_strdup_printf(
		HELLO
		"sed s/Goodbye/Unpackd/ hello.ko >'my hello.ko' && %s my*.ko && "
		"\"$MODLAB\" run -m my*.ko.* -- sh -c 'modprobe hello && rmmod hello && dmesg'",
		(const char *)command);
	const struct process_result *result = shell_run(script);

	assert_status(result, 0);
	assert_contains(result->out->str, "Unpackd, world");
	assert_lacks(result->out->str, "Invalid ELF");
}

static void test_chain_and_softdep(void)
{
	const struct process_result *result =
		shell_run("\"$MODLAB\" run -m " CHAIN
			  " -- sh -c 'modprobe top && modprobe usbhid && dmesg && lsmod'");

	assert_status(result, 0);
	assert_contains(result->out->str, "the chain is 3 deep");
	assert_contains(result->out->str, "usb_common");
}

static void test_copy_of_a_demo_module(void)
{
	assert_status(shell_run(HELLO "cp hello.ko renamed.ko && "
				      "\"$MODLAB\" run -m hello.ko -- modprobe hello && "
				      "\"$MODLAB\" run -m renamed.ko -- insmod renamed.ko"),
		      0);
}

static void test_rivals_are_refused(void)
{
	const struct process_result *result =
		shell_run(HELLO "sed s/Goodbye/Another/ hello.ko >other.ko && "
				"\"$MODLAB\" run -m hello.ko -m other.ko -- true");

	assert_status(result, 2);
	assert_contains(result->err->str, "are both module hello");
}

static void test_incomplete_index_is_noticed(void)
{
	const struct process_result *result;

	chmod(scratch_file("bin/depmod", "#!/bin/sh\n: >\"$4/lib/modules/$5/modules.dep\"\n"),
	      0755);
	result = shell_run(HELLO "sed -i s/Goodbye/NoIndex/ hello.ko && "
				 "PATH=$PWD/bin:$PATH \"$MODLAB\" run -m hello.ko -- true");
	assert_status(result, 125);
	assert_contains(result->err->str, "out of its index");
}

static void test_only_our_own_modules_are_stripped(void)
{
	g_autoptr(kernel) target = open_distro();
	g_autoptr(built_modules) demo = modbuild_lab_set(target, "demo", NULL);
	const char *const *one = ARGV(demo->files->pdata[0]);
	g_autoptr(fileset) ours = fileset_new(), users = fileset_new();
	g_autoptr(ko_file) original = ko_open(one[0], NULL), stripped = NULL, kept = NULL;

	g_assert_true(staging_add_modules(target, &(struct stage_request){ .lab_files = one }, NULL,
					  ours, NULL));
	g_assert_true(staging_add_modules(target, &(struct stage_request){ .user_files = one },
					  NULL, users, NULL));
	stripped = ko_open(source_of(ours, basename(one[0])), NULL);
	kept = ko_open(source_of(users, basename(one[0])), NULL);
	g_assert_nonnull(ko_section(original, ".debug_info"));
	g_assert_null(ko_section(stripped, ".debug_info"));
	g_assert_true(g_bytes_equal(original->image, kept->image));
	g_assert_nonnull(source_of(ours, "modules.builtin.modinfo"));
}

static void test_kernel_with_zstd_modules(void)
{
	g_autoptr(kernel) distro = open_distro();
	g_autoptr(built_modules) hid = modbuild_module(distro, "hid", NULL, NULL);
	g_autoptr(built_modules) generic = modbuild_module(distro, "hid_generic", NULL, NULL);
	g_autofree char *script = g_strdup_printf(
		"mkdir -p lib/modules/1.0/kernel && cd lib/modules/1.0/kernel && "
		"xz -dcf '%s' | zstd -qo hid.ko.zst && xz -dcf '%s' | zstd -qo hid-generic.ko.zst && "
		"PATH=$PATH:/sbin:/usr/sbin depmod -b ../../../.. 1.0",
		(char *)hid->files->pdata[0], (char *)generic->files->pdata[0]);
	const struct stage_request request = { .kernel_names = ARGV("hid-generic") };
	g_autoptr(GPtrArray) order = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(fileset) files = fileset_new();
	g_autoptr(ko_file) staged = NULL;
	struct kernel packed = *distro;

	assert_status(shell_run(script), 0);
	packed.modules_dir = (char *)scratch_path("lib/modules/1.0");
	g_assert_true(staging_add_modules(&packed, &request, NULL, files, NULL));
	staged = ko_open(source_of(files, "hid.ko"), NULL);
	g_assert_true(staged->is_elf && !staged->compression);
	g_assert_true(staging_load_order(&packed, files, ARGV("hid_generic"), order, NULL));
	g_assert_cmpuint(order->len, ==, 2);
	g_assert_cmpstr(basename(order->pdata[0]), ==, "hid.ko");
}

static void test_unknown_kernel_module(void)
{
	const struct stage_request request = { .kernel_names = ARGV("8250", "no_such_thing") };
	g_autoptr(kernel) target = open_distro();
	g_autoptr(fileset) files = fileset_new();
	g_autoptr(GError) error = NULL;

	g_assert_false(staging_add_modules(target, &request, NULL, files, &error));
	assert_contains(error->message, "has no module no_such_thing");
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_data_func("/stage/gzip", "gzip", test_compressed);
	g_test_add_data_func("/stage/xz", "xz", test_compressed);
	g_test_add_data_func("/stage/zstd", "zstd", test_compressed);
	g_test_add_func("/stage/chain-and-softdep", test_chain_and_softdep);
	g_test_add_func("/stage/copy-of-a-demo-module", test_copy_of_a_demo_module);
	g_test_add_func("/stage/rivals-are-refused", test_rivals_are_refused);
	g_test_add_func("/stage/incomplete-index-is-noticed", test_incomplete_index_is_noticed);
	g_test_add_func("/stage/only-ours-are-stripped", test_only_our_own_modules_are_stripped);
	g_test_add_func("/stage/kernel-with-zstd-modules", test_kernel_with_zstd_modules);
	g_test_add_func("/stage/unknown-kernel-module", test_unknown_kernel_module);
	return g_test_run();
}
