/* Learns from a tracepoint's format what its fields stand for. */
#pragma once

#include "ftctl/event/event.h"

/* `print` is the text of the print format that `type->parsed` has. */
void print_notations_apply(struct arena *arena, struct event_type *type, const char *print);
