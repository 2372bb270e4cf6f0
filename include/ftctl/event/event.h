/* Event types with their field layouts worked out once, and the events that consumers get. */
#pragma once

#include "ftctl/base/error.h"
#include "ftctl/base/map.h"
#include "ftctl/base/vector.h"
#include "ftctl/event/data_model.h"
#include "ftctl/event/notation.h"

#define EVENT_HEADER_SIZE 8
#define EVENT_FLAG_HARDIRQ 0x08
#define EVENT_FLAG_SOFTIRQ 0x10
#define EVENT_FLAG_NMI 0x40
#define EVENT_FLAGS_OF_INTERRUPTS (EVENT_FLAG_HARDIRQ | EVENT_FLAG_SOFTIRQ | EVENT_FLAG_NMI)
/* A uprobe's flags and preempt count are all ones (6.1, 6.12), where they should be zero. */
#define EVENT_FLAGS_OF_UPROBE 0xff
#define COMM_LENGTH_MAX 15
#define FORMAT_SIZE_MAX 65536

struct assembly;
struct filter;
struct frame_file;
struct path_steps;
struct tep_event;
struct tep_handle;

enum value_kind {
	VALUE_SIGNED,
	VALUE_UNSIGNED,
	VALUE_HEX,
	VALUE_SYMBOL, /* a kernel address, to be shown by name */
	VALUE_FLOAT,
	VALUE_TEXT,
	VALUE_ADDRESS,	   /* of IPv6, or of a socket: its bytes are in `text` */
	VALUE_FAULT,	   /* the kernel could not read it */
	VALUE_UNAVAILABLE, /* there is no way to read it at this site */
};

enum field_storage {
	STORAGE_FIXED,
	STORAGE_DYNAMIC,  /* a length and an offset from the record's start */
	STORAGE_RELATIVE, /* a length and an offset from the field's end */
	STORAGE_REST,	  /* up to the end of the record */
	STORAGE_TASK,	  /* in no record: see task_fields.h */
};

struct event_field {
	const char *name;
	const char *label; /* what the user sees */
	const char *c_type;
	uint32_t offset, size, element_size;
	unsigned int bits; /* that count in each element */
	enum field_storage storage;
	enum value_kind kind;
	bool is_array;
	bool is_reordered; /* a big-endian kernel had the bytes of each element the other way round
			    */
	struct notation notation;
	const struct event_field *number; /* in ftrace's text, the 2 of "2(NO_SOCKET)"; or NULL */

	/* In probe events; see annotation.h. */
	bool fetched;
	const struct event_field *next_string, *guard, *mark, *first_byte, *length;
	bool guards_zero_only, guard_is_array;
	const struct event_field *pointer; /* on the way to it; that one's is the next */
	const struct event_field *operand; /* of its computed address; that one's is the next */
	struct path_steps *path;
};

typedef VECTOR(const struct event_field *) field_list;

struct field_view {
	const char *name, *label;
	struct notation notation; /* none leaves the format's own */
};

struct event_name {
	const char *system, *name;
};

typedef VECTOR(struct event_name) event_name_list;

/* An event whose values are in two records: see assembler.h. */
struct event_parts {
	struct event_name main, companion;
	bool renames; /* the main record gives these fields, in place of all that it has: */
	VECTOR(struct event_field) fields;
};

/* What a capture knows about an event beyond its format. */
struct event_view {
	const char *title; /* in text: "vfs_read" */
	const char *label; /* in JSON: "kprobe:vfs_read" */
	/* If `selects` is set these are all the fields to show, in order. */
	VECTOR(struct field_view) fields;
	bool selects;
	bool is_internal;	/* it serves ftctl, and is never shown */
	bool lacks_stacks;	/* though other events of the capture have them */
	bool is_kprobe;		/* or an fprobe */
	const char *entry_site; /* of a kprobe on the entry of one function; or NULL */
	struct filter *recheck; /* the part of the filter that the kernel cannot decide */

	/* These are for assembler.h. */
	const struct event_parts *parts; /* or NULL */
	event_name_list copies;		 /* of it or its companion, for further CPUs */
	const char *instance;		 /* that records it; or NULL for any */
};

