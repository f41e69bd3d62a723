// SPDX-License-Identifier: GPL-2.0
/*
 * The watcher's interface is /proc/modlab_watch. A read returns the facts, and a write is a command.
 *
 * The watcher can park a module: it blocks the task that unloads the module, after the exit
 * function has returned and before the loader frees the memory. Anything that the module has left
 * behind then still has its symbol names, and cannot crash the kernel yet.
 */
#include <linux/async.h>
#include <linux/blkdev.h>
#include <linux/file.h>
#include <linux/poll.h>
#include <linux/proc_fs.h>
#include <linux/uaccess.h>

#include "watch.h"

static DECLARE_WAIT_QUEUE_HEAD(parking);
static pid_t task_to_park;
static bool parked;

static void module_coming(struct module *module)
{
	facts_reset();
	events_reset_references();
	watched.loads++;
	watched.init_ran = false;
	watched.exited = false;
	WRITE_ONCE(watched.module, module);
	survey_before_init();
}

static void module_going(void)
{
	if (watched.init_ran && task_to_park == current->pid) {
		/* The loader also waits for asynchronous calls before it frees the module. */
		async_synchronize_full();
		watched.exited = true;
		ledger_for_each(survey_record_callback, NULL);
		WRITE_ONCE(parked, true);
		wake_up_all(&parking);
		wait_event_idle(parking, !READ_ONCE(parked));
	}
	/* Hooks run with preemption off, so the loader's RCU grace period waits for running ones. */
	WRITE_ONCE(watched.module, NULL);
}

static int module_changed(struct notifier_block *block, unsigned long state, void *data)
{
	struct module *module = data;

	if (strcmp(module->name, watched.name))
		return NOTIFY_DONE;
	if (state == MODULE_STATE_COMING)
		module_coming(module);
	else if (state == MODULE_STATE_LIVE)
		watched.init_ran = true;
	else if (state == MODULE_STATE_GOING)
		module_going();
	return NOTIFY_OK;
}

/* This notifier runs last, when subsystems such as tracing have cleaned up after the module. */
static struct notifier_block module_notifier = {
	.notifier_call = module_changed,
	.priority = INT_MIN,
};

/* Returns the first method of @table that lies in the module, else @table if that does, else NULL. */
static const void *find_watched(const void *table, size_t size)
{
	for (const void *const *word = table; (const void *)word < table + size; word++)
		if (is_watched(*word))
			return *word;
	return is_watched(table) ? table : NULL;
}

/* Succeeds if the kernel calls the module directly for operations on the open file @fd. */
static int check_file_is_served(unsigned int fd)
{
	struct file *file = fget(fd);
	const void *method;

	if (!file)
		return -EBADF;
	method = find_watched(file->f_op, sizeof(*file->f_op));
#ifdef CONFIG_BLOCK
	if (S_ISBLK(file_inode(file)->i_mode)) {
		const struct gendisk *disk = I_BDEV(file->f_mapping->host)->bd_disk;

		method = is_watched(disk->fops) ? find_watched(disk->fops, sizeof(*disk->fops)) :
						  NULL;
	}
#endif
	fput(file);
	if (!method)
		return -ENOENT;
	facts_add("served\t%pS\n", method);
	return 0;
}

static int run_command(const char *command, const char *argument)
{
	unsigned int number = 0;

	if (!strcmp(command, "watch"))
		return strscpy(watched.name, argument, MODULE_NAME_LEN) < 0 ? -ENAMETOOLONG : 0;
	if (argument[0] && kstrtouint(argument, 10, &number))
		return -EINVAL;

	if (!strcmp(command, "served"))
		return check_file_is_served(number);
	if (!strcmp(command, "fail")) {
		watched.fail_nth = number;
	} else if (!strcmp(command, "park")) {
		task_to_park = current->pid;
	} else if (!strcmp(command, "release")) {
		WRITE_ONCE(parked, false);
		wake_up_all(&parking);
	} else if (!strcmp(command, "settle")) {
		rcu_barrier();
	} else {
		return -EINVAL;
	}
	return 0;
}

static ssize_t watch_write(struct file *file, const char __user *from, size_t size, loff_t *offset)
{
	char line[MODULE_NAME_LEN + 16] = "";
	char *rest = line;
	char *command;

	if (size >= sizeof(line))
		return -EINVAL;
	if (copy_from_user(line, from, size))
		return -EFAULT;
	command = strsep(&rest, " ");
	return run_command(command, rest ?: "") ?: size;
}

static int watch_show(struct seq_file *out, void *unused)
{
	facts_show(out);
	events_show_references(out);
	if (READ_ONCE(parked)) {
		seq_printf(out, "parked\t%u\n", watched.loads);
		survey_show(out);
	} else {
		survey_show_entry_points(out);
	}
	return 0;
}

static int watch_open(struct inode *inode, struct file *file)
{
	/* The buffer starts large, because seq_file repeats the survey whenever it has to grow. */
	return single_open_size(file, watch_show, NULL, file->f_mode & FMODE_WRITE ? 1 : SZ_256K);
}

/* The file is readable while the module is parked. */
static __poll_t watch_poll(struct file *file, poll_table *table)
{
	poll_wait(file, &parking, table);
	return READ_ONCE(parked) ? EPOLLIN : 0;
}

static const struct proc_ops watch_ops = {
	.proc_open = watch_open,
	.proc_read = seq_read,
	.proc_lseek = seq_lseek,
	.proc_write = watch_write,
	.proc_poll = watch_poll,
	.proc_release = single_release,
};

/* The watcher needs no cleanup and no exit function, because its guest is thrown away. */
static int __init watch_init(void)
{
	int err = ledger_init();

	if (err)
		return err;
	if (!proc_create("modlab_watch", 0600, NULL, &watch_ops))
		return -ENOMEM;
	events_attach();
	calls_attach();
	return register_module_notifier(&module_notifier);
}
module_init(watch_init);

MODULE_DESCRIPTION("Observes one module for modlab check");
MODULE_LICENSE("GPL");
