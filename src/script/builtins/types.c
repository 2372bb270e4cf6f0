/* What is known while compiling: sizes and types, and the tests of `comptime`. */
#include "builtins.h"
#include "format.h"

/* What bpftrace keeps before the bytes of a buffer. */
#define BUFFER_HEAD_SIZE 4

struct extent {
	uint64_t size, alignment;
};

/* As C would lay it out. The size is 0 if it is not known. */
static struct extent extent_of(const struct value_type *type)
{
	struct extent whole = { 0, 1 };

	if (type->kind == KIND_OBJECT)
		return (struct extent){ type->c->size, 1 };
	if (type->kind == KIND_POINTER)
		whole.size = whole.alignment = arch_host()->word_size;
	else if (type->kind == KIND_INTEGER || type->kind >= KIND_COUNT)
		whole.size = whole.alignment =
			type->kind == KIND_INTEGER ? MAX(type->bits / 8, 1) : 8;
	else if (type->kind == KIND_ARRAY)
		whole = (struct extent){ type->size, type->bits / 8 };
	else if (type->kind == KIND_STRING)
		whole.size = type->size;
	else if (type->kind == KIND_BUFFER && type->size)
		whole.size = BUFFER_HEAD_SIZE + type->size;
	for (size_t i = 0; i < type->count; i++) {
		struct extent part = extent_of(&type->elements[element_index(type, i)]);

		if (!part.size)
			return part;
		whole.size = roundup(whole.size, part.alignment) + part.size;
		whole.alignment = MAX(whole.alignment, part.alignment);
	}
	whole.size = roundup(whole.size, whole.alignment);
	return whole;
}

static void node_set_size(struct checker *checker, struct node *node, uint64_t size)
{
	if (checks_new(checker))
		node_set_literal(checker, node, size, false);
	else
		node_set_number(node, size, false);
}

static struct error *sizeof_check(struct checker *checker, struct node *node)
{
	const struct node *operand = child_of(node, 0);
	struct value_type type = { 0 };
	uint64_t size;

	TRY(operand_type(checker, child_of(node, 0), &type));
	size = extent_of(&type).size;
	if (type.kind == KIND_INTEGER)
		size = type.bits / 8;
	else if (!size && operand->kind == NODE_CELL)
		size = operand->cells.items[0]->load.size ?: COMM_LENGTH_MAX + 1;
	else if (!size && type.kind != KIND_OBJECT)
		return check_error(checker, operand, "%s has no fixed size",
				   type_name(checker->arena, &type));
	node_set_size(checker, node, size);
	return NULL;
}

static struct error *member_offset(struct checker *checker, const struct node *path,
				   struct member *member)
{
	uint64_t outer;
	struct error *error;

	if (path->kind == NODE_MEMBER)
		TRY(member_offset(checker, child_of(path, 0), member));
	else if (path->kind != NODE_NAME)
		return check_error(checker, path, "a member's name is needed here");
	outer = member->bit_offset;
	error = type_member_find(checker->arena, member->type, path->text, member);
	member->bit_offset += outer;
	return node_blame(checker, path, error);
}

static struct error *offsetof_check(struct checker *checker, struct node *node)
{
	struct member member = { 0 };
	struct value_type type = { 0 };

	TRY(operand_type(checker, child_of(node, 0), &type));
	if (type.kind != KIND_OBJECT)
		return check_error(checker, child_of(node, 0), "offsetof() needs a struct here");
	member.type = type.c;
	TRY(member_offset(checker, child_of(node, 1), &member));
	node_set_size(checker, node, member.bit_offset / 8);
	return NULL;
}

static const char *base_name(const struct value_type *type)
{
	static const char *const names[] = {
		[KIND_UNKNOWN] = "none",    [KIND_VOID] = "void",     [KIND_INTEGER] = "int",
		[KIND_POINTER] = "pointer", [KIND_STRING] = "string", [KIND_STACK] = "stack",
		[KIND_BUFFER] = "buffer",   [KIND_ARRAY] = "array",   [KIND_TUPLE] = "tuple",
	};

	if (type->kind == KIND_OBJECT && type->c)
		return type->c->kind == TYPE_ARRAY ? "array" : "c_struct";
	if (type->kind == KIND_INTEGER && type->is_boolean)
		return "bool";
	if (type->kind == KIND_TUPLE && type->names)
		return "record";
	return type->kind < ARRAY_COUNT(names) ? names[type->kind] : "none";
}

static const char *type_spell(struct arena *arena, const struct value_type *type);

static const char *tuple_spell(struct arena *arena, const struct value_type *type)
{
	string_list parts = { 0 };

	for (size_t position = 0; position < type->count; position++) {
		size_t i = element_index(type, position);
		const char *part = type_spell(arena, &type->elements[i]);

		if (type->names)
			part = arena_printf(arena, ".%s = %s", type->names[i], part);
		vector_push(arena, &parts, part);
	}
	if (type->names)
		return arena_printf(arena, "record { %s }", text_join(arena, &parts, ", "));
	return arena_printf(arena, "(%s)", text_join(arena, &parts, ","));
}

