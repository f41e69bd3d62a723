// SPDX-License-Identifier: GPL-2.0
/*
 * Asking apt takes half a second, so its answer is kept as a "choice": a file of three lines that
 * name the chosen cache entry, the folder of the host's package lists, and that folder's state.
 */
#include "scripts/lib/apt/package.h"

#include <string.h>

#include "scripts/lib/apt/relocate.h"
#include "scripts/lib/base/cache_usage.h"
#include "scripts/lib/base/key.h"
#include "scripts/lib/base/process.h"
#include "scripts/lib/base/progress.h"
#include "scripts/lib/base/text.h"

enum choice_line {
	CHOICE_ENTRY,
	CHOICE_LISTS,
	CHOICE_STATE,
	CHOICE_LINES
};

/* "6.1" covers 6.1.0-61, but not 6.12.5. */
static bool in_series(const char *version, const char *series)
{
	return !series ||
	       (g_str_has_prefix(version, series) && !g_ascii_isdigit(version[strlen(series)]));
}

/* The names of the packages of the request's kind, the newest first. */
static bool list_newest_first(const struct package_request *request, struct apt *apt, GList **names,
			      GError **error)
{
	g_autoptr(GList) all = NULL;

	if (!apt_search(apt, "^linux-", error))
		return false;
	all = g_list_sort(g_hash_table_get_keys(apt->packages), (GCompareFunc)strverscmp);
	for (GList *name = all; name; name = name->next)
		if (request->version_of(apt, name->data))
			*names = g_list_prepend(*names, name->data);
	return true;
}

bool apt_package_add_newest(const struct package_request *request, struct apt *apt,
			    GPtrArray *packages, GError **error)
{
	g_autoptr(GList) names = NULL;

	if (!list_newest_first(request, apt, &names, error))
		return false;
	for (GList *name = names; name; name = name->next) {
		if (in_series(request->version_of(apt, name->data), request->words[0])) {
			g_ptr_array_add(packages, g_hash_table_lookup(apt->packages, name->data));
			break;
		}
	}
	return true;
}

/* apt is asked about all new names at once, as each question takes it half a second. */
bool apt_package_add_named(struct apt *apt, const char *const *names, GPtrArray *packages,
			   GError **error)
{
	g_autoptr(GString) pattern = g_string_new(NULL);

	for (const char *const *name = names; *name; name++) {
		g_autofree char *literal = g_regex_escape_string(*name, -1);

		if (!g_hash_table_contains(apt->packages, *name))
			g_string_append_printf(pattern, "%s^%s$", pattern->len ? "|" : "", literal);
	}
	if (pattern->len && !apt_search(apt, pattern->str, error))
		return false;
	for (; *names; names++) {
		struct apt_package *package = g_hash_table_lookup(apt->packages, *names);

		if (package && !g_ptr_array_find(packages, package, NULL))
			g_ptr_array_add(packages, package);
	}
	return true;
}

bool apt_package_add_dependencies(struct apt *apt, const char *pattern, GPtrArray *packages,
				  GError **error)
{
	for (guint next = 0; next < packages->len;) {
		g_auto(args) names = {};

		for (; next < packages->len; next++) {
			const struct apt_package *package = packages->pdata[next];

			for (char **name = package->depends; *name; name++)
				if (g_regex_match_simple(pattern, *name, 0, 0))
					args_add(&names, *name);
		}
		if (names.count && !apt_package_add_named(apt, names.words, packages, error))
			return false;
	}
	return true;
}

static bool choose_programs(const struct package_request *request, struct apt *apt,
			    GPtrArray *packages, GError **error)
{
	if (!apt_package_add_named(apt, request->words, packages, error))
		return false;
	for (const char *const *name = request->words; *name; name++)
		if (!g_hash_table_contains(apt->packages, *name))
			return fail(
				error, STATUS_UNTESTABLE,
				"apt knows of no package %s for %s\nCheck the network and apt's sources.",
				*name, request->arch->debian);
	return apt_package_add_dependencies(apt, "^z?lib", packages, error);
}

struct cache_entry *apt_package_programs(const struct arch *arch, const char *const *names,
					 GError **error)
{
	const struct package_request request = {
		.cache_kind = "programs",
		.noun = names[0],
		.arch = arch,
		.words = names,
		.choose = choose_programs,
	};

	return apt_package_get(&request, error);
}

struct fetch {
	const struct package_request *request;
	struct apt *apt;
	const GPtrArray *packages;
};

static bool fill_entry(const char *dir, void *data, GError **error)
{
	const struct fetch *fetch = data;

	cache_usage_has_grown();
	if (fetch->request->fill)
		return fetch->request->fill(fetch->request, fetch->apt, fetch->packages, dir,
					    error);
	return apt_unpack(fetch->apt, fetch->packages, dir, error);
}

