/* Joins the inlined copies of a program's functions to their symbols, and says what is probed. */
#include "ftctl/base/text.h"
#include "ftctl/symbols/elf_code.h"
#include "target_user.h"

struct matcher {
	struct lookup *lookup;
	user_function_list *functions;
	/* The place of each in that list, by its symbols' names and addresses. */
	struct map by_name, by_address;
	struct map imports;
};

static void matcher_fill(struct matcher *matcher, struct elf_file *elf)
{
	struct arena *arena = matcher->lookup->arena;

	vector_each(function, matcher->functions) {
		const size_t *index =
			arena_init(arena, size_t, function - matcher->functions->items);

		vector_each(symbol, &function->symbols) {
			if (symbol_is_part(symbol->name) || symbol_is_altered(symbol->name))
				continue;
			map_put(arena, &matcher->by_name,
				arena_strndup(arena, symbol->name,
					      symbol_original_length(symbol->name)),
				index);
			map_put_number(arena, &matcher->by_address, symbol->address, index);
		}
	}
	vector_each(symbol, elf_symbols(elf))
		if (symbol->kind == SYMBOL_IMPORT)
			map_add(arena, &matcher->imports, symbol->name);
}

/* The function that has its symbol; or NULL. */
static struct user_function *owner_find(const struct matcher *matcher,
					const struct inlined_function *inlined)
{
	const size_t *index = NULL;

	vector_each(entry, &inlined->entries)
		index = index ?: map_get_number(&matcher->by_address, *entry);
	index = index ?: map_get(&matcher->by_name, inlined->name);
	return index ? &matcher->functions->items[*index] : NULL;
}

static struct user_function *function_add(struct matcher *matcher, const char *name)
{
	struct arena *arena = matcher->lookup->arena;

	map_put(arena, &matcher->by_name, name,
		arena_init(arena, size_t, matcher->functions->count));
	return vector_push(arena, matcher->functions, (struct user_function){ name });
}

static bool name_matches(const char *name, const char *wanted, enum match_kind kind)
{
	if (text_equal(name, wanted) || symbol_has_signature(name, wanted))
		return true;
	if (kind == MATCH_GLOB)
		return symbol_matches_glob(name, wanted) || symbol_has_title(name, wanted);
	return kind != MATCH_EXACT && symbol_has_title(name, wanted);
}

static const inlined_function_list *file_inlined(struct user_file *file)
{
	inlined_function_list all = { 0 };

	if (file->inlined)
		return file->inlined;
	if (user_file_dwarf(file))
		all = dwarf_inlined_functions(file->dwarf);
	file->inlined = arena_copy(file->elf->arena, &all, sizeof(all));
	return file->inlined;
}

void inlined_functions_match(struct lookup *lookup, struct user_file *file, enum match_kind kind,
			     user_function_list *functions)
{
	const struct probe_spec *spec = lookup->spec;
	struct matcher matcher = { lookup, functions };

	if ((functions->count && spec->offset) || symbol_is_clone(spec->name) ||
	    symbol_is_fragment(spec->name))
		return;
	matcher_fill(&matcher, file->elf);
	vector_each(entry, file_inlined(file)) {
		struct inlined_function *inlined = *entry;
		struct user_function *owner = owner_find(&matcher, inlined);

		/* Headers inline some calls of a library's function, and leave it the rest. */
		if (!owner && (map_get(&matcher.imports, inlined->name) ||
			       !name_matches(inlined->name, spec->name, kind)))
			continue;
		if (!owner && kind == MATCH_GLOB)
			owner = function_add(&matcher, inlined->name);
		else if (!owner)
			owner = functions->items ?: function_add(&matcher, spec->name);
		vector_push(lookup->arena, &owner->inlined, inlined);
	}
}

static size_t copies_count(const struct user_function *function)
{
	size_t count = 0;

	vector_each(inlined, &function->inlined)
		count += (*inlined)->copies.count;
	return count;
}

/* Why the spec takes no inlined copies, of which there are that many with the symbols; or NULL. */
static const char *copies_obstacle(const struct lookup *lookup, size_t sites)
{
	const struct probe_spec *spec = lookup->spec;

	if (spec->is_return || spec->needs_return)
		return "a return probe cannot see inlined copies";
	if (spec->needs_symbol)
		return "inlined copies are not probed, as the script needs the registers or the "
		       "return of a call";
	if (sites > lookup->context->max_probes)
		return "inlined copies are not probed, as they are more than --max-probes allows";
	return NULL;
}

static struct error *only_inlined_error(struct lookup *lookup, size_t sites)
{
	const struct probe_spec *spec = lookup->spec;

