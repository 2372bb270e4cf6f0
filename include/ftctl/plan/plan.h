/*
 * What a command wants from tracefs, as plain data: writes, each with its undoing. The same plan
 * is applied by tracefs/ or printed as a dry run.
 */
#pragma once

#include <sys/types.h>

#include "ftctl/base/buffer.h"
#include "ftctl/base/number.h"
#include "ftctl/event/catalog.h"
#include "ftctl/kernel/features.h"
#include "ftctl/plan/loan.h"

#define PLAN_GROUP "ftctl"
#define PLAN_ID_LENGTH 8
/* How a dry run's id starts. Whoever pastes its lines holds no lock, and yet is not dead. */
#define PLAN_DRY_RUN_ID "0000"
#define EVENT_NAME_MAX 63

/* Steps run phase by phase, and within a phase in the order that they were added. */
enum phase {
	PHASE_INSTANCE,
	PHASE_DEFINE,
	PHASE_ARM,
	PHASE_LATE, /* arming that must wait until the command has loaded its files */
	PHASE_START,
	PHASE_COUNT,
};

enum step_action {
	STEP_MKDIR,
	STEP_RMDIR,
	STEP_DEFINE,  /* a line for dynamic_events */
	STEP_TRIGGER, /* a line for an event's trigger file */
	STEP_APPEND,  /* to a list, such as set_event_pid */
	STEP_SET,     /* a value; it is put back on failure */
};

/* A uprobe's file. If the kernel cannot be given its path, it is given the descriptor. */
struct probed_file {
	const char *path;
	int fd;
	bool by_descriptor;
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
	/* One site of many. If the kernel refuses it, it is skipped and counted. */
	const char *optional_site;
	bool is_twin; /* it repeats a site: see probe/oversize.h */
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

/* The hist files that count a probe's records, and its twin's hits. */
struct twin_counters {
	const char *written, *hit;
	int64_t head_start; /* of the first, when the capture began */
	bool is_exact;
};

struct plan {
	struct arena *arena;
	const char *id;	   /* unique to a capture; NULL if the plan is to outlive ftctl */
	const char *group; /* of the probes that it defines */
	const char *instance;
	const char *task_instance; /* where -p and a command limit the tasks */
	pid_t own_pid;		   /* if it is not 0, events of this process are left out */
	bool starts_closed;	   /* a trigger will switch recording on */
	bool has_stop;		   /* a trigger will switch it off */
	bool must_complete; /* half of it would be worse than all, so it ignores interrupts */
	bool traces_functions;
	const char *function_instance; /* where that tracer runs */
	string_list buffers;	       /* the instances that a capture reads */
	loan_list loans;
	size_t probe_count, serial;

	VECTOR(struct step) steps[PHASE_COUNT];
	VECTOR(struct planned_event) events;
	VECTOR(struct late_semaphore) late_semaphores;
	VECTOR(struct twin_counters) twins;
	struct map names;   /* of the events that it defines */
	struct map threads; /* that it follows */
};

/* Where a step goes, and when. */
struct arming {
	const char *instance;
	enum phase phase;
};

/* A plan for state that stays, in the top-level buffer or in an instance. */
struct plan *plan_new(struct arena *arena, const char *instance);
/* A plan for a capture: it makes a private instance that records nothing until PHASE_START. */
struct plan *plan_new_capture(struct arena *arena, const char *id);
const char *plan_id_new(struct arena *arena);
const char *plan_id_for_dry_run(struct arena *arena);
/* Adds an instance that the capture reads too; or for NULL the top level, which must be borrowed.
 */
void plan_buffer_add(struct plan *plan, const char *instance);
/* Lets a capture's steps change these settings of the top level. */
void plan_borrow(struct plan *plan, loan_list loans);
/* What the step changes of those; or NULL. */
const struct loan *step_loan(const struct plan *plan, const struct step *step);
/* Adds an instance that only runs triggers. */
void plan_side_instance(struct plan *plan, const char *instance);
/* Gives the task limit an instance of its own, so that the main one sees every task. */
void plan_split_tasks(struct plan *plan);

struct step *plan_add(struct plan *plan, enum phase phase, struct step step);
void plan_set(struct plan *plan, enum phase phase, const char *instance, const char *file,
	      const char *text);
/* A name for a new event in the plan's group: like `stem`, and unique among all captures. */
struct event_name plan_event_name(struct plan *plan, const char *stem);
/* `fields` as the kernel takes them: "u64 obj; u64 site". */
struct event_name plan_synthetic(struct plan *plan, const char *stem, const char *fields);
/* Removes a probe or a synthetic event. This cannot be undone. */
void plan_undefine(struct plan *plan, struct event_name event);
void plan_filter(struct plan *plan, struct arming where, struct event_name event,
		 const char *filter);
void plan_enable(struct plan *plan, struct arming where, struct event_name event, bool on);
/* `filter` may be NULL. */
void plan_trigger(struct plan *plan, struct arming where, struct event_name event,
		  const char *trigger, const char *filter);
/* Adds to a filter, which may be NULL, the condition that leaves out ftctl's own doings. */
const char *plan_without_self(const struct plan *plan, struct event_name event, const char *filter);
/* Limits the capture to these threads and their new children. */
void plan_follow_tasks(struct plan *plan, enum phase phase, const char *tids);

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
