#include "copies.h"

#include "copy_plan.h"
#include "ftctl/base/text.h"
#include "ftctl/event/value.h"
#include "spaces.h"

#define PAGE_LIMIT (STACK_COPY_MAX / STACK_PAGE_SIZE + 1)
#define PIECE_LIMIT (PAGE_LIMIT * STACK_PAGE_SIZE / PIECE_SIZE)

/* The pieces that one CPU has written since its last registers, at one level of interrupt. */
struct gathered {
	int tid;
	struct buffer bytes;
	uint64_t addresses[PIECE_LIMIT];
};

struct copies {
	struct arena *arena;
	struct user_names *spaces;
	struct noted_stacks *noted;
	const struct event_type *piece, *registers;
	const struct event_field *base, *offset, *words;
	const struct event_field *saved, *late, *cpu, *pages[PAGE_LIMIT];
	struct map gathered; /* by context */
	struct copied *oldest, **end;
	uint64_t count, limit;
};

static void types_learn(struct copies *copies, const struct event_type *type)
{
	if (text_equal(type->title, EVENT_PIECE)) {
		copies->piece = type;
		copies->base = event_field_find(type, PIECE_BASE);
		copies->offset = event_field_find(type, PIECE_OFFSET);
		copies->words = event_field_find(type, PIECE_WORDS);
	} else if (text_equal(type->title, EVENT_REGISTERS)) {
		copies->registers = type;
		copies->saved = event_field_find(type, REGISTERS_WORDS);
		copies->late = event_field_find(type, REGISTERS_LATE);
		copies->cpu = event_field_find(type, REGISTERS_CPU);
		for (size_t i = 0; i < PAGE_LIMIT; i++)
			copies->pages[i] = event_field_find(
				type, arena_printf(copies->arena, REGISTERS_PAGE "%zu", i));
	}
}

static struct gathered *gathered_of(struct copies *copies, const struct event *record)
{
	struct gathered *gathered = map_get_number(&copies->gathered, event_context(record));

	if (!gathered) {
		gathered = arena_make(copies->arena, struct gathered);
		buffer_defer(copies->arena, &gathered->bytes);
		map_put_number(copies->arena, &copies->gathered, event_context(record), gathered);
	}
	if (gathered->tid != record->tid)
		gathered->bytes.length = 0;
	gathered->tid = record->tid;
	return gathered;
}

static void piece_take(struct copies *copies, const struct event *record)
{
	struct gathered *gathered = gathered_of(copies, record);
	struct cursor words = field_bytes(copies->words, record);
	size_t count = gathered->bytes.length / PIECE_SIZE;

	if (count == PIECE_LIMIT || words.left != PIECE_SIZE)
		return;
	gathered->addresses[count] =
		field_number(copies->base, record) + field_number(copies->offset, record);
	buffer_add(&gathered->bytes, words.at, words.left);
}

static bool page_is_missing(const struct copies *copies, const struct event *record, uint64_t page)
{
	return page >= PAGE_LIMIT || (copies->pages[page] &&
				      field_value(copies->pages[page], record).kind == VALUE_FAULT);
}

/* What the kernel could not read has stale bytes, which may be those of an earlier copy. */
static size_t pieces_list(const struct copies *copies, const struct event *record,
			  const struct gathered *gathered, uint64_t sp, struct stack_piece *pieces)
{
	size_t count = 0;

	for (size_t i = gathered->bytes.length / PIECE_SIZE; i-- > 0;) {
		uint64_t start = gathered->addresses[i];

		for (size_t done = 0, size; done < PIECE_SIZE; done += size) {
			uint64_t address = start + done;

			size = MIN(PIECE_SIZE - done, STACK_PAGE_SIZE - address % STACK_PAGE_SIZE);
			if (!page_is_missing(copies, record,
					     address / STACK_PAGE_SIZE - sp / STACK_PAGE_SIZE))
				pieces[count++] = (struct stack_piece){
					address,
					cursor_over(gathered->bytes.data + i * PIECE_SIZE + done,
						    size)
				};
		}
	}
	return count;
}

static struct copied *copy_unwind(struct copies *copies, const struct event *record,
				  const struct gathered *gathered, const char *saved)
{
	const struct arch_unwinding *arch = arch_host()->unwinding;
	size_t word = arch_host()->word_size;
	uint64_t sp = bytes_number(saved + word * arch->saved_registers[arch->stack_pointer], word);
	struct stack_piece pieces[2 * PIECE_LIMIT];
	struct stack_copy copy = { arch_host(), saved, pieces,
				   pieces_list(copies, record, gathered, sp, pieces) };
	struct copied *copied = memory_new(sizeof(*copied));

	*copied = (struct copied){ NULL,
				   record->ts,
				   event_context(record),
				   record->tid,
				   copies->late && field_number(copies->late, record),
				   bytes_number(saved + word * arch->saved_pc, word) };
	if (record->tid)
		copied->stack = spaces_unwind(copies->spaces, record, &copy);
	if (copies->noted) {
		copied->noted = noted_stack_add(copies->noted, &copied->stack);
		free((void *)copied->stack.frames);
		copied->stack = (struct stack){ .is_cut = copied->stack.is_cut };
	}
	return copied;
}

static void registers_take(struct copies *copies, const struct event *record)
{
	struct gathered *gathered = gathered_of(copies, record);
	struct cursor saved = field_bytes(copies->saved, record);
	int cpu = copies->cpu ? (int)field_number(copies->cpu, record) : -1;

	if (!saved.failed && (cpu < 0 || cpu == record->cpu)) {
		*copies->end = copy_unwind(copies, record, gathered, saved.at);
		copies->end = &(*copies->end)->next;
		if (++copies->count > copies->limit)
			copied_free(copied_next(copies, UINT64_MAX));
	}
	gathered->bytes.length = 0;
}

bool copies_take(struct copies *copies, const struct event *record)
{
	if (record->type != copies->piece && record->type != copies->registers)
		types_learn(copies, record->type);
	if (record->type == copies->piece)
		piece_take(copies, record);
	else if (record->type == copies->registers)
		registers_take(copies, record);
	return record->type == copies->piece || record->type == copies->registers;
}

void copies_forget(struct copies *copies)
{
	for (size_t i = 0; i < copies->gathered.capacity; i++)
		if (copies->gathered.slots[i].value)
			((struct gathered *)copies->gathered.slots[i].value)->bytes.length = 0;
}

struct copied *copied_next(struct copies *copies, uint64_t ts)
{
	struct copied *copied = copies->oldest;

	if (!copied || copied->ts > ts)
		return NULL;
	copies->oldest = copied->next;
	if (!copies->oldest)
		copies->end = &copies->oldest;
	copies->count--;
	return copied;
}

void copied_free(struct copied *copied)
{
	if (copied)
		free((void *)copied->stack.frames);
	free(copied);
}

static void copies_release(void *copies)
{
	for (struct copied *copied; (copied = copied_next(copies, UINT64_MAX));)
		copied_free(copied);
}

struct copies *copies_new(struct arena *arena, struct user_names *spaces,
			  struct noted_stacks *noted, uint64_t limit)
{
	struct copies *copies =
		arena_init(arena, struct copies, arena, spaces, noted, .limit = limit);

	copies->end = &copies->oldest;
	arena_defer(arena, copies_release, copies);
	return copies;
}
