// SPDX-License-Identifier: GPL-2.0
#include "scripts/tools/inspect/inspect.h"

#include "scripts/lib/ko/builtin.h"
#include "scripts/lib/ko/initcall.h"

static json_t *address_json(guint64 address)
{
	return json_sprintf("0x%" G_GINT64_MODIFIER "x", address);
}

static json_t *initcall_json(const struct ko_initcall *call)
{
	return json_pack("{s:s,s:s,s:o,s:o,s:o,s:o,s:o,s:o,s:o,s:s}", "level", call->level,
			 "level_name", call->level_name, "function", json_text(call->function),
			 "module", json_text(call->module), "line",
			 call->line ? json_integer(call->line) : json_null(), "symbol",
			 json_text(call->symbol), "stub", json_text(call->stub), "entry",
			 address_json(call->entry), "target", address_json(call->target), "form",
			 call->relative ? "relative" : "pointer");
}

static json_t *builtin_json(const struct ko_builtin *module)
{
	json_t *tags = json_array();

	for (unsigned int i = 0; i < module->tags->len; i++) {
		g_auto(GStrv) parts = g_strsplit(module->tags->pdata[i], "=", 2);

		json_array_append_new(tags, json_pack("{s:o,s:o}", "key", json_text(parts[0]),
						      "value", json_text(parts[1])));
	}
	return json_pack("{s:o,s:o,s:o}", "name", json_text(module->name), "file",
			 json_text(module->file), "modinfo", tags);
}

json_t *inspect_kernel(const struct ko *vmlinux, const char *dir, GError **error)
{
	g_autoptr(GPtrArray) modules = ko_builtins(dir);
	g_autoptr(GError) stripped = NULL;
	g_autoptr(GArray) calls = vmlinux ? ko_initcalls(vmlinux, &stripped) : NULL;
	json_t *initcalls, *builtin;

	if (!calls && !modules->len) {
		if (stripped)
			g_propagate_error(error, g_steal_pointer(&stripped));
		else
			fail(error, STATUS_USAGE,
			     "%s holds neither vmlinux nor modules.builtin\nName a .ko file, a vmlinux, or a kernel's build folder.",
			     dir);
		return NULL;
	}
	initcalls = calls ? json_array() : json_null();
	for (unsigned int i = 0; calls && i < calls->len; i++)
		json_array_append_new(initcalls,
				      initcall_json(&g_array_index(calls, struct ko_initcall, i)));
	builtin = modules->len ? json_array() : json_null();
	for (unsigned int i = 0; i < modules->len; i++)
		json_array_append_new(builtin, builtin_json(modules->pdata[i]));
	return json_pack("{s:o,s:s,s:o,s:o}", "file", json_text(vmlinux ? vmlinux->path : dir),
			 "kind", "kernel", "initcalls", initcalls, "builtin", builtin);
}
