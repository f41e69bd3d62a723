// SPDX-License-Identifier: GPL-2.0
/* A module's symbols, by name and by address, and its place in the kernel's reports. */
#include "loader.h"

LOADER_NEEDS("KALLSYMS");

#define DATA_TOO .config = "KALLSYMS_ALL"

/* Returns the modules' lines of /proc/kallsyms. The file is slow to read, so call this once. */
static const char *module_symbols(void)
{
	const char *all = file_read("/proc/kallsyms", NULL);
	const char *tab = all ? strchr(all, '\t') : NULL;

	if (!tab)
		return "";
	return memrchr(all, '\n', tab - all);
}

static const char *after(const char *text, const char *piece)
{
	const char *at = strstr(text, piece);

	return at ? at + strlen(piece) : text;
}

#define EXPECT_SYMBOL(type, name, module) EXPECT_HAS(" " type " " name "\t[" module "]\n", symbols)
#define EXPECT_NO_SYMBOL(name, module) EXPECT_LACKS(" " name "\t[" module "]\n", symbols)

/* The case has one module in each state: live, in its init, not yet formed, and unloaded. */
CASE(listing, DATA_TOO)
{
	struct job *load, *unformed;
	const char *symbols;

	EXPECT_LOADS(.fixture = "probe_other", .module = "probe_other");
	LOAD(MEMORY);
	LOAD("landmarks");
	load = hold_in_init(_metadata, "provider_with_landmarks", PROVIDER, "");
	unformed = job_load(CONSUMER, "");
	ASSERT_TRUE(job_blocks(unformed));
	symbols = module_symbols();

	EXPECT_HAS(format("\n%016llx t mark_second\t", section_address(PLAIN, ".marks") + 0x20),
		   symbols);
	EXPECT_SYMBOL("t", "last_symbol", PLAIN);
	EXPECT_LACKS("[" PLAIN "]", after(symbols, " last_symbol\t[" PLAIN "]"));
	EXPECT_SYMBOL("t", "cleanup_module", PLAIN);
	EXPECT_SYMBOL("w", "weak_function", PLAIN);
	EXPECT_SYMBOL("v", "weak_object", PLAIN);
	EXPECT_NO_SYMBOL("init_module", PLAIN);
	EXPECT_NO_SYMBOL("_printk", PLAIN);
	EXPECT_NO_SYMBOL("absolute", PLAIN);
	EXPECT_NO_SYMBOL("in_unloaded_section", PLAIN);

	EXPECT_SYMBOL("d", "probe_data", MEMORY);
	EXPECT_SYMBOL("r", "probe_rodata", MEMORY);
	EXPECT_SYMBOL("b", "probe_bss", MEMORY);
	EXPECT_NO_SYMBOL("probe_init_data", MEMORY);
	EXPECT_NO_SYMBOL("probe_init_rodata", MEMORY);
	if (kernel_config("SMP")) {
		EXPECT_SYMBOL("a", "probe_percpu", MEMORY);
	}

	/* Capitals mark the exports in __ksymtab. Older kernels keep GPL-only ones elsewhere. */
	EXPECT_SYMBOL("T", "probe_export_plain", PROVIDER);
	EXPECT_SYMBOL("T", "probe_export_ns", PROVIDER);
	if (kernel_since(LINUX_WITH_EXPORT_FLAGS)) {
		EXPECT_SYMBOL("T", "probe_export_gpl", PROVIDER);
	} else {
		EXPECT_SYMBOL("t", "probe_export_gpl", PROVIDER);
	}
	EXPECT_SYMBOL("t", "probe_unexported", PROVIDER);
	EXPECT_HAS(format("\n%016llx t probe_export_plain\t", section_address(PROVIDER, ".marks")),
		   symbols);

	/* Until init ends, the module keeps its whole symbol table. */
	EXPECT_SYMBOL("t", "init_module", PROVIDER);
	EXPECT_SYMBOL("u", "_printk", PROVIDER);
	EXPECT_SYMBOL("a", "absolute", PROVIDER);
	EXPECT_SYMBOL("n", "in_debug_section", PROVIDER);
	EXPECT_SYMBOL("?", "in_unloaded_section", PROVIDER);
	EXPECT_SYMBOL("t", "last_symbol", PROVIDER);

	EXPECT_LACKS("[" CONSUMER "]", symbols);
	EXPECT_LACKS("[probe_other]", symbols);

	RELEASE(PROVIDER, load, 0);
	ASSERT_RET(0, job_result(unformed));
	UNLOAD(CONSUMER);
	UNLOAD(PROVIDER);
	UNLOAD(PLAIN);
	UNLOAD(MEMORY);
}

