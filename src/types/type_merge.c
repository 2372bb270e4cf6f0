/*
 * Each unit of a program has its own definition of a struct. Mostly they are copies, from one
 * header, but C lets two units mean different things by one name:
 *
 *   a.c    struct ctx { long id; struct item *first; };    struct item { int key; };
 *   b.c    struct ctx { long id; struct item *first; };    struct item { char tag; int key; };
 *
 * Here ctx->id is the same by both, and ctx->first->key is not. So a merged struct keeps all its
 * definitions, and compares their members when a path first goes through them.
 */
#include "ftctl/base/text.h"
#include "ftctl/types/type.h"

struct merged {
	struct type type;
	struct type_source source;
	struct arena *arena;
	type_definition_list definitions;
};

static const char *conflict_describe(struct arena *arena, const char *name,
				     const struct type_definition *a,
				     const struct type_definition *b)
{
	if (!*a->origin || !*b->origin || text_equal(a->origin, b->origin))
		return arena_printf(arena, "the type %s is ambiguous: it has different definitions",
				    name);
	return arena_printf(arena,
			    "the type %s is ambiguous: it is one thing in %s, and another in %s",
			    name, a->origin, b->origin);
}

static bool enumerators_match(const enumerator_list *a, const enumerator_list *b)
{
	if (a->count != b->count)
		return false;
	for (size_t i = 0; i < a->count; i++)
		if (a->items[i].value != b->items[i].value ||
		    !text_equal(a->items[i].name, b->items[i].name))
			return false;
	return true;
}

/* This leaves out members, and what a pointer leads to. */
static bool outlines_match(const struct type *a, const struct type *b)
{
	if (a->kind != b->kind)
		return false;
	if (a->kind == TYPE_ARRAY)
		return a->count == b->count && outlines_match(a->target, b->target);
	if (a->is_declaration || b->is_declaration)
		return text_equal(a->name, b->name);
	return a->size == b->size && a->is_signed == b->is_signed &&
	       enumerators_match(&a->enumerators, &b->enumerators);
}

static bool members_match(const member_list *a, const member_list *b)
{
	if (a->count != b->count)
		return false;
	for (size_t i = 0; i < a->count; i++) {
		const struct member *x = &a->items[i], *y = &b->items[i];

		if (!text_equal(x->name, y->name) || x->bit_offset != y->bit_offset ||
		    x->bit_size != y->bit_size || !outlines_match(x->type, y->type))
			return false;
	}
	return true;
}

static void members_merge(struct type_source *self, struct type *type)
{
	struct merged *merged = container_of(self, struct merged, source);
	const struct type_definition *first = merged->definitions.items;
	const member_list *members = type_members(first->type);
	struct arena *arena = merged->arena;

	vector_each(other, &merged->definitions) {
		if (!members_match(members, type_members(other->type))) {
			type->problem =
				conflict_describe(arena, type_spelling(arena, type), first, other);
			return;
		}
	}
	for (size_t i = 0; i < members->count; i++) {
		struct member member = members->items[i];
		type_definition_list parts = { 0 };

		vector_each(whole, &merged->definitions)
			vector_push(arena, &parts,
				    (struct type_definition){ whole->type->members.items[i].type,
							      whole->origin });
		member.type = type_merge(arena, member.type->name, parts);
		vector_push(arena, &type->members, member);
	}
}

static const struct type *aggregates_merge(struct arena *arena, type_definition_list definitions)
{
	const struct type *first = definitions.items->type;
	struct merged *merged = arena_init(arena, struct merged, *first,
					   { .members_read = members_merge }, arena, definitions);

	merged->type.source = &merged->source;
	merged->type.members_read = false;
	merged->type.members = (member_list){ 0 };
	return &merged->type;
}

static const struct type *targets_merge(struct arena *arena, type_definition_list definitions)
{
	struct type *type = arena_copy(arena, definitions.items->type, sizeof(*type));
	type_definition_list targets = { 0 };

	vector_each(definition, &definitions)
		vector_push(
			arena, &targets,
			(struct type_definition){ definition->type->target, definition->origin });
	type->target = type_merge(arena, type_spelling(arena, type->target), targets);
	return type;
}

const struct type *type_merge(struct arena *arena, const char *name,
			      type_definition_list definitions)
{
	const struct type_definition *first =
		vector_find(each, &definitions, !each->type->is_declaration) ?: definitions.items;
	type_definition_list different = { 0 };

	assert(first);
	vector_push(arena, &different, *first);
	vector_each(other, &definitions) {
		if (!outlines_match(first->type, other->type))
			return type_unknown(arena, first->type->name,
					    conflict_describe(arena, name, first, other));
		if (other->type != first->type && !other->type->is_declaration)
			vector_push(arena, &different, *other);
	}
	if (different.count > 1 && first->type->target)
		return targets_merge(arena, different);
	if (different.count > 1 && type_is_aggregate(first->type))
		return aggregates_merge(arena, different);
	return first->type;
}
