/*
 * Cgroups of version 2, by their paths in the hierarchy: "/system.slice/db.service" is the folder
 * of that name below the mount, and is what /proc/PID/cgroup and the kernel's events say.
 */
#pragma once

#include "ftctl/base/error.h"
#include "ftctl/base/vector.h"

struct cgroup {
	const char *path;
	uint64_t id;
};

typedef VECTOR(struct cgroup) cgroup_list;

/*
 * The path that a text means, with no look at the machine. It may lack its first slash, be a line
 * of /proc/PID/cgroup, or start with the usual mount point.
 */
const char *cgroup_path_clean(struct arena *arena, const char *text);
/* Whether the cgroup is one of `tops`, or below one. */
bool cgroup_is_within(const char *path, const string_list *tops);
/* Gives the error a hint with those of `paths` that `wanted` may have meant. */
struct error *cgroup_suggest(struct error *error, const char *wanted,
			     const string_list *paths) returns_error;

/* The rest is about this machine. Fails unless its tasks' paths can be known here. */
struct error *cgroups_check(void);
/* The path of a cgroup that exists. The text may also be its folder, wherever that is mounted. */
struct error *cgroup_find(struct arena *arena, const char *text, const char **path);
/* All that the mount shows; none if there is no mount. */
cgroup_list cgroups_list(struct arena *arena);
/* NULL if the task has gone. */
const char *cgroup_of_task(struct arena *arena, int tid);
/* Whether the threads of a process may be spread over it and others. */
bool cgroup_is_threaded(const char *path);
