// SPDX-License-Identifier: GPL-2.0
/* What sysfs and procfs show of a module, and to whom. */
#include <linux/capability.h>
#include <sys/stat.h>

#include "loader.h"

LOADER_NEEDS("");

#define FOLDER "/sys/module/" PLAIN
#define KPTR_RESTRICT "/proc/sys/kernel/kptr_restrict"
#define PERF_PARANOID "/proc/sys/kernel/perf_event_paranoid"
#define NO_ADDRESS "0x0000000000000000"
#define SECTIONS .config = "KALLSYMS"

/* Defines a case whose body runs while @fixture, a variant of probe_plain, is loaded. */
#define LOADED(name, fixture, ...)                                    \
	static void loaded_##name(struct __test_metadata *_metadata); \
	CASE(name, __VA_ARGS__)                                       \
	{                                                             \
		LOAD(fixture);                                        \
		loaded_##name(_metadata);                             \
		UNLOAD(PLAIN);                                        \
	}                                                             \
	static void loaded_##name(struct __test_metadata *_metadata)

LOADED(attribute_modes, "version_tags")
{
	static const char *const readable[] = {
		"coresize", "initsize", "initstate", "refcnt", "srcversion", "taint", "version",
	};

	for (size_t i = 0; i < ARRAY_LENGTH(readable); i++) {
		const char *path = format(FOLDER "/%s", readable[i]);

		EXPECT_EQ(0444, file_mode(path)) TH_LOG("The file is %s", path);
		EXPECT_STREQ(format("%s\n", file_text(path)), file_read(path, NULL) ?: "");
	}
	EXPECT_EQ(0200, file_mode(FOLDER "/uevent"));
	EXPECT_STREQ("", file_list(FOLDER "/holders"));
	EXPECT_STREQ("hold result word", file_list(FOLDER "/parameters"));
}

LOADED(modes_do_not_add_operations, PLAIN)
{
	ASSERT_EQ(0, chmod(FOLDER "/uevent", 0600));
	ASSERT_EQ(0, chmod(FOLDER "/refcnt", 0600));
	EXPECT_ATTR("<EIO>", PLAIN, "uevent");
	EXPECT_RET(-EIO, file_write(FOLDER "/refcnt", "1"));
}

LOADED(version_tags_are_shown, "version_tags")
{
	EXPECT_ATTR("7 and a half", PLAIN, "version");
	EXPECT_ATTR("0123ABCD", PLAIN, "srcversion");
}

LOADED(no_tags_no_version_files, "no_version_tags")
{
	EXPECT_ATTR("<ENOENT>", PLAIN, "version");
	EXPECT_ATTR("<ENOENT>", PLAIN, "srcversion");
}

CASE(imported_namespaces_are_listed, .since = LINUX_WITH_IMPORTS_IN_SYSFS)
{
	LOAD(PROVIDER);
	LOAD("namespace_third");
	EXPECT_STREQ("A\nB\nPROBE\n", file_read("/sys/module/" CONSUMER "/import_ns", NULL) ?: "");
	EXPECT_EQ(0444, file_mode("/sys/module/" CONSUMER "/import_ns"));
	EXPECT_ATTR("<ENOENT>", PROVIDER, "import_ns");
	UNLOAD(CONSUMER);
	UNLOAD(PROVIDER);
}

CASE(module_version_brings_a_source_version)
{
	LOAD("probe_params");
	EXPECT_ATTR("1.2.3", "probe_params", "version");
	EXPECT_LE(23, strspn(module_attr("probe_params", "srcversion"), "0123456789ABCDEF"));
	UNLOAD("probe_params");
}

LOADED(every_module_has_a_source_version, PLAIN, .config = "MODULE_SRCVERSION_ALL")
{
	EXPECT_LE(23, strspn(module_attr(PLAIN, "srcversion"), "0123456789ABCDEF"));
}

LOADED(name_comes_from_struct_module, "name_tag_differs")
{
	EXPECT_ATTR("live", PLAIN, "initstate");
	EXPECT_GONE("probe_tagged");
	EXPECT_RET(-EEXIST, module_load("name_tag_differs", ""));
}

