// SPDX-License-Identifier: GPL-2.0
/* Parameters: each type's values, the syntax of the argument string, and the files in sysfs. */
#include <sys/stat.h>

#include "loader.h"

LOADER_NEEDS("");

#define FILE_OF(param) "/sys/module/" PARAMS "/parameters/" param

#define SET(param, value) module_param_write(PARAMS, param, value)
#define EXPECT_VALUE(expected, param) EXPECT_PARAM(expected, PARAMS, param)
#define EXPECT_BAD(error, ...) \
	EXPECT_REFUSED(error, .fixture = PARAMS, .module = PARAMS, __VA_ARGS__)

/* A case whose body runs while the module is loaded with @arguments. */
#define GIVEN(name, arguments, ...)                                  \
	static void given_##name(struct __test_metadata *_metadata); \
	CASE(name, __VA_ARGS__)                                      \
	{                                                            \
		LOAD_WITH(PARAMS, arguments);                        \
		given_##name(_metadata);                             \
		UNLOAD(PARAMS);                                      \
	}                                                            \
	static void given_##name(struct __test_metadata *_metadata)

/* The fields of SHOWS(), REJECTS() and IGNORED(). */
struct param_case {
	const char *arguments; /* the module is loaded with these */
	const char *param;
	const char *value;
	int result;
};

/* Defines a case in which .param reads as .value after a load with .arguments. */
#define SHOWS(name, ...)                                            \
	CASE(name)                                                  \
	{                                                           \
		const struct param_case expected = { __VA_ARGS__ }; \
                                                                    \
		LOAD_WITH(PARAMS, expected.arguments);              \
		EXPECT_VALUE(expected.value, expected.param);       \
		EXPECT_NO_LOG("parameter");                         \
		UNLOAD(PARAMS);                                     \
	}

/* The value must be refused both at load time and through sysfs, where the old value stays. */
static void check_rejected(struct __test_metadata *_metadata, const char *param, const char *value,
			   int error)
{
	const char *old;

	EXPECT_REFUSAL(error, .fixture = PARAMS, .module = PARAMS,
		       .params = format("%s=%s", param, value),
		       .log = format("' %s for parameter `%s'\n",
				     error == -ENOSPC ? "too large" : "invalid", param));
	EXPECT_GONE(PARAMS);

	LOAD(PARAMS);
	old = module_param_text(PARAMS, param);
	EXPECT_RET(error, SET(param, *value ? value : "\n"));
	EXPECT_VALUE(old, param);
	EXPECT_EQ(1, klog_count(" for parameter "));
	UNLOAD(PARAMS);
}

#define REJECTS(name, ...)                                                   \
	CASE(name)                                                           \
	{                                                                    \
		const struct param_case bad = { __VA_ARGS__ };               \
                                                                             \
		check_rejected(_metadata, bad.param, bad.value, bad.result); \
	}

/* The limits of an integer type, and the nearest values outside them. */
struct integer_limits {
	bool is_signed;
	const char *below, *lowest, *highest, *above;
};

static void check_limits(struct __test_metadata *_metadata, const char *param,
			 struct integer_limits limits)
{
	LOAD_WITH(PARAMS, format("%s=%s", param, limits.highest));
	EXPECT_VALUE(limits.highest, param);
	EXPECT_RET(0, SET(param, format("%s\n", limits.lowest)));
	EXPECT_VALUE(limits.lowest, param);
	EXPECT_RET(limits.is_signed ? -ERANGE : -EINVAL, SET(param, limits.below));
	EXPECT_RET(0, SET(param, "0x10"));
	EXPECT_EQ(16, number_in(module_param_text(PARAMS, param)));
	UNLOAD(PARAMS);
}

