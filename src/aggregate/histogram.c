/* One histogram, as bars or as JSON. */

#include "ftctl/base/text.h"
#include "ftctl/output/table.h"
#include "view.h"

#define BAR_WIDTH 40
#define EMPTY_RUN_MAX 8

static const unsigned int percentiles[] = { 50, 90, 99, 100 };

static const char *number_text(struct arena *arena, struct wide number)
{
	return arena_printf(arena, "%s%" PRIu64, number.high < 0 ? "-" : "",
			    wide_magnitude(number));
}

/* The bucket that holds the smallest sample which that share of them does not exceed. */
static struct bucket percentile_find(const struct row *row, unsigned int percent)
{
	const struct row_bucket *at = row->buckets.items;
	uint64_t total = row->total.count;
	uint64_t wanted = total / 100 * percent + howmany(total % 100 * percent, 100);

	for (uint64_t seen = at->count; seen < wanted; seen += at->count)
		at++;
	return at->bucket;
}

/* The sum is kept modulo 2^64. The buckets say between what it lies, which mostly settles it. */
static bool sum_find(const struct tally *tally, const struct row *row, struct wide *sum)
{
	struct wide low = { 0 }, high = { 0 }, lower, least, greatest;

	vector_each(entry, &row->buckets) {
		bucket_edges(tally, entry->bucket, &least, &greatest);
		low = wide_add(low, wide_multiply(least, entry->count));
		high = wide_add(high, wide_multiply(greatest, entry->count));
	}
	*sum = wide_add(low, wide_of(row->total.sum - low.low, false));
	lower = wide_subtract(*sum, (struct wide){ .high = 1 });
	/* A table that is read while it counts can be a sample ahead in its sum, or behind. */
	if (wide_compare(wide_subtract(*sum, high), wide_subtract(low, lower)) > 0)
		*sum = lower;
	return row->total.count && !wide_subtract(high, low).high;
}

static void json_edges_add(const struct view *view, struct bucket bucket)
{
	struct wide least, greatest;

	bucket_edges(&view->aggregate->tally, bucket, &least, &greatest);
	buffer_printf(view->out, "{\"min\":%s,\"max\":%s", number_text(view->arena, least),
		      number_text(view->arena, greatest));
}

void histogram_json_add(const struct view *view, const struct row *row)
{
	struct buffer *out = view->out;
	struct wide sum;

	buffer_printf(out, ",\"unit\":%s,\"buckets\":[",
		      view->aggregate->request->kind == AGGREGATE_LATENCY ? "\"ns\"" : "null");
	vector_each(entry, &row->buckets) {
		buffer_add(out, ",", entry > row->buckets.items);
		json_edges_add(view, entry->bucket);
		buffer_printf(out, ",\"count\":%" PRIu64 "}", entry->count);
	}
	buffer_printf(out, "],\"count\":%" PRIu64 ",\"mean\":", row->total.count);
	if (sum_find(&view->aggregate->tally, row, &sum))
		buffer_printf(out, "%.15g", wide_real(sum) / (double)row->total.count);
	else
		buffer_add_text(out, "null");
	for (size_t i = 0; row->total.count && i < ARRAY_COUNT(percentiles); i++) {
		buffer_printf(out, ",\"p%u\":", percentiles[i]);
		json_edges_add(view, percentile_find(row, percentiles[i]));
		buffer_add_char(out, '}');
	}
}

/* Times are rounded, so their buckets are shown as open on the right. */
static const char *bucket_text(const struct view *view, struct bucket bucket)
{
	struct arena *arena = view->arena;
	struct wide least, greatest;

	bucket_edges(&view->aggregate->tally, bucket, &least, &greatest);
	if (view->aggregate->request->kind == AGGREGATE_LATENCY) {
		const char *from = duration_text(arena, least.low),
			   *to = duration_text(arena, greatest.low + 1);

		if (!text_equal(from, to))
			return arena_printf(arena, "[%s, %s)", from, to);
		return arena_printf(arena, "[%sns, %sns)", number_text(arena, least),
				    number_text(arena, wide_of(greatest.low + 1, false)));
	}
	if (!wide_compare(least, greatest))
		return arena_printf(arena, "[%s]", number_text(arena, least));
	return arena_printf(arena, "[%s, %s]", number_text(arena, least),
			    number_text(arena, greatest));
}

