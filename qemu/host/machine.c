// SPDX-License-Identifier: GPL-2.0
/* QEMU's command line and process. It gets sockets and never the terminal. */
#include "qemu/host/machine.h"

#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "qemu/host/clock.h"
#include "qemu/host/cmdline.h"
#include "qemu/host/initramfs.h"
#include "scripts/lib/base/process.h"

/* The kernel's COMMAND_LINE_SIZE, past which it drops options without a word. */
#define CMDLINE_MAX 2048

/* With QEMU's heap in huge pages, a warm run takes fewer page faults. */
#define MALLOC_TUNING "glibc.malloc.hugetlb=1:glibc.malloc.top_pad=8388608"

/* The descriptors that QEMU inherits. */
enum slot {
	SLOT_STDERR = STDERR_FILENO,
	SLOT_CONSOLE,
	SLOT_QMP,
	SLOT_LINK,
	SLOT_INITRAMFS,
	SLOT_COUNT,
};

static const enum slot channel_slots[CHANNEL_COUNT] = {
	[CHANNEL_CONSOLE] = SLOT_CONSOLE,
	[CHANNEL_STDERR] = SLOT_STDERR,
	[CHANNEL_QMP] = SLOT_QMP,
	[CHANNEL_LINK] = SLOT_LINK,
};

G_GNUC_PRINTF(3, 4)
static void add_option(GStrvBuilder *argv, const char *option, const char *format, ...)
{
	g_autofree char *value = NULL;
	va_list args;

	va_start(args, format);
	value = g_strdup_vprintf(format, args);
	va_end(args);
	g_strv_builder_add_many(argv, option, value, NULL);
}

/* A comma ends a property's value unless it is doubled. */
static char *escape_commas(const char *value)
{
	GString *escaped = g_string_new(value);

	g_string_replace(escaped, ",", ",,", 0);
	return g_string_free(escaped, FALSE);
}

char **vm_machine_options(const struct vm_config *config, bool kvm)
{
	g_autoptr(GStrvBuilder) argv = g_strv_builder_new();

	g_strv_builder_add_many(argv, "-nodefaults", "-no-user-config", "-no-reboot", NULL);
	add_option(argv, "-display", "none");
	add_option(argv, "-machine", "%s", config->arch->machine);
	add_option(argv, "-accel", kvm ? "kvm" : "tcg");
	add_option(argv, "-cpu", "%s", kvm ? "host" : config->arch->emulated_cpu);
	add_option(argv, "-smp", "%u", config->cpus ?: 1);
	add_option(argv, "-m", "%u", config->memory_mb ?: DEFAULT_MEMORY_MB);
	add_option(argv, "-chardev", "socket,id=console,fd=%d", SLOT_CONSOLE);
	add_option(argv, "-serial", "chardev:console");
	add_option(argv, "-chardev", "socket,id=qmp,fd=%d", SLOT_QMP);
	add_option(argv, "-qmp", "chardev:qmp");
	add_option(argv, "-chardev", "socket,id=link,fd=%d", SLOT_LINK);
	/* Without ioeventfd, output has left QEMU before the guest goes on, perhaps to crash. */
	add_option(argv, "-device", "virtio-serial-pci,id=link-bus,max_ports=2,ioeventfd=off");
	add_option(argv, "-device",
		   "virtserialport,bus=link-bus.0,chardev=link,name=" LINK_PORT_NAME);
	if (config->qemu_args)
		g_strv_builder_addv(argv, (const char **)config->qemu_args);
	return g_strv_builder_end(argv);
}

