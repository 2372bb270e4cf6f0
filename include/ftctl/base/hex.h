/* Text as hexadecimal digits, which tracefs keeps wherever it takes a name or a string. */
#pragma once

#include "ftctl/base/arena.h"

char *text_to_hex(struct arena *arena, const char *text);
char *text_from_hex(struct arena *arena, const char *digits);
