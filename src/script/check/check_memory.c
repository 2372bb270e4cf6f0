/* Members, elements, casts and '*'. A struct or an array is its address until it is read. */
#include "check.h"

#include <ctype.h>

#include "ftctl/base/suggest.h"
#include "ftctl/base/text.h"
#include "script/model/operators.h"
#include "script/syntax/lexer.h"

#define ELEMENTS_MAX 64
#define PARTS_MAX 4096
#define ANONYMOUS_DEPTH_MAX 4

struct value_type type_of_c(const struct type *type)
{
	if (type->kind == TYPE_POINTER)
		return (struct value_type){ KIND_POINTER, .bits = 64, .c = type->target };
	if (type->kind == TYPE_ARRAY || type_is_aggregate(type))
		return (struct value_type){ KIND_OBJECT, .c = type };
	return (struct value_type){ KIND_INTEGER, type->is_signed, .bits = type->size * 8,
				    .c = type->kind == TYPE_INTEGER ? NULL : type };
}

bool is_boolean_in_c(const struct checker *checker, const struct type *type)
{
	return checks_new(checker) && type->kind == TYPE_INTEGER &&
	       word_is_among(type->name, "bool _Bool");
}

void node_wrap(struct checker *checker, struct node *node, enum node_kind kind)
{
	struct node *inner = node_alloc(checker->program, node);

	inner->is_checked = true;
	*node = (struct node){ kind, .at = inner->at, .type = inner->type, .is_checked = true };
	node_adopt(checker->program, node, inner);
}

void operation_wrap(struct checker *checker, struct node *node, enum operation op,
		    uint64_t constant)
{
	node_wrap(checker, node, NODE_BINARY);
	node->op = op;
	node_adopt(checker->program, node,
		   node_new(checker->program, NODE_NUMBER, node->at, .number = constant,
			    .type = type_of_integer(64, true)));
}

void load_wrap(struct checker *checker, struct node *node, struct load load, struct value_type type)
{
	node_wrap(checker, node, NODE_LOAD);
	node->load = load;
	node->type = type;
}

static bool is_word(const struct type *type)
{
	return (type->kind == TYPE_INTEGER || type->kind == TYPE_ENUM ||
		type->kind == TYPE_POINTER) &&
	       type->size && type->size <= 8 && !(type->size & (type->size - 1));
}

/* The node gives an address, and becomes the member that starts there. */
static struct error *member_access(struct checker *checker, struct node *node,
				   const struct member *part)
{
	struct load load = { LOAD_NUMBER, part->type->size, part->bit_offset % 8, part->bit_size };

	if (part->bit_offset >= 8)
		operation_wrap(checker, node, OP_ADD, part->bit_offset / 8);
	if (type_of_c(part->type).kind == KIND_OBJECT) {
		node_wrap(checker, node, NODE_CAST);
		node->type = type_of_c(part->type);
		return NULL;
	}
	if (!is_word(part->type) || load.shift + load.width > 64)
		return check_error(checker, node, "a value of type %s cannot be read",
				   type_spelling(checker->arena, part->type));
	/* A bitfield is read as the smallest word that holds it. */
	if (load.width)
		load.size = 1;
	while (load.size * 8 < load.shift + load.width)
		load.size *= 2;
	load_wrap(checker, node, load, type_of_c(part->type));
	node->type.is_boolean = is_boolean_in_c(checker, part->type);
	return NULL;
}

static void node_unwrap(struct node *node)
{
	const char *at = node->at;

	*node = *child_of(node, 0);
	node->at = at;
}

static struct error *element_check(struct checker *checker, struct node *node, size_t index)
{
	const struct node *whole = child_of(node, 0);
	const struct value_type *tuple = &whole->type;

	if (index >= tuple->count)
		return check_error(checker, node, "this tuple has %zu elements, which count from 0",
				   tuple->count);

