/* SPDX-License-Identifier: GPL-2.0 */
/* The cached result of building one source, which is made again only if it may have changed. */
#ifndef MODLAB_KERNEL_MODULE_RESULT_H
#define MODLAB_KERNEL_MODULE_RESULT_H

#include "scripts/kernel/module_make.h"

/* Beside the .ko files, a result has each of these if there is something to put in it. */
#define MODULE_RESULT_UNDEFINED "undefined" /* see module_log_undefined() */
#define MODULE_RESULT_SYMBOL_LISTS "symbol-lists" /* see module_log_symbol_lists() */
#define MODULE_RESULT_MESSAGES ".messages" /* follows NAME.ko; see module_log_about() */

/* @set names one of modlab's own, or is NULL. *@log is set only if make was run. */
[[nodiscard]] struct cache_entry *module_result_get(struct module_make *make, const char *set,
						    char **log, GError **error);

#endif
