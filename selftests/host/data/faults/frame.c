// SPDX-License-Identifier: GPL-2.0
/* Prints a frame that an honest guest never sends: "frame huge", "frame exit" or "frame file PATH". */
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "qemu/guest/agent/protocol.h"

static void print_frame(enum frame_type type, uint32_t size, const void *payload)
{
	const struct frame_header header = { .type = type, .size = size };

	fwrite(&header, sizeof(header), 1, stdout);
	if (payload)
		fwrite(payload, size, 1, stdout);
}

int main(int argc, char **argv)
{
	const struct frame_exit success = {};
	struct {
		uint32_t mode;
		char path[1020];
	} file = { .mode = S_IFREG | 0644 };

	if (argc == 2 && !strcmp(argv[1], "huge")) {
		print_frame(FRAME_STDOUT, UINT32_MAX, NULL);
	} else if (argc == 2 && !strcmp(argv[1], "exit")) {
		print_frame(FRAME_EXIT, sizeof(success), &success);
	} else if (argc == 3 && !strcmp(argv[1], "file")) {
		snprintf(file.path, sizeof(file.path), "%s", argv[2]);
		print_frame(FRAME_FILE, sizeof(file), &file);
	} else {
		return 2;
	}
	return 0;
}
