/* SPDX-License-Identifier: GPL-2.0 */
/* Signs a module in the same way as the kernel's scripts/sign-file. */
#ifndef MODLAB_KO_SIGN_H
#define MODLAB_KO_SIGN_H

#include "scripts/lib/base/error.h"

struct ko_signer;

/* Reads a private key and its certificate from one PEM file. */
[[nodiscard]] struct ko_signer *ko_signer_load(const char *path, GError **error);

/* Generates a new RSA key, which no kernel trusts. */
[[nodiscard]] struct ko_signer *ko_signer_generate(const char *common_name, GError **error);

void ko_signer_free(struct ko_signer *signer);

typedef struct ko_signer ko_signer;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ko_signer, ko_signer_free)

/* Appends a signature to @module. @hash names the hash algorithm, for example "sha256". */
[[nodiscard]] bool ko_sign(GByteArray *module, const struct ko_signer *signer, const char *hash,
			   GError **error);

#endif
