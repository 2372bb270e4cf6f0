#include "ftctl/request/sum.h"

#include "ftctl/kernel/hist_file.h"
#include "ftctl/plan/counters.h"

/* Several of the kernel's rows can read alike. They are one here. */
struct known_row {
	struct hist_row now;
	uint64_t count, total; /* at the reading before */
};

const char *sum_keys_limit(const sum_key_list *keys)
{
	size_t texts = 0;

	vector_each(key, keys)
		texts += key->is_text;
	if (keys->count > HIST_KEY_LIMIT)
		return "the kernel's tables take three keys, a histogram's bucket included";
	return texts > 1 ? "the kernel's tables take one string" : NULL;
}

static const char *text_key_find(const sum_key_list *keys)
{
	vector_each(key, keys)
		if (key->is_text)
			return key->expression;
	return NULL;
}

bool sum_divert(struct plan *plan, struct event_use *use, const sum_key_list *keys,
		const char *also)
{
	const char *text = text_key_find(keys), *diverted = also;
	struct arena *arena = plan->arena;
	struct event_use recorded = *use;

	if (text)
		diverted = filters_either(
			arena, also,
			arena_printf(arena, "%s ~ \"*}*\" || %s ~ \"*  *\" || %s ~ \"* \"", text,
				     text, text));
	if (!diverted)
		return false;
	recorded.filter = filters_both(arena, use->filter, diverted);
	plan_record(plan, recorded);
	use->filter = filter_without(arena, use->filter, diverted);
	return true;
}

bool sum_diverts(struct value key)
{
	if (key.kind != VALUE_TEXT || !key.length)
		return false;
	return memchr(key.text, '}', key.length) || memmem(key.text, key.length, "  ", 2) ||
	       key.text[key.length - 1] == ' ';
}

struct sum *sum_plan(struct plan *plan, struct event_use use, sum_key_list keys, const char *value,
		     uint64_t rows)
{
	struct arena *arena = plan->arena;
	struct sum *sum = arena_make(arena, struct sum);
	struct hist hist = { .size = rows };

	assert(!sum_keys_limit(&keys));
	vector_each(key, &keys)
		if (!key->is_text)
			vector_push(arena, &hist.keys, key->expression);
	/* The string comes last, where its end is certain. */
	if (text_key_find(&keys))
		vector_push(arena, &hist.keys, text_key_find(&keys));
	/* A hist needs a key, and with this one the CPUs share no row. */
	if (!keys.count)
		hist = (struct hist){ strings_of(arena, "common_cpu"),
				      .size = hist_size_per_cpu(1) };
	if (value)
		vector_push(arena, &hist.sums, value);
	*sum = (struct sum){ plan_hist(plan, use, hist), keys, { sizeof(struct known_row) } };
	dict_defer(arena, &sum->rows);
	return sum;
}

static struct error *table_parse(struct sum *sum, const char *text)
{
	bool has_text = text_key_find(&sum->keys) != NULL;
	struct hist_layout layout = { sum->keys.count - has_text, has_text,
				      sum->hist->hist.sums.count > 0 };

	for (const char *at = text; (at = hist_row_find(at));) {
		const char *start = at;
		struct known_row *known;
		struct hist_row row;

		if (!hist_row_parse(&at, layout, &row))
			return error_new("cannot understand a row in %s", sum->hist->path);
		known = dict_add(&sum->rows, start, strcspn(start, "}"));
		row.count += known->now.count;
		row.sum += known->now.sum;
		known->now = row;
	}
	return NULL;
}

static struct sum_row growth_of(const struct sum *sum, const struct known_row *known)
{
	const struct hist_row *now = &known->now;
	struct sum_row row = { .count = now->count - known->count, now->sum - known->total };
	const uint64_t *number = now->numbers;

	for (size_t i = 0; i < sum->keys.count; i++) {
		if (sum->keys.items[i].is_text)
			row.keys[i] = (struct value){ VALUE_TEXT, .text = now->text.at,
						      .length = now->text.left };
		else
			row.keys[i] = (struct value){ VALUE_UNSIGNED, *number++ };
	}
	return row;
}

struct error *sum_read(struct catalog *catalog, struct sum *sum, struct arena *arena,
		       sum_row_list *rows)
{
	pointer_list all;
	const char *text;

	*rows = (sum_row_list){ 0 };
	TRY(planned_hist_read(catalog, sum->hist, arena, &text));
	sum->was_full |= hist_total(text, "Dropped") > 0;
	TRY(table_parse(sum, text));
	all = dict_values(&sum->rows, arena);
	vector_each(entry, &all) {
		struct known_row *known = *entry;

		if (known->now.count > known->count) {
			vector_push(arena, rows, growth_of(sum, known));
			known->count = known->now.count;
			known->total = known->now.sum;
		}
		known->now = (struct hist_row){ 0 };
	}
	return NULL;
}
