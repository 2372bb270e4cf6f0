#include "sightings.h"

#include "ftctl/base/text.h"
#include "ftctl/event/interrupts.h"
#include "ftctl/event/value.h"
#include "ftctl/plan/plan.h"
#include "ftctl/request/set.h"

enum role {
	ROLE_STEP, /* of a chain */
	ROLE_SITE,
	ROLE_PICK,
	ROLE_START,
	ROLE_STOP,
};

/* Where a type has its values. Each field may be NULL. */
struct layout {
	enum role role;
	struct set_table *set;
	const struct event_field *object, *site, *function, *caller, *limit, *capacity;
};

void sightings_start(struct sightings *sightings, struct arena *arena,
		     const struct objtrace *objtrace)
{
	*sightings = (struct sightings){ arena, objtrace, .picked = { sizeof(uint64_t) },
					 .carried = { sizeof(uint64_t) },
					 .is_closed = objtrace && objtrace->starts_closed };
	dict_defer(arena, &sightings->picked);
	dict_defer(arena, &sightings->carried);
}

static struct set_table *set_find(struct sightings *sightings, const struct event_type *type)
{
	const char *tag = sightings->objtrace
				  ? ""
				  : arena_strndup(sightings->arena, type->name,
						  strlen(CHAIN_PREFIX) + PLAN_ID_LENGTH);
	struct set_table *set = map_get(&sightings->sets, tag);

	if (!set) {
		set = *vector_push(sightings->arena, &sightings->all_sets,
				   set_table_new(sightings->arena, 1, 1));
		map_put(sightings->arena, &sightings->sets, tag, set);
	}
	return set;
}

static bool is_listed(const event_name_list *names, struct event_name wanted)
{
	return vector_any(name, names, event_name_equal(*name, wanted));
}

static bool role_find(const struct objtrace *objtrace, const struct event_type *type,
		      enum role *role)
{
	struct event_name name = { type->system, type->name };

	if (!objtrace && !objtrace_owns(name))
		return false;
	if (event_field_find(type, SITE_FIELD_SITE))
		*role = ROLE_SITE;
	else if (event_field_find(type, PICK_FIELD_OBJECT))
		*role = ROLE_PICK;
	else if (objtrace && is_listed(&objtrace->starts, name))
		*role = ROLE_START;
	else if (objtrace && is_listed(&objtrace->stops, name))
		*role = ROLE_STOP;
	else if (objtrace
			 ? objtrace->step_event.name && event_name_equal(name, objtrace->step_event)
			 : text_matches("*_" STEP_EVENT_STEM, name.name))
		*role = ROLE_STEP;
	else
		return false;
	return *role != ROLE_STEP || type->shown.count >= STEP_FIELD_COUNT;
}

bool sightings_prepare(struct sightings *sightings, const struct event_type *type,
		       size_t *field_count)
{
	struct layout layout = { .site = event_field_find(type, SITE_FIELD_SITE) };

	if (!role_find(sightings->objtrace, type, &layout.role))
		return false;
	layout.set = set_find(sightings, type);
	layout.object = event_field_find(type, layout.role == ROLE_PICK ? PICK_FIELD_OBJECT
									: SITE_FIELD_OBJECT);
	layout.function = event_field_find(type, SITE_FIELD_FUNCTION) ?: type->site;
	layout.caller = type->return_site ?: event_field_find(type, SITE_FIELD_CALLER);
	layout.limit = event_field_find(type, PICK_FIELD_LIMIT);
	layout.capacity = event_field_find(type, PICK_FIELD_CAPACITY);
	map_put_number(sightings->arena, &sightings->layouts, (uintptr_t)type,
		       arena_copy(sightings->arena, &layout, sizeof(layout)));
	*field_count = 0;
	if (layout.role <= ROLE_SITE)
		*field_count =
			type->shown.count - (layout.role == ROLE_STEP ? STEP_FIELD_COUNT : 0);
	return true;
}

bool sightings_own(const struct sightings *sightings, const struct event *event)
{
	return map_get_number(&sightings->layouts, (uintptr_t)event->type);
}

static uint64_t step_number(const struct event *event, enum step_field index)
{
	return field_number(event->type->shown.items[index], event);
}

static bool step_read(struct sightings *sightings, const struct event *event,
		      struct sighting *sighting)
{
	const field_list *shown = &event->type->shown;

	*sighting = (struct sighting){ step_number(event, STEP_OBJECT),
				       step_number(event, STEP_BIRTH),
				       step_number(event, STEP_SITE),
				       step_number(event, STEP_FUNCTION),
				       step_number(event, STEP_CALLER),
				       step_number(event, STEP_DEPTH) % EVENT_FLAGS_OF_UPROBE,
				       { shown->items + STEP_FIELD_COUNT,
					 shown->count - STEP_FIELD_COUNT } };
	if (sighting->object == step_number(event, STEP_ASKED))
		return true;
	sightings->disturbed++;
	return false;
}

