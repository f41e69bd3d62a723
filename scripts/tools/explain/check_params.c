// SPDX-License-Identifier: GPL-2.0
/* Checks a module's parameters, and parses its arguments as the kernel's setters would. */
#include "scripts/tools/explain/check.h"

#include <errno.h>

#include "scripts/lib/base/text.h"
#include "scripts/lib/ko/param.h"
#include "scripts/tools/explain/arguments.h"

#define CHARP_LIMIT 1024

enum value_kind {
	KIND_UNSIGNED,
	KIND_SIGNED,
	KIND_BOOL,
	KIND_TEXT,
};

/* Every architecture that can be a target has a long of 64 bits. */
static const struct setter {
	const char *type;
	enum value_kind kind;
	unsigned int bits;
	bool value_optional;
	bool one_way;
} setters[] = {
	{ .type = "byte", .kind = KIND_UNSIGNED, .bits = 8 },
	{ .type = "short", .kind = KIND_SIGNED, .bits = 16 },
	{ .type = "ushort", .kind = KIND_UNSIGNED, .bits = 16 },
	{ .type = "int", .kind = KIND_SIGNED, .bits = 32 },
	{ .type = "uint", .kind = KIND_UNSIGNED, .bits = 32 },
	{ .type = "hexint", .kind = KIND_UNSIGNED, .bits = 32 },
	{ .type = "long", .kind = KIND_SIGNED, .bits = 64 },
	{ .type = "ulong", .kind = KIND_UNSIGNED, .bits = 64 },
	{ .type = "ullong", .kind = KIND_UNSIGNED, .bits = 64 },
	{ .type = "bool", .kind = KIND_BOOL, .value_optional = true },
	{ .type = "bint", .kind = KIND_BOOL, .value_optional = true },
	{ .type = "bool_enable_only", .kind = KIND_BOOL, .value_optional = true, .one_way = true },
	{ .type = "invbool", .kind = KIND_BOOL },
	{ .type = "charp", .kind = KIND_TEXT },
	{ .type = "copystring", .kind = KIND_TEXT },
};

static const struct setter *find_setter(const char *type)
{
	for (size_t i = 0; type && i < G_N_ELEMENTS(setters); i++)
		if (g_str_equal(setters[i].type, type))
			return &setters[i];
	return NULL;
}

static bool set_integer(struct verdict *verdict, const struct ko_param *param,
			const struct setter *setter, const char *value)
{
	bool is_signed = setter->kind == KIND_SIGNED;
	guint64 max = G_MAXUINT64 >> (64 - setter->bits + is_signed);
	int status = explain_argument_check_integer(value, setter->bits, is_signed);

	if (status)
		verdict_refuse(verdict,
			       status == -ERANGE ? CAUSE_PARAMETER_RANGE : CAUSE_PARAMETER_INVALID,
			       "%s is of type %s, a whole number from %" G_GINT64_FORMAT
			       " to %" G_GUINT64_FORMAT ", and was given '%s'",
			       param->name, setter->type, is_signed ? -(gint64)max - 1 : 0, max,
			       value);
	return !status;
}

static bool set_bool(const struct examined_module *module, struct ko_param *param,
		     const struct setter *setter, const char *value)
{
	int truth = explain_target_bool(module->target, value);
	struct verdict *verdict = module->verdict;

	if (truth < 0)
		return verdict_refuse(verdict, CAUSE_PARAMETER_INVALID,
				      "%s takes y, n, 1, 0, on or off, and was given '%s'",
				      param->name, value);
	if (setter->one_way && param->starts_nonzero && !truth)
		return verdict_refuse(verdict, CAUSE_PARAMETER_ONE_WAY,
				      "%s is on, and cannot be turned off", param->name);
	param->starts_nonzero = truth;
	return true;
}

static bool set_value(const struct examined_module *module, struct ko_param *param,
		      const struct setter *setter, const char *value)
{
	size_t longest = g_str_equal(setter->type, "charp") ? CHARP_LIMIT : param->limit - 1;
	struct verdict *verdict = module->verdict;

	if (setter->kind == KIND_BOOL)
		return set_bool(module, param, setter, value);
	if (setter->kind != KIND_TEXT)
		return set_integer(verdict, param, setter, value ?: "");
	if (strlen(value ?: "") <= longest)
		return true;
	return verdict_refuse(verdict, CAUSE_PARAMETER_LENGTH,
			      "%s holds %zu bytes, and was given %zu", param->name, longest,
			      strlen(value));
}

