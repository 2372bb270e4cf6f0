#include "expression.h"
#include "ftctl/symbols/elf_code.h"
#include "ftctl/symbols/elf_plt.h"

/* The code at a program's entry point, which in ld.so has no tables. */
#define ENTRY_CODE_SIZE 64
#define SAVED_WORD_LIMIT 40

enum step {
	STEP_TAKEN,
	STEP_FAILED,
	STEP_NONE_LEFT,
};

struct walk {
	const struct stack_copy *copy;
	const struct arch_unwinding *arch;
	uint64_t word; /* its size */
	struct code_map *code;
	struct registers registers;
	uint64_t pc;
	uint64_t floor; /* the stack pointer, or where that is not known an address below it */
	bool was_interrupted; /* so pc is no return address */
	bool came_by_frame_pointer;
};

static uint64_t saved_word(const struct walk *walk, const char *saved, unsigned int index)
{
	return bytes_number(saved + index * walk->word, walk->word);
}

static void registers_load(struct walk *walk, const char *saved)
{
	const struct arch_unwinding *arch = walk->arch;

	for (unsigned int i = 0; i < walk->copy->arch->dwarf_registers.count; i++)
		register_set(&walk->registers, i,
			     saved_word(walk, saved, arch->saved_registers[i]));
	walk->pc = saved_word(walk, saved, arch->saved_pc);
	walk->floor = walk->registers.values[arch->stack_pointer];
	walk->was_interrupted = true;
}

/* NULL if the file does not have that many bytes there. */
static const unsigned char *code_bytes(const struct code_place *place, int64_t distance,
				       size_t size)
{
	uint64_t offset;

	if (!place->elf ||
	    error_drop(elf_code_offset(place->elf, place->address + distance, &offset)) ||
	    offset > place->elf->size || size > place->elf->size - offset)
		return NULL;
	return (const unsigned char *)place->elf->image + offset;
}

/* A call may be the last instruction of its function. */
static const struct unwind_row *row_at(const struct code_place *place, bool follows_call)
{
	return place->tables ? unwind_row_find(place->tables, place->address - follows_call) : NULL;
}

static bool is_bare_signal_return(const struct walk *walk, const struct code_place *place)
{
	const unsigned char *code = walk->arch->signal_return_code ? code_bytes(place, 0, 8) : NULL;

	return code && bytes_number(code, 8) == walk->arch->signal_return_code;
}

static bool is_signal_return(const struct walk *walk, const struct code_place *place,
			     const struct unwind_row *row)
{
	return (row && row->is_signal_frame) || is_bare_signal_return(walk, place);
}

static enum step signal_step(struct walk *walk)
{
	uint64_t saved[SAVED_WORD_LIMIT], start = walk->floor + walk->arch->signal_registers_offset;

	assert(walk->arch->saved_words <= SAVED_WORD_LIMIT && walk->word == sizeof(*saved));
	if (!register_is_known(&walk->registers, walk->arch->stack_pointer))
		return STEP_FAILED;
	for (unsigned int i = 0; i < walk->arch->saved_words; i++)
		if (!stack_word_read(walk->copy, start + i * sizeof(*saved), &saved[i]))
			return STEP_FAILED;
	registers_load(walk, (const char *)saved);
	return STEP_TAKEN;
}

/* The rules of an epilogue still name the slots that it has popped. */
static void rule_apply(const struct walk *walk, struct evaluation *evaluation,
		       const struct register_rule *rule, struct registers *caller)
{
	uint64_t value;

	if (expression_evaluate(evaluation, &rule->value, &value))
		register_set(caller, rule->column, value);
	else if (!walk->was_interrupted || !evaluation->lacking ||
		 evaluation->lacking >= walk->floor)
		caller->known &= ~(UINT64_C(1) << rule->column);
}

static enum step table_step(struct walk *walk, const struct unwind_row *row, uint64_t cfa)
{
	struct evaluation evaluation = { walk->copy, &walk->registers, cfa };
	struct registers caller = walk->registers;

	/* Only the innermost function can have no frame at all. */
	if (!row->is_signal_frame && cfa < walk->floor + !walk->was_interrupted)
		return STEP_FAILED;
	if (!walk->arch->link_register)
		caller.known &= ~(UINT64_C(1) << row->return_column);
	vector_each(rule, &row->rules)
		rule_apply(walk, &evaluation, rule, &caller);
	if (!register_is_known(&caller, row->return_column))
		return STEP_FAILED;
	walk->pc = caller.values[row->return_column] & walk->arch->address_mask;
	if (!row->is_signal_frame)
		caller.known &= ~(UINT64_C(1) << row->return_column);
	register_set(&caller, walk->arch->stack_pointer, cfa);
	walk->registers = caller;
	walk->floor = cfa;
	walk->was_interrupted = row->is_signal_frame;
	walk->came_by_frame_pointer = false;
	return walk->pc || row->is_signal_frame ? STEP_TAKEN : STEP_NONE_LEFT;
}

