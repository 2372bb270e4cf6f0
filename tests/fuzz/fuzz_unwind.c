/* An ELF file with its unwind tables, and after it a program's registers and its stack. */
#include <sys/param.h>

#include "ftctl/symbols/elf_lookup.h"
#include "ftctl/unwind/unwind.h"
#include "harness.h"

#define STACK_WORDS 128
#define REGISTER_WORDS 40
#define STACK_START UINT64_C(0x7ffc0000)
#define START_LIMIT 16

struct one_file {
	struct code_map map;
	struct code_place place;
};

static bool code_find(struct code_map *map, uint64_t address, struct code_place *place)
{
	*place = container_of(map, struct one_file, map)->place;
	place->address = address;
	return address < STACK_START;
}

/* By its lowest bits a word points to code, or into the stack, or stays as it is. */
static uint64_t word_make(uint64_t junk, const elf_symbol_list *functions)
{
	uint64_t number = junk >> 2;

	if (junk % 4 == 0)
		return functions->items[number % functions->count].address + (number >> 8) % 64;
	if (junk % 4 == 1)
		return STACK_START + number % STACK_WORDS * sizeof(junk);
	return junk;
}

static void walks_take(struct elf_file *elf, const elf_symbol_list *functions, uint64_t *words)
{
	const struct arch_unwinding *arch = elf->arch->unwinding;
	struct one_file file = { { code_find }, { elf, unwind_tables_new(elf) } };
	struct stack_piece piece = { STACK_START, cursor_over(words + REGISTER_WORDS,
							      STACK_WORDS * sizeof(*words)) };
	struct stack_copy copy = { elf->arch, (const char *)words, &piece, 1 };
	struct unwound *unwound = arena_make(elf->arena, struct unwound);

	words[arch->saved_mode] = arch->user_mode;
	for (size_t i = 0; i < MIN(functions->count, START_LIMIT); i++) {
		stack_unwind(&copy, &file.map, unwound);
		assert(unwound->count <= UNWOUND_FRAME_LIMIT);
		for (size_t frame = 1; frame < unwound->count; frame++)
			assert(unwound->frames[frame].address < STACK_START);
		words[arch->saved_pc] = functions->items[i].address + words[i] % 32;
		words[arch->saved_registers[arch->stack_pointer]] = STACK_START;
	}
}

struct error *fuzz_one(struct arena *arena, const char *data, size_t size)
{
	uint64_t words[REGISTER_WORDS + STACK_WORDS];
	struct function_matches matches = { 0 };
	struct elf_file *elf;

	if (size < sizeof(words))
		return NULL;
	TRY(elf_open(arena, (struct file_place){ "input", fuzz_file(arena, data, size) }, &elf));
	TRY(elf_functions_find(elf, "*", &matches));
	if (!matches.symbols.count)
		return NULL;
	memcpy(words, data + size - sizeof(words), sizeof(words));
	for (size_t i = 0; i < ARRAY_COUNT(words); i++)
		words[i] = word_make(words[i], &matches.symbols);
	walks_take(elf, &matches.symbols, words);
	return NULL;
}