/* As bpftrace does: "uint8 *", "string[4]". */
static const char *type_spell(struct arena *arena, const struct value_type *type)
{
	const char *integer =
		arena_printf(arena, "%sint%u", type->is_signed ? "" : "u", type->bits);
	struct value_type target;

	if (type->kind == KIND_POINTER) {
		target = type->referent ? *type->referent : type_of_c(type->c);
		if (!type->referent && type->c->kind != TYPE_INTEGER)
			return type_spelling(arena, type_pointer(arena, type->c));
		return arena_printf(arena, "%s *", type_spell(arena, &target));
	}
	if (type->c)
		return type_spelling(arena, type->c);
	if (type->kind == KIND_TUPLE)
		return tuple_spell(arena, type);
	if (type->kind == KIND_ARRAY)
		return arena_printf(arena, "%s[%u]", integer, type->size / (type->bits / 8));
	if (type->kind == KIND_STRING || type->kind == KIND_BUFFER)
		return arena_printf(arena, "%s[%" PRIu64 "]", base_name(type),
				    extent_of(type).size);
	return type->kind == KIND_INTEGER && !type->is_boolean ? integer : base_name(type);
}

static struct error *typeinfo_check(struct checker *checker, struct node *node)
{
	static const char *names[] = { "btf_id", "base_type", "full_type" };
	struct program *program = checker->program;
	struct value_type type = { 0 };
	const char *at = node->at;

	TRY(operand_type(checker, child_of(node, 0), &type));
	*node = (struct node){ NODE_TUPLE, .at = at, .type.names = names };
	node_adopt(program, node, node_new(program, NODE_NUMBER, at));
	node_adopt_two(
		program, node, node_new(program, NODE_STRING, at, .text = base_name(&type)),
		node_new(program, NODE_STRING, at, .text = type_spell(checker->arena, &type)));
	return node_check(checker, node);
}

/* The builtin's detail is the base type that it asks for. */
static struct error *kind_test_check(struct checker *checker, struct node *node)
{
	struct value_type type = { 0 };
	bool is_of_kind;

	TRY(operand_type(checker, child_of(node, 0), &type));
	/* An array of characters is read as a string. */
	if (type.kind == KIND_OBJECT && type.c->kind == TYPE_ARRAY && type.c->target->is_character)
		type.kind = KIND_STRING;
	is_of_kind = text_equal(base_name(&type), node->builtin->detail);
	node_set_boolean(node, is_of_kind && !(strstr(node->text, "unsigned") && type.is_signed));
	return NULL;
}

static struct error *is_literal_check(struct checker *checker, struct node *node)
{
	struct value_type type;

	TRY(operand_type(checker, child_of(node, 0), &type));
	node_set_boolean(node, node_is_constant(child_of(node, 0)));
	return NULL;
}

static struct error *comptime_check(struct checker *checker, struct node *node)
{
	if (!node_is_constant(child_of(node, 0)))
		return check_error(checker, child_of(node, 0),
				   "this is known only when the script runs");
	*node = *child_of(node, 0);
	return NULL;
}

/* Nothing runs yet, so the format gets only constants, and no widths. */
static struct error *fail_check(struct checker *checker, struct node *node)
{
	auto_buffer struct buffer text = { 0 };
	const char *format = child_of(node, 0)->text;
	size_t used = 1;

	TRY(format_check(checker, node));
	for (const char *at = format; *at; at++) {
		const struct node *value = child_find(node, used);

		if (*at != '%' || *++at == '%' || !value) {
			buffer_add_char(&text, *at);
			continue;
		}
		at += strspn(at, "-+ #.0123456789hlzjtq");
		if (value->kind == NODE_NUMBER)
			buffer_add_signed(&text, (int64_t)value->number);
		else
			buffer_add_text(&text, value->kind == NODE_STRING ? value->text : "?");
		used++;
	}
	return check_error(checker, node, "%s", buffer_text(&text));
}

const struct builtin type_builtins[] = {
	{ "sizeof", "_", KIND_INTEGER, sizeof_check },
	{ "offsetof", "__", KIND_INTEGER, offsetof_check },
	{ "typeinfo", "_", KIND_TUPLE, typeinfo_check },
	{ "is_str", "_", KIND_INTEGER, kind_test_check, .detail = "string" },
	{ "is_ptr", "_", KIND_INTEGER, kind_test_check, .detail = "pointer" },
	{ "is_array", "_", KIND_INTEGER, kind_test_check, .detail = "array" },
	{ "is_integer", "_", KIND_INTEGER, kind_test_check, .detail = "int" },
	{ "is_unsigned_integer", "_", KIND_INTEGER, kind_test_check, .detail = "int" },
	{ "is_literal", "_", KIND_INTEGER, is_literal_check },
	{ "comptime", "v", KIND_INTEGER, comptime_check },
	{ "fail", "S?v.", KIND_VOID, fail_check },
	{ 0 },
};
