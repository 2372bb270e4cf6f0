#include "machine.h"

#include "ftctl/base/interrupt.h"

#include "script/model/builtin.h"
#include "script/model/operators.h"

#define ALLOCATION_OVERHEAD 16
#define BYTES_PER_OPERATION 64
/* Readers of bpftrace's JSON tell its errors apart by this. */
#define ZERO_DIVISION_MESSAGE                                                                      \
	"Divide or modulo by 0 detected. This can lead to unexpected results. 1 is being used as " \
	"the result."

void machine_fail(struct machine *machine, const struct node *node, struct error *error)
{
	if (machine->error)
		error_free(error);
	else if (node)
		machine->error = source_blame(&machine->script->program.source, node->at, error);
	else
		machine->error = error;
	machine->flow = FLOW_RETURN;
}

bool machine_allows_size(struct machine *machine, const struct node *node, size_t size)
{
	if (size > VALUE_SIZE_MAX)
		machine_fail(machine, node,
			     error_new("this takes over %d MiB", VALUE_SIZE_MAX >> 20));
	return size <= VALUE_SIZE_MAX;
}

struct datum datum_keep(struct machine *machine, const void *bytes, size_t length)
{
	if (!length)
		return (struct datum){ 0 };
	machine->scratch_bytes += length + ALLOCATION_OVERHEAD;
	if (machine->scratch_bytes > MEMORY_LIMIT) {
		machine_fail(machine, NULL,
			     error_new("one event's strings take over %" PRIu64 " MiB",
				       MEMORY_LIMIT >> 20));
		return (struct datum){ 0 };
	}
	machine->scratch = machine->scratch ?: arena_new();
	return (struct datum){ 0, arena_copy(machine->scratch, bytes, length), length };
}

/* The new dialect keeps a byte more, and marks a string that is as long as it may be. */
static struct datum text_mark(struct machine *machine, struct datum text)
{
	const struct config *config = &machine->script->config;
	auto_buffer struct buffer marked = { 0 };

	if (text.length < config->max_strlen)
		return text;
	buffer_add(&marked, text.bytes ?: "", config->max_strlen);
	buffer_add_text(&marked, config->trailer);
	return datum_keep(machine, marked.data, marked.length);
}

/* `size` is that of its array; or 0. */
static struct datum text_cut(struct machine *machine, struct datum text, uint64_t size)
{
	const struct config *config = &machine->script->config;

	text.length = MIN(text.length, size ?: text.length);
	if (size && script_is_new(machine->script))
		return text;
	machine->cut_strings += text.length >= config->max_strlen && !config->has_strlen;
	if (script_is_new(machine->script))
		return text_mark(machine, text);
	text.length = MIN(text.length, config->max_strlen - 1);
	return text;
}

/* A buffer of varying length, up to the first piece that could not be read. */
static struct datum pieces_join(struct machine *machine, const struct cell *cell, size_t most)
{
	auto_buffer struct buffer bytes = { 0 };

	for (; cell && machine->cells[cell->index].is_known; cell = cell->more)
		buffer_add(&bytes, machine->cells[cell->index].bytes,
			   machine->cells[cell->index].length);
	return datum_keep(machine, bytes.data, MIN(bytes.length, most));
}

/* Of the cells that the load can mean, it takes the one that was read from its address. */
static struct datum load_run(struct machine *machine, const struct node *node)
{
	uint64_t address = number_run(machine, node, 0);
	const struct cell *found = NULL;
	struct datum datum = { 0 };

	vector_each(entry, &node->cells) {
		const struct cell *cell = *entry;
		struct datum base = { .is_known = true };

		if (cell->parent)
			base = machine->cells[cell->parent->index];
		if (base.is_known && base.number + cell->offset == address &&
		    machine->cells[cell->index].is_known)
			found = cell;
	}
	if (found)
		datum = machine->cells[found->index];
	if (walk_misses(machine, datum.is_known, address))
		return walk_miss(machine, node);
	if (!datum.is_known)
		failed_read_warn(machine, node, address);
	machine->failed_reads += !datum.is_known && address >= NULL_PAGE_END;
	if (node->load.form == LOAD_TEXT)
		return text_cut(machine, datum, node->load.size);
	if (node->load.form == LOAD_BYTES && !datum.is_known) {
		size_t size = MAX(node->load.size, node->load.most);
		auto_free char *zeros = memory_new(size + 1);

		return datum_keep(machine, zeros, size);
	}
	if (node->load.most)
		return pieces_join(machine, found, node->load.most);
	datum.number = number_extend(datum.number >> node->load.shift,
				     node->load.width ?: node->load.size * 8, node->type.is_signed);
	return datum;
}

static struct datum element_run(struct machine *machine, const struct node *node)
{
	const struct value_type *type = &child_of(node, 0)->type;
	struct cursor bytes = datum_bytes(node_run(machine, child_of(node, 0)));
	uint64_t index = number_run(machine, node, 1), size = node->type.bits / 8;

