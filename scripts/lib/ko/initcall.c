// SPDX-License-Identifier: GPL-2.0
#include "scripts/lib/ko/initcall.h"

#include "scripts/lib/ko/linked.h"

#define LABEL_PREFIX "__initcall_"
#define STUB_PREFIX "__initstub__"

/* A kernel has about two thousand. */
#define INITCALL_LIMIT 100000

struct initcall_level {
	const char *id;
	const char *name;
	const char *start; /* the linker script puts these two symbols around the level */
	const char *end;
	const char *sync_id; /* the ID of the _sync entries, which come last in the level */
	const char *sync_name;
};

#define LEVEL(number, word, next) \
	{ #number, word, "__initcall" #number "_start", next, #number "s", word "_sync" }

static const struct initcall_level levels[] = {
	{ .id = "con",
	  .name = "console",
	  .start = "__con_initcall_start",
	  .end = "__con_initcall_end" },
	{ .id = "early", .name = "early", .start = "__initcall_start", .end = "__initcall0_start" },
	LEVEL(0, "pure", "__initcall1_start"),
	LEVEL(1, "core", "__initcall2_start"),
	LEVEL(2, "postcore", "__initcall3_start"),
	LEVEL(3, "arch", "__initcall4_start"),
	LEVEL(4, "subsys", "__initcall5_start"),
	LEVEL(5, "fs", "__initcallrootfs_start"),
	LEVEL(rootfs, "rootfs", "__initcall6_start"),
	LEVEL(6, "device", "__initcall7_start"),
	LEVEL(7, "late", "__initcall_end"),
};

struct initcall_reader {
	struct ko_linked linked;
	GHashTable *labels; /* maps an address to the symbol of a table entry */
	GHashTable *functions; /* maps an address to the name of a function */
	GRegex *pattern;
	bool relative;
	GArray *calls;
};

static void index_symbols(struct initcall_reader *reader)
{
	const struct ko_symbol *symbol;

	ko_for_each(symbol, reader->linked.ko->symbols) {
		GHashTable *table = NULL;

		if (symbol->type == STT_FUNC)
			table = reader->functions;
		else if (g_str_has_prefix(symbol->name, LABEL_PREFIX) &&
			 !g_str_equal(symbol->name, "__initcall_start") &&
			 !g_str_equal(symbol->name, "__initcall_end"))
			table = reader->labels;
		if (table)
			g_hash_table_insert(table, (void *)&symbol->value, (char *)symbol->name);
	}
}

static const char *keep_group(const GMatchInfo *match, int group)
{
	g_autofree char *text = g_match_info_fetch(match, group);

	return g_intern_string(text);
}

/* An entry is named __initcall__kmod_MODULE__COUNTER_LINE_FUNCTION plus the level. So is a stub. */
static void read_name(struct initcall_reader *reader, const struct initcall_level *level,
		      const char *name, struct ko_initcall *call)
{
	g_autoptr(GMatchInfo) match = NULL;
	g_autofree char *function = NULL;

	if (level->sync_id && g_str_has_suffix(name, level->sync_id)) {
		call->level = level->sync_id;
		call->level_name = level->sync_name;
	}
	if (!g_regex_match(reader->pattern, name, 0, &match))
		return;
	call->module = keep_group(match, 1);
	call->line = g_ascii_strtoull(keep_group(match, 2), NULL, 10);
	function = g_match_info_fetch(match, 3);
	if (!call->function && g_str_has_suffix(function, call->level)) {
		function[strlen(function) - strlen(call->level)] = '\0';
		call->function = g_intern_string(function);
	}
}

static void read_entry(struct initcall_reader *reader, const struct initcall_level *level,
		       guint64 address)
{
	struct ko_initcall call = {
		.level = level->id,
		.level_name = level->name,
		.symbol = g_hash_table_lookup(reader->labels, &address),
		.entry = address,
		.target = ko_linked_pointer(&reader->linked, address, reader->relative),
		.relative = reader->relative,
	};
	const char *callee = g_hash_table_lookup(reader->functions, &call.target);

	if (callee && g_str_has_prefix(callee, STUB_PREFIX))
		call.stub = callee;
	else
		call.function = callee;
	if (call.symbol || call.stub)
		read_name(reader, level, call.symbol ?: call.stub, &call);
	g_array_append_val(reader->calls, call);
}

static void read_level(struct initcall_reader *reader, const struct initcall_level *level)
{
	const struct ko *ko = reader->linked.ko;
	const struct ko_symbol *start = ko_symbol(ko, level->start);
	const struct ko_symbol *end = ko_symbol(ko, level->end);
	size_t width = reader->relative ? sizeof(gint32) : ko_pointer_size(ko);

	if (!start || !end ||
	    !ko_linked_bytes(&reader->linked, start->value, end->value - start->value))
		return;
	for (guint64 i = 0; i < (end->value - start->value) / width; i++)
		if (reader->calls->len < INITCALL_LIMIT)
			read_entry(reader, level, start->value + i * width);
}

GArray *ko_initcalls(const struct ko *vmlinux, GError **error)
{
	const struct ko_symbol *first = ko_symbol(vmlinux, "__initcall_start");
	struct initcall_reader reader;
	guint64 target;

	if (!first) {
		fail(error, STATUS_USAGE,
		     "%s has no symbols for the initcall table\nUse the vmlinux of a build folder, or of the distribution's debug package.",
		     vmlinux->path);
		return NULL;
	}
	ko_linked_init(&reader.linked, vmlinux);
	reader.labels = g_hash_table_new(g_int64_hash, g_int64_equal);
	reader.functions = g_hash_table_new(g_int64_hash, g_int64_equal);
	reader.pattern = g_regex_new("^__init(?:call|stub)__(?:kmod_)?(\\w+?)__\\d+_(\\d+)_(\\w+)$",
				     G_REGEX_RAW, 0, NULL);
	reader.calls = g_array_new(FALSE, FALSE, sizeof(struct ko_initcall));
	index_symbols(&reader);

	/* The entries are relative if the first one, read as an offset, points to a function. */
	target = ko_linked_pointer(&reader.linked, first->value, true);
	reader.relative = g_hash_table_contains(reader.functions, &target);
	for (size_t i = 0; i < G_N_ELEMENTS(levels); i++)
		read_level(&reader, &levels[i]);

	g_regex_unref(reader.pattern);
	g_hash_table_unref(reader.functions);
	g_hash_table_unref(reader.labels);
	ko_linked_clear(&reader.linked);
	return reader.calls;
}