static void bar_add(const struct view *view, struct table *table, struct bucket bucket,
		    uint64_t count, uint64_t most)
{
	char bar[BAR_WIDTH + 1] = "";

	memset(bar, '#',
	       wide_divide(wide_add(wide_multiply(wide_of(count, false), BAR_WIDTH),
				    wide_of(most - 1, false)),
			   most));
	table_row_add(table,
		      (const char *[]){ bucket_text(view, bucket),
					arena_printf(view->arena, "%" PRIu64, count),
					arena_printf(view->arena, "|%-*s|", BAR_WIDTH, bar) });
}

/* With powers of two, no bucket below 0 has the index 0. */
static struct bucket bucket_next(const struct tally *tally, struct bucket bucket)
{
	if (!bucket.is_negative)
		return (struct bucket){ bucket.index + 1 };
	if (bucket.index == (tally->step ? 0 : 1))
		return (struct bucket){ 0 };
	return (struct bucket){ bucket.index - 1, true };
}

static void gap_add(const struct view *view, struct table *table, struct bucket after,
		    struct bucket before)
{
	const struct tally *tally = &view->aggregate->tally;
	struct bucket empty[EMPTY_RUN_MAX];
	size_t count = 0;

	for (struct bucket at = bucket_next(tally, after); memcmp(&at, &before, sizeof(at)) != 0;
	     at = bucket_next(tally, at)) {
		if (count == EMPTY_RUN_MAX) {
			table_row_add(table, (const char *[]){ "...", "0", "" });
			return;
		}
		empty[count++] = at;
	}
	for (size_t i = 0; i < count; i++)
		bar_add(view, table, empty[i], 0, 1);
}

static void statistics_add(const struct view *view, const struct row *row)
{
	struct buffer *out = view->out;
	struct wide sum;

	buffer_printf(out, "count %" PRIu64, row->total.count);
	if (!sum_find(&view->aggregate->tally, row, &sum))
		buffer_add_text(out, "\n");
	else if (view->aggregate->request->kind == AGGREGATE_LATENCY)
		buffer_printf(out, ", mean %s\n",
			      duration_text(view->arena,
					    sum.high < 0 ? 0 : wide_divide(sum, row->total.count)));
	else
		buffer_printf(out, ", mean %.2f\n", wide_real(sum) / (double)row->total.count);
	if (!row->total.count)
		return;
	for (size_t i = 0; i < ARRAY_COUNT(percentiles); i++) {
		const char *bucket = bucket_text(view, percentile_find(row, percentiles[i]));

		if (percentiles[i] < 100)
			buffer_printf(out, "p%u in %s, ", percentiles[i], bucket);
		else
			buffer_printf(out, "max in %s\n", bucket);
	}
	buffer_add_text(out, "Percentiles are known only to their bucket.\n");
}

void histogram_text_add(const struct view *view, const struct row *row)
{
	struct table table = { view->arena, 3, 2, .has_heading = true, .last_colour = COLOUR_BAR };
	uint64_t most = 1;

	vector_each(entry, &row->buckets)
		most = MAX(most, entry->count);
	table_row_add(&table,
		      (const char *[]){ view->aggregate->value.label ?: "latency", "COUNT", "" });
	vector_each(entry, &row->buckets) {
		if (entry > row->buckets.items)
			gap_add(view, &table, entry[-1].bucket, entry->bucket);
		bar_add(view, &table, entry->bucket, entry->count, most);
	}
	table_print(&table, view->out);
	statistics_add(view, row);
}

const char *percentile_bound_text(const struct view *view, const struct row *row,
				  unsigned int percent)
{
	struct wide least, greatest;

	if (!row->total.count)
		return "-";
	bucket_edges(&view->aggregate->tally, percentile_find(row, percent), &least, &greatest);
	return arena_printf(view->arena, "<%s", duration_text(view->arena, greatest.low + 1));
}
