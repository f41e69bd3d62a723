/* SPDX-License-Identifier: GPL-2.0 */
/* A private folder with QEMU's debugger socket, and a gdb script that connects to it. */
#ifndef MODLAB_GDB_SESSION_H
#define MODLAB_GDB_SESSION_H

#include "qemu/host/vm.h"
#include "scripts/lib/kernel/kernel.h"

struct gdb_session {
	struct cache_entry *folder;
	char *socket; /* for vm_config */
	char *script; /* for gdb -x */
};

[[nodiscard]] struct gdb_session *gdb_session_new(GError **error);

/* Removes the folder. */
void gdb_session_free(struct gdb_session *session);

typedef struct gdb_session debug_session;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(debug_session, gdb_session_free)

/*
 * Writes the script, which gives gdb the symbols of the demo modules and of @files whenever one is
 * loaded in @guest. @sources are what -m named, for gdb to look for source files near.
 */
[[nodiscard]] bool gdb_session_prepare(struct gdb_session *session, const struct kernel *target,
				       struct vm *guest, const char *const *files,
				       const char *const *sources, GError **error);

#endif
