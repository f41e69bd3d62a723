/* SPDX-License-Identifier: GPL-2.0 */
/* The function that demo_private exports. */
#ifndef DEMO_PRIVATE_H
#define DEMO_PRIVATE_H

int modlab_demo_secret(void);

#endif
