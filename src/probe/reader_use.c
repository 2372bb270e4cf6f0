/*
 * Leaves to the reader what would take an eprobe in the kernel. `ftctl count kmem:kmalloc --by
 * call_site:symbol` records the tracepoint as it is, and the reader takes that field for an
 * address.
 */
#include "ftctl/base/text.h"
#include "ftctl/event/value.h"
#include "ftctl/probe/probe.h"

bool probe_tests_comm(const struct probe *probe)
{
	return vector_any(condition, &probe->conditions,
			  !condition->field && text_equal(condition->node->field_name, "COMM"));
}

struct event_field *own_field_cast(const struct probe *probe, const struct reading *reading)
{
	const char *name = text_after(reading->fetch.text, "$");
	const struct event_field *own = NULL;
	struct event_field *cast;

	if (name && probe->target->type)
		own = event_field_find(probe->target->type, name);
	if (!own || own->kind >= VALUE_FLOAT || own->is_array || own->fetched ||
	    reading->is_bitfield)
		return NULL;
	if (reading->form != FORM_NUMBER && !text_equal(reading->kernel_type ?: "", "symbol"))
		return NULL;
	cast = arena_copy(probe->context->arena, own, sizeof(*own));
	cast->kind = reading->form == FORM_NUMBER ? mark_value_kind(reading->kind) : VALUE_SYMBOL;
	cast->bits = reading->bits ?: own->bits;
	cast->notation = reading->notation;
	return cast;
}

void probe_leave_to_reader(struct probe *probe)
{
	/* The reader knows only a task's latest name. */
	probe->reader_orders = !probe_tests_comm(probe);
	vector_each(condition, &probe->conditions)
		if (condition->field && !condition->field->plain)
			return;
	vector_each(field, &probe->fields)
		if (!(*field)->plain)
			(*field)->plain = own_field_cast(probe, (*field)->readings);
}
