#include "ftctl/base/error.h"

#include <stdarg.h>
#include <stdio.h>

/* The formatted arguments of the variadic function that it is used in, on the heap. */
#define FORMATTED(format)                                                                          \
	({                                                                                         \
		va_list args_;                                                                     \
		char *text_;                                                                       \
                                                                                                   \
		va_start(args_, format);                                                           \
		if (vasprintf(&text_, format, args_) < 0)                                          \
			memory_exhausted();                                                        \
		va_end(args_);                                                                     \
		text_;                                                                             \
	})

static printf_like(1) char *heap_printf(const char *format, ...)
{
	return FORMATTED(format);
}

static struct error *error_make(enum error_kind kind, char *message)
{
	struct error *error = memory_new(sizeof(*error));

	error->kind = kind;
	error->message = message;
	return error;
}

struct error *error_new(const char *format, ...)
{
	return error_make(ERROR_FAILURE, FORMATTED(format));
}

struct error *error_usage(const char *format, ...)
{
	return error_make(ERROR_USAGE, FORMATTED(format));
}

struct error *error_errno(const char *format, ...)
{
	int code = errno;
	auto_free char *what = FORMATTED(format);
	struct error *error = error_new("%s: %s", what, strerror(code));

	error->code = code;
	return error;
}

struct error *error_cancelled(void)
{
	return error_make(ERROR_CANCELLED, heap_printf("interrupted"));
}

struct error *error_hint(struct error *error, const char *format, ...)
{
	char *hint = FORMATTED(format);

	free(error->hint);
	error->hint = hint;
	return error;
}

struct error *error_prefix(struct error *error, const char *format, ...)
{
	auto_free char *prefix = NULL, *message = NULL;

	if (!error)
		return NULL;
	prefix = FORMATTED(format);
	message = error->message;
	error->message = heap_printf("%s: %s", prefix, message);
	return error;
}

void error_place(struct error *error, const char *source, size_t column)
{
	if (!error->source) {
		error->source = heap_printf("%s", source);
		error->column = strnlen(source, column);
	}
}

struct error *error_join(struct error *first, struct error *second)
{
	struct error **end = &first;

	while (*end)
		end = &(*end)->next;
	*end = second;
	return first;
}

void error_free(struct error *error)
{
	while (error) {
		struct error *next = error->next;

		free(error->message);
		free(error->source);
		free(error->hint);
		free(error);
		error = next;
	}
}

struct error *error_unless(int code, struct error *error)
{
	if (!error || error->code != code)
		return error;
	error_free(error);
	return NULL;
}

void guard_error(struct error **error)
{
	error_free(*error);
}
