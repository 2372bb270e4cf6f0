#include "saved_kernel.h"

#include "ftctl/base/file.h"
#include "ftctl/base/text.h"

/* data/SYSTEM.NAME is the format of that event. */
static struct error *saved_read(struct kernel_files *self, struct arena *arena, const char *path,
				char **text)
{
	string_list parts = text_split(arena, path, "/");

	if (parts.count == 4)
		path = arena_printf(arena, "%s.%s", parts.items[1], parts.items[2]);
	return file_read(arena, arena_printf(arena, DATA_FOLDER "/%s", path), text, NULL);
}

static void note_drop(struct reporter *self, const char *text)
{
}

struct probe_context *context_make(struct arena *arena)
{
	struct probe_context *context = arena_make(arena, struct probe_context);
	struct kernel_files *files = arena_make(arena, struct kernel_files);

	files->read = saved_read;
	*context = (struct probe_context){ arena,
					   arena_make(arena, struct reporter),
					   catalog_new(arena, files),
					   kallsyms_new(arena, DATA_FOLDER "/kallsyms"),
					   .kernel_types_problem = "this kernel has no BTF",
					   .vmlinux = { .problem = "none", .is_absent = true },
					   .string_size = STRING_SIZE_DEFAULT,
					   .max_probes = MAX_PROBES_DEFAULT };
	context->features = features_new(arena, files, context->kallsyms);
	context->reporter->note = note_drop;
	return context;
}
