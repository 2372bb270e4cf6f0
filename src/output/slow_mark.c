#include "ftctl/output/slow_mark.h"

#include "ftctl/base/colour.h"
#include "ftctl/base/escape.h"
#include "ftctl/base/number.h"
#include "ftctl/base/text.h"
#include "ftctl/event/stage.h"
#include "ftctl/tracefile/dat.h"

/* "START END TID CPU HAS_START LABEL" */
#define NOTE_CALL "slow-call"
#define NOTE_COMM "slow-comm"

struct marker {
	struct stage stage;
	struct printer *printer;
	struct slow_call call;
	bool has_begun, has_ended;
};

void slow_call_note(struct buffer *notes, const struct slow_call *call)
{
	auto_buffer struct buffer value = { 0 };

	buffer_printf(&value, "%" PRIu64 " %" PRIu64 " %d %d %d %s", call->start, call->end,
		      call->tid, call->cpu, !call->lacks_start, call->label);
	dat_notes_add(notes, NOTE_CALL, buffer_text(&value));
	dat_notes_add(notes, NOTE_COMM, call->comm);
}

static bool call_read(struct arena *arena, struct cursor notes, struct slow_call *call)
{
	string_list calls = dat_notes_find(arena, notes, NOTE_CALL);
	string_list comms = dat_notes_find(arena, notes, NOTE_COMM);
	char *at;

	if (!calls.count || !comms.count)
		return false;
	call->start = strtoull(*calls.items, &at, 10);
	call->end = strtoull(at, &at, 10);
	call->tid = (int)strtol(at, &at, 10);
	call->cpu = (int)(strtoul(at, &at, 10) % CPU_LIMIT);
	call->lacks_start = !strtol(at, &at, 10);
	call->label = text_skip_blanks(at);
	strncpy(call->comm, *comms.items, COMM_LENGTH_MAX);
	return call->start <= call->end;
}

static void json_mark_add(struct printer *printer, const struct slow_call *call)
{
	struct buffer *out = &printer->sink->buffer;
	struct event_type type = { 0 };

	json_head_add(
		out, &printer->heads, "slow",
		&(struct event){ call->end, call->cpu, call->tid, .comm = call->comm, &type });
	json_text_add(out, "event", call->label);
	buffer_printf(out, ",\"duration\":%" PRIu64 ",\"fields\":{}%s}\n", call->end - call->start,
		      call->lacks_start ? ",\"partial\":true" : "");
}

static void line_mark(struct printer *printer, const struct slow_call *call, bool is_end)
{
	struct buffer *out = &printer->sink->buffer;
	uint64_t ns = call->end - call->start;

	if (printer->format == FORMAT_JSON) {
		if (is_end)
			json_mark_add(printer, call);
		return;
	}
	buffer_printf(out, "%s--- the slow call %s: ", colour_start(COLOUR_LOSS),
		      is_end ? "ends" : "begins");
	escape_terminal_text(out, call->label);
	buffer_add_text(out, " in ");
	escape_terminal_text(out, call->comm);
	buffer_printf(out, "-%d, %" PRIu64 ".%06" PRIu64 " ms%s%s\n", call->tid, ns / NS_PER_MS,
		      ns % NS_PER_MS,
		      call->lacks_start && !is_end ? "; its start is not in this file" : "",
		      colour_end(COLOUR_LOSS));
}

/* The marks go before the call's start and after its end, at which `ts` is the time of an event. */
static void marks_add(struct marker *marker, uint64_t ts)
{
	if (consumer_is_done(&marker->stage.consumer))
		return;
	if (!marker->has_begun && ts >= marker->call.start) {
		marker->has_begun = true;
		marker->printer->mark(marker->printer, &marker->call, false);
	}
	if (!marker->has_ended && ts > marker->call.end) {
		marker->has_ended = true;
		marker->printer->mark(marker->printer, &marker->call, true);
	}
}

static struct error *marker_event(struct consumer *consumer, const struct event *event)
{
	marks_add(container_of(consumer, struct marker, stage.consumer), event->ts);
	return stage_event(consumer, event);
}

static struct error *marker_finish(struct consumer *consumer, struct losses *losses)
{
	marks_add(container_of(consumer, struct marker, stage.consumer), UINT64_MAX);
	return stage_finish(consumer, losses);
}

void slow_mark_join(struct printer *printer, struct cursor notes, const struct selection *selection,
		    struct consumer **consumer)
{
	struct marker *marker = arena_init(printer->arena, struct marker, .printer = printer);

	if (printer->consumer.event == printer_event)
		printer->mark = line_mark;
	if (!printer->mark || !call_read(printer->arena, notes, &marker->call))
		return;
	if (marker->call.end < selection->times.from ||
	    (selection->times.until && marker->call.start > selection->times.until))
		return;
	stage_start(&marker->stage, *consumer);
	*consumer = &marker->stage.consumer;
	(*consumer)->event = marker_event;
	(*consumer)->finish = marker_finish;
}
