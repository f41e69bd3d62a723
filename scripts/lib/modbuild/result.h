/* SPDX-License-Identifier: GPL-2.0 */
/* The cached result of building one source. make runs only if the result might have changed. */
#ifndef MODLAB_MODBUILD_RESULT_H
#define MODLAB_MODBUILD_RESULT_H

#include "scripts/lib/modbuild/make.h"

/* A result holds the .ko files and the files below. A file that would be empty is left out. */
#define MODULE_RESULT_UNDEFINED "undefined" /* see modbuild_log_undefined() */
#define MODULE_RESULT_SYMBOL_LISTS "symbol-lists" /* see modbuild_log_symbol_lists() */
#define MODULE_RESULT_MESSAGES ".messages" /* a suffix for NAME.ko; see modbuild_log_about() */

/* Returns the result's folder. make->log stays NULL if make did not have to run. */
[[nodiscard]] struct cache_entry *modbuild_result_get(struct module_make *make, GError **error);

#endif
