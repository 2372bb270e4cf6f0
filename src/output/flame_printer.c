/* The consumer for -f folded and -f svg. */

#include "ftctl/event/counter.h"
#include "ftctl/output/flame.h"

struct flame_printer {
	struct printer printer;
	struct flame events, calls;
};

static struct error *flame_event(struct consumer *consumer, const struct event *event)
{
	struct flame *flame =
		&container_of(consumer, struct flame_printer, printer.consumer)->events;

	flame_text_add(flame, event->comm);
	flame_frames_add(flame, event->ustack);
	flame_frames_add(flame, event->kstack);
	if (!(event->ustack && event->ustack->count) && !(event->kstack && event->kstack->count))
		flame_text_add(flame, event->type->label);
	flame_weigh(flame, 1);
	consumer->shown++;
	return NULL;
}

static void flame_call(struct printer *printer, const struct call *call)
{
	struct flame *flame = &container_of(printer, struct flame_printer, printer)->calls;
	auto_buffer struct buffer name = { 0 };

	if (call->stage == CALL_OPENS)
		return;
	flame_text_add(flame, call->event.comm);
	for (size_t i = 0; i <= call->depth; i++) {
		name.length = 0;
		symbol_add(&name, printer->kallsyms, call->path[i].function, SYMBOL_NAME);
		flame_frame_add(flame, name.data, name.length);
	}
	flame_weigh(flame, call->duration - MIN(call_own(call)->inner_ns, call->duration));
}

/* Times and counts do not add up, so a graph is drawn alone. */
static struct error *flame_finish(struct consumer *consumer, struct losses *losses)
{
	struct flame_printer *self = container_of(consumer, struct flame_printer, printer.consumer);

	flame_print(self->calls.weights.count ? &self->calls : &self->events, self->printer.format,
		    losses_are_none(losses) ? NULL : INEXACT_REMARK, &self->printer.sink->buffer);
	return sink_flush(self->printer.sink);
}

struct printer *flame_printer_new(struct arena *arena)
{
	struct flame_printer *self = arena_make(arena, struct flame_printer);

	self->printer.arena = arena;
	self->printer.call = flame_call;
	flame_start(arena, &self->events, "events");
	flame_start(arena, &self->calls, "ns");
	counter_start(&self->printer.consumer);
	self->printer.consumer.event = flame_event;
	self->printer.consumer.finish = flame_finish;
	return &self->printer;
}
