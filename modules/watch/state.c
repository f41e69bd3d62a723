// SPDX-License-Identifier: GPL-2.0
#include "watch.h"

struct watched_module watched;

static DEFINE_RAW_SPINLOCK(facts_lock);
static char facts[32768];
static size_t facts_length;
static size_t kept_length;

void facts_add(const char *format, ...)
{
	unsigned long flags;
	va_list args;
	char *line;
	size_t length;

	raw_spin_lock_irqsave(&facts_lock, flags);
	line = facts + facts_length;
	va_start(args, format);
	length = vsnprintf(line, sizeof(facts) - facts_length, format, args);
	va_end(args);
	if (facts_length + length < sizeof(facts) && strstr(facts, line) == line)
		facts_length += length;
	facts[facts_length] = '\0';
	raw_spin_unlock_irqrestore(&facts_lock, flags);
}

void facts_add_missing_hook(const struct kernel_hook *hook, int error)
{
	facts_add("unhooked\t%s\t%d\t%d\n", hook->name, -error, hook->is_vital);
	kept_length = facts_length;
}

void facts_reset(void)
{
	raw_spin_lock_irq(&facts_lock);
	facts_length = kept_length;
	facts[facts_length] = '\0';
	raw_spin_unlock_irq(&facts_lock);
}

void facts_show(struct seq_file *out)
{
	seq_puts(out, facts);
}
