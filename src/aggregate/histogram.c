/* One histogram, as bars or as JSON. */

#include "ftctl/base/text.h"
#include "ftctl/output/table.h"
#include "view.h"

#define BAR_WIDTH 40
#define EMPTY_RUN_MAX 8

static const unsigned int percentiles[] = { 50, 90, 99, 100 };

static const char *number_text(struct arena *arena, __int128 number)
{
	return arena_printf(arena, "%s%" PRIu64, number < 0 ? "-" : "",
			    (uint64_t)(number < 0 ? -number : number));
}

/* The bucket that holds the smallest sample which that share of them does not exceed. */
static struct bucket percentile_find(const struct row *row, unsigned int percent)
{
	const struct row_bucket *at = row->buckets.items;

	for (__int128 seen = at->count; seen * 100 < (__int128)row->total.count * percent;
	     seen += at->count)
		at++;
	return at->bucket;
}

/* The sum is kept modulo 2^64. The buckets say between what it lies, which mostly settles it. */
static bool sum_find(const struct tally *tally, const struct row *row, __int128 *sum)
{
	__int128 low = 0, high = 0, least, greatest;

	vector_each(entry, &row->buckets) {
		bucket_edges(tally, entry->bucket, &least, &greatest);
		low += least * entry->count;
		high += greatest * entry->count;
	}
	*sum = low + (uint64_t)(row->total.sum - (uint64_t)low);
	/* A table that is read while it counts can be a sample ahead in its sum, or behind. */
	if (*sum - high > low - (*sum - UINT64_MAX - 1))
		*sum -= (__int128)UINT64_MAX + 1;
	return row->total.count && high - low <= UINT64_MAX;
}

static void json_edges_add(const struct view *view, struct bucket bucket)
{
	__int128 least, greatest;

	bucket_edges(&view->aggregate->tally, bucket, &least, &greatest);
	buffer_printf(view->out, "{\"min\":%s,\"max\":%s", number_text(view->arena, least),
		      number_text(view->arena, greatest));
}

void histogram_json_add(const struct view *view, const struct row *row)
{
	struct buffer *out = view->out;
	__int128 sum;

	buffer_printf(out, ",\"unit\":%s,\"buckets\":[",
		      view->aggregate->request->kind == AGGREGATE_LATENCY ? "\"ns\"" : "null");
	vector_each(entry, &row->buckets) {
		buffer_add(out, ",", entry > row->buckets.items);
		json_edges_add(view, entry->bucket);
		buffer_printf(out, ",\"count\":%" PRIu64 "}", entry->count);
	}
	buffer_printf(out, "],\"count\":%" PRIu64 ",\"mean\":", row->total.count);
	if (sum_find(&view->aggregate->tally, row, &sum))
		buffer_printf(out, "%.15g", (double)sum / (double)row->total.count);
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
	__int128 least, greatest;

	bucket_edges(&view->aggregate->tally, bucket, &least, &greatest);
	if (view->aggregate->request->kind == AGGREGATE_LATENCY) {
		const char *from = duration_text(arena, (uint64_t)least),
			   *to = duration_text(arena, (uint64_t)greatest + 1);

		if (!text_equal(from, to))
			return arena_printf(arena, "[%s, %s)", from, to);
		return arena_printf(arena, "[%sns, %sns)", number_text(arena, least),
				    number_text(arena, greatest + 1));
	}
	if (least == greatest)
		return arena_printf(arena, "[%s]", number_text(arena, least));
	return arena_printf(arena, "[%s, %s]", number_text(arena, least),
			    number_text(arena, greatest));
}

static void bar_add(const struct view *view, struct table *table, struct bucket bucket,
		    uint64_t count, uint64_t most)
{
	char bar[BAR_WIDTH + 1] = "";

	memset(bar, '#', (size_t)(((__int128)count * BAR_WIDTH + most - 1) / most));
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
	__int128 sum;

	buffer_printf(out, "count %" PRIu64, row->total.count);
	if (!sum_find(&view->aggregate->tally, row, &sum))
		buffer_add_text(out, "\n");
	else if (view->aggregate->request->kind == AGGREGATE_LATENCY)
		buffer_printf(
			out, ", mean %s\n",
			duration_text(view->arena, (uint64_t)(MAX(sum, 0) / row->total.count)));
	else
		buffer_printf(out, ", mean %.2f\n", (double)sum / (double)row->total.count);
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
	__int128 least, greatest;

	if (!row->total.count)
		return "-";
	bucket_edges(&view->aggregate->tally, percentile_find(row, percent), &least, &greatest);
	return arena_printf(view->arena, "<%s", duration_text(view->arena, (uint64_t)greatest + 1));
}
