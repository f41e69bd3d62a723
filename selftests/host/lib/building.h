/* SPDX-License-Identifier: GPL-2.0 */
/* Helpers for the tests that build modules. Each @name is a C file or folder in scratch_dir(). */
#ifndef MODLAB_HOST_LIB_BUILDING_H
#define MODLAB_HOST_LIB_BUILDING_H

#include "scripts/lib/modbuild/module.h"
#include "selftests/host/lib/kbuild.h"

#define TAGGED(tag) \
	"#include <linux/module.h>\nMODULE_LICENSE(\"GPL\");\nMODULE_DESCRIPTION(" tag ");\n"
#define PLAIN_MODULE TAGGED("\"plain\"")
#define CALL_KBUILD "\t$(MAKE) -C /lib/modules/$(shell uname -r)/build M=$(PWD)"

extern struct kernel *guest_kernel;
extern const struct module_options confined;

/* Sets guest_kernel to $MODLAB_TEST_KERNEL or else the default kernel, and runs the tests. */
int run_building_tests(void);

struct module_build *build(const char *name, const struct module_options *options);

/* Asserts that the build fails with @status, and returns the error's message. */
char *fail_to_build(const char *name, const struct module_options *options, enum status status);

/* Asserts that @built has exactly one .ko file, whose modinfo tag @key contains @piece. */
void assert_tag(const struct module_build *built, const char *key, const char *piece);

void assert_builds(const char *name, const struct module_options *options, const char *description);

/* Writes random text to @name/unique.h, so that no cached build matches the folder @name. */
void make_unique(const char *name);

#endif
