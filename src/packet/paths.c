/* For --summary: counts the packets that went the same way. A path's key is its own output. */
#include "ftctl/base/colour.h"
#include "ftctl/base/escape.h"
#include "ftctl/base/text.h"
#include "view.h"

struct path {
	uint64_t count;
	uint64_t first_id;
};

static bool is_json(const struct packet_view *view)
{
	return view->printer->format == FORMAT_JSON;
}

static void part_add(const struct packet_view *view, struct buffer *out, const char *key,
		     const char *name)
{
	if (!*name)
		return;
	if (is_json(view)) {
		json_text_add(out, key, name);
		return;
	}
	buffer_printf(out, " %s:", key);
	escape_terminal_text(out, name);
}

static void path_step(struct packet_view *view, const struct packet_step *step)
{
	struct buffer *out = &step->packet->steps;

	if (is_json(view)) {
		buffer_add_if(out, out->length, ",");
		json_object_start(out, "func", step->function);
	} else {
		buffer_add_text(out, "    ");
		escape_terminal_text(out, step->function);
	}
	if (step->copy)
		buffer_printf(out, is_json(view) ? ",\"copy\":%u" : " copy:%u", step->copy);
	if (is_json(view) || !step->before ||
	    !text_equal(step->before->device, step->state->device))
		part_add(view, out, "dev", step->state->device);
	if (step->netfilter) {
		part_add(view, out, "hook", step->netfilter->hook);
		part_add(view, out, "table", step->netfilter->table);
		part_add(view, out, "chain", step->netfilter->chain);
		part_add(view, out, "jump", step->netfilter->jump);
	}
	buffer_add_char(out, is_json(view) ? '}' : '\n');
}

/* The heading tells of it. */
static void path_gap(struct packet_view *view, struct packet *packet)
{
}

static void path_count(struct packet_view *view, const struct packet *packet)
{
	auto_buffer struct buffer key = { 0 };
	struct path *path;

	if (is_json(view)) {
		json_text_add(&key, "drop", packet->drop_reason);
		buffer_printf(&key, ",\"ended\":%s,\"gap\":%s,\"steps\":[",
			      packet->outcome == OUTCOME_OPEN ? "false" : "true",
			      packet->has_gap ? "true" : "false");
	} else {
		outcome_text_add(&key, packet);
		buffer_printf(&key, "%s\n", colour_end(COLOUR_HEADING));
	}
	if (packet->steps.length)
		buffer_add(&key, packet->steps.data, packet->steps.length);
	buffer_add_if(&key, is_json(view), "]}\n");
	path = dict_add(&view->paths, key.data, key.length);
	if (!path->count++)
		path->first_id = packet->id;
}

static int path_compare(const void *left, const void *right)
{
	const struct path *a = *(void *const *)left, *b = *(void *const *)right;

	return THREE_WAY(b->count, a->count) ?: THREE_WAY(a->first_id, b->first_id);
}

static void paths_print(struct packet_view *view)
{
	pointer_list paths = dict_values(&view->paths, view->printer->arena);
	struct buffer *out = &view->printer->sink->buffer;

	vector_sort(&paths, path_compare);
	vector_each(each, &paths) {
		const struct path *path = *each;
		struct cursor key = dict_key(path);

		if (is_json(view))
			buffer_printf(out, "{\"type\":\"packet_path\",\"count\":%" PRIu64,
				      path->count);
		else
			buffer_printf(out, "%s%" PRIu64 " packet%s, ", colour_start(COLOUR_HEADING),
				      path->count, text_plural(path->count));
		buffer_add(out, key.at, key.left);
	}
}

void packet_paths_start(struct packet_view *view)
{
	view->step = path_step;
	view->gap = path_gap;
	view->print = path_count;
	view->finish = paths_print;
	view->groups = view->needs_whole = true;
	view->paths.value_size = sizeof(struct path);
	dict_defer(view->printer->arena, &view->paths);
}
