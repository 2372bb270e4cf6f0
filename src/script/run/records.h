/* Fills a machine's cells from the kernel's records. */
#pragma once

#include "script/eval/machine.h"

void records_prepare(struct script *script, struct event_type *type);
/* The hook that an event makes run, with its cells filled in; or NULL if the event only goes before
 * such a one. */
struct hook *record_take(struct machine *machine, const struct event *event);
