// SPDX-License-Identifier: GPL-2.0
/* /sys is not listed, because walking it is too slow under emulation. The watcher covers it. */
#include <ctype.h>
#include <dirent.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include "lifecycle.h"

#define SAVED_LISTING "/run/lifecycle.listing"

static void add(struct listing *listing, char *line)
{
	/* The array doubles whenever the count reaches a power of two. */
	if (!(listing->count & (listing->count - 1)))
		listing->lines = reallocarray(listing->lines, 2 * listing->count + 1, sizeof(line));
	if (!listing->lines)
		err(EXIT_FAILURE, "listing");
	listing->lines[listing->count++] = line;
}

static bool is_skipped(const char *dir, const char *name)
{
	if (name[0] == '.' && (!name[1] || !strcmp(name, "..")))
		return true;
	if (!strcmp(dir, "/proc"))
		return !name[strspn(name, "0123456789")] || !strcmp(name, "sys");
	return !strcmp(dir, "/sys/kernel/debug") && !strcmp(name, "tracing");
}

static void walk(struct listing *listing, const char *kind, const char *dir)
{
	DIR *stream = opendir(dir);
	const struct dirent *entry;

	while (stream && (entry = readdir(stream))) {
		/* /proc/net is a symbolic link, but modules create entries in it. */
		bool enter = entry->d_type == DT_DIR ||
			     (!strcmp(dir, "/proc") && !strcmp(entry->d_name, "net"));

		if (is_skipped(dir, entry->d_name))
			continue;
		add(listing, xasprintf("%s\t%s/%s%s", kind, dir, entry->d_name, enter ? "/" : ""));
		if (enter)
			walk(listing, kind, xasprintf("%s/%s", dir, entry->d_name));
	}
	if (stream)
		closedir(stream);
}

static void add_majors(struct listing *listing)
{
	char *text = read_file("/proc/devices");
	const char *type = "character";
	char *line;

	while ((line = strsep(&text, "\n"))) {
		line += strspn(line, " ");
		if (line[0] == 'B')
			type = "block";
		else if (isdigit(line[0]))
			add(listing, xasprintf("major\t%s %s", type, line));
	}
}

static int compare_lines(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

static struct listing list_all(void)
{
	struct listing listing = {};

	walk(&listing, "proc", "/proc");
	walk(&listing, "debugfs", "/sys/kernel/debug");
	walk(&listing, "node", "/dev");
	add_majors(&listing);
	if (listing.count)
		qsort(listing.lines, listing.count, sizeof(*listing.lines), compare_lines);
	return listing;
}

void listing_save(void)
{
	struct listing listing = list_all();
	FILE *file = fopen(SAVED_LISTING, "we");

	for (size_t i = 0; file && i < listing.count; i++)
		fprintf(file, "%s\n", listing.lines[i]);
	if (!file || fclose(file))
		err(EXIT_FAILURE, SAVED_LISTING);
}

struct listing listing_added(void)
{
	struct listing now = list_all();
	struct listing added = {};
	char *saved = read_file(SAVED_LISTING);
	const char *old = strsep(&saved, "\n");

	for (size_t i = 0; i < now.count; i++) {
		while (old && strcmp(old, now.lines[i]) < 0)
			old = strsep(&saved, "\n");
		if (!old || strcmp(old, now.lines[i]))
			add(&added, now.lines[i]);
	}
	return added;
}

static bool has_node(const struct listing *devices, unsigned int number)
{
	struct stat info;

	for (size_t i = 0; i < devices->count; i++)
		if (!stat(devices->lines[i], &info) && S_ISCHR(info.st_mode) &&
		    major(info.st_rdev) == number)
			return true;
	return false;
}

/* Only the watcher knows the first minor of a major. Without the watcher, assume 0. */
static unsigned int first_minor(unsigned int number)
{
	const char *mark = xasprintf("\ncdev\t%u\t", number);
	const char *fact = strstr(xasprintf("\n%s", read_file(WATCH_FILE)), mark);

	return fact ? strtoul(fact + strlen(mark), NULL, 10) : 0;
}

struct listing listing_devices(const struct listing *added)
{
	struct listing devices = {};
	char digits[16], name[64];
	struct stat info;

	/* Skip watchdogs: opening one starts it, and its driver then cannot be unloaded. */
	for (size_t i = 0; i < added->count; i++) {
		char *path = strchr(added->lines[i], '\t') + 1;

		if (!strncmp(path, "/dev/", 5) && strncmp(path, "/dev/watchdog", 13) &&
		    !lstat(path, &info) && (S_ISCHR(info.st_mode) || S_ISBLK(info.st_mode)))
			add(&devices, path);
	}
	for (size_t i = 0; i < added->count; i++) {
		unsigned int number;
		char *path;

		if (sscanf(added->lines[i], "major\tcharacter %15s %63[^/\n]", digits, name) != 2)
			continue;
		number = strtoul(digits, NULL, 10);
		if (has_node(&devices, number))
			continue;
		path = xasprintf("/run/%s", name);
		unlink(path);
		if (!mknod(path, S_IFCHR | 0600, makedev(number, first_minor(number))))
			add(&devices, path);
	}
	return devices;
}
