/*
 * The strings of Go and Rust are a pointer and a length, and no NUL ends them:
 *
 *   Go     string    { str, len }
 *   Rust   &str      { data_ptr, length }
 *          String    { vec: { buf: { ... the pointer ... }, len } }
 */
#pragma once

#include "ftctl/types/place.h"

/* `type` may be NULL. */
bool type_is_counted_text(const struct type *type);
/* The two members of a place that has such a type. Either may be unavailable. */
struct error *counted_text_split(struct arena *arena, struct place place, struct place *pointer,
				 struct place *length);
