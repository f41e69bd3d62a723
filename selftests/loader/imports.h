/* SPDX-License-Identifier: GPL-2.0 */
/* Checks on fixtures that are made from probe_consumer. The arguments left over are needs. */
#ifndef MODLAB_LOADER_IMPORTS_H
#define MODLAB_LOADER_IMPORTS_H

#include "loader.h"

#define PLAIN_ONLY PROBE_PLAIN_VALUE
#define ALL_EXPORTS (PROBE_PLAIN_VALUE | PROBE_GPL_VALUE | PROBE_NS_VALUE)
#define UNKNOWN(symbol, error) ": Unknown symbol " symbol " (err " #error ")"
#define NOT_IMPORTED \
	CONSUMER     \
	": module uses symbol (probe_export_ns) from namespace PROBE, but does not import it."
#define NAMESPACES_ENFORCED .config = "!MODULE_ALLOW_MISSING_NAMESPACE_IMPORTS"

/* The provider's count goes up by one, however many of its symbols are used. */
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

/* Whole cases, in which @provider is a fixture that is made from probe_provider. */
#define RESOLVES_FROM(provider, name, sum, taint, ...)       \
	CASE(name, __VA_ARGS__)                              \
	{                                                    \
		LOAD(provider);                              \
		check_imports(_metadata, #name, sum, taint); \
		UNLOAD(PROVIDER);                            \
	}

#define UNRESOLVED_FROM(provider, name, error, piece, other_piece, ...)                   \
	CASE(name, __VA_ARGS__)                                                           \
	{                                                                                 \
		LOAD(provider);                                                           \
		EXPECT_REFUSED(error, .fixture = #name, .module = CONSUMER, .log = piece, \
			       .also_log = other_piece);                                  \
		UNLOAD(PROVIDER);                                                         \
	}

#define RESOLVES(...) RESOLVES_FROM(PROVIDER, __VA_ARGS__)
#define UNRESOLVED(...) UNRESOLVED_FROM(PROVIDER, __VA_ARGS__)

#endif
