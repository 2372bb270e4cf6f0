/* Takes events into the tally. */
#pragma once

#include "ftctl/event/event.h"
#include "model.h"

void samples_prepare(struct aggregate *aggregate, struct event_type *type);
void samples_take(struct aggregate *aggregate, const struct event *event);
/* Forgets the starts that wait, whose ends may have been lost. */
void samples_forget_starts(struct aggregate *aggregate);
/* Adds the held pairs that ended before that time: see pairing.h. */
void samples_release_held(struct aggregate *aggregate, uint64_t ts);