#define DESCRIBE(address) watch_text(PROBE_DESCRIBE, address)

/* The address at @offset in the section .marks must print as @symbol with %pS. */
struct description {
	size_t offset;
	const char *symbol;
};

#define DESCRIBES(name, ...)                                                                \
	WATCHED(name)                                                                       \
	{                                                                                   \
		const struct description expected = { __VA_ARGS__ };                        \
                                                                                            \
		LOAD("landmarks");                                                          \
		EXPECT_STREQ(format("%s [" PLAIN "]", expected.symbol),                     \
			     DESCRIBE(section_address(PLAIN, ".marks") + expected.offset)); \
		UNLOAD(PLAIN);                                                              \
	}

DESCRIBES(first_byte_of_a_symbol, .offset = 0, .symbol = "mark_first+0x0/0x20")
DESCRIBES(mapping_symbols_are_passed_over, .offset = 0x11, .symbol = "mark_first+0x11/0x20")
DESCRIBES(last_byte_of_a_symbol, .offset = 0x1f, .symbol = "mark_first+0x1f/0x20")
DESCRIBES(first_of_two_names, .offset = 0x20, .symbol = "mark_second+0x0/0x10")
DESCRIBES(symbols_need_not_be_in_order, .offset = 0x31, .symbol = "mark_last+0x1/0x8")

WATCHED(last_symbol_reaches_to_the_end, .config = "STRICT_MODULE_RWX")
{
	const __u64 page = getpagesize();
	__u64 last, end;

	LOAD("landmarks");
	last = section_address(PLAIN, ".marks") + 0x3c;
	end = (last + page) & ~(page - 1);
	EXPECT_STREQ(format("last_symbol+%#llx/%#llx [" PLAIN "]", end - 1 - last, end - last),
		     DESCRIBE(end - 1));

	/* A guard page follows the module's memory. */
	if (kernel_since(LINUX_WITH_MEMORY_BY_KIND)) {
		EXPECT_STREQ(format("%#llx", end), DESCRIBE(end));
	}
	UNLOAD(PLAIN);
}

WATCHED(data_is_described, DATA_TOO)
{
	LOAD("landmarks");
	EXPECT_HAS("weak_object+0x4/", DESCRIBE(section_address(PLAIN, ".objects") + 4));
	UNLOAD(PLAIN);
}

/* Older kernels measure the last data symbol against the end of the code. */
WATCHED(data_symbol_ends_within_its_memory, DATA_TOO, .since = LINUX_WITH_SYMBOLS_BOUNDED_BY_KIND)
{
	long long size;

	LOAD("landmarks");
	size = strtoll(after(DESCRIBE(section_address(PLAIN, ".objects")), "weak_object+0x0/"),
		       NULL, 16);
	EXPECT_LE(8, size);
	EXPECT_GE(number_in(module_attr(PLAIN, "coresize")), size);
	UNLOAD(PLAIN);
}

/* On arm64 a module starts with its veneers, which have no symbol. */
WATCHED(first_byte_of_the_module_is_described, .arch = "x86_64")
{
	LOAD(PLAIN);
	EXPECT_HAS("+0x0/", DESCRIBE(number_in(proc_field(PLAIN, 5))));
	EXPECT_HAS("+0x0/", DESCRIBE(number_in(proc_field("probe_watch", 5))));
	UNLOAD(PLAIN);
}

