/* SPDX-License-Identifier: GPL-2.0 */
/* One export of each kind. Each returns its PROBE_*_VALUE. */
#ifndef MODLAB_PROBE_PROVIDER_H
#define MODLAB_PROBE_PROVIDER_H

int probe_export_plain(void);
int probe_export_gpl(void);
int probe_export_ns(void);

/* Global, but not exported. */
int probe_unexported(void);

#endif
