#include "globs.h"

#include <limits.h>

#include "ftctl/base/buffer.h"

/* Both keep a glob well within one line of dynamic_events. */
#define PLACES_MAX 48
#define NAMES_MAX 255

/* The next names, shortest first. A glob stands for the first so many of them. */
struct run {
	const char *const *names;
	size_t count, places;
	/* How many it must stand for, to match that letter at that place; 0 if none has it. */
	uint8_t letter_from[PLACES_MAX][UCHAR_MAX + 1];
	uint8_t star_from; /* the same for a longer name */
};

static int name_compare(const void *left, const void *right)
{
	const char *a = *(const char *const *)left, *b = *(const char *const *)right;

	if (strlen(a) != strlen(b))
		return strlen(a) < strlen(b) ? -1 : 1;
	return strcmp(a, b);
}

static void run_start(struct run *run, const char *const *names, size_t count)
{
	*run = (struct run){ names, MIN(count, NAMES_MAX), MIN(strlen(*names), PLACES_MAX) };
	for (size_t taken = run->count; taken; taken--) {
		const char *name = names[taken - 1];

		for (size_t place = 0; place < run->places; place++)
			run->letter_from[place][(uint8_t)name[place]] = taken;
		if (name[run->places])
			run->star_from = taken;
	}
}

/* How many names the glob must stand for, to match this one; 0 if it never does. */
static size_t match_from(const struct run *run, const char *name)
{
	size_t from = 0;

	for (size_t place = 0; place < run->places; place++) {
		size_t needed = run->letter_from[place][(uint8_t)name[place]];

		if (!needed)
			return 0;
		from = MAX(from, needed);
	}
	if (!name[run->places])
		return from;
	return run->star_from ? MAX(from, run->star_from) : 0;
}

/* The most names that a glob can stand for, with few enough strangers. */
static size_t run_measure(const struct run *run, const traceable_list *all)
{
	size_t added[NAMES_MAX + 1] = { 0 }, matches = 0, best = 0;

	vector_each(function, all)
		added[match_from(run, function->name)]++;
	for (size_t taken = 1; taken <= run->count; taken++) {
		matches += added[taken];
		if (matches <= taken * GLOB_MATCHES_PER_NAME)
			best = taken;
	}
	return best;
}

static struct name_glob *glob_make(struct arena *arena, const struct run *run, size_t taken)
{
	struct name_glob *glob = arena_make(arena, struct name_glob);
	auto_buffer struct buffer text = { 0 };

	for (size_t place = 0; place < run->places; place++) {
		char letters[UCHAR_MAX + 1] = "";
		size_t count = 0;

		for (int letter = 1; letter <= UCHAR_MAX; letter++)
			if (run->letter_from[place][letter] &&
			    run->letter_from[place][letter] <= taken)
				letters[count++] = (char)letter;
		buffer_printf(&text, count == 1 ? "%s" : "[%s]", letters);
	}
	buffer_add_if(&text, run->star_from && run->star_from <= taken, "*");
	glob->text = arena_strdup(arena, buffer_text(&text));
	for (size_t i = 0; i < taken; i++)
		map_add(arena, &glob->names, run->names[i]);
	return glob;
}

name_glob_list globs_cover(struct arena *arena, string_list names, const traceable_list *all)
{
	name_glob_list globs = { 0 };
	struct run run;

	vector_sort(&names, name_compare);
	for (size_t at = 0; at + GLOB_NAMES_MIN <= names.count;) {
		size_t length = strlen(names.items[at]), taken;

		run_start(&run, names.items + at, names.count - at);
		taken = run_measure(&run, all);
		if (taken >= GLOB_NAMES_MIN) {
			vector_push(arena, &globs, glob_make(arena, &run, taken));
			at += taken;
			continue;
		}
		while (at < names.count && strlen(names.items[at]) == length)
			at++;
	}
	return globs;
}
