/*
 * Finds what a register holds at some address of a function, in terms of its entry. A run of the
 * code tells that (prologue.h). Where a run does not get so far, the call frame information still
 * tells it for the register that the frame is counted from.
 */
#include "dwarf_prologue.h"

#include "ftctl/base/text.h"

#define CALL_FRAME_ROW_LIMIT 1000

static uint64_t row_address(Dwarf_Lines *rows, size_t index)
{
	Dwarf_Addr address = 0;

	dwarf_lineaddr(dwarf_onesrcline(rows, index), &address);
	return address;
}

static size_t first_row_find(Dwarf_Lines *rows, size_t count, uint64_t address)
{
	return bisect(i, count, row_address(rows, i) < address);
}

/* Where the prologue ends, or 0. LLVM marks the row, and gcc starts its second one there. */
static uint64_t body_find(const struct frame *frame)
{
	Dwarf_Die *unit = unit_at(frame->dwarf, frame->entry);
	Dwarf_Lines *rows;
	size_t count;

	if (!unit || dwarf_getsrclines(unit, &rows, &count) != 0)
		return 0;
	for (size_t i = first_row_find(rows, count, frame->entry); i < count; i++) {
		Dwarf_Line *row = dwarf_onesrcline(rows, i);
		bool is_marked = false;
		Dwarf_Addr address;

		if (dwarf_lineaddr(row, &address) != 0 ||
		    dwarf_haspc(frame->function, address) != 1)
			break;
		dwarf_lineprologueend(row, &is_marked);
		if (is_marked || (frame->compiler == COMPILER_GCC && address > frame->entry))
			return address;
	}
	return 0;
}

bool frame_is_set_up_late(const struct frame *frame)
{
	struct based row;
	uint64_t end;

	return call_frame_find(frame->dwarf, frame->entry, &row, &end) && body_find(frame) < end &&
	       dwarf_haspc(frame->function, end) == 1;
}

const struct prologue *frame_run_to(struct frame *frame, uint64_t address)
{
	struct prologue **kept = &frame->at_range;

	if (address == IN_BODY && !frame->at_body) {
		/* For riscv64, clang 14 says that the prologue ends after its first instruction. */
		if (frame->dwarf->elf->arch != &arch_riscv64 || frame->compiler != COMPILER_OTHER)
			frame->body = body_find(frame);
		frame->at_body = prologue_new(frame->scratch, frame->dwarf->elf, frame->entry);
		frame->at_body->is_before_body = !frame->is_optimised;
	}
	if (address == IN_BODY)
		return prologue_run(frame->at_body, frame->body) ? frame->at_body : NULL;
	if (address == frame->entry)
		kept = &frame->at_entry;
	if (!*kept || (*kept)->address > address)
		*kept = prologue_new(frame->scratch, frame->dwarf->elf, frame->entry);
	return prologue_run(*kept, address) ? *kept : NULL;
}

const struct prologue *frame_whole_run(struct frame *frame)
{
	if (!frame->at_end) {
		frame->at_end = prologue_new(frame->scratch, frame->dwarf->elf, frame->entry);
		prologue_run(frame->at_end, UINT64_MAX);
	}
	return frame->at_end;
}

struct word frame_below_cfa(const struct frame *frame, uint64_t distance)
{
	return word_address((int64_t)(frame->dwarf->elf->arch->stack_argument_start - distance));
}

/*
 * Optimised code may set its frame up late, on only some paths, and on x86-64 it pushes arguments
 * for its calls. So the stack pointer is known only if the frame stands where the body starts.
 */
static struct word body_register(struct frame *frame, uint64_t reg)
{
	const struct prologue *run = frame_run_to(frame, IN_BODY);
	int64_t initial = frame->dwarf->elf->arch->stack_argument_start, deepest = 0, at_body, last;
	uint64_t stack_pointer = frame->at_body->stack_pointer, address = frame->entry;
	bool has_frame_pointer = false;
	struct based row;

