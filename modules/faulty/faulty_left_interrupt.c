// SPDX-License-Identifier: GPL-2.0
/* Exit leaves a handler on an interrupt. Reading /proc/interrupts is then enough to crash. */
#include <linux/interrupt.h>
#include <linux/module.h>

#define IRQS_TO_TRY 64

static int cookie;

static irqreturn_t handle(int irq, void *data)
{
	return IRQ_NONE;
}

static int __init faulty_init(void)
{
	/* A real driver gets its interrupt from its device. This one takes any that is free. */
	for (unsigned int irq = 1; irq < IRQS_TO_TRY; irq++)
		if (!irq_has_action(irq) &&
		    !request_irq(irq, handle, IRQF_SHARED, "faulty", &cookie))
			return 0;
	return -ENODEV;
}
module_init(faulty_init);

static void __exit faulty_exit(void)
{
	/* Bug: no free_irq(). */
}
module_exit(faulty_exit);

MODULE_DESCRIPTION("A deliberate bug: left interrupt");
MODULE_LICENSE("GPL");
