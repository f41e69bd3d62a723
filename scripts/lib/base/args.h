/* SPDX-License-Identifier: GPL-2.0 */
/* NULL-terminated lists of strings, such as the arguments or the environment of a program. */
#ifndef MODLAB_BASE_ARGS_H
#define MODLAB_BASE_ARGS_H

#include <glib.h>

/* A fixed list. It lives until the end of the enclosing block. */
#define ARGV(...) ((const char *const[]){ __VA_ARGS__ __VA_OPT__(, ) NULL })

/* Casts GLib's "char **" to a const list. An argument of any other type is a compile error. */
#define ARGV_OF(strv) _Generic((strv), char **: (const char *const *)(strv))

/* A list that grows and owns its strings. Declare it as "g_auto(args) name = {};". */
struct args {
	const char **words; /* NULL while the list is empty; adding a word can change the pointer */
	size_t count;
};

void args_clear(struct args *args);

typedef struct args args;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(args, args_clear)

/* Adds copies of @words, which may be NULL. args_add() stops at a word that is NULL. */
void args_add_all(struct args *args, const char *const *words);
#define args_add(args, ...) args_add_all(args, ARGV(__VA_ARGS__))
void args_add_printf(struct args *args, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Empties @args and returns its list, which is never NULL. Free the list with g_strfreev(). */
char **args_finish(struct args *args);

#endif
