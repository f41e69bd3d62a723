// SPDX-License-Identifier: GPL-2.0
/* Builds QEMU's command line and runs the process. QEMU gets sockets, and never the terminal. */
#include "qemu/host/internal.h"

#include <signal.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "scripts/lib/base/process.h"
#include "scripts/lib/base/regex.h"

/* This is the kernel's COMMAND_LINE_SIZE. The kernel silently drops the options beyond it. */
#define CMDLINE_MAX 2048

/* With QEMU's heap in huge pages, a warm run takes fewer page faults. */
#define MALLOC_TUNING "glibc.malloc.hugetlb=1:glibc.malloc.top_pad=8388608"

/* The numbers of the descriptors that QEMU inherits: one for each channel, then the initramfs. */
enum slot {
	SLOT_STDERR = STDERR_FILENO,
	SLOT_CONSOLE = SLOT_STDERR + CHANNEL_CONSOLE,
	SLOT_QMP = SLOT_STDERR + CHANNEL_QMP,
	SLOT_LINK = SLOT_STDERR + CHANNEL_LINK,
	SLOT_INITRAMFS,
	SLOT_COUNT,
};

#define add_option(argv, option, ...) (args_add(argv, option), args_add_printf(argv, __VA_ARGS__))

/* In QEMU's options, a comma ends a property's value unless it is doubled. */
static char *escape_commas(const char *value)
{
	return regex_replace(",", value, ",,");
}

void vm_machine_add_options(struct args *argv, const struct vm_launch *launch)
{
	const struct vm_config *config = launch->config;

	args_add(argv, "-nodefaults", "-no-user-config", "-no-reboot", "-display", "none");
	args_add(argv, "-machine", config->arch->machine, "-accel", launch->kvm ? "kvm" : "tcg");
	args_add(argv, "-cpu", launch->kvm ? "host" : config->arch->emulated_cpu);
	add_option(argv, "-smp", "%u", config->cpus ?: 1);
	add_option(argv, "-m", "%u", config->memory_mb ?: DEFAULT_MEMORY_MB);
	add_option(argv, "-chardev", "socket,id=console,fd=%d", SLOT_CONSOLE);
	args_add(argv, "-serial", "chardev:console");
	add_option(argv, "-chardev", "socket,id=qmp,fd=%d", SLOT_QMP);
	args_add(argv, "-qmp", "chardev:qmp");
	add_option(argv, "-chardev", "socket,id=link,fd=%d", SLOT_LINK);
	/* Without ioeventfd, output has left QEMU before the guest goes on, perhaps to crash. */
	args_add(argv, "-device", "virtio-serial-pci,id=link-bus,max_ports=2,ioeventfd=off");
	args_add(argv, "-device",
		 "virtserialport,bus=link-bus.0,chardev=link,name=" LINK_PORT_NAME);
	args_add_all(argv, config->qemu_args);
}

/* @cmdline is NULL for a guest that is restored from a snapshot. */
static void build_argv(struct args *argv, const struct vm_launch *launch, const char *cmdline)
{
	const struct vm_config *config = launch->config;

	args_add(argv, launch->qemu);
	vm_machine_add_options(argv, launch);
	if (cmdline) {
		args_add(argv, "-kernel", config->image, "-append", cmdline);
		add_option(argv, "-initrd", "/proc/self/fd/%d", SLOT_INITRAMFS);
	} else {
		args_add(argv, "-incoming", "defer");
	}
	if (launch->ram_file) {
		g_autofree char *path = escape_commas(launch->ram_file);

		add_option(argv, "-object",
			   "memory-backend-file,id=ram,size=%uM,share=%s,mem-path=%s",
			   config->memory_mb ?: DEFAULT_MEMORY_MB, cmdline ? "on" : "off", path);
		args_add(argv, "-machine", "memory-backend=ram");
	}
	/* A boot that only makes a snapshot needs no debugger. */
	if (config->gdb_socket && !(cmdline && launch->ram_file)) {
		g_autofree char *path = escape_commas(config->gdb_socket);

		add_option(argv, "-chardev", "socket,id=gdb,server=on,wait=off,path=%s", path);
		args_add(argv, "-gdb", "chardev:gdb");
	}
}

struct vm *vm_machine_new(void)
{
	struct vm *vm = g_new0(struct vm, 1);

