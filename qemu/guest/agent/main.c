// SPDX-License-Identifier: GPL-2.0
#include "agent.h"

#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <time.h>
#include <unistd.h>

struct pollfd watches[WATCH_COUNT] = {
	[WATCH_LINK] = { .fd = -1, .events = POLLIN },
	[WATCH_STDIN] = { .fd = -1, .events = POLLOUT },
	[WATCH_STDOUT] = { .fd = -1, .events = POLLIN },
	[WATCH_STDERR] = { .fd = -1, .events = POLLIN },
	[WATCH_LOG] = { .fd = -1, .events = POLLIN },
	[WATCH_REQUEST] = { .fd = -1, .events = POLLIN },
};

static volatile sig_atomic_t child_ended;

static void on_child(int signal_number)
{
	child_ended = 1;
}

static void send_time(void)
{
	struct frame_time reading;
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC_RAW, &now);
	reading.uptime_ns = now.tv_sec * 1000000000ULL + now.tv_nsec;
	link_send(FRAME_TIME, &reading, sizeof(reading));
}

static void serve_host(void)
{
	struct frame_header header;
	char *payload = link_receive(&header);

	switch (header.type) {
	case FRAME_WAKE:
		set_clock_and_entropy((struct frame_wake *)payload);
		pci_restore();
		link_send(FRAME_DONE, NULL, 0);
		break;
	case FRAME_SAVE_PCI:
		pci_save();
		link_send(FRAME_DONE, NULL, 0);
		break;
	case FRAME_GET_TIME:
		send_time();
		break;
	case FRAME_FILE:
		files_begin(payload);
		break;
	case FRAME_FILE_DATA:
		files_append(payload, header.size);
		break;
	case FRAME_FILES_END:
		files_end();
		break;
	case FRAME_EXEC:
		command_start(payload);
		break;
	case FRAME_STDIN:
		command_input(payload, header.size);
		break;
	case FRAME_WINDOW:
		command_resize(payload);
		break;
	case FRAME_REPLY:
		request_reply(payload, header.size);
		break;
	default:
		errno = EPROTO;
		fatal("unknown frame from the host");
	}
}

[[noreturn]] static void serve(void)
{
	static const struct timespec heartbeat = { .tv_sec = HEARTBEAT_MS / 1000 };
	sigset_t blocked, waiting;

	sigemptyset(&blocked);
	sigaddset(&blocked, SIGCHLD);
	sigprocmask(SIG_BLOCK, &blocked, &waiting);
	signal(SIGCHLD, on_child);

	link_send(FRAME_DONE, NULL, 0);
	for (;;) {
		int ready = ppoll(watches, WATCH_COUNT, command_running() ? &heartbeat : NULL,
				  &waiting);

		if (!ready)
			link_send(FRAME_HEARTBEAT, NULL, 0);
		if (ready > 0) {
			command_serve();
			if (watches[WATCH_LINK].revents)
				serve_host();
			if (watches[WATCH_REQUEST].revents)
				request_accept();
		}
		if (child_ended) {
			child_ended = 0;
			command_reap();
		}
	}
}

int main(int argc, char **argv)
{
	/* With this priority, the agent sends a command's output before it can crash the kernel. */
	const struct sched_param priority = { .sched_priority = 1 };

	if (getpid() != 1)
		return ask_host(argv + 1);
	set_up_system();
	link_open();
	request_listen();
	sched_setscheduler(0, SCHED_FIFO | SCHED_RESET_ON_FORK, &priority);
	serve();
}
