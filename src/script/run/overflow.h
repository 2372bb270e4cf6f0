/*
 * Runs the effects that the kernel's tables cannot. Two kinds of hits are recorded for that:
 *
 * - those that no table could take exactly, as a read has failed or a key's text is odd;
 * - all hits of an event, from well before one of its tables is full (request/filling.h).
 *
 * A table never frees a row. So a hit whose key is not in it afterwards has been dropped, and any
 * other has been counted. There is no moment of handing over, at which one could be missed:
 *
 *   open by pid 81     the table has a row for 81, so nothing is left to do
 *   open by pid 99     it has none, even when read again: the reader runs the effect
 *
 * A start that finds no row goes into the script's own map, where its end then finds it.
 * request/drops.h works out how many hits were dropped before they were recorded.
 *
 * aggregate/pairing.h shares only the watch on the table with this. It has just spans to rescue,
 * and the synthetic event tells it which of those the kernel has paired. A hit that adds to a sum
 * fires no such event, so here the table itself is asked.
 */
#pragma once

#include "tables.h"

/*
 * Looks at the tables if that is due, and has the hits recorded for those that are filling. The
 * records up to that time have been taken.
 */
struct error *overflow_watch(struct tables *tables, uint64_t ts);
/* Takes the record of a hook that the kernel runs, once the machine has its cells. */
struct error *overflow_hit(struct tables *tables, const struct hook *hook,
			   const struct event *event);
bool event_is_span(const struct event *event);
/* Takes the record of such a one. */
struct error *overflow_span(struct tables *tables, const struct event *event);
/* Adds the hits that neither a table nor the reader has got, or a lower bound. */
void overflow_account(struct tables *tables, struct losses *losses);
