#include "ftctl/request/set.h"

#include "ftctl/base/errno_names.h"
#include "ftctl/base/text.h"
#include "ftctl/request/pair.h"
#include "ftctl/symbols/arch.h"

#define IS_ALIVE "alive == 1"

/* With a 64-bit field for each of the names, and then the details, if they are not NULL. */
static const struct synthetic *link_define(struct plan *plan, const struct set *set,
					   const char *stem, const char *names,
					   const synthetic_field_list *details)
{
	string_list own = text_split(plan->arena, names, " ");
	synthetic_field_list fields = { 0 };

	vector_each(name, &own)
		vector_push(plan->arena, &fields, (struct synthetic_field){ *name, 64 });
	if (details)
		vector_each(detail, details)
			vector_push(plan->arena, &fields, *detail);
	return plan_synthetic(plan, arena_printf(plan->arena, "%s%s", set->prefix, stem), fields);
}

/* Returns the pair whose start is an address's birth. */
static struct pair births_plan(struct plan *plan, const struct set *set,
			       const struct synthetic *state, const struct synthetic *life,
			       const char **birth)
{
	struct arena *arena = plan->arena;
	struct hist changes = { strings_of(arena, "obj"), .size = set->capacity };
	struct pair births = pair_make(life->event, changes.keys, set->capacity);
	const char *is_address = arena_printf(arena, "obj != 0 && obj < %#" PRIx64,
					      number_extend(-ERRNO_MAX, kernel_word_bits(), false));

	changes.on_change = hist_variable_add(plan, &changes, "live", "alive");
	hist_fire(plan, &changes, life, strings_of(arena, "obj", changes.on_change));
	plan_hist(plan, (struct event_use){ state->event, set->sites }, changes);
	*birth = pair_keep(plan, &births, "since", "common_timestamp");
	pair_start_plan(plan, &births, set->lives, IS_ALIVE);
	plan_relay(plan, (struct event_use){ set->pick->event, set->lives, is_address }, state,
		   strings_of(arena, "obj", "1"));
	if (set->limit)
		plan_trigger(plan, set->lives, life->event,
			     arena_printf(arena, "disable_hist:" SYNTHETIC_SYSTEM ":%s:%" PRIu64,
					  set->pick->event.name, set->limit),
			     IS_ALIVE);
	return births;
}

/* Its variable only makes it wait for the answer, and leaves that for `step`. */
static void addition_plan(struct plan *plan, const struct set *set, const struct pair *answers,
			  const char *found, const struct synthetic *state)
{
	struct hist hist = { answers->kept.keys, .size = answers->kept.size,
			     .on_match = answers->start };

	hist_variable_add(plan, &hist, "member", found);
	hist_fire(plan, &hist, state, strings_of(plan->arena, set->added_detail, "1"));
	plan_hist(plan, (struct event_use){ set->ask->event, set->lives, set->addition_filter },
		  hist);
}

/*
 * A hist passes fields on through the row of its key, which two CPUs with one address would share.
 * So the address's row only answers, in `hit`, and the CPU's own row carries the details.
 */
static void answers_plan(struct plan *plan, const struct set *set, const struct synthetic *hit,
			 const struct synthetic *state, const struct pair *births,
			 const char *birth)
{
	struct arena *arena = plan->arena;
	struct event_use ask = { set->ask->event, set->lives };
	struct pair answers = { hit->event, relay_shared_rows(arena) };
	const char *found = pair_keep(plan, &answers, "found", "obj");
	/* The sum uses the answer up, so that the CPU's next question does not find it. */
	string_list values = strings_of(arena, arena_printf(arena, "%s+0", found), "obj",
					pair_keep(plan, &answers, "born", "birth"));

	vector_each(detail, &set->details)
		vector_push(arena, &values, detail->name);
	pair_start_plan(plan, &answers, set->lives, NULL);
	pair_end_plan(plan, births, ask, births->kept.keys, hit, strings_of(arena, "obj", birth));
	if (set->addition_filter)
		addition_plan(plan, set, &answers, found, state);
	pair_end_plan(plan, &answers, ask, answers.kept.keys, set->step, values);
}

void set_plan(struct plan *plan, struct set *set)
{
	/* Each refers only to those before it, so that they can be removed in the opposite order.
	 */
	const struct synthetic *state = link_define(plan, set, "state", "obj alive", NULL);
	const struct synthetic *life = link_define(plan, set, "life", "obj alive", NULL);
	const struct synthetic *hit = link_define(plan, set, "hit", "obj birth", NULL);
	struct arena *arena = plan->arena;
	struct pair births;
	const char *birth;

	set->step = link_define(plan, set, "step", "obj asked birth", &set->details);
	set->ask = link_define(plan, set, "ask", "obj", &set->details);
	set->pick = link_define(plan, set, "pick", "obj", NULL);
	births = births_plan(plan, set, state, life, &birth);
	answers_plan(plan, set, hit, state, &births, birth);
	/* The product uses the birth up, and is the 0 that `state` takes for "not alive". */
	pair_end_plan(plan, &births,
		      (struct event_use){ set->ask->event, set->lives, set->removal_filter },
		      births.kept.keys, state,
		      strings_of(arena, "obj", arena_printf(arena, "%s*0", birth)));
}

void set_add(struct plan *plan, const struct set *set, struct event_use use, const char *field)
{
	plan_relay(plan, use, set->pick, strings_of(plan->arena, field));
}

void set_test(struct plan *plan, const struct set *set, struct event_use use, string_list fields)
{
	plan_relay(plan, use, set->ask, fields);
}
