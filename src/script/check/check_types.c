/* Types as operands: of a cast, of `let`, and of sizeof() and its kin. */
#include "check.h"

#include "ftctl/base/text.h"

const struct type *type_as_c(struct arena *arena, const struct value_type *type)
{
	if (type->kind == KIND_POINTER)
		return type_pointer(arena, type->c);
	if (type->kind == KIND_INTEGER && !type->c)
		return type_integer(arena, type->bits / 8, type->is_signed);
	return kind_is_number(type->kind) ? type->c : NULL;
}

/* It is not read, so the hook forgets what it asked for. */
static struct error *value_type_find(struct checker *checker, struct node *operand,
				     struct value_type *type)
{
	struct hook *hook = checker->hook, before = *hook;
	struct error *error = node_check(checker, operand);

	*hook = before;
	*type = operand->type;
	return error;
}

static struct error *named_type_check(struct checker *checker, const struct node *operand,
				      struct value_type *type)
{
	const char *size = text_after(operand->text, "string[");
	const struct type *named;

	if (size || text_equal(operand->text, "string")) {
		*type = type_of_string(size ? MIN(strtoull(size, NULL, 10), UINT32_MAX) : 0);
		return NULL;
	}
	TRY(node_blame(checker, operand, named_type_find(checker, operand->text, &named)));
	*type = type_of_c(named);
	type->is_boolean = text_equal(operand->text, "bool") || text_after(operand->text, "bool[");
	return NULL;
}

/* A map with keys stands for its key. Until a later pass, nothing may have shown whether it has
 * any. */
static bool key_type_find(struct checker *checker, const struct node *operand,
			  struct value_type *type)
{
	const struct value_type *key =
		&script_map_find(checker->script, operand->text, operand->at)->key;

	if (!key->kind && checker->pass != PASS_STRICT) {
		checker->guesses++;
		*type = type_of_integer(64, true);
		return true;
	}
	if (key->count)
		*type = key_is_single(key) ? *key->elements : *key;
	return key->count > 0;
}

/* A name that is no value may be a typedef's. */
struct error *operand_type(struct checker *checker, struct node *operand, struct value_type *type)
{
	if (operand->kind == NODE_NAME && !name_is_argument(operand->text) &&
	    !builtin_find(checker, operand->text) &&
	    !error_drop(named_type_check(checker, operand, type)))
		return NULL;
	if (node_is_whole_map(operand) && key_type_find(checker, operand, type))
		return NULL;
	if (operand->kind != NODE_TYPE)
		return value_type_find(checker, operand, type);
	if (!operand->children.count)
		return named_type_check(checker, operand, type);
	TRY(operand_type(checker, child_of(operand, 0), type));
	type->is_flexible = false;
	for (uint64_t i = 0; i < operand->number; i++) {
		const struct type *target = type_as_c(checker->arena, type);

		if (!target)
			return check_error(checker, operand, "nothing in memory is %s",
					   type_name(checker->arena, type));
		*type = (struct value_type){ KIND_POINTER, .bits = 64, .c = target };
	}
	return NULL;
}
