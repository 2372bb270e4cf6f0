/*
 * Compiles a print format: its text, its conversions, and the kernel's helpers for text. To walk
 * libtraceevent's tree for each event would be slow, and would trust the record. So the tree
 * becomes a flat program for program.c, once. Each instruction first prints its literal:
 *
 *   "pid=%d %s", REC->pid, REC->prio < 100 ? "rt" : "fair"
 *
 *   0  "pid="  OP_FIELD_NUMBER  pid
 *   1  " "     OP_FIELD         prio
 *   2          OP_CONSTANT      100
 *   3          OP_BINARY        <
 *   4          OP_JUMP_UNLESS   6
 *   5  "rt"    OP_JUMP          7
 *   6  "fair"  OP_NOTHING
 *   7          OP_END
 *
 * Literals are emitted as instructions of their own, and code_link() folds them into the next.
 */
#include <ctype.h>

#include "compiler.h"
#include "ftctl/base/escape.h"
#include "ftctl/base/number.h"
#include "ftctl/base/text.h"

/* The most bytes that the kernel's %ph shows. */
#define HEX_BYTES_MAX 64
#define JOINED_LENGTH_MAX 128
#define UNKNOWN_TEXT "(unknown)"

/* The text is as in C source, and ends up fit for a terminal. */
static const char *source_text(struct arena *arena, const char *text, size_t length)
{
	static const char escapes[UINT8_MAX + 1] = { ['n'] = '\n', ['t'] = '\t' };
	char *plain = arena_alloc(arena, length + 1), *to = plain;

	for (const char *end = text + length; text < end; text++, to++) {
		*to = *text;
		if (*text == '\\' && text + 1 < end) {
			text++;
			*to = escapes[(uint8_t)*text] ?: *text;
		}
	}
	return escape_terminal_copy(arena, plain);
}

static void literal_emit(struct compiler *compiler, const char *text)
{
	if (*text)
		emit(compiler, (struct instruction){ OP_NOTHING, strlen(text), text });
}

/* An entry whose value is an enum that the kernel left as a name cannot be matched. */
static enum outcome names_compile(struct compiler *compiler, enum opcode op,
				  const struct tep_print_arg *value,
				  const struct tep_print_flag_sym *entry, const char *separator)
{
	VECTOR(struct named_value) names = { 0 };
	size_t cache_size = op == OP_FLAGS ? FLAGS_CACHE_SLOTS * sizeof(struct cached_flags) : 0;
	struct instruction *lookup;
	struct operand_type type;

	COMPILE(word_compile(compiler, value));
	for (; entry; entry = entry->next) {
		struct named_value named = { 0 };

		if (!entry->value || !entry->str || (!entry->next && text_equal(entry->str, "0")) ||
		    !atom_parse(compiler, entry->value, &named.value, &type))
			continue;
		named.value = number_extend(named.value, word_bits(compiler), false);
		named.name = source_text(compiler->arena, entry->str, strlen(entry->str));
		named.length = strlen(named.name);
		vector_push(compiler->arena, &names, named);
	}
	lookup = emit(compiler, (struct instruction){ op, .names = names.items });
	lookup->name_count = names.count;
	lookup->cache = arena_alloc(compiler->arena, cache_size);
	lookup->separator = source_text(compiler->arena, separator, strlen(separator));
	return OUTCOME_COMPILED;
}

static enum outcome array_compile(struct compiler *compiler, const struct tep_print_arg *arg)
{
	bool is_hex = arg->type != TEP_PRINT_INT_ARRAY;
	const struct event_field *field =
		arg_field(compiler, is_hex ? arg->hex.field : arg->int_array.field);
	struct operand_type type;
	uint64_t size = 1;

	if (!field)
		return OUTCOME_UNSUPPORTED;
	COMPILE(number_compile(compiler, is_hex ? arg->hex.size : arg->int_array.count, &type));
	if (!is_hex) {
		COMPILE(number_compile(compiler, arg->int_array.el_size, &type));
		size = compiler->code.items[--compiler->code.count].number;
		if (!type.is_constant || size > 8 || __builtin_popcountll(size) != 1)
			return OUTCOME_UNSUPPORTED;
	}
	emit(compiler,
	     (struct instruction){ is_hex ? OP_HEX : OP_ARRAY, .field = field, .number = size,
				   .separator = arg->type == TEP_PRINT_HEX ? " " : "" });
	return OUTCOME_COMPILED;
}

