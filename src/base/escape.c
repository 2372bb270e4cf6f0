#include "ftctl/base/escape.h"

#include <stdbool.h>
#include <wchar.h>

#define INVALID (-1L)

struct dialect {
	bool quoted;
	/* Writes a character, or an INVALID byte, that may not stand as it is. */
	void (*write)(struct buffer *out, long code, const char *bytes, size_t size);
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
	*size += !*size;
	return code;
}

/* Controls, and the characters that break a line or reverse its direction. */
static bool character_acts(long code)
{
	return code < 0x20 || (code >= 0x7f && code < 0xa0) || (code >= 0x2028 && code <= 0x202e) ||
	       (code >= 0x2066 && code <= 0x2069);
}

static const char *short_escape(long code)
{
	switch (code) {
	case '\n':
		return "\\n";
	case '\r':
		return "\\r";
	case '\t':
		return "\\t";
	case '"':
		return "\\\"";
	case '\\':
		return "\\\\";
	default:
		return NULL;
	}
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

static inline __attribute__((always_inline)) void
escape(struct buffer *out, const char *text, size_t length, const struct dialect *dialect)
{
	const char *end = text + length;

	if (dialect->quoted)
		buffer_add_char(out, '"');
	while (text < end) {
		const char *plain = text;
		size_t size;
		long code;

		while (end - text >= 8 && word_is_plain(text))
			text += 8;
		if (text > plain && end - text < 8 && word_is_plain(end - 8))
			text = end;
		while (text < end && *text >= ' ' && *text <= '~' &&
		       !(dialect->quoted && (*text == '"' || *text == '\\')))
			text++;
		buffer_add(out, plain, text - plain);
		if (text == end)
			break;
		code = character_decode(text, end - text, &size);
		if (short_escape(code))
			buffer_add_text(out, short_escape(code));
		else if (character_acts(code))
			dialect->write(out, code, text, size);
		else
			buffer_add(out, text, size);
		text += size;
	}
	if (dialect->quoted)
		buffer_add_char(out, '"');
}

static void bytes_write(struct buffer *out, long code, const char *bytes, size_t size)
{
	for (size_t i = 0; i < size; i++)
		buffer_printf(out, "\\x%02x", (unsigned char)bytes[i]);
}

static void json_write(struct buffer *out, long code, const char *bytes, size_t size)
{
	buffer_printf(out, "\\u%04lx", code == INVALID ? 0xfffd : code);
}

void escape_terminal(struct buffer *out, const char *text, size_t length)
{
	escape(out, text, length, &(struct dialect){ false, bytes_write });
}

void escape_quoted(struct buffer *out, const char *text, size_t length)
{
	escape(out, text, length, &(struct dialect){ true, bytes_write });
}

void escape_json(struct buffer *out, const char *text, size_t length)
{
	escape(out, text, length, &(struct dialect){ true, json_write });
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
