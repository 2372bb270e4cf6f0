/*
 * When output is written, and when print(), clear() and zero() act on a map.
 *
 * bpftrace does those three in user space, once the probe is over. The new dialect copies that:
 * they wait for the end of the hook, and keep their place in the output.
 *
 * 	@a = 1; print(@a); print("x"); @a = 2		@a: 2
 * 							x
 */
#include "show.h"

#include "ftctl/base/escape.h"
#include "ftctl/base/text.h"

/* No more output than this waits for a map. */
#define WAITING_BYTES_MAX (16 << 20)

static void order_run(struct machine *machine, const struct map_order *order)
{
	if (order->kind == ORDER_PRINT)
		map_print(machine, order->map, order->top, order->divisor);
	else if (order->kind == ORDER_CLEAR)
		machine->map_bytes -= map_clear(order->map);
	else
		map_zero(order->map);
}

static void output_write(struct machine *machine)
{
	struct sink *sink = machine->printer->sink;
	bool flushes = machine->script->request->flushes_at_once;
	struct error *error = flushes ? sink_flush(sink) : sink_offer(sink);

	if (error)
		machine_fail(machine, NULL, error);
}

void orders_settle(struct machine *machine)
{
	struct buffer *out = &machine->printer->sink->buffer;
	size_t start = machine->orders[0].position, end = out->length;
	auto_buffer struct buffer rest = { 0 };

	if (!machine->order_count)
		return;
	buffer_add(&rest, end > start ? out->data + start : "", end - start);
	out->length = start;
	for (size_t i = 0; i < machine->order_count; i++) {
		const struct map_order *order = &machine->orders[i];
		size_t next = i + 1 < machine->order_count ? order[1].position : end;

		order_run(machine, order);
		buffer_add(out, rest.data + (order->position - start), next - order->position);
		output_write(machine);
	}
	machine->order_count = 0;
}

void order_give(struct machine *machine, struct map_order order)
{
	order.position = machine->printer->sink->buffer.length;
	machine->orders[machine->order_count++] = order;
	if (!script_is_new(machine->script) || machine->order_count == WAITING_ORDERS_MAX)
		orders_settle(machine);
}

void output_end(struct machine *machine)
{
	if (!machine->order_count)
		output_write(machine);
	else if (machine->printer->sink->buffer.length > WAITING_BYTES_MAX)
		orders_settle(machine);
}

/* An operator's place is its sign, and bpftrace gives that of its first operand. */
static const char *start_find(const struct node *node)
{
	while (node->kind == NODE_BINARY || node->kind == NODE_ASSIGN)
		node = child_of(node, 0);
	return node->at;
}

bool problem_print(struct machine *machine, const struct node *node, const char *type,
		   const char *message, const char *more)
{
	struct buffer *out = &machine->printer->sink->buffer;
	struct source_place place;

	if (!script_is_new(machine->script) || !machine_prints_json(machine))
		return false;
	place = source_place_find(&machine->script->program.source, start_find(node));
	if (text_equal(place.name, "-e") || text_equal(place.name, "-"))
		place.name = "stdin";
	buffer_printf(out, "{\"type\": \"%s\", \"msg\": ", type);
	escape_json_text(out, message);
	buffer_printf(out, "%s, \"filename\": ", more);
	escape_json_text(out, place.name);
	buffer_printf(out, ", \"line\": %zu, \"col\": %zu}\n", place.line, place.column);
	output_end(machine);
	return true;
}