/* With a NULL @fetch, a missing entry gives NULL and no error. */
static struct cache_entry *hold_entry(const struct package_request *request, const char *name,
				      struct fetch *fetch, GError **error)
{
	cache_fill_fn fill = fetch ? fill_entry : NULL;
	struct cache_entry *entry = cache_get(request->cache_kind, name, fill, fetch, error);

	if (!entry || !apt_relocate_has_moved(entry->path))
		return entry;
	cache_discard(entry);
	cache_release(entry);
	return cache_get(request->cache_kind, name, fill, fetch, error);
}

/* A kernel's name and version identify its entry. For programs, the libraries' versions count too. */
static char *entry_name(const struct package_request *request, const GPtrArray *packages)
{
	const struct apt_package *first = packages->pdata[0];
	g_autoptr(GChecksum) key = key_new();
	g_autofree char *suffix = NULL;

	key_add(key, "%s", request->arch->debian);
	for (guint i = 0; i < packages->len; i++) {
		const struct apt_package *package = packages->pdata[i];

		key_add(key, "%s %s", package->name, package->version);
	}
	suffix = request->revision ? g_strdup_printf("%u", request->revision) : key_finish(key);

	/* Kbuild and the shell both take these characters as they are. */
	return g_strcanon(g_strjoin("_", first->name, first->version, suffix, NULL),
			  G_CSET_a_2_z G_CSET_DIGITS "+-._", '-');
}

/* Takes over @opened. Returns NULL with no error if it does not have what is asked for. */
static struct cache_entry *fetch_from(const struct package_request *request, struct apt *opened,
				      GError **error)
{
	g_autoptr(apt_index) apt = opened;
	g_autoptr(GPtrArray) packages = g_ptr_array_new();
	struct fetch fetch = { .request = request, .apt = apt, .packages = packages };
	g_autofree char *name = NULL;

	if (!apt || !request->choose(request, apt, packages, error) || !packages->len)
		return NULL;
	name = entry_name(request, packages);
	return hold_entry(request, name, &fetch, error);
}

/* The host's lists are of no use for another architecture, or while they are empty. */
static bool can_use_host_lists(const struct package_request *request)
{
	return arch_is_host(request->arch) && apt_host_has_lists();
}

/* The host's lists may be so old that what they name has left the archive. */
static struct cache_entry *fetch_from_host_sources(const struct package_request *request,
						   GError **error)
{
	g_autoptr(GError) first_error = NULL;

	if (can_use_host_lists(request)) {
		struct cache_entry *entry = fetch_from(request,
						       apt_open(request->arch, false, &first_error),
						       &first_error);

		if (entry || !first_error)
			return entry;
	}
	return fetch_from(request, apt_open(request->arch, true, error), error);
}

/* Returns NULL if @suite is out of reach. The user is told, as the search goes on without it. */
static struct apt *open_suite(const struct package_request *request, const struct apt_suite *suite)
{
	g_autoptr(GError) error = NULL;
	struct apt *apt = apt_open_suite(request->arch, suite, &error);

	if (!apt)
		progress_note("%s", error->message);
	else if (apt->trouble)
		progress_note("Part of Debian %s is left out: %s", suite->name, apt->trouble);
	return apt;
}

static void free_offer(void *data)
{
	struct package_offer *offer = data;

	g_free(offer->series);
	g_free(offer->version);
	g_free(offer);
}

static gboolean offer_has_series(const void *offer, const void *series)
{
	return g_str_equal(((const struct package_offer *)offer)->series, series);
}

/* Takes over @opened, and adds the series that no earlier source has. */
static bool add_offers(const struct package_request *request, struct apt *opened, GPtrArray *offers,
		       GError **error)
{
	g_autoptr(apt_index) apt = opened;
	g_autoptr(GList) names = NULL;

	if (!apt || !list_newest_first(request, apt, &names, error))
		return false;
	for (GList *name = names; name; name = name->next) {
		const struct apt_package *package = g_hash_table_lookup(apt->packages, name->data);
		g_autofree char *series =
			text_capture("^(\\d+\\.\\d+)", request->version_of(apt, name->data));
		struct package_offer *offer;

		if (!series ||
		    g_ptr_array_find_with_equal_func(offers, series, offer_has_series, NULL))
			continue;
		offer = g_new(struct package_offer, 1);
		offer->series = g_steal_pointer(&series);
		offer->version = g_strdup(package->version);
		offer->suite = apt->suite;
		g_ptr_array_add(offers, offer);
	}
	return true;
}

