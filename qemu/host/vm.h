/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A pristine guest. Calls block, and a guest belongs to the thread that started it: it dies with
 * that thread. All that a guest sends is untrusted, and is returned as it came.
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

/* Each distinct config costs one boot, after which it is restored from a snapshot. */
struct vm_config {
	const struct arch *arch;
	const char *image;
	unsigned int hz; /* the kernel's CONFIG_HZ, or 0 if that is not known */
	const char *busybox; /* a static one for this architecture; NULL means the host's */
	const char *append;
	enum vm_accel accel;
	bool cold; /* no snapshot and no boot tuning */
	bool stock_rcu; /* no expedited grace periods: for races and stress */
	bool survive_oops; /* an oops kills its task only, and the command goes on */
	unsigned int cpus; /* 0 means 1 */
	unsigned int memory_mb; /* 0 means 512 */
	const char *const *qemu_args; /* such as "-device", "edu" */
	const struct fileset *initramfs; /* there from the kernel's first instruction on */
	const char *const *boot_modules; /* guest paths, loaded in order to reach the host */
	const char *prepare; /* shell script that runs before the snapshot; may leave daemons */
	const char *gdb_socket; /* where a debugger can attach; not part of the snapshot */
};

enum vm_end {
	VM_EXITED, /* the command did; after any other end the guest is lost */
	VM_TIMEOUT,
	VM_HANG, /* the guest itself stopped answering */
	VM_OOPS,
	VM_PANIC,
	VM_POWEROFF, /* or reboot */
	VM_DIED, /* QEMU did */
	VM_GARBLED, /* the guest broke the protocol */
	VM_KILLED, /* the host ended QEMU, which says nothing about what the guest ran */
};

struct vm;

struct vm_command {
	const char *const *argv;
	const char *const *env; /* NAME=VALUE, beside PATH and HOME */
	const char *cwd;
	unsigned int timeout_s; /* by vm_time_us(); 0 for none */
	bool forward_stdin; /* modlab's own; otherwise the command reads an empty input */
	bool terminal; /* on a pty that follows modlab's terminal, which is raw meanwhile */
	bool collect_log;

	/* Gets the output of @fd, 1 or 2, as it comes. Without it, output goes to the result. */
	void (*on_output)(int fd, const char *bytes, size_t size, void *data);

	/*
	 * Answers `ask-host WORD...` in the guest, which prints @reply, on standard error unless
	 * the status returned is 0, and exits with that.
	 * It may call vm_qmp() and vm_send(). Without it, every request is refused.
	 */
	int (*on_request)(struct vm *vm, char **words, GString *reply, void *data);
	void *data;
};

/* Each text keeps its last VM_TEXT_LIMIT bytes, and at most twice that. */
#define VM_TEXT_LIMIT (8 << 20)

struct vm_result {
	enum vm_end end;
	int status; /* for VM_EXITED: the exit status, or 128 plus a signal */
	GString *out;
	GString *err;
	GString *log; /* with collect_log: the /dev/kmsg records made during the command */
	GString *console; /* meanwhile on the console: warnings and worse, and all of a crash */
};

void vm_result_clear(struct vm_result *result);

typedef struct vm_result vm_result;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(vm_result, vm_result_clear)

/* A kernel that does not boot is STATUS_UNTESTABLE, with the console lines that tell why. */
[[nodiscard]] struct vm *vm_start(const struct vm_config *config, GError **error);
void vm_stop(struct vm *vm);

typedef struct vm vm;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(vm, vm_stop)

[[nodiscard]] bool vm_send(struct vm *vm, const struct fileset *files, GError **error);

/*
 * Runs a command as root until it exits; what it started in the background lives on, with its
 * output closed. Returns whether it ended in VM_EXITED.
 * @result must be zeroed, or hold an earlier one.
 */
bool vm_exec(struct vm *vm, const struct vm_command *command, struct vm_result *result);

/* Runs a shell script, and fails unless it exits with 0. Stores its output unless @out is NULL. */
[[nodiscard]] bool vm_shell(struct vm *vm, const char *script, char **out, GError **error);

/* "the kernel panicked", and so on. */
const char *vm_end_text(enum vm_end end);

/*
 * Sets @error to how the guest was lost, with the console lines that matter. Returns false.
 * The status is STATUS_FAILED, or STATUS_UNTESTABLE for VM_KILLED.
 */
bool vm_fail(struct vm *vm, const struct vm_result *result, GError **error);

/* The console since power-on, the snapshot's boot included. */
const char *vm_console(struct vm *vm);

/* Writes it to a file, as text that is safe to show. */
[[nodiscard]] bool vm_save_console(struct vm *vm, const char *path, GError **error);

/* Sends a QMP command, stealing @arguments, which may be NULL. Returns its "return" member. */
[[nodiscard]] json_t *vm_qmp(struct vm *vm, const char *command, json_t *arguments, GError **error);

/*
 * How long the guest has been able to run while its streams were looked after. Time that QEMU
 * spent waiting for a busy host does not count, so this is the clock for every time limit.
 */
gint64 vm_time_us(const struct vm *vm);

/* Looks after the guest's streams until something happens on one, or for @ms at most. */
void vm_pause(struct vm *vm, int ms);

#endif