static enum outcome text_compile(struct compiler *compiler, const struct tep_print_arg *arg,
				 struct operand_type *type)
{
	const struct event_field *field = arg_field(compiler, arg);

	switch (arg ? arg->type : TEP_PRINT_NULL) {
	case TEP_PRINT_NULL:
		return OUTCOME_UNSUPPORTED;
	case TEP_PRINT_ATOM:
		literal_emit(compiler,
			     source_text(compiler->arena, arg->atom.atom, strlen(arg->atom.atom)));
		return OUTCOME_COMPILED;
	case TEP_PRINT_FLAGS:
		return names_compile(compiler, OP_FLAGS, arg->flags.field, arg->flags.flags,
				     arg->flags.delim ?: "");
	case TEP_PRINT_SYMBOL:
		return names_compile(compiler, OP_SYMBOLIC, arg->symbol.field, arg->symbol.symbols,
				     "");
	case TEP_PRINT_HEX:
	case TEP_PRINT_HEX_STR:
	case TEP_PRINT_INT_ARRAY:
		return array_compile(compiler, arg);
	case TEP_PRINT_BITMASK:
	case TEP_PRINT_CPUMASK:
		return field_emit(compiler, OP_BITMASK, field, 0);
	default:
		break;
	}
	if (arg_is_conditional(arg))
		return conditional_compile(compiler, arg, text_compile, type);
	if (field && (field->is_array || field->kind == VALUE_TEXT))
		return field_emit(compiler, OP_TEXT, field, 0);
	COMPILE(word_compile(compiler, arg));
	emit(compiler, (struct instruction){ OP_CONSTANT_TEXT });
	return OUTCOME_COMPILED;
}

static enum outcome integer_compile(struct compiler *compiler, const struct tep_print_arg *arg,
				    struct conversion conversion, unsigned int bits)
{
	struct instruction print = { OP_NUMBER, .bits = bits,
				     .is_signed = strchr("di", conversion.letter) != NULL,
				     .conversion = conversion };
	struct operand_type type;
	size_t start = compiler->code.count;

	COMPILE(number_compile(compiler, arg, &type));
	print.is_plain =
		!conversion.takes_width && !conversion.takes_precision && !conversion.width &&
		(conversion.precision < 0 ||
		 (conversion.letter == 'x' && conversion.precision <= WIDTH_MAX)) &&
		!conversion.sign && !conversion.is_alternate && strchr("diux", conversion.letter);
	if (!conversion.takes_width && !conversion.takes_precision &&
	    compiler->code.count == start + 1 && compiler->code.items[start].op == OP_FIELD) {
		print.op = OP_FIELD_NUMBER;
		print.field = compiler->code.items[--compiler->code.count].field;
	}
	emit(compiler, print);
	return OUTCOME_COMPILED;
}

/* The kernel skips letters that it does not know, so only the start of a kind counts. */
static const char *pattern_find(const char *kind)
{
	static const char *const patterns[][2] = {
		{ "MR", "5:4:3:2:1:0" },
		{ "MF", "0-1-2-3-4-5" },
		{ "M", "0:1:2:3:4:5" },
		{ "mR", "543210" },
		{ "m", "012345" },
		{ "I6", "01:23:45:67:89:ab:cd:ef" },
		{ "i6", "0123456789abcdef" },
		{ "Ul", "3210-54-76-89-abcdef" },
		{ "UL", "3210-54-76-89-abcdef" },
		{ "U", "0123-45-67-89-abcdef" },
	};

	for (size_t i = 0; i < ARRAY_COUNT(patterns); i++)
		if (text_after(kind, patterns[i][0]))
			return patterns[i][1];
	return NULL;
}

/* `kind` is what follows "%p". */
static enum outcome pointer_compile(struct compiler *compiler, const struct tep_print_arg *arg,
				    const char *kind)
{
	static const char *const networks[] = {
		[NETWORK_IPV4] = "I4", [NETWORK_IPV6] = "I6c", [NETWORK_SOCKET] = "ISpc"
	};
	const struct event_field *field = arg_field(compiler, arg);
	bool has_capitals = text_after(kind, "UB") || text_after(kind, "UL");

	for (size_t form = 0; form < ARRAY_COUNT(networks); form++)
		if (text_equal(kind, networks[form]))
			return field_emit(compiler, OP_NETWORK, field, form);
	if (pattern_find(kind)) {
		emit(compiler,
		     (struct instruction){ OP_PATTERN, .field = field, .number = has_capitals,
					   .separator = pattern_find(kind) });
		return field ? OUTCOME_COMPILED : OUTCOME_UNSUPPORTED;
	}
	if (!*kind || text_equal(kind, "x") || text_equal(kind, "K"))
		return integer_compile(
			compiler, arg,
			(struct conversion){ 'x', .precision = (int)word_bits(compiler) / 4 },
			word_bits(compiler));
	if (kind[1] || !strchr("sSfF", *kind))
		return OUTCOME_UNSUPPORTED;
	COMPILE(word_compile(compiler, arg));
	emit(compiler, (struct instruction){ OP_SYMBOL })->number =
		isupper(*kind) ? SYMBOL_OFFSET : SYMBOL_MODULE;
	return OUTCOME_COMPILED;
}