	if (run && !frame->is_optimised)
		return run->registers[reg];
	for (int i = 0; i < CALL_FRAME_ROW_LIMIT && dwarf_haspc(frame->function, address) == 1 &&
			call_frame_find(frame->dwarf, address, &row, &address);
	     i++) {
		if (row.reg == reg && reg != stack_pointer)
			return frame_below_cfa(frame, row.offset);
		has_frame_pointer |= row.reg != stack_pointer;
		deepest = MAX(deepest, row.offset);
	}
	if (reg != stack_pointer || address == frame->entry)
		return (struct word){ 0 };
	if (!has_frame_pointer && (deepest == initial || !initial))
		return frame_below_cfa(frame, deepest);
	if (!has_frame_pointer && call_frame_find(frame->dwarf, frame->body, &row, NULL) &&
	    row.offset > initial)
		return frame_below_cfa(frame, row.offset);
	if (has_frame_pointer && run && word_is_address(&run->registers[reg], &at_body) &&
	    at_body && word_is_address(&frame_whole_run(frame)->registers[reg], &last) &&
	    last == at_body)
		return run->registers[reg];
	return (struct word){ 0 };
}

static bool is_argument_register(const struct arch *arch, uint64_t reg)
{
	for (size_t i = 0; i < arch->arguments.count; i++)
		if (text_equal(arch->arguments.names[i], arch->dwarf_registers.names[reg]))
			return true;
	return false;
}

struct word frame_register(struct frame *frame, uint64_t reg, uint64_t address)
{
	const struct prologue *run;
	struct based row;

	if (reg >= frame->dwarf->elf->arch->dwarf_registers.count)
		return (struct word){ 0 };
	/* Optimised code has one register for all addresses only if the value stays in it. */
	if (address == IN_BODY && frame->is_optimised && frame->tracks_variables &&
	    is_argument_register(frame->dwarf->elf->arch, reg))
		address = frame->entry;
	if (address == IN_BODY)
		return body_register(frame, reg);
	run = frame_run_to(frame, address);
	if (run)
		return run->registers[reg];
	if (call_frame_find(frame->dwarf, address, &row, NULL) && row.reg == reg)
		return frame_below_cfa(frame, row.offset);
	return (struct word){ 0 };
}

struct word frame_base(struct frame *frame)
{
	struct location location;
	Dwarf_Attribute attribute;
	struct word base;
	size_t count;
	Dwarf_Op *ops;

	if (!location_attribute(frame->function, DW_AT_frame_base, &attribute) ||
	    dwarf_getlocation_addr(&attribute, frame->entry, &ops, &count, 1) != 1 ||
	    !location_parse(ops, count, &location) || location.is_indirect ||
	    location.kind == LOCATION_FRAME)
		return (struct word){ 0 };
	if (location.kind == LOCATION_CALL_FRAME)
		return frame_below_cfa(frame, 0);
	base = frame_register(frame, location.base.reg,
			      location_is_list(&attribute) ? frame->entry : IN_BODY);
	return word_add(&base, location.base.offset);
}

/* ms_abi passes nothing in %si and %di. */
bool frame_may_be_windows(struct frame *frame)
{
	const uint64_t si_and_di = 1 << 4 | 1 << 5;

	return frame->compiler == COMPILER_GCC && frame->dwarf->elf->arch == &arch_x86_64 &&
	       !frame->uses_si_or_di && !(frame_whole_run(frame)->used & si_and_di);
}

/* Any bytes that look like such an operand count, as a wrong yes only leaves DWARF believed. */
bool frame_may_access(struct frame *frame, int64_t offset, uint64_t size)
{
	struct cursor code = frame_run_to(frame, frame->entry)->code;
	uint64_t row_end = 0;
	struct based row;

	for (uint64_t address = frame->entry; code.left; address++, cursor_take(&code, 1)) {
		int64_t displacement, distance;

		if (address >= row_end && dwarf_haspc(frame->function, address) != 1)
			break;
		if (address >= row_end && !call_frame_find(frame->dwarf, address, &row, &row_end))
			return true;
		if (!x86_64_displacement(code, row.reg, &displacement))
			continue;
		distance = (int64_t)((uint64_t)displacement - row.offset - offset +
				     frame->dwarf->elf->arch->stack_argument_start);
		if (distance >= 0 && (uint64_t)distance < size)
			return true;
	}
	return false;
}
