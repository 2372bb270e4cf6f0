/* The state of a timeline, and the pieces that its entries are written from. */
#pragma once

#include "ftctl/event/marker.h"
#include "ftctl/output/printer.h"
#include "tracks.h"

/* Above any real pid. */
#define CPUS_PROCESS 5000000
#define INTERRUPTS_PROCESS 5000001
#define SLOW_CALL_PROCESS 5000002

struct timeline {
	struct printer printer;
	struct map stems;
	struct tracks tracks, cpus;
	struct tracks marks, asyncs; /* see timeline_marks.c */
	struct buffer scratch, mark_text;
	uint64_t last_ts;
	uint64_t given_up,
		later_orphans; /* entries closed to save memory; exits without one since */
	bool has_entries;
};

/* Up to and with its time. The caller closes the object. */
struct buffer *timeline_entry_start(struct timeline *timeline, const struct track *track,
				    char phase, const char *name, uint64_t ts);
void timeline_duration_add(struct buffer *out, uint64_t start, uint64_t end);
/* `what` is "process_name" or "thread_name". */
void timeline_label_add(struct timeline *timeline, const struct track *track, const char *what,
			const char *name);
struct track *timeline_track_find(struct timeline *timeline, int process, int thread);
/* That of its thread, or of its CPU's interrupts. */
struct track *timeline_event_track(struct timeline *timeline, const struct event *event);
/* "KEY":{...} with its CPU, fields and stacks. */
void timeline_arguments_add(struct timeline *timeline, struct buffer *out, const char *key,
			    const struct event *event);
/* The innermost open slice of a thread's track becomes an instant. */
void timeline_unpaired_close(struct timeline *timeline, struct track *track);

/* These are in timeline_marks.c. The first returns false for what should be an instant. */
bool timeline_mark_take(struct timeline *timeline, const struct event *event);
/* Whether the thread has begun a mark's slice after that time, which is still open. */
bool timeline_mark_is_open(struct timeline *timeline, const struct track *track, uint64_t since);
/* The open slices of a thread's marks, or for NULL of all marks, become instants. */
struct error *timeline_marks_close(struct timeline *timeline, const struct track *thread);
