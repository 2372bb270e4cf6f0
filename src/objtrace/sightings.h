/*
 * Reads where an object was seen, by either way. A chain has chosen in the kernel, and each of its
 * records is a sighting. Without one every site is recorded, and the choice is made here:
 *
 *   see    0xa0    a stranger          see    0xb0    a stranger
 *   pick   0xa0    born at this time   end    0xa0    a sighting, and the last
 *   source 0xa0    a sighting          see    0xa0    a stranger again
 */
#pragma once

#include "ftctl/base/dict.h"
#include "step.h"

struct sighting {
	uint64_t object, birth; /* the second is when it was picked up */
	uint64_t site, function, caller;
	unsigned int depth; /* the preempt count */
	field_list fields;
};

struct sightings {
	struct arena *arena;
	const struct objtrace *objtrace; /* NULL for triggers */
	struct map layouts;		 /* by the type's address */
	struct map sets;		 /* by the tag of their trigger */
	VECTOR(struct set_table *) all_sets;
	event_name_list used_up; /* the events that pick objects for a set whose limit is reached */
	struct dict picked, carried; /* the object of each task */
	bool is_closed, has_ended;   /* by --start and --stop */
	uint64_t disturbed, forgotten;
};

void sightings_start(struct sightings *sightings, struct arena *arena,
		     const struct objtrace *objtrace);
/* Returns whether the type is one of objtrace's. `field_count` is then that of the object's fields.
 */
bool sightings_prepare(struct sightings *sightings, const struct event_type *type,
		       size_t *field_count);
bool sightings_own(const struct sightings *sightings, const struct event *event);
/* For an event that they own. Returns whether it is a sighting. */
bool sighting_read(struct sightings *sightings, const struct event *event,
		   struct sighting *sighting);
/* After a loss, an object may have ended unseen. */
void sightings_forget(struct sightings *sightings);
/* How many objects the reader itself follows now. */
size_t sightings_live_count(const struct sightings *sightings);
void sightings_losses_add(const struct sightings *sightings, struct losses *losses);
