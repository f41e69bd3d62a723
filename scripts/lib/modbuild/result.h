/* SPDX-License-Identifier: GPL-2.0 */
/* The cached result of building one source, which is made again only if it may have changed. */
#ifndef MODLAB_MODBUILD_RESULT_H
#define MODLAB_MODBUILD_RESULT_H

#include "scripts/lib/modbuild/make.h"

/* Beside the .ko files, a result has each of these if there is something to put in it. */
#define MODULE_RESULT_UNDEFINED "undefined" /* see modbuild_log_undefined() */
#define MODULE_RESULT_SYMBOL_LISTS "symbol-lists" /* see modbuild_log_symbol_lists() */
#define MODULE_RESULT_MESSAGES ".messages" /* follows NAME.ko; see modbuild_log_about() */

/* @set names one of modlab's own, or is NULL. *@log is set only if make was run. */
[[nodiscard]] struct cache_entry *modbuild_result_get(struct module_make *make, const char *set,
						      char **log, GError **error);

#endif
