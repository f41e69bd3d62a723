// SPDX-License-Identifier: GPL-2.0
/* Signatures, their enforcement, and lockdown. */
#include "loader.h"

LOADER_NEEDS("MODULE_SIG");

#define ENFORCE_FILE "/sys/module/module/parameters/sig_enforce"
#define LENIENT .config = "!MODULE_SIG_FORCE"
#define ENFORCING .boot = "module.sig_enforce=1"
#define LOCKDOWN .config = "SECURITY_LOCKDOWN_LSM SECURITYFS !MODULE_SIG_FORCE", .own_boot = true

#define VERIFIED "ON"
#define NOT_PKCS7 "not signed with expected PKCS#7 message"
#define RESERVED "PKCS#7 signature info has unexpected non-zero params"
#define REJECTED(what) "Loading of " what " is rejected"

/* Defines a case that needs a fixture signed with the kernel's own key. */
#define WITH_KEY(name, check, ...) \
	CASE(name, __VA_ARGS__)    \
	{                          \
		if (HAVE_KEY())    \
			check;     \
	}

WITH_KEY(trusted_key, EXPECT_LOADS(.fixture = "signed_trusted", .taint = VERIFIED))
WITH_KEY(trusted_key_by_image,
	 EXPECT_LOADS(.fixture = "signed_trusted", .image = true, .taint = VERIFIED))
WITH_KEY(signed_then_altered, EXPECT_REFUSED(-EKEYREJECTED, .fixture = "signed_then_altered"))
WITH_KEY(signed_file_is_still_validated,
	 EXPECT_REFUSED(-ENOEXEC, .fixture = "signed_with_wrong_type", .log = "ELF header type"))

/* The errno depends on the key's algorithm, and on what the damage decodes to. */
CASE(signature_altered)
{
	if (!HAVE_KEY())
		return;
	EXPECT_GT(0, module_load("signature_altered", ""));
	EXPECT_NO_TRACE(PLAIN);
}

/* Each of these counts as unsigned. */
WITH_KEY(signed_then_extended, EXPECT_LOADS(.fixture = "signed_then_extended"), LENIENT)
WITH_KEY(marker_first_byte, EXPECT_LOADS(.fixture = "marker_first_byte"), LENIENT)
WITH_KEY(marker_last_byte, EXPECT_LOADS(.fixture = "marker_last_byte"), LENIENT)
WITH_KEY(outer_signature_counts, EXPECT_LOADS(.fixture = "signed_then_signed_foreign"), LENIENT)
LOADS(signed_foreign, LENIENT)
LOADS(signed_foreign_then_altered, LENIENT)

WITH_KEY(vermagic_flag_voids_the_signature,
	 EXPECT_LOADS(.fixture = "signed_trusted", .flags = MODULE_INIT_IGNORE_VERMAGIC,
		      .taint = "FOEN"),
	 .config = "MODULE_FORCE_LOAD", TAINTING)
WITH_KEY(crc_flag_voids_the_signature,
	 EXPECT_LOADS(.fixture = "signed_trusted", .flags = MODULE_INIT_IGNORE_MODVERSIONS,
		      .taint = kernel_config("MODVERSIONS") ? "FOEN" : "OEN"),
	 .config = "MODULE_FORCE_LOAD|!MODVERSIONS", TAINTING)

CASE(signature_not_pkcs7, LENIENT)
{
	EXPECT_LOADS(.fixture = "signature_not_pkcs7", .log = NOT_PKCS7);
}

/* The ELF file ends where the signature starts. */
REFUSED(table_cut_then_signed, -ENOEXEC, "Invalid ELF section header overflow", LENIENT)

REFUSED(signature_unparsable, -EBADMSG, ANY_LOG)
REFUSED(signature_length_huge, -EBADMSG, ANY_LOG)

/* The next two fixtures have an unknown type, which the kernel checks only after the length. */
REFUSED(signature_fills_file, -EBADMSG, ANY_LOG)

CASE(signature_leaves_a_byte, LENIENT)
{
	EXPECT_LOADS(.fixture = "signature_leaves_a_byte", .log = NOT_PKCS7);
}

REFUSED(trailer_algorithm, -EBADMSG, RESERVED)
REFUSED(trailer_hash, -EBADMSG, RESERVED)
REFUSED(trailer_signer_length, -EBADMSG, RESERVED)
REFUSED(trailer_key_id_length, -EBADMSG, RESERVED)
REFUSED(trailer_padding_0, -EBADMSG, RESERVED)
REFUSED(trailer_padding_1, -EBADMSG, RESERVED)
REFUSED(trailer_padding_2, -EBADMSG, RESERVED)
REFUSED(marker_alone, -ENOEXEC, "Invalid ELF header len 28", LENIENT)
REFUSED(marker_after_a_byte, -EBADMSG, ANY_LOG)
REFUSED(marker_after_a_trailer, -EBADMSG, ANY_LOG)

static void check_rejected(struct __test_metadata *_metadata, const struct attempt *attempt)
{
	check_refusal(_metadata, attempt);
	EXPECT_GONE(PLAIN);
	if (fixture_exists("signed_trusted"))
		EXPECT_LOADS(.fixture = "signed_trusted", .taint = VERIFIED);
}
#define EXPECT_REJECTED(error, ...) check_rejected(_metadata, ATTEMPT(.result = error, __VA_ARGS__))