LOADS(no_name_tag)

CASE(name_of_a_built_in_folder)
{
	EXPECT_REFUSAL(-EINVAL, .fixture = "printk", .module = "printk",
		       .log = "printk: module is already loaded");
	EXPECT_FALSE(module_loaded("printk"));
	EXPECT_STREQ("parameters uevent", file_list("/sys/module/printk"));
}

struct sizes {
	long long core, init, listed;
};

/* Returns the sizes that the module has during its init. */
static struct sizes measure(struct __test_metadata *_metadata, const char *fixture)
{
	struct sizes sizes;
	struct job *load;

	klog_mark();
	load = hold_in_init(_metadata, fixture, PLAIN, "");
	sizes.core = number_in(module_attr(PLAIN, "coresize"));
	sizes.init = number_in(module_attr(PLAIN, "initsize"));
	sizes.listed = number_in(proc_field(PLAIN, 1));
	RELEASE(PLAIN, load, 0);

	EXPECT_EQ(sizes.core, number_in(module_attr(PLAIN, "coresize")));
	EXPECT_EQ(sizes.core, number_in(proc_field(PLAIN, 1)));
	UNLOAD(PLAIN);
	return sizes;
}

/* The fixture adds 1, 2 and 4 units of text, read-only data and data, to both core and init. */
CASE(sizes_count_every_kind_of_section)
{
	const struct sizes less = measure(_metadata, PLAIN);
	const struct sizes more = measure(_metadata, "more_of_each_kind");
	const long long unit = 1 << 16;

	EXPECT_LT(0, less.core);
	EXPECT_EQ(less.core + less.init, less.listed);
	EXPECT_EQ(more.core + more.init, more.listed);
	EXPECT_EQ(7, (more.core - less.core) / unit);
	EXPECT_EQ(7, (more.init - less.init) / unit);
}

LOADED(sizes_are_whole_pages, PLAIN, .config = "STRICT_MODULE_RWX")
{
	EXPECT_EQ(0, number_in(module_attr(PLAIN, "coresize")) % getpagesize());
}

LOADED(loaded_sections_are_listed, "aligned_sections", SECTIONS)
{
	const char *names = format(" %s ", file_list(FOLDER "/sections"));

	EXPECT_HAS(" .byte ", names);
	EXPECT_HAS(" .ini ", names);
	EXPECT_HAS(" .init.text ", names);
	EXPECT_HAS(" .symtab ", names);
	EXPECT_HAS(" .gnu.linkonce.this_module ", names);
	EXPECT_LACKS(" .empty ", names);
	EXPECT_LACKS(" .unloaded ", names);
	EXPECT_LACKS(" .modinfo ", names);
	EXPECT_LACKS(" __versions ", names);
	EXPECT_LACKS(" .rela", names);
}

LOADED(first_and_last_sections_are_listed, "twin_sections_one_empty", SECTIONS)
{
	EXPECT_TRUE(file_exists(FOLDER "/sections/.spare"));
	UNLOAD(PLAIN);
	LOAD("large_bss");
	EXPECT_TRUE(file_exists(FOLDER "/sections/.spare"));
}

LOADED(per_cpu_section_is_not_listed, "per_cpu", .config = "KALLSYMS SMP", .guest_only = true)
{
	EXPECT_LACKS("percpu", file_list(FOLDER "/sections"));
}

CASE(build_only_sections_are_not_listed, SECTIONS)
{
	LOAD(PROVIDER);
	EXPECT_HAS("__ksymtab_strings", file_list("/sys/module/" PROVIDER "/sections"));
	EXPECT_LACKS(".export_symbol", file_list("/sys/module/" PROVIDER "/sections"));
	UNLOAD(PROVIDER);
}

LOADED(section_file_holds_an_address, PLAIN, SECTIONS)
{
	const char *path = FOLDER "/sections/.probe_word";
	struct stat status;

	EXPECT_STREQ(format("0x%016llx\n", section_address(PLAIN, ".probe_word")),
		     file_read(path, NULL) ?: "");
	EXPECT_EQ(0400, file_mode(path));
	ASSERT_EQ(0, stat(path, &status));
	EXPECT_EQ(strlen(NO_ADDRESS "\n"), status.st_size);
}

