// SPDX-License-Identifier: GPL-2.0
/* init_module() and finit_module(): who may call them, and with which flags, files and pointers. */
#include <linux/capability.h>
#include <sched.h>
#include <sys/file.h>

#include "loader.h"

LOADER_NEEDS("");

#define ALL_FLAGS \
	(MODULE_INIT_IGNORE_MODVERSIONS | MODULE_INIT_IGNORE_VERMAGIC | MODULE_INIT_COMPRESSED_FILE)
#define BAD_POINTER ((const char *)8)
#define ELF_HEADER_SIZE 64

static int open_file(const char *path, int flags)
{
	int fd = open(path, flags, 0600);

	if (fd < 0)
		case_broken("cannot open %s: %m", path);
	return fd;
}

/* Returns a copy of probe_plain that has no file name and is open for writing. */
static int writable_copy(void)
{
	int fd = open_file("/tmp", O_TMPFILE | O_RDWR);
	size_t size;
	const char *bytes = module_read(PLAIN, &size);

	if (write(fd, bytes, size) != (ssize_t)size)
		case_broken("cannot copy a fixture: %m");
	return fd;
}

static int reopen(int fd, int flags)
{
	return open_file(format("/proc/self/fd/%d", fd), flags);
}

CASE(finit_module_loads)
{
	EXPECT_LOADS(.fixture = PLAIN);
}

CASE(init_module_loads)
{
	EXPECT_LOADS(.fixture = PLAIN, .image = true);
}

CASE(init_module_takes_parameters)
{
	EXPECT_LOADED(.fixture = PLAIN, .image = true, .params = "word=7");
	EXPECT_PARAM("7", PLAIN, "word");
	UNLOAD(PLAIN);
}

/* The image is copied in pieces, and the section headers lie in the last. */
CASE(init_module_copies_a_large_image)
{
	EXPECT_LOADS(.fixture = "large_file", .image = true);
}

LOADS(large_file)

CASE(finit_module_needs_the_capability)
{
	use_capabilities(~(1ULL << CAP_SYS_MODULE));
	EXPECT_REFUSAL(-EPERM, .fixture = PLAIN);
	use_capabilities(ALL_CAPABILITIES);
	EXPECT_NO_TRACE(PLAIN);
}

CASE(init_module_needs_the_capability)
{
	use_capabilities(~(1ULL << CAP_SYS_MODULE));
	EXPECT_REFUSAL(-EPERM, .fixture = PLAIN, .image = true);
	use_capabilities(ALL_CAPABILITIES);
	EXPECT_NO_TRACE(PLAIN);
}

CASE(delete_module_needs_the_capability)
{
	LOAD(PLAIN);
	use_capabilities(~(1ULL << CAP_SYS_MODULE));
	EXPECT_RET(-EPERM, module_unload(PLAIN));
	EXPECT_ATTR("live", PLAIN, "initstate");
	use_capabilities(ALL_CAPABILITIES);
	UNLOAD(PLAIN);
}

CASE(the_capability_is_enough)
{
	use_capabilities(1ULL << CAP_SYS_MODULE);
	EXPECT_RET(0, module_load(PLAIN, ""));
	EXPECT_RET(0, module_unload(PLAIN));
}

CASE(root_of_a_user_namespace_may_not, .config = "USER_NS")
{
	ASSERT_EQ(0, unshare(CLONE_NEWUSER));
	EXPECT_RET(-EPERM, module_load(PLAIN, ""));
	EXPECT_RET(-EPERM, module_load_image(PLAIN, ""));
	EXPECT_RET(-EPERM, module_unload(PLAIN));
	EXPECT_GONE(PLAIN);
}

CASE(permission_comes_before_arguments)
{
	use_capabilities(0);
	EXPECT_RET(-EPERM, sys_finit_module(-1, NULL, ~0));
	EXPECT_RET(-EPERM, sys_init_module(NULL, 0, NULL));
	EXPECT_RET(-EPERM, sys_delete_module(BAD_POINTER, 0));
}

CASE(unknown_flag)
{
	EXPECT_REFUSED(-EINVAL, .fixture = PLAIN, .flags = ALL_FLAGS + 1);
}

CASE(unknown_flags_come_before_the_file)
{
	for (unsigned int flag = ALL_FLAGS + 1; flag; flag <<= 1) {
		EXPECT_RET(-EINVAL, sys_finit_module(-1, "", flag)) TH_LOG("The flag is %#x", flag);
	}
}

CASE(known_flags_reach_the_file)
{
	for (int flags = 0; flags <= ALL_FLAGS; flags++) {
		EXPECT_RET(-EBADF, sys_finit_module(-1, "", flags))
		TH_LOG("The flags are %d", flags);
	}
}

struct bad_file {
	int fd;
	int result; /* finit_module() must return this */
};

#define BAD_FILE(name, ...)                                                \
	CASE(name)                                                         \
	{                                                                  \
		const struct bad_file file = { __VA_ARGS__ };              \
                                                                           \
		EXPECT_RET(file.result, sys_finit_module(file.fd, "", 0)); \
		EXPECT_NO_TRACE(PLAIN);                                    \
	}

static int closed_file(void)
{
	int fd = module_open(PLAIN);

	close(fd);
	return fd;
}

static int pipe_end(void)
{
	int ends[2];

	if (pipe(ends))
		case_broken("cannot make a pipe: %m");
	return ends[0];
}

static int file_of_2_gib(void)
{
	int writer = writable_copy(), reader = reopen(writer, O_RDONLY);

	if (ftruncate(writer, INT_MAX + 1LL))
		case_broken("cannot extend a file: %m");
	close(writer);
	return reader;
}

