#include "ftctl/base/escape.h"

#include <wchar.h>

#define INVALID (-1L)

enum dialect {
	DIALECT_TERMINAL,
	DIALECT_QUOTED,
	DIALECT_JSON,
};

static const char *const short_escapes[] = {
	['\n'] = "\\n", ['\r'] = "\\r", ['\t'] = "\\t", ['"'] = "\\\"", ['\\'] = "\\\\",
};

static long character_decode(const char *text, size_t length, size_t *size)
{
	mbstate_t state = { 0 };
	wchar_t code;

	*size = mbrtowc(&code, text, length, &state);
	if (*size > length || code > 0x10ffff) {
		*size = 1;
		return INVALID;
	}
	*size = *size ?: 1; /* a NUL counts as 0 */
	return code;
}

/* Controls, and the characters that break a line or reverse its direction. */
static bool character_is_control(long code)
{
	return code < 0x20 || (code >= 0x7f && code < 0xa0) || (code >= 0x2028 && code <= 0x202e) ||
	       (code >= 0x2066 && code <= 0x2069);
}

static void character_add(struct buffer *out, enum dialect dialect, long code, const char *bytes,
			  size_t size)
{
	if ((size_t)code < ARRAY_COUNT(short_escapes) && short_escapes[code])
		buffer_add_text(out, short_escapes[code]);
	else if (!character_is_control(code))
		buffer_add(out, bytes, size);
	else if (dialect == DIALECT_JSON)
		buffer_printf(out, "\\u%04lx", code == INVALID ? 0xfffd : code);
	else
		for (size_t i = 0; i < size; i++)
			buffer_printf(out, "\\x%02x", (unsigned char)bytes[i]);
}

#define EVERY_BYTE(byte) (UINT64_C(0x0101010101010101) * (byte))

/* Whether all eight bytes are from ' ' to '~', and none is a quote or a backslash. */
static inline bool word_is_plain(const char *text)
{
	uint64_t word;

	memcpy(&word, text, sizeof(word));
	return !((word | (word + EVERY_BYTE(1)) | (word - EVERY_BYTE(' ')) |
		  ((word ^ EVERY_BYTE('"')) - EVERY_BYTE(1)) |
		  ((word ^ EVERY_BYTE('\\')) - EVERY_BYTE(1))) &
		 EVERY_BYTE(0x80));
}

static inline __attribute__((always_inline)) void escape(struct buffer *out, const char *text,
							 size_t length, enum dialect dialect)
{
	const char *end = text + length;
	bool is_quoted = dialect != DIALECT_TERMINAL;

	buffer_add_if(out, is_quoted, "\"");
	while (text < end) {
		const char *plain = text;
		size_t size;
		long code;

		while (end - text >= 8 && word_is_plain(text))
			text += 8;
		if (text > plain && end - text < 8 && word_is_plain(end - 8))
			text = end;
		while (text < end && *text >= ' ' && *text <= '~' &&
		       !(is_quoted && (*text == '"' || *text == '\\')))
			text++;
		buffer_add(out, plain, text - plain);
		if (text == end)
			break;
		code = character_decode(text, end - text, &size);
		character_add(out, dialect, code, text, size);
		text += size;
	}
	buffer_add_if(out, is_quoted, "\"");
}

void escape_terminal(struct buffer *out, const char *text, size_t length)
{
	escape(out, text, length, DIALECT_TERMINAL);
}

void escape_terminal_text(struct buffer *out, const char *text)
{
	escape_terminal(out, text, strlen(text));
}

const char *escape_terminal_copy(struct arena *arena, const char *text)
{
	auto_buffer struct buffer out = { 0 };

	escape_terminal_text(&out, text);
	return arena_strdup(arena, buffer_text(&out));
}

void escape_quoted(struct buffer *out, const char *text, size_t length)
{
	escape(out, text, length, DIALECT_QUOTED);
}

void escape_json(struct buffer *out, const char *text, size_t length)
{
	escape(out, text, length, DIALECT_JSON);
}

void escape_json_text(struct buffer *out, const char *text)
{
	escape_json(out, text, strlen(text));
}

void escape_shell(struct buffer *out, const char *text)
{
	static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
				    "0123456789_-./";

	if (*text && !text[strspn(text, plain)]) {
		buffer_add_text(out, text);
		return;
	}
	buffer_add_char(out, '\'');
	for (; *text; text++) {
		if (*text == '\'')
			buffer_add_text(out, "'\\''");
		else
			buffer_add_char(out, *text);
	}
	buffer_add_char(out, '\'');
}
