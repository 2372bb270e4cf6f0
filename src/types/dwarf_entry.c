/*
 * Settles where a function's parameters are at its entry. There are two witnesses, and each can be
 * silent or mistaken: DWARF, traced back through the prologue (dwarf_origin.c), and the C calling
 * convention (types/abi.h). What DWARF shows is believed. The convention depends on the code:
 *
 *   not optimised, or by gcc   It fills in what DWARF leaves out, unless DWARF contradicts it for
 *                              any parameter. gcc renames a function whose parameters it changes.
 *   optimised by LLVM          Callers pass junk for what is never read, so it only completes an
 *                              argument that DWARF shows in part, in an exported function. Where
 *                              DWARF differs, that tells of a value that the body has assigned.
 *   Go, Rust, regcall, clones  It does not apply.
 */
#include "dwarf_prologue.h"
#include "ftctl/base/text.h"
#include "ftctl/symbols/elf_symbols.h"

#define DW_CC_LLVM_WIN64 0xc1

static const char not_traced[] = "it is not yet in its place as the function starts";
static const char overwritten[] =
	"the function assigns to it at once, and DWARF has only that value";
static const char promoted[] = "an old-style definition gets it as a double";
static const char is_result[] = "it is a result, which is not yet set";

struct candidate {
	Dwarf_Die *die;
	const struct type *type;
	piece_list shown;   /* by DWARF */
	piece_list assumed; /* by the convention */
	const char *reason; /* why no piece is to be used */
};

typedef VECTOR(struct candidate) candidate_list;

static bool is_set(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;
	bool flag = false;

	return dwarf_formflag(dwarf_attr_integrate(die, name, &attribute), &flag) == 0 && flag;
}

/* Unoptimised code keeps every parameter in memory. */
static bool is_optimised_parameter(Dwarf_Die *parameter)
{
	Dwarf_Addr base, start, end;
	struct location location;
	Dwarf_Attribute attribute;
	size_t count;
	Dwarf_Op *ops;

	if (!location_attribute(parameter, DW_AT_location, &attribute))
		return dwarf_hasattr(parameter, DW_AT_const_value);
	return dwarf_getlocations(&attribute, 0, &base, &start, &end, &ops, &count) <= 0 ||
	       !location_parse(ops, count, &location) || location.kind == LOCATION_REGISTER;
}

/* gcc lists its options after its name. The last of a kind counts. */
static bool options_optimise(const char *producer)
{
	const char *level = "0";

	for (const char *at = producer; (at = strstr(at, " -O")); at++)
		level = at + 3;
	return *level != '0';
}

/* clang describes all calls only when it optimises. Else it must show in the function itself. */
static void compiler_find(struct frame *frame, const die_list *parameters)
{
	Dwarf_Die unit, *function = frame->function;
	const char *producer = NULL;
	Dwarf_Attribute attribute;

	if (dwarf_diecu(function, &unit, NULL, NULL))
		producer = dwarf_formstring(dwarf_attr(&unit, DW_AT_producer, &attribute));
	producer = arena_printf(frame->scratch, "%s ", producer ?: "");
	frame->tracks_variables = true;
	if (die_language(frame->dwarf, function) == DW_LANG_Go) {
		frame->compiler = COMPILER_GO;
		frame->is_optimised = true;
	} else if (text_after(producer, "GNU ")) {
		frame->compiler = COMPILER_GCC;
		frame->is_optimised = options_optimise(producer);
		frame->tracks_variables =
			frame->is_optimised && !strstr(producer, " -fno-var-tracking ");
	} else {
		frame->compiler = COMPILER_OTHER;
		frame->is_optimised = dwarf_hasattr(function, DW_AT_call_all_calls) ||
				      dwarf_hasattr(function, DW_AT_GNU_all_call_sites) ||
				      frame_is_set_up_late(frame);
	}
	frame->is_optimised = frame->is_optimised ||
			      vector_any(parameter, parameters, is_optimised_parameter(parameter));
}

static bool is_c(int language)
{
	return language == DW_LANG_C89 || language == DW_LANG_C || language == DW_LANG_C99 ||
	       language == DW_LANG_C11 || language == 0x2c; /* C17 */
}

/* With link-time optimisation, only the declaration is in a unit of the function's language. */
static Dwarf_Die declaration_of(Dwarf_Die *function)
{
	Dwarf_Die declaration = *function;
	Dwarf_Attribute link;

	dwarf_formref_die(dwarf_attr(function, DW_AT_abstract_origin, &link), &declaration);
	return declaration;
}

