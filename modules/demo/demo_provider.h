/* SPDX-License-Identifier: GPL-2.0 */
/* What demo_provider exports. The whole kernel shares one set of names, hence the prefix. */
#ifndef DEMO_PROVIDER_H
#define DEMO_PROVIDER_H

int modlab_demo_add(int a, int b);
int modlab_demo_multiply(int a, int b);
int modlab_demo_square(int a);

#endif
