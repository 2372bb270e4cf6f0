/*
 * What a script gets, and is told, where a read finds nothing.
 *
 * A cut loop (lower/walks.c) can come to a value that the kernel has not read. What it made of a 0
 * there would look like a result: a path would seem to start at the root. So from then on none of
 * its reads gives anything real, and it ends as soon as a string has shown that:
 *
 * 	round 12	$d.d_name.name	"lib"
 * 			$d.d_parent	no cell: a pointer that is neither null nor equal to another
 * 	round 13	$d.d_name.name	"...", and this round is the last
 */
#include "machine.h"

/* No processor has memory there. */
#define UNREAD_POINTER UINT64_C(0xdead000000000000)

struct datum walk_run(struct machine *machine, const struct node *loop)
{
	machine->walk = WALK_WITHIN_REACH;
	node_run(machine, loop);
	machine->cut_loops += machine->walk != WALK_WITHIN_REACH;
	machine->walk = WALK_NONE;
	return datum_number(0);
}

bool walk_misses(const struct machine *machine, bool is_found, uint64_t address)
{
	if (machine->walk == WALK_WITHIN_REACH)
		return !is_found && address >= NULL_PAGE_END;
	return machine->walk != WALK_NONE;
}

struct datum walk_miss(struct machine *machine, const struct node *load)
{
	auto_free char *zeros = NULL;

	if (load->type.kind == KIND_STRING) {
		machine->walk = WALK_LAST_ROUND;
		return (struct datum){ 0, BEYOND_REACH_TEXT, strlen(BEYOND_REACH_TEXT) };
	}
	machine->walk = MAX(machine->walk, WALK_BEYOND_REACH);
	if (load->type.kind == KIND_POINTER)
		return datum_number(UNREAD_POINTER + machine->operations * NULL_PAGE_END);
	if (load->load.form == LOAD_NUMBER)
		return datum_number(0);
	zeros = memory_new(load->load.size + 1);
	return datum_keep(machine, zeros, load->load.size);
}

static bool node_reads_string(const struct node *node)
{
	return (node->kind == NODE_LOAD && node->type.kind == KIND_STRING) ||
	       vector_any(child, &node->children, node_reads_string(*child));
}

bool walk_goes_on(struct machine *machine, const struct node *loop)
{
	if (machine->walk != WALK_BEYOND_REACH)
		return machine->walk != WALK_LAST_ROUND;
	machine->walk = WALK_LAST_ROUND;
	return node_reads_string(loop);
}

static void warn(const struct machine *machine, struct error *warning)
{
	report_note(machine->script->context->reporter, "%s", warning->message);
	error_free(warning);
}

void failed_read_warn(const struct machine *machine, const struct node *load, uint64_t address)
{
	if (machine->script->request->warns_of_misses)
		warn(machine, node_error(&machine->script->program, load,
					 "warning: cannot read memory at 0x%" PRIx64, address));
}

void missing_key_warn(const struct machine *machine, const struct node *entry)
{
	if (machine->script->request->warns_of_misses && !entry->map->is_hidden)
		warn(machine, node_error(&machine->script->program, entry,
					 "warning: %s has no such entry", entry->map->name));
}
