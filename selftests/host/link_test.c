// SPDX-License-Identifier: GPL-2.0
/* The host copes with whatever bytes a guest sends on the link and the console. */
#include "selftests/host/lib/testing.h"

#include <sys/socket.h>
#include <unistd.h>

#include "qemu/host/internal.h"

#define TOKEN 0x1122334455667788
#define ROUNDS 300

struct fixture {
	struct vm *vm;
	int guest[CHANNEL_COUNT];
	struct vm_command command;
	struct vm_result result;
	struct vm_task task;
	GRand *random;
};

static void set_up(struct fixture *f, guint32 seed)
{
	*f = (struct fixture){ .vm = vm_machine_new(), .random = g_rand_new_with_seed(seed) };
	for (int i = 0; i < CHANNEL_COUNT; i++) {
		int ends[2];

		g_assert_no_errno(socketpair(AF_UNIX, SOCK_STREAM, 0, ends));
		f->vm->fds[i] = ends[0];
		f->guest[i] = ends[1];
	}
	f->result = (struct vm_result){
		.out = g_string_new(NULL),
		.err = g_string_new(NULL),
		.log = g_string_new(NULL),
		.console = g_string_new(NULL),
	};
	f->task = (struct vm_task){ .command = &f->command, .result = &f->result, .token = TOKEN };
	f->vm->task = &f->task;
}

static void tear_down(struct fixture *f)
{
	for (int i = 0; i < CHANNEL_COUNT; i++)
		close(f->guest[i]);
	vm_stop(f->vm);
	vm_result_clear(&f->result);
	args_clear(&f->task.request);
	g_rand_free(f->random);
}

static void add_frame(GString *stream, uint32_t type, const void *payload, size_t size)
{
	const struct frame_header header = { type, size };

	g_string_append_len(stream, (const char *)&header, sizeof(header));
	g_string_append_len(stream, payload, size);
}

/* Delivers @stream in pieces of random size. */
static void say(struct fixture *f, const GString *stream)
{
	for (size_t done = 0, size; done < stream->len && !f->vm->end; done += size) {
		size = g_rand_int_range(f->random, 1, 200);
		size = MIN(size, stream->len - done);
		g_assert_true(fs_write_all(f->guest[CHANNEL_LINK], stream->str + done, size));
		vm_loop_once(f->vm, -1, 0);
	}
}

static GString *random_output(struct fixture *f, GString *stream)
{
	GString *output = g_string_new(NULL);

	for (int frames = g_rand_int_range(f->random, 1, 20); frames--;) {
		size_t start = output->len;

		for (int size = g_rand_int_range(f->random, 0, 300); size--;)
			g_string_append_c(output, g_rand_int(f->random));
		add_frame(stream, FRAME_STDOUT, output->str + start, output->len - start);
		add_frame(stream, FRAME_HEARTBEAT, NULL, 0);
	}
	return output;
}

static void test_any_split_gives_the_same_output(void)
{
	for (guint32 seed = 0; seed < ROUNDS; seed++) {
		const struct frame_exit report = { TOKEN, seed % 256 };
		g_autoptr(GString) stream = g_string_new(NULL);
		g_autoptr(GString) output = NULL;
		struct fixture f;

		set_up(&f, seed);
		output = random_output(&f, stream);
		add_frame(stream, FRAME_EXIT, &report, sizeof(report));
		say(&f, stream);
		g_assert_cmpint(f.vm->end, ==, VM_EXITED);
		g_assert_true(f.task.exited);
		g_assert_cmpint(f.result.status, ==, seed % 256);
		g_assert_true(g_string_equal(f.result.out, output));
		tear_down(&f);
	}
}

static void test_damage_is_never_an_exit(void)
{
	int garbled = 0;

	for (guint32 seed = 0; seed < ROUNDS; seed++) {
		const struct frame_exit forged = { seed, 0 };
		g_autoptr(GString) stream = g_string_new(NULL);
		struct fixture f;

		set_up(&f, seed);
		g_string_free(random_output(&f, stream), TRUE);
		for (int hits = 0; hits < 30; hits++)
			stream->str[g_rand_int_range(f.random, 0, stream->len)] =
				g_rand_int(f.random);
		add_frame(stream, FRAME_EXIT, &forged, sizeof(forged));
		say(&f, stream);
		g_assert_false(f.task.exited);
		garbled += f.vm->end == VM_GARBLED;
		tear_down(&f);
	}
	g_assert_cmpint(garbled, >, ROUNDS / 2);
}