static bool follows_c_convention(const struct frame *frame, size_t parameters)
{
	const struct elf_symbol *symbol = elf_function_at(frame->dwarf->elf, frame->entry);
	Dwarf_Die declaration = declaration_of(frame->function);
	int language = die_language(frame->dwarf, &declaration);
	bool is_cplusplus =
		language != DW_LANG_Rust && die_is_cplusplus(frame->dwarf, &declaration);

	if (frame->convention != DW_CC_normal || !(is_c(language) || is_cplusplus) ||
	    function_parameters(frame->dwarf, &declaration).count != parameters)
		return false;
	if (!frame->is_optimised)
		return true;
	return symbol && !symbol_is_clone(symbol->name) && !strchr(symbol->name, '.') &&
	       (frame->compiler == COMPILER_GCC || !symbol->local);
}

static bool is_constant(const struct piece *piece)
{
	return !piece->unavailable && *piece->fetch.text == '\\';
}

/* Whether it names a register or memory, even one that cannot be read. */
static bool is_located(const struct piece *piece)
{
	return piece->unavailable ? piece->unavailable == reason_float_register
				  : !is_constant(piece);
}

/* The register or the pointer, and where the piece starts within or after that. */
static const char *piece_base(const struct piece *piece, int64_t *start)
{
	*start = fetch_is_memory(&piece->fetch) ? piece->fetch.offset : piece->shift;
	return piece->fetch.pointer ?: piece->fetch.text;
}

/* How far b starts after a. False if they are not in one register, or behind one pointer. */
static bool pieces_distance(const struct piece *a, const struct piece *b, int64_t *distance)
{
	int64_t a_start, b_start;

	if (a->unavailable || b->unavailable ||
	    fetch_is_memory(&a->fetch) != fetch_is_memory(&b->fetch) ||
	    !text_equal(piece_base(a, &a_start), piece_base(b, &b_start)))
		return false;
	*distance = (int64_t)((uint64_t)b_start - a_start);
	return true;
}

static bool piece_contradicts(const struct piece *shown, const piece_list *assumed)
{
	int64_t distance;

	vector_each(piece, assumed) {
		if (!pieces_overlap(piece, shown) || (piece->unavailable && shown->unavailable))
			continue;
		if (!pieces_distance(piece, shown, &distance) ||
		    (uint64_t)distance != shown->offset - piece->offset)
			return true;
	}
	return false;
}

static void convention_fill(struct frame *frame, candidate_list *candidates)
{
	vector_each(candidate, candidates)
		vector_each(piece, &candidate->shown)
			if (is_located(piece) && piece_contradicts(piece, &candidate->assumed))
				return;
	if (frame->is_optimised ? frame_may_be_windows(frame) : frame->has_home_slots)
		return;
	vector_each(candidate, candidates)
		if (candidate->assumed.count)
			candidate->shown = candidate->assumed;
}

/* An argument is passed whole or not at all, so DWARF need show only some of its bytes. */
static void convention_check(struct arena *arena, struct candidate *candidate)
{
	piece_list pieces = { 0 };

	vector_each(whole, &candidate->assumed) {
		struct piece *piece = vector_push(arena, &pieces, *whole);

		piece->unavailable = reason_optimised_out;
		vector_each(shown, &candidate->shown) {
			if (!pieces_overlap(whole, shown))
				continue;
			if (!is_located(shown) || piece_contradicts(shown, &candidate->assumed)) {
				piece->unavailable = shown->unavailable ?: overwritten;
				continue;
			}
			piece->unavailable = whole->unavailable;
			break;
		}
	}
	if (pieces.count && candidate->shown.count)
		candidate->shown = pieces;
}

static bool pieces_share_bytes(const struct piece *a, const struct piece *b)
{
	int64_t distance;

	return a != b && is_located(a) && pieces_distance(a, b, &distance) &&
	       distance < (int64_t)a->size && distance > -(int64_t)b->size;
}

/* After "a = b", which needs no instruction, DWARF has both in one register. Either may be a. */
static void shared_drop(struct frame *frame, candidate_list *candidates)
{
	VECTOR(struct piece *) shared = { 0 };

	vector_each(candidate, candidates)
		vector_each(piece, &candidate->shown)
			if (vector_any(other, candidates,
				       vector_any(second, &other->shown,
						  pieces_share_bytes(piece, second))))
				vector_push(frame->scratch, &shared, piece);
	vector_each(piece, &shared)
		(*piece)->unavailable = "DWARF has another parameter in the same place";
}

/*
 * What LLVM says of a struct on the stack needs care. It takes a pointer there for the value that
 * it points to, and it gives a place to a struct that is never read, whose callers copy junk to it.
 */
