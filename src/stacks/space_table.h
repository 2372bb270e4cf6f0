/*
 * The address space of each process: which code it has mapped where. A process may be gone when its
 * events are read, so /proc only gives the start, and events tell of each change.
 */
#pragma once

#include "ftctl/unwind/unwind.h"
#include "mapped_files.h"
#include "perf_map.h"
#include "user_names.h"

/* The titles of those events, each with its fields. */
#define EVENT_MAPPING "mapping"	  /* see below */
#define EVENT_VDSO "vdso"	  /* its address and its size */
#define EVENT_NEW_TASK "new task" /* its thread and its process */
#define EVENT_EXIT "exit"
/* Where mappings cannot be followed, these two say at least which program a task runs. */
#define EVENT_EXEC "exec" /* its path */
#define EVENT_FORK "fork" /* the new thread */

/* The parts of the path follow, the file's own name first. */
enum mapping_field {
	MAPPING_START,
	MAPPING_END,
	MAPPING_PAGE,
	MAPPING_FILE,
	MAPPING_INODE,
	MAPPING_SIZE,
	MAPPING_NAME,
};

/* Which of those events are recorded. */
enum spaces_sight {
	SEES_MAPPINGS,
	SEES_EXECS,
	SEES_NOTHING
};

/* A task still has events after it has begun to exit, so it is kept until so many others have. */
#define RETIRED_KEPT 1024

struct space {
	struct regions code; /* each holds a mapped_file, or NULL */
	struct perf_map jit;
	uint64_t read_ts; /* when /proc was last asked */
	size_t threads;
	char *exec_path; /* only where mappings are not seen; or NULL */
};

struct thread {
	struct space *space;
	bool has_exited;
	bool is_stranger; /* it only switched to a traced task, or woke one: its exit is not seen */
	/* Its last known name, if its space has no `exec_path` and mappings are not seen. */
	char comm[COMM_LENGTH_MAX + 1];
};

struct spaces {
	struct user_names names;
	struct arena *arena;
	struct mapped_files *files;
	int_list pids;
	bool every_task;
	enum spaces_sight sight;
	bool has_proc; /* whose pids are those of the events */
	struct dict threads;
	int retired[RETIRED_KEPT];
	size_t retired_count;
	struct unwound unwound;
};

static inline struct spaces *spaces_of(struct user_names *names)
{
	return container_of(names, struct spaces, names);
}

/* Gives the thread a new, empty space. */
struct space *space_start(struct spaces *spaces, int tid, pid_t pid);
/* A thread that is not known gets an empty one. */
struct space *space_of(struct spaces *spaces, int tid);
/* /proc is later than the events, so it only fills gaps. */
void space_read(struct spaces *spaces, struct space *space, int tid);
/* Puts it in the queue of those to forget, and forgets the oldest there. */
struct thread *thread_retire(struct spaces *spaces, int tid);
/* The two callbacks of `names`. */
void spaces_begin(struct user_names *self, pid_t command_pid);
void spaces_observe(struct user_names *self, const struct event *event);
/* For when some of the events were lost. */
void spaces_forget(struct user_names *self);