	for (int i = 0; i < CHANNEL_COUNT; i++) {
		vm->fds[i] = -1;
		vm->input[i] = g_string_new(NULL);
	}
	vm->output = g_string_new(NULL);
	return vm;
}

/* Fills @theirs, which is indexed by enum slot, with the descriptors that QEMU inherits. */
static bool open_streams(struct vm *vm, const struct vm_launch *launch, int *theirs, GError **error)
{
	for (int i = 0; i < CHANNEL_COUNT; i++) {
		int ends[2];

		if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
			return fail_errno(error, STATUS_UNTESTABLE, "cannot connect to QEMU");
		vm->fds[i] = ends[0];
		theirs[SLOT_STDERR + i] = ends[1];
	}
	if (launch->files)
		theirs[SLOT_INITRAMFS] = vm_initramfs_write(launch->files, error);
	return !launch->files || theirs[SLOT_INITRAMFS] >= 0;
}

static bool spawn(struct vm *vm, const char *const *argv, const int *theirs, GError **error)
{
	static const int slots[] = { SLOT_CONSOLE, SLOT_QMP, SLOT_LINK, SLOT_INITRAMFS };
	size_t count = G_N_ELEMENTS(slots) - (theirs[SLOT_INITRAMFS] < 0);
	g_auto(GStrv)
		env = g_environ_setenv(g_get_environ(), "GLIBC_TUNABLES", MALLOC_TUNING, FALSE);

	return g_spawn_async_with_pipes_and_fds(NULL, argv, ARGV_OF(env),
						G_SPAWN_DO_NOT_REAP_CHILD |
							G_SPAWN_STDOUT_TO_DEV_NULL,
						process_die_with_parent, GINT_TO_POINTER(SIGKILL),
						-1, -1, theirs[SLOT_STDERR], &theirs[SLOT_CONSOLE],
						slots, count, &vm->pid, NULL, NULL, NULL, error);
}

struct vm *vm_machine_launch(const struct vm_launch *launch, GError **error)
{
	g_autofree char *cmdline = launch->files ? vm_cmdline_new(launch->config, true) : NULL;
	g_auto(args) argv = {};
	g_autoptr(vm_handle) machine = vm_machine_new();
	int theirs[SLOT_COUNT];
	bool started;

	if (cmdline && strlen(cmdline) >= CMDLINE_MAX) {
		fail(error, STATUS_USAGE,
		     "the kernel's command line would be %zu bytes long, but the limit is %d\nShorten --append.",
		     strlen(cmdline), CMDLINE_MAX - 1);
		return NULL;
	}
	machine->stopwatch.cpus = launch->config->cpus ?: 1;
	memset(theirs, -1, sizeof(theirs));
	build_argv(&argv, launch, cmdline);
	started = open_streams(machine, launch, theirs, error);
	if (started)
		started = spawn(machine, argv.words, theirs, error);
	for (int i = 0; i < SLOT_COUNT; i++)
		if (theirs[i] >= 0)
			close(theirs[i]);
	return started ? g_steal_pointer(&machine) : NULL;
}

void vm_machine_kill(struct vm *vm)
{
	if (!vm->pid)
		return;
	kill(vm->pid, SIGKILL);
	TEMP_FAILURE_RETRY(waitpid(vm->pid, &vm->wait_status, 0));
	vm->pid = 0;
}

const char *vm_console(struct vm *vm)
{
	return vm->input[CHANNEL_CONSOLE]->str;
}

gint64 vm_time_us(const struct vm *vm)
{
	return vm->stopwatch.elapsed_us + vm->stopwatch.uncounted_us;
}

void vm_stop(struct vm *vm)
{
	if (!vm)
		return;
	vm_machine_kill(vm);
	for (int i = 0; i < CHANNEL_COUNT; i++) {
		if (vm->fds[i] >= 0)
			close(vm->fds[i]);
		g_string_free(vm->input[i], TRUE);
	}
	g_string_free(vm->output, TRUE);
	g_queue_clear_full(&vm->qmp_replies, (GDestroyNotify)json_decref);
	g_queue_clear_full(&vm->qmp_events, (GDestroyNotify)json_decref);
	cache_release(vm->snapshot);
	g_free(vm->agent_error);
	g_free(vm);
}
