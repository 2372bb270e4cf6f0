#include "format.h"

#include <ctype.h>
#include <stdio.h>

#include "ftctl/base/text.h"
#include "gfp.h"
#include "script/eval/show.h"

#define WIDTH_MAX 4096

/* Plain text, and then a conversion unless it is the last directive. */
struct directive {
	struct cursor text;
	const char *flags;
	int width, precision; /* the second is -1 if it is not given */
	unsigned int bits;
	char conversion, style;
	char filler; /* before a text that is narrower than the width */
};

struct format {
	VECTOR(struct directive) directives;
};

static int count_take(const char **at)
{
	unsigned long count = isdigit((unsigned char)**at) ? strtoul(*at, NULL, 10) : 0;

	*at += strspn(*at, "0123456789");
	return (int)MIN(count, WIDTH_MAX + 1);
}

/* From after the '%'. Returns the end of the conversion, or NULL if it is none. */
static const char *conversion_parse(struct arena *arena, const char *at,
				    struct directive *directive)
{
	size_t length = strspn(at, "-+ #0");

	directive->flags = arena_strndup(arena, at, length);
	at += length;
	directive->width = count_take(&at);
	directive->precision = -1;
	directive->filler = ' ';
	if (*at == '.') {
		at++;
		directive->precision = count_take(&at);
	}
	length = strspn(at, "hlzjtq");
	directive->bits = length ? 64 : 32;
	if (*at == 'h')
		directive->bits = length == 1 ? 16 : 8;
	at += length;
	directive->conversion = directive->style = *at;
	if (*at == 'r' && (at[1] == 'x' || at[1] == 'h'))
		directive->style = *++at;
	if (*at == 'g' && *++at != 'r')
		return NULL;
	if (!*at || !strchr("diuxXocpsrg", directive->conversion))
		return NULL;
	return MAX(directive->width, directive->precision) <= WIDTH_MAX ? at + 1 : NULL;
}

/* The new bpftrace has no precision and no flag ' ', and its flag '0' goes for a text too. */
static void directive_renew(struct arena *arena, struct directive *directive)
{
	string_list flags = text_split(arena, directive->flags, " ");

	directive->flags = text_join(arena, &flags, "");
	directive->precision = -1;
	if (strchr(directive->flags, '0'))
		directive->filler = '0';
}

static struct error *conversion_check(struct checker *checker, char conversion,
				      const struct node *value)
{
	const struct value_type *type = &value->type;
	const char *advice = "";
	bool fits = kind_is_number(type->kind);

	if (conversion == 'r')
		fits = type->kind == KIND_BUFFER;
	if (conversion == 's') {
		fits = !fits || checks_new(checker) || type->is_boolean ||
		       (type->kind == KIND_INTEGER && type->c);
		advice = "; for the string that it points to, write str(...)";
	}
	if (fits)
		return NULL;
	return check_error(checker, value, "%%%c cannot print %s%s", conversion,
			   type_name(checker->arena, type), advice);
}

struct error *format_check(struct checker *checker, struct node *call)
{
	struct format *format = arena_make(checker->arena, struct format);
	size_t used = 1;

	call->format = format;
	for (const char *at = child_of(call, 0)->text; *at;) {
		struct directive *directive =
			vector_push(checker->arena, &format->directives,
				    (struct directive){ cursor_over(at, strcspn(at, "%")) });
		const char *percent = at + directive->text.left;

		checker->program->node_count++;
		if (!*percent)
			break;
		if (percent[1] == '%') {
			directive->text.left++;
			at = percent + 2;
			continue;
		}
		at = conversion_parse(checker->arena, percent + 1, directive);
		if (!at)
			return error_hint(check_error(checker, child_of(call, 0),
						      "'%.8s' in this format is no conversion",
						      percent),
					  "they are %%d %%i %%u %%x %%X %%o %%c %%p %%s %%r %%rx "
					  "%%rh %%gr and %%%%");
		if (checks_new(checker))
			directive_renew(checker->arena, directive);
		if (used < call->children.count)
			TRY(conversion_check(checker, directive->conversion, child_of(call, used)));
		used++;
	}
	if (used != call->children.count)
		return check_error(checker, call, "the format takes %zu value%s, and gets %zu",
				   used - 1, text_plural(used - 1), call->children.count - 1);
	return NULL;
}

