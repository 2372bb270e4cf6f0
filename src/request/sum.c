#include "ftctl/request/sum.h"

#include "ftctl/base/interrupt.h"
#include "ftctl/kernel/hist_file.h"
#include "ftctl/plan/counters.h"
#include "ftctl/plan/relay.h"

/* Several of the kernel's rows can read alike. They are one here. */
struct known_row {
	struct sum_row now;
	uint64_t count, total, greatest; /* that sum_read() has given */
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

const char *sum_text_filter(struct arena *arena, const char *field)
{
	return arena_printf(arena, "%s ~ \"*}*\" || %s ~ \"*  *\" || %s ~ \"* \"", field, field,
			    field);
}

bool sum_divert(struct plan *plan, struct event_use *use, const sum_key_list *keys,
		const char *also)
{
	const char *text = text_key_find(keys), *diverted = also;
	struct arena *arena = plan->arena;
	struct event_use recorded = *use;

	if (text)
		diverted = filters_either(arena, also, sum_text_filter(arena, text));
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

static struct hist table_make(struct arena *arena, const sum_key_list *keys, uint64_t rows)
{
	struct hist hist = { .size = rows };

	assert(!sum_keys_limit(keys));
	/* A hist needs a key, and with this one the CPUs share no row. */
	if (!keys->count)
		return (struct hist){ strings_of(arena, "common_cpu"),
				      .size = hist_size_per_cpu(1) };
	vector_each(key, keys)
		if (!key->is_text)
			vector_push(arena, &hist.keys, key->expression);
	/* The string comes last, where its end is certain. */
	if (text_key_find(keys))
		vector_push(arena, &hist.keys, text_key_find(keys));
	return hist;
}

static struct sum *sum_new(struct arena *arena, const struct planned_hist *hist, sum_key_list keys)
{
	struct sum *sum = arena_init(arena, struct sum, hist, keys, { sizeof(struct known_row) });

	dict_defer(arena, &sum->rows);
	return sum;
}

struct sum *sum_plan(struct plan *plan, struct event_use use, sum_key_list keys, const char *value,
		     uint64_t rows)
{
	struct hist hist = table_make(plan->arena, &keys, rows);

	if (value)
		vector_push(plan->arena, &hist.sums, value);
	return sum_new(plan->arena, plan_hist(plan, use, hist), keys);
}

struct sum *sum_greatest_plan(struct plan *plan, struct event_use use, sum_key_list keys,
			      const char *expression, uint64_t rows)
{
	struct hist hist = table_make(plan->arena, &keys, rows);

	hist.greatest = hist_variable_add(plan, &hist, "v", expression);
	return sum_new(plan->arena, plan_hist(plan, use, hist), keys);
}

struct sum *sum_over(struct arena *arena, const struct planned_hist *hist)
{
	sum_key_list keys = { 0 };

	vector_each(key, &hist->hist.keys)
		vector_push(arena, &keys, (struct sum_key){ *key });
	return sum_new(arena, hist, keys);
}

static uint64_t key_bits(const struct sum_key *key, uint64_t number)
{
	return number_extend(number, key->bits ?: 64, false);
}

/* The numbers, and then the text. */
static void keys_pack(const struct sum *sum, const struct value *keys, struct buffer *out)
{
	for (size_t i = 0; i < sum->keys.count; i++)
		if (!sum->keys.items[i].is_text)
			buffer_add(out,
				   &(uint64_t){ key_bits(&sum->keys.items[i], keys[i].number) },
				   sizeof(uint64_t));
	for (size_t i = 0; i < sum->keys.count; i++)
		if (sum->keys.items[i].is_text && keys[i].length)
			buffer_add(out, keys[i].text, keys[i].length);
}

static void row_add(struct sum *sum, const struct hist_row *parsed)
{
	const uint64_t *number = parsed->numbers;
	auto_buffer struct buffer packed = { 0 };
	struct value keys[HIST_KEY_LIMIT] = { 0 };
	struct known_row *known;

	for (size_t i = 0; i < sum->keys.count; i++) {
		if (sum->keys.items[i].is_text)
			keys[i] = (struct value){ VALUE_TEXT, .text = parsed->text.at,
						  .length = parsed->text.left };
		else
			keys[i] = (struct value){ VALUE_UNSIGNED,
						  key_bits(&sum->keys.items[i], *number++) };
	}
	keys_pack(sum, keys, &packed);
	known = dict_add(&sum->rows, buffer_text(&packed), packed.length);
	for (size_t i = 0; i < sum->keys.count; i++) {
		known->now.keys[i] = keys[i];
		/* The table's text is soon freed, and the dict has a copy. */
		if (sum->keys.items[i].is_text)
			known->now.keys[i].text =
				dict_key(known).at + packed.length - keys[i].length;
	}
	known->now.count += parsed->count;
	known->now.total += parsed->sum;
	known->now.greatest = MAX(known->now.greatest, parsed->greatest);
}

struct error *sum_refresh(struct catalog *catalog, struct sum *sum)
{
	auto_arena struct arena *arena = arena_new();
	const struct hist *hist = &sum->hist->hist;
	bool has_text = text_key_find(&sum->keys) != NULL;
	struct hist_layout layout = { sum->keys.count - has_text, has_text, hist->sums.count > 0,
				      hist->greatest != NULL };
	pointer_list all = dict_values(&sum->rows, arena);
	const char *text;

	TRY(planned_hist_read(catalog, sum->hist, arena, &text));
	sum->counted_at = clock_now_ns();
	sum->entries = hist_total(text, "Entries");
	sum->drops = hist_total(text, "Dropped");
	sum->was_full |= sum->drops > 0;
	vector_each(entry, &all) {
		struct known_row *known = *entry;

		known->now.count = known->now.total = 0;
	}
	for (const char *at = text; (at = hist_row_find(at));) {
		struct hist_row row;

		if (!hist_row_parse(&at, layout, &row))
			return error_new("cannot understand a row in %s", sum->hist->path);
		row_add(sum, &row);
	}
	return NULL;
}

const struct sum_row *sum_row_find(const struct sum *sum, const struct value *keys)
{
	auto_buffer struct buffer packed = { 0 };
	const struct known_row *known;

	keys_pack(sum, keys, &packed);
	known = dict_find(&sum->rows, buffer_text(&packed), packed.length);
	return known ? &known->now : NULL;
}

/* The kernel counts a hit before it notes the greatest value, so that can grow alone. */
struct error *sum_read(struct catalog *catalog, struct sum *sum, struct arena *arena,
		       sum_row_list *rows)
{
	pointer_list all;

	*rows = (sum_row_list){ 0 };
	TRY(sum_refresh(catalog, sum));
	all = dict_values(&sum->rows, arena);
	vector_each(entry, &all) {
		struct known_row *known = *entry;
		struct sum_row *row;

		if (known->now.count <= known->count && known->now.greatest == known->greatest)
			continue;
		row = vector_push(arena, rows, known->now);
		row->count -= known->count;
		row->total -= known->total;
		*known = (struct known_row){ known->now, known->now.count, known->now.total,
					     known->now.greatest };
	}
	return NULL;
}
