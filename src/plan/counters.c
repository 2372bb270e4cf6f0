#include "ftctl/plan/counters.h"

#include <unistd.h>

#include "ftctl/base/interrupt.h"
#include "ftctl/base/text.h"
#include "ftctl/kernel/hist_file.h"

/* A hit that one of the two has counted reaches the other within this time. */
#define SETTLE_NS (NS_PER_MS / 10)
#define READING_TRIES 8
/* Unless an interrupt, or the host of a virtual CPU, holds it up on the way. */
#define HELD_UP_NS (20 * NS_PER_MS)
#define HELD_UP_TRIES 10

/*
 * A filtered record is put together aside, where a few bytes more fit than in the ring, and its
 * triggers fire before the ring refuses it. A hist that uses the time ends that detour. An event
 * that another one fires never takes it, as the first has the room.
 */
void plan_oversize_counters(struct plan *plan, struct event_use written, struct event_use hit,
			    bool is_first)
{
	struct hist counter = { strings_of(plan->arena, "common_type") }, timed = counter;
	struct oversize_counters counters = { .instance = written.where.instance };

	if (is_first)
		vector_push(plan->arena, &timed.variables,
			    (struct hist_variable){ "written", "common_timestamp" });
	counters.written.hist = plan_hist(plan, written, timed);
	counters.hit.hist = plan_hist(plan, hit, counter);
	vector_push(plan->arena, &plan->oversize_counters, counters);
}

/* A ring that overwrites would move counts from one line of its statistics to another. */
static struct hit_counter counting_instance_add(struct plan *plan, const char *watched,
						const char *purpose)
{
	const char *instance = arena_printf(plan->arena, "%s_%s", watched, purpose);

	plan_side_instance(plan, instance);
	plan_set(plan, PHASE_INSTANCE, instance, "trace_options", "nooverwrite");
	return (struct hit_counter){ .instance = instance };
}

static struct oversize_counters *instance_counters_find(const struct plan *plan,
							const char *instance)
{
	return vector_find(counters, &plan->oversize_counters,
			   counters->hit.instance && text_equal(counters->instance, instance));
}

void plan_oversize_instances(struct plan *plan, struct event_use written, struct event_use hit)
{
	const char *instance = written.where.instance;
	struct oversize_counters *counters = instance_counters_find(plan, instance);

	if (!counters) {
		counters = vector_push(plan->arena, &plan->oversize_counters,
				       (struct oversize_counters){ .instance = instance });
		counters->written = counting_instance_add(plan, instance, "written");
		counters->hit = counting_instance_add(plan, instance, "hit");
	}
	written.where.instance = counters->written.instance;
	hit.where.instance = counters->hit.instance;
	plan_record(plan, written);
	plan_record(plan, hit);
}

string_list counting_instances(const struct plan *plan, const char *instance)
{
	const struct oversize_counters *counters = instance_counters_find(plan, instance);

	if (!counters)
		return (string_list){ 0 };
	return strings_of(plan->arena, counters->written.instance, counters->hit.instance);
}

struct error *planned_hist_read(struct catalog *catalog, const struct planned_hist *planned,
				struct arena *arena, const char **text)
{
	TRY(catalog_table_read(catalog, arena, planned->path, text));
	*text = hist_table_at(arena, *text, planned->index);
	return NULL;
}

struct error *planned_hist_hits(struct catalog *catalog, const struct planned_hist *planned,
				int64_t *hits)
{
	auto_arena struct arena *arena = arena_new();
	const char *text;

	TRY(planned_hist_read(catalog, planned, arena, &text));
	*hits = (int64_t)hist_total(text, "Hits");
	return NULL;
}

/* A hit that comes while another CPU makes the hist's one row is counted as dropped. */
static struct error *counter_read(struct catalog *catalog, struct hit_counter counter,
				  int64_t *hits)
{
	auto_arena struct arena *arena = arena_new();
	const char *folder, *text;
	string_list cpus = { 0 };

	*hits = 0;
	if (counter.hist) {
		TRY(planned_hist_read(catalog, counter.hist, arena, &text));
		*hits = (int64_t)(hist_total(text, "Hits") + hist_total(text, "Dropped"));
		return NULL;
	}
	folder = instance_path(arena, counter.instance, "per_cpu");
	TRY(catalog->files->list(catalog->files, arena, folder, &cpus));
	vector_each(cpu, &cpus) {
		TRY(catalog_table_read(catalog, arena,
				       arena_printf(arena, "%s/%s/stats", folder, *cpu), &text));
		*hits += (int64_t)(number_after(text, "entries:") +
				   number_after(text, "dropped events:"));
	}
	return NULL;
}

