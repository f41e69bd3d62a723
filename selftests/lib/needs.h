/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a case needs, as data. `modlab test` reads these records out of the test programs without
 * running them, so this file and needs.c are compiled for both the host and the guest.
 */
#ifndef MODLAB_SELFTESTS_NEEDS_H
#define MODLAB_SELFTESTS_NEEDS_H

#include <stddef.h>

#define NEEDS_SECTION "case_needs"

/* Room for the longest word of .config, and its NUL. */
constexpr size_t NEEDS_WORD_SIZE = 128;

/* Lists are words with spaces between them. An option's "CONFIG_" may be left out. */
struct needs {
	const char *name; /* NULL in the record that holds for a whole program */

	/* Of the kernel. If one is not met, the case is skipped. */
	const char *config; /* "MODVERSIONS !MODULE_FORCE_LOAD VIRTIO_PCI=m SMP|UP_LATE_INIT" */
	const char *arch; /* any of these, as `uname -m` has them: "x86_64 aarch64" */
	const char *since; /* first releases with the behaviour, oldest first: "6.1.52 6.6" */
	const char *before; /* the same, for a behaviour that those releases lost */
	bool builtin; /* the form of the kernel that has modlab's modules linked in */

	/* Of the guest. Each distinct combination costs one boot, once per kernel. */
	const char *sets; /* folders of modules/, or files that the host derives: "demo fixtures" */
	const char *kernel_modules; /* the kernel's own, staged for modprobe */
	const char *boot; /* kernel command line */
	const char *userspace; /* "mdev" or "udev", listening */
	const char *devices; /* there from power-on: "edu virtio-rng-pci,id=rng" */
	unsigned int cpus;
	unsigned int memory_mb;
	bool stock_rcu; /* no expedited grace periods */
	bool survive_oops; /* an oops kills its task only; implies own_boot */
	bool hotplug; /* asks the host to plug devices; implies own_boot */

	/* Of the run. */
	bool own_boot; /* nothing runs before or after it in its guest: about 0.2 s */
	bool guest_only; /* uses modprobe or the staged firmware, or writes outside /tmp */
	bool slow; /* runs only with --slow */
	unsigned int timeout_s; /* 30 unless given */

	/* What it may do to the kernel. All but taints imply own_boot. */
	const char *taints; /* letters that it may add, beyond O, E and N: "FP" */
	const char *warns; /* a warning or oops is tolerated if its own report has this text */
	const char *crashes; /* it passes only if the kernel dies with this text on the console */
	bool leaves_modules;

	/* Settings that it changes. Their text is written back afterwards, pass or fail. */
	const char *restores; /* "/proc/sys/kernel/modprobe" */

	/*
	 * A failed check is expected, for this reason. With @crashes, that crash is the failure.
	 * It excuses no warning; @warns does that.
	 */
	const char *known_bug;
	const char *fixed_in; /* releases from which known_bug no longer holds, as in @since */
};

/* The host copies these records out of a guest's program, so both must lay them out alike. */
static_assert(sizeof(void *) == 8 && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__);
static_assert(sizeof(struct needs) == 168 && alignof(struct needs) == 8);
static_assert(offsetof(struct needs, sets) == 48 && offsetof(struct needs, cpus) == 88);
static_assert(offsetof(struct needs, timeout_s) == 104 && offsetof(struct needs, taints) == 112);

enum need_type {
	NEED_FLAG,
	NEED_NUMBER,
	NEED_TEXT,
	NEED_LIST, /* a case's words add to its program's; the other types replace */
};

struct need_field {
	const char *name;
	size_t offset;
	enum need_type type;
};

/* Every member but the name. Ends with an empty row. */
extern const struct need_field need_fields[];

static inline void *need_member(const struct needs *needs, const struct need_field *field)
{
	return (char *)needs + field->offset;
}

/* Completes a case's @needs with its program's. Joined lists are made with @join. */
void needs_inherit(struct needs *needs, const struct needs *program,
		   const char *(*join)(const char *first, const char *second, void *data),
		   void *data);

bool needs_own_boot(const struct needs *needs);

/* The kernel that needs are held against. */
struct needs_kernel {
	const char *arch;
	const char *version; /* of its source, which Debian's 6.1 does not put in its release */
	const char *(*config)(const char *option, const void *data); /* NULL if unset */
	const void *data;
};

unsigned int needs_timeout(const struct needs *needs, const struct needs_kernel *kernel);

/* @text without any "CONFIG_" at its start. */
const char *needs_option_name(const char *text);

/* Finds the version in the heading of a .config, or returns NULL. */
const char *needs_config_version(const char *config_text);

/*
 * Whether @version has what came with @releases. A stable series that is listed has it from that
 * release on, and so has everything newer than the last one listed.
 */
bool needs_version_has(const char *version, const char *releases);

/* Whether @kernel will do. If not, @reason names what is missing. */
[[nodiscard]] bool needs_met(const struct needs *needs, const struct needs_kernel *kernel,
			     char *reason, size_t size);

/* The reason why the case is expected to fail on @kernel, or NULL. */
const char *needs_known_bug(const struct needs *needs, const struct needs_kernel *kernel);

/* Whether the report from @start to @end has @piece, which is .warns or .crashes and may be NULL. */
bool needs_piece_in(const char *piece, const char *start, const char *end);

/* Copies the next word of *@list, which may be NULL, to @word. Returns false at the end. */
bool needs_next_word(const char **list, char *word, size_t size);

#endif