	if (type->kind == KIND_TUPLE) {
		for (size_t i = 0; i < index; i++)
			datum_unpack(&bytes, &type->elements[i]);
		return datum_unpack(&bytes, &node->type);
	}
	if (index >= bytes.left / size) {
		machine->stray_indexes += type->kind == KIND_ARRAY && bytes.left;
		return datum_number(0);
	}
	return datum_number(number_extend(bytes_number(bytes.at + index * size, size),
					  node->type.bits, node->type.is_signed));
}

/* A tuple or an array that was never assigned gets the bytes of one that was assigned zeros. */
static struct datum datum_or_zero(struct machine *machine, const struct node *node,
				  struct datum datum)
{
	auto_buffer struct buffer zeros = { 0 };

	if (datum.length || (node->type.kind != KIND_TUPLE && node->type.kind != KIND_ARRAY))
		return datum;
	if (!machine_allows_size(machine, node, zero_size(&node->type)))
		return datum;
	zero_add(&zeros, &node->type);
	return datum_keep(machine, zeros.data, zeros.length);
}

static struct datum tuple_run(struct machine *machine, const struct node *node)
{
	auto_buffer struct buffer packed = { 0 };

	vector_each(element, &node->children) {
		datum_pack(&packed, &(*element)->type, node_run(machine, *element));
		if (!machine_allows_size(machine, node, packed.length))
			return datum_number(0);
	}
	return datum_keep(machine, packed.data, packed.length);
}

uint64_t operator_run(struct machine *machine, const struct node *node, uint64_t a, uint64_t b)
{
	if (is_division_by_zero(node, b) && script_is_new(machine->script)) {
		machine->zero_divisions++;
		problem_print(machine, node, "runtime_error", ZERO_DIVISION_MESSAGE, "");
		return 1;
	}
	machine->negative_divisions += is_negative_division(node, a, b);
	return binary_apply(node->op, node->is_signed, a, b);
}

static struct datum binary_run(struct machine *machine, const struct node *node)
{
	struct datum left = node_run(machine, child_of(node, 0)), right;

	if (node->op == OP_AND)
		return datum_number(left.number && number_run(machine, node, 1));
	if (node->op == OP_OR)
		return datum_number(left.number || number_run(machine, node, 1));
	right = node_run(machine, child_of(node, 1));
	if (kind_is_number(child_of(node, 0)->type.kind))
		return datum_number(operator_run(machine, node, left.number, right.number));
	return datum_number((left.length == right.length &&
			     memcmp(left.bytes ?: "", right.bytes ?: "", left.length) == 0) ==
			    (node->op == OP_EQUAL));
}

/* A string goes on in zeros. */
static struct datum text_as_array(struct machine *machine, struct datum text, size_t size)
{
	auto_free char *bytes = memory_new(size);

	memcpy(bytes, text.bytes ?: "", MIN(text.length, size));
	return datum_keep(machine, bytes, size);
}

static struct datum cast_run(struct machine *machine, const struct node *node)
{
	struct datum datum = node_run(machine, child_of(node, 0));

	if (child_of(node, 0)->type.kind == KIND_STRING)
		return text_as_array(machine, datum, node->number);
	if (node->type.kind == KIND_ARRAY)
		return datum_keep(machine, &datum.number, node->number);
	if (child_of(node, 0)->type.kind == KIND_ARRAY)
		memcpy(&datum.number, datum.bytes ?: "", MIN(datum.length, sizeof(datum.number)));
	return datum_number(cast_apply(&node->type, datum.number));
}

static struct datum assign_run(struct machine *machine, const struct node *node)
{
	const struct node *target = child_of(node, 0);
	struct datum value = argument_run(machine, node, 1), old;

	if (target->kind == NODE_MAP)
		return map_assign_run(machine, node, value);
	old = machine->variables[target->number];
	if (node->op)
		value = datum_number(operator_run(machine, node, old.number, value.number));
	if (node->truncates)
		value.number = number_extend(value.number, node->type.bits, node->type.is_signed);
	machine->variables[target->number] = value;
	return node->yields ? old : value;
}

/* Runs a loop's body once, and says whether the loop goes on. */
static bool body_run(struct machine *machine, const struct node *loop)
{
	enum flow flow;

	if (++machine->steps > STEP_LIMIT)
		machine_fail(machine, loop,
			     error_new("the loops of one event may take %d steps", STEP_LIMIT));
	if (machine->operations > OPERATION_LIMIT)
		machine_fail(machine, loop,
			     error_new("the loops of one event may take %d operations",
				       OPERATION_LIMIT));
	if (!(machine->steps & 0xffff) && interrupt_requested() && !machine->is_exiting)
		machine_fail(machine, loop, error_new("interrupted in this loop"));
	node_run(machine, child_last(loop));
	flow = machine->flow;
	machine->flow = flow == FLOW_RETURN ? flow : FLOW_NEXT;
	return (flow == FLOW_NEXT || flow == FLOW_CONTINUE) && walk_goes_on(machine, loop);
}