struct lead {
	int64_t least; /* that one counter is ahead of the other */
	int64_t count; /* of the one that is ahead */
	bool is_exact;
};

/* Hits between the two readings hide some of the lead, so it is read until none has come. */
static struct error *lead_measure(struct catalog *catalog, struct hit_counter ahead,
				  struct hit_counter behind, struct lead *lead)
{
	int64_t before, other;

	*lead = (struct lead){ INT64_MIN };
	TRY(counter_read(catalog, ahead, &lead->count));
	for (int try = 0; try < READING_TRIES && !lead->is_exact; try++) {
		before = lead->count;
		clock_sleep_ns(SETTLE_NS);
		TRY(counter_read(catalog, behind, &other));
		TRY(counter_read(catalog, ahead, &lead->count));
		lead->least = MAX(lead->least, before - other);
		lead->is_exact = before == lead->count;
	}
	return NULL;
}

struct error *oversize_begin(struct catalog *catalog, struct plan *plan)
{
	vector_each(counters, &plan->oversize_counters) {
		struct lead lead;

		TRY(lead_measure(catalog, counters->written, counters->hit, &lead));
		counters->head_start = lead.least;
		counters->is_exact = lead.is_exact;
	}
	return NULL;
}

/*
 * A CPU that is held up between the two events looks like a loss, and on a busy probe the next look
 * may find it there again. A true loss stays. So a count that the CPUs could explain is believed
 * only once the probe has rested, or after many looks.
 */
static struct error *counters_compare(struct catalog *catalog,
				      const struct oversize_counters *counters,
				      struct losses *losses)
{
	struct lead lead;
	int64_t lost;

	TRY(lead_measure(catalog, counters->hit, counters->written, &lead));
	lost = lead.least + counters->head_start;
	for (int try = 0; try < HELD_UP_TRIES && lost > 0; try++) {
		int64_t earlier = lead.count;

		clock_sleep_ns(HELD_UP_NS);
		TRY(lead_measure(catalog, counters->hit, counters->written, &lead));
		lost = MIN(lost, lead.least + counters->head_start);
		if (lead.count == earlier || lost > sysconf(_SC_NPROCESSORS_ONLN))
			break;
	}
	if (lost <= 0)
		return NULL;
	loss_add(losses, LOSS_OVERSIZED, lost);
	losses->is_minimum |= !lead.is_exact || !counters->is_exact;
	return NULL;
}

struct error *oversize_count(struct catalog *catalog, const struct plan *plan,
			     struct losses *losses)
{
	vector_each(counters, &plan->oversize_counters)
		TRY(counters_compare(catalog, counters, losses));
	return NULL;
}

/* What a counter in that file has dropped is no event. */
static uint64_t counter_drops(struct arena *arena, struct hit_counter counter, const char *path,
			      const char *text)
{
	if (!counter.hist || !text_equal(counter.hist->path, path))
		return 0;
	return hist_total(hist_table_at(arena, text, counter.hist->index), "Dropped");
}

/* Those tables can be large, and so slow to read. */
static bool all_are_backed(const struct plan *plan, const char *path)
{
	const struct planned_hist *latest = map_get(&plan->hists, path);
	size_t count = 0;

	vector_each(backed, &plan->backed_hists) {
		assert(*backed);
		count += text_equal((*backed)->path, path);
	}
	return count > latest->index;
}

/* A file has the tables of all hists on its event, so it is read for the first. */
struct error *full_tables_count(struct catalog *catalog, const struct plan *plan,
				struct losses *losses)
{
	for (enum phase phase = PHASE_ARM; phase < PHASE_COUNT; phase++) {
		vector_each(step, &plan->steps[phase]) {
			auto_arena struct arena *arena = arena_new();
			const char *path, *text;
			uint64_t drops;

			if (!step->hist || step->hist->index ||
			    all_are_backed(plan, step->hist->path))
				continue;
			path = step->hist->path;
			TRY(catalog_table_read(catalog, arena, path, &text));
			drops = hist_total(text, "Dropped");
			vector_each(counters, &plan->oversize_counters)
				drops -= counter_drops(arena, counters->written, path, text) +
					 counter_drops(arena, counters->hit, path, text);
			vector_each(backed, &plan->backed_hists)
				drops -= counter_drops(arena, (struct hit_counter){ *backed }, path,
						       text);
			loss_add(losses, LOSS_TABLE_FULL, drops);
		}
	}
	return NULL;
}
