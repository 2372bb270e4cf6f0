#include "ftctl/plan/plan.h"
#include "ftctl/tracefs/tracefs.h"

char *tracefs_peek(const struct tracefs *tracefs, struct arena *arena, const char *instance,
		   const char *file)
{
	char *text = "";

	error_drop(tracefs_read(tracefs, arena, instance_path(arena, instance, file), &text));
	return text;
}
