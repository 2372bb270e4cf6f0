#include "noted_stacks.h"

#include "ftctl/base/dict.h"
#include "ftctl/tracefile/dat.h"

#define NOTE_FRAME "stack-frame"
#define NOTE_EVENT "stack-of"

typedef VECTOR(struct frame) frame_list;

struct noted_event {
	uint64_t stack, is_cut;
};

struct noted_stacks {
	struct buffer *notes; /* that are being written; or NULL */
	struct dict numbers;  /* of the stacks that are written, by their text */
	struct map frames;    /* of the stacks that were read, by number */
	struct dict events;   /* that were read, by CPU, time and thread */
};

struct noted_stacks *noted_stacks_new(struct arena *arena, struct buffer *notes)
{
	struct noted_stacks *noted =
		arena_init(arena, struct noted_stacks, notes, { sizeof(uint64_t) },
			   .events = { sizeof(struct noted_event) });

	dict_defer(arena, &noted->numbers);
	dict_defer(arena, &noted->events);
	return noted;
}

static char kind_of(const struct frame *frame)
{
	if (frame->is_inlined)
		return 'i';
	return frame->names_file ? 'f' : 's';
}

/* A name stays where it is, so its address stands for it. */
uint64_t noted_stack_add(struct noted_stacks *noted, const struct stack *stack)
{
	auto_buffer struct buffer text = { 0 };
	uint64_t *number;

	if (!stack->count)
		return 0;
	for (const struct frame *frame = stack->frames; frame < stack->frames + stack->count;
	     frame++)
		buffer_add(&text,
			   (uint64_t[]){ frame->address, frame->offset, (uintptr_t)frame->name },
			   3 * sizeof(uint64_t));
	number = dict_add(&noted->numbers, text.data, text.length);
	if (*number)
		return *number;
	*number = noted->numbers.count;
	for (const struct frame *frame = stack->frames; frame < stack->frames + stack->count;
	     frame++) {
		text.length = 0;
		buffer_printf(&text, "%" PRIu64 " %" PRIu64 " %" PRIu64 " %c %s", *number,
			      frame->address, frame->offset, kind_of(frame), frame->name ?: "");
		dat_notes_add(noted->notes, NOTE_FRAME, buffer_text(&text));
		noted_file_add(noted->notes, frame);
	}
	return *number;
}

void noted_event_add(struct noted_stacks *noted, const struct event *event, uint64_t stack,
		     bool is_cut)
{
	auto_buffer struct buffer text = { 0 };

	buffer_printf(&text, "%d %" PRIu64 " %d %" PRIu64 " %d", event->cpu, event->ts, event->tid,
		      stack, is_cut);
	dat_notes_add(noted->notes, NOTE_EVENT, buffer_text(&text));
}

static const char *numbers_take(const char *note, uint64_t *numbers, size_t count)
{
	for (size_t i = 0; i < count; i++)
		numbers[i] = strtoull(note, (char **)&note, 10);
	return note;
}

static void frame_read(struct arena *arena, struct noted_stacks *noted, struct noted_files *files,
		       const struct dat_note *note)
{
	uint64_t numbers[3];
	const char *rest = numbers_take(note->value, numbers, ARRAY_COUNT(numbers));
	frame_list *frames =
		map_get_number(&noted->frames, numbers[0]) ?: arena_make(arena, frame_list);
	string_list inlined = { 0 };
	struct frame frame;

	if (strnlen(rest, 3) < 3)
		return;
	frame = (struct frame){ numbers[1], rest[3] ? rest + 3 : NULL, numbers[2],
				rest[3] && rest[1] == 'f', rest[1] == 'i' };
	if (note->sequel)
		noted_file_name(files, note->sequel, &frame, &inlined);
	vector_each(name, &inlined)
		vector_push(arena, frames,
			    (struct frame){ frame.address, *name, .is_inlined = true });
	vector_push(arena, frames, frame);
	map_put_number(arena, &noted->frames, numbers[0], frames);
}

struct noted_stacks *noted_stacks_read(struct arena *arena, struct cursor notes,
				       struct noted_files *files)
{
	dat_note_list frames = dat_notes_pair(arena, notes, NOTE_FRAME, NOTE_IN_FILE);
	string_list events = dat_notes_find(arena, notes, NOTE_EVENT);
	struct noted_stacks *noted = events.count ? noted_stacks_new(arena, NULL) : NULL;

	for (size_t i = 0; noted && i < frames.count; i++)
		frame_read(arena, noted, files, &frames.items[i]);
	for (size_t i = 0; noted && i < events.count; i++) {
		uint64_t numbers[5];

		numbers_take(events.items[i], numbers, ARRAY_COUNT(numbers));
		*(struct noted_event *)dict_add(&noted->events, numbers, 3 * sizeof(*numbers)) =
			(struct noted_event){ numbers[3], numbers[4] };
	}
	return noted;
}

struct stack noted_stack_find(const struct noted_stacks *noted, const struct event *event)
{
	const uint64_t key[] = { (uint64_t)event->cpu, event->ts, (uint64_t)event->tid };
	const struct noted_event *note = dict_find(&noted->events, key, sizeof(key));
	const frame_list *frames = note ? map_get_number(&noted->frames, note->stack) : NULL;
	size_t size = frames ? frames->count * sizeof(*frames->items) : 0;

	if (!frames)
		return (struct stack){ .is_cut = !note || note->is_cut || note->stack };
	return (struct stack){ memcpy(memory_new(size), frames->items, size), frames->count,
			       note->is_cut };
}