LOADED(section_file_is_read_at_once, PLAIN, SECTIONS)
{
	int fd = open(FOLDER "/sections/.probe_word", O_RDONLY);
	char text[] = "........";

	EXPECT_EQ(2, read(fd, text, 2));
	EXPECT_STREQ("0x......", text);
	EXPECT_RET(-EINVAL, call_result(read(fd, text, 2)));
	EXPECT_RET(-EINVAL, call_result(pread(fd, text, 2, 1)));
	close(fd);
}

LOADED(notes_are_the_files_bytes, "last_note", SECTIONS)
{
	size_t file_size, size = 0;
	const char *file = module_read("last_note", &file_size);
	const char *note = file_read(FOLDER "/notes/.note.gnu.build-id", &size);

	ASSERT_NE(NULL, note);
	EXPECT_STREQ("GNU", note + 3 * sizeof(__u32));
	EXPECT_EQ(3 * sizeof(__u32) + sizeof("GNU") + ((const __u32 *)note)[1], size);
	EXPECT_NE(NULL, memmem(file, file_size, note, size));
	EXPECT_EQ(0444, file_mode(FOLDER "/notes/.note.gnu.build-id"));

	EXPECT_HAS(".note.Linux", file_list(FOLDER "/notes"));
	EXPECT_HAS(".note.last", file_list(FOLDER "/notes"));
	EXPECT_LACKS(".note.empty", file_list(FOLDER "/notes"));
	EXPECT_LACKS(".text", file_list(FOLDER "/notes"));
}

LOADED(no_notes_no_folder, "no_notes", SECTIONS)
{
	EXPECT_FALSE(file_exists(FOLDER "/notes"));
}

LOADED(uevent_is_replayed, PLAIN, .config = "NET")
{
	uevents_listen();
	EXPECT_EQ(4, write(open(FOLDER "/uevent", O_WRONLY), "add\n", 4));
	EXPECT_RET(0, file_write(FOLDER "/uevent", "change"));
	EXPECT_RET(-EINVAL, file_write(FOLDER "/uevent", "nonsense"));
	EXPECT_STREQ("add@/module/" PLAIN "\nchange@/module/" PLAIN "\n", uevents_about(PLAIN));
	EXPECT_LOG("synth uevent: /module/" PLAIN);
}

CASE(driver_and_module_are_linked)
{
	LOAD_WITH("probe_busy", "driver");
	EXPECT_STREQ("platform:probe_driver", file_list("/sys/module/probe_busy/drivers"));
	EXPECT_STREQ("probe_busy", file_link_name("/sys/bus/platform/drivers/probe_driver/module"));
	UNLOAD("probe_busy");
}

LOADED(proc_line, PLAIN)
{
	EXPECT_STREQ(format(PLAIN " %s 0 - Live 0x%016llx (%s)", module_attr(PLAIN, "coresize"),
			    number_in(proc_field(PLAIN, 5)), taint_letters(USUAL_TAINT)),
		     module_line(PLAIN));
	EXPECT_EQ(0444, file_mode("/proc/modules"));
}

LOADED(proc_address_is_that_of_the_code, PLAIN, SECTIONS)
{
	const __u64 base = number_in(proc_field(PLAIN, 5));

	EXPECT_EQ(0, base % getpagesize());
	EXPECT_GT(getpagesize(), section_address(PLAIN, ".exit.text") - base);
}

LOADED(proc_lists_the_newest_first, PLAIN)
{
	LOAD("probe_other");
	EXPECT_HAS(format("%s\n%s\n", module_line("probe_other"), module_line(PLAIN)),
		   file_read("/proc/modules", NULL));
	UNLOAD("probe_other");
}

#define HIDING .config = "KALLSYMS", .restores = KPTR_RESTRICT
#define NO_SYSLOG (~(1ULL << CAP_SYSLOG))

