/* SPDX-License-Identifier: GPL-2.0 */
/* Includes libcrypto, and lets g_autoptr() free its types. */
#ifndef MODLAB_KO_CRYPTO_H
#define MODLAB_KO_CRYPTO_H

#include <glib.h>
#include <openssl/cms.h>
#include <openssl/err.h>
#include <openssl/pem.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(BIO, BIO_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CMS_ContentInfo, CMS_ContentInfo_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(X509, X509_free)

#endif