	if (whole->kind == NODE_TUPLE &&
	    !vector_any(part, &whole->children, !node_is_constant(*part))) {
		*node = *child_of(whole, index);
		return NULL;
	}
	node->kind = NODE_ELEMENT;
	node->type = tuple->elements[index];
	node->children.count = 1;
	node_adopt(checker->program, node,
		   node_new(checker->program, NODE_NUMBER, node->at, .number = index));
	return NULL;
}

struct error *member_check(struct checker *checker, struct node *node)
{
	struct node *whole = child_of(node, 0);
	const struct value_type *type = &whole->type;
	struct member member;

	if (whole->kind == NODE_NAME && text_equal(whole->text, "args"))
		return args_member_check(checker, node);
	TRY(node_check(checker, whole));
	referent_read(checker, whole);
	for (size_t i = 0; type->kind == KIND_TUPLE && type->names && i < type->count; i++)
		if (text_equal(type->names[i], node->text))
			return element_check(checker, node, i);
	if (type->kind == KIND_TUPLE && !type->order && isdigit((unsigned char)*node->text))
		return element_check(checker, node, node->number);
	if (type->kind == KIND_TUPLE && type->names)
		return suggest_among(check_error(checker, node, "this has no field %s", node->text),
				     node->text, &(string_list){ type->names, type->count },
				     "fields");
	if (type->kind == KIND_POINTER && type->c->kind == TYPE_VOID &&
	    checker->script->context->kernel_types_problem)
		return check_error(checker, node, "cannot find the member %s: %s", node->text,
				   checker->script->context->kernel_types_problem);
	if ((type->kind != KIND_POINTER && type->kind != KIND_OBJECT) ||
	    !type_is_aggregate(type->c))
		return error_hint(check_error(checker, node, "this is %s, which has no member %s",
					      type_name(checker->arena, type), node->text),
				  "cast it to a struct: ((struct name *)VALUE)->%s", node->text);
	TRY(node_blame(checker, node,
		       type_member_find(checker->arena, type->c, node->text, &member)));
	node_unwrap(node);
	return member_access(checker, node, &member);
}

static struct error *target_require(struct checker *checker, const struct node *node,
				    const struct type *target)
{
	if (target->kind == TYPE_VOID || target->kind == TYPE_FUNCTION)
		return error_hint(
			check_error(checker, node, "the type that this points to is not known"),
			"cast it, as in *(uint32 *)VALUE");
	return NULL;
}

/* A plain integer is taken for the address of another. */
struct error *dereference_check(struct checker *checker, struct node *node)
{
	const struct value_type *type = &child_of(node, 0)->type;
	const struct type *target;

	TRY(node_check(checker, child_of(node, 0)));
	if (type->referent) {
		node_unwrap(node);
		referent_read(checker, node);
		return NULL;
	}
	if (!kind_is_number(type->kind) ||
	    (type->kind == KIND_OBJECT && type->c->kind != TYPE_ARRAY))
		return check_error(checker, node, "this is %s, and no pointer",
				   type_name(checker->arena, type));
	target = type->kind == KIND_OBJECT ? type->c->target : type->c;
	if (type->kind == KIND_INTEGER)
		target = type_word(checker->arena, false);
	TRY(target_require(checker, node, target));
	node_unwrap(node);
	return member_access(checker, node, &(struct member){ "", target });
}

/* A fetch cannot index, so a small array is read whole unless the index is a constant. */
struct error *index_check(struct checker *checker, struct node *node)
{
	struct node *whole = child_of(node, 0), *index = child_of(node, 1);
	const struct value_type *type = &whole->type;
	const struct type *array;

