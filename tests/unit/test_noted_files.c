/* Frames that the kernel walked get their names from the same build of their file, and no other. */
#include "../../src/stacks/noted_files.h"
#include "../../src/stacks/user_names.h"
#include "ftctl/stacks/stacks.h"
#include "ftctl/symbols/elf_lookup.h"
#include "support.h"

/* As on a board where this program is stripped. */
struct stripped {
	struct user_names names;
	struct frame frame;
};

static void stripped_name(struct user_names *self, const struct event *event, bool returns_to,
			  struct frame *frame)
{
	*frame = container_of(self, struct stripped, names)->frame;
}

/* Notes a frame `offset` bytes into main(), and gives what a reader of the notes makes of it. */
static struct frame frame_reread(struct arena *arena, uint64_t offset, bool follows_call,
				 bool is_other_build)
{
	auto_buffer struct buffer notes = { 0 };
	struct stacks stacks = { arena };
	struct event event = { .tid = 7 };
	struct frame frame = { 0x1000 };
	struct stripped *board = arena_init(arena, struct stripped, { .name = stripped_name });
	struct function_matches matches;
	struct elf_file *elf;

	assert_ok(elf_open(arena, (struct file_place){ "/proc/self/exe", "/proc/self/exe" }, &elf));
	assert_ok(elf_functions_find(elf, "main", &matches));
	board->frame = (struct frame){ frame.address,
				       "app",
				       matches.symbols.items->address + offset,
				       true,
				       .follows_call = follows_call,
				       arena_init(arena, struct frame_file, elf) };
	if (is_other_build)
		board->frame.file->note = "0123456789abcdef /proc/self/exe";
	user_names_note(arena, &board->names, &notes);
	user_frame_name(&board->names, &event, follows_call, &frame);
	stacks_from_notes(&stacks,
			  cursor_over(arena_copy(arena, notes.data, notes.length), notes.length),
			  NULL, NULL);
	frame = (struct frame){ frame.address };
	stacks_name_address(&stacks, &event, &frame);
	return frame;
}

static void test_the_same_build_names_it(void **state)
{
	struct frame frame = frame_reread(*state, 4, true, false);

	assert_string_equal(frame.name, "main");
	assert_int_equal(frame.offset, 4);
	assert_string_equal(frame_reread(*state, 0, false, false).name, "main");
	/* A call that returns to a function's start is the end of the one before. */
	assert_string_not_equal(frame_reread(*state, 0, true, false).name, "main");
}

static void test_another_build_does_not(void **state)
{
	struct frame frame = frame_reread(*state, 4, true, true);

	assert_string_equal(frame.name, "app");
	assert_true(frame.names_file);
}

static void note_check(struct reporter *reporter, const char *text)
{
	check_expected(text);
}

static void test_a_file_that_cannot_be_read_is_no_other_build(void **state)
{
	struct reporter reporter = { note_check };
	struct frame frame = { .name = "app", .names_file = true };

	expect_string(note_check, text,
		      "the recording's /ftrace.bprint gets no names: " DATA_FOLDER
		      "/ftrace.bprint is not an ELF file");
	noted_file_name(noted_files_new(*state, DATA_FOLDER, &reporter), "0 abcdef /ftrace.bprint",
			&frame, NULL);
	assert_string_equal(frame.name, "app");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(test_the_same_build_names_it), TEST(test_another_build_does_not),
		TEST(test_a_file_that_cannot_be_read_is_no_other_build)
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
