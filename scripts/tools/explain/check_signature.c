// SPDX-License-Identifier: GPL-2.0
#include "scripts/tools/explain/check.h"

/* Reports the result for a module that has no signature from a trusted key. */
static void report_untrusted(const struct examined_module *module, enum severity severity,
			     enum cause_id cause, const char *why)
{
	const struct explain_target *target = module->target;

	if (target->enforcement)
		explain_verdict_add(module->verdict, severity, cause, NULL,
				    "%s, and signatures are enforced by %s", why,
				    target->enforcement);
	else if (target->lockdown)
		explain_verdict_add(module->verdict, severity, CAUSE_LOCKDOWN, NULL,
				    "%s, and the kernel is in lockdown by %s", why,
				    target->lockdown);
	else if (severity == SEVERITY_REFUSED)
		explain_verdict_taint(module->verdict, 'E');
	else
		verdict_warn(module->verdict, cause,
			     "%s; if it is not trusted, it adds the taint E", why);
}

static bool knows_hash(const struct explain_target *target, const char *hash)
{
	static const struct {
		const char *prefix;
		const char *option;
	} hashes[] = {
		{ .prefix = "sha256", .option = "CRYPTO_SHA256" },
		{ .prefix = "sha224", .option = "CRYPTO_SHA256" },
		{ .prefix = "sha512", .option = "CRYPTO_SHA512" },
		{ .prefix = "sha384", .option = "CRYPTO_SHA512" },
		{ .prefix = "sha3-", .option = "CRYPTO_SHA3" },
		{ .prefix = "sha1", .option = "CRYPTO_SHA1" },
		{ .prefix = "sm3", .option = "CRYPTO_SM3" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(hashes); i++)
		if (g_str_has_prefix(hash, hashes[i].prefix))
			return target_config(target, hashes[i].option);
	return false;
}

/* A running machine may also trust keys from its firmware or its owner, which no file shows. */
static bool may_have_other_keys(const struct explain_target *target)
{
	return !target->index.has_image ||
	       (target->root && (target_config(target, "SECONDARY_TRUSTED_KEYRING") ||
				 target_config(target, "INTEGRITY_PLATFORM_KEYRING")));
}

static void report_unknown_key(const struct examined_module *module,
			       const struct ko_signature *signature)
{
	const struct explain_target *target = module->target;
	g_autofree char *trusted = ko_keyring_describe(explain_target_keyring(target));
	g_autoptr(GString) why = g_string_new(NULL);

	g_string_printf(why, "it is signed by \"%s\" (key %s), ", signature->signer,
			signature->key);
	if (target->index.has_image)
		g_string_append_printf(why,
				       "which is not among the keys in the kernel's image (%s)",
				       *trusted ? trusted : "none");
	else
		g_string_append(why,
				"and the kernel's image, which holds its keys, cannot be read");
	if (target->root)
		g_string_append(why, "; mokutil --list-enrolled shows the keys that were added");
	report_untrusted(module, may_have_other_keys(target) ? SEVERITY_UNKNOWN : SEVERITY_REFUSED,
			 CAUSE_SIGNATURE_UNTRUSTED, why->str);
}

static bool is_on_revocation_list(const struct explain_index *index,
				  const struct ko_signature *signature)
{
	g_autoptr(ko_keyring)
		revoked = ko_keyring_find((void *)g_mapped_file_get_contents(index->revoked_keys),
					  g_mapped_file_get_length(index->revoked_keys));
	enum ko_trust match = ko_signature_verify(signature, revoked);

	return match == KO_TRUSTED || match == KO_UNVERIFIED;
}

static void check_trust(const struct examined_module *module, const struct ko_signature *signature)
{
	const struct explain_index *index = &module->target->index;
	enum ko_trust trust =
		ko_signature_verify(signature, explain_target_keyring(module->target));

	/* The answer is not certain, because older kernels use that list only for platform keys. */
	if (is_on_revocation_list(index, signature) ||
	    (trust == KO_TRUSTED && index->keys_in_doubt)) {
		explain_verdict_add(
			module->verdict, SEVERITY_UNKNOWN, CAUSE_SIGNATURE_UNTRUSTED,
			"Sign it with another key that the kernel trusts, or add --verify to ask the real kernel.",
			"it is signed by \"%s\", and this kernel may refuse that certificate as revoked",
			signature->signer);
		return;
	}
	switch (trust) {
	case KO_TRUSTED:
		break;
	case KO_UNKNOWN_KEY:
		report_unknown_key(module, signature);
		break;
	case KO_ALTERED:
		verdict_refuse(
			module->verdict, CAUSE_SIGNATURE_INVALID,
			"it was changed after \"%s\" signed it, which is fatal even without enforcement",
			signature->signer);
		break;
	case KO_UNVERIFIED:
		explain_verdict_add(
			module->verdict, SEVERITY_UNKNOWN, CAUSE_SIGNATURE_INVALID,
			"Add --verify to ask the real kernel. ML-DSA needs OpenSSL 3.5 or later.",
			"it is signed by \"%s\", with an algorithm that this host's OpenSSL cannot check",
			signature->signer);
		break;
	}
}

static void report_lacking(const struct examined_module *module, const char *kind, const char *name)
{
	g_autofree char *why =
		g_strdup_printf("it is signed with the %s %s, which this kernel lacks", kind, name);

	report_untrusted(module, SEVERITY_REFUSED, CAUSE_SIGNATURE_UNTRUSTED, why);
}

static void check_message(const struct examined_module *module,
			  const struct ko_signature *signature)
{
	const struct explain_target *target = module->target;
	bool attributes_waived = signature->is_mldsa &&
				 target_config(target, "PKCS7_WAIVE_AUTHATTRS_REJECTION_FOR_MLDSA");
	bool uses_hash = !signature->is_mldsa || signature->has_attributes;
	/* A kernel that does not know ML-DSA gives up while it parses the message. */
	bool parsed = !signature->is_mldsa || target_has(target, DIFFERENCE_MLDSA_SIGNATURES);
	struct verdict *verdict = module->verdict;

	if (!signature->hash)
		verdict_refuse(
			verdict, CAUSE_SIGNATURE_MALFORMED,
			"its signature is not a PKCS#7 message, which is fatal even without enforcement");
	else if (parsed && signature->has_content)
		verdict_refuse(
			verdict, CAUSE_SIGNATURE_MALFORMED,
			"its signature carries a copy of what it signs, and the kernel takes only a detached one");
	else if (parsed && signature->has_attributes && !attributes_waived)
		verdict_refuse(
			verdict, CAUSE_SIGNATURE_INVALID,
			"its signature has authenticated attributes, which the kernel forbids in a module's");
	else if (signature->is_mldsa && !target_config(target, "CRYPTO_MLDSA"))
		report_lacking(module, "algorithm", "ML-DSA");
	else if (uses_hash && !knows_hash(target, signature->hash))
		report_lacking(module, "hash", signature->hash);
	else
		check_trust(module, signature);
}

void explain_check_signature(const struct examined_module *module)
{
	g_auto(ko_signature) signature = {};

	if (!target_config(module->target, "MODULE_SIG"))
		return;
	ko_signature_read(module->ko, &signature);
	switch (signature.trailer) {
	case KO_TRAILER_ABSENT:
		report_untrusted(module, SEVERITY_REFUSED, CAUSE_SIGNATURE_REQUIRED,
				 "it is unsigned");
		break;
	case KO_TRAILER_NOT_PKCS7:
		report_untrusted(module, SEVERITY_REFUSED, CAUSE_SIGNATURE_UNTRUSTED,
				 "its signature is of another kind than PKCS#7");
		break;
	case KO_TRAILER_TOO_LONG:
		verdict_refuse(module->verdict, CAUSE_SIGNATURE_MALFORMED,
			       "its signature claims to be longer than the file");
		break;
	case KO_TRAILER_RESERVED:
		verdict_refuse(module->verdict, CAUSE_SIGNATURE_MALFORMED,
			       "its signature's trailer has values in fields that must be zero");
		break;
	case KO_TRAILER_SOUND:
		check_message(module, &signature);
		break;
	}
}
