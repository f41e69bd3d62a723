// SPDX-License-Identifier: GPL-2.0
/*
 * Some of QEMU's devices, such as edu, do not save their state in a snapshot. After a restore they
 * lack the addresses that the firmware gave them. So the agent saves the configuration space of
 * each device before the snapshot and writes it back afterwards, as a kernel does for a suspend.
 */
#include "agent.h"

#include <fcntl.h>
#include <glob.h>
#include <linux/pci_regs.h>
#include <stdlib.h>
#include <unistd.h>

#define CONFIG_WORDS (PCI_CFG_SPACE_SIZE / sizeof(uint32_t))

static struct saved_device {
	int fd;
	uint32_t config[CONFIG_WORDS];
} *devices;
static size_t device_count;

void pci_save(void)
{
	glob_t files = {};

	glob("/sys/bus/pci/devices/*/config", 0, NULL, &files);
	device_count = files.gl_pathc;
	devices = calloc(device_count + 1, sizeof(*devices));
	if (!devices)
		fatal("saving the PCI devices");
	for (size_t i = 0; i < device_count; i++) {
		devices[i].fd = open(files.gl_pathv[i], O_RDWR | O_CLOEXEC);
		read_all(devices[i].fd, devices[i].config, sizeof(devices[i].config));
	}
	globfree(&files);
}

static void restore_device(const struct saved_device *device)
{
	uint32_t now[CONFIG_WORDS];

	if (pread(device->fd, now, sizeof(now), 0) != sizeof(now))
		return;
	/* The loop runs backwards, so that the command register enables the device last. */
	for (size_t i = CONFIG_WORDS; i--;)
		if (now[i] != device->config[i] &&
		    pwrite(device->fd, &device->config[i], sizeof(now[i]), i * sizeof(now[i])) < 0)
			fatal("restoring a PCI device");
}

void pci_restore(void)
{
	for (size_t i = 0; i < device_count; i++) {
		restore_device(&devices[i]);
		close(devices[i].fd);
	}
}
