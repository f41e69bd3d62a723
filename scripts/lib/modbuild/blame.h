/* SPDX-License-Identifier: GPL-2.0 */
/* Ruling out the cache, the toolchain and the sandbox before a module is blamed for its build. */
#ifndef MODLAB_MODBUILD_BLAME_H
#define MODLAB_MODBUILD_BLAME_H

#include "scripts/lib/modbuild/make.h"

/* Whether the tidy @log of a failed build has the compiler or modpost find fault with the source. */
bool modbuild_blame_is_plain(const char *log);

/* Fails with STATUS_UNTESTABLE if the host may be why @made failed. @log is its tidy log. */
[[nodiscard]] bool modbuild_blame_rule_out_host(const struct module_make *make,
						const struct module_made *made, const char *log,
						GError **error);

#endif
