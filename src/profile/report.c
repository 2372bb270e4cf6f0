#include "report.h"

#include "ftctl/base/escape.h"
#include "ftctl/base/text.h"
#include "ftctl/output/flame.h"
#include "ftctl/output/table.h"
#include "functions.h"

/* Without --top, the table has the functions with at least this much of the total. */
#define SHOWN_PERCENT_MIN 1
#define WAKERS_SHOWN 10

static const struct {
	const char *json, *heading, *frame;
} states[STATE_COUNT] = {
	[STATE_RUNNING] = { "running", "RUNNING" },
	[STATE_SLEEPING] = { "sleeping", "SLEEPING", "[sleeping]" },
	[STATE_RUNNABLE] = { "runnable", "FOR A CPU", "[waiting for a CPU]" },
};

const char *profile_headline(struct arena *arena, const struct profile_result *result)
{
	const uint64_t *amounts = result->weights->amounts;
	string_list parts = { 0 };

	if (!result->request->off_cpu)
		strings_printf(arena, &parts, "%" PRIu64 " sample%s at %" PRIu64 " Hz",
			       result->samples, text_plural(result->samples), result->rate);
	if (profile_has_waits(result->request))
		strings_printf(arena, &parts,
			       "%" PRIu64 " wait%s: %s sleeping, %s waiting for a CPU",
			       result->waits, text_plural(result->waits),
			       duration_text(arena, amounts[STATE_SLEEPING]),
			       duration_text(arena, amounts[STATE_RUNNABLE]));
	return text_join(arena, &parts, ", and ");
}

static uint64_t whole_of(const struct profile_result *result)
{
	const uint64_t *amounts = result->weights->amounts;

	return amounts[STATE_RUNNING] + amounts[STATE_SLEEPING] + amounts[STATE_RUNNABLE];
}

static const char *unit_of(const struct profile_result *result)
{
	return profile_has_waits(result->request) ? "ns" : "samples";
}

static const char *waker_title(struct arena *arena, const struct position *waker)
{
	return arena_printf(arena, "[woken by %s]", waker->comm ?: "an interrupt");
}

static void flame_make(struct arena *arena, const pointer_list *weights, struct flame *flame)
{
	vector_each(entry, weights) {
		const struct weight *weight = *entry;

		flame_text_add(flame, weight->position->comm);
		flame_frames_add(flame, &weight->position->user);
		flame_frames_add(flame, &weight->position->kernel);
		if (states[weight->state].frame)
			flame_text_add(flame, states[weight->state].frame);
		if (weight->waker) {
			flame_text_add(flame, waker_title(arena, weight->waker));
			flame_frames_add(flame, &weight->waker->user);
			flame_frames_add(flame, &weight->waker->kernel);
		}
		flame_weigh(flame, weight->amount);
	}
}

static void position_stacks_add(struct buffer *out, enum output_format format,
				const struct position *position)
{
	event_stacks_add(out, format,
			 &(struct event){ .kstack = &position->kernel, .ustack = &position->user });
}

static void json_weight_add(struct buffer *out, const struct profile_result *result,
			    const struct weight *weight)
{
	json_object_start(out, "type", "stack");
	json_text_add(out, "comm", weight->position->comm);
	json_text_add(out, "state", states[weight->state].json);
	buffer_printf(out, ",\"%s\":%" PRIu64, weight->state == STATE_RUNNING ? "samples" : "waits",
		      weight->count);
	if (profile_has_waits(result->request))
		buffer_printf(out, ",\"ns\":%" PRIu64, weight->amount);
	position_stacks_add(out, FORMAT_JSON, weight->position);
	if (weight->waker) {
		json_key_add(out, "waker");
		buffer_printf(out, "{\"interrupt\":%s", weight->waker->comm ? "false" : "true");
		json_text_add(out, "comm", weight->waker->comm);
		position_stacks_add(out, FORMAT_JSON, weight->waker);
		buffer_add_char(out, '}');
	}
	buffer_add_text(out, "}\n");
}

static void json_print(const struct profile_result *result, const pointer_list *weights,
		       const pointer_list *functions, struct buffer *out)
{
	for (size_t i = 0; i < MIN(functions->count, result->request->top ?: SIZE_MAX); i++) {
		const struct function_share *share = functions->items[i];

		json_object_start(out, "type", "function");
		json_text_add(out, "func", share->name);
		buffer_printf(out,
			      ",\"kernel\":%s,\"inlined\":%s,\"own\":%" PRIu64 ",\"total\":%" PRIu64
			      "}\n",
			      share->is_kernel ? "true" : "false",
			      share->is_inlined ? "true" : "false", share->own, share->total);
	}
	vector_each(weight, weights)
		json_weight_add(out, result, *weight);
	buffer_printf(out,
		      "{\"type\":\"summary\",\"events\":%" PRIu64
		      ",\"unit\":\"%s\",\"total\":%" PRIu64,
		      result->samples + result->waits, unit_of(result), whole_of(result));
	if (!result->request->off_cpu)
		buffer_printf(out, ",\"samples\":%" PRIu64 ",\"rate\":%" PRIu64, result->samples,
			      result->rate);
	if (profile_has_waits(result->request))
		buffer_printf(out, ",\"waits\":%" PRIu64, result->waits);
	losses_json_add(out, result->losses);
	buffer_add_text(out, "}\n");
}

