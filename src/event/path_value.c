/*
 * The probe has fetched a fixed number of parents in each of some mounts, whatever the path. This
 * does on those what the kernel's d_path() does on memory. For /mnt/disk/a:
 *
 *   mount 1, root R1    A "a", R1 "/", R1 "/"       takes "a", and stops at the root
 *   mount 2, root R2    D "disk", M "mnt", R2       takes "disk" and "mnt"
 *   mount 2 again                                   its own parent, so the path is whole
 */
#include <limits.h>

#include "ftctl/base/errno_names.h"
#include "ftctl/event/value.h"

struct path_steps {
	field_list all;
	char text[PATH_MAX];
};

struct walk {
	const struct event *event;
	const struct event_field *const *step, *const *end;
	char *start, *limit; /* the text grows from its end */
	uint64_t dentry;
	unsigned int bits; /* of a pointer */
};

void path_step_add(struct arena *arena, struct event_field *start, const struct event_field *step)
{
	if (!start->path)
		start->path = arena_make(arena, struct path_steps);
	vector_push(arena, &start->path->all, step);
	start->kind = VALUE_TEXT;
	start->notation = (struct notation){ NOTATION_PATH };
}

/* Moves past the next step if it is of that kind; else NULL. */
static const struct event_field *step_take(struct walk *walk, enum walk_step kind)
{
	if (walk->step == walk->end || (*walk->step)->name[strlen(ANNOTATION_WALK)] != (char)kind)
		return NULL;
	return *walk->step++;
}

/* 0 if there is no such step. */
static uint64_t pointer_take(struct walk *walk, enum walk_step kind)
{
	const struct event_field *step = step_take(walk, kind);

	return step ? field_number(step, walk->event) : 0;
}

static struct value text_take(struct walk *walk, enum walk_step kind)
{
	const struct event_field *step = step_take(walk, kind);

	return step ? field_value(step, walk->event) : (struct value){ VALUE_FAULT };
}

static bool is_address(const struct walk *walk, uint64_t pointer)
{
	return pointer && !errno_of_result(pointer, walk->bits);
}

/* Puts the separator and the name in front. Room stays for the mark of a cut. */
static bool name_add(struct walk *walk, const char *separator, struct value name)
{
	size_t length = strlen(separator) + name.length;

	if (name.kind != VALUE_TEXT ||
	    length + strlen(PATH_CUT_MARK) > (size_t)(walk->start - walk->limit))
		return false;
	walk->start -= length;
	memcpy(mempcpy(walk->start, separator, strlen(separator)), name.text, name.length);
	return true;
}

/* Adds the names up to the mount's root. Returns whether they reach it. */
static bool mount_climb(struct walk *walk, uint64_t root)
{
	while (walk->dentry != root) {
		struct value name = text_take(walk, WALK_NAME);
		uint64_t parent = pointer_take(walk, WALK_DENTRY);

		if (parent == walk->dentry || !name_add(walk, "/", name) || !parent)
			return false;
		walk->dentry = parent;
	}
	while (step_take(walk, WALK_NAME) || step_take(walk, WALK_DENTRY))
		continue;
	return true;
}

/* Returns whether the path is whole. */
static bool mounts_climb(struct walk *walk)
{
	bool is_attached = is_address(walk, pointer_take(walk, WALK_NAMESPACE));

	for (uint64_t below = 0, mount; (mount = pointer_take(walk, WALK_MOUNT)); below = mount) {
		uint64_t root = pointer_take(walk, WALK_ROOT);

		if (mount == below)
			return is_attached;
		if (below)
			walk->dentry = pointer_take(walk, WALK_DENTRY);
		if (!root || !mount_climb(walk, root))
			return false;
	}
	return false;
}

struct value path_value(const struct event_field *start, const struct event *event)
{
	struct path_steps *path = start->path;
	char *end = path->text + sizeof(path->text);
	struct walk walk = { event,	 path->all.items, path->all.items + path->all.count,
			     end,	 path->text,	  field_number(start, event),
			     start->bits };
	struct value value = { VALUE_TEXT, .notation = start->notation };
	struct value filesystem = text_take(&walk, WALK_FILESYSTEM), name;
	struct walk first = walk;
	uint64_t root;

	step_take(&first, WALK_NAMESPACE);
	step_take(&first, WALK_MOUNT);
	root = pointer_take(&first, WALK_ROOT);
	name = text_take(&first, WALK_NAME);
	if (!is_address(&walk, walk.dentry) || name.kind != VALUE_TEXT)
		return (struct value){ VALUE_FAULT };
	/* A pipe or a socket is its own parent, and is in no folder. */
	if (pointer_take(&first, WALK_DENTRY) == walk.dentry && walk.dentry != root &&
	    !(name.length == 1 && *name.text == '/')) {
		if (!name_add(&walk, ":", name) || !name_add(&walk, "", filesystem))
			return (struct value){ VALUE_FAULT };
	} else {
		value.cut = !mounts_climb(&walk);
	}
	if (walk.start == end)
		*--walk.start = '/';
	if (value.cut) {
		walk.start -= strlen(PATH_CUT_MARK);
		memcpy(walk.start, PATH_CUT_MARK, strlen(PATH_CUT_MARK));
	}
	value.text = walk.start;
	value.length = end - walk.start;
	return value;
}
