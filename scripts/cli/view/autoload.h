/* SPDX-License-Identifier: GPL-2.0 */
/* Printing what `modlab autoload` found. */
#ifndef MODLAB_CLI_VIEW_AUTOLOAD_H
#define MODLAB_CLI_VIEW_AUTOLOAD_H

#include "scripts/tools/autoload/offline.h"
#include "scripts/tools/autoload/session.h"

/* "edu on distro (RELEASE), under mdev and busybox's modprobe" */
char *cli_autoload_title(const struct autoload_request *request,
			 const struct autoload_result *result);

/* "0000:00:03.0 is bound to ...". NULL if it is not. */
char *cli_autoload_success(const struct autoload_result *result);

void cli_autoload_print_text(const struct autoload_request *request,
			     const struct autoload_result *result);
void cli_autoload_print_json(const struct autoload_request *request,
			     const struct autoload_result *result);
void cli_autoload_print_html(const struct autoload_request *request,
			     const struct autoload_result *result);

/* @answers holds struct answer. */
void cli_answers_print_text(const struct kernel *kernel, const struct offline *offline,
			    const GPtrArray *answers);
void cli_answers_print_json(const struct kernel *kernel, const struct offline *offline,
			    const GPtrArray *answers);

#endif