/* Defines a case in which a load is refused with @error while signatures are enforced. */
#define ENFORCED(name, error, ...)                   \
	CASE(enforced_##name, ENFORCING)             \
	{                                            \
		EXPECT_REJECTED(error, __VA_ARGS__); \
	}

ENFORCED(unsigned_file, -EKEYREJECTED, .fixture = PLAIN, .log = REJECTED("unsigned module"))
ENFORCED(unsigned_image, -EKEYREJECTED, .fixture = PLAIN, .image = true,
	 .log = REJECTED("unsigned module"))
ENFORCED(foreign_key, -EKEYREJECTED, .fixture = "signed_foreign",
	 .log = REJECTED("module with unavailable key"))
ENFORCED(not_pkcs7, -EKEYREJECTED, .fixture = "signature_not_pkcs7", .log = NOT_PKCS7,
	 .also_log = REJECTED("module with unsupported crypto"))
ENFORCED(length_huge, -EBADMSG, .fixture = "signature_length_huge")
ENFORCED(reserved_field, -EBADMSG, .fixture = "trailer_hash", .log = RESERVED)

CASE(enforced_before_the_elf_is_read, ENFORCING)
{
	EXPECT_REJECTED(-EKEYREJECTED, .fixture = "magic_first_byte");
	EXPECT_REFUSAL(-EKEYREJECTED, .fixture = "one_byte");
	EXPECT_NO_LOG("Invalid ELF");
}

WITH_KEY(enforced_altered, EXPECT_REJECTED(-EKEYREJECTED, .fixture = "signed_then_altered"),
	 ENFORCING)
WITH_KEY(enforced_with_vermagic_flag,
	 EXPECT_REJECTED(-EKEYREJECTED, .fixture = "signed_trusted",
			 .flags = MODULE_INIT_IGNORE_VERMAGIC, .log = REJECTED("unsigned module")),
	 ENFORCING)
WITH_KEY(enforced_with_crc_flag,
	 EXPECT_REJECTED(-EKEYREJECTED, .fixture = "signed_trusted",
			 .flags = MODULE_INIT_IGNORE_MODVERSIONS,
			 .log = REJECTED("unsigned module")),
	 ENFORCING)

CASE(enforcement_cannot_be_turned_off, ENFORCING)
{
	EXPECT_STREQ("Y", file_text(ENFORCE_FILE));
	EXPECT_RET(-EROFS, file_write(ENFORCE_FILE, "0"));
	EXPECT_STREQ("Y", file_text(ENFORCE_FILE));
	EXPECT_REJECTED(-EKEYREJECTED, .fixture = PLAIN);
}

CASE(enforcement_can_be_turned_on, LENIENT, .own_boot = true)
{
	EXPECT_EQ(0644, file_mode(ENFORCE_FILE));
	EXPECT_RET(0, file_write(ENFORCE_FILE, "0"));
	EXPECT_STREQ("N", file_text(ENFORCE_FILE));
	LOAD("probe_other");

	EXPECT_RET(0, file_write(ENFORCE_FILE, "1"));
	EXPECT_REJECTED(-EKEYREJECTED, .fixture = PLAIN, .log = REJECTED("unsigned module"));
	UNLOAD("probe_other");
}

static int lock_down(void)
{
	return file_write(format("%s/lockdown", mounted("securityfs", "/sys/kernel/security")),
			  "integrity");
}

CASE(lockdown_wants_a_signature, LOCKDOWN)
{
	ASSERT_RET(0, lock_down());
	EXPECT_REJECTED(-EPERM, .fixture = PLAIN, .log = "unsigned module loading is restricted");
	EXPECT_REJECTED(-EPERM, .fixture = "signed_foreign");
	EXPECT_REJECTED(-EPERM, .fixture = "signature_not_pkcs7");

	/* With both enforcement and lockdown on, the error comes from enforcement. */
	ASSERT_RET(0, file_write(ENFORCE_FILE, "1"));
	EXPECT_REJECTED(-EKEYREJECTED, .fixture = PLAIN);
}

CASE(lockdown_guards_hardware_parameters, LOCKDOWN, .taints = "U")
{
	LOAD_WITH("probe_params", "hardware=1");
	ASSERT_RET(0, lock_down());
	EXPECT_RET(-EPERM, module_param_write("probe_params", "hardware", "2"));
	EXPECT_LOG("unsafe module parameters is restricted");
	EXPECT_PARAM("1", "probe_params", "hardware");
	EXPECT_RET(0, module_param_write("probe_params", "int_value", "2"));
	EXPECT_RET(0, module_param_write("probe_params", "unsafe", "2"));
	UNLOAD("probe_params");

	if (!fixture_exists("signed_parameters"))
		return;
	EXPECT_REFUSAL(-EPERM, .fixture = "signed_parameters", .module = "probe_params",
		       .params = "hardware=1", .log = "`1' invalid for parameter `hardware'");
	LOAD_WITH("signed_parameters", "int_value=1");
	UNLOAD("probe_params");
}

CASES_MAIN
