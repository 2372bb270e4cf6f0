/*
 * Finds the places that a script's attach points stand for.
 *
 * The kernel gives one record for a place, however many blocks name it. So each place is one hook,
 * with an action for each block, in the script's order:
 *
 * 	kprobe:vfs_read, kprobe:vfs_write { A }		vfs_read:  A, B
 * 	kprobe:vfs_read { B }				vfs_write: A
 */
#pragma once

#include "script/model/model.h"

/* Makes the hooks, with their actions still unchecked. */
struct error *hooks_attach(struct script *script);
