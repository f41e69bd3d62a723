/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a test case needs from the kernel and the guest. `modlab test` reads these records from the
 * test programs without running them, so this file and needs.c are compiled for both the host and
 * the guest.
 */
#ifndef MODLAB_SELFTESTS_NEEDS_H
#define MODLAB_SELFTESTS_NEEDS_H

#include <stddef.h>

#define NEEDS_SECTION "case_needs"

/* A buffer of this size holds the longest word allowed in the member .config, and its NUL. */
constexpr size_t NEEDS_WORD_SIZE = 128;

/* A list is a string of words separated by spaces. An option's "CONFIG_" may be left out. */
struct needs {
	const char *name; /* the case's name; NULL in the record that PROGRAM_NEEDS() makes */

	/* What the kernel must have. If it lacks any of these, the case is skipped. */
	const char *config; /* "MODVERSIONS !MODULE_FORCE_LOAD VIRTIO_PCI=m SMP|UP_LATE_INIT" */
	const char *arch; /* the allowed values of `uname -m`: "x86_64 aarch64" */
	/* The first releases that can run the case, oldest first: "6.1.52 6.6". */
	const char *since;
	const char *before; /* the first releases that can no longer run it, in the same form */
	bool builtin; /* the kernel must have modlab's modules built in */

	/* How the guest is set up. Each distinct combination costs one boot for each kernel. */
	const char *sets; /* folders of modules/, or "fixtures" for the generated module files */
	const char *kernel_modules; /* in-tree modules that modprobe must be able to find */
	const char *boot; /* additions to the kernel command line */
	const char *userspace; /* the device manager to run: "mdev" or "udev" */
	const char *devices; /* QEMU devices present at boot: "edu virtio-rng-pci,id=rng" */
	unsigned int cpus;
	unsigned int memory_mb;
	bool stock_rcu; /* RCU grace periods are not expedited */
	bool survive_oops; /* an oops kills only its own task; implies own_boot */
	bool hotplug; /* the case asks the host to plug in devices; implies own_boot */

	/* How the case is run. */
	bool own_boot; /* no other case runs in the same guest; this costs about 0.2 s */
	bool guest_only; /* the case uses modprobe or firmware files, or writes outside /tmp */
	bool slow; /* the case runs only with --slow */
	unsigned int timeout_s; /* the time limit; the default is 30 */

	/* What the case is allowed to do to the kernel. All except @taints imply @own_boot. */
	const char *taints; /* the taint letters that it may add besides O, E and N: "FP" */
	const char *warns; /* a warning or oops is allowed if its report contains this text */
	const char *crashes; /* the case passes only if the kernel crashes with this text */
	bool leaves_modules;

	/* Files that the case changes. Their old text is written back, even after a failure. */
	const char *restores; /* "/proc/sys/kernel/modprobe" */

	/*
	 * The description of a kernel bug that makes a check of this case fail. If @crashes is set,
	 * that crash is the expected failure. @known_bug does not allow a warning; only @warns
	 * does.
	 */
	const char *known_bug;
	const char *fixed_in; /* the first releases without that bug, written like @since */
};

/* The host reads these records from programs built for the guest, so the layout must not differ. */
static_assert(sizeof(void *) == 8 && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__);
static_assert(sizeof(struct needs) == 168 && alignof(struct needs) == 8);
static_assert(offsetof(struct needs, sets) == 48 && offsetof(struct needs, cpus) == 88);
static_assert(offsetof(struct needs, timeout_s) == 104 && offsetof(struct needs, taints) == 112);

enum need_type {
	NEED_FLAG,
	NEED_NUMBER,
	NEED_TEXT,
	NEED_LIST, /* a case's list extends its program's list; a text or number replaces it */
};

struct need_field {
	const char *name;
	size_t offset;
	enum need_type type;
};

/* Describes each member of struct needs except the name. The last row is empty. */
extern const struct need_field need_fields[];

static inline void *need_member(const struct needs *needs, const struct need_field *field)
{
	return (char *)needs + field->offset;
}

/* Adds the needs of the whole @program to a case's @needs. @join concatenates two lists. */
void needs_inherit(struct needs *needs, const struct needs *program,
		   const char *(*join)(const char *first, const char *second, void *data),
		   void *data);

/* Tells whether the case must run alone in its guest. */
bool needs_own_boot(const struct needs *needs);

/* The kernel that the needs are compared with. */
struct needs_kernel {
	const char *arch;
	const char *version; /* the source code's version; on Debian's 6.1, `uname -r` differs */
	const char *(*config)(const char *option, const void *data); /* NULL if unset */
	const void *data;
};

/* Returns the case's time limit in seconds. A kernel with KASAN gets a longer one. */
unsigned int needs_timeout(const struct needs *needs, const struct needs_kernel *kernel);

/* Returns @text without its "CONFIG_" prefix, if it has one. */
const char *needs_option_name(const char *text);

/* Finds the kernel version in the comment at the top of a .config file, or returns NULL. */
const char *needs_config_version(const char *config_text);

/*
 * Tells whether @version has a change that first appeared in @releases. For example, with "6.1.52
 * 6.6", the series 6.1 has the change from 6.1.52 on. The series 6.2 to 6.5 are not listed, so they
 * lack it. The last listed series, 6.6, and all later ones have it.
 */
bool needs_version_has(const char *version, const char *releases);

/* Tells whether @kernel meets the needs. If it does not, @reason says what is missing. */
[[nodiscard]] bool needs_met(const struct needs *needs, const struct needs_kernel *kernel,
			     char *reason, size_t size);

/* Returns the known bug that should make the case fail on @kernel, or NULL. */
const char *needs_known_bug(const struct needs *needs, const struct needs_kernel *kernel);

/* Tells whether the text from @start to @end contains @piece. A NULL @piece is never found. */
bool needs_piece_in(const char *piece, const char *start, const char *end);

/* Copies the next word of *@list to @word, or returns false at the end. *@list may be NULL. */
bool needs_next_word(const char **list, char *word, size_t size);

#endif
