/* SPDX-License-Identifier: GPL-2.0 */
/* The agent is the guest's init process. It sets up the system, and then serves the host. */
#ifndef MODLAB_GUEST_AGENT_AGENT_H
#define MODLAB_GUEST_AGENT_AGENT_H

#include <poll.h>
#include <stddef.h>

#include "protocol.h"

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* The indexes of watches[], which the main loop polls. An entry with a negative fd is ignored. */
enum watched_fd {
	WATCH_LINK,
	WATCH_STDIN,
	WATCH_STDOUT,
	WATCH_STDERR,
	WATCH_LOG,
	WATCH_REQUEST,
	WATCH_COUNT,
};

extern struct pollfd watches[WATCH_COUNT];

/* boot.c prepares the system. */
void set_up_system(void);
void set_clock_and_entropy(const struct frame_wake *state);

/* Prints @what and errno on the console, and exits. The kernel panics when init exits. */
[[noreturn]] void fatal(const char *what);

/* link.c exchanges frames with the host. */
void link_open(void);

/* @size is at most FRAME_CHUNK. */
void link_send(enum frame_type type, const void *payload, size_t size);

/* Reads one frame. Returns its payload, which ends with a NUL and is valid until the next call. */
char *link_receive(struct frame_header *header);

bool write_all(int fd, const void *data, size_t size);

/* Reads @size bytes, or fewer if the input ends first. Returns the number of bytes read. */
size_t read_all(int fd, void *data, size_t size);

/* files.c stores the files that the host sends. */
void files_begin(char *payload);
void files_append(const char *data, size_t size);
void files_end(void);

/* command.c runs, in the guest, the command that the host sends. */
void command_start(char *payload);
bool command_running(void);
void command_input(const char *data, size_t size);
void command_resize(const void *window);
void command_serve(void);
void command_reap(void);

/* pci.c keeps the configuration of PCI devices across a snapshot. */
void pci_save(void);
void pci_restore(void);

/* request.c implements the ask-host program, and passes its requests to the host. */
void request_listen(void);
void request_accept(void);
void request_reply(const char *reply, size_t size);
int ask_host(char **words);

#endif
