#include "support.h"

#include <locale.h>

#include "ftctl/base/file.h"

int arena_setup(void **state)
{
	setlocale(LC_CTYPE, "C.UTF-8");
	*state = arena_new();
	return 0;
}

int arena_teardown(void **state)
{
	arena_free(*state);
	return 0;
}

void assert_ok(struct error *error)
{
	if (error)
		fail_msg("unexpected error: %s", error->message);
}

size_t assert_refused(struct error *error, const char *text)
{
	size_t column = error ? error->column : 0;

	if (!error || (!strstr(error->message, text) && !strstr(error->hint ?: "", text)))
		fail_msg("wanted an error with '%s', got: %s", text,
			 error ? error->message : "none");
	error_free(error);
	return column;
}

void assert_contains(const char *text, const char *part)
{
	if (!strstr(text, part))
		fail_msg("'%s' is not in:\n%s", part, text);
}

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
					   .string_size = STRING_SIZE_DEFAULT,
					   .max_probes = MAX_PROBES_DEFAULT };
	context->reporter->note = note_drop;
	return context;
}
