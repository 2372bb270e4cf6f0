#include "samples.h"

#include "pushdown.h"
#include "script/model/value_type.h"

bool statement_adds_sample(const struct node *node)
{
	if (node->kind != NODE_ASSIGN || child_of(node, 0)->kind != NODE_MAP)
		return false;
	if (node->op)
		return node->op == OP_ADD || node->op == OP_SUBTRACT;
	return child_of(node, 1)->type.kind >= KIND_COUNT;
}

bool node_is_now(const struct node *node)
{
	node = node_uncast(node);
	return node_is_call(node, "nsecs") && !node->number;
}

bool start_keys_find(struct arena *arena, const struct node *entry, cell_list *keys)
{
	const node_list *parts = &entry->children;

	*keys = (cell_list){ 0 };
	if (parts->count == 1 && child_of(entry, 0)->kind == NODE_TUPLE)
		parts = &child_of(entry, 0)->children;
	vector_each(part, parts) {
		struct cell *cell = node_kernel_cell(*part);

		if (!cell || cell->load.form != LOAD_NUMBER)
			return false;
		vector_push(arena, keys, cell);
	}
	return keys->count && keys->count <= HIST_KEY_LIMIT;
}

/* The reader works a key out from its cells. It must lose little of them, or rows are wasted. */
static bool key_cells_add(struct arena *arena, const struct node *key, cell_list *cells)
{
	static const char *const namers[] = { "ksym",	      "strerror", "signal_name",
					      "syscall_name", "bswap",	  "ntop" };
	struct cell *cell = node_fetched_cell(key);
	bool is_made_of_children = key->kind == NODE_CAST || key->kind == NODE_TUPLE;

	if (key->kind <= NODE_STRING)
		return true;
	if (cell) {
		if (!vector_any(known, cells, *known == cell))
			vector_push(arena, cells, cell);
		return true;
	}
	for (size_t i = 0; i < ARRAY_COUNT(namers); i++)
		is_made_of_children |= node_is_call(key, namers[i]);
	return is_made_of_children &&
	       !vector_any(child, &key->children, !key_cells_add(arena, *child, cells));
}

/* `nsecs - @start[k]`, perhaps divided by constants. 0 if it is not that. */
static uint64_t span_divisor(const struct node *node)
{
	const struct node *right;
	uint64_t divisor, inner;

	node = node_uncast(node);
	if (node->kind != NODE_BINARY)
		return 0;
	right = node_uncast(child_of(node, 1));
	if (node->op == OP_SUBTRACT)
		return node_is_now(child_of(node, 0)) && right->kind == NODE_MAP;
	if (right->kind != NODE_NUMBER || (node->op != OP_DIVIDE && node->op != OP_SHIFT_RIGHT))
		return 0;
	divisor = node->op == OP_DIVIDE ? right->number : UINT64_C(1) << (right->number & 63);
	inner = span_divisor(child_of(node, 0));
	return !__builtin_mul_overflow(divisor, inner, &divisor) && divisor < TOP_BIT ? divisor : 0;
}

/* The least value that the type cannot hold, of those from 0 on. */
static uint64_t type_limit(unsigned int bits, bool is_signed)
{
	return UINT64_C(1) << (bits - is_signed);
}

/* Casts and signs change no small number. */
static bool operand_find(const struct node *node, struct effect *effect)
{
	const struct value_type *type = &node->type;
	uint64_t limit = 0;

	if (node->kind == NODE_CAST) {
		if (type->is_boolean || !kind_is_number(type->kind) ||
		    !operand_find(child_of(node, 0), effect))
			return false;
		if (!type_holds(type, &child_of(node, 0)->type))
			limit = type_limit(type->bits, type->is_signed);
	} else {
		effect->operand = node_fetched_cell(node);
		if (!effect->operand || effect->operand->kind < CELL_ROOT ||
		    effect->operand->load.form != LOAD_NUMBER || node->load.width)
			return false;
		if (node->kind == NODE_LOAD && type->is_signed && node->load.size < 8)
			limit = type_limit(node->load.size * 8, true);
	}
	if (limit)
		effect->operand_limit = MIN(limit, effect->operand_limit ?: limit);
	return true;
}

static const char *buckets_obstacle(const struct script_map *map)
{
	if (map->value.kind == KIND_HIST && map->step)
		return "the kernel's tables do not split a power of two";
	if (map->value.kind == KIND_LHIST && (map->low < 0 || map->low % map->step))
		return "the kernel's buckets start at multiples of their step, from 0 on";
	return NULL;
}

static struct node *replay_make(struct arena *arena, const struct node *statement)
{
	struct node *replay = arena_copy(arena, statement, sizeof(*statement));

	replay->children = (node_list){ 0 };
	vector_push(arena, &replay->children, child_of(statement, 0));
	vector_push(arena, &replay->children, arena_init(arena, struct node, NODE_NUMBER));
	return replay;
}

const char *sample_describe(struct arena *arena, struct effect *effect, uint64_t *divisor)
{
	const struct node *value = child_of(effect->statement, 1);
	uint64_t own_divisor;

	if (effect->map->value.kind == KIND_TSERIES)
		return "the kernel's tables do not keep the time of each sample";
	vector_each(key, &child_of(effect->statement, 0)->children)
		if (!key_cells_add(arena, *key, &effect->keys))
			return arena_printf(arena, "a key of %s is nothing that the kernel fetches",
					    effect->map->name);
	if (!effect->statement->op)
		value = child_find(value, 0);
	if (!value || value->kind == NODE_NUMBER)
		return NULL;
	effect->replay = replay_make(arena, effect->statement);
	own_divisor = span_divisor(value);
	effect->is_span = own_divisor > 0;
	if (!effect->is_span && !operand_find(value, effect))
		return arena_printf(arena, "the value for %s is neither fetched nor a span",
				    effect->map->name);
	if (effect->is_span && !hist_divides(own_divisor))
		return "the kernel divides exactly only by a power of two, or by 1000 or more";
	if (effect->is_span && *divisor && *divisor != own_divisor)
		return "it takes its span in two units";
	*divisor = own_divisor ?: *divisor;
	return buckets_obstacle(effect->map);
}

/* Besides the cells of the map's own. */
static size_t sample_extra_keys(const struct effect *effect)
{
	enum kind kind = effect->map->value.kind;

	if (!effect->replay)
		return 0;
	if (kind == KIND_HIST)
		return 2;
	return kind == KIND_LHIST || kind == KIND_MIN || kind == KIND_MAX;
}

size_t table_keys_most(const struct summing *summing)
{
	size_t most = 0;

	vector_each(effect, &summing->effects)
		if (effect->kind == EFFECT_SAMPLE)
			most = MAX(most, effect->keys.count + sample_extra_keys(effect));
	return most;
}
