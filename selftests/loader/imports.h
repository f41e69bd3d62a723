/* SPDX-License-Identifier: GPL-2.0 */
/* Cases that load a variant of probe_consumer, which imports symbols from probe_provider. */
#ifndef MODLAB_LOADER_IMPORTS_H
#define MODLAB_LOADER_IMPORTS_H

#include "loader.h"

/* The consumer calls its imports and logs the sum of their results. These are expected sums. */
#define PLAIN_ONLY PROBE_PLAIN_VALUE
#define ALL_EXPORTS (PROBE_PLAIN_VALUE | PROBE_GPL_VALUE | PROBE_NS_VALUE)
#define UNKNOWN(symbol, error) ": Unknown symbol " symbol " (err " #error ")"
#define NOT_IMPORTED \
	CONSUMER     \
	": module uses symbol (probe_export_ns) from namespace PROBE, but does not import it."
#define NAMESPACES_ENFORCED .config = "!MODULE_ALLOW_MISSING_NAMESPACE_IMPORTS"

/* Loads and unloads a consumer, which must hold just one reference for all of its imports. */
static inline void check_imports(struct __test_metadata *_metadata, const char *fixture, int sum,
				 const char *taint)
{
	EXPECT_LOADED(.fixture = fixture, .module = CONSUMER, .taint = taint,
		      .log = format(CONSUMER ": imports sum to %d\n", sum));
	EXPECT_NO_LOG("namespace");
	EXPECT_ATTR("1", PROVIDER, "refcnt");
	EXPECT_STREQ(CONSUMER, file_list("/sys/module/" PROVIDER "/holders"));
	EXPECT_UNUSED(CONSUMER);
	UNLOAD(CONSUMER);
	EXPECT_UNUSED(PROVIDER);
}

/* What must happen when a consumer is loaded after its provider. */
struct import_case {
	const char *provider; /* the provider's fixture; the default is PROVIDER */

	/* If the consumer loads: */
	int sum;
	const char *taint; /* the default is USUAL_TAINT */

	/* If the consumer is refused: */
	int result;
	const char *log; /* the kernel log must contain this text */
	const char *also_log;
};

/*
 * Each of these defines a case in which the fixture @name is the consumer. @fields sets members of
 * struct import_case, as in WITH(.sum = PLAIN_ONLY). Any further arguments are the case's needs.
 */
#define RESOLVES(name, fields, ...)                                            \
	CASE(name, __VA_ARGS__)                                                \
	{                                                                      \
		const struct import_case expected = { fields };                \
                                                                               \
		LOAD(expected.provider ?: PROVIDER);                           \
		check_imports(_metadata, #name, expected.sum, expected.taint); \
		UNLOAD(PROVIDER);                                              \
	}

#define UNRESOLVED(name, fields, ...)                                                 \
	CASE(name, __VA_ARGS__)                                                       \
	{                                                                             \
		const struct import_case expected = { fields };                       \
                                                                                      \
		LOAD(expected.provider ?: PROVIDER);                                  \
		EXPECT_REFUSED(expected.result, .fixture = #name, .module = CONSUMER, \
			       .log = expected.log, .also_log = expected.also_log);   \
		UNLOAD(PROVIDER);                                                     \
	}

#endif
