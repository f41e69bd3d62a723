/* SPDX-License-Identifier: GPL-2.0 */
/* Predicting the module loader's verdict without booting, and explaining one from its log. */
#ifndef MODLAB_EXPLAIN_EXPLAIN_H
#define MODLAB_EXPLAIN_EXPLAIN_H

#include "scripts/lib/kernel/kernel.h"
#include "scripts/lib/ko/ko.h"
#include "scripts/tools/explain/verdict.h"

/* A kernel in a certain state. */
struct explain_target;

/* @kernel, which must outlive it, freshly booted with @append; that may be NULL. */
[[nodiscard]] struct explain_target *explain_target_new(const struct kernel *kernel,
							const char *append, GError **error);

/* @kernel as it is running now, with /proc, /sys and /etc under @root. They are only read. */
[[nodiscard]] struct explain_target *explain_target_live(const struct kernel *kernel,
							 const char *root, const char *append,
							 GError **error);

void explain_target_free(struct explain_target *target);

typedef struct explain_target explain_target;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(explain_target, explain_target_free)

/* Lists are NULL-terminated, or NULL. */
struct explain_request {
	const char *const *files; /* they provide symbols to each other, and shadow the kernel's */
	const char *const *loaded; /* .ko files that are loaded first, in this order */
	GHashTable *sources; /* what each of @files was built from, if anything; may be NULL */
	const char *const *firmware; /* folders to search besides the kernel's /lib/firmware */
	const char *params;
	bool no_deps; /* no provider is loaded but those in @loaded */
	bool no_unpack; /* the kernel gets a compressed file even in a format that it lacks */
	unsigned int jobs; /* 0 means 1 */
};

/* A struct verdict for each file, in order. Fails if one of them cannot be read. */
[[nodiscard]] GPtrArray *explain_files(const struct explain_target *target,
				       const struct explain_request *request, GError **error);

/* The same for one file that is open already, in place of the request's lists. */
struct verdict *explain_ko(const struct explain_target *target,
			   const struct explain_request *request, const struct ko *ko);

/* A struct verdict for each module that dmesg, insmod, modprobe or rmmod complain of in @text. */
GPtrArray *explain_log(const char *text, size_t size);

/* Who exports @symbol: "vmlinux", the name of one of the kernel's modules, or NULL. */
const char *explain_exporter(const struct explain_target *target, const char *symbol);

#endif
