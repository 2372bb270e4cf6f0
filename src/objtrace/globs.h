/*
 * Spells a set of the kernel's functions as few globs. An fprobe takes one glob and no list, and
 * costs the kernel a pass over all function names. Names of one length share a glob, with the
 * letters that they have at each place:
 *
 *   ip_rcv  ip_tun  nf_log  ...    [in][pf]_[lrt][cou][gnv]
 *
 * That matches a few strangers too, whose calls are slowed down in vain. So a glob takes the next
 * longer names as well, with a '*', only for as long as there are few of those.
 */
#pragma once

#include "ftctl/event/catalog.h"

/* An fprobe costs as much to add and remove as this many kprobes, whatever its glob matches. */
#define GLOB_NAMES_MIN 8
/* A glob matches at most this many functions for each that is wanted. */
#define GLOB_MATCHES_PER_NAME 4

struct name_glob {
	const char *text;
	struct map names; /* that are wanted */
};

typedef VECTOR(struct name_glob *) name_glob_list;

/* No name is in two of them. Those that are in none are not worth a glob. */
name_glob_list globs_cover(struct arena *arena, string_list names, const traceable_list *all);
