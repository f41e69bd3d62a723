/* SPDX-License-Identifier: GPL-2.0 */
/* Prints the results of `modlab autoload`. */
#ifndef MODLAB_CLI_VIEW_AUTOLOAD_H
#define MODLAB_CLI_VIEW_AUTOLOAD_H

#include "scripts/tools/autoload/offline.h"
#include "scripts/tools/autoload/session.h"

/* Returns a title such as "edu on distro (RELEASE), under mdev and busybox's modprobe". */
char *cli_autoload_title(const struct autoload_request *request,
			 const struct autoload_result *result);

/* Returns a sentence that names the device and its driver, or NULL if no driver is bound. */
char *cli_autoload_success(const struct autoload_result *result);

/* Adds an indented line with the label and the value of each field of the modalias @text. */
void cli_autoload_add_fields(const char *text, struct args *lines);

void cli_autoload_print_text(const struct autoload_request *request,
			     const struct autoload_result *result);
void cli_autoload_print_json(const struct autoload_request *request,
			     const struct autoload_result *result);
void cli_autoload_print_html(const struct autoload_request *request,
			     const struct autoload_result *result);

/* These print the results of --modalias. @answers is an array of struct offline_answer. */
void cli_answers_print_text(const struct offline_lookup *offline, const GPtrArray *answers);
void cli_answers_print_json(const struct offline_lookup *offline, const GPtrArray *answers);

#endif
