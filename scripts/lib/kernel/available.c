// SPDX-License-Identifier: GPL-2.0
#include "scripts/lib/kernel/available.h"

#include "scripts/lib/apt/package.h"
#include "scripts/lib/kernel/private.h"
#include "scripts/lib/kernel/source.h"

static void free_offer(void *data)
{
	struct kernel_offer *offer = data;

	g_free(offer->spec);
	g_free(offer->version);
	g_free(offer);
}

static void add_offers(GPtrArray *offers, const char *kind, const GPtrArray *packages)
{
	for (guint i = 0; i < packages->len; i++) {
		const struct package_offer *package = packages->pdata[i];
		struct kernel_offer *offer = g_new(struct kernel_offer, 1);

		offer->spec = g_strjoin(":", kind, package->series, NULL);
		offer->version = g_strdup(package->version);
		offer->suite = package->suite ? package->suite->name : NULL;
		offer->is_latest = i == packages->len - 1;
		g_ptr_array_add(offers, offer);
	}
}

GPtrArray *kernel_list_available(const struct arch *arch, GError **error)
{
	g_autoptr(GPtrArray) images = NULL;
	g_autoptr(GPtrArray) sources = NULL;
	GPtrArray *offers;

	if (!apt_is_installed()) {
		fail(error, STATUS_UNTESTABLE,
		     "packaged kernels come through apt, which this host lacks\nGive --kernel a path, or 'host'.");
		return NULL;
	}
	images = kernel_distro_offers(arch, error);
	sources = images ? kernel_source_offers(error) : NULL;
	if (!sources)
		return NULL;
	offers = g_ptr_array_new_with_free_func(free_offer);
	add_offers(offers, "distro", images);
	add_offers(offers, "lab", sources);
	return offers;
}
