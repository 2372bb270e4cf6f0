/*
 * The event that the chain records for each step. Triggers outlive the ftctl that made them:
 * never change these names, numbers or the order of the fields.
 */
#pragma once

#include "ftctl/event/annotation.h"
#include "ftctl/objtrace/objtrace.h"

#define CHAIN_PREFIX "objtrace_"
#define STEP_EVENT_STEM "value"

/* The first fields of the event. The object's own follow. */
enum step_field {
	STEP_OBJECT,
	STEP_ASKED, /* differs from the object if the chain was disturbed */
	STEP_BIRTH, /* when it was picked up */
	STEP_SITE,
	STEP_FUNCTION,
	STEP_CALLER,
	STEP_DEPTH, /* the preempt count, before the chain added to it */
	STEP_FIELD_COUNT,
};

/*
 * Without a chain, each site's own event has these in place of the first fields. A function or a
 * caller of 0 is in the kernel's own fields. The event that picks objects up has the last three.
 */
#define SITE_FIELD_OBJECT ANNOTATION_PREFIX "o_object"
#define SITE_FIELD_SITE ANNOTATION_PREFIX "o_site"
#define SITE_FIELD_FUNCTION ANNOTATION_PREFIX "o_fn"
#define SITE_FIELD_CALLER ANNOTATION_PREFIX "o_caller"
#define PICK_FIELD_OBJECT ANNOTATION_PREFIX "o_picked"
#define PICK_FIELD_LIMIT ANNOTATION_PREFIX "o_limit"
#define PICK_FIELD_CAPACITY ANNOTATION_PREFIX "o_capacity"

/* A site's number is its kind, plus SITE_KIND_COUNT times its index in `sites`, or 0. */
enum site_kind {
	SITE_SEEN,
	SITE_SOURCE,
	SITE_CARRIED,
	SITE_END = 4,
	SITE_REBIRTH, /* the memory is made a new object, so the old one must have ended */
	SITE_KIND_COUNT = 8,
};

struct step_site {
	const char *title;	  /* NULL to name the kernel function at hand */
	const struct site *site;  /* in a program; or NULL */
	const struct map *wanted; /* the functions of a glob that do take the object; or NULL */
};

struct objtrace {
	VECTOR(struct step_site) sites;
	struct event_name step_event;
	const char *instance; /* that records the steps */

	bool in_program;
	bool at_every_function;
	bool names_value; /* the one field has a name of the user's */
	uint64_t count;
	field_list task_fields;

	/* Without a chain. */
	uint64_t address; /* as in the request */
	bool carries, starts_closed, ends_at_stop;
	event_name_list starts, stops;
	int_list cpus;
};
