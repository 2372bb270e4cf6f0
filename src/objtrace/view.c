/* The three ways to show objects: every step, only the changes, or each object's whole path. */

#include "follower.h"
#include "ftctl/base/escape.h"
#include "ftctl/base/text.h"

/* A path that grows past this is printed in parts, so that memory stays flat. */
#define PATH_BYTES_MAX (1 << 20)

static bool is_json(const struct view *view)
{
	return view->printer->format == FORMAT_JSON;
}

static void value_add(const struct view *view, struct buffer *out, const struct event_field *field,
		      const struct event *event)
{
	struct value value = field_value(field, event);
	size_t count;

	if (is_json(view)) {
		json_field_add(out, view->printer->kallsyms, field, event);
	} else if (value.kind > VALUE_UNSIGNED || field->storage == STORAGE_TASK ||
		   value.notation.kind >= NOTATION_ERRNO || field_is_list(field, event, &count)) {
		text_field_add(out, view->printer->kallsyms, field, event);
	} else {
		if (value.kind == VALUE_SIGNED && (int64_t)value.number < 0) {
			buffer_add_char(out, '-');
			value.number = -value.number;
		}
		value.kind = VALUE_HEX;
		text_value_add(out, view->printer->kallsyms, &value);
	}
}

/* The line's own words are told from a field of that name as in JSON. */
static void label_add(const struct view *view, struct buffer *out, const struct event_field *field)
{
	const char *label =
		view->names_values || field->storage == STORAGE_TASK ? field->label : "value";

	buffer_add_char(out, ' ');
	buffer_add_if(out, text_equal(label, "id") || text_equal(label, "object"), "fields.");
	escape_terminal_text(out, label);
	buffer_add_char(out, ':');
}

static void values_add(const struct view *view, struct buffer *out, const struct object_step *step)
{
	if (is_json(view)) {
		json_fields_add(out, view->printer->kallsyms, &step->fields, step->event);
		return;
	}
	vector_each(field, &step->fields) {
		label_add(view, out, *field);
		value_add(view, out, *field, step->event);
	}
}

static void call_add(const struct view *view, struct buffer *out, const struct object_step *step)
{
	if (!is_json(view)) {
		escape_terminal_text(out, step->function);
		buffer_add_text(out, step->caller ? " <-" : "");
		escape_terminal_text(out, step->caller ?: "");
		return;
	}
	json_key_add(out, "func");
	escape_json_text(out, step->function);
	json_key_add(out, "caller");
	if (step->caller)
		escape_json_text(out, step->caller);
	else
		buffer_add_text(out, "null");
}

static void object_add(const struct view *view, struct buffer *out, const struct life *life)
{
	if (is_json(view)) {
		json_key_add(out, "object");
		json_address_add(out, life->address);
		json_key_add(out, "id");
		buffer_add_unsigned(out, life->id);
	} else {
		buffer_add_text(out, "object:");
		buffer_add_hex(out, life->address);
	}
}

/* In text, the later objects at an address are told from the first by their number. */
static void line_end(struct view *view, struct buffer *out, const struct object_step *step,
		     bool is_end)
{
	const struct life *life = step->life;

	if (is_json(view)) {
		event_stacks_add(out, FORMAT_JSON, step->event);
		buffer_add_text(out, is_end ? ",\"end\":true}\n" : "}\n");
	} else {
		if (life->generation > 1 || life->next)
			buffer_printf(out, " id:%" PRIu64, life->id);
		buffer_add_text(out, is_end ? " (end)\n" : "\n");
		event_stacks_add(out, FORMAT_TEXT, step->event);
	}
	view->printer->consumer.shown++;
}

static void head_add(const struct view *view, struct buffer *out, const char *type,
		     const struct object_step *step)
{
	if (is_json(view))
		json_head_add(out, &view->printer->heads, type, step->event);
	else
		text_head_add(out, &view->printer->heads, step->event);
}

static void step_show(struct view *view, const struct object_step *step)
{
	struct buffer *out = &view->printer->sink->buffer;

	head_add(view, out, "object", step);
	call_add(view, out, step);
	buffer_add(out, " ", !is_json(view));
	object_add(view, out, step->life);
	values_add(view, out, step);
	line_end(view, out, step, step->is_end);
}

/* The line's head is only the step that noticed a change. Any task may have made it, since this
 * one. */
static void earlier_step_add(const struct view *view, struct buffer *out, const struct life *life)
{
	uint64_t microseconds = (life->last_ts + 500) / 1000;

	if (is_json(view)) {
		buffer_printf(out, ",\"after_ts\":%" PRIu64 ",\"after_cpu\":%d,\"after_tid\":%d",
			      life->last_ts, life->last_task.cpu, life->last_task.tid);
		json_text_add(out, "after_comm", life->last_task.comm);
		return;
	}
	buffer_add_text(out, "noticed a change, by any task, since the step of ");
	escape_terminal_text(out, life->last_task.comm);
	buffer_printf(out, "-%d at %" PRIu64 ".%06" PRIu64 ": ", life->last_task.tid,
		      microseconds / 1000000, microseconds % 1000000);
}

