/* SPDX-License-Identifier: GPL-2.0 */
/* A gdb session is a private folder that holds QEMU's debugger socket and a script for gdb. */
#ifndef MODLAB_GDB_SESSION_H
#define MODLAB_GDB_SESSION_H

#include "qemu/host/vm.h"
#include "scripts/lib/kernel/kernel.h"

struct gdb_session {
	struct cache_entry *folder;
	char *socket; /* the path for vm_config.gdb_socket */
	char *script; /* the path for `gdb -x` */
};

[[nodiscard]] struct gdb_session *gdb_session_new(GError **error);

/* Also removes the folder. */
void gdb_session_free(struct gdb_session *session);

typedef struct gdb_session gdb_session;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(gdb_session, gdb_session_free)

/*
 * Writes the script. It gives gdb the symbols of a demo module or of one of @files whenever @guest
 * loads that module. @sources are the arguments of -m; gdb looks for source files in their folders.
 */
[[nodiscard]] bool gdb_session_prepare(struct gdb_session *session, const struct kernel *target,
				       struct vm *guest, const char *const *files,
				       const char *const *sources, GError **error);

#endif
