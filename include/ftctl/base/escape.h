/*
 * Keeps foreign text from acting as anything but text. UTF-8 is decoded by the C library, so
 * the program must have set LC_CTYPE to C.UTF-8.
 */
#pragma once

#include "ftctl/base/buffer.h"

/* For a terminal: control characters and invalid bytes become \n, \t or \xNN. */
void escape_terminal(struct buffer *out, const char *text, size_t length);
void escape_terminal_text(struct buffer *out, const char *text);
/* The same as a new string. */
const char *escape_terminal_copy(struct arena *arena, const char *text);
/* The same between double quotes, where quotes and backslashes are escaped too. */
void escape_quoted(struct buffer *out, const char *text, size_t length);
/* A JSON string, with its quotes. An invalid byte becomes U+FFFD. */
void escape_json(struct buffer *out, const char *text, size_t length);
void escape_json_text(struct buffer *out, const char *text);
/* One word for a POSIX shell. */
void escape_shell(struct buffer *out, const char *text);
