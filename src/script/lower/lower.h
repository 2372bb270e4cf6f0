/*
 * Works out which memory each load can mean, so that the kernel can read it when the probe fires.
 *
 * The script runs later, in ftctl, when that memory has changed. And a fetch cannot branch. So this
 * is an abstract interpretation: it goes through the tree with a set of origins (origins.h) in
 * place of each value, and gives a load one cell for each address that it can have.
 *
 * 	kprobe:vfs_read { $p = arg2 > 9 ? arg0 : arg1 + 8; print(*(uint32 *)$p) }
 *
 * $p is { %di, %si + 8 }, so the kernel fetches both +0(%di):u32 and +8(%si):u32. The evaluator
 * works out $p, and takes the cell that was read from there.
 */
#pragma once

#include "script/model/model.h"

/* Gives each load its cells. Fails where an address is known only once the script has run. */
struct error *script_lower(struct script *script);
