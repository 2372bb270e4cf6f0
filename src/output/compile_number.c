/* Compiles the integer expressions of a print format, with C's rules for types. */

#include "compiler.h"
#include "ftctl/base/number.h"
#include "ftctl/base/text.h"
#include "ftctl/types/type.h"

static const char *const binary_symbols[] = { "+",  "-",  "*",	"/", "%",  "&", "|",  "^",  "<<",
					      ">>", "==", "!=", "<", "<=", ">", ">=", "&&", "||" };

static const struct operand_type type_int = { 32, true };

bool atom_parse(const struct compiler *compiler, const char *text, uint64_t *value,
		struct operand_type *type)
{
	unsigned int bits = 32;
	int64_t number;

	text = text_skip_blanks(text);
	if (!number_scan(&text, &number) || text[strspn(text, "uUlL ")])
		return false;
	*value = number;
	if (strcasestr(text, "ll") || number > UINT32_MAX || number < INT32_MIN)
		bits = 64;
	else if (strpbrk(text, "lL"))
		bits = word_bits(compiler);
	*type = (struct operand_type){ bits, .is_constant = true };
	type->is_signed = !strpbrk(text, "uU") && (bits == 64 || number <= INT32_MAX);
	return true;
}

const struct event_field *arg_field(const struct compiler *compiler,
				    const struct tep_print_arg *arg)
{
	while (arg && arg->type == TEP_PRINT_TYPE)
		arg = arg->typecast.item;
	switch (arg ? arg->type : TEP_PRINT_NULL) {
	case TEP_PRINT_FIELD:
		return event_field_find(compiler->type, arg->field.name);
	case TEP_PRINT_STRING:
		return event_field_find(compiler->type, arg->string.string);
	case TEP_PRINT_BITMASK:
	case TEP_PRINT_CPUMASK:
		return event_field_find(compiler->type, arg->bitmask.bitmask);
	case TEP_PRINT_DYNAMIC_ARRAY:
	case TEP_PRINT_DYNAMIC_ARRAY_LEN:
		if (!arg->dynarray.field)
			return NULL;
		return event_field_find(compiler->type, arg->dynarray.field->name);
	default:
		return NULL;
	}
}

static struct operand_type promoted(unsigned int bits, bool is_signed)
{
	return bits < 32 ? type_int : (struct operand_type){ bits, is_signed };
}

static struct operand_type common_type(struct operand_type a, struct operand_type b)
{
	struct operand_type wider = a.bits > b.bits ? a : b;

	if (a.bits != b.bits)
		return promoted(wider.bits, wider.is_signed);
	return promoted(a.bits, a.is_signed && b.is_signed);
}

static void convert(struct compiler *compiler, struct operand_type *type, unsigned int bits,
		    bool is_signed)
{
	struct instruction *last = &compiler->code.items[compiler->code.count - 1];
	bool is_constant = type->is_constant;

	if (is_constant)
		last->number = number_extend(last->number, bits, is_signed);
	else if (bits < 64 && (bits != type->bits || is_signed != type->is_signed))
		emit(compiler,
		     (struct instruction){ OP_CAST, .bits = bits, .is_signed = is_signed });
	*type = promoted(bits, is_signed);
	type->is_constant = is_constant;
}

/* The size that a type of C has in the event's kernel. */
static uint64_t size_in_kernel(const struct compiler *compiler, const struct type *type)
{
	static const char *const words[] = { "long", "long int", "size_t", "ssize_t" };

	for (size_t i = 0; type->name && i < ARRAY_COUNT(words); i++)
		if (text_equal(type->name, words[i]))
			return compiler->type->model.word_size;
	return type->size;
}

/* A kernel typedef that is not known here changes nothing, as such casts are for sparse. */
static void cast_apply(struct compiler *compiler, const char *cast, struct operand_type *type)
{
	const struct type *target;

	if (strchr(cast, '*'))
		convert(compiler, type, word_bits(compiler), false);
	else if (!error_drop(type_parse(compiler->arena, NULL, cast, &target)) &&
		 target->kind == TYPE_INTEGER)
		convert(compiler, type, size_in_kernel(compiler, target) * 8, target->is_signed);
}

