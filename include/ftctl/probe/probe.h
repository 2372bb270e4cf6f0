/*
 * Builds one event from a target: add its fields, then its filter, and then put it in a plan.
 * An event that exists is used as it is, unless its fields need an eprobe.
 */
#pragma once

#include "ftctl/probe/reading.h"
#include "ftctl/probe/target.h"

/* A fetch can start here for the current task, if the kernel has it or the probe has a
 * `task_offset`. */
#define TASK_ROOT "$current"

struct probe_field {
	const char *name; /* in the kernel */
	const char *label;
	bool is_hidden;
	bool is_default;
	bool needs_no_guard;
	const struct event_field *plain; /* the existing event's field that it is; or NULL */
	struct reading *readings;	 /* one for each site */

	struct notation notation;

	/* Settled when the probe is planned. */
	struct reading shape; /* what the sites have in common */
	bool is_marked;
	const char *guard; /* its annotation's prefix, or NULL */
};

/* A comparison in the filter. */
struct condition {
	struct filter *node;
	struct probe_field *field; /* NULL for what every event has */
	const char *text;	   /* for the kernel, if that does not test `field` */
	bool is_misordered; /* by the kernel, which takes a system call's int for 64 unsigned bits
			     */
};

struct probe {
	struct probe_context *context;
	struct target *target;
	VECTOR(struct probe_field *) fields;
	bool selects;	      /* the user chose the fields */
	bool must_define;     /* use an eprobe even for plain fields */
	bool kernel_decides;  /* no reader will test the filter again */
	bool reader_orders;   /* leave misordered conditions to the reader, and not to an eprobe */
	bool is_unread;	      /* its records only feed triggers, so they need no annotations */
	bool wants_twin;      /* to count the records that are too large: see oversize.h */
	bool is_stand_in;     /* for an eprobe: see stand_in.h */
	uint64_t task_offset; /* for TASK_ROOT: where the task is among the per-CPU variables; or 0
			       */
	struct filter *filter;
	VECTOR(struct condition) conditions;
	bool is_lasting; /* so its reader has no view. Its plan tells */
};

/* What a planned probe leaves for its user to arm. */
struct probe_event {
	struct event_name name;
	const char *filter;  /* for the kernel; or NULL */
	struct filter *test; /* the whole filter, in case only the reader can test it; or NULL */
	struct event_view *view;
	enum phase phase;	/* in which to arm it */
	bool is_defined;	/* by this plan */
	struct event_name twin; /* its name may be NULL */
	const char *twin_filter;
	bool twin_has_hist; /* to count with */
};

struct probe *probe_new(struct probe_context *context, struct target *target);

/* `field` may be NULL. A site that lacks the value shows it as unavailable. */
struct error *probe_field_add(struct probe *probe, const struct field_spec *spec, bool is_hidden,
			      struct probe_field **field);
/* The same with a place for each site. `label` is copied to the field's name if it can be. */
struct error *probe_places_add(struct probe *probe, const char *label, const struct place *places,
			       const char *type, struct probe_field **field);
/* The fields that the user wrote, or if there are none and `defaults` is set, all that is known. */
struct error *probe_fields_add(struct probe *probe, const struct probe_spec *spec, bool defaults);
struct probe_field *probe_field_find(const struct probe *probe, const char *label);
/* How an expression is shown: its text, without idle blanks. */
const char *expr_label(struct arena *arena, const struct expr *expr);

/* Fetches what the spec's filter needs. */
struct error *probe_filter_add(struct probe *probe, const struct probe_spec *spec);

/* One of its fields that only the reader knows (event/task_fields.h); or NULL. */
const struct probe_field *probe_task_field(const struct probe *probe);
/* For such a field, where there is no reader. */
struct error *task_field_refusal(const struct probe_field *field) returns_error;
/* Whether the filter of a probe, which may be NULL, tests such a field, a path or a computed
 * address. */
bool probe_text_needs_reader(struct probe_context *context, const char *text);
/* Whether a field has an index that is no constant. Such a probe can be planned only once. */
bool probe_computes_address(const struct probe *probe);
/* Whether the filter tests the task's name. */
bool probe_tests_comm(const struct probe *probe);
/*
 * For a probe whose records only a reader uses. That can itself give an event's number another
 * type, as in call_site:symbol, or order a system call's int. So neither will need an eprobe.
 */
void probe_leave_to_reader(struct probe *probe);

/* If the reading is just one of the event's own numbers: that field, with the reading's type. */
struct event_field *own_field_cast(const struct probe *probe, const struct reading *reading);
/* False only for an event that exists and has all the fields itself. */
bool probe_needs_definition(const struct probe *probe);
/* Adds the definitions to the plan. With no `name`, the plan makes one up. */
struct error *probe_plan(struct probe *probe, struct plan *plan, const struct event_name *name,
			 struct probe_event *event);
/* Has an instance record a planned event, and any others that are parts of it. */
void probe_event_record(struct plan *plan, const struct probe_event *event, struct arming where,
			const char *filter);

/*
 * For a planned probe whose fields the kernel is to use itself. Returns why it never can, or NULL.
 * `failed` is then a filter that passes the records in which a read has failed, or NULL if none
 * can.
 */
const char *probe_kernel_limit(const struct probe *probe, const struct probe_event *event,
			       const char **failed);
/* A filter that passes if that string has any text. A guard has some once it has tripped. */
const char *text_filter(struct arena *arena, const char *name);
/* Whether it is a system call's own argument, which to the kernel is 64 unsigned bits. */
bool probe_field_is_syscall_argument(const struct probe *probe, const struct probe_field *field);
/* Whether it is a system call's argument that only an eprobe gives its true width and sign. */
bool probe_field_is_retyped(const struct probe *probe, const struct probe_field *field);
/* A field's name in the planned event. */
const char *probe_field_name(const struct probe_field *field, const struct probe_event *event);

/* The address of the task that runs on a CPU, given `task_offset` as in struct probe. */
struct fetch task_of_cpu(struct arena *arena, uint64_t task_offset, size_t cpu);
/* How many steps of one fetch can read memory. */
unsigned int fetch_depth_limit(struct probe_context *context);

/* Adds one site's definition. `arguments` follows the site's text with no blank added. */
struct step *site_plan(struct plan *plan, const struct site *site, const char *head,
		       struct event_name event, const char *arguments);
