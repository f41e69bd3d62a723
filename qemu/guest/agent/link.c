// SPDX-License-Identifier: GPL-2.0
/* Sends and receives frames. Only one process can open a virtio port, so no other can forge one. */
#include "agent.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define PORT_WAIT_US 2000
#define PORT_ATTEMPTS 10000

bool write_all(int fd, const void *data, size_t size)
{
	const char *next = data;

	while (size) {
		ssize_t written = write(fd, next, size);

		if (written < 0)
			return false;
		/* A port accepts nothing during a shutdown. Spinning would block the shutdown. */
		if (!written)
			usleep(PORT_WAIT_US);
		next += written;
		size -= written;
	}
	return true;
}

size_t read_all(int fd, void *data, size_t size)
{
	size_t done = 0;
	ssize_t got;

	while (done < size && (got = read(fd, (char *)data + done, size - done)) > 0)
		done += got;
	return done;
}

/* @name_file is /sys/class/virtio-ports/DEVICE/name. */
static int open_if_ours(char *name_file)
{
	int fd = open(name_file, O_RDONLY);
	char text[64] = "";

	if (fd < 0)
		return -1;
	read_all(fd, text, sizeof(text) - 1);
	close(fd);
	if (strcmp(text, LINK_PORT_NAME "\n") != 0)
		return -1;
	*strrchr(name_file, '/') = '\0';
	snprintf(text, sizeof(text), "/dev%s", strrchr(name_file, '/'));
	return open(text, O_RDWR | O_CLOEXEC);
}

void link_open(void)
{
	struct pollfd *port = &watches[WATCH_LINK];

	/* After the driver's probe, the port still has to appear, get its name, and connect. */
	for (int attempt = 0; attempt < PORT_ATTEMPTS; attempt++) {
		glob_t names = {};

		if (port->fd < 0)
			glob("/sys/class/virtio-ports/*/name", 0, NULL, &names);
		for (size_t i = 0; port->fd < 0 && i < names.gl_pathc; i++)
			port->fd = open_if_ours(names.gl_pathv[i]);
		globfree(&names);
		if (port->fd >= 0 && poll(port, 1, 0) >= 0 && !(port->revents & POLLHUP))
			return;
		usleep(PORT_WAIT_US);
	}
	errno = ENODEV;
	fatal("opening the virtio port to the host");
}

void link_send(enum frame_type type, const void *payload, size_t size)
{
	/* Each write switches to the host, so the header and the payload are sent together. */
	static struct {
		struct frame_header header;
		char payload[FRAME_CHUNK];
	} frame;

	frame.header = (struct frame_header){ .type = type, .size = size };
	if (size)
		memcpy(frame.payload, payload, size);
	if (!write_all(watches[WATCH_LINK].fd, &frame, sizeof(frame.header) + size))
		fatal("writing to the host");
}

char *link_receive(struct frame_header *header)
{
	alignas(uint64_t) static char payload[FRAME_MAX + 1];
	int fd = watches[WATCH_LINK].fd;

	errno = EPROTO;
	if (read_all(fd, header, sizeof(*header)) != sizeof(*header) || header->size > FRAME_MAX ||
	    read_all(fd, payload, header->size) != header->size)
		fatal("reading from the host");
	payload[header->size] = '\0';
	return payload;
}
