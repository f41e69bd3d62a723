/* SPDX-License-Identifier: GPL-2.0 */
/* Saves and restores the sysctls and parameters that a case lists in .restores (see needs.h). */
#ifndef MODLAB_SELFTESTS_SETTINGS_H
#define MODLAB_SELFTESTS_SETTINGS_H

/* Saves the text of each file in the list @paths. settings_restore() writes it back. */
struct setting *settings_save(const char *paths);
void settings_restore(struct setting *saved);

#endif
