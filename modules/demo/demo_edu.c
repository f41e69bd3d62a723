// SPDX-License-Identifier: GPL-2.0
/*
 * A PCI driver for "edu", QEMU's teaching device (-device edu), which computes factorials.
 *
 *	# modprobe demo_edu
 *	demo_edu 0000:00:04.0: edu version 1.0 is alive
 *	# cd /sys/bus/pci/drivers/demo_edu/0000:00:04.0
 *	# echo 5 > factorial
 *	# cat factorial
 *	120
 *
 * The registers are described in QEMU's docs/specs/edu.
 */
#include <linux/bitfield.h>
#include <linux/io.h>
#include <linux/iopoll.h>
#include <linux/module.h>
#include <linux/mutex.h>
#include <linux/pci.h>

#define EDU_VENDOR 0x1234
#define EDU_DEVICE 0x11e8

#define EDU_ID 0x00
#define EDU_ID_MAJOR GENMASK(31, 24)
#define EDU_ID_MINOR GENMASK(23, 16)
#define EDU_LIVENESS 0x04 /* reads as the inverse of what was written */
#define EDU_FACTORIAL 0x08 /* write n, wait, then read the factorial of n */
#define EDU_STATUS 0x20
#define EDU_STATUS_BUSY BIT(0)

#define EDU_MAX_OPERAND 12 /* the factorial of 13 does not fit the register */
#define EDU_POLL_US 100
#define EDU_TIMEOUT_US (5 * USEC_PER_SEC)

/* The state of one device. A driver must be able to serve several devices at once. */
struct edu {
	void __iomem *registers;
	struct mutex lock; /* held while the device computes a factorial */
};

static ssize_t factorial_store(struct device *dev, struct device_attribute *attr, const char *text,
			       size_t size)
{
	struct edu *edu = dev_get_drvdata(dev);
	u32 operand, status;
	int err;

	err = kstrtou32(text, 0, &operand);
	if (err)
		return err;
	if (operand > EDU_MAX_OPERAND)
		return -ERANGE;

	mutex_lock(&edu->lock);
	writel(operand, edu->registers + EDU_FACTORIAL);
	err = readl_poll_timeout(edu->registers + EDU_STATUS, status, !(status & EDU_STATUS_BUSY),
				 EDU_POLL_US, EDU_TIMEOUT_US);
	mutex_unlock(&edu->lock);
	if (err)
		return err;
	return size;
}

static ssize_t factorial_show(struct device *dev, struct device_attribute *attr, char *text)
{
	struct edu *edu = dev_get_drvdata(dev);
	u32 result;

	mutex_lock(&edu->lock);
	result = readl(edu->registers + EDU_FACTORIAL);
	mutex_unlock(&edu->lock);
	return sysfs_emit(text, "%u\n", result);
}

static DEVICE_ATTR_RW(factorial);

static struct attribute *edu_attrs[] = {
	&dev_attr_factorial.attr,
	NULL,
};
ATTRIBUTE_GROUPS(edu);

static bool edu_is_alive(struct edu *edu)
{
	const u32 pattern = 0x12345678;

	writel(pattern, edu->registers + EDU_LIVENESS);
	return readl(edu->registers + EDU_LIVENESS) == ~pattern;
}

/* The driver core undoes each devm_*() and pcim_*() call if probe fails or the device unbinds. */
static int edu_probe(struct pci_dev *pdev, const struct pci_device_id *id)
{
	struct device *dev = &pdev->dev;
	struct edu *edu;
	u32 version;
	int err;

	edu = devm_kzalloc(dev, sizeof(*edu), GFP_KERNEL);
	if (!edu)
		return -ENOMEM;
	mutex_init(&edu->lock);
	pci_set_drvdata(pdev, edu);

	err = pcim_enable_device(pdev);
	if (err)
		return err;

	edu->registers = devm_ioremap_resource(dev, &pdev->resource[0]);
	if (IS_ERR(edu->registers))
		return PTR_ERR(edu->registers);

	if (!edu_is_alive(edu))
		return dev_err_probe(dev, -EIO, "the device does not answer\n");

	version = readl(edu->registers + EDU_ID);
	dev_info(dev, "edu version %lu.%lu is alive\n", FIELD_GET(EDU_ID_MAJOR, version),
		 FIELD_GET(EDU_ID_MINOR, version));
	return 0;
}

static const struct pci_device_id edu_ids[] = {
	{ PCI_DEVICE(EDU_VENDOR, EDU_DEVICE) },
	{},
};

/* The build turns this table into an alias, by which modprobe finds the device's module. */
MODULE_DEVICE_TABLE(pci, edu_ids);

static struct pci_driver edu_driver = {
	.name = "demo_edu",
	.id_table = edu_ids,
	.probe = edu_probe,
	.dev_groups = edu_groups,
};
module_pci_driver(edu_driver);

MODULE_DESCRIPTION("A PCI driver for QEMU's edu device");
MODULE_LICENSE("GPL");
