#include "ftctl/base/cgroup.h"

#include <sys/stat.h>

#include "ftctl/base/file.h"
#include "ftctl/base/suggest.h"
#include "ftctl/base/text.h"

#define USUAL_MOUNT "/sys/fs/cgroup"
/* The kernel gives the first cgroup namespace this fixed inode number. */
#define FIRST_CGROUP_NAMESPACE 0xeffffffbU
#define MOUNT_HINT "mount it: mount -t cgroup2 none FOLDER"

struct mount {
	const char *folder;
	const char *top; /* the cgroup that the folder is */
	bool is_v2;
};

typedef VECTOR(struct mount) mount_list;

/* What follows `top` in a path that is `top` or lies below it; or NULL. */
static const char *path_below(const char *path, const char *top)
{
	const char *rest = text_equal(top, "/") ? path : text_after(path, top);

	return rest && (!*rest || *rest == '/') ? rest : NULL;
}

static const char *path_tidy(struct arena *arena, const char *text)
{
	string_list parts = text_split(arena, text, "/"), kept = { 0 };

	vector_each(part, &parts) {
		if (text_equal(*part, ".."))
			kept.count -= kept.count > 0;
		else if (!text_equal(*part, "."))
			vector_push(arena, &kept, *part);
	}
	return arena_printf(arena, "/%s", text_join(arena, &kept, "/"));
}

const char *cgroup_path_clean(struct arena *arena, const char *text)
{
	const char *path = path_tidy(arena, text_skip(text_trim(arena, text), "0::"));

	return path_tidy(arena, path_below(path, USUAL_MOUNT) ?: path);
}

bool cgroup_is_within(const char *path, const string_list *tops)
{
	return vector_any(top, tops, path_below(path, *top));
}

/* People know a service or a container by the last part of its path, or by a piece of that. */
struct error *cgroup_suggest(struct error *error, const char *wanted, const string_list *paths)
{
	auto_arena struct arena *arena = arena_new();
	struct suggestions whole = { wanted }, last = { text_last_part(wanted, '/') };
	string_list found = { 0 };

	vector_each(path, paths) {
		if (strstr(text_last_part(*path, '/'), last.wanted))
			vector_push(arena, &found, *path);
		suggest_offer(&whole, *path);
		suggest_offer(&last, text_last_part(*path, '/'));
	}
	if (!found.count && last.count)
		vector_each(path, paths)
			if (text_equal(text_last_part(*path, '/'), *last.names))
				vector_push(arena, &found, *path);
	if (found.count)
		return error_hint(error, "did you mean %s?",
				  text_join_some(arena, &found, SUGGESTION_LIMIT));
	if (whole.count)
		return suggest_hint(error, &whole);
	return error_hint(error, "/proc/PID/cgroup has that of a process, after \"0::\"");
}

/* "35 25 0:30 / /sys/fs/cgroup rw,nosuid shared:9 - cgroup2 cgroup2 rw" */
static mount_list mounts_read(struct arena *arena)
{
	string_list lines = text_split(arena, file_peek(arena, "/proc/self/mountinfo"), "\n");
	mount_list mounts = { 0 };

	vector_each(line, &lines) {
		bool is_v2 = strstr(*line, " - cgroup2 ") != NULL;
		string_list words;

		if (!is_v2 && !strstr(*line, " - cgroup "))
			continue;
		words = text_split(arena, *line, " ");
		if (words.count > 4)
			vector_push(arena, &mounts,
				    (struct mount){ words.items[4], words.items[3], is_v2 });
	}
	return mounts;
}

/* That of version 2 which shows the most; or NULL. */
static const struct mount *widest_mount(const mount_list *mounts)
{
	const struct mount *widest = NULL;

	vector_each(mount, mounts)
		if (mount->is_v2 && (!widest || strlen(mount->top) < strlen(widest->top)))
			widest = mount;
	return widest;
}

/* NULL if no mount shows it. */
static const char *folder_of(struct arena *arena, const mount_list *mounts, const char *path)
{
	vector_each(mount, mounts)
		if (mount->is_v2 && path_below(path, mount->top))
			return arena_printf(arena, "%s%s", mount->folder,
					    path_below(path, mount->top));
	return NULL;
}

static bool is_folder(const char *path, uint64_t *inode)
{
	struct stat status;

	if (stat(path, &status) != 0 || !S_ISDIR(status.st_mode))
		return false;
	*inode = status.st_ino;
	return true;
}

static void tree_add(struct arena *arena, const char *folder, const char *path, cgroup_list *all)
{
	struct cgroup cgroup = { path };
	string_list names;

	if (!is_folder(folder, &cgroup.id))
		return;
	vector_push(arena, all, cgroup);
	names = file_names(arena, folder);
	vector_each(name, &names)
		tree_add(arena, arena_printf(arena, "%s/%s", folder, *name),
			 arena_printf(arena, "%s/%s", path[1] ? path : "", *name), all);
}

