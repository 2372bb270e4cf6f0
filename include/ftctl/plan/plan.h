/*
 * What a command wants from tracefs, as plain data: writes, each with its undoing. The same plan
 * is applied by tracefs/ or printed as a dry run. That of `ftctl trace k:vfs_read` is, in short:
 *
 *   PHASE_INSTANCE  mkdir instances/ftctl_ID                   undone by rmdir
 *   PHASE_DEFINE    p:ftctl_ID/vfs_read_ID vfs_read ...        undone by -:ftctl_ID/vfs_read_ID
 *   PHASE_ARM       1 to that event's enable file              goes with the instance
 *   PHASE_START     1 to the instance's tracing_on
 */
#pragma once

#include <sys/types.h>

#include "ftctl/base/buffer.h"
#include "ftctl/base/number.h"
#include "ftctl/kernel/filters.h"
#include "ftctl/kernel/hist.h"
#include "ftctl/plan/borrow.h"

#define PLAN_GROUP "ftctl"
#define PLAN_ID_LENGTH 8
/* How a dry run's id starts. Whoever pastes its lines holds no lock, and yet is not dead. */
#define PLAN_DRY_RUN_ID "0000"
#define EVENT_NAME_MAX 63
/* What the kernel takes in one write, but for lists of tasks. */
#define LINE_LENGTH_MAX 4094

/* Steps run phase by phase, and within a phase in the order that they were added. */
enum phase {
	PHASE_INSTANCE,
	PHASE_DEFINE,
	PHASE_ARM,
	PHASE_LATE, /* arming that waits until the command has loaded its files, or longer */
	PHASE_START,
	PHASE_COUNT,
};

enum step_action {
	STEP_MKDIR,
	STEP_RMDIR,
	STEP_DEFINE,	/* a line for dynamic_events */
	STEP_UNDEFINE,	/* one that removes an event */
	STEP_TRIGGER,	/* a line for an event's trigger file */
	STEP_UNTRIGGER, /* one that removes a trigger */
	STEP_APPEND,	/* to a list, such as set_event_pid */
	STEP_SET,	/* a value; it is put back on failure */
};

/* A uprobe's file. If the kernel cannot be given its path, it is given the descriptor. */
struct probed_file {
	const char *path;
	int fd;
	bool by_descriptor;
	const char *name; /* that it was found by, with its links unresolved */
	const char *root; /* of the process that has it under that name; NULL for our own */
};

/* A hist of the plan, and where its table can be read. */
struct planned_hist {
	struct hist hist;
	const char *path;
	size_t index; /* among the tables in that file */
};

struct step {
	enum step_action action;
	const char *instance; /* NULL for the top level */
	const char *file;     /* within the instance */
	const char *text;
	/* In a uprobe's definition, the file goes between `text` and `text_after_file`. */
	const struct probed_file *probed;
	const char *text_after_file;
	struct event_name event; /* that it defines or acts on, if any */
	const char *subject;	 /* for messages: "cannot <subject>" */
	enum feature needs;
	/* What the text was rendered from, if it is one of these. */
	const struct planned_hist *hist;
	const struct synthetic *synthetic;
	/* One site of many. If the kernel refuses it, it is skipped and counted. */
	const char *optional_site;
	bool is_twin;	 /* it repeats a site: see probe/oversize.h */
	bool is_service; /* it copies a stack: the user counts neither it nor its misses */
};

/* An event that the capture reads. */
struct planned_event {
	struct event_name name;
	struct event_view *view; /* or NULL */
	bool report_silence;	 /* say at the end if it never fired */
};

/* A semaphore that PHASE_LATE waits for. */
struct late_semaphore {
	uint64_t inode;
	uint64_t offset;   /* in the file */
	uint64_t distance; /* in memory, from the file's first mapping */
};

/* See counters.h. */
struct hit_counter {
	const struct planned_hist *hist;
	const char *instance; /* whose rings count, if no hist does */
};

