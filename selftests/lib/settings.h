/* SPDX-License-Identifier: GPL-2.0 */
/* Putting back the sysctls and parameters that a case names in .restores. */
#ifndef MODLAB_SELFTESTS_SETTINGS_H
#define MODLAB_SELFTESTS_SETTINGS_H

/* The text of the files in @paths, a list, until settings_restore() writes it back. */
struct setting *settings_save(const char *paths);
void settings_restore(struct setting *saved);

#endif
