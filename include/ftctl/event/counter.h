/* A consumer that only counts its events. */
#pragma once

#include "ftctl/event/consumer.h"

/* Also the start for a consumer that has business with only some of the calls. */
void counter_start(struct consumer *consumer);
