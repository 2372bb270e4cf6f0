/* Values and maps as each dialect prints them, in text and in JSON. */
#pragma once

#include "machine.h"
#include "series.h"

enum show_style {
	AS_VALUE,
	AS_KEY,
	AS_JSON,
	AS_JSON_KEY /* within a string; the new dialect leaves blanks out there */
};

/* Text from a traced program is escaped, unless it goes into JSON or the user says not to. */
void text_show(const struct machine *machine, struct buffer *out, struct datum text);
/* `style` is 'r', 'x' or 'h', as in printf()'s %r, %rx and %rh. */
void buffer_show(struct buffer *out, struct datum bytes, char style);
void datum_show(const struct machine *machine, struct buffer *out, const struct value_type *type,
		struct datum datum, enum show_style notation);

static inline bool machine_prints_json(const struct machine *machine)
{
	return machine->printer->format == FORMAT_JSON;
}

/* Prints text; in JSON, as a line of that type. */
void message_print(const struct machine *machine, const char *type, const struct buffer *text);
/* Only the `top` largest entries if that is not 0, with their values divided by `divisor`. */
void map_print(const struct machine *machine, const struct script_map *map, uint64_t top,
	       uint64_t divisor);

/* As at the end of the script, where the new dialect shows no 0 for an empty map. */
void map_print_last(const struct machine *machine, const struct script_map *map);

/* A map that is being printed. */
struct map_view {
	const struct machine *machine;
	const struct script_map *map;
	struct buffer *out;
	uint64_t divisor;
	struct series_window window; /* of a tseries() */
};

/* These print the value of one entry. */
void histogram_show(const struct map_view *view, const struct entry *entry);
void series_show(const struct map_view *view, const struct entry *entry);