static int compare_offers(const void *a, const void *b)
{
	const struct package_offer *const *first = a, *const *second = b;

	return strverscmp((*first)->series, (*second)->series);
}

GPtrArray *apt_package_offers(const struct package_request *request, GError **error)
{
	g_autoptr(GPtrArray) offers = g_ptr_array_new_with_free_func(free_offer);
	struct apt *apt = apt_open(request->arch, !can_use_host_lists(request), error);

	if (!add_offers(request, apt, offers, error))
		return NULL;
	for (const struct apt_suite *suite = apt_suites; suite->name; suite++) {
		apt = open_suite(request, suite);
		if (!apt)
			break;
		if (!add_offers(request, apt, offers, error))
			return NULL;
	}
	g_ptr_array_sort(offers, compare_offers);
	return g_steal_pointer(&offers);
}

static void fail_not_found(const struct package_request *request, GError **error)
{
	const char *series = request->version_of ? request->words[0] : NULL;
	g_autoptr(GPtrArray) offers = series ? apt_package_offers(request, NULL) : NULL;
	g_autoptr(GString) list = g_string_new(NULL);

	for (guint i = 0; offers && i < offers->len; i++)
		g_string_append_printf(list, " %s",
				       ((const struct package_offer *)offers->pdata[i])->series);
	if (list->len)
		fail(error, STATUS_USAGE,
		     "the distribution has no %s of the series %s; it has:%s\nFor another series, give --kernel the path of a source tree or tarball.",
		     request->noun, series, list->str);
	else
		fail(error, STATUS_UNTESTABLE,
		     "apt knows of no %s for %s\nCheck the network and apt's sources%s.",
		     request->noun, request->arch->debian,
		     request->version_of ? ", or give --kernel a path" : "");
}

static struct cache_entry *search_and_fetch(const struct package_request *request, GError **error)
{
	g_autoptr(GError) cause = NULL;
	struct cache_entry *entry = fetch_from_host_sources(request, &cause);

	for (const struct apt_suite *suite = apt_suites;
	     request->in_any_suite && suite->name && !entry && !cause; suite++) {
		struct apt *apt = open_suite(request, suite);

		if (!apt)
			break;
		entry = fetch_from(request, apt, &cause);
	}
	if (cause)
		g_propagate_error(error, g_steal_pointer(&cause));
	else if (!entry)
		fail_not_found(request, error);
	return entry;
}

static struct cache_entry *fetch_newest(const struct package_request *request, GError **error)
{
	struct package_request exact = *request;
	g_autoptr(GPtrArray) offers = NULL;
	const char *series[2] = {};

	if (!request->version_of || g_strcmp0(request->words[0], PACKAGE_LATEST))
		return search_and_fetch(request, error);
	offers = apt_package_offers(request, error);
	if (!offers)
		return NULL;
	if (offers->len)
		series[0] = ((const struct package_offer *)offers->pdata[offers->len - 1])->series;
	exact.words = series;
	return search_and_fetch(&exact, error);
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

	key_add(key, "%s %u %s %s", request->cache_kind, request->revision, request->arch->name,
		g_getenv("APT_CONFIG") ?: "");
	key_add_strings(key, request->words);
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

/* @cached is the entry that was chosen last time, or NULL. This function takes it over. */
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
	entry = fetch_newest(request, old ? NULL : error);
	if (!entry && !old)
		return NULL;
	if (!entry) {
		progress_note("apt cannot supply the newest %s; keeping the cached one",
			      request->noun);
		entry = g_steal_pointer(&old);
	}
	name = g_path_get_basename(entry->path);
	text = g_strjoin("\n", name, lists, state, NULL);
	return g_file_set_contents(choice_path, text, -1, error) ? g_steal_pointer(&entry) : NULL;
}

struct cache_entry *apt_package_get(const struct package_request *request, GError **error)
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
		cached = hold_entry(request, lines[CHOICE_ENTRY], NULL, NULL);
		state = lists_state(lines[CHOICE_LISTS]);
	}
	if (cached && (request->cached_only || g_str_equal(state, lines[CHOICE_STATE])))
		return cached;
	if (request->cached_only)
		fail(error, STATUS_UNTESTABLE,
		     "the %s is not in the cache\n`modlab kernel build` fetches it.",
		     request->noun);
	else if (!apt_is_installed())
		fail(error, STATUS_UNTESTABLE,
		     "the packaged %s comes through apt, which this host lacks\nWhere a kernel is meant, give --kernel a path, or 'host'.",
		     request->noun);
	else
		return choose_again(request, cached, path, error);
	cache_release(cached);
	return NULL;
}
