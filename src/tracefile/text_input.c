#include "text_input.h"

#include <unistd.h>

#include "ftctl/base/interrupt.h"
#include "ftctl/base/text.h"

#define PREAMBLE_START "capturing "
#define PREAMBLE_END "TRACE:"
#define ATRACE_PREAMBLE_MAX 16384
/* The heading has the one and each event the other, but atrace's own lines have neither. */
#define TEXT_SIGNS "#["

bool atrace_line_is_preamble(const char *line)
{
	return text_after(line, PREAMBLE_START "trace...") || atrace_line_ends_preamble(line);
}

bool atrace_line_ends_preamble(const char *line)
{
	return text_equal(line, PREAMBLE_END);
}

static struct error *bytes_read(struct text_input *input, struct buffer *out)
{
	ssize_t count =
		read(input->recording->fd, buffer_reserve(out, TEXT_READ_SIZE), TEXT_READ_SIZE);

	if (count < 0 && errno != EINTR)
		return error_errno("cannot read %s", input->recording->name);
	out->length += MAX(count, 0);
	input->is_drained = !count;
	return NULL;
}

/* Moves bytes to `packed`, without the CRs that were added. */
static void packed_add(struct text_input *input, const char *bytes, size_t count)
{
	for (const char *end = bytes + count; bytes < end; bytes++) {
		if (*bytes == '\r') {
			input->held_crs++;
			continue;
		}
		if (*bytes == '\n')
			input->held_crs -= MIN(input->held_crs, input->added_crs);
		if (input->held_crs)
			buffer_add_repeated(&input->packed, '\r', input->held_crs);
		buffer_add_char(&input->packed, *bytes);
		input->held_crs = 0;
	}
	if (input->is_drained) {
		buffer_add_repeated(&input->packed, '\r', input->held_crs);
		input->held_crs = 0;
	}
	input->stream.next_in = (Bytef *)input->packed.data;
	input->stream.avail_in = input->packed.length;
}

/* The heads that zlib writes. One of them is "x^", which only atrace's lines tell from text. */
static bool is_zlib(const char *start, bool follows_preamble)
{
	return *start == 0x78 && start[1] &&
	       strchr(follows_preamble ? "\x01\x9c\xda^" : "\x01\x9c\xda", start[1]);
}

/* Where atrace's last line ends, if nothing of ftrace's text comes before it; or NULL. */
static const char *preamble_end(const char *text)
{
	const char *end = strstr(text, PREAMBLE_END);

	if (!end || end > text + strcspn(text, TEXT_SIGNS))
		return NULL;
	return end + strlen(PREAMBLE_END);
}

/* A live source must not be waited for once it is known to be plain text. */
static bool start_is_known(const char *text)
{
	const char *end = preamble_end(text);

	if (end)
		return strnlen(end + strspn(end, "\r\n"), 2) == 2;
	return is_zlib(text, false) || strpbrk(text, TEXT_SIGNS);
}

struct error *text_input_open(struct text_input *input, struct recording *recording)
{
	struct buffer *raw = &input->raw;
	const char *body, *end;

	*input = (struct text_input){ recording };
	buffer_add(raw, recording->start.at, recording->start.left);
	while (!start_is_known(buffer_text(raw)) && !input->is_drained &&
	       raw->length < ATRACE_PREAMBLE_MAX && !interrupt_requested())
		TRY(bytes_read(input, raw));
	body = buffer_text(raw);
	end = is_zlib(body, false) ? NULL : preamble_end(body);
	if (end) {
		input->added_crs = strspn(end, "\r");
		body = end + strspn(end, "\r\n");
	}
	if (!is_zlib(body, end != NULL))
		return NULL;
	if (inflateInit(&input->stream) != Z_OK)
		memory_exhausted();
	input->is_compressed = true;
	packed_add(input, body, raw->data + raw->length - body);
	return NULL;
}

static struct error *packed_refill(struct text_input *input)
{
	input->raw.length = input->packed.length = 0;
	TRY(bytes_read(input, &input->raw));
	packed_add(input, input->raw.data, input->raw.length);
	return NULL;
}

/* Only blanks may follow the compressed text. */
static struct error *rest_check(struct text_input *input)
{
	for (;;) {
		const z_stream *stream = &input->stream;

		for (size_t i = 0; i < stream->avail_in; i++) {
			if (!strchr(BLANKS, stream->next_in[i])) {
				input->recording->damage =
					"something follows its compressed text, and is not read";
				return NULL;
			}
		}
		if (input->is_drained || interrupt_requested())
			return NULL;
		TRY(packed_refill(input));
	}
}

static struct error *text_inflate(struct text_input *input, struct buffer *out)
{
	struct recording *recording = input->recording;
	z_stream *stream = &input->stream;
	int status;

	stream->next_out = (Bytef *)buffer_reserve(out, TEXT_READ_SIZE);
	stream->avail_out = TEXT_READ_SIZE;
	status = inflate(stream, Z_NO_FLUSH);
	out->length += TEXT_READ_SIZE - stream->avail_out;
	if (status == Z_MEM_ERROR)
		memory_exhausted();
	if (status == Z_OK)
		return NULL;
	if (status == Z_BUF_ERROR && !input->is_drained)
		return packed_refill(input);
	input->has_ended = true;
	if (status == Z_STREAM_END)
		return rest_check(input);
	recording->damage = arena_printf(
		recording->arena, "its compressed text %s after %lu bytes%s",
		status == Z_BUF_ERROR ? "is cut short" : "breaks", stream->total_in,
		status == Z_BUF_ERROR ? "" : ", and events before that may be wrong too");
	return NULL;
}

struct error *text_input_read(struct text_input *input, struct buffer *out)
{
	if (input->is_compressed)
		return text_inflate(input, out);
	if (input->raw.length)
		buffer_add(out, input->raw.data, input->raw.length);
	else if (!input->is_drained)
		TRY(bytes_read(input, out));
	input->raw.length = 0;
	input->has_ended = input->is_drained;
	return NULL;
}

void text_input_close(struct text_input *input)
{
	if (input->is_compressed)
		inflateEnd(&input->stream);
	buffer_release(&input->raw);
	buffer_release(&input->packed);
}
