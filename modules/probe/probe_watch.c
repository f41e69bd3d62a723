// SPDX-License-Identifier: GPL-2.0
/*
 * Observes and acts inside the kernel for the tests. It logs every module notification, refuses new
 * modules with the errno in its parameter "veto", and makes the calls that probe_abi.h lists.
 */
#include <linux/firmware.h>
#include <linux/kallsyms.h>
#include <linux/kmod.h>
#include <linux/kthread.h>
#include <linux/miscdevice.h>
#include <linux/uaccess.h>

#include "probe.h"
#include "probe_arch.h"
#include "probe_track.h"

static int veto;
module_param(veto, int, 0644);

/* The most recently loaded module, or NULL once that module is unloaded. */
static struct module *subject;
static DEFINE_MUTEX(subject_lock);

static struct miscdevice watch_device;

static int log_notification(struct notifier_block *block, unsigned long event, void *data)
{
	static const char *const names[] = {
		[MODULE_STATE_LIVE] = "live",
		[MODULE_STATE_COMING] = "coming",
		[MODULE_STATE_GOING] = "going",
		[MODULE_STATE_UNFORMED] = "unformed",
	};
	struct module *module = data;

	if (module == THIS_MODULE)
		return NOTIFY_DONE;
	probe_log("told %s of %s, which is %s", names[event], module->name, names[module->state]);

	mutex_lock(&subject_lock);
	if (event == MODULE_STATE_COMING)
		subject = module;
	else if (event == MODULE_STATE_GOING && subject == module)
		subject = NULL;
	mutex_unlock(&subject_lock);
	return NOTIFY_OK;
}

static int apply_veto(struct notifier_block *block, unsigned long event, void *data)
{
	return notifier_from_errno(event == MODULE_STATE_COMING ? -veto : 0);
}

/* The veto comes second, so that there is an earlier notifier to roll back. */
static struct notifier_block log_notifier = { .notifier_call = log_notification, .priority = 1 };
static struct notifier_block veto_notifier = { .notifier_call = apply_veto };

static long call_symbol(enum probe_operation operation, struct probe_call *call)
{
	switch (operation) {
	case PROBE_SYMBOL_GET:
		call->number = (unsigned long)__symbol_get(call->text);
		return 0;
	case PROBE_SYMBOL_REQUEST:
		/* symbol_request() does the same, but needs the name at compile time. */
		call->number = (unsigned long)try_then_request_module(__symbol_get(call->text),
								      "symbol:%s", call->text);
		return 0;
#ifdef CONFIG_MODULE_UNLOAD
	case PROBE_SYMBOL_PUT:
		__symbol_put(call->text);
		return 0;
	case PROBE_SYMBOL_PUT_ADDR:
		symbol_put_addr((void *)(unsigned long)call->number);
		return 0;
#endif
	default:
		return -EOPNOTSUPP;
	}
}

/* The caller's open file keeps this code loaded until the thread has dropped its reference. */
static int put_and_exit(void *module)
{
	__module_put_and_kthread_exit(module, 0);
}

static long call_subject(enum probe_operation operation)
{
	switch (operation) {
	case PROBE_MODULE_TRY_GET:
		return try_module_get(subject);
	case PROBE_MODULE_GET:
		__module_get(subject);
		return 0;
	case PROBE_MODULE_PUT:
		module_put(subject);
		return 0;
	default:
		return PTR_ERR_OR_ZERO(kthread_run(put_and_exit, subject, "probe_put"));
	}
}

static long call_module(enum probe_operation operation)
{
	long ret;

	mutex_lock(&subject_lock);
	ret = subject ? call_subject(operation) : -ESRCH;
	mutex_unlock(&subject_lock);
	return ret;
}

static void firmware_arrived(const struct firmware *firmware, void *context)
{
	if (firmware)
		probe_log("callback got '%.*s'", (int)firmware->size, firmware->data);
	else
		probe_log("callback got nothing");
	release_firmware(firmware);
	probe_gate(PROBE_HOLD_ASYNC);
}

static int fetch_firmware(enum probe_operation operation, const struct probe_call *call,
			  const struct firmware **firmware, char *buffer, size_t size)
{
	struct device *device = watch_device.this_device;

	switch (operation) {
	case PROBE_FIRMWARE_NULL:
		return request_firmware(firmware, NULL, device);
	case PROBE_FIRMWARE_NOWARN:
		return firmware_request_nowarn(firmware, call->text, device);
	case PROBE_FIRMWARE_DIRECT:
		return request_firmware_direct(firmware, call->text, device);
	case PROBE_FIRMWARE_INTO_BUFFER:
		return request_firmware_into_buf(firmware, call->text, device, buffer,
						 min_t(u64, size, call->number));
	case PROBE_FIRMWARE_PARTIAL:
		return request_partial_firmware_into_buf(firmware, call->text, device, buffer, size,
							 call->number);
	default:
		return request_firmware(firmware, call->text, device);
	}
}

