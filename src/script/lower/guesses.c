#include "guesses.h"

#include "ftctl/base/text.h"
#include "ftctl/probe/stand_in.h"

/* A call's path is its first argument, or follows a folder's descriptor. */
#define PATH_ARGUMENTS 2

static const char *syscall_of(const struct hook *hook, const char *prefix)
{
	return hook_is_timer(hook) ? NULL : target_syscall(hook->target, prefix);
}

/* Such a function does the work of several calls, which pass their arguments on. */
static bool is_syscall_body(const struct hook *hook)
{
	return hook->provider == PROVIDER_KPROBE && (text_after(hook->target->title, "do_sys_") ||
						     text_after(hook->target->title, "ksys_"));
}

static void guess_add(struct addresser *addresser, struct origins *guesses, struct fetch fetch,
		      uint64_t offset)
{
	struct arena *arena = addresser->script->program.arena;
	size_t sites = addresser->hook->target->sites.count;
	struct cell root = { CELL_ROOT, .load = { LOAD_NUMBER, arch_host()->word_size },
			     .name = fetch.text,
			     .places = arena_alloc(arena, sites * sizeof(struct place)) };

	/* What is read through it has a guard. */
	fetch.cannot_fail = true;
	for (size_t i = 0; i < sites; i++)
		root.places[i] = (struct place){ fetch, type_word(arena, false) };
	origins_add(arena, guesses,
		    (struct origin){ hook_cell(arena, addresser->hook, root), .offset = offset });
}

static void store_guess(struct addresser *addresser, const struct hook *storer,
			const struct origin *stored, struct fetch registers,
			struct origins *guesses)
{
	const char *entered = syscall_of(storer, "sys_enter_"),
		   *left = syscall_of(addresser->hook, "sys_exit_");
	struct arena *arena = addresser->script->program.arena;
	const struct hook *hook = addresser->hook;
	struct fetch fetch;

	if (entered && left && text_equal(entered, left) &&
	    syscall_field_find(arena, storer->target->type, stored->cell->name, registers, &fetch))
		guess_add(addresser, guesses, fetch, stored->offset);
	if (!is_syscall_body(storer) || !is_syscall_body(hook) || !hook->target->is_return ||
	    !text_equal(storer->target->title, hook->target->title))
		return;
	for (size_t i = 0; i < PATH_ARGUMENTS; i++)
		guess_add(addresser, guesses,
			  fetch_memory(arena, registers, arch_host()->syscall_offsets[i], false),
			  stored->offset);
}

struct origins entry_guesses(struct addresser *addresser, const struct origin *entry,
			     const store_list *stores)
{
	const struct register_list *preserved = &arch_host()->preserved_registers;
	struct arena *arena = addresser->script->program.arena;
	struct origins guesses = { 0 };

	vector_each(store, stores) {
		const struct origins *value =
			entry->part ? origins_part(arena, store->value, entry->part - 1)
				    : store->value;
		struct origin stored;

		if (store->node->map != entry->entry->map || !origins_sole(value))
			continue;
		stored = *value->items;
		if (!stored.cell || stored.cell->kind != CELL_ROOT || stored.term.cell)
			continue;
		stored.offset += entry->offset;
		for (size_t i = 0; i < preserved->count; i++)
			store_guess(addresser, store->hook, &stored,
				    fetch_direct(preserved->names[i]), &guesses);
	}
	return guesses;
}
