#include "ftctl/base/colour.h"

#include "ftctl/base/text.h"

/* Only the basic colours, which a terminal's theme keeps readable on its background. */
static const char *const sequences[] = {
	[COLOUR_HEADING] = "\033[1m", [COLOUR_TASK] = "\033[32m",   [COLOUR_NAME] = "\033[36m",
	[COLOUR_BAR] = "\033[36m",    [COLOUR_LOSS] = "\033[1;31m", [COLOUR_ERROR] = "\033[1;31m",
	[COLOUR_HINT] = "\033[36m",
};

static bool colours_data, colours_messages;

static bool is_wanted(enum colour_mode mode, bool is_terminal)
{
	if (mode != COLOUR_AUTO)
		return mode == COLOUR_ALWAYS;
	return is_terminal && !*(getenv("NO_COLOR") ?: "") &&
	       !text_equal(getenv("TERM") ?: "", "dumb");
}

void colour_choose_for_data(enum colour_mode mode, bool is_terminal)
{
	colours_data = is_wanted(mode, is_terminal);
}

void colour_choose_for_messages(enum colour_mode mode, bool is_terminal)
{
	colours_messages = is_wanted(mode, is_terminal);
}

bool colour_is_shown(enum colour colour)
{
	if (colour == COLOUR_ERROR || colour == COLOUR_HINT)
		return colours_messages;
	return colour != COLOUR_NONE && colours_data;
}

const char *colour_start(enum colour colour)
{
	return colour_is_shown(colour) ? sequences[colour] : "";
}

const char *colour_end(enum colour colour)
{
	return colour_is_shown(colour) ? "\033[m" : "";
}

void colour_add(struct buffer *out, enum colour colour, const char *text)
{
	buffer_add_text(out, colour_start(colour));
	buffer_add_text(out, text);
	buffer_add_text(out, colour_end(colour));
}
