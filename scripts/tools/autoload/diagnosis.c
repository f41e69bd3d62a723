// SPDX-License-Identifier: GPL-2.0
#include "scripts/tools/autoload/diagnosis.h"

struct diagnosis *autoload_diagnosis_new(const char *id, const char *format, ...)
{
	struct diagnosis *diagnosis = g_new0(struct diagnosis, 1);
	va_list args;

	diagnosis->id = id;
	diagnosis->details = g_ptr_array_new_null_terminated(1, g_free, TRUE);
	va_start(args, format);
	diagnosis->message = g_strdup_vprintf(format, args);
	va_end(args);
	return diagnosis;
}

void autoload_diagnosis_free(struct diagnosis *diagnosis)
{
	if (!diagnosis)
		return;
	g_free(diagnosis->message);
	g_ptr_array_unref(diagnosis->details);
	g_free(diagnosis->fix);
	g_free(diagnosis);
}

void autoload_diagnosis_detail(struct diagnosis *diagnosis, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	g_ptr_array_add(diagnosis->details, g_strdup_vprintf(format, args));
	va_end(args);
}

struct diagnosis *autoload_diagnosis_fix(struct diagnosis *diagnosis, const char *format, ...)
{
	va_list args;

	g_free(diagnosis->fix);
	va_start(args, format);
	diagnosis->fix = g_strdup_vprintf(format, args);
	va_end(args);
	return diagnosis;
}

GPtrArray *autoload_diagnose_config(const struct fileset *files, const char *cmdline,
				    enum modprobe_kind kind)
{
	g_autoptr(GPtrArray) faults = lab_config_find_faults(files, cmdline, kind);
	GPtrArray *diagnoses =
		g_ptr_array_new_with_free_func((GDestroyNotify)autoload_diagnosis_free);

	for (guint i = 0; i < faults->len; i++) {
		const struct config_fault *fault = faults->pdata[i];
		struct diagnosis *diagnosis =
			autoload_diagnosis_new("config-ignored", "%s", fault->problem);

		autoload_diagnosis_detail(diagnosis, "%s%s%s", fault->where,
					  fault->text ? ": " : "", fault->text ?: "");
		g_ptr_array_add(diagnoses, autoload_diagnosis_fix(diagnosis, "%s", fault->fix));
	}
	return diagnoses;
}
