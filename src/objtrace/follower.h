/* Turns the chain's events into the steps of objects, each with an identity of its own. */
#pragma once

#include "sightings.h"

/* One object, from when it is picked up until it ends. */
struct life {
	uint64_t address, birth;
	uint64_t id;	     /* counts all objects */
	uint64_t generation; /* counts those at this address */
	pid_t process;	     /* in a program */
	bool has_ended;
	struct life *next; /* at the same address in another process */

	/* Of its latest step. */
	uint64_t step_count, first_ts, last_ts, last_caller;
	const char *last_function;
	enum site_kind last_kind;
	int last_cpu;

	/* These belong to the view. */
	struct buffer memory;
	struct {
		int tid, cpu;
		char comm[COMM_LENGTH_MAX + 1];
	} last_task;
};

struct object_step {
	const struct event *event;
	const struct sighting *sighting;
	struct life *life;
	const char *function, *caller; /* the caller may be NULL */
	field_list fields;
	bool is_end;
};

struct follower;

struct view {
	struct printer *printer;
	bool names_values; /* or else there is one field, shown as "value" */
	/* Called before the life's record of its latest step is changed. */
	void (*step)(struct view *self, const struct object_step *step);
	/* The life is over, or the capture is; may be NULL. */
	void (*close)(struct view *self, struct life *life);
};

void view_start(struct view *view, enum objtrace_view kind);
