#include "ftctl/base/number.h"

#include <ctype.h>
#include <strings.h>

#include "ftctl/base/text.h"

struct unit {
	const char *name;
	uint64_t scale;
};

static bool digits_scan(const char **text, int base, uint64_t *value)
{
	char *end;

	if (!isdigit((unsigned char)**text))
		return false;
	errno = 0;
	*value = strtoull(*text, &end, base);
	*text = end;
	return errno == 0;
}

bool number_parse(const char *text, uint64_t *value)
{
	return digits_scan(&text, 0, value) && !*text;
}

bool number_scan(const char **text, int64_t *value)
{
	bool negative = **text == '-';
	const char *at = negative ? *text + 1 : text_skip(*text, "+");
	uint64_t magnitude;

	if (!digits_scan(&at, 0, &magnitude) || (negative && magnitude > (uint64_t)INT64_MAX + 1))
		return false;
	*value = (int64_t)(negative ? -magnitude : magnitude);
	*text = at;
	return true;
}

bool number_parse_signed(const char *text, int64_t *value)
{
	return number_scan(&text, value) && !*text;
}

struct error *number_parse_count(const char *text, uint64_t limit, uint64_t *count)
{
	const char *at = text_skip_blanks(text);

	if (!digits_scan(&at, 10, count) || *text_skip_blanks(at) || !*count || *count > limit)
		return error_usage("'%s' is not a whole number from 1 to %" PRIu64, text, limit);
	return NULL;
}

/* The units end with a NULL name, whose scale is that of a bare number. */
static bool scaled_parse(const char *text, const struct unit *unit, uint64_t *value)
{
	const char *start = text_skip_blanks(text), *name;
	size_t length;
	double number;
	char *end;

	number = strtod(start, &end);
	if (end == start || end != start + strspn(start, "0123456789."))
		return false;
	name = text_skip_blanks(end);
	length = strcspn(name, BLANKS);
	while (unit->name &&
	       (strlen(unit->name) != length || strncasecmp(unit->name, name, length) != 0))
		unit++;
	if ((!unit->name && length) || *text_skip_blanks(name + length))
		return false;
	number *= (double)unit->scale;
	if (number < 1 || number > 0x1p62)
		return false;
	*value = (uint64_t)(number + 0.5);
	return true;
}

struct error *number_parse_size(const char *text, uint64_t bare_unit, uint64_t *bytes)
{
	const struct unit units[] = {
		{ "b", 1 },	   { "k", 1 << 10 },   { "kb", 1 << 10 },   { "kib", 1 << 10 },
		{ "m", 1 << 20 },  { "mb", 1 << 20 },  { "mib", 1 << 20 },  { "g", 1 << 30 },
		{ "gb", 1 << 30 }, { "gib", 1 << 30 }, { NULL, bare_unit },
	};

	if (!scaled_parse(text, units, bytes))
		return error_usage("'%s' is not a size such as 512K or 8M", text);
	return NULL;
}

struct error *number_parse_duration(const char *text, uint64_t *ns)
{
	static const struct unit units[] = {
		{ "ns", 1 },
		{ "us", 1000 },
		{ "ms", NS_PER_MS },
		{ "s", NS_PER_SECOND },
		{ "m", 60 * NS_PER_SECOND },
		{ "min", 60 * NS_PER_SECOND },
		{ "h", 3600 * NS_PER_SECOND },
		{ NULL, NS_PER_SECOND },
	};

	if (!scaled_parse(text, units, ns))
		return error_usage("'%s' is not a time such as 500ms, 5s or 2m", text);
	return NULL;
}

static bool range_parse(const char *text, uint64_t *first, uint64_t *last)
{
	if (!digits_scan(&text, 10, first))
		return false;
	*last = *first;
	if (*text == '-') {
		text++;
		if (!digits_scan(&text, 10, last))
			return false;
	}
	return !*text && *first <= *last && *last < CPU_LIMIT;
}

struct error *number_parse_cpus(struct arena *arena, const char *text, int_list *cpus)
{
	string_list ranges = text_split(arena, text, "," BLANKS);
	bool chosen[CPU_LIMIT] = { false };
	size_t parsed = 0;
	uint64_t first, last;

	for (; parsed < ranges.count && range_parse(ranges.items[parsed], &first, &last); parsed++)
		while (first <= last)
			chosen[first++] = true;
	if (!parsed || parsed < ranges.count)
		return error_usage("'%s' is not a list of CPUs such as 0,2-3", text);
	*cpus = (int_list){ 0 };
	for (int cpu = 0; cpu < CPU_LIMIT; cpu++)
		if (chosen[cpu])
			vector_push(arena, cpus, cpu);
	return NULL;
}

bool number_listed(const int_list *list, int value)
{
	return vector_any(item, list, *item == value);
}

uint64_t number_after(const char *text, const char *key)
{
	const char *found = text ? strstr(text, key) : NULL;

	return found ? strtoull(found + strlen(key), NULL, 10) : 0;
}