static long call_firmware(enum probe_operation operation, struct probe_call *call)
{
	const struct firmware *firmware;
	char *buffer;
	long ret;

	/* The firmware loader may map the buffer, so it cannot be on the stack. */
	buffer = kzalloc(sizeof(call->text), GFP_KERNEL);
	if (!buffer)
		return -ENOMEM;

	ret = fetch_firmware(operation, call, &firmware, buffer, sizeof(call->text));
	if (!ret) {
		ret = firmware->size;
		snprintf(call->text, sizeof(call->text), "%.*s", (int)ret, firmware->data);
		release_firmware(firmware);
	}
	kfree(buffer);
	return ret;
}

/* Stores the byte that is there already, so the test leaves no trace. */
static bool is_writable(char *address, char byte)
{
	pagefault_disable();
	__put_kernel_nofault(address, &byte, char, read_only);
	pagefault_enable();
	return true;

read_only:
	pagefault_enable();
	return false;
}

static long call_access(struct probe_call *call)
{
	char *address = (char *)(unsigned long)call->number;
	char byte;

	if (copy_from_kernel_nofault(&byte, address, 1))
		return sprintf(call->text, "---");
	return sprintf(call->text, "r%c%c", is_writable(address, byte) ? 'w' : '-',
		       probe_execute_letter(call->number));
}

static long dispatch(enum probe_operation operation, struct probe_call *call)
{
	switch (operation) {
	case PROBE_SYMBOL_GET ... PROBE_SYMBOL_PUT_ADDR:
		return call_symbol(operation, call);
	case PROBE_MODULE_TRY_GET ... PROBE_MODULE_PUT_IN_THREAD:
		return call_module(operation);
	case PROBE_REQUEST:
		return request_module("%s", call->text);
	case PROBE_REQUEST_NOWAIT:
		return request_module_nowait("%s", call->text);
	case PROBE_FIRMWARE ... PROBE_FIRMWARE_PARTIAL:
		return call_firmware(operation, call);
	case PROBE_FIRMWARE_NOWAIT:
		return request_firmware_nowait(THIS_MODULE, call->number, call->text,
					       watch_device.this_device, GFP_KERNEL, NULL,
					       firmware_arrived);
	case PROBE_DESCRIBE:
		return snprintf(call->text, sizeof(call->text), "%pS",
				(void *)(unsigned long)call->number);
	case PROBE_PEEK:
		return copy_from_kernel_nofault(&call->number, (void *)(unsigned long)call->number,
						sizeof(call->number));
	case PROBE_ACCESS:
		return call_access(call);
	case PROBE_TRACK_START:
		return track_start();
	case PROBE_TRACK_COUNT:
		return track_count(call->text, sizeof(call->text));
	default:
		return -EOPNOTSUPP;
	}
}

static long watch_ioctl(struct file *file, unsigned int command, unsigned long argument)
{
	struct probe_call __user *user_call = (void __user *)argument;
	struct probe_call call;

	if (!capable(CAP_SYS_MODULE))
		return -EPERM;
	if (command != PROBE_IOCTL(_IOC_NR(command)))
		return -ENOTTY;
	if (copy_from_user(&call, user_call, sizeof(call)))
		return -EFAULT;

	call.text[sizeof(call.text) - 1] = '\0';
	call.result = dispatch(_IOC_NR(command), &call);
	return copy_to_user(user_call, &call, sizeof(call)) ? -EFAULT : 0;
}

static const struct file_operations watch_fops = {
	.owner = THIS_MODULE,
	.unlocked_ioctl = watch_ioctl,
};

static struct miscdevice watch_device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = "probe_watch",
	.fops = &watch_fops,
	.mode = 0600,
};

static int __init probe_watch_init(void)
{
	int err = probe_enter();

	if (!err)
		err = misc_register(&watch_device);
	if (err)
		return err;

	/* These calls fail only for a notifier that is already registered. */
	register_module_notifier(&log_notifier);
	register_module_notifier(&veto_notifier);
	return 0;
}
module_init(probe_watch_init);

static void __exit probe_watch_exit(void)
{
	unregister_module_notifier(&veto_notifier);
	unregister_module_notifier(&log_notifier);
	misc_deregister(&watch_device);
	track_stop();
	probe_leave();
}
module_exit(probe_watch_exit);

MODULE_FIRMWARE("probe/declared-but-absent.bin");
MODULE_DESCRIPTION("Loader test fixture: notifiers and in-kernel calls");
MODULE_LICENSE("GPL");
