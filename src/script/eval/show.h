/* Values and maps as bpftrace 0.17 prints them, in text and in JSON. */
#pragma once

#include "machine.h"

enum show_style {
	AS_VALUE,
	AS_KEY,
	AS_JSON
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
