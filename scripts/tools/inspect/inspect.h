/* SPDX-License-Identifier: GPL-2.0 */
/* Describes a module or a kernel as JSON. `modlab inspect` makes its text output from this JSON. */
#ifndef MODLAB_INSPECT_INSPECT_H
#define MODLAB_INSPECT_INSPECT_H

#include "scripts/lib/ko/ko.h"
#include "scripts/lib/report/json.h"
#include "scripts/tools/explain/explain.h"

/* If @target is not NULL, it is used to find the provider of each imported symbol. */
json_t *inspect_module(const struct ko *ko, const struct explain_target *target);

/* @vmlinux may be NULL. @dir is searched for the lists of built-in modules. */
[[nodiscard]] json_t *inspect_kernel(const struct ko *vmlinux, const char *dir, GError **error);

/* Describes a .modinfo tag, with the macro or tool that writes it and the programs that read it. */
json_t *inspect_tag(const struct ko_tag *tag);

/* Returns the aliases that modpost generated from the module's device tables for @bus. */
json_t *inspect_aliases(const struct ko *ko, const char *bus);

#endif
