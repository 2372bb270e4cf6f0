#pragma once

#include "ftctl/base/buffer.h"

/*
 * Copies a print format, so that libtraceevent 1.7 cannot but group its operators as C does. Left
 * to itself, it reads a - b - c as a - (b - c), and a & (b | c) as (a & b) | c.
 * Returns false if it is nested too deeply for that.
 */
bool brackets_add(struct buffer *out, const char *arguments);
