/*
 * Errors as values. A function that can fail returns NULL or an error, which its caller passes
 * on or frees. Only cli/ prints one.
 */
#pragma once

#include <errno.h>

#include "ftctl/base/memory.h"

enum error_kind {
	ERROR_FAILURE,
	ERROR_USAGE,	 /* the command line does not parse */
	ERROR_CANCELLED, /* a signal or a closed pipe ended the work; nothing went wrong */
};

struct error {
	enum error_kind kind;
	int code;	    /* errno, or 0 */
	char *message;	    /* what failed, and why */
	char *source;	    /* the text at fault, or NULL */
	size_t column;	    /* the byte of source that gets the caret */
	char *hint;	    /* what to do next, or NULL */
	struct error *next; /* a later failure, met while cleaning up after this one */
};

#define auto_error __attribute__((cleanup(guard_error)))

/* Returns from the calling function if the call fails. */
#define TRY(call)                                                                                  \
	do {                                                                                       \
		struct error *failure_ = (call);                                                   \
		if (failure_)                                                                      \
			return failure_;                                                           \
	} while (0)

#define returns_error __attribute__((returns_nonnull))

struct error *error_new(const char *format, ...) printf_like(1) returns_error;
struct error *error_usage(const char *format, ...) printf_like(1) returns_error;
/* Appends the description of errno's current value. */
struct error *error_errno(const char *format, ...) printf_like(1) returns_error;
struct error *error_cancelled(void) returns_error;

/* Puts "TEXT: " before the message. It takes NULL too, so it can wrap a call that may fail. */
struct error *error_prefix(struct error *error, const char *format, ...) printf_like(2);
/* These two amend an error and return it. */
struct error *error_hint(struct error *error, const char *format, ...) printf_like(2) returns_error;
/* Keeps a place that is already set, since the innermost one is the most exact. */
void error_place(struct error *error, const char *source, size_t column);
/* The same for any result, which it passes on. */
static inline struct error *error_at(struct error *error, const char *source, size_t column)
{
	if (error)
		error_place(error, source, column);
	return error;
}

/* Chains two errors, either of which may be NULL. */
struct error *error_join(struct error *first, struct error *second);
void error_free(struct error *error);
void guard_error(struct error **error);
/* Drops an error with that errno, which to the caller means that there is nothing to do. */
struct error *error_unless(int code, struct error *error);
/* Frees the error, and says whether there was one. For failures that only mean "no". */
static inline bool error_drop(struct error *error)
{
	bool failed = error != NULL;

	error_free(error);
	return failed;
}
