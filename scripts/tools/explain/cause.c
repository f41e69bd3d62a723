// SPDX-License-Identifier: GPL-2.0
#include "scripts/tools/explain/cause.h"

#include <errno.h>

#define REBUILD \
	"Rebuild the module against the headers, config and Module.symvers of this exact kernel."
#define FRESH_COPY "Build or copy the file again, and do not edit it afterwards."
#define OTHER_NAME \
	"Unload the other one first, or build this one under another name; renaming the file is not enough."
#define EXACT_CONFIG \
	"Rebuild it with this kernel's exact .config. A common mistake: configuring the headers without pahole drops CONFIG_DEBUG_INFO_BTF_MODULES."
#define LINK_WITH_KBUILD \
	"Link it with Kbuild, after make modules_prepare, so that scripts/module.lds is used."
#define DO_NOT_LOAD "Do not load it; build it again for this kernel."
#define SIGN \
	"Sign it with a key that the kernel trusts: scripts/sign-file sha256 KEY CERT FILE.ko. Under Secure Boot, enrol your own with mokutil --import."

const struct cause_type explain_cause_types[CAUSE_COUNT] = {
#define CAUSE(constant, ...) [constant] = { __VA_ARGS__ },
#include "scripts/tools/explain/cause_table.h"
#undef CAUSE
};