static bool state_has_column(const struct profile_result *result, enum task_state state)
{
	return state == STATE_RUNNING ? result->request->wall : profile_has_waits(result->request);
}

static string_list heading_make(struct arena *arena, const struct profile_result *result)
{
	string_list cells = strings_of(arena, "OWN", "TOTAL");

	for (int state = 0; state < STATE_COUNT; state++)
		if (state_has_column(result, state))
			vector_push(arena, &cells, states[state].heading);
	vector_push(arena, &cells, "FUNCTION");
	return cells;
}

static string_list row_make(struct arena *arena, const struct profile_result *result,
			    const struct function_share *share)
{
	double percent = 100.0 / (double)whole_of(result);
	string_list cells = { 0 };

	strings_printf(arena, &cells, "%.1f%%", (double)share->own * percent);
	strings_printf(arena, &cells, "%.1f%%", (double)share->total * percent);
	for (int state = 0; state < STATE_COUNT; state++)
		if (state_has_column(result, state))
			vector_push(arena, &cells,
				    share->totals[state]
					    ? duration_text(arena, share->totals[state])
					    : "-");
	strings_printf(arena, &cells, "%s%s%s", share->name, share->is_kernel ? " [kernel]" : "",
		       share->is_inlined ? " [inlined]" : "");
	return cells;
}

static void table_add(struct arena *arena, const struct profile_result *result,
		      const pointer_list *functions, struct buffer *out)
{
	string_list heading = heading_make(arena, result);
	struct table table = { arena, heading.count, heading.count - 1, true };
	uint64_t top = result->request->top;
	uint64_t least = top ? 0 : howmany(whole_of(result) * SHOWN_PERCENT_MIN, 100);
	size_t shown = 0;

	table_row_add(&table, heading.items);
	vector_each(entry, functions) {
		const struct function_share *share = *entry;

		if (share->total < least || (top && shown == top))
			continue;
		table_row_add(&table, row_make(arena, result, share).items);
		shown++;
	}
	if (shown)
		table_print(&table, out);
	if (shown < functions->count)
		buffer_printf(out, "%zu more function%s: see --top\n", functions->count - shown,
			      text_plural(functions->count - shown));
}

static void wakers_add(struct arena *arena, const pointer_list *weights, struct buffer *out)
{
	size_t count = 0;

	vector_each(entry, weights) {
		const struct weight *weight = *entry;

		if (!weight->waker || ++count > WAKERS_SHOWN)
			continue;
		buffer_add_char(out, '\n');
		escape_terminal_text(out, weight->position->comm);
		buffer_printf(out, " slept %s in %" PRIu64 " wait%s\n",
			      duration_text(arena, weight->amount), weight->count,
			      text_plural(weight->count));
		position_stacks_add(out, FORMAT_TEXT, weight->position);
		escape_terminal_text(out, waker_title(arena, weight->waker));
		buffer_add_char(out, '\n');
		position_stacks_add(out, FORMAT_TEXT, weight->waker);
	}
	if (count > WAKERS_SHOWN)
		buffer_printf(out, "\n%zu more with their wakers: see -f folded\n",
			      count - WAKERS_SHOWN);
}

void profile_print(const struct profile_result *result, enum output_format format,
		   struct buffer *out)
{
	auto_arena struct arena *arena = arena_new();
	pointer_list weights = weights_sorted(result->weights, arena), functions;
	const char *headline = profile_headline(arena, result);

	if (format_is_flame(format)) {
		struct flame *flame = arena_make(arena, struct flame);

		flame_start(arena, flame, unit_of(result));
		flame_make(arena, &weights, flame);
		flame_print(flame, format,
			    losses_are_none(result->losses) ? headline : INEXACT_REMARK, out);
		return;
	}
	functions = functions_sum(arena, &weights);
	if (format == FORMAT_JSON) {
		json_print(result, &weights, &functions, out);
		return;
	}
	buffer_printf(out, "%s\n", headline);
	table_add(arena, result, &functions, out);
	wakers_add(arena, &weights, out);
}