static const char *text_of(int fd)
{
	char text[4096] = "";

	if (read(fd, text, sizeof(text) - 1) < 0)
		case_broken("cannot read an open file: %m");
	close(fd);
	return format("%.*s", (int)strcspn(text, "\n"), text);
}

/* Opens the files that hold addresses with one set of capabilities, and reads with another. */
static void check_addresses(struct __test_metadata *_metadata, __u64 opener, __u64 reader,
			    bool hidden)
{
	int section, modules;

	use_capabilities(opener);
	section = open(FOLDER "/sections/.probe_word", O_RDONLY);
	modules = open("/proc/modules", O_RDONLY);
	use_capabilities(reader);
	EXPECT_EQ(hidden, !strcmp(NO_ADDRESS, text_of(section)));
	EXPECT_EQ(hidden, !!strstr(text_of(modules), NO_ADDRESS));
	use_capabilities(ALL_CAPABILITIES);
}

LOADED(addresses_need_the_syslog_capability, PLAIN, HIDING)
{
	ASSERT_RET(0, file_write(KPTR_RESTRICT, "1"));
	check_addresses(_metadata, NO_SYSLOG, NO_SYSLOG, true);
	check_addresses(_metadata, ~NO_SYSLOG, ~NO_SYSLOG, false);
}

LOADED(addresses_go_by_the_opener, PLAIN, HIDING)
{
	ASSERT_RET(0, file_write(KPTR_RESTRICT, "1"));
	check_addresses(_metadata, NO_SYSLOG, ALL_CAPABILITIES, true);
	check_addresses(_metadata, ALL_CAPABILITIES, NO_SYSLOG, false);
}

LOADED(addresses_can_be_hidden_from_all, PLAIN, HIDING)
{
	ASSERT_RET(0, file_write(KPTR_RESTRICT, "2"));
	check_addresses(_metadata, ALL_CAPABILITIES, ALL_CAPABILITIES, true);
}

LOADED(addresses_can_be_opened_to_profilers, PLAIN, .config = "KALLSYMS PERF_EVENTS",
       .restores = KPTR_RESTRICT " " PERF_PARANOID)
{
	ASSERT_RET(0, file_write(KPTR_RESTRICT, "0"));
	ASSERT_RET(0, file_write(PERF_PARANOID, "2"));
	check_addresses(_metadata, NO_SYSLOG, NO_SYSLOG, true);
	ASSERT_RET(0, file_write(PERF_PARANOID, "1"));
	check_addresses(_metadata, NO_SYSLOG, NO_SYSLOG, false);
}

CASE(built_in_parameters_have_folders)
{
	EXPECT_EQ(0644, file_mode("/sys/module/module/parameters/async_probe"));
	EXPECT_PARAM("N", "module", "async_probe");
	EXPECT_EQ(0200, file_mode("/sys/module/module/uevent"));
	EXPECT_EQ(0644, file_mode("/sys/module/printk/parameters/ignore_loglevel"));
	EXPECT_EQ(0644, file_mode("/sys/module/printk/parameters/time"));

	/* Parameters that belong to no module are listed under "kernel". */
	EXPECT_EQ(0400, file_mode("/sys/module/kernel/parameters/module_blacklist"));
	EXPECT_STREQ(file_text("/proc/sys/kernel/panic"), module_param_text("kernel", "panic"));
	EXPECT_PARAM("<ENOENT>", "kernel", "nomodule");
}

CASE(built_in_parameter_can_be_written, .restores = "/sys/module/module/parameters/async_probe")
{
	EXPECT_RET(0, module_param_write("module", "async_probe", "1"));
	EXPECT_RET(-EINVAL, module_param_write("module", "async_probe", "x"));
	EXPECT_PARAM("Y", "module", "async_probe");
}

CASE(built_in_version_has_a_file, .config = "TCP_CONG_CUBIC=y")
{
	EXPECT_LT(0, strtod(module_attr("tcp_cubic", "version"), NULL));
	EXPECT_STREQ("parameters uevent version", file_list("/sys/module/tcp_cubic"));
}

CASES_MAIN
