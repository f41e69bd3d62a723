/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Starts a QEMU guest and runs commands in it. All of these calls block. A guest belongs to the
 * thread that started it, and dies with that thread. Whatever a guest sends is untrusted, and is
 * returned unchanged. A guest is "lost" once it can run no more commands, as after a crash.
 */
#ifndef MODLAB_HOST_VM_H
#define MODLAB_HOST_VM_H

#include <jansson.h>

#include "scripts/lib/base/arch.h"
#include "scripts/lib/base/fileset.h"

enum vm_accel {
	VM_ACCEL_AUTO,
	VM_ACCEL_KVM,
	VM_ACCEL_TCG,
};

/* The first guest with a given config has to boot. Later ones are restored from its snapshot. */
struct vm_config {
	const struct arch *arch;
	const char *image; /* the path of the kernel */
	unsigned int hz; /* the kernel's CONFIG_HZ, or 0 if that is not known */
	const char *busybox; /* a static busybox for @arch; NULL means the host's own */
	const char *append; /* more options for the kernel's command line */
	enum vm_accel accel;
	bool cold; /* boot without a snapshot and without the options that speed up a boot */
	bool stock_rcu; /* keep RCU grace periods at normal length, for race and stress tests */
	bool survive_oops; /* an oops kills only its task instead of causing a panic */
	unsigned int cpus; /* 0 means 1 */
	unsigned int memory_mb; /* 0 means 512 */
	const char *const *qemu_args; /* such as "-device", "edu" */
	const struct fileset *initramfs; /* more files that the guest has from the start */
	const char *const *boot_modules; /* guest paths of the drivers that reach the host */
	const char *prepare; /* a shell script to run before the snapshot; it may start daemons */
	const char *gdb_socket; /* where gdb can attach; setting it needs no new snapshot */
};

/* How a command ended. Every value except VM_EXITED means that the guest is lost. */
enum vm_end {
	VM_EXITED,
	VM_TIMEOUT,
	VM_HANG, /* the guest itself stopped answering */
	VM_OOPS,
	VM_PANIC,
	VM_POWEROFF, /* the guest powered off, halted or rebooted */
	VM_DIED, /* QEMU crashed or exited with an error */
	VM_GARBLED, /* the guest broke the protocol */
	VM_KILLED, /* the host ended QEMU, so the guest is not at fault */
};

struct vm;

struct vm_command {
	const char *const *argv;
	const char *const *env; /* NAME=VALUE strings, in addition to PATH and HOME */
	const char *cwd;
	unsigned int timeout_s; /* measured with vm_time_us(); 0 for no limit */
	bool forward_stdin; /* the command reads modlab's standard input instead of /dev/null */
	bool terminal; /* the command runs on a pty that is connected to modlab's terminal */
	bool collect_log; /* fill in the result's log */

	/* If set, the output goes to this function and not into the result. @fd is 1 or 2. */
	void (*on_output)(int fd, const char *bytes, size_t size, void *data);

	/*
	 * Answers the guest's `ask-host WORD...`. That program exits with the returned status, and
	 * prints @reply: on standard output if the status is 0, and on standard error otherwise.
	 * This function may call vm_qmp() and vm_send(). If it is NULL, every request is refused.
	 */
	int (*on_request)(struct vm *vm, char **words, GString *reply, void *data);
	void *data;
};

/* When a text in a result reaches twice this size, its older half is dropped. */
#define VM_TEXT_LIMIT (8 << 20)

struct vm_result {
	enum vm_end end;
	int status; /* for VM_EXITED: the exit status, or 128 plus the signal's number */
	GString *out;
	GString *err;
	GString *log; /* with collect_log: the /dev/kmsg records made during the command */
	GString *console; /* console output during the command: warnings, errors and crashes */
};

void vm_result_clear(struct vm_result *result);

typedef struct vm_result vm_result;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(vm_result, vm_result_clear)

/* If the kernel does not boot, the error is STATUS_UNTESTABLE and quotes the console. */
[[nodiscard]] struct vm *vm_start(const struct vm_config *config, GError **error);
void vm_stop(struct vm *vm);

typedef struct vm vm_handle;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(vm_handle, vm_stop)

/* Copies @files into the running guest. */
[[nodiscard]] bool vm_send(struct vm *vm, const struct fileset *files, GError **error);

/*
 * Runs a command as root until it exits. Its background jobs keep running, but their output is
 * closed. Returns whether result->end is VM_EXITED. @result must be zeroed, or hold an earlier
 * result.
 */
bool vm_exec(struct vm *vm, const struct vm_command *command, struct vm_result *result);

/* Runs a shell script, and fails unless it exits with 0. Stores its output unless @out is NULL. */
[[nodiscard]] bool vm_shell(struct vm *vm, const char *script, char **out, GError **error);

/* Returns a phrase such as "the kernel panicked". */
const char *vm_end_text(enum vm_end end);

/*
 * Sets @error to say how the guest was lost, and returns false. The message quotes the console of
 * @result, or the whole console if @result is NULL.
 * The status is STATUS_FAILED, or STATUS_UNTESTABLE for VM_KILLED.
 */
bool vm_fail(struct vm *vm, const struct vm_result *result, GError **error);

/* Returns all console output since power-on, including the boot that made the snapshot. */
const char *vm_console(struct vm *vm);

/* Writes vm_console() to a file, with control characters escaped. */
[[nodiscard]] bool vm_save_console(struct vm *vm, const char *path, GError **error);

/* Runs a command of QEMU's control protocol and returns its result. Frees @arguments, if given. */
[[nodiscard]] json_t *vm_qmp(struct vm *vm, const char *command, json_t *arguments, GError **error);

/*
 * Returns how long the guest has been able to run. All time limits use this clock. It advances only
 * during calls of the functions in this file, and stops while QEMU waits for a busy host.
 */
gint64 vm_time_us(const struct vm *vm);

/* Waits until the guest or QEMU sends something, but for at most @ms milliseconds. */
void vm_pause(struct vm *vm, int ms);

#endif
