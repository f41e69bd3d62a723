/* SPDX-License-Identifier: GPL-2.0 */
extern int chain_bottom;
int chain_middle(void);