struct oversize_counters {
	struct hit_counter written, hit;
	const char *instance; /* of the events that they watch */
	int64_t head_start;   /* of the first, when the capture began */
	bool is_exact;
};

/* What the reader of a capture does, as the kernel cannot: see request/task_table.h. */
struct reader_duties {
	unsigned int task_facts;       /* that it must know */
	bool limits_tasks;	       /* to some cgroups */
	bool filters_tasks;	       /* by their facts */
	event_name_list starts, stops; /* the events of --start and --stop, if it is their switch */
	/* The probes that tell it of a new uid, and of a new task's cgroup. A name may be NULL. */
	struct event_name credentials, placement;
	bool shows_stops; /* the consumer gets those, as it must know of each gap */
};

/* Where a step goes, and when. */
struct arming {
	const char *instance;
	enum phase phase;
};

/* An event in one instance, and the hits of it that count there. */
struct event_use {
	struct event_name event;
	struct arming where;
	const char *filter; /* or NULL */
};

struct plan {
	struct arena *arena;
	const char *id;	   /* unique to a capture; NULL if the plan is to outlive ftctl */
	const char *group; /* of the probes that it defines */
	const char *instance;
	const char *task_instance; /* where -p and a command limit the tasks */
	string_list also_limited;  /* further instances where they do */
	string_list services;	   /* see plan_service_add() */
	const char *copy_instance; /* the one of those that gets copies of stacks; or NULL */
	pid_t own_pid;		   /* if it is not 0, events of this process are left out */
	bool starts_closed;	   /* a trigger will switch recording on */
	bool has_stop;		   /* a trigger will switch it off */
	bool must_complete; /* half of it would be worse than all, so it ignores interrupts */
	bool traces_functions;
	bool shows_no_names;	       /* of tasks, other than those that its probes fetch */
	bool tests_followed;	       /* its consumer asks which tasks the capture is limited to */
	const char *function_instance; /* where that tracer runs */
	string_list buffers;	       /* the instances that a capture reads */
	old_setting_list borrowed;
	struct reader_duties reader;
	struct plan *aside; /* see plan_aside_start(); or NULL */
	size_t probe_count, serial;

	VECTOR(struct step) steps[PHASE_COUNT];
	VECTOR(struct planned_event) events;
	VECTOR(struct event_use) recorded;
	VECTOR(struct late_semaphore) late_semaphores;
	VECTOR(struct oversize_counters) oversize_counters;
	VECTOR(const struct planned_hist *)
	backed_hists;	      /* whose user makes up for what they drop */
	struct map names;     /* of the events that it defines */
	struct map threads;   /* that it follows */
	struct map hists;     /* the latest in each file, by path */
	struct map held;      /* the folders of the events whose module it holds */
	struct map assembled; /* the tracepoints that have a companion, by label */
	struct map
		companions; /* that uprobes share, by their arguments; and where each is enabled */
	struct map side_instances; /* by name */
	struct map switches;	   /* the events that have a traceon or traceoff trigger */
	const struct synthetic *start_relay, *stop_relay; /* that switch for other events */
};

/* A plan for state that stays, in the top-level buffer or in an instance. */
struct plan *plan_new(struct arena *arena, const char *instance);
/* A plan for a capture: it makes a private instance that records nothing until PHASE_START. */
struct plan *plan_new_capture(struct arena *arena, const char *id);
const char *plan_id_new(struct arena *arena);
const char *plan_id_for_dry_run(struct arena *arena);
/* The name for one more instance of a capture. */
const char *plan_instance_name(const struct plan *plan, const char *purpose);
/* Has the capture read an instance too, which may be a side one; or for NULL the borrowed top
 * level. */
