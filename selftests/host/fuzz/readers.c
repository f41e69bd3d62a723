// SPDX-License-Identifier: GPL-2.0
/* libFuzzer's entry: each input goes all the way through inspect and explain, as a file or a log. */
#include "scripts/cli/view/inspection.h"
#include "scripts/cli/view/verdicts.h"
#include "scripts/lib/ko/initcall.h"
#include "scripts/tools/inspect/inspect.h"

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const guint8 *data, size_t size);

static const struct explain_target *target;
static FILE *nowhere;

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
	const struct kernel_request request = { .arch = arch_find(NULL, NULL), .jobs = 1 };
	g_autoptr(GError) error = NULL;
	const struct kernel *kernel = kernel_open(&request, &error);

	target = kernel ? explain_target_new(kernel, NULL, &error) : NULL;
	if (!target)
		g_error("%s", error->message);
	nowhere = fopen("/dev/null", "we");
	g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
	return 0;
}

static void show(const GPtrArray *verdicts)
{
	cli_verdicts_print(nowhere, verdicts, "kernel", false);
	json_decref(cli_verdicts_json(verdicts, "kernel"));
}

static void read_as_module(const struct ko *ko)
{
	const struct explain_request request = {
		.params = "numdummies=1 debug index=1,2 id=a enable=y"
	};
	g_autoptr(GPtrArray)
		verdicts = g_ptr_array_new_with_free_func((GDestroyNotify)explain_verdict_free);
	g_autoptr(json_t) inspection = inspect_module(ko, target);
	g_autoptr(GArray) initcalls = ko_initcalls(ko, NULL);

	cli_inspection_print(nowhere, inspection, 0);
	g_ptr_array_add(verdicts, explain_ko(target, &request, ko));
	show(verdicts);
}

int LLVMFuzzerTestOneInput(const guint8 *data, size_t size)
{
	g_autoptr(GBytes) file = g_bytes_new_static(data, size);
	g_autoptr(ko_file) ko = ko_from_bytes("/nonexistent/input.ko", file, NULL);
	g_autoptr(GPtrArray) logged = NULL;

	if (ko)
		read_as_module(ko);
	if (ko && !ko->is_elf) {
		logged = explain_log((const char *)data, size);
		show(logged);
	}
	return 0;
}