	TRY(node_check(checker, whole));
	TRY(integer_check(checker, index));
	array = type->kind == KIND_OBJECT && type->c->kind == TYPE_ARRAY ? type->c : NULL;
	if (array && index->kind == NODE_NUMBER && array->count && index->number >= array->count)
		return check_error(checker, index, "this is outside %s",
				   type_spelling(checker->arena, array));
	if (array && index->kind != NODE_NUMBER && is_word(array->target) &&
	    array->target->kind != TYPE_POINTER && array->count && array->count <= ELEMENTS_MAX)
		TRY(object_read(checker, whole));
	if (type->kind == KIND_TUPLE && !type->order && index->kind == NODE_NUMBER)
		return element_check(checker, node, index->number);
	if (type->kind == KIND_ARRAY && index->is_literal && type->size &&
	    index->number >= type->size / (type->bits / 8))
		return check_error(checker, index, "this is outside the array");
	if (type->kind == KIND_ARRAY || type->kind == KIND_STRING || type->kind == KIND_BUFFER) {
		node->kind = NODE_ELEMENT;
		node->type = type_of_integer(8, false);
		if (type->kind == KIND_ARRAY)
			node->type = type_of_integer(type->bits, type->is_signed);
		node->type.is_boolean = type->is_boolean;
		return NULL;
	}
	if (!array && type->kind != KIND_POINTER)
		return check_error(checker, node, "this is %s, which has no elements",
				   type_name(checker->arena, type));
	whole->type = (struct value_type){ KIND_POINTER, .c = array ? array->target : type->c };
	TRY(target_require(checker, node, type->c));
	node->kind = NODE_BINARY;
	node->op = OP_ADD;
	index->type.kind = KIND_INTEGER;
	TRY(binary_type(checker, node));
	return member_access(checker, node, &(struct member){ "", node->type.c });
}

/* The bytes of an integer or a string. Without a count, the array takes them all. */
static struct error *array_cast_check(struct checker *checker, struct node *node,
				      const struct value_type *wanted)
{
	const struct value_type *given = &child_of(node, 0)->type;
	const struct type *array = wanted->c, *element = array->target;
	bool is_text = given->kind == KIND_STRING;
	uint64_t given_size = is_text ? given->size : given->bits / 8;

	node->number = array->size ?: given_size;
	if ((given->kind != KIND_INTEGER && !is_text) || !is_word(element) ||
	    node->number > (is_text ? ARRAY_BYTES_MAX : 8) || node->number < element->size)
		return check_error(checker, node, "this is %s, which cannot be cast to %s",
				   type_name(checker->arena, given),
				   type_spelling(checker->arena, array));
	node->type = (struct value_type){ KIND_ARRAY, element->is_signed,
					  wanted->is_boolean && checks_new(checker),
					  element->size * 8, .size = node->number };
	return NULL;
}

/* It only gives a string more room. */
static struct error *string_cast_check(struct checker *checker, struct node *node, uint32_t size)
{
	struct node *operand = child_of(node, 0);

	TRY(object_read(checker, operand));
	if (operand->type.kind != KIND_STRING || !size || size < operand->type.size)
		return check_error(checker, node,
				   "only a string can be cast to a string, and only to one with at "
				   "least its room");
	node_unwrap(node);
	node->type.size = size;
	return NULL;
}

struct error *cast_check(struct checker *checker, struct node *node)
{
	struct node *operand = child_of(node, 0);
	const char *name = child_of(node, 1)->text ?: "that type";
	struct value_type wanted = { 0 };
	const struct type *type = NULL;

