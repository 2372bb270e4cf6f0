/* The consumer that prints each event as one line. */
#pragma once

#include "ftctl/base/reporter.h"
#include "ftctl/base/sink.h"
#include "ftctl/output/call.h"

struct slow_call;

struct printer {
	struct consumer consumer;
	void (*call)(struct printer *self, const struct call *call); /* see calls.h; or NULL */
	struct arena *arena;
	struct sink *sink;
	enum output_format format;
	struct kallsyms *kallsyms;
	struct constants *constants;   /* or NULL */
	struct signatures *signatures; /* for the arguments of calls; or NULL */
	struct head_cache heads;
	struct reporter *reporter;
	/* Called where the slow call begins, and where it ends: see slow_mark.h. It may be NULL. */
	void (*mark)(struct printer *self, const struct slow_call *call, bool is_end);
};

/*
 * Sets up `consumer`. Whoever prints lines of another kind replaces its `event`, and keeps its
 * handling of loss, flushing and the summary.
 */
void printer_start(struct printer *printer);
/* One that only prints lines. Its caller sets the members after `arena`. */
struct printer *line_printer_new(struct arena *arena);
struct error *printer_event(struct consumer *consumer, const struct event *event);
struct error *printer_lost(struct consumer *consumer, int cpu, int64_t count);
struct error *printer_finish(struct consumer *consumer, struct losses *losses);
