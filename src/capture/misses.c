/*
 * kprobe_profile has each kprobe's hits and misses. But on 5.10 a page fault in a probe's handler
 * counts as a miss too, for every probe at that place, although the record is written:
 *
 *   p:G/wake wake_up_process vm=+184(+2208($arg1)):u64      wake  7 hits  5 misses
 *   r:G/done wake_up_process                                done  7 hits  5 misses
 *
 * Five of the tasks had no mm, and nothing was missed. So only the misses that are more than the
 * reads at that place can explain are counted there. The rest is mentioned as what it is.
 */
#include "misses.h"

#include "ftctl/base/text.h"

/* A copy that fails is tried again by bytes, and a string is fetched for its length first. */
#define FAULTS_PER_READ 4

/* The lines of one name, which has one for each site. */
struct profile {
	uint64_t hits, misses;
	uint64_t faults_max; /* among the misses */
};

/* A line is "NAME HITS MISSES". */
static struct map profiles_parse(struct arena *arena, char *text)
{
	struct map profiles = { 0 };

	for (char *line; (line = strsep(&text, "\n"));) {
		string_list words = text_split(arena, line, BLANKS);
		struct profile *profile;

		if (words.count != 3)
			continue;
		profile = map_get(&profiles, words.items[0]) ?: arena_make(arena, struct profile);
		profile->hits += strtoull(words.items[1], NULL, 10);
		profile->misses += strtoull(words.items[2], NULL, 10);
		map_put(arena, &profiles, words.items[0], profile);
	}
	return profiles;
}

/* An argument stops at its first failure, but each element of an array is tried. */
static uint64_t reads_count(struct arena *arena, const char *body)
{
	string_list words = text_split(arena, body, BLANKS);
	uint64_t count = 0;

	vector_each(word, &words)
		if (strpbrk(*word, "(@"))
			count += MAX(number_after(*word, "["), 1);
	return count;
}

static uint64_t *place_faults(struct arena *arena, struct map *places, const char *body)
{
	const char *place = arena_strndup(arena, body, strcspn(body, BLANKS));

	if (!map_get(places, place))
		map_put(arena, places, place, arena_make(arena, uint64_t));
	return map_get(places, place);
}

/* Other tracers' probes at the same place count too, and each instance reads for itself. */
static struct error *faults_bound(struct catalog *catalog, struct arena *arena,
				  const struct map *profiles)
{
	definition_list definitions;
	string_list instances = { 0 };
	struct map places = { 0 };

	TRY(catalog->files->list(catalog->files, arena, "instances", &instances));
	TRY(catalog_definitions(catalog, arena, &definitions));
	vector_each(definition, &definitions) {
		const struct profile *profile = map_get(profiles, definition->event.name);

		if (profile)
			*place_faults(arena, &places, definition->body) +=
				profile->hits * (instances.count + 1) * FAULTS_PER_READ *
				reads_count(arena, definition->body);
	}
	vector_each(definition, &definitions) {
		struct profile *profile = map_get(profiles, definition->event.name);

		if (profile)
			profile->faults_max += *place_faults(arena, &places, definition->body);
	}
	return NULL;
}

/* The misses of the plan's events that no fault can explain. */
static uint64_t misses_sum(struct arena *arena, const struct plan *plan, const struct map *profiles)
{
	struct map counted = { 0 };
	uint64_t sum = 0;

	vector_each(step, &plan->steps[PHASE_DEFINE]) {
		const char *name = step->event.name;
		const struct profile *profile = name ? map_get(profiles, name) : NULL;

		if (profile && !step->is_service && map_get(&plan->names, name) &&
		    map_add(arena, &counted, name))
			sum += profile->misses - MIN(profile->misses, profile->faults_max);
	}
	return sum;
}

struct error *misses_count(struct capture *capture, const struct plan *plan)
{
	auto_arena struct arena *arena = arena_new();
	struct map profiles;
	uint64_t all, sure;
	char *text;

	if (!plan->names.count || !tracefs_has(capture->tracefs, "kprobe_profile"))
		return NULL;
	TRY(tracefs_read(capture->tracefs, arena, "kprobe_profile", &text));
	profiles = profiles_parse(arena, text);
	all = misses_sum(arena, plan, &profiles);
	if (all && feature_is_absent(capture->features, FEATURE_EXACT_MISSES))
		TRY(faults_bound(capture->catalog, arena, &profiles));
	sure = misses_sum(arena, plan, &profiles);
	loss_add(&capture->losses, LOSS_MISSED, sure);
	if (sure < all)
		report_note(capture->reporter,
			    "this kernel keeps one count for a probe's failed reads and the hits "
			    "that it skips, so a skipped hit can go unnoticed here");
	return NULL;
}
