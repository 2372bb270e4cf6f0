#include "path.h"

#include "ftctl/base/text.h"

#define MOUNTS_MAX 6
/* The kernel's 63 characters for a fetch, less its type. */
#define TEXT_FETCH_MAX (63 - strlen(":string"))
/* Of a definition's line: its head and site, and any other field. */
#define HEAD_LENGTH 256
#define FIELD_LENGTH 180
#define FIELD_ARGUMENTS 3

/* The most names in each mount, from the file's upwards. The first that has room is taken. */
static const struct reach {
	unsigned int mounts, names[MOUNTS_MAX];
} reaches[] = {
	{ 6, { 12, 6, 4, 3, 2 } }, { 5, { 12, 3, 2, 1 } }, { 5, { 6, 2, 2 } },
	{ 4, { 4, 2 } },	   { 3, { 3 } },	   { 2, { 1 } },
};

struct walker {
	struct arena *arena;
	const struct path_layout *layout;
	unsigned int depth_limit;
	path_step_list steps;
};

static struct fetch member_at(const struct walker *walker, struct fetch pointer, int64_t offset)
{
	return fetch_memory(walker->arena, pointer, offset, false);
}

static struct fetch name_of(const struct walker *walker, struct fetch dentry)
{
	return member_at(walker, member_at(walker, dentry, walker->layout->name), 0);
}

static bool is_taken(const struct walker *walker, struct fetch fetch)
{
	return strlen(fetch.text) <= TEXT_FETCH_MAX && fetch.depth <= walker->depth_limit;
}

static void step_add(struct walker *walker, enum walk_step kind, struct fetch fetch)
{
	vector_push(
		walker->arena, &walker->steps,
		(struct path_step){ kind, fetch, kind == WALK_NAME || kind == WALK_FILESYSTEM });
}

/* Returns how many it has added. The first name is not left out: the kernel's limit is then told.
 */
static unsigned int names_add(struct walker *walker, struct fetch dentry, unsigned int most,
			      unsigned int least)
{
	unsigned int count = 0;

	for (; count < most && (count < least || is_taken(walker, name_of(walker, dentry)));
	     count++) {
		step_add(walker, WALK_NAME, name_of(walker, dentry));
		dentry = member_at(walker, dentry, walker->layout->parent);
		step_add(walker, WALK_DENTRY, dentry);
	}
	return count;
}

/* With `is_exact` it takes all of the reach. Else it cuts that down to what the kernel takes. */
static void walk(struct walker *walker, struct fetch dentry, struct reach *reach, bool is_exact)
{
	const struct path_layout *layout = walker->layout;
	struct fetch super_block = member_at(walker, dentry, layout->super_block), mount;
	int64_t inside =
		layout->has_mount ? layout->vfsmount : layout->link; /* `mount` points there */

	if (layout->has_mount)
		mount = fetch_moved(walker->arena, dentry, layout->dentry_to_mount);
	else
		mount = member_at(walker, super_block, layout->mounts);
	walker->steps = (path_step_list){ 0 };
	step_add(walker, WALK_FILESYSTEM, member_at(walker, super_block, layout->filesystem));
	step_add(walker, WALK_NAMESPACE, member_at(walker, mount, layout->namespace - inside));
	for (unsigned int i = 0; i < reach->mounts; i++, inside = 0) {
		struct fetch root = member_at(walker, mount, layout->root - inside);

		if (i && !is_exact && !is_taken(walker, root))
			reach->mounts = i + 1;
		step_add(walker, WALK_MOUNT, mount);
		/* The last one only shows whether the one before is the top. */
		if (i && i + 1 == reach->mounts)
			return;
		step_add(walker, WALK_ROOT, root);
		if (i)
			step_add(walker, WALK_DENTRY, dentry);
		reach->names[i] =
			names_add(walker, dentry, reach->names[i], is_exact ? reach->names[i] : !i);
		dentry = member_at(walker, mount, layout->mount_point - inside);
		mount = member_at(walker, mount, layout->mount_parent - inside);
	}
}

/* Whether each path of the probe can have as many steps. */
static bool has_room(const struct probe *probe, const path_step_list *steps)
{
	size_t length = HEAD_LENGTH, arguments = 1, own = 0;

	vector_each(step, steps)
		own += strlen(step->fetch.text) +
		       strlen(step->is_text ? " _ftwn100=:string" : " _ftwd100=:x64");
	vector_each(field, &probe->fields) {
		bool is_path = (*field)->shape.form == FORM_PATH;

		length += FIELD_LENGTH + (is_path ? own : 0);
		arguments += FIELD_ARGUMENTS + (is_path ? steps->count : 0);
	}
	return length <= LINE_LENGTH_MAX && arguments <= FIELD_LIMIT;
}

path_step_list path_steps(const struct probe *probe, const struct probe_field *field,
			  struct fetch dentry)
{
	struct walker walker = { probe->context->arena, field->shape.path,
				 fetch_depth_limit(probe->context) };
	struct reach reach;

	for (size_t i = 0; i < ARRAY_COUNT(reaches); i++) {
		reach = reaches[i];
		for (size_t site = 0; site < probe->target->sites.count; site++)
			if (!field->readings[site].unavailable)
				walk(&walker, field->readings[site].fetch, &reach, false);
		if (has_room(probe, &walker.steps))
			break;
	}
	walk(&walker, dentry, &reach, true);
	return walker.steps;
}