static void stacked_struct_check(struct frame *frame, struct candidate *candidate,
				 const struct abi_slot *slot)
{
	const struct arch *arch = frame->dwarf->elf->arch;
	struct piece *piece = candidate->shown.items;
	uint64_t size = candidate->type->size;
	bool is_indirect = slot->is_indirect, is_certain = slot->is_on_stack;

	if (candidate->shown.count != 1 || piece->size != size || piece->unavailable ||
	    !text_equal(piece->fetch.pointer ?: "", arch->stack_pointer) ||
	    (size <= arch->word_size && !type_is_aggregate(candidate->type)))
		return;
	if (frame->convention == DW_CC_LLVM_WIN64) {
		is_indirect |= size > 8 || (size & (size - 1));
		is_certain = true;
	} else if (die_language(frame->dwarf, frame->function) == DW_LANG_Rust) {
		is_certain = size <= arch->word_size || !frame->is_optimised;
	} else if (frame->convention != DW_CC_normal && frame->convention != DW_CC_nocall) {
		is_certain = false;
	} else if (arch->large_structs_on_stack || arch == &arch_armhf || size <= 16) {
		is_certain = true;
	}
	if (is_indirect)
		piece->fetch = fetch_memory(frame->dwarf->arena, piece->fetch, 0, false);
	else if (!is_certain)
		piece->unavailable = "DWARF does not tell whether the stack has it or its address";
	else if (frame->is_optimised && arch == &arch_x86_64 &&
		 !frame_may_access(frame, piece->fetch.offset, size))
		piece->unavailable = reason_optimised_out;
}

static struct candidate candidate_make(struct frame *frame, Dwarf_Die *die,
				       const struct abi_slot *slot)
{
	struct dwarf_file *dwarf = frame->dwarf;
	struct candidate candidate = { die, die_type(dwarf, die) };
	Dwarf_Die declaration = declaration_of(frame->function);
	const struct type *type = candidate.type;

	if (frame->compiler == COMPILER_GO && is_set(die, DW_AT_variable_parameter))
		candidate.reason = is_result;
	else if (type->kind == TYPE_FLOAT && type->size == 4 &&
		 is_c(die_language(frame->dwarf, &declaration)) &&
		 !is_set(frame->function, DW_AT_prototyped))
		candidate.reason = promoted;
	else if (type_is_aggregate(type) && type->size <= 1 && !type->is_declaration &&
		 !type_members(type)->count)
		candidate.reason = "it is empty";
	if (candidate.reason)
		return candidate;
	candidate.assumed = abi_user_pieces(dwarf->arena, dwarf->elf->arch, slot, type->size);
	candidate.shown = frame_parameter_pieces(frame, die, slot);
	if (frame->compiler == COMPILER_OTHER)
		stacked_struct_check(frame, &candidate, slot);
	if (dwarf_hasattr_integrate(die, DW_AT_const_value)) {
		struct place place = variable_place(dwarf, frame->function, die, frame->entry);

		vector_push(dwarf->arena, &candidate.shown,
			    (struct piece){ 0, type->size, place.fetch, 0, place.unavailable });
	}
	return candidate;
}

static int piece_compare(const void *a, const void *b)
{
	return ((const struct piece *)a)->offset < ((const struct piece *)b)->offset ? -1 : 1;
}

static struct place candidate_place(struct arena *arena, struct candidate *candidate)
{
	if (candidate->reason)
		return place_unavailable(candidate->type, candidate->reason);
	if (!candidate->shown.count && dwarf_hasattr(candidate->die, DW_AT_location))
		return place_unavailable(candidate->type, not_traced);
	vector_sort(&candidate->shown, piece_compare);
	return place_of_pieces(arena, candidate->type, candidate->shown);
}

void entry_parameters_add(struct dwarf_file *dwarf, Dwarf_Die *function, struct code_point *point)
{
	auto_arena struct arena *scratch = arena_new();
	struct frame frame = { dwarf, scratch, function, point->address };
	struct function described = function_describe(dwarf, function);
	const struct abi_slot *slots = abi_slots(scratch, dwarf->elf->arch, &described);
	die_list parameters = function_parameters(dwarf, function);
	candidate_list candidates = { 0 };

	frame.convention = DW_CC_normal;
	die_number(function, DW_AT_calling_convention, &frame.convention);
	compiler_find(&frame, &parameters);
	for (size_t i = 0; i < parameters.count; i++)
		vector_push(scratch, &candidates,
			    candidate_make(&frame, &parameters.items[i], &slots[i]));
	if (follows_c_convention(&frame, parameters.count)) {
		if (frame.compiler == COMPILER_GCC || !frame.is_optimised)
			convention_fill(&frame, &candidates);
		else
			vector_each(candidate, &candidates)
				convention_check(dwarf->arena, candidate);
	}
	if (frame.is_optimised)
		shared_drop(&frame, &candidates);
	vector_each(candidate, &candidates)
		if (*die_name(candidate->die))
			vector_push(dwarf->arena, &point->variables,
				    (struct variable){ die_name(candidate->die),
						       candidate_place(dwarf->arena, candidate) });
}