/* 0, which is never a member, for a field that is missing or could not be read. */
static uint64_t number_of(const struct event_field *field, const struct event *event)
{
	return field ? field_value(field, event).number : 0;
}

static uint64_t *task_entry_find(const struct dict *dict, const struct event *event)
{
	return dict_find(dict, &event->tid, sizeof(event->tid));
}

static void task_entry_set(struct dict *dict, const struct event *event, uint64_t object)
{
	*(uint64_t *)dict_add(dict, &event->tid, sizeof(event->tid)) = object;
}

static bool is_wanted(const struct sightings *sightings, uint64_t object)
{
	return !sightings->objtrace || !sightings->objtrace->address ||
	       object == sightings->objtrace->address;
}

static void pick_read(struct sightings *sightings, const struct layout *layout,
		      const struct event *event)
{
	struct event_name name = { event->type->system, event->type->name };
	uint64_t object = number_of(layout->object, event);

	if (!is_wanted(sightings, object))
		return;
	/* With --object, the set stays one of a single address. */
	if (!sightings->objtrace || !sightings->objtrace->address) {
		layout->set->limit = number_of(layout->limit, event);
		layout->set->capacity = number_of(layout->capacity, event);
	}
	set_table_add(layout->set, object, event->ts);
	task_entry_set(&sightings->picked, event, object);
	if (layout->set->limit && layout->set->added == layout->set->limit &&
	    !is_listed(&sightings->used_up, name))
		vector_push(sightings->arena, &sightings->used_up, name);
}

/* A call of the source that did not pick the object up is a site like any other. */
static void source_kind_settle(struct sightings *sightings, const struct event *event,
			       struct sighting *sighting)
{
	uint64_t *picked = task_entry_find(&sightings->picked, event);

	if (!picked || *picked != sighting->object)
		sighting->site -= SITE_SOURCE - SITE_SEEN;
	if (picked)
		dict_remove(&sightings->picked, picked);
}

static bool site_read(struct sightings *sightings, const struct layout *layout,
		      const struct event *event, struct sighting *sighting)
{
	const struct objtrace *objtrace = sightings->objtrace;
	const uint64_t *carried = task_entry_find(&sightings->carried, event);
	enum site_kind kind;

	*sighting = (struct sighting){ number_of(layout->object, event),
				       0,
				       number_of(layout->site, event),
				       number_of(layout->function, event),
				       number_of(layout->caller, event),
				       event->preempt_count,
				       event->type->shown };
	kind = (enum site_kind)(sighting->site % SITE_KIND_COUNT);
	if (kind == SITE_CARRIED && carried)
		sighting->object = *carried;
	if (kind == SITE_SOURCE)
		source_kind_settle(sightings, event, sighting);
	/* With --object, any function that takes that address picks it up. */
	if (objtrace && objtrace->address && kind == SITE_SEEN &&
	    is_wanted(sightings, sighting->object))
		set_table_add(layout->set, sighting->object, event->ts);
	if (!set_table_test(layout->set, sighting->object, kind >= SITE_END, &sighting->birth))
		return false;
	/* An interrupt does not hand its object to the task that it lands on. */
	if (objtrace && objtrace->carries &&
	    (kind == SITE_SOURCE || !interrupts_of(arch_host(), event->flags)))
		task_entry_set(&sightings->carried, event, sighting->object);
	if (objtrace && objtrace->cpus.count && !number_listed(&objtrace->cpus, event->cpu))
		return false;
	return !sightings->is_closed;
}

bool sighting_read(struct sightings *sightings, const struct event *event,
		   struct sighting *sighting)
{
	const struct layout *layout = map_get_number(&sightings->layouts, (uintptr_t)event->type);

	if (layout->role == ROLE_STEP)
		return step_read(sightings, event, sighting);
	/* The kernel has counted a companion that could not run. */
	if (event->size < event->type->fixed_size && layout->role <= ROLE_PICK)
		return false;
	if (layout->role == ROLE_SITE)
		return site_read(sightings, layout, event, sighting);
	if (layout->role == ROLE_PICK) {
		pick_read(sightings, layout, event);
		return false;
	}
	sightings->is_closed = layout->role == ROLE_STOP;
	sightings->has_ended |= sightings->is_closed && sightings->objtrace->ends_at_stop;
	return false;
}

size_t sightings_live_count(const struct sightings *sightings)
{
	size_t count = 0;

	vector_each(set, &sightings->all_sets)
		count += (*set)->births.count;
	return count;
}

void sightings_forget(struct sightings *sightings)
{
	sightings->forgotten += sightings_live_count(sightings);
	vector_each(set, &sightings->all_sets)
		dict_clear(&(*set)->births);
}

void sightings_losses_add(const struct sightings *sightings, struct losses *losses)
{
	loss_add(losses, LOSS_MIXED_UP, sightings->disturbed);
	vector_each(set, &sightings->all_sets)
		loss_add(losses, LOSS_TABLE_FULL, (*set)->dropped);
}
