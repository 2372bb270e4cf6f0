#include "ftctl/symbols/process.h"

#include <sys/stat.h>
#include <unistd.h>

#include "ftctl/base/file.h"
#include "ftctl/base/map.h"
#include "ftctl/base/text.h"

/* The kernel gives the first pid namespace this fixed inode number. */
#define FIRST_PID_NAMESPACE 0xeffffffcU

static struct error *process_error(struct error *error, pid_t pid)
{
	if (error && error->code == ENOENT) {
		error_free(error);
		return error_new("there is no process %d", pid);
	}
	if (error && error->code == EACCES)
		return error_hint(error, "it is another user's process: run ftctl with sudo");
	return error;
}

static bool thread_has_memory(struct arena *arena, pid_t tid)
{
	char first;

	return readlink(arena_printf(arena, "/proc/%d/exe", tid), &first, 1) > 0;
}

const char *process_folder(struct arena *arena, pid_t pid)
{
	int_list tids = { 0 };
	pid_t oldest = 0;

	if (!thread_has_memory(arena, pid))
		error_drop(process_threads(arena, pid, &tids));
	vector_each(tid, &tids)
		if ((!oldest || *tid < oldest) && thread_has_memory(arena, *tid))
			oldest = *tid;
	/* /proc does not list a thread, but has its folder. That under task/ lacks map_files. */
	return arena_printf(arena, "/proc/%d", oldest ?: pid);
}

/* "55d0c0de1000-55d0c0de2000 r-xp 00001000 fe:01 1234    /usr/bin/my app (deleted)" */
static bool mapping_parse(struct arena *arena, const char *line, struct mapping *mapping)
{
	string_list words = text_split(arena, line, " ");
	const char *path = strchr(line, '/');
	char *end;

	if (words.count < 5)
		return false;
	if (words.count == 5 || words.items[5][0] != '/')
		path = words.count == 5 ? "" : words.items[5];
	mapping->start = strtoull(words.items[0], &end, 16);
	mapping->end = strtoull(end + 1, NULL, 16);
	mapping->writable = strchr(words.items[1], 'w');
	mapping->executable = strchr(words.items[1], 'x');
	mapping->offset = strtoull(words.items[2], NULL, 16);
	mapping->inode = strtoull(words.items[4], NULL, 10);
	mapping->path = text_before(arena, path, " (deleted)") ?: path;
	return true;
}

static struct error *mappings_read(struct arena *arena, pid_t pid, bool wants_code,
				   mapping_list *mappings)
{
	const char *path = arena_printf(arena, "%s/maps", process_folder(arena, pid));
	string_list lines;
	char *text;

	*mappings = (mapping_list){ 0 };
	TRY(process_error(file_read(arena, path, &text, NULL), pid));
	lines = text_split(arena, text, "\n");
	vector_each(line, &lines) {
		struct mapping mapping;

		if (mapping_parse(arena, *line, &mapping) &&
		    (wants_code ? mapping.executable : *mapping.path == '/'))
			vector_push(arena, mappings, mapping);
	}
	return NULL;
}

struct error *process_mappings(struct arena *arena, pid_t pid, mapping_list *mappings)
{
	return mappings_read(arena, pid, false, mappings);
}

mapping_list process_code(struct arena *arena, pid_t pid)
{
	mapping_list mappings;

	error_drop(mappings_read(arena, pid, true, &mappings));
	return mappings;
}

struct file_place mapping_place(struct arena *arena, pid_t pid, const struct mapping *mapping)
{
	const char *folder = process_folder(arena, pid);
	struct file_place place = {
		.name = mapping->path,
		.path = arena_printf(arena, "%s/map_files/%" PRIx64 "-%" PRIx64, folder,
				     mapping->start, mapping->end),
		.root = arena_printf(arena, "%s/root", folder),
	};

	/* Only root may follow map_files. */
	if (access(place.path, F_OK) != 0)
		place.path = arena_printf(arena, "%s%s", place.root, mapping->path);
	return place;
}

struct error *process_files(struct arena *arena, pid_t pid, file_place_list *files)
{
	struct map seen = { 0 };
	mapping_list mappings;

	*files = (file_place_list){ 0 };
	TRY(process_mappings(arena, pid, &mappings));
	vector_each(mapping, &mappings)
		if (mapping->executable && map_add(arena, &seen, mapping->path))
			vector_push(arena, files, mapping_place(arena, pid, mapping));
	if (!files->count)
		return error_new("process %d has no program: it is a kernel thread, or has ended",
				 pid);
	return NULL;
}

struct error *process_threads(struct arena *arena, pid_t pid, int_list *tids)
{
	string_list names;

	*tids = (int_list){ 0 };
	TRY(process_error(file_list(arena, arena_printf(arena, "/proc/%d/task", pid), &names),
			  pid));
	vector_each(name, &names)
		vector_push(arena, tids, (int)strtol(*name, NULL, 10));
	return NULL;
}

int_list all_processes(struct arena *arena)
{
	string_list names = file_names(arena, "/proc");
	int_list pids = { 0 };
	uint64_t pid;

	vector_each(name, &names)
		if (number_parse(*name, &pid))
			vector_push(arena, &pids, (int)pid);
	return pids;
}

int_list all_threads(struct arena *arena)
{
	int_list pids = all_processes(arena), all = { 0 }, tids;

	vector_each(pid, &pids)
		if (!error_drop(process_threads(arena, *pid, &tids)))
			vector_each(tid, &tids)
				vector_push(arena, &all, *tid);
	return all;
}

/* From a pid to an int_list. */
static struct map children_read(struct arena *arena)
{
	int_list pids = all_processes(arena);
	struct map children = { 0 };

	vector_each(pid, &pids) {
		auto_arena struct arena *scratch = arena_new();
		const char *path = arena_printf(scratch, "/proc/%d/status", *pid);
		uint64_t parent = number_after(file_peek(scratch, path), "\nPPid:");

		if (!map_get_number(&children, parent))
			map_put_number(arena, &children, parent, arena_make(arena, int_list));
		vector_push(arena, (int_list *)map_get_number(&children, parent), *pid);
	}
	return children;
}

int_list process_descendants(struct arena *arena, const int_list *pids)
{
	struct map children = children_read(arena);
	int_list family = { 0 };

	vector_each(pid, pids)
		vector_push(arena, &family, *pid);
	for (size_t i = 0; i < family.count; i++) {
		int_list *own = map_get_number(&children, family.items[i]);

		/* Each list is taken once, as one of the processes may descend from another. */
		for (; own && own->count; own->count--)
			if (own->items[own->count - 1] != getpid())
				vector_push(arena, &family, own->items[own->count - 1]);
	}
	return (int_list){ family.items + pids->count, family.count - pids->count };
}

pid_t process_of_thread(pid_t tid)
{
	auto_arena struct arena *arena = arena_new();
	const char *status = file_peek(arena, arena_printf(arena, "/proc/%d/status", tid));

	return (pid_t)number_after(status, "\nTgid:");
}

bool process_ids_are_global(void)
{
	struct stat status;

	/* A kernel without pid namespaces has no such file. */
	return stat("/proc/self/ns/pid", &status) != 0 || status.st_ino == FIRST_PID_NAMESPACE;
}