static int amount_parse(const char **text, int limit, bool *is_taken)
{
	unsigned long amount =
		isdigit((unsigned char)**text) ? strtoul(*text, (char **)text, 10) : 0;

	*is_taken = !amount && **text == '*';
	if (*is_taken)
		++*text;
	return (int)MIN(amount, (unsigned long)limit);
}

static unsigned int length_bits(const char *modifier, unsigned int word_size)
{
	if (*modifier == 'h')
		return modifier[1] == 'h' ? 8 : 16;
	if (strspn(modifier, "Lj") || text_after(modifier, "ll"))
		return 64;
	return strspn(modifier, "lzZt") ? 8 * word_size : 32;
}

struct conversion conversion_parse(const char **text, unsigned int word_size, unsigned int *bits)
{
	const char *flags = *text, *at = flags + strspn(flags, "-+ #0");
	size_t count = at - flags;
	struct conversion conversion = { .sign = memchr(flags, ' ', count) ? ' ' : 0,
					 .is_left = memchr(flags, '-', count),
					 .is_zeroed = memchr(flags, '0', count),
					 .is_alternate = memchr(flags, '#', count),
					 .precision = -1 };

	if (memchr(flags, '+', count))
		conversion.sign = '+';
	conversion.width = amount_parse(&at, WIDTH_MAX, &conversion.takes_width);
	if (*at == '.') {
		at++;
		conversion.precision = amount_parse(&at, UINT16_MAX, &conversion.takes_precision);
	}
	*bits = length_bits(at, word_size);
	at += strspn(at, "hlLzZtj");
	conversion.letter = *at;
	*text = *at ? at + 1 : at;
	return conversion;
}

/* "%*phD": the width, which is on the stack if it is taken, is the number of bytes. */
static enum outcome hex_compile(struct compiler *compiler, const struct event_field *field,
				struct conversion conversion, char style)
{
	static const char *const separators[UINT8_MAX + 1] = {
		['C'] = ":", ['D'] = "-", ['N'] = ""
	};
	if (!field || conversion.takes_precision)
		return OUTCOME_UNSUPPORTED;
	if (!conversion.takes_width)
		emit(compiler,
		     (struct instruction){ OP_CONSTANT, .number = conversion.width ?: 1 });
	emit(compiler,
	     (struct instruction){ OP_HEX, .field = field, .number = 1, .most = HEX_BYTES_MAX,
				   .separator = separators[(uint8_t)style] ?: " " });
	return OUTCOME_COMPILED;
}

/* A precision counts the field's own bytes, which need not end in a NUL, and not their escapes. */
static void text_start_emit(struct compiler *compiler, const struct event_field *field,
			    struct conversion *conversion)
{
	if (!conversion->takes_precision)
		emit(compiler,
		     (struct instruction){ OP_CONSTANT, .number = conversion->precision });
	emit(compiler, (struct instruction){ OP_TEXT_START, .field = field });
	conversion->takes_precision = false;
	conversion->precision = -1;
}

/* What is no integer is printed first, and then cut and padded. */
static enum outcome fitted_compile(struct compiler *compiler, const struct tep_print_arg *arg,
				   struct conversion conversion, const char *kind)
{
	const struct event_field *field = arg_field(compiler, arg);
	bool is_fitted = conversion.width || conversion.takes_width || conversion.precision >= 0;
	struct operand_type type;

