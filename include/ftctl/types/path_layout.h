/* Where the kernel keeps the parts of a file's path. */
#pragma once

#include "ftctl/types/place.h"

/* Offsets in bytes. */
struct path_layout {
	bool has_mount;
	int64_t dentry_to_mount; /* within a struct path */
	int64_t parent, name, super_block;
	int64_t filesystem, mounts; /* in a super block */
	int64_t link;		    /* in a mount: what `mounts` points to */
	int64_t vfsmount, root, mount_parent, mount_point, namespace;
};

/* Moves from a struct file, path or dentry, or a pointer to one, to the pointer to its dentry. */
struct error *place_dentry(struct arena *arena, struct place *place,
			   const struct path_layout **layout);
