/* Inside a pid namespace, only an event can tell a process the pid by which tracefs knows it. */
#include "ftctl/tracefs/rings.h"

/* Every record starts with a type, flags and a count, and then the pid. */
#define COMMON_PID_OFFSET 4

static struct error *marker_pid_read(const struct tracefs *tracefs, struct arena *arena,
				     const char *instance, struct rings *rings, pid_t *pid)
{
	struct record record;
	struct merge *merge;
	int_list cpus;

	TRY(tracefs_write(tracefs, instance_path(arena, instance, "trace_options"), "markers"));
	TRY(tracefs_write(tracefs, instance_path(arena, instance, "trace_marker"), "ftctl"));
	TRY(rings_choose(tracefs, arena, &(int_list){ 0 }, &cpus));
	TRY(rings_open(tracefs, arena, &(string_list){ &instance, 1 }, cpus, rings));
	merge = merge_new(arena, &rings->source, cpus.count, rings->page_size);
	merge_refill(merge);
	if (!merge_next(merge, UINT64_MAX, &record))
		return error_new("the kernel did not record a marker");
	memcpy(pid, record.data + COMMON_PID_OFFSET, sizeof(*pid));
	return NULL;
}

struct error *own_pid_find(const struct tracefs *tracefs, const char *instance, pid_t *pid)
{
	auto_arena struct arena *arena = arena_new();
	const char *folder = instance_path(arena, instance, NULL);
	struct rings rings = { 0 };
	struct error *error;

	TRY(tracefs_mkdir(tracefs, folder));
	error = marker_pid_read(tracefs, arena, instance, &rings, pid);
	rings_close(&rings);
	return error_join(error, tracefs_rmdir(tracefs, folder));
}
