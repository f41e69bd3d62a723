/* SPDX-License-Identifier: GPL-2.0 */
/* What the macros left in a file, as the JSON that every view of it is made from. */
#ifndef MODLAB_INSPECT_INSPECT_H
#define MODLAB_INSPECT_INSPECT_H

#include "scripts/lib/ko/ko.h"
#include "scripts/lib/report/json.h"
#include "scripts/tools/explain/explain.h"

/* @target, if not NULL, is the kernel that tells who provides each import. */
json_t *inspect_module(const struct ko *ko, const struct explain_target *target);

/* @vmlinux may be NULL. @dir is searched for the lists of built-in modules. */
[[nodiscard]] json_t *inspect_kernel(const struct ko *vmlinux, const char *dir, GError **error);

/* A tag with who wrote it and who reads it. */
json_t *inspect_tag(const struct ko_tag *tag);

/* The aliases of @ko that modpost made from its tables for @bus. */
json_t *inspect_aliases(const struct ko *ko, const char *bus);

#endif
