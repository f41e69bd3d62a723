// SPDX-License-Identifier: GPL-2.0
/*
 * Asking apt takes half a second, so its answer is kept as a "choice": a file of three lines that
 * name the chosen cache entry, the folder of the host's package lists, and that folder's state.
 */
#include "scripts/kernel/package.h"

#include <string.h>

#include "scripts/base/key.h"
#include "scripts/base/progress.h"

enum choice_line {
	CHOICE_ENTRY,
	CHOICE_LISTS,
	CHOICE_STATE,
	CHOICE_LINES
};

struct fetch {
	const struct package_kind *kind;
	const struct apt *apt;
	const GPtrArray *packages;
};

static bool fill_entry(const char *dir, void *data, GError **error)
{
	const struct fetch *fetch = data;

	return apt_unpack(fetch->apt, fetch->packages, dir, error) &&
	       (!fetch->kind->finish || fetch->kind->finish(dir, error));
}

/* "6.1" covers 6.1.0-61, but not 6.12.5. */
static bool in_series(const char *version, const char *series)
{
	return !series ||
	       (g_str_has_prefix(version, series) && !g_ascii_isdigit(version[strlen(series)]));
}

/* The newest package of the series, then its companions. */
static GPtrArray *choose(const struct package_request *request, const struct apt *apt,
			 GError **error)
{
	g_autoptr(GList) names = g_hash_table_get_keys(apt->packages);
	g_autofree char *best_version = NULL;
	g_autofree char *newest = NULL;
	const char *best = NULL;
	GPtrArray *packages;

	names = g_list_sort(names, (GCompareFunc)strverscmp);
	for (GList *name = g_list_last(names); name && !best; name = name->prev) {
		g_autofree char *version = request->kind->version_of(apt, name->data);

		if (version && in_series(version, request->series)) {
			best = name->data;
			best_version = g_steal_pointer(&version);
		} else if (!newest) {
			newest = g_steal_pointer(&version);
		}
	}
	if (!best && newest) {
		fail(error, STATUS_USAGE,
		     "the distribution has no %s of the series %s; its newest is %s\n`apt-cache search --names-only ^linux-` lists what it has.",
		     request->kind->noun, request->series, newest);
		return NULL;
	}
	if (!best) {
		fail(error, STATUS_UNTESTABLE,
		     "apt knows of no %s for %s\nCheck the network and apt's sources, or give --kernel a path.",
		     request->kind->noun, request->arch->debian);
		return NULL;
	}
	packages = g_ptr_array_new();
	g_ptr_array_add(packages, g_hash_table_lookup(apt->packages, best));
	if (request->kind->add_companions)
		request->kind->add_companions(apt, best_version, packages);
	return packages;
}

static struct cache_entry *fetch_newest(const struct package_request *request, bool own_lists,
					GError **error)
{
	g_autoptr(apt_index) apt = apt_open(request->arch, own_lists, error);
	g_autoptr(GPtrArray) packages = apt ? choose(request, apt, error) : NULL;
	struct fetch fetch = { .kind = request->kind, .apt = apt, .packages = packages };
	const struct apt_package *first;
	g_autofree char *name = NULL;

	if (!packages)
		return NULL;
	first = packages->pdata[0];
	name = g_strdup_printf("%s_%s_%u", first->name, first->version, request->kind->revision);
	/* Kbuild and the shell both take these as they are. */
	g_strcanon(name, G_CSET_a_2_z G_CSET_DIGITS "+-._", '-');
	return cache_get(request->kind->cache_kind, name, fill_entry, &fetch, error);
}

/* The host's lists may be empty, or so old that what they name has left the archive. */
static struct cache_entry *fetch_with_any_lists(const struct package_request *request,
						GError **error)
{
	g_autoptr(GError) first_error = NULL;

	if (arch_is_host(request->arch)) {
		struct cache_entry *entry = fetch_newest(request, false, &first_error);

		if (entry)
			return entry;
		if (error_status(first_error) == STATUS_USAGE) {
			g_propagate_error(error, g_steal_pointer(&first_error));
			return NULL;
		}
	}
	return fetch_newest(request, true, error);
}

static char *lists_state(const char *lists)
{
	g_autoptr(GChecksum) key = key_new();

	key_add_stat(key, lists);
	return key_finish(key);
}

static struct cache_entry *hold_choice(const struct package_request *request, GError **error)
{
	g_autoptr(GChecksum) key = key_new();
	g_autofree char *name = NULL;

	key_add(key, "%s %u %s %s %s", request->kind->cache_kind, request->kind->revision,
		request->arch->name, request->series ?: "", g_getenv("APT_CONFIG") ?: "");
	name = key_finish(key);
	return cache_workspace("choice", name, error);
}

static char **read_choice(const char *path)
{
	g_autofree char *text = NULL;
	g_auto(GStrv) lines = NULL;

	if (!g_file_get_contents(path, &text, NULL, NULL))
		return NULL;
	lines = g_strsplit(text, "\n", -1);
	return g_strv_length(lines) == CHOICE_LINES ? g_steal_pointer(&lines) : NULL;
}

/* Takes over @cached, the last choice or NULL. */
static struct cache_entry *choose_again(const struct package_request *request,
					struct cache_entry *cached, const char *choice_path,
					GError **error)
{
	g_autoptr(cache_entry) old = cached;
	g_autofree char *lists = apt_host_lists(error);
	g_autofree char *state = lists ? lists_state(lists) : NULL;
	g_autoptr(cache_entry) entry = NULL;
	g_autofree char *name = NULL;
	g_autofree char *text = NULL;

	if (!lists)
		return NULL;
	entry = fetch_with_any_lists(request, old ? NULL : error);
	if (!entry && !old)
		return NULL;
	if (!entry) {
		progress_note("apt cannot supply the newest %s; keeping the cached one",
			      request->kind->noun);
		entry = g_steal_pointer(&old);
	}
	name = g_path_get_basename(entry->path);
	text = g_strjoin("\n", name, lists, state, NULL);
	return g_file_set_contents(choice_path, text, -1, error) ? g_steal_pointer(&entry) : NULL;
}

struct cache_entry *package_get(const struct package_request *request, GError **error)
{
	g_autoptr(cache_entry) choice = hold_choice(request, error);
	struct cache_entry *cached = NULL;
	g_autofree char *state = NULL;
	g_autofree char *path = NULL;
	g_auto(GStrv) lines = NULL;

	if (!choice)
		return NULL;
	path = g_build_filename(choice->path, "choice", NULL);
	lines = read_choice(path);
	if (lines) {
		cached =
			cache_get(request->kind->cache_kind, lines[CHOICE_ENTRY], NULL, NULL, NULL);
		state = lists_state(lines[CHOICE_LISTS]);
	}
	if (cached && (request->cached_only || g_str_equal(state, lines[CHOICE_STATE])))
		return cached;
	if (request->cached_only)
		fail(error, STATUS_UNTESTABLE,
		     "the %s is not in the cache\n`modlab kernel build` fetches it.",
		     request->kind->noun);
	else if (!apt_is_installed())
		fail(error, STATUS_UNTESTABLE,
		     "the packaged %s comes through apt, which this host lacks\nGive --kernel the path of a kernel, or 'host'.",
		     request->kind->noun);
	else
		return choose_again(request, cached, path, error);
	cache_release(cached);
	return NULL;
}