static void test_frames_out_of_place(void)
{
	static const struct frame_exit forged = { TOKEN + 1, 0 }, absurd = { TOKEN, 256 };
	static const struct {
		uint32_t type;
		const void *payload;
		size_t size;
	} frames[] = {
		{ FRAME_EXIT, &forged, sizeof(forged) },
		{ FRAME_EXIT, &absurd, sizeof(absurd) },
		{ FRAME_EXIT, "", 0 },
		{ FRAME_DONE, "", 0 },
		{ FRAME_STDIN_TAKEN, "", 0 },
		{ FRAME_REQUEST, "no end", 6 },
		{ FRAME_FILE, "\0\0\0\0/etc/passwd", 16 },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(frames); i++) {
		g_autoptr(GString) stream = g_string_new(NULL);
		struct fixture f;

		set_up(&f, i);
		add_frame(stream, frames[i].type, frames[i].payload, frames[i].size);
		say(&f, stream);
		g_assert_cmpint(f.vm->end, ==, VM_GARBLED);
		tear_down(&f);
	}
}

static void test_flooded_console_keeps_its_end(void)
{
	g_autofree char *flood = g_strnfill(FRAME_CHUNK, 'x');
	struct fixture f;

	if (skip_unless_full())
		return;
	set_up(&f, 0);
	for (size_t i = 0; i < 5 * VM_TEXT_LIMIT / FRAME_CHUNK; i++) {
		g_assert_true(fs_write_all(f.guest[CHANNEL_CONSOLE], flood, FRAME_CHUNK));
		vm_loop_once(f.vm, -1, 0);
	}
	g_assert_true(fs_write_all(f.guest[CHANNEL_CONSOLE], "\0end", 4));
	vm_loop_once(f.vm, -1, 0);
	g_assert_cmpuint(strlen(vm_console(f.vm)), <=, 2 * VM_TEXT_LIMIT);
	g_assert_true(g_str_has_suffix(vm_console(f.vm), "x end"));
	tear_down(&f);
}

static void test_crash_is_found_in_any_noise(void)
{
	for (guint32 seed = 0; seed < ROUNDS; seed++) {
		g_autoptr(GRand) random = g_rand_new_with_seed(seed);
		g_autoptr(GString) console = g_string_new(NULL);
		g_autofree char *excerpt = NULL;

		for (int size = g_rand_int_range(random, 0, 5000); size--;)
			g_string_append_c(console, g_rand_int_range(random, 1, 256));
		g_assert_cmpint(vm_crash_kind(console->str, VM_DIED), ==, VM_DIED);
		g_string_append(
			console,
			"\r\n[ 1.0] kernel BUG at m.c:1!\r\n[ 1.0] RAX: 0000000000000000\r\n"
			"[ 1.1] Kernel panic - not syncing: Fatal exception\r\n");
		g_assert_cmpint(vm_crash_kind(console->str, VM_DIED), ==, VM_OOPS);
		excerpt = vm_crash_excerpt(console->str);
		g_assert_cmpstr(excerpt, ==,
				"  [ 1.0] kernel BUG at m.c:1!\n"
				"  [ 1.1] Kernel panic - not syncing: Fatal exception\n");
	}
}

/* A serial console ends its lines with CRLF. */
static void test_halt_is_noticed_when_its_line_is_complete(void)
{
	g_assert_true(vm_crash_is_final("[ 1.0] reboot: System halted\r\n"));
	g_assert_true(vm_crash_is_final("[ 1.0] ---[ end Kernel panic - not syncing: m ]---\r\n"));
	g_assert_false(vm_crash_is_final("[ 1.0] ---[ end Kernel panic - not syncing: Fatal"));
	g_assert_false(vm_crash_is_final("[ 1.0] Kernel panic - not syncing: m\r\n"));
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/link/any-split", test_any_split_gives_the_same_output);
	g_test_add_func("/link/damage-is-no-exit", test_damage_is_never_an_exit);
	g_test_add_func("/link/frames-out-of-place", test_frames_out_of_place);
	g_test_add_func("/link/flooded-console", test_flooded_console_keeps_its_end);
	g_test_add_func("/link/crash-in-noise", test_crash_is_found_in_any_noise);
	g_test_add_func("/link/halt", test_halt_is_noticed_when_its_line_is_complete);
	return g_test_run();
}
