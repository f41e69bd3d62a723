// SPDX-License-Identifier: GPL-2.0
/*
 * The watcher's interface, /proc/modlab_watch. Reading it gives the facts; writing gives orders.
 *
 * Its main trick is to park the task that unloads the module, after the exit function and before
 * the memory is freed. What was left behind can then be looked at by name, and cannot yet crash.
 */
#include <linux/async.h>
#include <linux/blkdev.h>
#include <linux/file.h>
#include <linux/poll.h>
#include <linux/proc_fs.h>
#include <linux/uaccess.h>

#include "watch.h"

struct watch watch;

static DEFINE_RAW_SPINLOCK(notes_lock);
static char notes[32768];
static size_t notes_length;

static DECLARE_WAIT_QUEUE_HEAD(parking);
static pid_t task_to_park;
static bool parked;

void watch_note(const char *format, ...)
{
	unsigned long flags;
	va_list args;
	char *line;
	size_t length;

	raw_spin_lock_irqsave(&notes_lock, flags);
	line = notes + notes_length;
	va_start(args, format);
	length = vsnprintf(line, sizeof(notes) - notes_length, format, args);
	va_end(args);
	if (notes_length + length < sizeof(notes) && strstr(notes, line) == line)
		notes_length += length;
	notes[notes_length] = '\0';
	raw_spin_unlock_irqrestore(&notes_lock, flags);
}

static void arrive(struct module *module)
{
	raw_spin_lock_irq(&notes_lock);
	notes_length = 0;
	notes[0] = '\0';
	raw_spin_unlock_irq(&notes_lock);
	events_forget_references();
	watch.loads++;
	watch.init_ran = false;
	watch.exited = false;
	WRITE_ONCE(watch.module, module);
	survey_before_init();
}

static void depart(void)
{
	if (watch.init_ran && task_to_park == current->pid) {
		/* The loader does this too before it frees anything. */
		async_synchronize_full();
		watch.exited = true;
		ledger_for_each(survey_note_callback, NULL);
		WRITE_ONCE(parked, true);
		wake_up_all(&parking);
		wait_event_idle(parking, !READ_ONCE(parked));
	}
	/* Hooks run with preemption off, so the loader's grace period waits for those under way. */
	WRITE_ONCE(watch.module, NULL);
}

static int module_changed(struct notifier_block *block, unsigned long state, void *data)
{
	struct module *module = data;

	if (strcmp(module->name, watch.name))
		return NOTIFY_DONE;
	if (state == MODULE_STATE_COMING)
		arrive(module);
	else if (state == MODULE_STATE_LIVE)
		watch.init_ran = true;
	else if (state == MODULE_STATE_GOING)
		depart();
	return NOTIFY_OK;
}

/* Last, so that tracing and the like have cleaned up after the module. */
static struct notifier_block module_notifier = {
	.notifier_call = module_changed,
	.priority = INT_MIN,
};

/* The first method in a table of operations that is the module's, or else the table, or NULL. */
static const void *find_watched(const void *table, size_t size)
{
	for (const void *const *word = table; (const void *)word < table + size; word++)
		if (is_watched(*word))
			return *word;
	return is_watched(table) ? table : NULL;
}

/* Succeeds if using the open file @fd would lead straight into the module. */
static int check_served(unsigned int fd)
{
	struct file *file = fget(fd);
	const void *entrance;

	if (!file)
		return -EBADF;
	entrance = find_watched(file->f_op, sizeof(*file->f_op));
#ifdef CONFIG_BLOCK
	if (S_ISBLK(file_inode(file)->i_mode)) {
		const struct gendisk *disk = I_BDEV(file->f_mapping->host)->bd_disk;

		entrance = is_watched(disk->fops) ? find_watched(disk->fops, sizeof(*disk->fops)) :
						    NULL;
	}
#endif
	fput(file);
	if (!entrance)
		return -ENOENT;
	watch_note("served\t%pS\n", entrance);
	return 0;
}

static int obey(const char *order, const char *argument)
{
	unsigned int number = 0;

	if (!strcmp(order, "watch"))
		return strscpy(watch.name, argument, sizeof(watch.name)) < 0 ? -ENAMETOOLONG : 0;
	if (argument[0] && kstrtouint(argument, 10, &number))
		return -EINVAL;

	if (!strcmp(order, "served"))
		return check_served(number);
	if (!strcmp(order, "fail")) {
		watch.fail_nth = number;
	} else if (!strcmp(order, "park")) {
		task_to_park = current->pid;
	} else if (!strcmp(order, "release")) {
		WRITE_ONCE(parked, false);
		wake_up_all(&parking);
	} else if (!strcmp(order, "settle")) {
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
	char *order;

	if (size >= sizeof(line))
		return -EINVAL;
	if (copy_from_user(line, from, size))
		return -EFAULT;
	order = strsep(&rest, " ");
	return obey(order, rest ?: "") ?: size;
}

static int watch_show(struct seq_file *out, void *unused)
{
	seq_puts(out, notes);
	events_show_missing(out);
	calls_show_missing(out);
	events_show_references(out);
	if (READ_ONCE(parked)) {
		seq_printf(out, "parked\t%u\n", watch.loads);
		survey_show(out);
	} else {
		survey_show_entrances(out);
	}
	return 0;
}

static int watch_open(struct inode *inode, struct file *file)
{
	/* Large, because the survey is repeated each time that the buffer has to grow. */
	return single_open_size(file, watch_show, NULL, file->f_mode & FMODE_WRITE ? 1 : SZ_256K);
}

/* Readable means parked. */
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

/* There is no unwinding and no exit: a guest in which this fails is thrown away. */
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

MODULE_DESCRIPTION("Follows one module through its life for modlab check");
MODULE_LICENSE("GPL");