	if (spec->is_return || spec->needs_return || spec->offset)
		return error_hint(
			error_new("%s is inlined, so it takes neither a return probe nor an offset",
				  spec->name),
			"probe its caller, or one of its source lines");
	if (spec->needs_symbol)
		return error_hint(error_new("%s is inlined, and the script needs the registers or "
					    "the return of a call",
					    spec->name),
				  "`ftctl trace` reads the parameters of inlined copies");
	return context_limit_check(lookup->context, sites, "probe a line of a caller");
}

/* "parse is inlined in 3 places" */
static const char *copies_describe(struct lookup *lookup, const user_function_list *functions)
{
	string_list names = { 0 };
	size_t count = 0;

	vector_each(function, functions) {
		count += function->copies.count ?: copies_count(function);
		if (function->inlined.count)
			vector_push(lookup->arena, &names,
				    symbol_title(lookup->arena, function->name));
	}
	return arena_printf(lookup->arena, "%s %s inlined in %zu place%s",
			    text_join_some(lookup->arena, &names, 3),
			    names.count == 1 ? "is" : "are", count, text_plural(count));
}

/* Returns how many were dropped. One such would keep the whole event from being enabled. */
static size_t refused_copies_drop(struct elf_file *elf, code_point_list *copies)
{
	size_t kept = 0, count = copies->count;

	vector_each(copy, copies) {
		struct instruction instruction = elf_instruction_at(elf, copy->address);

		if (instruction.size && !instruction.refuses_probe)
			copies->items[kept++] = *copy;
	}
	copies->count = kept;
	return count - kept;
}

/* Where the two points' parameters differ, either may be meant. */
static void point_merge(struct code_point *kept, const struct code_point *other)
{
	vector_each(variable, &kept->variables)
		if (!vector_any(
			    same, &other->variables,
			    text_equal(same->name, variable->name) &&
				    text_equal(same->place.fetch.text, variable->place.fetch.text)))
			variable->place = place_unavailable(
				variable->place.type,
				"the compiler has merged copies in which it differs");
}

/*
 * The optimiser joins paths that end alike, and then two copies start at one instruction, of which
 * one runs. Nothing tells that from two that both run. Returns how many were merged.
 */
static size_t shared_starts_merge(struct arena *arena, struct user_function *function)
{
	code_point_list *copies = &function->copies;
	size_t kept = 0, count = copies->count;
	struct map by_address = { 0 };

	vector_each(copy, copies) {
		struct code_point *first = map_get_number(&by_address, copy->address);

		if (first) {
			point_merge(first, copy);
		} else if (!vector_any(symbol, &function->symbols,
				       symbol->address == copy->address &&
					       !symbol_is_part(symbol->name))) {
			copies->items[kept] = *copy;
			map_put_number(arena, &by_address, copy->address, &copies->items[kept++]);
		}
	}
	copies->count = kept;
	return count - kept;
}

static void copies_take(struct lookup *lookup, struct user_file *file,
			user_function_list *functions)
{
	bool is_unmarked = false;
	size_t refused = 0, merged = 0;

	vector_each(function, functions)
		vector_each(inlined, &function->inlined)
			dwarf_copies_add(file->dwarf, *inlined, &function->copies);
	context_note(lookup->context, "%s; those copies are probed",
		     copies_describe(lookup, functions));
	vector_each(function, functions) {
		merged += shared_starts_merge(lookup->arena, function);
		refused += refused_copies_drop(file->elf, &function->copies);
		is_unmarked |= vector_any(copy, &function->copies, copy->is_unmarked);
	}
	if (merged)
		context_note(
			lookup->context,
			"inlined copies of %s start at one instruction, which counts as one call",
			lookup->spec->name);
	if (refused)
		context_note(
			lookup->context,
			"%zu of the inlined copies of %s cannot be probed, as uprobes do not take "
			"their first instruction: calls there are missed",
			refused, lookup->spec->name);
	if (is_unmarked)
		context_note(
			lookup->context,
			"%s does not mark where each inlined copy starts: where the compiler has "
			"repeated, merged or reordered one, its count is not exact",
			file->elf->place.name);
}

struct error *inlined_copies_find(struct lookup *lookup, struct user_file *file,
				  user_function_list *functions)
{
	size_t symbols = 0, copies = 0;
	const char *obstacle;

	vector_each(function, functions) {
		symbols += function->symbols.count;
		copies += copies_count(function);
	}
	if (!copies)
		return NULL;
	obstacle = copies_obstacle(lookup, symbols + copies);
	if (!symbols && (obstacle || lookup->spec->offset))
		return only_inlined_error(lookup, copies);
	if (obstacle)
		context_note(lookup->context, "%s; %s", copies_describe(lookup, functions),
			     obstacle);
	else
		copies_take(lookup, file, functions);
	return NULL;
}
