/* Weighted stacks, as folded lines for flame-graph tools or as a flame graph in SVG. */
#pragma once

#include "ftctl/base/dict.h"
#include "ftctl/output/printer.h"

struct flame {
	struct dict weights; /* by path */
	struct buffer path;  /* under way */
	const char *unit;
};

void flame_start(struct arena *arena, struct flame *flame, const char *unit);
/* Adds a frame to the path under way, which starts at the root. It must be fit for a terminal. */
void flame_frame_add(struct flame *flame, const char *name, size_t length);
/* The same for any text. */
void flame_text_add(struct flame *flame, const char *text);
/* The same for all frames of a stack, which may be NULL. */
void flame_frames_add(struct flame *flame, const struct stack *stack);
/* The same for all frames from stack_lines_add(). */
void flame_stack_add(struct flame *flame, struct cursor lines);
/* Ends the path. */
void flame_weigh(struct flame *flame, uint64_t weight);
/* `remark`, if it is not NULL, stands under the title of an SVG. */
void flame_print(const struct flame *flame, enum output_format format, const char *remark,
		 struct buffer *out);

/* Counts events by their stacks, and the calls of a graph by their own time. */
struct printer *flame_printer_new(struct arena *arena);
