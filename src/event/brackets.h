#pragma once

#include "ftctl/base/buffer.h"

/*
 * Copies a print format's arguments, with each operand in brackets. libtraceevent 1.7 groups
 * operators from the right, so that it would read a - b - c as a - (b - c), and a == 1 && b ? x : y
 * as a == 1 && (b ? x : y).
 */
void brackets_add(struct buffer *out, const char *arguments);