static void set_array(const struct examined_module *module, struct ko_param *param,
		      const struct setter *setter, const char *value)
{
	g_auto(GStrv) items = g_strsplit(value, ",", -1);
	unsigned int count = g_strv_length(items);

	for (unsigned int i = 0; i < MAX(count, 1); i++) {
		if (i == param->limit) {
			verdict_refuse(module->verdict, CAUSE_PARAMETER_INVALID,
				       "%s takes at most %u values, and was given %u", param->name,
				       param->limit, count);
			return;
		}
		if (!set_value(module, param, setter, items[i] ?: ""))
			return;
	}
}

static void set_param(const struct examined_module *module, struct ko_param *param,
		      const char *value)
{
	const struct setter *setter = find_setter(param->type);
	struct verdict *verdict = module->verdict;
	bool value_optional = param->own_operations ?
				      param->value_optional :
				      !param->is_array && (!setter || setter->value_optional);

	if (!value && !value_optional) {
		verdict_refuse(verdict, CAUSE_PARAMETER_INVALID, "%s needs a value: %s=VALUE",
			       param->name, param->name);
		return;
	}
	if (param->hardware && module->target->lockdown) {
		verdict_refuse(verdict, CAUSE_PARAMETER_LOCKDOWN,
			       "%s names a hardware resource, and the kernel is in lockdown by %s",
			       param->name, module->target->lockdown);
		return;
	}
	if (param->unsafe)
		verdict_warn(verdict, CAUSE_TAINT,
			     "%s is marked as unsafe, and taints the kernel with U", param->name);
	if (!setter)
		verdict_doubt(verdict, CAUSE_PARAMETER_SETTER,
			      "%s has a setter of its own, and modlab cannot predict its result",
			      param->name);
	else if (param->is_array)
		set_array(module, param, setter, value ?: "");
	else
		set_value(module, param, setter, value);
}

static void report_unknown(struct verdict *verdict, const GArray *params, const char *name)
{
	g_auto(args) names = {};
	const struct ko_param *param;
	const char *nearest;

	if (g_str_equal(name, "async_probe") || g_str_equal(name, "dyndbg"))
		return;
	ko_for_each(param, params)
		args_add(&names, param->name);
	nearest = names.count ? text_nearest(name, names.words) : NULL;
	verdict_warn(verdict, CAUSE_PARAMETER_IGNORED,
		     "it has no parameter '%s', so that is ignored%s%s", name,
		     nearest ? "; the nearest is " : "", nearest ?: "");
}

static struct ko_param *find_param(GArray *params, const struct kernel_argument *argument)
{
	for (unsigned int i = 0; i < params->len; i++)
		if (explain_argument_is(argument, g_array_index(params, struct ko_param, i).name))
			return &g_array_index(params, struct ko_param, i);
	return NULL;
}

/* Two source files of one module can each have a static parameter of the same name. */
static void check_duplicates(struct verdict *verdict, const GArray *params)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
	const struct ko_param *param;

	ko_for_each(param, params)
		if (param->mode && *param->name && !g_hash_table_add(seen, (char *)param->name))
			verdict_refuse(
				verdict, CAUSE_DUPLICATE_PARAMETER,
				"two of its parameters are called %s, and sysfs can list only one",
				param->name);
}

void explain_check_params(const struct examined_module *module)
{
	g_autofree char *copy = g_strdup(module->params ?: "");
	g_autoptr(GArray) params = NULL;
	struct kernel_argument argument;
	char *rest = copy;

	/* Without symbols, the parameters' names cannot be found. */
	if (!module->ko->symbols->len)
		return;
	params = ko_params(module->ko);
	if (target_config(module->target, "SYSFS"))
		check_duplicates(module->verdict, params);
	while (explain_argument_next(&rest, &argument)) {
		struct ko_param *param = find_param(params, &argument);

		if (param)
			set_param(module, param, argument.value);
		else
			report_unknown(module->verdict, params, argument.name);
	}
	if (*rest)
		verdict_warn(module->verdict, CAUSE_PARAMETER_IGNORED,
			     "what follows '--' is ignored: %s", rest);
}
