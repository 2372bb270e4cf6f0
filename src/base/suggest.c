#include "ftctl/base/suggest.h"

#include <ctype.h>

#include "ftctl/base/text.h"

#define NAME_LIMIT 128
#define SHORT_WORD 4
#define FAR 1000U

/* Edits from a to b, where swapping two neighbours counts as one and case as none. */
static unsigned int edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
	unsigned int rows[3][NAME_LIMIT + 1] = { { 0 } };

	for (size_t j = 0; j <= b_length; j++)
		rows[0][j] = j;
	for (size_t i = 1; i <= a_length; i++) {
		unsigned int *row = rows[i % 3], *up = rows[(i + 2) % 3],
			     *upper = rows[(i + 1) % 3];

		row[0] = i;
		for (size_t j = 1; j <= b_length; j++) {
			int cost = tolower(a[i - 1] & 0xff) == tolower(b[j - 1] & 0xff) ? 0 : 1;

			row[j] = MIN(MIN(up[j], row[j - 1]) + 1, up[j - 1] + cost);
			if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
				row[j] = MIN(row[j], upper[j - 2] + 1);
		}
	}
	return rows[a_length % 3][b_length];
}

static unsigned int nearness(const char *wanted, const char *candidate)
{
	size_t wanted_length = strlen(wanted), length = strlen(candidate);
	size_t allowed = MIN(wanted_length / 4 + 1, 3);
	size_t gap = MAX(length, wanted_length) - MIN(length, wanted_length);

	if (gap <= allowed && MAX(length, wanted_length) <= NAME_LIMIT) {
		unsigned int distance = edit_distance(wanted, wanted_length, candidate, length);

		if (distance <= allowed && distance < wanted_length)
			return distance;
	}
	if (wanted_length >= 4 && gap < FAR / 2 && strstr(candidate, wanted))
		return allowed + gap;
	return FAR;
}

void suggest_offer(struct suggestions *suggestions, const char *candidate)
{
	unsigned int distance = nearness(suggestions->wanted, candidate);
	size_t at = suggestions->count;

	if (distance == FAR)
		return;
	for (size_t i = 0; i < suggestions->count; i++)
		if (text_equal(suggestions->names[i], candidate))
			return;
	for (; at > 0 && suggestions->distances[at - 1] > distance; at--) {
		if (at < SUGGESTION_LIMIT) {
			suggestions->names[at] = suggestions->names[at - 1];
			suggestions->distances[at] = suggestions->distances[at - 1];
		}
	}
	if (at == SUGGESTION_LIMIT)
		return;
	suggestions->names[at] = candidate;
	suggestions->distances[at] = distance;
	suggestions->count = MIN(suggestions->count + 1, SUGGESTION_LIMIT);
}

struct error *suggest_hint(struct error *error, const struct suggestions *suggestions)
{
	auto_arena struct arena *arena = arena_new();
	/* One more edit makes a short word another word. */
	unsigned int slack = strlen(suggestions->wanted) > SHORT_WORD ? 1 : 0;
	string_list names = { 0 };

	for (size_t i = 0; i < suggestions->count; i++)
		if (suggestions->distances[i] <= suggestions->distances[0] + slack)
			vector_push(arena, &names, suggestions->names[i]);
	if (!names.count)
		return error;
	return error_hint(error, "did you mean %s?", text_join(arena, &names, " or "));
}

struct error *suggest_among(struct error *error, const char *wanted, const string_list *names,
			    const char *what)
{
	auto_arena struct arena *arena = arena_new();
	struct suggestions suggestions = { .wanted = wanted };

	vector_each(name, names)
		suggest_offer(&suggestions, *name);
	if (suggestions.count || !names->count)
		return suggest_hint(error, &suggestions);
	return error_hint(error, "the %s are %s", what, text_join_some(arena, names, 24));
}