BAD_FILE(closed_file, .fd = closed_file(), .result = -EBADF)
BAD_FILE(write_only_file, .fd = reopen(writable_copy(), O_WRONLY), .result = -EBADF)
BAD_FILE(path_only_file, .fd = open_file(module_path(PLAIN), O_PATH), .result = -EBADF)
BAD_FILE(directory, .fd = open_file("/", O_RDONLY), .result = -EINVAL)
BAD_FILE(pipe, .fd = pipe_end(), .result = -EINVAL)
BAD_FILE(device, .fd = open_file("/dev/zero", O_RDONLY), .result = -EINVAL)
BAD_FILE(empty_file, .fd = module_open("empty"), .result = -EINVAL)
BAD_FILE(read_write_file, .fd = writable_copy(), .result = -ETXTBSY)
BAD_FILE(file_of_2_gib, .fd = file_of_2_gib(), .result = -EFBIG)

/* A failed read must not leave the file marked as being loaded. */
CASE(file_loads_once_its_writer_has_gone)
{
	int writer = writable_copy(), reader = reopen(writer, O_RDONLY);

	EXPECT_RET(-ETXTBSY, sys_finit_module(reader, "", 0));
	close(writer);
	ASSERT_RET(0, sys_finit_module(reader, "", 0));

	/* The file has no name, so the module's name must come from its content. */
	EXPECT_ATTR("live", PLAIN, "initstate");
	EXPECT_LE(0, open(format("/proc/self/fd/%d", reader), O_WRONLY));
	UNLOAD(PLAIN);
}

CASE(file_offset_is_neither_used_nor_moved)
{
	int fd = module_open(PLAIN);

	ASSERT_EQ(100, lseek(fd, 100, SEEK_SET));
	ASSERT_RET(0, sys_finit_module(fd, "", 0));
	EXPECT_EQ(100, lseek(fd, 0, SEEK_CUR));
	UNLOAD(PLAIN);
}

static int load_file(void *fd)
{
	return sys_finit_module(*(int *)fd, "", 0);
}

/* The call takes a file reference only if the process has threads. A leaked one keeps the lock. */
CASE(file_is_let_go, .config = "FILE_LOCKING")
{
	int writer = writable_copy();
	int fd = reopen(writer, O_RDONLY), other = reopen(writer, O_RDONLY);

	close(writer);
	ASSERT_EQ(0, flock(fd, LOCK_EX));
	ASSERT_RET(0, job_result(job_start(load_file, &fd)));
	close(fd);
	EXPECT_EQ(0, flock(other, LOCK_EX | LOCK_NB));
	UNLOAD(PLAIN);
}

CASE(image_shorter_than_a_header)
{
	EXPECT_REFUSAL(-ENOEXEC, .fixture = "header_cut", .image = true);
	EXPECT_NO_LOG("Invalid ELF");
	EXPECT_NO_TRACE(PLAIN);
}

CASE(image_as_long_as_a_header)
{
	EXPECT_REFUSED(-ENOEXEC, .fixture = "header_alone", .image = true,
		       .log = "Invalid ELF section header overflow");
}

CASE(image_ends_where_its_length_says)
{
	size_t size;
	const char *image = module_read(PLAIN, &size);

	EXPECT_RET(-ENOEXEC, sys_init_module(image, size - 1, ""));
	EXPECT_LOG("Invalid ELF section header overflow");
	EXPECT_NO_TRACE(PLAIN);
}

CASE(image_length_comes_before_its_pointer)
{
	EXPECT_RET(-ENOEXEC, sys_init_module(NULL, 0, ""));
	EXPECT_RET(-ENOEXEC, sys_init_module(NULL, ELF_HEADER_SIZE - 1, ""));
	EXPECT_RET(-EFAULT, sys_init_module(NULL, ELF_HEADER_SIZE, ""));
}

CASE(image_larger_than_memory)
{
	EXPECT_RET(-ENOMEM, sys_init_module(BAD_POINTER, 1ULL << 46, ""));
	EXPECT_NO_LOG("vmalloc");
	EXPECT_NO_TRACE(PLAIN);
}

CASE(image_pointer_is_bad)
{
	EXPECT_RET(-EFAULT, sys_init_module(BAD_POINTER, 4096, ""));
	EXPECT_NO_TRACE(PLAIN);
}

CASE(image_ends_in_an_unmapped_page)
{
	size_t size, page = getpagesize();
	char *image;

	module_read("large_file", &size);
	image = mmap(NULL, size, PROT_READ, MAP_PRIVATE, module_open("large_file"), 0);
	ASSERT_NE(MAP_FAILED, image);
	ASSERT_EQ(0, mprotect(image + (size - 1) / page * page, page, PROT_NONE));
	EXPECT_RET(-EFAULT, sys_init_module(image, size, ""));
	EXPECT_NO_TRACE(PLAIN);
}

CASE(parameter_pointer_is_null)
{
	EXPECT_RET(-EFAULT, module_load(PLAIN, NULL));
	EXPECT_NO_LOG(PLAIN ": init");
	EXPECT_NO_TRACE(PLAIN);
}

CASE(parameter_pointer_is_bad)
{
	EXPECT_REFUSED(-EFAULT, .fixture = PLAIN, .image = true, .params = BAD_POINTER);
}

CASE(symbols_come_before_the_parameter_pointer)
{
	EXPECT_REFUSED(-ENOENT, .fixture = "imports_absent", .params = BAD_POINTER);
}

CASE(parameters_may_be_longer_than_a_page)
{
	EXPECT_LOADED(.fixture = PLAIN, .params = format("%70000s", "word=7"));
	EXPECT_PARAM("7", PLAIN, "word");
	UNLOAD(PLAIN);
}

CASES_MAIN
