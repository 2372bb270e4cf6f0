/*
 * The bytes of a text recording. `atrace -z` compresses them with zlib, after its complaints, if
 * any, and:
 *
 *   capturing trace... done
 *   TRACE:
 *   78 9c ...
 *
 * Through `adb shell` each LF may have got one or two CRs before it, also in the compressed part.
 * The line TRACE: shows how many.
 */
#pragma once

#include <zlib.h>

#include "ftctl/tracefile/recording.h"

#define TEXT_READ_SIZE 65536

struct text_input {
	struct recording *recording;
	bool is_compressed;
	bool has_ended; /* with the recording's `damage` set, if it was too soon */

	z_stream stream;
	struct buffer raw, packed;
	size_t added_crs, held_crs;
	bool is_drained; /* the file has no more */
};

/* Call text_input_close() even if this fails. */
struct error *text_input_open(struct text_input *input, struct recording *recording);
/* Adds about TEXT_READ_SIZE more bytes; fewer if no more are there for now. */
struct error *text_input_read(struct text_input *input, struct buffer *out);
void text_input_close(struct text_input *input);
/* Whether a line is one that atrace puts before the text. */
bool atrace_line_is_preamble(const char *line);
bool atrace_line_ends_preamble(const char *line);