/* The register may hold anything, so what it leads to must be a place that a call returns to. */
static bool can_return_to(const struct walk *walk, uint64_t address, bool ends_chain)
{
	const unsigned char *code;
	struct code_place place;

	if (!walk->code->find(walk->code, address, &place))
		return false;
	code = code_bytes(&place, -CALL_SIZE_MAX, CALL_SIZE_MAX);
	/* Go makes up the last return address of each stack. */
	return !code || walk->arch->ends_in_call(code) ||
	       (ends_chain && walk->came_by_frame_pointer) ||
	       is_signal_return(walk, &place, row_at(&place, true));
}

/* It still leads to the caller if it leads to code with tables, which this function is not. */
static bool link_register_step(struct walk *walk, uint64_t next_return)
{
	unsigned int link = walk->arch->link_register;
	uint64_t address = walk->registers.values[link] & walk->arch->address_mask;
	struct code_place place;

	if (!link || !walk->was_interrupted || address == next_return ||
	    !walk->code->find(walk->code, address, &place) || !row_at(&place, true) ||
	    !can_return_to(walk, address, false))
		return false;
	walk->pc = address;
	walk->registers.known = UINT64_C(1) << walk->arch->frame_pointer;
	walk->was_interrupted = false;
	return true;
}

/* The frame pointer leads to a pair: the caller's frame pointer, and the return address. */
static enum step frame_pointer_step(struct walk *walk)
{
	const struct arch_unwinding *arch = walk->arch;
	uint64_t frame = walk->registers.values[arch->frame_pointer], outer, address;

	if (arch->lacks_frame_records || !register_is_known(&walk->registers, arch->frame_pointer))
		return STEP_FAILED;
	if (!frame && walk->came_by_frame_pointer)
		return STEP_NONE_LEFT;
	frame += arch->frame_record_offset;
	if (frame < walk->floor || frame % walk->word ||
	    !stack_word_read(walk->copy, frame, &outer) ||
	    !stack_word_read(walk->copy, frame + walk->word, &address))
		return STEP_FAILED;
	address &= arch->address_mask;
	if (link_register_step(walk, address))
		return STEP_TAKEN;
	if (!can_return_to(walk, address, !outer))
		return STEP_FAILED;
	walk->pc = address;
	walk->floor = frame + 2 * walk->word;
	walk->registers.known = 0;
	register_set(&walk->registers, arch->frame_pointer, outer);
	/* With a link register, the pair can lie anywhere in its frame. */
	if (!arch->link_register)
		register_set(&walk->registers, arch->stack_pointer, walk->floor);
	walk->was_interrupted = false;
	walk->came_by_frame_pointer = true;
	return STEP_TAKEN;
}

/* In a PLT, which lld gives no tables, and at a function's start, nothing has followed the call. */
static bool is_just_called(const struct walk *walk, const struct code_place *place)
{
	const struct elf_symbol *function;

	if (!walk->was_interrupted || !place->elf)
		return false;
	function = elf_function_at(place->elf, place->address);
	if (!function)
		return elf_plt_entry_at(place->elf, place->address);
	return !symbol_is_fragment(function->name) &&
	       place->address <= elf_go_check_end(place->elf, function->address);
}

/* The frame pointer is still the caller's there, and would skip it. */
static enum step call_step(struct walk *walk)
{
	const struct arch_unwinding *arch = walk->arch;
	uint64_t address = walk->registers.values[arch->link_register];

	if (arch->link_register) {
		walk->registers.known &= ~(UINT64_C(1) << arch->link_register);
	} else {
		if (!stack_word_read(walk->copy, walk->floor, &address))
			return STEP_FAILED;
		walk->floor += walk->word;
		register_set(&walk->registers, arch->stack_pointer, walk->floor);
	}
	walk->pc = address & arch->address_mask;
	walk->was_interrupted = false;
	return can_return_to(walk, walk->pc, false) ? STEP_TAKEN : STEP_FAILED;
}

