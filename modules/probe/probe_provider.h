/* SPDX-License-Identifier: GPL-2.0 */
/* The functions of probe_provider. Each export returns its PROBE_*_VALUE from probe_abi.h. */
#ifndef MODLAB_PROBE_PROVIDER_H
#define MODLAB_PROBE_PROVIDER_H

int probe_export_plain(void);
int probe_export_gpl(void);
int probe_export_ns(void);

/* This function is global, but it is not exported. */
int probe_unexported(void);

#endif
