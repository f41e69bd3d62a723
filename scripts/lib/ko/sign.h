/* SPDX-License-Identifier: GPL-2.0 */
/* Signing a module as the kernel's scripts/sign-file does. */
#ifndef MODLAB_KO_SIGN_H
#define MODLAB_KO_SIGN_H

#include "scripts/lib/base/error.h"

struct ko_signer;

/* From a PEM file with a private key and its certificate. */
[[nodiscard]] struct ko_signer *ko_signer_load(const char *path, GError **error);

/* A fresh RSA key that no kernel trusts. */
[[nodiscard]] struct ko_signer *ko_signer_generate(const char *common_name, GError **error);

void ko_signer_free(struct ko_signer *signer);

typedef struct ko_signer ko_signer;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ko_signer, ko_signer_free)

/* Appends what trailer.h describes to @module. @hash is "sha256" or the like. */
[[nodiscard]] bool ko_sign(GByteArray *module, const struct ko_signer *signer, const char *hash,
			   GError **error);

#endif
