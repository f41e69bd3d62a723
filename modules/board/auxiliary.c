// SPDX-License-Identifier: GPL-2.0
/* An auxiliary device is named MODULE.FUNCTION, where MODULE is the module that creates it. */
#include <linux/auxiliary_bus.h>
#include <linux/slab.h>

#include "board.h"

struct function {
	struct auxiliary_device auxdev;
	char name[AUXILIARY_NAME_SIZE];
};

static void function_release(struct device *dev)
{
	kfree(container_of(dev, struct function, auxdev.dev));
}

static struct device *auxiliary_plug(struct device *board, const char *name)
{
	const char *dot = strchr(name, '.');
	struct function *function;
	int err;

	if (!dot || strlen(name) >= AUXILIARY_NAME_SIZE)
		return ERR_PTR(-EINVAL);
	function = kzalloc(sizeof(*function), GFP_KERNEL);
	if (!function)
		return ERR_PTR(-ENOMEM);
	strscpy(function->name, name, sizeof(function->name));
	function->name[dot - name] = '\0';
	function->auxdev.name = &function->name[dot - name + 1];
	function->auxdev.dev.parent = board;
	function->auxdev.dev.release = function_release;

	err = auxiliary_device_init(&function->auxdev);
	if (err) {
		kfree(function);
		return ERR_PTR(err);
	}
	err = __auxiliary_device_add(&function->auxdev, function->name);
	if (err) {
		auxiliary_device_uninit(&function->auxdev);
		return ERR_PTR(err);
	}
	return &function->auxdev.dev;
}

static void auxiliary_unplug(struct device *dev)
{
	auxiliary_device_delete(to_auxiliary_dev(dev));
	auxiliary_device_uninit(to_auxiliary_dev(dev));
}

const struct board_socket auxiliary_socket = {
	.type = "lab-auxiliary",
	.default_name = "lab_board.port",
	.plug = auxiliary_plug,
	.unplug = auxiliary_unplug,
};