bool arg_is_conditional(const struct tep_print_arg *arg)
{
	return arg->type == TEP_PRINT_OP && text_equal(arg->op.op, "?") && arg->op.right &&
	       arg->op.right->type == TEP_PRINT_OP;
}

enum outcome conditional_compile(struct compiler *compiler, const struct tep_print_arg *arg,
				 expression_compiler *branch, struct operand_type *type)
{
	bool wants_character = compiler->wants_character;
	struct operand_type yes = type_int, no = type_int;
	size_t test, skip;

	compiler->wants_character = false;
	COMPILE(number_compile(compiler, arg->op.left, type));
	compiler->wants_character = wants_character;
	test = compiler->code.count;
	emit(compiler, (struct instruction){ OP_JUMP_UNLESS });
	COMPILE(branch(compiler, arg->op.right->op.left, &yes));
	skip = compiler->code.count;
	emit(compiler, (struct instruction){ OP_JUMP });
	compiler->code.items[test].number = compiler->code.count;
	COMPILE(branch(compiler, arg->op.right->op.right, &no));
	compiler->code.items[skip].number = compiler->code.count;
	/* The jump must land on an instruction of its own, which no later step merges away. */
	emit(compiler, (struct instruction){ OP_NOTHING });
	*type = common_type(yes, no);
	return OUTCOME_COMPILED;
}

/* The size of what a cast to "u8 *" points to; or 0. */
static uint64_t target_size(struct compiler *compiler, const char *cast)
{
	const struct type *type;

	if (error_drop(type_parse(compiler->arena, NULL, cast, &type)) || !type->target)
		return 0;
	return size_in_kernel(compiler, type->target);
}

/* The library reads "(int)REC->a[1]" as if the array were cast, and not its element. */
static enum outcome element_compile(struct compiler *compiler, const struct tep_print_arg *arg,
				    struct operand_type *type)
{
	const struct tep_print_arg *array = arg->op.left;
	const struct event_field *field = arg_field(compiler, array);
	const char *cast = field && array->type == TEP_PRINT_TYPE ? array->typecast.type : "";
	bool is_pointer = strchr(cast, '*');

	if (!field || (is_pointer && target_size(compiler, cast) != field->element_size))
		return OUTCOME_UNSUPPORTED;
	COMPILE(number_compile(compiler, arg->op.right, type));
	*type = promoted(field->element_size * 8, field->kind == VALUE_SIGNED);
	emit(compiler,
	     (struct instruction){ OP_ELEMENT, .field = field, .bits = field->element_size * 8,
				   .is_signed = field->kind == VALUE_SIGNED });
	cast_apply(compiler, arena_strndup(compiler->arena, cast, strcspn(cast, "*")), type);
	return OUTCOME_COMPILED;
}

static void binary_emit(struct compiler *compiler, enum binary op, struct operand_type left,
			struct operand_type right, struct operand_type *type)
{
	struct operand_type common = op == BINARY_SHIFT_LEFT || op == BINARY_SHIFT_RIGHT
					     ? left
					     : common_type(left, right);
	struct instruction binary = { OP_BINARY, .number = op, .bits = common.bits,
				      .is_signed = common.is_signed };
	struct instruction *operands = &compiler->code.items[compiler->code.count - 2];

	*type = op >= BINARY_FIRST_TEST ? type_int : common;
	type->is_constant = left.is_constant && right.is_constant;
	if (!type->is_constant) {
		emit(compiler, binary);
		return;
	}
	operands->number = binary_run(&binary, operands[0].number, operands[1].number);
	compiler->code.count--;
}

