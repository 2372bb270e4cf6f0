/* A script's text, and errors that point into it. */
#pragma once

#include "ftctl/base/arena.h"
#include "ftctl/base/error.h"

struct script_source {
	const char *name;
	const char *text; /* without a byte-order mark */
	bool is_muted;	  /* errors are being dropped, so to find lines or hints is wasted */
	const struct script_source *next; /* the files that it imports */
};

struct error *source_open(struct arena *arena, const char *name, const char *text, size_t size,
			  struct script_source *source);

struct source_place {
	const char *name, *line_start;
	size_t line, column;
};

/* `at` points into the text, or into one that it imports. */
struct source_place source_place_find(const struct script_source *source, const char *at);

/* Gives the error "FILE:LINE:COLUMN", the line and a caret. `at` points into the text. */
struct error *source_blame(const struct script_source *source, const char *at,
			   struct error *error) returns_error;

/* The path of members and elements that `at` points into, and its place: "$p->next (-e:1:20)". */
const char *source_path_describe(struct arena *arena, const struct script_source *source,
				 const char *at);

/* The test says what `returns_error` says, to clang's analyzer, which does not read that. */
#define source_error(source, at, ...)                                                              \
	({                                                                                         \
		struct error *blamed_ = source_blame(source, at, error_new(__VA_ARGS__));          \
		if (!blamed_)                                                                      \
			__builtin_unreachable();                                                   \
		blamed_;                                                                           \
	})
