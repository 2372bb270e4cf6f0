/*
 * The unwound user stacks of a recording, which keeps their frames and never the copies. Each
 * different stack has a number, and a note for each frame. Each event has a note with that number:
 *
 *   stack-frame   "STACK ADDRESS OFFSET KIND NAME"     KIND is s (symbol), f (file) or i (inlined)
 *   stack-of      "CPU TS TID STACK IS_CUT"            the stack 0 has no frames
 */
#pragma once

#include "ftctl/base/buffer.h"
#include "ftctl/base/cursor.h"
#include "ftctl/event/event.h"
#include "noted_files.h"

struct noted_stacks;

struct noted_stacks *noted_stacks_new(struct arena *arena, struct buffer *notes);
/* Returns its number. */
uint64_t noted_stack_add(struct noted_stacks *noted, const struct stack *stack);
void noted_event_add(struct noted_stacks *noted, const struct event *event, uint64_t stack,
		     bool is_cut);

/* NULL if the recording has none. */
struct noted_stacks *noted_stacks_read(struct arena *arena, struct cursor notes,
				       struct noted_files *files);
/* The frames are from memory_new(). An event that has no note has a stack that is cut. */
struct stack noted_stack_find(const struct noted_stacks *noted, const struct event *event);
