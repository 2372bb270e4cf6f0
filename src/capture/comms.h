/* The names of tasks, for events that carry only an id. */
#pragma once

#include "ftctl/tracefs/tracefs.h"

struct comms;

struct comms *comms_new(struct arena *arena, const struct tracefs *tracefs);
/* Call before each round of reading: names change, so old answers expire. */
void comms_age(struct comms *comms, uint64_t now);
/* Valid until the next call. */
const char *comms_find(struct comms *comms, int tid);
