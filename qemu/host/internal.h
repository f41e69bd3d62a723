/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The private declarations of qemu/host. The files are listed from the lowest layer to the highest,
 * and each file calls only the files that are listed before it. vm.c comes after all of them.
 */
#ifndef MODLAB_HOST_INTERNAL_H
#define MODLAB_HOST_INTERNAL_H

#include "qemu/guest/agent/protocol.h"
#include "qemu/host/stopwatch.h"
#include "qemu/host/vm.h"
#include "scripts/lib/base/args.h"

constexpr unsigned int DEFAULT_MEMORY_MB = 512;
constexpr gint64 NOT_SILENT = -1;

/* The sockets between modlab and QEMU. */
enum vm_channel {
	CHANNEL_STDERR, /* QEMU's own error messages */
	CHANNEL_CONSOLE, /* the guest's serial console */
	CHANNEL_QMP, /* the QEMU Machine Protocol, which controls QEMU */
	CHANNEL_LINK, /* frames to and from the agent, which is the guest's init process */
	CHANNEL_COUNT,
};

/* The state of a command while it runs in the guest. */
struct vm_task {
	const struct vm_command *command;
	struct vm_result *result;
	uint64_t token; /* a random number that FRAME_EXIT must repeat */
	bool exited;
	bool wants_input; /* the agent is ready for another FRAME_STDIN */
	struct args request; /* the words of an unanswered ask-host request */
	bool has_request;
};

struct vm {
	GPid pid; /* QEMU's process, or 0 after waitpid() */
	int wait_status;
	int fds[CHANNEL_COUNT]; /* -1 for a closed channel */
	GString *input[CHANNEL_COUNT]; /* received bytes; parsed messages are removed */
	GString *output; /* frames that wait to be sent to the agent */
	struct cache_entry *snapshot;
	GQueue qmp_replies;
	GQueue qmp_events;

	uint32_t awaited; /* FRAME_DONE or FRAME_TIME while the host waits for one, or else 0 */
	char *agent_error; /* the payload of FRAME_DONE, or NULL */
	struct frame_time time; /* the payload of FRAME_TIME */
	struct vm_task *task; /* NULL between commands */

	struct vm_stopwatch stopwatch;
	unsigned int silence_limit_s; /* a longer silence counts as a hang; 0 for no limit */
	gint64 silent_since_us; /* when the agent fell silent; NOT_SILENT restarts the count */
	enum vm_end end; /* VM_EXITED until the guest is lost */
};

/* How to start QEMU. */
struct vm_launch {
	const struct vm_config *config;
	const char *qemu; /* the path of the program */
	bool kvm;
	const struct fileset *files; /* the initramfs for a boot, or NULL to restore a snapshot */
	const char *ram_file; /* a boot writes this file, and a restore maps it copy-on-write */
};

/* tty.c puts modlab's terminal in raw mode while a command in the guest uses it. */

/* Returns false while modlab is a background job, which the kernel stops if it reads the tty. */
bool vm_tty_may_read(void);

/* Returns the window's size, or zeros. In raw mode, a change of the size interrupts poll(). */
struct winsize vm_tty_window(void);

/* Sets raw mode if standard input is a terminal. It is undone even if modlab is killed. */
void vm_tty_make_raw(void);
void vm_tty_restore(void);

/* crash.c finds out from the console whether and how the guest's kernel has crashed. */

/* Returns VM_OOPS, VM_PANIC or VM_POWEROFF if @console shows that event, or else @otherwise. */
enum vm_end vm_crash_kind(const char *console, enum vm_end otherwise);

/* Returns whether @console shows that the kernel has halted, even if QEMU is still running. */
bool vm_crash_is_final(const char *console);

/* Returns the lines that explain a crash, without registers and unreliable ("?") stack frames. */
char *vm_crash_excerpt(const char *console);

/* clock.c measures clocks, such as the host's time stamp counter (TSC). */

/* Stores the value of a clock in @value. */
typedef bool (*vm_clock_fn)(struct vm *vm, uint64_t *value, GError **error);

/* Measures how far a clock advances per nanosecond. @precision is the relative error allowed. */
[[nodiscard]] bool vm_clock_measure(vm_clock_fn read_clock, struct vm *vm, double precision,
				    double *rate, GError **error);

