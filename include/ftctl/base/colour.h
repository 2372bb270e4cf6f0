/*
 * Colours by their purpose. Like the locale, the choice belongs to the process and is made before
 * anything is printed. Until then there is no colour.
 */
#pragma once

#include "ftctl/base/buffer.h"

enum colour_mode {
	COLOUR_AUTO,
	COLOUR_ALWAYS,
	COLOUR_NEVER
};

enum colour {
	COLOUR_NONE,

	/* In data. */
	COLOUR_HEADING,
	COLOUR_TASK,
	COLOUR_NAME,
	COLOUR_BAR,
	COLOUR_LOSS,

	/* In messages. */
	COLOUR_ERROR,
	COLOUR_HINT,
};

/* COLOUR_AUTO gives colour to a terminal, unless NO_COLOR is set or TERM is "dumb". */
void colour_choose_for_data(enum colour_mode mode, bool is_terminal);
void colour_choose_for_messages(enum colour_mode mode, bool is_terminal);

/* For a path on which even adding "" would cost too much. */
bool colour_is_shown(enum colour colour);
/* What goes before and after a coloured text; "" where there is no colour. */
const char *colour_start(enum colour colour);
const char *colour_end(enum colour colour);
/* Adds a text between the two. It is not escaped. */
void colour_add(struct buffer *out, enum colour colour, const char *text);
