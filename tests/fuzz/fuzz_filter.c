/* A filter: parsed, tried on an event, and printed. What is printed must parse and decide alike. */
#include "ftctl/event/filter.h"
#include "harness.h"

static bool is_bound(const struct filter *node)
{
	return !node ||
	       (node->kind == FILTER_COMPARE ? *node->field_name
					     : is_bound(node->left) && is_bound(node->right));
}

struct error *fuzz_one(struct arena *arena, const char *data, size_t size)
{
	static const char record[64] = "\0\0\0\0\1\0\0\0make\0\0\0\0\0\0\0\0\0\0\0\0\7\0\0\0\x78";
	struct event event = { .comm = "make", .data = record, sizeof(record) };
	struct filter *filter, *again;
	const char *text;

	TRY(filter_parse(arena, data, 0, &filter));
	TRY(catalog_type(fuzz_context(arena)->catalog,
			 (struct event_name){ "sched", "sched_switch" }, NULL, &event.type));
	filter = filter_bind(arena, filter, event.type, &(struct map){ 0 });
	text = filter_text(arena, filter);
	if (!is_bound(filter))
		return NULL;
	assert(!filter_text_parse(arena, text, &again));
	again = filter_bind(arena, again, event.type, &(struct map){ 0 });
	assert(filter_accepts(again, &event) == filter_accepts(filter, &event));
	return NULL;
}