struct event_type {
	unsigned int id;
	const char *system, *name;
	const char *title, *label;
	bool is_dynamic;     /* it has no print format worth following */
	bool needs_symbols;  /* of the kernel, to be printed */
	uint32_t fixed_size; /* the least that a whole record has */
	VECTOR(struct event_field) fields;
	field_list shown;
	/* Where a probe fired: `site`, and for a return probe also `return_site`. */
	const struct event_field *site, *return_site;
	const struct event_field *comm, *caller;
	const struct event_field *verbatim; /* the whole text, if the event was read from text */
	const struct event_view *view;	    /* or NULL */
	const struct assembly *assembly;    /* NULL if one record of its own id has it as it is */
	struct tep_event *parsed;
	unsigned int task_facts; /* that its events can have */
	uint64_t count;		 /* of the events that were passed on */
	void *output_program;	 /* belongs to output/ */
	struct data_model model; /* of its kernel; all zeros if it was read from text */
};

struct frame {
	uint64_t address;
	const char *name; /* of the function, or else of the file; or NULL */
	uint64_t offset;  /* from the start of that */
	bool names_file;
	bool is_inlined; /* into the next frame, whose address it has */
	/* For a frame that names a file which was open: see src/stacks/noted_files.h. */
	bool follows_call;
	struct frame_file *file;
};

/* The innermost frame comes first. */
struct stack {
	const struct frame *frames;
	size_t count;
	bool is_cut;
};

enum task_fact {
	TASK_PID = 1,
	TASK_UID = 2,
	TASK_CGROUP = 4
};

/* What an event's task was at the time. */
struct task_facts {
	unsigned int known; /* which of these */
	int pid;
	uint32_t uid;
	const char *cgroup; /* equal paths are one string, which outlives the event */
};

struct event {
	uint64_t ts;
	int cpu;
	int tid;
	uint8_t flags, preempt_count;
	const char *comm;
	struct event_type *type;
	const char *data;
	uint32_t size;
	bool lacks_flags;
	bool is_in_ticks;     /* `ts` is of a recording's clock that counts no nanoseconds */
	const char *instance; /* in a recording of several; else NULL */
	const struct stack *kstack, *ustack; /* NULL unless they were asked for */
	struct task_facts task;
};

/* Its CPU and its level of interrupt. What fires within one event has the same. */
static inline uint64_t event_context(const struct event *event)
{
	return (uint64_t)event->cpu << 8 | (event->flags & EVENT_FLAGS_OF_INTERRUPTS);
}

/* The kernel's constant strings by address, as printk_formats lists them. Read on first need. */
struct constants {
	const char *(*read)(struct constants *self);
	/* These belong to output/. */
	struct arena *arena;
	struct map texts;
	bool is_read;
};

/* Whether a format is surely that of a probe or a synthetic event. An eprobe's does not say. */
bool format_is_of_probe(const char *system, const char *format);
/* Without the count of an array of strings, "char[][2]", at which libtraceevent drops all fields.
 */
const char *format_mend(struct arena *arena, const char *format);

/* A handle for event_type_parse(), which lives as long as the arena. It has the default model. */
struct tep_handle *event_parser_new(struct arena *arena);
/* For the types that are parsed from now on. */
void event_parser_model_set(struct tep_handle *parser, struct data_model model);
/* `view` may be NULL. `is_dynamic` is for probes and synthetic events. */
struct error *event_type_parse(struct arena *arena, struct tep_handle *parser, const char *system,
			       const char *format, bool is_dynamic, const struct event_view *view,
			       struct event_type **type);
/* For a type that was parsed without one. */
void event_view_apply(struct arena *arena, struct event_type *type, const struct event_view *view);

/* By the label under which it is shown; NULL if there is none. */
const struct event_field *event_shown_find(const struct event_type *type, const char *label);
/* By its name in the format, or that of a field of the task; NULL if there is none. */
const struct event_field *event_field_find(const struct event_type *type, const char *name);
/* Gives a field that is already fetched a type such as errno. `field` is the caller's copy. */
struct error *event_field_retype(struct event_field *field, const struct notation_type *type);