static void change_show(struct view *view, const struct object_step *step,
			const struct event_field *field, const char *old, const char *new)
{
	struct buffer *out = &view->printer->sink->buffer;

	head_add(view, out, "change", step);
	if (!is_json(view))
		earlier_step_add(view, out, step->life);
	object_add(view, out, step->life);
	if (is_json(view)) {
		json_key_add(out, "field");
		escape_json_text(out, field->label);
		buffer_printf(out, ",\"old\":%s,\"new\":%s,\"after\":", old, new);
		escape_json_text(out, step->life->last_function);
		call_add(view, out, step);
		earlier_step_add(view, out, step->life);
	} else {
		label_add(view, out, field);
		buffer_printf(out, "%s -> %s between ", old, new);
		escape_terminal_text(out, step->life->last_function);
		buffer_add_text(out, " and ");
		escape_terminal_text(out, step->function);
	}
	line_end(view, out, step, false);
}

/* The life's memory holds the latest values as they are shown, each with a NUL after it. */
static void changes_show(struct view *view, const struct object_step *step)
{
	struct buffer *memory = &step->life->memory, values = { 0 };
	const char *old = memory->data;

	vector_each(field, &step->fields) {
		size_t start = values.length;

		value_add(view, &values, *field, step->event);
		buffer_add_char(&values, '\0');
		if (old && !text_equal(old, values.data + start))
			change_show(view, step, *field, old, values.data + start);
		old = old ? old + strlen(old) + 1 : NULL;
	}
	buffer_release(memory);
	*memory = values;
	step->life->last_task.tid = step->event->tid;
	step->life->last_task.cpu = step->event->cpu;
	strncpy(step->life->last_task.comm, step->event->comm, COMM_LENGTH_MAX);
}

static const char *path_state(const struct life *life, bool goes_on)
{
	if (goes_on)
		return "to be continued";
	return life->has_ended ? "ended" : "no end seen";
}

static void path_print(struct view *view, struct life *life, uint64_t last_ts, bool goes_on)
{
	struct buffer *out = &view->printer->sink->buffer;
	uint64_t duration = last_ts - life->first_ts;

	if (is_json(view)) {
		buffer_printf(out, "{\"type\":\"path\",\"ts\":%" PRIu64 ",\"duration\":%" PRIu64,
			      life->first_ts, duration);
		object_add(view, out, life);
		buffer_printf(out, ",\"ended\":%s%s,\"steps\":[",
			      life->has_ended ? "true" : "false",
			      goes_on ? ",\"continues\":true" : "");
	} else {
		object_add(view, out, life);
		buffer_printf(out, " id:%" PRIu64 ": %" PRIu64 " step%s in %.3f us, %s\n", life->id,
			      life->step_count + goes_on, text_plural(life->step_count + goes_on),
			      (double)duration / 1000, path_state(life, goes_on));
	}
	buffer_add(out, life->memory.data, life->memory.length);
	buffer_add_text(out, is_json(view) ? "]}\n" : "\n");
	life->memory.length = 0;
	view->printer->consumer.shown++;
}

static void path_extend(struct view *view, const struct object_step *step)
{
	struct buffer *out = &step->life->memory;
	const struct event *event = step->event;
	uint64_t delta = event->ts > step->life->last_ts ? event->ts - step->life->last_ts : 0;

	if (is_json(view)) {
		buffer_add(out, ",", out->length > 0);
		json_head_add(out, &view->printer->heads, "step", event);
		buffer_printf(out, ",\"delta\":%" PRIu64, delta);
	} else {
		buffer_printf(out, "  %+12.3f us  ", (double)delta / 1000);
		escape_terminal_text(out, event->comm);
		buffer_printf(out, "-%d [%03d]  ", event->tid, event->cpu);
	}
	call_add(view, out, step);
	values_add(view, out, step);
	buffer_add_if(out, !is_json(view), "\n");
	event_stacks_add(out, view->printer->format, event);
	buffer_add_if(out, is_json(view), "}");
	if (out->length > PATH_BYTES_MAX && !step->is_end)
		path_print(view, step->life, event->ts, true);
}

static void path_close(struct view *view, struct life *life)
{
	path_print(view, life, life->last_ts, false);
}

void view_start(struct view *view, enum objtrace_view kind)
{
	static const typeof(view->step) steps[] = {
		[VIEW_STEPS] = step_show, [VIEW_CHANGES] = changes_show, [VIEW_PATHS] = path_extend
	};

	view->step = steps[kind];
	view->close = kind == VIEW_PATHS ? path_close : NULL;
}
