/* Prints a tally. */
#pragma once

#include "model.h"

struct view {
	struct aggregate *aggregate;
	struct buffer *out;
	uint64_t ts; /* at which its interval ends */
	uint64_t top;
	bool is_partial; /* the capture ended within its interval */
	struct arena *arena;
};

void view_print(struct view *view);
/* `values` has every column, packed. */
void slow_line_add(struct aggregate *aggregate, const char *label, const struct event *end,
		   struct cursor values, uint64_t ns);

/* The part of a row that follows its key. */
void histogram_text_add(const struct view *view, const struct row *row);
void histogram_json_add(const struct view *view, const struct row *row);
/* "<524us": the upper edge of the bucket that holds that percentile of a latency. */
const char *percentile_bound_text(const struct view *view, const struct row *row,
				  unsigned int percent);