void plan_buffer_add(struct plan *plan, const char *instance);
/* Lets a capture's steps change these settings of the top level. */
void plan_borrow(struct plan *plan, old_setting_list borrowed);
/* What the step changes of those; or NULL. */
const struct old_setting *step_old_setting(const struct plan *plan, const struct step *step);
/*
 * Adds an instance that only runs triggers, unless the plan has it. Events that fire within one
 * another need several, as the kernel warns at the sixth open event in one buffer.
 */
struct arming plan_side_instance(struct plan *plan, const char *instance);
/*
 * Between these two calls, what is planned goes to an instance of its own, with the same limit to
 * tasks, that another consumer reads. `aside` then has its buffer and its events.
 */
void plan_aside_start(struct plan *plan, const char *purpose);
void plan_aside_end(struct plan *plan);
/* Whether the reader drops events, so that a recording cannot take the kernel's pages whole. */
bool plan_reader_chooses(const struct plan *plan);
/*
 * Adds a buffer for records that only serve ftctl, such as copies of stacks. It is read as it
 * fills, even by `record`, and --start and --stop do not switch it. What it loses are no events.
 */
const char *plan_service_add(struct plan *plan, const char *purpose);
/* NULL is the top level. */
bool plan_is_service(const struct plan *plan, const char *instance);
/* Gives the task limit an instance of its own, so that the main one sees every task. */
void plan_split_tasks(struct plan *plan);

struct step *plan_add(struct plan *plan, enum phase phase, struct step step);
void plan_set(struct plan *plan, enum phase phase, const char *instance, const char *file,
	      const char *text);
/* A name for a new event in the plan's group: like `stem`, and unique among all captures. */
struct event_name plan_event_name(struct plan *plan, const char *stem);
/* `stem` and a number that no other variable or synthetic event of the plan has. */
const char *plan_serial_name(struct plan *plan, const char *stem);
/* No other synthetic event of the plan may have that stem. */
const struct synthetic *plan_synthetic(struct plan *plan, const char *stem,
				       synthetic_field_list fields);
/* Removes a probe or a synthetic event. This cannot be undone. */
void plan_undefine(struct plan *plan, struct event_name event);
void plan_filter(struct plan *plan, struct arming where, struct event_name event,
		 const char *filter);
/* Sets the event's filter, and enables it. */
void plan_record(struct plan *plan, struct event_use use);
void plan_enable(struct plan *plan, struct arming where, struct event_name event, bool on);
/* The hist gets the filter of `use`. */
const struct planned_hist *plan_hist(struct plan *plan, struct event_use use, struct hist hist);
/* Any other trigger, and a hist that the user typed. `filter` may be NULL. */
struct step *plan_trigger(struct plan *plan, struct arming where, struct event_name event,
			  const char *trigger, const char *filter);
/* Removes a trigger, given as tracefs lists it. This cannot be undone. */
void plan_untrigger(struct plan *plan, const char *instance, struct event_name event,
		    const char *trigger);
/* Adds to a filter, which may be NULL, the condition that leaves out ftctl's own doings. */
const char *plan_without_self(const struct plan *plan, struct event_name event, const char *filter);
/* Limits the capture to these threads and their new children. */
void plan_follow_tasks(struct plan *plan, enum phase phase, const char *tids);

/* Fails if this kernel lacks what a step needs, or a step is beyond the kernel's limits. */
struct error *plan_check(const struct plan *plan, struct features *features);

/* The path of a step's file or folder, from the top of tracefs. */
const char *step_path(struct arena *arena, const struct step *step);
/* `fd` stands for the probed file, if that goes by descriptor. */
const char *step_text(struct arena *arena, const struct step *step, int fd);
/* The line that undoes a definition or a trigger; NULL for other steps. */
const char *step_undo_text(struct arena *arena, const struct step *step);
const char *instance_path(struct arena *arena, const char *instance, const char *file);
const char *event_path(struct arena *arena, struct event_name event, const char *file);

/* Shell commands that do what the plan does, and as comments those that undo it. */
struct error *plan_print_shell(const struct plan *plan, const char *tracefs_root,
			       struct buffer *out);