static void number_add(struct buffer *out, const struct directive *directive, uint64_t number)
{
	bool is_signed = directive->conversion == 'd' || directive->conversion == 'i';
	char format[24];

	snprintf(format, sizeof(format), "%%%.8s*.*ll%c", directive->flags, directive->conversion);
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
	buffer_printf(out, format, directive->width, directive->precision,
		      (long long)number_extend(number, directive->bits, is_signed));
#pragma GCC diagnostic pop
}

static void directive_text_make(const struct machine *machine, struct buffer *text,
				const struct directive *directive, const struct node *argument,
				struct datum datum)
{
	char character = (char)datum.number;

	if (directive->conversion == 'p' && !datum.number)
		buffer_add_text(text, script_is_new(machine->script) ? "0" : "(nil)");
	else if (directive->conversion == 'p')
		buffer_add_hex(text, datum.number);
	else if (directive->conversion == 'g')
		gfp_flags_show(text, datum.number);
	else if (directive->conversion == 'c')
		text_show(machine, text,
			  (struct datum){ 0, &character, 1, argument->kind == NODE_NUMBER });
	else if (directive->conversion == 'r')
		buffer_show(text, datum, directive->style);
	else if (enumerator_name(&argument->type, datum.number))
		buffer_add_text(text, enumerator_name(&argument->type, datum.number));
	else
		datum_show(machine, text, &argument->type, datum, AS_VALUE);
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

	if (quote == '"')
		buffer_printf(out, "${%zu}", number);
	else if (quote == '\'')
		buffer_printf(out, "'\"${%zu}\"'", number);
	else
		buffer_printf(out, "\"${%zu}\"", number);
}

static void padded_add(struct buffer *out, const struct directive *directive, struct buffer *text)
{
	size_t padding = MAX((size_t)directive->width, text->length) - text->length;
	bool is_left = strchr(directive->flags, '-');

	buffer_add_repeated(out, directive->filler, is_left ? 0 : padding);
	buffer_add(out, buffer_text(text), text->length);
	buffer_add_repeated(out, ' ', is_left ? padding : 0);
}

void format_run(struct machine *machine, const struct node *call, struct buffer *out,
		struct arena *arena, string_list *words)
{
	struct node *const *argument = call->children.items;
	auto_buffer struct buffer text = { 0 };

	vector_each(directive, &call->format->directives) {
		struct datum datum = { 0 };

		if (directive->conversion)
			datum = node_run(machine, *++argument);
		if (!machine_allows_size(machine, call, out->length))
			return;
		buffer_add(out, directive->text.at, directive->text.left);
		if (!directive->conversion)
			continue;
		if (strchr("diuxXo", directive->conversion)) {
			number_add(out, directive, datum.number);
			continue;
		}
		text.length = 0;
		if (directive->precision >= 0 && (*argument)->type.kind == KIND_STRING)
			datum.length = MIN(datum.length, (size_t)directive->precision);
		directive_text_make(machine, &text, directive, *argument, datum);
		if (words && !datum.is_own) {
			struct cursor word = cursor_over(buffer_text(&text), text.length);

			/* The shell gets a string as it is, without escapes. */
			if ((*argument)->type.kind == KIND_STRING)
				word = datum_bytes(datum);
			vector_push(arena, words, arena_strndup(arena, word.at, word.left));
			parameter_add(out, words->count);
			continue;
		}
		padded_add(out, directive, &text);
	}
}