cgroup_list cgroups_list(struct arena *arena)
{
	mount_list mounts = mounts_read(arena);
	const struct mount *mount = widest_mount(&mounts);
	cgroup_list all = { 0 };

	if (mount)
		tree_add(arena, mount->folder, mount->top, &all);
	return all;
}

/* Until some hierarchy has been mounted the file is empty, and every task is in the root. */
const char *cgroup_of_task(struct arena *arena, int tid)
{
	string_list lines;
	char *text;

	if (error_drop(file_read(arena, arena_printf(arena, "/proc/%d/cgroup", tid), &text, NULL)))
		return NULL;
	lines = text_split(arena, text, "\n");
	vector_each(line, &lines)
		if (text_after(*line, "0::"))
			return text_before(arena, *line + strlen("0::"), " (deleted)")
				       ?: *line + strlen("0::");
	return "/";
}

bool cgroup_is_threaded(const char *path)
{
	auto_arena struct arena *arena = arena_new();
	mount_list mounts = mounts_read(arena);
	const char *folder = folder_of(arena, &mounts, path);

	return folder &&
	       strstr(file_peek(arena, arena_printf(arena, "%s/cgroup.type", folder)), "threaded");
}

struct error *cgroups_check(void)
{
	auto_arena struct arena *arena = arena_new();
	struct stat status;
	char *text;

	if (error_drop(file_read(arena, "/proc/self/cgroup", &text, NULL)))
		return error_new("this kernel has no cgroups (CONFIG_CGROUPS)");
	if (*text && !text_after(text, "0::") && !strstr(text, "\n0::"))
		return error_hint(
			error_new(
				"this machine uses only cgroup v1, and ftctl knows only cgroup v2"),
			"name a service's processes: -p PID --children");
	if (stat("/proc/self/ns/cgroup", &status) == 0 && status.st_ino != FIRST_CGROUP_NAMESPACE)
		return error_hint(error_new("cannot tell cgroups from inside a cgroup namespace, "
					    "as tracefs uses the host's paths"),
				  "run ftctl on the host, or under `nsenter --cgroup --target 1`");
	return NULL;
}

static bool cgroup_exists(struct arena *arena, const mount_list *mounts, const char *path)
{
	const char *folder = folder_of(arena, mounts, path);
	uint64_t id;

	return folder && is_folder(folder, &id);
}

/* With both versions mounted, systemd keeps a cgroup of the same path in each. */
static struct error *v1_error(struct arena *arena, const mount_list *mounts, const char *text,
			      const char *path)
{
	struct error *error = error_new("%s is of cgroup v1, and ftctl knows only cgroup v2", text);

	if (path[1] && cgroup_exists(arena, mounts, path))
		return error_hint(error, "did you mean %s?", folder_of(arena, mounts, path));
	return error_hint(error, "name its processes: -p PID --children");
}

static struct error *absence_error(struct arena *arena, const char *path)
{
	cgroup_list all = cgroups_list(arena);
	string_list paths = { 0 };

	vector_each(cgroup, &all)
		vector_push(arena, &paths, cgroup->path);
	return cgroup_suggest(error_new("there is no cgroup %s", path), path, &paths);
}

/* The innermost mount that holds a folder; or NULL. */
static const struct mount *mount_of(const mount_list *mounts, const char *folder)
{
	const struct mount *found = NULL;

	vector_each(mount, mounts)
		if (path_below(folder, mount->folder) &&
		    (!found || strlen(mount->folder) >= strlen(found->folder)))
			found = mount;
	return found;
}

struct error *cgroup_find(struct arena *arena, const char *text, const char **path)
{
	const char *typed = text_trim(arena, text);
	auto_free char *real = realpath(typed, NULL);
	const char *folder = path_tidy(arena, real ?: typed);
	mount_list mounts = mounts_read(arena);
	const struct mount *mount = mount_of(&mounts, folder);

	if (!*typed)
		return error_usage("the path of a cgroup is empty");
	*path = cgroup_path_clean(arena, typed);
	if (mount)
		*path = path_tidy(arena, arena_printf(arena, "%s/%s", mount->top,
						      path_below(folder, mount->folder)));
	if (mount && !mount->is_v2)
		return v1_error(arena, &mounts, typed, *path);
	/* A line of /proc/PID/cgroup: "4:memory:/db". */
	if (text_matches("[1-9]*:*:/*", typed))
		return v1_error(arena, &mounts, typed, strchr(typed, '/'));
	TRY(cgroups_check());
	if (!widest_mount(&mounts))
		return error_hint(
			error_new("cannot find the cgroup %s: cgroup v2 is not mounted", *path),
			MOUNT_HINT);
	return cgroup_exists(arena, &mounts, *path) ? NULL : absence_error(arena, *path);
}
