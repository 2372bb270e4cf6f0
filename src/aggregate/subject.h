/*
 * The kernel's limit to some tasks passes a switch or a wake-up if the task on either side is one
 * of them. A latency that starts there is about one side, which its key names. With `sleep` as 81:
 *
 *   --from 'sched_switch task=prev_pid' --key task    81 ==> 0   starts a wait of the command
 *                                                     14 ==> 81  is passed too, but is about 14
 *
 * No filter in the kernel can tell them apart, as the command has children. So the reader does.
 */
#pragma once

#include "tables_plan.h"

/* For a source in a capture that is limited to some tasks. Its keys are fetched. */
struct error *subject_choose(struct aggregate *aggregate, struct source *source);
/* Whether the event is about one of those tasks. */
bool subject_is_followed(const struct aggregate *aggregate, const struct feed *feed,
			 const struct event *event);