#define INTEGER(type, ...)                                                                 \
	static const struct integer_limits limits_of_##type = { __VA_ARGS__ };             \
	CASE(type##_limits)                                                                \
	{                                                                                  \
		check_limits(_metadata, #type "_value", limits_of_##type);                 \
	}                                                                                  \
	REJECTS(type##_too_high, .param = #type "_value", .value = limits_of_##type.above, \
		.result = -ERANGE)

INTEGER(byte, .below = "-1", .lowest = "0", .highest = "255", .above = "256")
INTEGER(ushort, .below = "-1", .lowest = "0", .highest = "65535", .above = "65536")
INTEGER(uint, .below = "-1", .lowest = "0", .highest = "4294967295", .above = "4294967296")
INTEGER(ulong, .below = "-1", .lowest = "0", .highest = "18446744073709551615",
	.above = "18446744073709551616")
INTEGER(ullong, .below = "-1", .lowest = "0", .highest = "18446744073709551615",
	.above = "18446744073709551616")
INTEGER(short, .is_signed = true, .below = "-32769", .lowest = "-32768", .highest = "32767",
	.above = "32768")
INTEGER(int, .is_signed = true, .below = "-2147483649", .lowest = "-2147483648",
	.highest = "2147483647", .above = "2147483648")
INTEGER(long, .is_signed = true, .below = "-9223372036854775809", .lowest = "-9223372036854775808",
	.highest = "9223372036854775807", .above = "9223372036854775808")
INTEGER(hexint, .below = "-1", .lowest = "0x000001", .highest = "0xffffffff",
	.above = "0x100000000")

SHOWS(hexint_takes_decimal, .arguments = "hexint_value=16", .param = "hexint_value",
      .value = "0x000010")
SHOWS(octal, .arguments = "int_value=010", .param = "int_value", .value = "8")
SHOWS(plus_sign, .arguments = "uint_value=+5", .param = "uint_value", .value = "5")
REJECTS(letters, .param = "int_value", .value = "abc", .result = -EINVAL)
REJECTS(trailing_letter, .param = "int_value", .value = "12x", .result = -EINVAL)
REJECTS(empty_number, .param = "int_value", .value = "", .result = -EINVAL)
REJECTS(negative_unsigned, .param = "uint_value", .value = "-1", .result = -EINVAL)

GIVEN(values_end_in_one_newline, "charp_value=a string=b array=1,2")
{
	EXPECT_STREQ("0\n", file_read(FILE_OF("int_value"), NULL));
	EXPECT_STREQ("N\n", file_read(FILE_OF("bool_value"), NULL));
	EXPECT_STREQ("Y\n", file_read(FILE_OF("invbool_value"), NULL));
	EXPECT_STREQ("a\n", file_read(FILE_OF("charp_value"), NULL));
	EXPECT_STREQ("b\n", file_read(FILE_OF("string"), NULL));
	EXPECT_STREQ("1,2\n", file_read(FILE_OF("array"), NULL));
}

GIVEN(write_is_taken_whole, "")
{
	EXPECT_EQ(4, write(open(FILE_OF("int_value"), O_WRONLY), "123\n", 4));
	EXPECT_VALUE("123", "int_value");
}

GIVEN(ranged_limits, "ranged=10")
{
	EXPECT_VALUE("10", "ranged");
	EXPECT_RET(0, SET("ranged", "0x14"));
	EXPECT_VALUE("20", "ranged");
}

REJECTS(ranged_too_low, .param = "ranged", .value = "9", .result = -EINVAL)
REJECTS(ranged_too_high, .param = "ranged", .value = "21", .result = -EINVAL)
REJECTS(ranged_overflows, .param = "ranged", .value = "4294967311", .result = -ERANGE)

GIVEN(bool_spellings, "")
{
	static const char *const pairs[][2] = {
		{ "y", "n" },	{ "Y", "N" }, { "1", "0" },	   { "on", "of" },
		{ "ON", "OF" }, { "t", "f" }, { "True", "False" }, { "yellow", "nine" },
	};

	for (size_t i = 0; i < ARRAY_LENGTH(pairs); i++) {
		EXPECT_RET(0, SET("bool_value", pairs[i][0]));
		EXPECT_VALUE("Y", "bool_value");
		EXPECT_RET(0, SET("bool_value", pairs[i][1]));
		EXPECT_VALUE("N", "bool_value");
	}
}

GIVEN(bool_may_be_enabled, "bool_value=enable", .since = LINUX_WITH_BOOLEAN_ENABLE_DISABLE)
{
	EXPECT_VALUE("Y", "bool_value");
	EXPECT_RET(0, SET("bool_value", "disable"));
	EXPECT_VALUE("N", "bool_value");
	EXPECT_RET(0, SET("bool_value", "E"));
	EXPECT_VALUE("Y", "bool_value");
	EXPECT_RET(0, SET("bool_value", "D"));
	EXPECT_VALUE("N", "bool_value");
}

REJECTS(bool_digit, .param = "bool_value", .value = "2", .result = -EINVAL)
REJECTS(bool_empty, .param = "bool_value", .value = "", .result = -EINVAL)
REJECTS(enable_only_nonsense, .param = "bool_enable_only_value", .value = "x", .result = -EINVAL)

GIVEN(invbool_stores_the_opposite, "invbool_value=N")
{
	EXPECT_VALUE("N", "invbool_value");
	EXPECT_VALUE("Y", "invbool_stored");
	for (int i = 0; i < 2; i++) {
		EXPECT_RET(0, SET("invbool_value", i ? "Y" : "N"));
		EXPECT_RET(-EINVAL, SET("invbool_value", "x"));
		EXPECT_VALUE(i ? "N" : "Y", "invbool_stored");
	}
}

GIVEN(bint_reads_as_a_number, "bint_value=y")
{
	EXPECT_RET(-EINVAL, SET("bint_value", "2"));
	EXPECT_VALUE("1", "bint_value");
	EXPECT_RET(0, SET("bint_value", "n"));
	EXPECT_RET(-EINVAL, SET("bint_value", "2"));
	EXPECT_VALUE("0", "bint_value");
}

GIVEN(enable_only_goes_one_way, "bool_enable_only_value=N")
{
	EXPECT_VALUE("N", "bool_enable_only_value");
	EXPECT_RET(0, SET("bool_enable_only_value", "Y"));
	EXPECT_RET(0, SET("bool_enable_only_value", "Y"));
	EXPECT_RET(-EROFS, SET("bool_enable_only_value", "N"));
	EXPECT_VALUE("Y", "bool_enable_only_value");
}

CASE(enable_only_goes_one_way_at_loading)
{
	EXPECT_BAD(-EROFS, .params = "bool_enable_only_value=Y bool_enable_only_value=N",
		   .log = PARAMS ": `N' invalid for parameter `bool_enable_only_value'");
}

SHOWS(bare_bool, .arguments = "bool_value", .param = "bool_value", .value = "Y")
SHOWS(bare_bint, .arguments = "bint_value", .param = "bint_value", .value = "1")
SHOWS(bare_enable_only, .arguments = "bool_enable_only_value", .param = "bool_enable_only_value",
      .value = "Y")

#define NEEDS_VALUE(param)                                                           \
	CASE(bare_##param)                                                           \
	{                                                                            \
		EXPECT_BAD(-EINVAL, .params = #param,                                \
			   .log = PARAMS ": `' invalid for parameter `" #param "'"); \
	}

NEEDS_VALUE(int_value)
NEEDS_VALUE(invbool_value)
NEEDS_VALUE(charp_value)
NEEDS_VALUE(string)
NEEDS_VALUE(array)
NEEDS_VALUE(ranged)

static const char *zeros(int count)
{
	return format("%0*d", count, 0);
}

SHOWS(charp_unset, .arguments = "", .param = "charp_value", .value = "(null)")
SHOWS(charp_empty, .arguments = "charp_value=", .param = "charp_value", .value = "")
SHOWS(charp_longest, .arguments = format("charp_value=%s", zeros(1024)), .param = "charp_value",
      .value = zeros(1024))

CASE(charp_too_long)
{
	EXPECT_BAD(-ENOSPC, .params = format("charp_value=%s", zeros(1025)),
		   .log = "charp_value: string parameter too long");
}

GIVEN(charp_is_copied, "charp_value=longer_than_the_next")
{
	EXPECT_RET(0, SET("charp_value", "echoed\n"));
	EXPECT_RET(0, SET("string", "other"));
	EXPECT_VALUE("echoed\n", "charp_value");
	EXPECT_RET(-ENOSPC, SET("charp_value", zeros(1025)));
	EXPECT_VALUE("echoed\n", "charp_value");
}

/* A missing NUL in the copy shows only in memory that has held a longer string. */
GIVEN(charp_is_terminated, "")
{
	for (int length = 15; length > 0; length--) {
		EXPECT_RET(0, SET("charp_value", zeros(length)));
		EXPECT_VALUE(zeros(length), "charp_value");
	}
}

GIVEN(string_longest, "string=1234567")
{
	EXPECT_VALUE("1234567", "string");
	EXPECT_RET(-ENOSPC, SET("string", "1234567\n"));
	EXPECT_LOG("string: string doesn't fit in 7 chars.");
	EXPECT_RET(0, SET("string", "ab\n"));
	EXPECT_VALUE("ab\n", "string");
}

REJECTS(string_too_long, .param = "string", .value = "12345678", .result = -ENOSPC)

GIVEN(array_unset, "")
{
	EXPECT_STREQ("", file_read(FILE_OF("array"), NULL));
	EXPECT_VALUE("0", "array_count");
	EXPECT_VALUE("0,0,0", "array_stored");
}

GIVEN(array_full_then_shorter, "array=1,-2,0x3")
{
	EXPECT_VALUE("1,-2,3", "array");
	EXPECT_VALUE("3", "array_count");
	EXPECT_RET(0, SET("array", "4\n"));
	EXPECT_VALUE("4", "array");
	EXPECT_VALUE("1", "array_count");
	EXPECT_VALUE("4,-2,3", "array_stored");
}

SHOWS(array_without_count, .arguments = "array_stored=7,8", .param = "array_stored",
      .value = "7,8,0")
SHOWS(array_of_strings, .arguments = "words=one,,three", .param = "words", .value = "one,,three")

CASE(array_too_long)
{
	EXPECT_BAD(-EINVAL, .params = "array=1,2,3,4", .log = "array: can only take 3 arguments");
}

CASE(array_with_trailing_comma)
{
	EXPECT_BAD(-EINVAL, .params = "array=1,", .log = "invalid for parameter `array'");
}

CASE(array_passes_on_an_elements_error)
{
	EXPECT_BAD(-ERANGE, .params = "array=1,2147483648");
}

GIVEN(array_keeps_what_a_failed_write_parsed, "array=1,2,3")
{
	EXPECT_RET(-EINVAL, SET("array", "4,x,6"));
	EXPECT_VALUE("4", "array");
	EXPECT_VALUE("4,2,3", "array_stored");
	EXPECT_RET(-EINVAL, SET("array", "7,8,9,10"));
	EXPECT_VALUE("7,8,9", "array");
}

/* Defines a case in which the kernel ignores the unknown .param, and goes on parsing. */
#define IGNORED(name, ...)                                                            \
	CASE(name)                                                                    \
	{                                                                             \
		const struct param_case unknown = { __VA_ARGS__ };                    \
                                                                                      \
		LOAD_WITH(PARAMS, format("%s uint_value=2", unknown.arguments));      \
		EXPECT_LOG(PARAMS ": unknown parameter '%s' ignored", unknown.param); \
		EXPECT_VALUE("0", "int_value");                                       \
		EXPECT_VALUE("2", "uint_value");                                      \
		UNLOAD(PARAMS);                                                       \
	}

IGNORED(unknown_name, .arguments = "absent=1", .param = "absent")
IGNORED(unknown_bare_name, .arguments = "absent", .param = "absent")
IGNORED(name_too_short, .arguments = "int_valu=1", .param = "int_valu")
IGNORED(name_too_long, .arguments = "int_value2=1", .param = "int_value2")
IGNORED(name_differs_first, .arguments = "jnt_value=1", .param = "jnt_value")
IGNORED(name_in_capitals, .arguments = "INT_VALUE=1", .param = "INT_VALUE")
IGNORED(name_like_async_probe, .arguments = "async_probe2=1", .param = "async_probe2")
IGNORED(one_dash, .arguments = "-", .param = "-")
IGNORED(three_dashes, .arguments = "---", .param = "---")
IGNORED(dashes_with_a_value, .arguments = "--=1", .param = "--")

SHOWS(dash_for_underscore, .arguments = "int-value=5", .param = "int_value", .value = "5")
SHOWS(dash_in_a_value_stays, .arguments = "charp_value=a-b=c", .param = "charp_value",
      .value = "a-b=c")
SHOWS(quoted_value, .arguments = "charp_value=\"a -- b\" int_value=1", .param = "charp_value",
      .value = "a -- b")
SHOWS(quoted_argument, .arguments = "\"charp_value=a b\"", .param = "charp_value", .value = "a b")
SHOWS(spaces_of_any_kind, .arguments = " \t uint_value=1\n\tint_value=5  ", .param = "int_value",
      .value = "5")
SHOWS(nothing_but_spaces, .arguments = "  ", .param = "int_value", .value = "0")
SHOWS(async_probe_is_known, .arguments = "async_probe async_probe=0 int_value=5",
      .param = "int_value", .value = "5")
SHOWS(lowest_level, .arguments = "level_first=5", .param = "level_first", .value = "5")
SHOWS(highest_level, .arguments = "level_last=5", .param = "level_last", .value = "5")

GIVEN(dashes_end_the_arguments, "int_value=1 -- int_value=2 uint_value=x")
{
	EXPECT_LOG(PARAMS ": parameters 'int_value=2 uint_value=x' after `--' ignored");
	EXPECT_VALUE("1", "int_value");
}

CASE(dashes_do_not_excuse_an_error)
{
	EXPECT_BAD(-EINVAL, .params = "int_value=x -- rest");
}

CASE(good_value_does_not_excuse_an_error)
{
	EXPECT_BAD(-EINVAL, .params = "int_value=x int_value=1 absent");
}

CASE(last_error_counts)
{
	EXPECT_REFUSAL(-ERANGE, .fixture = PARAMS, .module = PARAMS,
		       .params = "int_value=x traced=1 byte_value=256",
		       .log = "`x' invalid for parameter `int_value'",
		       .also_log = "`256' invalid for parameter `byte_value'");
	EXPECT_LOG("set traced to 1");
	EXPECT_NO_TRACE(PARAMS);
}

CASE(setter_runs_before_init_and_free_after_exit)
{
	LOAD_WITH(PARAMS, "traced=1 traced=2 int_value=3");
	EXPECT_RET(0, SET("traced", "4"));
	EXPECT_VALUE("4", "traced");
	UNLOAD(PARAMS);
	EXPECT_STREQ(PARAMS ": set traced to 1, locked, before sysfs\n" PARAMS
			    ": set traced to 2, locked, before sysfs\n" PARAMS
			    ": int_value is 3\n" PARAMS ": init\n" PARAMS
			    ": set traced to 4, locked, in sysfs\n" PARAMS
			    ": get traced, locked\n" PARAMS ": exit\n" PARAMS ": free 4\n",
		     log_about(PARAMS));
}

/* The setter returns @error. The load must fail with it, and the log must contain @piece. */
#define SETTER_FAILS(name, error, piece)                                            \
	CASE(setter_gives_##name)                                                   \
	{                                                                           \
		EXPECT_REFUSAL(error, .fixture = PARAMS, .module = PARAMS,          \
			       .params = format("traced=%d", error), .log = piece); \
		EXPECT_EQ(1, klog_count("parameter `traced'"));                     \
		EXPECT_NO_TRACE(PARAMS);                                            \
	}

SETTER_FAILS(eio, -EIO, PARAMS ": `-5' invalid for parameter `traced'")
SETTER_FAILS(enoent, -ENOENT, PARAMS ": Unknown parameter `traced'")
SETTER_FAILS(enospc, -ENOSPC, PARAMS ": `-28' too large for parameter `traced'")

GIVEN(getter_error_is_passed_on, format("traced=%d traced_array=1,%d", ENODATA, ENODATA))
{
	EXPECT_VALUE("<ENODATA>", "traced");
	EXPECT_VALUE("<ENODATA>", "traced_array");
	EXPECT_RET(-EIO, SET("traced", "-5"));
}

#define FREES(name, ...)                                        \
	CASE(name##_frees_the_parameters)                       \
	{                                                       \
		check_refusal(_metadata, ATTEMPT(__VA_ARGS__)); \
		EXPECT_EQ(1, klog_count(": free 1\n"));         \
		EXPECT_NO_TRACE(PARAMS);                        \
	}

FREES(bad_value, .fixture = PARAMS, .module = PARAMS, .params = "traced=1 int_value=x",
      .result = -EINVAL)
FREES(failed_init, .fixture = PARAMS, .module = PARAMS, .params = "traced=1 result=-5",
      .init_runs = true, .result = -EIO)
FREES(sysfs_failure, .fixture = "parameters_named_printk", .params = "traced=1", .result = -EINVAL)

CASE(array_elements_are_freed)
{
	LOAD_WITH(PARAMS, "traced_array=1,2 traced_uncounted=3,4");
	EXPECT_LOG("set traced_array to 2, locked");
	UNLOAD(PARAMS);
	for (int element = 1; element <= 4; element++) {
		EXPECT_EQ(1, klog_count(format(": free %d\n", element)));
	}
	EXPECT_EQ(4, klog_count(": free "));
}

/* Compilers order the table either way, and this parameter is at one end of it. */
CASE(outermost_parameter_is_freed)
{
	LOAD_WITH(PARAMS, "traced_last=1");
	EXPECT_VALUE("1", "traced_last");
	UNLOAD(PARAMS);
	EXPECT_EQ(1, klog_count(": free 1\n"));
}

CASE(dropped_array_elements_are_freed, BUG_ARRAY_TAIL_LEAKS)
{
	LOAD_WITH(PARAMS, "traced_array=1,2 traced_array=3");
	UNLOAD(PARAMS);
	EXPECT_LOG(": free 2\n");
}

GIVEN(hidden_parameter_has_no_file, "hidden=5")
{
	EXPECT_VALUE("<ENOENT>", "hidden");
	EXPECT_VALUE("5", "hidden_stored");
}

CASE(hidden_parameters_have_no_folder)
{
	EXPECT_LOADED(.fixture = "hidden_parameters", .params = "word=1");
	EXPECT_FALSE(file_exists("/sys/module/" PLAIN "/parameters"));
	UNLOAD(PLAIN);
}

CASE(no_parameters_no_folder)
{
	EXPECT_LOADED(.fixture = "no_parameters", .params = "word=1",
		      .log = "unknown parameter 'word' ignored");
	EXPECT_FALSE(file_exists("/sys/module/" PLAIN "/parameters"));
	UNLOAD(PLAIN);
}

GIVEN(files_have_the_declared_modes, "")
{
	EXPECT_EQ(0644, file_mode(FILE_OF("int_value")));
	EXPECT_EQ(0444, file_mode(FILE_OF("read_only")));
	EXPECT_EQ(0600, file_mode(FILE_OF("owner_only")));
	EXPECT_EQ(0664, file_mode(FILE_OF("group_writable")));
	EXPECT_RET(0, SET("owner_only", "1"));
	EXPECT_RET(0, SET("group_writable", "2"));
	EXPECT_VALUE("2", "read_only");
}

GIVEN(read_only_stays_so_after_chmod, "read_only=1")
{
	EXPECT_RET(-EACCES, SET("read_only", "2"));
	ASSERT_EQ(0, chmod(FILE_OF("read_only"), 0644));
	EXPECT_RET(-EIO, SET("read_only", "2"));
	EXPECT_VALUE("1", "read_only");
}

GIVEN(missing_operations, "")
{
	EXPECT_VALUE("<EPERM>", "no_get");
	EXPECT_RET(-EPERM, SET("no_set", "1"));
	EXPECT_RET(0, SET("no_get", "2"));
	EXPECT_VALUE("2", "no_set");
}

#define DANGEROUS "Setting dangerous option unsafe - tainting kernel"

GIVEN(unsafe_parameter_taints_when_set, "int_value=1 hardware=1", .taints = "U", .own_boot = true)
{
	EXPECT_VALUE("0", "unsafe");
	EXPECT_LACKS("U", kernel_taints());
	EXPECT_RET(0, SET("unsafe", "1"));
	EXPECT_LOG(DANGEROUS);
	EXPECT_HAS("U", kernel_taints());
	EXPECT_ATTR(taint_letters(USUAL_TAINT), PARAMS, "taint");

	UNLOAD(PARAMS);
	LOAD_WITH(PARAMS, "unsafe=2");
	EXPECT_EQ(2, klog_count(DANGEROUS));
	EXPECT_VALUE("2", "unsafe");
}

/* This happens when two source files of one module declare the same parameter. */
CASE(two_files_cannot_share_a_name, .warns = "cannot create duplicate filename")
{
	EXPECT_REFUSED(-EEXIST, .fixture = "twin_parameters", .module = PARAMS,
		       .log = "duplicate filename '/module/" PARAMS "/parameters/string'");
}

CASE(dyndbg_turns_messages_on, .config = "DYNAMIC_DEBUG")
{
	EXPECT_LOADS(.fixture = "probe_busy", .module = "probe_busy");
	EXPECT_LOADS(.fixture = "probe_busy", .module = "probe_busy", .params = "dyndbg=+p",
		     .log = "probe_busy: debug message");
	EXPECT_NO_LOG("unknown parameter");
}

CASES_MAIN
