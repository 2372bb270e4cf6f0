#include "ftctl/types/path_layout.h"

#include "ftctl/base/text.h"

/* `members` is as in "d_name.name". */
static struct error *offset_find(struct arena *arena, const struct type *type, const char *members,
				 int64_t *offset)
{
	string_list names = text_split(arena, members, ".");
	struct member member = { .type = type };

	*offset = 0;
	vector_each(name, &names) {
		TRY(type_member_find(arena, member.type, *name, &member));
		*offset += (int64_t)member.bit_offset / 8;
	}
	return NULL;
}

static struct error *layout_find(struct arena *arena, struct type_source *types,
				 struct path_layout *layout)
{
	const struct type *dentry, *super_block, *mount;
	struct member mounts;

	TRY(type_parse(arena, types, "struct dentry", &dentry));
	TRY(type_parse(arena, types, "struct super_block", &super_block));
	TRY(type_parse(arena, types, "struct mount", &mount));
	TRY(offset_find(arena, dentry, "d_parent", &layout->parent));
	TRY(offset_find(arena, dentry, "d_name.name", &layout->name));
	TRY(offset_find(arena, dentry, "d_sb", &layout->super_block));
	TRY(offset_find(arena, super_block, "s_id", &layout->filesystem));
	TRY(offset_find(arena, mount, "mnt", &layout->vfsmount));
	TRY(offset_find(arena, mount, "mnt.mnt_root", &layout->root));
	TRY(offset_find(arena, mount, "mnt_parent", &layout->mount_parent));
	TRY(offset_find(arena, mount, "mnt_mountpoint", &layout->mount_point));
	TRY(offset_find(arena, mount, "mnt_ns", &layout->namespace));
	TRY(type_member_find(arena, super_block, "s_mounts", &mounts));
	layout->mounts = (int64_t)mounts.bit_offset / 8;
	/* It is a list_head, and in the newest kernels a pointer to a mount. */
	if (mounts.type->kind == TYPE_POINTER)
		return NULL;
	return offset_find(arena, mount, "mnt_instance", &layout->link);
}

static const struct type *struct_of(const struct place *place)
{
	const struct type *type = place->type;

	if (type && type->kind == TYPE_POINTER)
		type = type->target;
	if (!type || type->kind != TYPE_STRUCT || !type->source)
		return NULL;
	if (text_equal(type->name, "file") || text_equal(type->name, "path") ||
	    (text_equal(type->name, "dentry") && place->type != type))
		return type;
	return NULL;
}

struct error *place_dentry(struct arena *arena, struct place *place, const struct path_layout **out)
{
	struct path_layout *layout = arena_make(arena, struct path_layout);
	const struct type *type = struct_of(place);
	struct place mount;

	if (!type)
		return error_hint(
			error_new("a path is that of a struct file, path or dentry, and this is %s",
				  place->type ? type_spelling(arena, place->type)
					      : "of no known type"),
			"if it points to one, cast it, as in (struct file *)arg1:path; a name that "
			"is text already takes :string");
	TRY(error_prefix(layout_find(arena, type->source, layout),
			 "a path needs the kernel's types"));
	*out = layout;
	if (text_equal(type->name, "dentry"))
		return NULL;
	if (text_equal(type->name, "file"))
		TRY(place_member(arena, place, "f_path"));
	mount = *place;
	TRY(place_member(arena, &mount, "mnt"));
	TRY(place_member(arena, place, "dentry"));
	if (!fetch_is_memory(&place->fetch) && !place->unavailable)
		return error_new("it is in registers: name its dentry");
	layout->has_mount = true;
	layout->dentry_to_mount = mount.fetch.offset - place->fetch.offset;
	return NULL;
}
