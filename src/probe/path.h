/*
 * Reads a file's path. A fetch has no loop, so the walk to the root is unrolled: each parent's
 * address and name, as far as a fetch can be long, and then the same from each mount point above.
 * The reader finds where the path really ends (event/path_value.c). For a struct path in $arg1:
 *
 *   p=+8($arg1)                            the dentry
 *   _ftwm3=+0($arg1) _ftwr4=+0(+0($arg1))  its mount, and the root of that
 *   _ftwn5=+0(+40(+8($arg1))):string       its name
 *   _ftwd6=+24(+8($arg1))                  its parent, whose name and parent follow
 *   _ftwm21=-16(+0($arg1)) _ftwr22=...     the mount above
 *   _ftwd23=-8(+0($arg1))                  the mount point in that, and so on
 *
 * A dentry alone has no mount, so the first in its filesystem's list serves.
 */
#pragma once

#include "ftctl/probe/probe.h"

struct path_step {
	enum walk_step kind;
	struct fetch fetch;
	bool is_text;
};

typedef VECTOR(struct path_step) path_step_list;

/* The steps at a site. All sites of the field get as many, and the probe's paths share its room. */
path_step_list path_steps(const struct probe *probe, const struct probe_field *field,
			  struct fetch dentry);
