#include "ftctl/request/read.h"

struct target *read_target(struct arena *arena, const struct synthetic *source, const char *title)
{
	struct target target = target_for_event(arena, source->event);

	target.title = title;
	return arena_copy(arena, &target, sizeof(target));
}

struct place read_place(struct arena *arena, const char *field, bool is_text, bool is_signed)
{
	struct place place = { fetch_direct(arena_printf(arena, "$%s", field)),
			       type_word(arena, is_signed) };
	const struct type *character;

	/* For text, an eprobe's $field is the address within the record. */
	if (is_text && !error_drop(type_parse(arena, NULL, "char", &character))) {
		place = (struct place){ fetch_memory(arena, place.fetch, 0, false),
					type_array(arena, character, 0) };
		place.fetch.cannot_fail = true;
	}
	return place;
}
