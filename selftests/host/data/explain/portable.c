// SPDX-License-Identifier: GPL-2.0
/* What Kbuild leaves in a module, written out so that it compiles for any target with no headers. */
#define IN(name) __attribute__((section(name), used))

struct kernel_symbol {
	void *value;
	const char *name;
	const char *namespace;
};

struct kernel_param {
	const char *name;
	void *module;
	const void *operations;
	unsigned short mode;
	signed char level;
	unsigned char flags;
	const void *variable;
};

struct kparam_array {
	unsigned int max;
	unsigned int element_size;
	unsigned int *count;
	const void *operations;
	void *elements;
};

struct modversion_info {
	unsigned long crc;
	char name[64 - sizeof(unsigned long)];
};

struct module {
	int state;
	void *list[2];
	char name[64 - sizeof(unsigned long)];
	int (*init)(void);
};

extern const char param_array_ops, param_ops_ushort;
int borrowed(void);
int init_module(void) __attribute__((alias("portable_init")));

static IN(".init.text") int portable_init(void)
{
	return borrowed();
}

static unsigned short ports[3];
static const struct kparam_array array = { .max = 3,
					   .operations = &param_ops_ushort,
					   .elements = ports };
static const char tags[] IN(".modinfo") = "license=GPL\0\0\0alias=pci:v1234*\0alias=other";
static const struct kernel_symbol exports[] IN("__ksymtab_gpl") = { { ports, "lent", "SPACE" } };
static const unsigned int crcs[] IN("__kcrctab_gpl") = { 0x11223344 };
static const struct modversion_info versions[] IN("__versions") = { { 0xa1b2c3d4, "borrowed" } };
static const struct kernel_param params[] IN("__param") = {
	{ .name = "ports", .operations = &param_array_ops, .mode = 0644, .variable = &array },
};

const unsigned int __mod_pci__ids_device_table[4] = { 0x1234 };
struct module __this_module IN(".gnu.linkonce.this_module") = { .name = "portable",
								.init = init_module };