WATCHED(each_module_owns_its_addresses)
{
	static const char *const modules[] = { PLAIN, "probe_other", "probe_plai", "probe_plain2" };

	for (size_t i = 0; i < ARRAY_LENGTH(modules); i++)
		LOAD(modules[i]);
	for (size_t i = 0; i < ARRAY_LENGTH(modules); i++) {
		__u64 address = section_address(modules[i], ".exit.text") + 16;

		EXPECT_HAS(format(" [%s]", modules[i]), DESCRIBE(address));
		UNLOAD(modules[i]);
		EXPECT_STREQ(format("%#llx", address), DESCRIBE(address));
	}
}

WATCHED(init_code_is_described_until_it_has_run)
{
	struct job *load = HOLD_IN_INIT(PLAIN, "");
	__u64 address = section_address(PLAIN, ".init.text") + 16;

	EXPECT_HAS(" [" PLAIN "]", DESCRIBE(address));
	RELEASE(PLAIN, load, 0);
	EXPECT_STREQ(format("%#llx", address), DESCRIBE(address));
	UNLOAD(PLAIN);
}

CASE(sleeping_task_is_traced_through_the_module, .config = "STACKTRACE")
{
	static const char *const frames[] = {
		"probe_gate", "[" PLAIN "]", "init", "[" PLAIN "]", "do_one_initcall", NULL,
	};
	const char *stack;
	struct job *load;

	LOAD("probe_other");
	load = HOLD_IN_INIT(PLAIN, "");
	LOAD("probe_plai");
	ASSERT_TRUE(job_blocks_in(load, "probe_gate"));
	stack = job_proc(load, "stack");

	/* The frames are the gate, the init function under either of its names, and the loader. */
	EXPECT_EQ(NULL, text_out_of_order(stack, frames)) TH_LOG("The stack is %s", stack);
	RELEASE(PLAIN, load, 0);
	UNLOAD(PLAIN);
	UNLOAD("probe_plai");
	UNLOAD("probe_other");
}

#define EXPECT_WARNING(piece)                         \
	do {                                          \
		EXPECT_PARAM("1", MEMORY, "warning"); \
		EXPECT_LOG(piece);                    \
		klog_mark();                          \
	} while (0)

static void check_untainted_in_warnings(struct __test_metadata *_metadata)
{
	struct job *job = hold_in_init(_metadata, "untainted", "probe_clean", "");

	EXPECT_WARNING("Modules linked in: probe_clean(+) ");
	RELEASE("probe_clean", job, 0);
	EXPECT_WARNING("Modules linked in: probe_clean ");
	job = HOLD_IN_EXIT("probe_clean");
	EXPECT_WARNING("Modules linked in: probe_clean(-) ");
	RELEASE("probe_clean", job, 0);
	EXPECT_WARNING("[last unloaded: probe_clean]");
}

/* The warning itself needs the module's bug table: without that it would be an oops. */
CASE(warning_lists_the_modules, .config = "BUG", .warns = "warning_get")
{
	struct job *load, *unformed, *unload;

	LOAD(MEMORY);
	LOAD(PLAIN);
	EXPECT_LOADS(.fixture = "probe_other", .module = "probe_other");
	unload = HOLD_IN_EXIT(PLAIN);
	load = HOLD_IN_INIT(PROVIDER, "");
	unformed = job_load(CONSUMER, "");
	ASSERT_TRUE(job_blocks(unformed));

	EXPECT_PARAM("1", MEMORY, "warning");
	EXPECT_HAS(" [" MEMORY "]", log_about("WARNING: "));
	EXPECT_LOG("Modules linked in: " PROVIDER "(%s+) " PLAIN "(%s-) " MEMORY "(%s)",
		   taint_letters("OEN"), taint_letters("OEN"), taint_letters("OEN"));
	EXPECT_LOG("[last unloaded: probe_other(%s)]", taint_letters("OEN"));
	if (kernel_config("MODULE_UNLOAD_TAINT_TRACKING")) {
		EXPECT_LOG("Unloaded tainted modules: probe_other(%s):1", taint_letters("OEN"));
	}

	RELEASE(PLAIN, unload, 0);
	RELEASE(PROVIDER, load, 0);
	ASSERT_RET(0, job_result(unformed));
	UNLOAD(CONSUMER);
	UNLOAD(PROVIDER);

	if (fixture_exists("untainted"))
		check_untainted_in_warnings(_metadata);
	UNLOAD(MEMORY);
}

CASES_MAIN
