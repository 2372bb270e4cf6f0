/* Applies a plan to tracefs, and remembers how to take it back. */
#pragma once

#include "ftctl/base/reporter.h"
#include "ftctl/plan/plan.h"
#include "ftctl/tracefs/tracefs.h"

struct journal;

struct journal *journal_new(const struct tracefs *tracefs, const struct plan *plan,
			    struct reporter *reporter);

/*
 * Applies the steps of a phase that have not yet run. An interrupt gives ERROR_CANCELLED. After
 * any failure the caller must call journal_undo().
 */
struct error *journal_apply(struct journal *journal, enum phase phase);
/* Whether the plan defines this event, but the kernel refused each of its optional sites. */
bool journal_skipped(const struct journal *journal, struct event_name event);
/* The probes that the kernel accepted. */
size_t journal_probe_count(const struct journal *journal);

/* Takes back the steps of PHASE_START, which open the recording. */
struct error *journal_stop(struct journal *journal);
/* Takes back those that arm probes and triggers. The buffers keep their events and tracer. */
struct error *journal_disarm(struct journal *journal);
/* Takes everything back. Goes on after a failure, and names what is left. */
struct error *journal_undo(struct journal *journal);

/* Applies a whole plan, or on failure nothing. */
struct error *plan_apply(const struct tracefs *tracefs, const struct plan *plan,
			 struct reporter *reporter);
