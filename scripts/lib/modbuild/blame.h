/* SPDX-License-Identifier: GPL-2.0 */
/* Deciding whether a build failed because of the module, or because of the host. */
#ifndef MODLAB_MODBUILD_BLAME_H
#define MODLAB_MODBUILD_BLAME_H

#include "scripts/lib/modbuild/make.h"

/* Whether the @log of a failed build has a compiler or modpost error about the module's code. */
bool modbuild_blame_is_source_error(const char *log);

/* Fails with STATUS_UNTESTABLE if the cache, compiler or sandbox might have broken @make. */
[[nodiscard]] bool modbuild_blame_rule_out_host(const struct module_make *make, GError **error);

#endif
