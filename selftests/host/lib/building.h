/* SPDX-License-Identifier: GPL-2.0 */
/* What the tests of building modules share. A @name is that of a source in scratch_dir(). */
#ifndef MODLAB_HOST_LIB_BUILDING_H
#define MODLAB_HOST_LIB_BUILDING_H

#include "scripts/lib/modbuild/module.h"
#include "selftests/host/lib/testing.h"

#define TAGGED(tag) \
	"#include <linux/module.h>\nMODULE_LICENSE(\"GPL\");\nMODULE_DESCRIPTION(" tag ");\n"
#define PLAIN TAGGED("\"plain\"")
#define CALL_KBUILD "\t$(MAKE) -C /lib/modules/$(shell uname -r)/build M=$(PWD)"

extern struct kernel *guest_kernel;
extern const struct module_options confined;

/* g_test_run(), with guest_kernel open. That is $MODLAB_TEST_KERNEL, or else the default one. */
int run_building_tests(void);

struct module_build *build(const char *name, const struct module_options *options);

/* Returns the message. */
char *fail_to_build(const char *name, const struct module_options *options, enum status status);

/* @built must be a single module, and its tag @key must contain @start. */
void assert_tag(const struct module_build *built, const char *key, const char *start);

void assert_builds(const char *name, const struct module_options *options, const char *description);

/* Adds a header to the folder @name, so that its source is in no cache. */
void make_unique(const char *name);

#endif
