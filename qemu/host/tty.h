/* SPDX-License-Identifier: GPL-2.0 */
/* Lending modlab's terminal to a guest. */
#ifndef MODLAB_HOST_TTY_H
#define MODLAB_HOST_TTY_H

#include <stdbool.h>
#include <sys/ioctl.h>

/* False while standard input is a terminal that another job has, where reading would stop us. */
bool vm_tty_may_read(void);

/* The window's size, or zeros. A change interrupts poll() while the terminal is raw. */
struct winsize vm_tty_window(void);

/* Makes standard input raw if it is our terminal. It is restored even if modlab is killed. */
void vm_tty_make_raw(void);
void vm_tty_restore(void);

#endif
