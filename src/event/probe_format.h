#pragma once

#include "ftctl/event/event.h"

/* Reads a dynamic event's site, display types and annotations, and lists the fields to show. */
void probe_format_apply(struct arena *arena, struct event_type *type, const char *print_format);
