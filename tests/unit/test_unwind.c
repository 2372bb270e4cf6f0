/* Frames that have no symbol or no tables, and files that change. This program is the specimen. */
#include <fcntl.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../../src/stacks/mapped_files.h"
#include "ftctl/base/interrupt.h"
#include "ftctl/symbols/elf_code.h"
#include "ftctl/symbols/elf_plt.h"
#include "support.h"

#define STACK_ADDRESS 0x7000

static __attribute__((used, noinline)) int calls_library(void)
{
	return getppid() + 1;
}

static struct elf_file *self_open(struct arena *arena)
{
	struct elf_file *elf;

	assert_ok(elf_open(arena, (struct file_place){ "self", "/proc/self/exe" }, &elf));
	return elf;
}

static uint64_t address_of(struct elf_file *elf, const char *function)
{
	uint64_t address;

	assert_ok(elf_symbol_address(elf, function, &address));
	return address;
}

struct call {
	uint64_t target, next;
};

static struct call library_call_find(struct elf_file *elf)
{
	for (uint64_t at = address_of(elf, "calls_library");;) {
		struct instruction instruction = elf_instruction_at(elf, at);
		struct call call = { at + instruction.distance, at + instruction.size };
		const struct elf_symbol *entry = elf_plt_entry_at(elf, call.target);

		assert_true(instruction.size && instruction.kind != INSTRUCTION_END);
		if (instruction.kind == INSTRUCTION_CALL && entry &&
		    text_equal(entry->name, "getppid@plt"))
			return call;
		at = call.next;
	}
}

static void a_plt_entry_is_named_by_its_relocation(void **state)
{
	struct elf_file *elf = self_open(*state);
	struct call call = library_call_find(elf);

	assert_int_equal(elf_plt_entry_at(elf, call.target + 4)->address, call.target);
	assert_null(elf_plt_entry_at(elf, call.next));
}

static void each_form_of_plt_jump_gives_its_slot(void **state)
{
	static const struct {
		const struct arch *arch;
		unsigned char code[PLT_JUMP_SIZE_MAX];
		struct plt_jump jump;
	} rows[] = {
		{ &arch_x86_64, "\xff\x25\xfa\x2f\0\0", { 6, 0x5000 } },
		{ &arch_x86_64, "\xf3\x0f\x1e\xfa\xf2\xff\x25\xf5\xef\xff\xff", { 11, 0x1000 } },
		{ &arch_x86_64, "\xff\x35\xfa\x2f\0\0" }, /* push */
		{ &arch_arm64,
		  "\x10\0\0\xb0\x11\x06\x40\xf9\x10\x22\0\x91\x20\x02\x1f\xd6",
		  { 16, 0x3008 } },
		{ &arch_arm64, "\x10\0\0\xb0\x11\x06\x40\xf9" },
		{ &arch_armhf, "\0\xc6\x8f\xe2\x01\xca\x8c\xe2\x10\xf0\xbc\xe5", { 12, 0x3018 } },
		{ &arch_riscv64, "\x17\x2e\0\0\x03\x3e\x8e\xff\x67\x03\x0e\0", { 12, 0x3ff8 } },
	};

	for (size_t i = 0; i < ARRAY_COUNT(rows); i++) {
		struct plt_jump jump = rows[i].arch->plt_jump_decode(rows[i].code, 0x2000);

		assert_int_equal(jump.size, rows[i].jump.size);
		assert_int_equal(jump.slot, rows[i].jump.slot);
	}
}

struct tableless {
	struct code_map map;
	struct elf_file *elf;
};

static bool tableless_find(struct code_map *map, uint64_t address, struct code_place *place)
{
	*place =
		(struct code_place){ container_of(map, struct tableless, map)->elf, NULL, address };
	return address;
}

/* The frame pointer leads to the caller's own pair, which says nothing of the caller. */
static void code_without_tables_keeps_its_caller(void **state)
{
	const struct arch_unwinding *arch = arch_host()->unwinding;
	struct tableless code = { { tableless_find }, self_open(*state) };
	struct call call = library_call_find(code.elf);
	uint64_t starts[] = { call.target, address_of(code.elf, "main") };
	uint64_t words[] = { call.next, 0, 0, call.next }, saved[64] = { 0 };
	struct stack_piece piece = { STACK_ADDRESS, cursor_over(words, sizeof(words)) };
	struct stack_copy copy = { arch_host(), (const char *)saved, &piece, 1 };
	struct unwound *unwound = arena_make(*state, struct unwound);

	saved[arch->saved_mode] = arch->user_mode;
	saved[arch->saved_registers[arch->stack_pointer]] = STACK_ADDRESS;
	saved[arch->saved_registers[arch->frame_pointer]] = STACK_ADDRESS + 16;
	saved[arch->saved_registers[arch->link_register]] = call.next;
	for (size_t i = 0; i < ARRAY_COUNT(starts); i++) {
		saved[arch->saved_pc] = starts[i];
		stack_unwind(&copy, &code.map, unwound);
		assert_int_equal(unwound->count, 3);
		assert_false(unwound->is_cut);
	}
}

static void an_overwritten_file_is_no_longer_read(void **state)
{
	struct probe_context context = { .arena = *state };
	struct mapped_files *files = mapped_files_new(&context);
	struct elf_file *self = self_open(*state);
	auto_close int fd = open("/tmp", O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
	struct file_clues clues = { "copy", .path = arena_printf(*state, "/proc/self/fd/%d", fd) };
	struct frame frame = { 0 };
	struct mapped_file *file;
	struct code_place place;
	struct stat status;
	uint64_t offset;

	assert_int_equal(sendfile(fd, self->fd, &(off_t){ 0 }, self->size), self->size);
	assert_int_equal(fstat(fd, &status), 0);
	clues.inode = status.st_ino;
	assert_ok(elf_code_offset(self, address_of(self, "main"), &offset));
	file = mapped_file_find(files, &clues);
	place = mapped_file_place(file, getpid(), offset);
	mapped_file_name(file, &place, false, &frame);
	assert_ptr_equal(mapped_file_find(files, &clues), file);

	assert_int_equal(ftruncate(fd, 0), 0);
	assert_string_equal(frame.name, "main");
	mapped_file_check(file, clock_now_ns() + NS_PER_SECOND);
	assert_null(mapped_file_place(file, getppid(), offset).elf);
	assert_ptr_not_equal(mapped_file_find(files, &clues), file);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(a_plt_entry_is_named_by_its_relocation),
		TEST(each_form_of_plt_jump_gives_its_slot),
		TEST(code_without_tables_keeps_its_caller),
		TEST(an_overwritten_file_is_no_longer_read),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
