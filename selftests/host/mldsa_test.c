// SPDX-License-Identifier: GPL-2.0
/*
 * ML-DSA signatures. The samples are stored, since making them takes OpenSSL 4.0:
 *
 *   openssl req -x509 -newkey ML-DSA-44 -nodes -subj /CN=mldsa -keyout key -out certificate
 *   openssl cms -sign -binary -nocerts [-noattr] -md sha512 -signer certificate -inkey key
 */
#include <errno.h>
#include <openssl/crypto.h>

#include "scripts/lib/kernel/private.h"
#include "scripts/lib/ko/signature.h"
#include "scripts/tools/explain/explain.h"
#include "selftests/host/lib/testing.h"

#define SIGNED_TEXT "signed text"
#define FIRST_OPENSSL_WITH_MLDSA 0x30500000

static GBytes *read_sample(const char *name)
{
	g_autofree char *relative =
		g_strdup_printf("selftests/host/data/explain/mldsa-%s.base64", name);
	g_autofree char *path = fs_data_path(relative), *text = NULL;
	guint8 *data;
	size_t size;

	g_assert_true(g_file_get_contents(path, &text, NULL, NULL));
	data = g_base64_decode(text, &size);
	return g_bytes_new_take(data, size);
}

static struct ko *with_signature(const char *content, const char *sample)
{
	g_autoptr(GBytes) message = read_sample(sample), file = NULL;
	const struct ko_trailer trailer = { .id_type = KO_ID_PKCS7,
					    .length = GUINT32_TO_BE(g_bytes_get_size(message)) };
	GByteArray *bytes = g_byte_array_new();

	g_byte_array_append(bytes, (const guint8 *)content, strlen(content));
	g_byte_array_append(bytes, g_bytes_get_data(message, NULL), g_bytes_get_size(message));
	g_byte_array_append(bytes, (const guint8 *)&trailer, sizeof(trailer));
	g_byte_array_append(bytes, (const guint8 *)KO_SIGNATURE_MARKER, KO_SIGNATURE_MARKER_SIZE);
	file = g_byte_array_free_to_bytes(bytes);
	return ko_from_bytes("signed.ko", file, NULL);
}

static enum ko_trust trust_of(const char *content, const char *sample)
{
	g_autoptr(GBytes) certificate = read_sample("certificate");
	struct ko_keyring *keyring =
		ko_keyring_find(g_bytes_get_data(certificate, NULL), g_bytes_get_size(certificate));
	g_autoptr(ko_file) ko = with_signature(content, sample);
	g_auto(ko_signature) signature = {};
	enum ko_trust trust;

	ko_signature_read(ko, &signature);
	g_assert_true(signature.is_mldsa);
	trust = ko_signature_verify(&signature, keyring);
	ko_keyring_free(keyring);
	return trust;
}

/* An OpenSSL that lacks the algorithm must not make a sound signature pass for a forged one. */
static void test_verification(const void *sample)
{
	bool can_verify = OpenSSL_version_num() >= FIRST_OPENSSL_WITH_MLDSA;

	g_assert_cmpint(trust_of(SIGNED_TEXT, sample), ==, can_verify ? KO_TRUSTED : KO_UNVERIFIED);
	g_assert_cmpint(trust_of("other text", sample), ==,
			can_verify ? KO_ALTERED : KO_UNVERIFIED);
}

/* The content is no module, so ENOEXEC shows that the signature has not stopped the load. */
static int errno_on(const char *spec, const char *option)
{
	const struct kernel_request request = { .spec = spec, .arch = arch_find(NULL, NULL) };
	g_autoptr(kernel) kernel = kernel_open(&request, NULL);
	g_autoptr(explain_target) target = explain_target_new(kernel, NULL, NULL);
	g_autoptr(ko_file) ko = with_signature(SIGNED_TEXT, "attributes");
	struct verdict *verdict;
	int errno_value;

	g_hash_table_remove(kernel->private->config, "PKCS7_WAIVE_AUTHATTRS_REJECTION_FOR_MLDSA");
	if (option)
		g_hash_table_insert(kernel->private->config, g_strdup(option), g_strdup("y"));
	verdict = explain_ko(target, &(struct explain_request){}, ko);
	errno_value = verdict->errno_value;
	explain_verdict_free(verdict);
	return errno_value;
}

static void test_attributes(void)
{
	g_assert_cmpint(errno_on("distro:6.1", NULL), ==, ENOEXEC);
	g_assert_cmpint(errno_on("distro:latest", NULL), ==, EKEYREJECTED);
	g_assert_cmpint(errno_on("distro:latest", "PKCS7_WAIVE_AUTHATTRS_REJECTION_FOR_MLDSA"), ==,
			ENOEXEC);
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_data_func("/mldsa/verify/plain", "plain", test_verification);
	g_test_add_data_func("/mldsa/verify/attributes", "attributes", test_verification);
	g_test_add_func("/mldsa/attributes", test_attributes);
	return g_test_run();
}
