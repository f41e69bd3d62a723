// SPDX-License-Identifier: GPL-2.0
/*
 * `ask-host WORD...` sends its words to the agent over a Unix socket, and the agent sends them to
 * the host. The agent handles one request at a time; the others wait in the socket's backlog.
 */
#include "agent.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#define STATUS_NO_ANSWER 125

static const struct sockaddr_un address = { .sun_family = AF_UNIX, .sun_path = "/dev/ask-host" };
static int listener = -1;
static int client = -1;

/* A kernel without Unix sockets can still run commands; only ask-host fails there. */
void request_listen(void)
{
	int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);

	if (fd >= 0 && !bind(fd, (const struct sockaddr *)&address, sizeof(address)) &&
	    !listen(fd, SOMAXCONN))
		listener = fd;
	watches[WATCH_REQUEST].fd = listener;
}

void request_accept(void)
{
	static char words[FRAME_CHUNK];

	client = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
	if (client < 0)
		return;
	if (!command_running()) {
		request_reply(NULL, 0);
		return;
	}
	watches[WATCH_REQUEST].fd = -1;
	link_send(FRAME_REQUEST, words, read_all(client, words, sizeof(words)));
}

void request_reply(const char *reply, size_t size)
{
	write_all(client, reply, size);
	close(client);
	watches[WATCH_REQUEST].fd = listener;
}

int ask_host(char **words)
{
	int fd = socket(AF_UNIX, SOCK_STREAM, 0);
	unsigned char status;
	char text[4096];
	size_t size;

	if (fd < 0 || connect(fd, (const struct sockaddr *)&address, sizeof(address))) {
		perror("ask-host: connecting to the agent, which needs CONFIG_UNIX");
		return STATUS_NO_ANSWER;
	}
	for (; *words; words++)
		write_all(fd, *words, strlen(*words) + 1);
	shutdown(fd, SHUT_WR);
	if (!read_all(fd, &status, sizeof(status))) {
		fputs("ask-host: the host did not answer\n", stderr);
		return STATUS_NO_ANSWER;
	}
	while ((size = read_all(fd, text, sizeof(text))))
		write_all(status ? STDERR_FILENO : STDOUT_FILENO, text, size);
	return status;
}