	if (*kind == 'h')
		return hex_compile(compiler, field, conversion, kind[1]);
	if (is_fitted)
		emit(compiler, (struct instruction){ OP_MARK });
	if (conversion.letter == 'p') {
		COMPILE(pointer_compile(compiler, arg, kind));
	} else if (conversion.letter == 'c') {
		COMPILE(number_compile(compiler, arg, &type));
		emit(compiler, (struct instruction){ OP_CHARACTER });
	} else if (conversion.precision >= 0 && field && arg->type != TEP_PRINT_BITMASK &&
		   arg->type != TEP_PRINT_CPUMASK &&
		   (field->is_array || field->kind == VALUE_TEXT)) {
		text_start_emit(compiler, field, &conversion);
	} else {
		COMPILE(text_compile(compiler, arg, &type));
	}
	if (is_fitted)
		emit(compiler, (struct instruction){ OP_FIT, .conversion = conversion });
	return OUTCOME_COMPILED;
}

/* Moves past the conversion and its arguments, unless it is unsupported. */
static enum outcome conversion_compile(struct compiler *compiler, const char **text,
				       const struct tep_print_arg **next)
{
	unsigned int bits;
	struct conversion conversion =
		conversion_parse(text, compiler->type->model.word_size, &bits);
	size_t amount_count = conversion.takes_width + conversion.takes_precision;
	const struct tep_print_arg *arg = *next;
	const char *kind = *text;
	struct operand_type type;

	if (!conversion.letter || !strchr("diuxXocsp", conversion.letter))
		return OUTCOME_UNSUPPORTED;
	while (conversion.letter == 'p' && isalnum((unsigned char)**text))
		++*text;
	for (size_t i = 0; i <= amount_count; i++, *next = (*next)->next)
		if (!*next)
			return OUTCOME_UNSUPPORTED;
	compiler->wants_character = false;
	for (; amount_count; amount_count--, arg = arg->next)
		COMPILE(number_compile(compiler, arg, &type));
	compiler->wants_character = conversion.letter == 'c';
	if (!strchr("csp", conversion.letter))
		return integer_compile(compiler, arg, conversion, bits);
	return fitted_compile(compiler, arg, conversion,
			      arena_strndup(compiler->arena, kind, *text - kind));
}

/* Hands each literal to the instruction after it, unless a jump lands between them. */
static const struct instruction *code_link(struct compiler *compiler)
{
	struct instruction *code = compiler->code.items;
	size_t count = compiler->code.count, kept = 0;
	size_t *moved = arena_alloc(compiler->arena, count * sizeof(*moved));
	bool *is_target = arena_alloc(compiler->arena, count * sizeof(*is_target));

	for (size_t i = 0; i < count; i++)
		if (code[i].op == OP_JUMP || code[i].op == OP_JUMP_UNLESS)
			is_target[code[i].number] = true;
	for (size_t i = 0; i < count; i++) {
		const char *before = "";

		if (kept && code[kept - 1].op == OP_NOTHING && !is_target[i] &&
		    code[kept - 1].literal_length < JOINED_LENGTH_MAX)
			before = code[--kept].literal;
		before = arena_printf(compiler->arena, "%s%s", before, code[i].literal ?: "");
		moved[i] = kept;
		code[kept] = code[i];
		code[kept].literal_length = strlen(before);
		code[kept].literal =
			memcpy(arena_alloc(compiler->arena, strlen(before) + LITERAL_STRIDE),
			       before, strlen(before));
		kept++;
	}
	for (size_t i = 0; i < kept; i++)
		if (code[i].op == OP_JUMP || code[i].op == OP_JUMP_UNLESS)
			code[i].number = moved[code[i].number];
	return code;
}

const struct instruction *program_compile(struct arena *arena, const struct event_type *type,
					  const char *opening)
{
	const struct tep_print_arg *arg = type->parsed->print_fmt.args;
	const char *text = type->parsed->print_fmt.format ?: "";
	const char *cut = text_before(arena, text, "\\n") ?: text_before(arena, text, "\n");
	struct compiler compiler = { arena, type };

	literal_emit(&compiler, opening);
	for (text = cut ?: text; *text;) {
		const char *percent = strchrnul(text, '%');
		bool is_doubled = *percent && percent[1] == '%';
		size_t length = percent - text, start;
		enum outcome outcome;

		literal_emit(&compiler, source_text(arena, text, is_doubled ? length + 1 : length));
		text = text_skip(percent, is_doubled ? "%%" : "%");
		if (!*percent || is_doubled)
			continue;
		start = compiler.code.count;
		outcome = conversion_compile(&compiler, &text, &arg);
		if (outcome == OUTCOME_UNSUPPORTED)
			return NULL;
		if (outcome == OUTCOME_UNKNOWN) {
			compiler.code.count = start;
			literal_emit(&compiler, UNKNOWN_TEXT);
		}
	}
	emit(&compiler, (struct instruction){ OP_END });
	return code_link(&compiler);
}
