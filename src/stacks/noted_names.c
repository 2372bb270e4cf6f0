/*
 * The names of user frames in a recording, so that it needs none of the programs. A note is
 * "TID ADDRESS SINCE OFFSET f|s NAME", and holds from the time SINCE until the next for that
 * address.
 */

#include "ftctl/base/dict.h"
#include "ftctl/base/text.h"
#include "ftctl/stacks/stacks.h"
#include "ftctl/tracefile/dat.h"
#include "noted_stacks.h"
#include "user_names.h"

#define NOTE_FRAME "frame"

struct noted {
	uint64_t since;
	struct frame frame;
	const struct noted *earlier;
};

static void noted_name(struct user_names *self, const struct event *event, bool returns_to,
		       struct frame *frame)
{
	const uint64_t key[] = { (uint64_t)event->tid, frame->address };
	const struct noted *noted = dict_find(&self->noted, key, sizeof(key));

	while (noted && noted->since > event->ts)
		noted = noted->earlier;
	if (noted && *noted->frame.name)
		*frame = noted->frame;
}

static struct user_names *noted_names_new(struct arena *arena, struct cursor notes,
					  struct noted_files *files)
{
	struct user_names *names = arena_init(arena, struct user_names, .name = noted_name);
	dat_note_list lines = dat_notes_pair(arena, notes, NOTE_FRAME, NOTE_IN_FILE);

	user_names_note(arena, names, NULL);
	vector_each(line, &lines) {
		char *at = (char *)line->value;
		uint64_t numbers[4];
		struct noted *slot, *earlier;

		for (size_t i = 0; i < ARRAY_COUNT(numbers); i++)
			numbers[i] = strtoull(at, &at, 10);
		if (strnlen(at, 3) < 3)
			continue;
		slot = dict_add(&names->noted, numbers, 2 * sizeof(*numbers));
		earlier = slot->frame.name ? arena_copy(arena, slot, sizeof(*slot)) : NULL;
		*slot = (struct noted){ numbers[2],
					{ numbers[1], at + 3, numbers[3], at[1] == 'f' },
					earlier };
		if (line->sequel)
			noted_file_name(files, line->sequel, &slot->frame, NULL);
	}
	return names;
}

void user_frame_name(struct user_names *names, const struct event *event, bool returns_to,
		     struct frame *frame)
{
	const uint64_t key[] = { (uint64_t)event->tid, frame->address };
	auto_buffer struct buffer note = { 0 };
	struct noted *last;

	names->name(names, event, returns_to, frame);
	if (!names->notes)
		return;
	last = dict_add(&names->noted, key, sizeof(key));
	if (frame->name == last->frame.name && frame->offset == last->frame.offset)
		return;
	last->frame = *frame;
	buffer_printf(&note, "%" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 " %c %s", key[0],
		      key[1], event->ts, frame->offset, frame->names_file ? 'f' : 's',
		      frame->name ?: "");
	dat_notes_add(names->notes, NOTE_FRAME, buffer_text(&note));
	noted_file_add(names->notes, frame);
}

void user_names_note(struct arena *arena, struct user_names *names, struct buffer *notes)
{
	assert(!names->notes);
	names->notes = notes;
	names->noted.value_size = sizeof(struct noted);
	dict_defer(arena, &names->noted);
}

bool stacks_notes_have_files(struct arena *arena, struct cursor notes)
{
	return dat_notes_find(arena, notes, NOTE_IN_FILE).count;
}

void stacks_from_notes(struct stacks *stacks, struct cursor notes, const char *sysroot,
		       struct reporter *reporter)
{
	string_list kinds = dat_notes_find(stacks->arena, notes, NOTE_STACKS);
	struct noted_files *files = noted_files_new(stacks->arena, sysroot, reporter);

	stacks->kernel |= text_listed(&kinds, "kernel");
	stacks->user |= text_listed(&kinds, "user");
	stacks->names = noted_names_new(stacks->arena, notes, files);
	stacks->noted = noted_stacks_read(stacks->arena, notes, files);
}