static char **command_line(const struct launch *launch, const char *cmdline)
{
	const struct vm_config *config = launch->config;
	g_auto(GStrv) options = vm_machine_options(config, launch->kvm);
	g_autoptr(GStrvBuilder) argv = g_strv_builder_new();

	g_strv_builder_add(argv, launch->qemu);
	g_strv_builder_addv(argv, (const char **)options);
	if (launch->files) {
		add_option(argv, "-kernel", "%s", config->image);
		add_option(argv, "-initrd", "/proc/self/fd/%d", SLOT_INITRAMFS);
		add_option(argv, "-append", "%s", cmdline);
	} else {
		add_option(argv, "-incoming", "defer");
	}
	if (launch->ram_file) {
		g_autofree char *path = escape_commas(launch->ram_file);

		add_option(argv, "-object",
			   "memory-backend-file,id=ram,size=%uM,share=%s,mem-path=%s",
			   config->memory_mb ?: DEFAULT_MEMORY_MB, launch->files ? "on" : "off",
			   path);
		add_option(argv, "-machine", "memory-backend=ram");
	}
	/* The machine that only makes a snapshot is no debugger's business. */
	if (config->gdb_socket && !(launch->files && launch->ram_file)) {
		g_autofree char *path = escape_commas(config->gdb_socket);

		add_option(argv, "-chardev", "socket,id=gdb,server=on,wait=off,path=%s", path);
		add_option(argv, "-gdb", "chardev:gdb");
	}
	return g_strv_builder_end(argv);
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

/* Fills @theirs, indexed by slot, with what QEMU inherits. */
static bool open_streams(struct vm *vm, const struct launch *launch, int *theirs, GError **error)
{
	for (int i = 0; i < CHANNEL_COUNT; i++) {
		int ends[2];

		if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
			return fail_errno(error, STATUS_UNTESTABLE, "cannot connect to QEMU");
		vm->fds[i] = ends[0];
		theirs[channel_slots[i]] = ends[1];
	}
	if (launch->files)
		theirs[SLOT_INITRAMFS] = vm_initramfs_write(launch->files, error);
	return !launch->files || theirs[SLOT_INITRAMFS] >= 0;
}

static bool spawn(struct vm *vm, char **argv, const int *theirs, GError **error)
{
	static const int slots[] = { SLOT_CONSOLE, SLOT_QMP, SLOT_LINK, SLOT_INITRAMFS };
	size_t count = G_N_ELEMENTS(slots) - (theirs[SLOT_INITRAMFS] < 0);
	g_auto(GStrv)
		env = g_environ_setenv(g_get_environ(), "GLIBC_TUNABLES", MALLOC_TUNING, FALSE);

	return g_spawn_async_with_pipes_and_fds(NULL, (const char *const *)argv,
						(const char *const *)env,
						G_SPAWN_DO_NOT_REAP_CHILD |
							G_SPAWN_STDOUT_TO_DEV_NULL,
						process_die_with_parent, GINT_TO_POINTER(SIGKILL),
						-1, -1, theirs[SLOT_STDERR], &theirs[SLOT_CONSOLE],
						slots, count, &vm->pid, NULL, NULL, NULL, error);
}

/* A restored guest has had its boot, and gets an empty command line. */
static char *boot_options(const struct launch *launch)
{
	g_autofree char *clock = NULL;
	g_autofree char *rest = NULL;

	if (!launch->files)
		return g_strdup("");
	clock = vm_clock_boot_options(launch->config);
	rest = vm_cmdline_new(launch->config);
	return g_strconcat(clock, rest, NULL);
}

struct vm *vm_machine_launch(const struct launch *launch, GError **error)
{
	g_autofree char *cmdline = boot_options(launch);
	g_auto(GStrv) argv = command_line(launch, cmdline);
	g_autoptr(vm) machine = vm_machine_new();
	int theirs[SLOT_COUNT];
	bool started;

	if (strlen(cmdline) >= CMDLINE_MAX) {
		fail(error, STATUS_USAGE,
		     "the kernel's command line would be %zu bytes long, and it reads only %d\nShorten --append.",
		     strlen(cmdline), CMDLINE_MAX - 1);
		return NULL;
	}
	machine->stopwatch.cpus = launch->config->cpus ?: 1;
	memset(theirs, -1, sizeof(theirs));
	started = open_streams(machine, launch, theirs, error) &&
		  spawn(machine, argv, theirs, error);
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
	g_free(vm->complaint);
	g_free(vm);
}
