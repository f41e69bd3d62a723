/* SPDX-License-Identifier: GPL-2.0 */
/* Putting one module through its life. */
#ifndef MODLAB_CHECK_LIFE_H
#define MODLAB_CHECK_LIFE_H

#include "qemu/host/vm.h"
#include "scripts/tools/check/subject.h"

enum life_guest {
	LIFE_WATCHED, /* one processor, and modules/watch started */
	LIFE_RACING, /* two processors and stock RCU */
};

struct life {
	const struct subject *subject;
	GPtrArray
		*files; /* the module and those it may need; grows by what it asks the kernel for */
	const char *script; /* the text of a script, or NULL */
	const char *const *device_ids; /* QEMU's, of the devices that the user has given */
	const char *append; /* the user's kernel options, which may explain a refusal */
	unsigned int timeout_s;

	/* Gives a pristine guest with life->files staged. The previous one has been stopped. */
	struct vm *(*boot)(const struct life *life, enum life_guest guest, GError **error);
	int (*on_request)(struct vm *vm, char **words, GString *reply, void *data);
	void *data;
};

/* Fills in subject->result. Fails only if the module could not be tested. */
[[nodiscard]] bool check_life_check(const struct life *life, GError **error);

#endif
