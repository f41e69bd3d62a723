/* SPDX-License-Identifier: GPL-2.0 */
/* The guest's init, which stays on as the host's agent. */
#ifndef MODLAB_GUEST_AGENT_AGENT_H
#define MODLAB_GUEST_AGENT_AGENT_H

#include <poll.h>
#include <stddef.h>

#include "protocol.h"

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))

/* What the main loop waits for. A negative fd is not watched. */
enum watch {
	WATCH_LINK,
	WATCH_STDIN,
	WATCH_STDOUT,
	WATCH_STDERR,
	WATCH_LOG,
	WATCH_REQUEST,
	WATCH_COUNT,
};

extern struct pollfd watches[WATCH_COUNT];

/* boot.c */
void boot(void);
void wake(const struct frame_wake *state);

/* Says why on the console and exits, which makes the kernel panic. */
[[noreturn]] void die(const char *what);

/* link.c */
void link_open(void);

/* @size is at most FRAME_CHUNK. */
void link_send(enum frame_type type, const void *payload, size_t size);

/* The payload is NUL-terminated, and valid until the next call. */
char *link_receive(struct frame_header *header);

bool write_all(int fd, const void *data, size_t size);

/* Reads until @size bytes or the end have come, and returns how many did. */
size_t read_all(int fd, void *data, size_t size);

/* files.c */
void files_begin(char *payload);
void files_append(const char *data, size_t size);
void files_end(void);

/* command.c */
void command_start(char *payload);
bool command_running(void);
void command_input(const char *data, size_t size);
void command_resize(const void *window);
void command_serve(void);
void command_reap(void);

/* pci.c */
void pci_save(void);
void pci_restore(void);

/* request.c */
void request_listen(void);
void request_accept(void);
void request_reply(const char *reply, size_t size);
int ask_host(char **words);

#endif
