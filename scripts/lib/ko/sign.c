// SPDX-License-Identifier: GPL-2.0
#include "scripts/lib/ko/sign.h"

#include "scripts/lib/ko/crypto.h"
#include "scripts/lib/ko/trailer.h"

#define RSA_BITS 2048

struct ko_signer {
	EVP_PKEY *key;
	X509 *certificate;
};

static bool fail_crypto(GError **error, const char *action, const char *subject)
{
	const char *reason = ERR_reason_error_string(ERR_get_error());

	ERR_clear_error();
	return fail(error, STATUS_UNTESTABLE, "cannot %s %s: %s", action, subject,
		    reason ?: "libcrypto gives no reason");
}

void ko_signer_free(struct ko_signer *signer)
{
	if (!signer)
		return;
	X509_free(signer->certificate);
	EVP_PKEY_free(signer->key);
	g_free(signer);
}

struct ko_signer *ko_signer_load(const char *path, GError **error)
{
	g_autoptr(ko_signer) signer = g_new0(struct ko_signer, 1);
	g_autoptr(BIO) file = BIO_new_file(path, "r");

	if (file) {
		/* The empty pass phrase keeps libcrypto from asking for one. */
		signer->key = PEM_read_bio_PrivateKey(file, NULL, NULL, "");
		if (BIO_reset(file) >= 0)
			signer->certificate = PEM_read_bio_X509(file, NULL, NULL, "");
	}
	if (!signer->key || !signer->certificate) {
		fail_crypto(error, "read a key and its certificate from", path);
		return NULL;
	}
	return g_steal_pointer(&signer);
}

static bool self_sign(X509 *certificate, EVP_PKEY *key, const char *common_name)
{
	X509_NAME *name = X509_get_subject_name(certificate);
	bool ok = X509_NAME_add_entry_by_txt(name, "CN", MBSTRING_UTF8, (const guint8 *)common_name,
					     -1, -1, 0);

	ok &= X509_set_issuer_name(certificate, name);
	ok &= ASN1_INTEGER_set(X509_get_serialNumber(certificate), g_random_int_range(1, INT_MAX));
	ok &= !!X509_gmtime_adj(X509_getm_notBefore(certificate), 0);
	ok &= !!X509_gmtime_adj(X509_getm_notAfter(certificate), 0);
	ok &= X509_set_pubkey(certificate, key);
	return ok && X509_sign(certificate, key, EVP_sha256());
}

struct ko_signer *ko_signer_generate(const char *common_name, GError **error)
{
	g_autoptr(ko_signer) signer = g_new0(struct ko_signer, 1);

	signer->certificate = X509_new();
	signer->key = EVP_RSA_gen(RSA_BITS);
	if (!signer->certificate || !signer->key ||
	    !self_sign(signer->certificate, signer->key, common_name)) {
		fail_crypto(error, "make a key for", common_name);
		return NULL;
	}
	return g_steal_pointer(&signer);
}

bool ko_sign(GByteArray *module, const struct ko_signer *signer, const char *hash, GError **error)
{
	const int flags = CMS_BINARY | CMS_DETACHED | CMS_NOATTR | CMS_NOCERTS | CMS_NOSMIMECAP;
	g_autoptr(CMS_ContentInfo) message = CMS_sign(NULL, NULL, NULL, NULL, flags | CMS_PARTIAL);
	g_autoptr(BIO) content = BIO_new_mem_buf(module->data, (int)module->len);
	struct ko_trailer trailer = { .id_type = KO_ID_PKCS7 };
	const EVP_MD *digest = EVP_get_digestbyname(hash);
	guint8 *encoded = NULL;
	int size;

	if (!message || !content || !digest ||
	    !CMS_add1_signer(message, signer->certificate, signer->key, digest, flags))
		return fail_crypto(error, "sign with", hash);
	if (!CMS_final(message, content, NULL, flags))
		return fail_crypto(error, "sign with", hash);
	size = i2d_CMS_ContentInfo(message, &encoded);
	if (size < 0)
		return fail_crypto(error, "sign with", hash);

	trailer.length = GUINT32_TO_BE(size);
	g_byte_array_append(module, encoded, size);
	g_byte_array_append(module, (const guint8 *)&trailer, sizeof(trailer));
	g_byte_array_append(module, (const guint8 *)KO_SIGNATURE_MARKER, KO_SIGNATURE_MARKER_SIZE);
	OPENSSL_free(encoded);
	return true;
}