/* Where a row has that register saved, counted from the CFA; 0 if it is not in the frame. */
static uint64_t slot_distance(const struct walk *walk, const struct unwind_row *row,
			      unsigned int column)
{
	const struct register_rule *rule = vector_find(each, &row->rules, each->column == column);
	struct evaluation evaluation = { &(struct stack_copy){ walk->copy->arch }, &walk->registers,
					 walk->floor };
	uint64_t value;

	if (!rule || expression_evaluate(&evaluation, &rule->value, &value) || !evaluation.lacking)
		return 0;
	return walk->floor - evaluation.lacking;
}

/*
 * With a link register, code without tables hides the stack pointer. A caller that saves the pair
 * has the frame pointer lead to it, which gives its CFA. In any other it leads to an outer frame.
 */
static bool pair_cfa_find(const struct walk *walk, const struct unwind_row *row, uint64_t *cfa)
{
	const struct arch_unwinding *arch = walk->arch;
	uint64_t distance = slot_distance(walk, row, arch->frame_pointer);

	*cfa = walk->registers.values[arch->frame_pointer] + arch->frame_record_offset + distance;
	return !arch->lacks_frame_records && distance > walk->word &&
	       register_is_known(&walk->registers, arch->frame_pointer) &&
	       slot_distance(walk, row, row->return_column) == distance - walk->word;
}

static bool is_entry_code(const struct code_place *place)
{
	return place->elf && place->elf->entry &&
	       place->address - place->elf->entry < ENTRY_CODE_SIZE;
}

/* Within a prologue or an epilogue such a row is wrong, so what it leads to must follow a call. */
static enum step interrupted_step(struct walk *walk, const struct code_place *place,
				  const struct unwind_row *row)
{
	struct evaluation evaluation = { walk->copy, &walk->registers };
	uint64_t cfa;

	if (is_just_called(walk, place))
		return call_step(walk);
	if (!expression_evaluate(&evaluation, &row->cfa, &cfa) ||
	    table_step(walk, row, cfa) != STEP_TAKEN)
		return STEP_FAILED;
	return row->is_signal_frame || can_return_to(walk, walk->pc, false) ? STEP_TAKEN
									    : STEP_FAILED;
}

static enum step step_take(struct walk *walk, const struct code_place *place,
			   const struct unwind_row *row)
{
	struct evaluation evaluation = { walk->copy, &walk->registers };
	uint64_t cfa;

	if (is_bare_signal_return(walk, place))
		return signal_step(walk);
	if (row ? row->is_outermost : is_entry_code(place))
		return STEP_NONE_LEFT;
	/* On x86-64 that column stands for the pc too, which the rows of a PLT read. */
	if (row && !walk->arch->link_register)
		register_set(&walk->registers, row->return_column, walk->pc);
	if (row && row->holds_only_at_calls && walk->was_interrupted)
		return interrupted_step(walk, place, row);
	if (row && expression_evaluate(&evaluation, &row->cfa, &cfa))
		return table_step(walk, row, cfa);
	if (row && !register_is_known(&walk->registers, walk->arch->stack_pointer) &&
	    pair_cfa_find(walk, row, &cfa))
		return table_step(walk, row, cfa);
	if (row)
		return STEP_FAILED;
	return is_just_called(walk, place) ? call_step(walk) : frame_pointer_step(walk);
}

uint64_t unwind_function_start(const struct code_place *place, bool follows_call)
{
	if (!row_at(place, follows_call))
		return 0;
	return elf_unwind_start_before(place->elf, place->address - follows_call);
}

void stack_unwind(const struct stack_copy *copy, struct code_map *code, struct unwound *result)
{
	struct walk walk = { copy, copy->arch->unwinding, copy->arch->word_size, code };
	uint64_t mode =
		saved_word(&walk, copy->registers, walk.arch->saved_mode) & walk.arch->mode_mask;
	enum step step = STEP_TAKEN;

	registers_load(&walk, copy->registers);
	result->count = 0;
	if (!walk.pc && !walk.floor)
		step = STEP_NONE_LEFT;
	while (step == STEP_TAKEN && result->count < UNWOUND_FRAME_LIMIT) {
		struct code_place place = { 0 };
		bool is_code = code->find(code, walk.pc, &place);
		const struct unwind_row *row = row_at(&place, !walk.was_interrupted);

		/* The processor was at the first address, whatever is known about that. */
		if (!is_code && result->count)
			break;
		result->frames[result->count++] = (struct unwound_frame){
			walk.pc, !walk.was_interrupted && !is_signal_return(&walk, &place, row)
		};
		step = mode == walk.arch->user_mode ? step_take(&walk, &place, row) : STEP_FAILED;
	}
	result->is_cut = step != STEP_NONE_LEFT;
}
