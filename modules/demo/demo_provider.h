/* SPDX-License-Identifier: GPL-2.0 */
/* The exports of demo_provider. They have a prefix because each name must be unique in a kernel. */
#ifndef DEMO_PROVIDER_H
#define DEMO_PROVIDER_H

int modlab_demo_add(int a, int b);
int modlab_demo_multiply(int a, int b);
int modlab_demo_square(int a);

#endif
