#include "ftctl/kernel/hist.h"

#include <unistd.h>

#include "ftctl/base/buffer.h"
#include "ftctl/base/number.h"
#include "ftctl/base/text.h"

#define SUM_LIMIT 2
#define SORT_KEY_LIMIT 2
/* If both sides of a division are at most this, the kernel multiplies instead, and can be off by 1.
 */
#define ROUGH_DIVISION_MAX (1 << 20)
#define DIVISOR_MIN 1000

uint64_t hist_size_per_cpu(uint64_t rows)
{
	return rows * sysconf(_SC_NPROCESSORS_CONF);
}

uint64_t hist_row_count(uint64_t size)
{
	uint64_t rows = HIST_SIZE_MIN;

	while (rows < size)
		rows *= 2;
	return rows;
}

/* An expression has no mask, so the high bits are made to overflow. */
const char *hist_low_bits(struct arena *arena, const char *field, unsigned int bits)
{
	uint64_t factor = UINT64_C(1) << (64 - bits);

	return arena_printf(arena, "%" PRIu64 "*%s/%" PRIu64, factor, field, factor);
}

/* An expression has the type of its first operand. */
const char *hist_widen(struct arena *arena, const char *field)
{
	return arena_printf(arena, "0+%s", field);
}

const char *hist_quotient(struct arena *arena, const char *dividend, uint64_t divisor)
{
	uint64_t factor;

	assert(hist_divides(divisor));
	if (__builtin_popcountll(divisor) == 1)
		return arena_printf(arena, "%s/%" PRIu64, dividend, divisor);
	factor = ROUGH_DIVISION_MAX / divisor + 1;
	return arena_printf(arena, "%s*%" PRIu64 "/%" PRIu64, dividend, factor, divisor * factor);
}

bool hist_divides(uint64_t divisor)
{
	return divisor >= DIVISOR_MIN || __builtin_popcountll(divisor) == 1;
}

enum feature hist_feature(const struct hist *hist)
{
	bool is_plain = !hist->fires;

	vector_each(key, &hist->keys)
		is_plain &= text_is_identifier(*key);
	vector_each(variable, &hist->variables)
		is_plain &= text_is_identifier(variable->expression);
	return is_plain ? FEATURE_PLAIN_HIST : FEATURE_HIST;
}

static struct error *count_check(size_t count, const char *things, size_t limit)
{
	if (count <= limit)
		return NULL;
	return error_new("its hist has %zu %s, and the kernel takes %zu", count, things, limit);
}

struct error *hist_limits_check(const struct hist *hist)
{
	size_t variables = hist->variables.count + (hist->greatest != NULL);

	/* The kernel keeps a field that is passed on in a variable too. */
	vector_each(parameter, &hist->parameters)
		variables += **parameter != '$';
	TRY(count_check(hist->keys.count, "keys", HIST_KEY_LIMIT));
	TRY(count_check(hist->sums.count, "values besides hitcount", SUM_LIMIT));
	return count_check(variables, "variables", HIST_VARIABLE_LIMIT);
}

/* Takes "NAME=A,B" or "A=X,B=Y" into the hist, as far as its limits go. */
static struct error *attribute_take(struct arena *arena, const char *attribute, struct hist *hist)
{
	const char *value = text_trim(arena, strchr(attribute, '=') + 1);
	string_list items = text_split(arena, value, ",");
	uint64_t size;

	if (text_after(attribute, "key=") || text_after(attribute, "keys=")) {
		hist->keys = items;
	} else if (text_after(attribute, "val=") || text_after(attribute, "vals=") ||
		   text_after(attribute, "values=")) {
		vector_each(item, &items)
			if (!text_equal(*item, "hitcount"))
				vector_push(arena, &hist->sums, *item);
	} else if (text_after(attribute, "sort=")) {
		return count_check(items.count, "sort keys", SORT_KEY_LIMIT);
	} else if (text_after(attribute, "size=")) {
		/* The kernel rounds it up to a power of two. */
		if (!number_parse(value, &size) || size <= HIST_SIZE_MIN / 2 ||
		    size > HIST_SIZE_MAX)
			return error_new("a hist has %d to %d rows, so it cannot have %s",
					 HIST_SIZE_MIN, HIST_SIZE_MAX, attribute);
	} else if (!text_after(attribute, "name=") && !text_after(attribute, "clock=")) {
		vector_each(item, &items)
			vector_push(arena, &hist->variables, (struct hist_variable){ 0 });
	}
	return NULL;
}

struct error *hist_text_check(struct arena *arena, const char *text)
{
	string_list attributes = text_split(arena, text, ":");
	struct hist hist = { 0 };

	vector_each(attribute, &attributes)
		if (strchr(*attribute, '='))
			TRY(attribute_take(arena, *attribute, &hist));
	if (!hist.keys.count)
		return error_new("a hist needs keys, as in hist:keys=common_pid");
	return hist_limits_check(&hist);
}

static void action_render(struct arena *arena, const struct hist *hist, size_t first,
			  struct buffer *out)
{
	string_list parameters = { hist->parameters.items + first, hist->fires->fields.count };

	assert(first + parameters.count <= hist->parameters.count);
	if (hist->on_change)
		buffer_printf(out, ":onchange(%s)", hist->on_change);
	else
		buffer_printf(out, ":onmatch(%s.%s)", hist->on_match.system, hist->on_match.name);
	buffer_printf(out, ".trace(%s,%s)", hist->fires->event.name,
		      text_join(arena, &parameters, ","));
}

const char *hist_render(struct arena *arena, const struct hist *hist)
{
	auto_buffer struct buffer out = { 0 };
	bool uses_time = false;

	assert(hist->keys.count);
	buffer_printf(&out, "hist:keys=%s", text_join(arena, &hist->keys, ","));
	if (hist->sums.count)
		buffer_printf(&out, ":vals=%s", text_join(arena, &hist->sums, ","));
	vector_each(variable, &hist->variables) {
		buffer_printf(&out, ":%s=%s", variable->name, variable->expression);
		uses_time |= strstr(variable->expression, "common_timestamp") != NULL;
	}
	buffer_printf(&out, ":size=%" PRIu64, MIN(MAX(hist->size, HIST_SIZE_MIN), HIST_SIZE_MAX));
	/* A hist that uses the time sets its instance's clock, by default to "global". */
	if (uses_time)
		buffer_add_text(&out, ":clock=mono");
	for (size_t i = 0; hist->fires && i < hist->parameters.count;
	     i += hist->fires->fields.count)
		action_render(arena, hist, i, &out);
	/* The action must save some field. */
	if (hist->greatest)
		buffer_printf(&out, ":onmax(%s).save(common_pid)", hist->greatest);
	if (hist->filter)
		buffer_printf(&out, " if %s", hist->filter);
	return arena_strdup(arena, buffer_text(&out));
}
