#include "format.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "ftctl/base/text.h"
#include "script/eval/show.h"
#include "script/model/value_type.h"

#define WIDTH_MAX 4096

/* Plain text, and then a conversion unless it is the last piece. */
struct piece {
	struct cursor text;
	const char *flags;
	int width, precision; /* the second is -1 if it is not given */
	unsigned int bits;
	char conversion, style;
};

struct format {
	VECTOR(struct piece) pieces;
};

static int amount_take(const char **at)
{
	char *end;
	unsigned long amount = isdigit((unsigned char)**at) ? strtoul(*at, &end, 10) : 0;

	*at += strspn(*at, "0123456789");
	return (int)MIN(amount, WIDTH_MAX + 1);
}

static const char *conversion_parse(struct arena *arena, const char *at, struct piece *piece)
{
	size_t length = strspn(at, "-+ #0");

	piece->flags = arena_strndup(arena, at, length);
	at += length;
	piece->width = amount_take(&at);
	piece->precision = *at == '.' && ++at ? amount_take(&at) : -1;
	length = strspn(at, "hlzjtq");
	piece->bits = !length ? 32 : *at != 'h' ? 64 : length == 1 ? 16 : 8;
	at += length;
	piece->conversion = piece->style = *at;
	if (*at == 'r' && (at[1] == 'x' || at[1] == 'h'))
		piece->style = *++at;
	return *at && strchr("diuxXocpsr", piece->conversion) &&
			       MAX(piece->width, piece->precision) <= WIDTH_MAX
		       ? at + 1
		       : NULL;
}

static bool conversion_takes(char conversion, const struct value_type *type)
{
	if (conversion == 'r')
		return type->kind == KIND_BUFFER;
	if (conversion == 's')
		return !kind_is_number(type->kind) || type->is_boolean ||
		       (type->kind == KIND_INTEGER && type->c);
	return kind_is_number(type->kind);
}

struct error *format_check(struct checker *checker, struct node *call)
{
	struct format *format = arena_make(checker->arena, struct format);
	size_t used = 1;

	call->format = format;
	for (const char *at = child_of(call, 0)->text; *at;) {
		struct piece *piece =
			vector_push(checker->arena, &format->pieces,
				    (struct piece){ cursor_over(at, strcspn(at, "%")) });
		const char *percent = at + piece->text.left;

		checker->program->node_count++;
		piece->text.left += *percent && percent[1] == '%';
		at = !*percent		 ? percent
		     : percent[1] == '%' ? percent + 2
					 : conversion_parse(checker->arena, percent + 1, piece);
		if (!at)
			return error_hint(check_error(checker, child_of(call, 0),
						      "'%.8s' in this format is no conversion",
						      percent),
					  "they are %%d %%i %%u %%x %%X %%o %%c %%p %%s %%r %%rx "
					  "%%rh and %%%%");
		if (!piece->conversion)
			continue;
		if (used < call->children.count &&
		    !conversion_takes(piece->conversion, &child_of(call, used)->type))
			return check_error(
				checker, child_of(call, used), "%%%c cannot print %s%s",
				piece->conversion,
				type_name(checker->arena, &child_of(call, used)->type),
				piece->conversion == 's'
					? "; for the string that it points to, write str(...)"
					: "");
		used++;
	}
	if (used != call->children.count)
		return check_error(checker, call, "the format takes %zu value%s, and gets %zu",
				   used - 1, text_plural(used - 1), call->children.count - 1);
	return NULL;
}

static void number_add(struct buffer *out, const struct piece *piece, uint64_t number)
{
	bool is_signed = piece->conversion == 'd' || piece->conversion == 'i';
	char format[24];

	snprintf(format, sizeof(format), "%%%.8s*.*ll%c", piece->flags, piece->conversion);
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
	buffer_printf(out, format, piece->width, piece->precision,
		      (long long)number_extend(number, piece->bits, is_signed));
#pragma GCC diagnostic pop
}

static const char *enumerator_name(const struct value_type *type, uint64_t number)
{
	if (type->kind == KIND_INTEGER && type->c)
		vector_each(entry, &type->c->enumerators)
			if ((uint64_t)entry->value == number)
				return entry->name;
	return NULL;
}

static void piece_text_make(const struct machine *machine, struct buffer *text,
			    const struct piece *piece, const struct node *argument,
			    struct datum datum)
{
	char character = (char)datum.number;

	if (piece->conversion == 'p')
		buffer_printf(text, datum.number ? "0x%" PRIx64 : "(nil)", datum.number);
	else if (piece->conversion == 'c')
		text_show(machine, text,
			  (struct datum){ 0, &character, 1, argument->kind == NODE_NUMBER });
	else if (piece->conversion == 'r')
		buffer_show(text, datum, piece->style);
	else if (enumerator_name(&argument->type, datum.number))
		buffer_add_text(text, enumerator_name(&argument->type, datum.number));
	else
		datum_show(machine, text, &argument->type, datum, false);
}

/* The quote that is open at the end of a shell's text; or 0. */
static char quote_open(const struct buffer *text)
{
	char quote = 0;

	for (size_t i = 0; i < text->length; i++) {
		char c = text->data[i];

		if (c == '\\' && quote != '\'')
			i++;
		else if (c == quote)
			quote = 0;
		else if (!quote && (c == '\'' || c == '"'))
			quote = c;
	}
	return quote;
}

static void parameter_add(struct buffer *out, size_t number)
{
	char quote = quote_open(out);

	buffer_printf(out, "%s${%zu}%s",
		      quote == '"' ? ""
		      : quote	   ? "'\""
				   : "\"",
		      number,
		      quote == '"' ? ""
		      : quote	   ? "\"'"
				   : "\"");
}

void format_run(struct machine *machine, const struct node *call, struct buffer *out,
		struct arena *arena, string_list *words)
{
	struct node *const *argument = call->children.items;
	auto_buffer struct buffer text = { 0 };

	vector_each(piece, &call->format->pieces) {
		struct datum datum =
			piece->conversion ? node_run(machine, *++argument) : datum_number(0);
		size_t padding;

		if (!machine_affords(machine, call, out->length))
			return;
		buffer_add(out, piece->text.at, piece->text.left);
		if (piece->conversion && strchr("diuxXo", piece->conversion))
			number_add(out, piece, datum.number);
		if (!piece->conversion || strchr("diuxXo", piece->conversion))
			continue;
		text.length = 0;
		if (piece->precision >= 0 && (*argument)->type.kind == KIND_STRING)
			datum.length = MIN(datum.length, (size_t)piece->precision);
		piece_text_make(machine, &text, piece, *argument, datum);
		if (words && !datum.is_own) {
			vector_push(arena, words,
				    (*argument)->type.kind == KIND_STRING
					    ? arena_strndup(arena, datum.bytes ?: "", datum.length)
					    : arena_strdup(arena, buffer_text(&text)));
			parameter_add(out, words->count);
			continue;
		}
		padding = MAX((size_t)piece->width, text.length) - text.length;
		buffer_add_repeated(out, ' ', strchr(piece->flags, '-') ? 0 : padding);
		buffer_add(out, buffer_text(&text), text.length);
		buffer_add_repeated(out, ' ', strchr(piece->flags, '-') ? padding : 0);
	}
}