/* The rate of the host's TSC, which is also the rate of every x86 guest's. */
unsigned long vm_clock_tsc_khz(void);

/* cmdline.c builds the kernel's command line. */

/* With @with_clock_rates, the result includes the options that depend on the host's TSC. */
char *vm_cmdline_new(const struct vm_config *config, bool with_clock_rates);

/* Returns a shell script that turns on the features that were turned off only for the boot. */
char *vm_cmdline_after_boot_script(const struct vm_config *config);

/* initramfs.c builds the guest's root file system. */

/* Lists the agent, busybox and the files of @config. @config must outlive the result. */
[[nodiscard]] struct fileset *vm_initramfs_files(const struct vm_config *config, GError **error);

/* Writes @files as a cpio archive to a file in memory. Returns its descriptor, or -1. */
[[nodiscard]] int vm_initramfs_write(const struct fileset *files, GError **error);

/* machine.c starts and stops QEMU. The next layer is failure.c, which implements vm_fail(). */

/* Adds the QEMU options that describe the hardware. A snapshot needs the same options. */
void vm_machine_add_options(struct args *argv, const struct vm_launch *launch);

/* Allocates a struct vm that has no process and no channels yet. */
struct vm *vm_machine_new(void);

/* Starts QEMU, and returns without waiting for the guest. */
[[nodiscard]] struct vm *vm_machine_launch(const struct vm_launch *launch, GError **error);

/* Kills QEMU if it is still running, and sets vm->wait_status. */
void vm_machine_kill(struct vm *vm);

/* messages.c encodes and decodes frames and QMP messages. It never waits for an answer. */

void vm_frame_queue(struct vm *vm, enum frame_type type, const void *payload, size_t size);

/* Stores bytes that have arrived on @channel, and handles each complete message among them. */
void vm_messages_receive(struct vm *vm, enum vm_channel channel, char *bytes, size_t size);

/* Sends a QMP command, with the descriptor @fd unless that is negative. Frees @arguments. */
bool vm_qmp_send(struct vm *vm, const char *command, json_t *arguments, int fd);

/* Removes the oldest event named @name from the queue and returns it, or returns NULL. */
json_t *vm_qmp_take_event(struct vm *vm, const char *name);

/* loop.c is the event loop. */

/*
 * Waits up to @timeout_ms for activity on the channels, and handles it. Sets vm->end if the guest
 * is lost. Also waits for @extra_fd unless that is negative, and returns whether it is readable.
 */
bool vm_loop_once(struct vm *vm, int extra_fd, int timeout_ms);

/* qmp.c sends commands to QEMU and waits for the replies. */

/* Like vm_qmp(), but passes @fd as vm_qmp_send() does, and discards the reply. */
[[nodiscard]] bool vm_qmp_run(struct vm *vm, const char *command, json_t *arguments, int fd,
			      GError **error);

/* Like vm_qmp_take_event(), but waits for the event if it has not arrived yet. */
[[nodiscard]] json_t *vm_qmp_wait_event(struct vm *vm, const char *name, GError **error);

/* migration.c saves and loads the state of a machine, except for its RAM. */

/* Writes the state to @path, and leaves the machine stopped. */
[[nodiscard]] bool vm_migration_save(struct vm *vm, const char *path, GError **error);

/* Reads the state from @path. QEMU must have been started with "-incoming defer". */
[[nodiscard]] bool vm_migration_load(struct vm *vm, const char *path, GError **error);

/* agent.c sends requests to the agent. The next layer is exec.c, which implements vm_exec(). */

/* Waits for FRAME_DONE. Fails if the guest is lost, or if the frame holds an error message. */
[[nodiscard]] bool vm_agent_wait_done(struct vm *vm, GError **error);

/* Gives a booted or restored guest the time of day and fresh entropy. */
[[nodiscard]] bool vm_agent_wake(struct vm *vm, GError **error);

[[nodiscard]] bool vm_agent_read_clock(struct vm *vm, uint64_t *uptime_ns, GError **error);

/* boot.c boots a guest and runs its prepare script. It repeats a boot that has gone wrong. */
[[nodiscard]] struct vm *vm_boot_guest(const struct vm_launch *launch, GError **error);

/* snapshot.c restores a guest. It first makes the snapshot if that is missing or does not work. */
[[nodiscard]] struct vm *vm_restore_guest(const struct vm_launch *launch, GError **error);

#endif