	TRY(operand_type(checker, child_of(node, 1), &wanted));
	TRY(node_check(checker, operand));
	node->children.count = 1;
	if (wanted.kind == KIND_OBJECT && wanted.c->kind == TYPE_ARRAY)
		return array_cast_check(checker, node, &wanted);
	if (wanted.kind == KIND_STRING)
		return string_cast_check(checker, node, wanted.size);
	wanted.referent = NULL;
	/* A string is true unless it is empty. */
	if (wanted.is_boolean && operand->type.kind == KIND_STRING) {
		node_wrap(checker, operand, NODE_CALL);
		node_set_call(checker, operand, "strlen");
		operand->type = type_of_integer(64, false);
	}
	if (wanted.kind == KIND_POINTER)
		type = type_pointer(checker->arena, wanted.c);
	else if (wanted.kind == KIND_INTEGER)
		type = wanted.c ?: type_integer(checker->arena, wanted.bits / 8, wanted.is_signed);
	if (!type || !is_word(type))
		return error_hint(check_error(checker, node, "nothing can be cast to %s", name),
				  "cast to an integer or to a pointer");
	if (!kind_is_number(operand->type.kind) &&
	    (operand->type.kind != KIND_ARRAY || type->kind == TYPE_POINTER))
		return check_error(checker, node, "this is %s, which cannot be cast to %s",
				   type_name(checker->arena, &operand->type), name);
	if (operand->type.kind == KIND_OBJECT && type->kind != TYPE_POINTER &&
	    operand->type.c->size == type->size) {
		node_unwrap(node);
		return member_access(checker, node, &(struct member){ "", type });
	}
	node->type = wanted;
	if (operand->kind == NODE_NUMBER) {
		node->kind = NODE_NUMBER;
		node->number = cast_apply(&wanted, operand->number);
		node->children.count = 0;
	}
	return NULL;
}

/* The members of an anonymous struct or union count as those of the one around it. */
static void members_gather(struct arena *arena, const struct type *type, uint64_t bit_offset,
			   int depth, member_list *parts)
{
	vector_each(entry, type_members(type)) {
		struct member member = *entry;

		member.bit_offset += bit_offset;
		if (!*member.name && type_is_aggregate(member.type) && depth &&
		    parts->count < PARTS_MAX)
			members_gather(arena, member.type, member.bit_offset, depth - 1, parts);
		else
			vector_push(arena, parts, member);
	}
}

static struct error *parts_read(struct checker *checker, struct node *node,
				const member_list *parts, bool has_names)
{
	struct node whole = *node;
	const char **names = arena_alloc(checker->arena, parts->count * sizeof(*names));

	*node = (struct node){ NODE_TUPLE, .at = whole.at, .type.names = has_names ? names : NULL,
			       .type.is_array = !has_names };
	vector_each(part, parts) {
		struct node *element = node_copy(checker->program, &whole);

		names[part - parts->items] = part->name;
		TRY(member_access(checker, element, part));
		node_adopt(checker->program, node, element);
	}
	return node_check(checker, node);
}

struct error *object_read(struct checker *checker, struct node *node)
{
	const struct type *type = node->type.c, *element;
	member_list parts = { 0 };

	if (node->type.kind != KIND_OBJECT)
		return NULL;
	if (type_is_aggregate(type)) {
		members_gather(checker->arena, type, 0,
			       checks_new(checker) ? ANONYMOUS_DEPTH_MAX : 0, &parts);
		return parts_read(checker, node, &parts, true);
	}
	element = type->target;
	if (element->is_character || (element->size == 1 && element->is_signed)) {
		load_wrap(checker, node, (struct load){ LOAD_TEXT, MIN(type->size, UINT16_MAX) },
			  type_of_string(type->size));
		return NULL;
	}
	if (!type->size || type->size > ARRAY_BYTES_MAX ||
	    (!is_word(element) && type->count > ELEMENTS_MAX))
		return error_hint(check_error(checker, node,
					      "a value of type %s cannot be read at once",
					      type_spelling(checker->arena, type)),
				  "name one of its elements");
	if (is_word(element)) {
		load_wrap(checker, node, (struct load){ LOAD_BYTES, type->size },
			  (struct value_type){ KIND_ARRAY, element->is_signed,
					       .bits = element->size * 8, .size = type->size });
		return NULL;
	}
	for (uint64_t i = 0; i < type->count; i++)
		vector_push(checker->arena, &parts,
			    (struct member){ "", element, i * element->size * 8 });
	return parts_read(checker, node, &parts, false);
}
