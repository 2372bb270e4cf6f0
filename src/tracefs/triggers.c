/*
 * The kernel reports success for a removal that matches nothing, so the file is read back. And it
 * finds a hist by parsing its text again, which does not always give the same hist: on 6.12,
 *
 *   hist:keys=cpu:a=size:onmax($a).save(ptr)
 *
 * is listed with the key common_cpu, and that text removes nothing. Truncating the file needs no
 * text, but takes all of the event's hists, so it serves only for the last one.
 */
#include "triggers.h"

#include "ftctl/base/text.h"
#include "ftctl/kernel/trigger.h"

/* Truncating also takes enable_hist and disable_hist. */
static bool is_only_hist(struct arena *arena, const string_list *lines, const char *text)
{
	vector_each(line, lines)
		if (strstr(trigger_split(arena, *line).kind, "hist") && !text_equal(*line, text))
			return false;
	return text_after(text, "hist:") && text_listed(lines, text);
}

static struct error *removal_check(const struct tracefs *tracefs, const char *path,
				   const char *removal, size_t count_before)
{
	auto_arena struct arena *arena = arena_new();
	char *text;

	TRY(tracefs_read(tracefs, arena, path, &text));
	if (count_before && trigger_lines(arena, text).count >= count_before)
		return error_at(error_new("the kernel kept the trigger"), removal, 0);
	return NULL;
}

struct error *trigger_remove(const struct tracefs *tracefs, const char *path, const char *removal)
{
	auto_arena struct arena *arena = arena_new();
	struct error *error;
	string_list lines;
	char *text;

	TRY(tracefs_read(tracefs, arena, path, &text));
	lines = trigger_lines(arena, text);
	error = tracefs_write(tracefs, path, removal);
	if (!error)
		error = removal_check(tracefs, path, removal, lines.count);
	if (!error || (error->code && error->code != EINVAL) ||
	    !is_only_hist(arena, &lines, removal + 1))
		return error;
	error_free(error);
	TRY(tracefs_restore(tracefs, path, ""));
	return removal_check(tracefs, path, removal, lines.count);
}
