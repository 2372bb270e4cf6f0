/*
 * The names of user frames in a recording, so that it needs none of the programs. A note is
 * "TID ADDRESS SINCE OFFSET f|s NAME", and holds from the time SINCE until the next for that
 * address.
 */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "ftctl/base/dict.h"
#include "ftctl/base/text.h"
#include "ftctl/stacks/stacks.h"
#include "ftctl/tracefile/dat.h"
#include "user_names.h"

#define NOTE_FRAME "frame"

struct noted {
	uint64_t since;
	struct frame frame;
	const struct noted *earlier;
};

struct notebook {
	struct user_names names;
	struct dict newest; /* by thread and address */
	struct user_names *source;
	struct buffer *notes;
};

static void noted_name(struct user_names *self, const struct event *event, bool returns_to,
		       struct frame *frame)
{
	const uint64_t key[] = { (uint64_t)event->tid, frame->address };
	const struct noted *noted =
		dict_find(&container_of(self, struct notebook, names)->newest, key, sizeof(key));

	while (noted && noted->since > event->ts)
		noted = noted->earlier;
	if (noted && *noted->frame.name)
		*frame = noted->frame;
}

static struct notebook *notebook_new(struct arena *arena)
{
	struct notebook *notebook = arena_make(arena, struct notebook);

	notebook->newest.value_size = sizeof(struct noted);
	dict_defer(arena, &notebook->newest);
	return notebook;
}

static struct user_names *noted_names_new(struct arena *arena, struct cursor notes)
{
	struct notebook *notebook = notebook_new(arena);
	string_list lines = dat_notes_find(arena, notes, NOTE_FRAME);

	vector_each(line, &lines) {
		char *at = (char *)*line;
		uint64_t numbers[4];
		struct noted *slot;

		for (size_t i = 0; i < ARRAY_COUNT(numbers); i++)
			numbers[i] = strtoull(at, &at, 10);
		if (strnlen(at, 3) < 3)
			continue;
		slot = dict_add(&notebook->newest, numbers, 2 * sizeof(*numbers));
		*slot = (struct noted){ numbers[2],
					{ numbers[1], at + 3, numbers[3], at[1] == 'f' },
					slot->frame.name ? arena_copy(arena, slot, sizeof(*slot))
							 : NULL };
	}
	notebook->names.name = noted_name;
	return &notebook->names;
}

static struct user_names *source_of(struct user_names *self)
{
	return container_of(self, struct notebook, names)->source;
}

static void noting_begin(struct user_names *self)
{
	source_of(self)->begin(source_of(self));
}

static void noting_observe(struct user_names *self, const struct event *event)
{
	source_of(self)->observe(source_of(self), event);
}

static void noting_name(struct user_names *self, const struct event *event, bool returns_to,
			struct frame *frame)
{
	struct notebook *notebook = container_of(self, struct notebook, names);
	const uint64_t key[] = { (uint64_t)event->tid, frame->address };
	struct noted *last = dict_add(&notebook->newest, key, sizeof(key));
	auto_buffer struct buffer note = { 0 };

	notebook->source->name(notebook->source, event, returns_to, frame);
	if (frame->name == last->frame.name && frame->offset == last->frame.offset)
		return;
	last->frame = *frame;
	buffer_printf(&note, "%" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 " %c %s", key[0],
		      key[1], event->ts, frame->offset, frame->names_file ? 'f' : 's',
		      frame->name ?: "");
	dat_notes_add(notebook->notes, NOTE_FRAME, buffer_text(&note));
}

struct user_names *noting_names_new(struct arena *arena, struct user_names *names,
				    struct buffer *notes)
{
	struct notebook *notebook = notebook_new(arena);

	notebook->names = (struct user_names){ noting_begin, noting_observe, noting_name };
	notebook->source = names;
	notebook->notes = notes;
	return &notebook->names;
}

void stacks_from_notes(struct stacks *stacks, struct cursor notes)
{
	string_list kinds = dat_notes_find(stacks->arena, notes, NOTE_STACKS);

	stacks->kernel |= text_listed(&kinds, "kernel");
	stacks->user |= text_listed(&kinds, "user");
	stacks->names = noted_names_new(stacks->arena, notes);
}
