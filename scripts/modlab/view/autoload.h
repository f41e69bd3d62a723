/* SPDX-License-Identifier: GPL-2.0 */
/* Printing what `modlab autoload` found. */
#ifndef MODLAB_VIEW_AUTOLOAD_H
#define MODLAB_VIEW_AUTOLOAD_H

#include "scripts/autoload/offline.h"
#include "scripts/autoload/session.h"

/* "edu on distro (RELEASE), under mdev and busybox's modprobe" */
char *autoload_title(const struct autoload_request *request, const struct autoload_result *result);

/* "0000:00:03.0 is bound to ...". NULL if it is not. */
char *autoload_success(const struct autoload_result *result);

void autoload_print_text(const struct autoload_request *request,
			 const struct autoload_result *result);
void autoload_print_json(const struct autoload_request *request,
			 const struct autoload_result *result);
void autoload_print_html(const struct autoload_request *request,
			 const struct autoload_result *result);

/* @answers holds struct answer. */
void answers_print_text(const struct kernel *kernel, const struct offline *offline,
			const GPtrArray *answers);
void answers_print_json(const struct kernel *kernel, const struct offline *offline,
			const GPtrArray *answers);

#endif