/* The body may change the map, so it goes over a copy. */
static void map_loop_run(struct machine *machine, const struct node *loop)
{
	auto_buffer struct buffer pairs = { 0 };
	const struct node *variable = child_of(loop, 0);

	machine->operations += child_of(loop, 1)->map->entries.bucket_count;
	map_pairs_add(child_of(loop, 1)->map, &variable->type, &pairs);
	for (struct cursor rest = datum_bytes(datum_keep(machine, pairs.data, pairs.length));
	     rest.left;) {
		machine->variables[variable->number] = datum_unpack(&rest, &variable->type);
		if (!body_run(machine, loop))
			break;
	}
}

static void range_loop_run(struct machine *machine, const struct node *loop)
{
	const struct node *variable = child_of(loop, 0);

	for (uint64_t at = number_run(machine, loop, 1), end = number_run(machine, loop, 2);
	     binary_apply(OP_LESS, variable->type.is_signed, at, end); at++) {
		machine->variables[variable->number] = datum_number(at);
		if (!body_run(machine, loop))
			break;
	}
}

/* Whoever takes a value may go through all of it. */
static struct datum datum_charge(struct machine *machine, struct datum datum)
{
	machine->operations += datum.length / BYTES_PER_OPERATION;
	return datum;
}

/* print(), clear() and zero() go through a whole map. */
static struct datum call_run(struct machine *machine, const struct node *node)
{
	const struct node *first = child_find(node, 0);

	if (node->type.kind == KIND_VOID && first && first->map && !first->children.count)
		machine->operations += first->map->entries.bucket_count;
	return node->builtin->run(machine, node);
}

struct datum node_run(struct machine *machine, const struct node *node)
{
	struct datum datum = { 0 };

	machine->operations++;
	if (node->is_cut && machine->walk == WALK_NONE)
		return walk_run(machine, node);
	switch (node->kind) {
	case NODE_NUMBER:
		return datum_number(node->number);
	case NODE_STRING:
		return datum_charge(machine, (struct datum){ 0, node->text, node->number, true });
	case NODE_VARIABLE:
		return datum_charge(machine,
				    datum_or_zero(machine, node, machine->variables[node->number]));
	case NODE_CELL:
		datum = machine->cells[node->cells.items[0]->index];
		return node->type.kind == KIND_STRING ? text_cut(machine, datum, node->type.size)
						      : datum;
	case NODE_LOAD:
		return load_run(machine, node);
	case NODE_MAP:
		return datum_or_zero(machine, node, map_read_run(machine, node));
	case NODE_CALL:
		return call_run(machine, node);
	case NODE_UNARY:
		return datum_number(
			unary_apply(node->op, &node->type, number_run(machine, node, 0)));
	case NODE_BINARY:
		return binary_run(machine, node);
	case NODE_CONDITIONAL:
		return node_run(machine, child_of(node, number_run(machine, node, 0) ? 1 : 2));
	case NODE_CAST:
		return cast_run(machine, node);
	case NODE_ELEMENT:
		return element_run(machine, node);
	case NODE_TUPLE:
		return tuple_run(machine, node);
	case NODE_ASSIGN:
	case NODE_LET:
		return assign_run(machine, node);
	case NODE_BLOCK:
		for (size_t i = 0; i < node->children.count && machine->flow == FLOW_NEXT; i++) {
			datum = node_run(machine, child_of(node, i));
			if (node->is_unrolled && !walk_goes_on(machine, node))
				break;
		}
		return datum;
	case NODE_WHILE:
		while (number_run(machine, node, 0) && body_run(machine, node))
			;
		return datum;
	case NODE_FOR_RANGE:
		range_loop_run(machine, node);
		return datum;
	case NODE_FOR_MAP:
		map_loop_run(machine, node);
		return datum;
	case NODE_BREAK:
	case NODE_CONTINUE:
		machine->flow = node->kind == NODE_BREAK ? FLOW_BREAK : FLOW_CONTINUE;
		return datum;
	default:
		assert(node->kind == NODE_RETURN);
		machine->flow = FLOW_RETURN;
		return datum;
	}
}

static void scratch_free(struct machine *machine)
{
	guard_arena(&machine->scratch);
	machine->scratch = NULL;
	machine->scratch_bytes = 0;
}

void statement_run(struct machine *machine, const struct node *node)
{
	if (!machine->error)
		node_run(machine, node);
	scratch_free(machine);
}

/* After exit(), only END runs. */
void hook_run(struct machine *machine, const struct hook *hook)
{
	machine->steps = machine->operations = 0;
	machine->provider = hook->provider;
	vector_each(action, &hook->actions) {
		if (machine->error || machine->is_over ||
		    (machine->is_exiting && hook->provider != PROVIDER_END))
			break;
		memset(machine->variables, 0, action->variable_count * sizeof(*machine->variables));
		machine->flow = FLOW_NEXT;
		if (!action->predicate || node_run(machine, action->predicate).number)
			node_run(machine, action->body);
		machine->flow = FLOW_NEXT;
		if (action->epilogue)
			node_run(machine, action->epilogue);
	}
	if (machine->order_count)
		orders_settle(machine);
	scratch_free(machine);
}