/* -x is 0 - x, ~x is -1 ^ x, and !x is 0 == x. */
static enum outcome operator_compile(struct compiler *compiler, const struct tep_print_arg *arg,
				     struct operand_type *type)
{
	const char *symbol = arg->op.op;
	struct operand_type left = { 32, true, true }, right;

	if (arg->op.left && arg->op.left->type != TEP_PRINT_NULL) {
		COMPILE(number_compile(compiler, arg->op.left, &left));
	} else if (strchr("+-~!", *symbol) && !symbol[1]) {
		emit(compiler, (struct instruction){ OP_CONSTANT,
						     .number = *symbol == '~' ? UINT64_MAX : 0 });
		if (*symbol == '~' || *symbol == '!')
			symbol = *symbol == '~' ? "^" : "==";
	} else {
		return OUTCOME_UNSUPPORTED;
	}
	COMPILE(number_compile(compiler, arg->op.right, &right));
	for (size_t op = 0; op < ARRAY_COUNT(binary_symbols); op++) {
		if (text_equal(symbol, binary_symbols[op])) {
			binary_emit(compiler, (enum binary)op, left, right, type);
			return OUTCOME_COMPILED;
		}
	}
	return OUTCOME_UNSUPPORTED;
}

static enum outcome atom_compile(struct compiler *compiler, const char *text,
				 struct operand_type *type)
{
	uint64_t value = (unsigned char)*text;

	*type = (struct operand_type){ 32, true, true };
	if ((!compiler->wants_character || strlen(text) != 1) &&
	    !atom_parse(compiler, text, &value, type))
		return OUTCOME_UNKNOWN;
	emit(compiler, (struct instruction){ OP_CONSTANT, .number = value });
	return OUTCOME_COMPILED;
}

static enum outcome node_compile(struct compiler *compiler, const struct tep_print_arg *arg,
				 struct operand_type *type)
{
	const struct event_field *field = arg_field(compiler, arg);

	switch (arg->type) {
	case TEP_PRINT_ATOM:
		return atom_compile(compiler, arg->atom.atom, type);
	case TEP_PRINT_TYPE:
		COMPILE(number_compile(compiler, arg->typecast.item, type));
		cast_apply(compiler, arg->typecast.type, type);
		return OUTCOME_COMPILED;
	case TEP_PRINT_FIELD:
		if (!field || field->is_array || field->kind == VALUE_TEXT)
			return OUTCOME_UNSUPPORTED;
		*type = promoted(field->bits, field->kind == VALUE_SIGNED);
		return field_emit(compiler, OP_FIELD, field, 0);
	case TEP_PRINT_DYNAMIC_ARRAY_LEN:
		*type = type_int;
		return field_emit(compiler, OP_LENGTH, field, 0);
	case TEP_PRINT_OP:
		if (arg_is_conditional(arg))
			return conditional_compile(compiler, arg, number_compile, type);
		if (text_equal(arg->op.op, "["))
			return element_compile(compiler, arg, type);
		return operator_compile(compiler, arg, type);
	default:
		return OUTCOME_UNSUPPORTED;
	}
}

/* Each level of the tree leaves at most one value waiting on the stack, and a conversion two. */
enum outcome number_compile(struct compiler *compiler, const struct tep_print_arg *arg,
			    struct operand_type *type)
{
	bool wants_character = compiler->wants_character;
	enum outcome outcome;

	if (!arg || compiler->depth >= PROGRAM_STACK_SIZE - 4)
		return OUTCOME_UNSUPPORTED;
	compiler->depth++;
	compiler->wants_character &= arg->type == TEP_PRINT_ATOM || arg_is_conditional(arg);
	outcome = node_compile(compiler, arg, type);
	compiler->wants_character = wants_character;
	compiler->depth--;
	return outcome;
}

enum outcome word_compile(struct compiler *compiler, const struct tep_print_arg *arg)
{
	struct operand_type type;

	COMPILE(number_compile(compiler, arg, &type));
	convert(compiler, &type, word_bits(compiler), false);
	return OUTCOME_COMPILED;
}
