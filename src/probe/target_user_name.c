/*
 * Finds the sites of a program's function by its name. The compiler may have made many things of
 * it, and each call must pass exactly one probe:
 *
 *   parse                          probed
 *   parse.constprop.0              probed: some callers call it instead
 *   a copy inlined in main         probed
 *   parse.part.0, parse.cold       not probed: they are reached through one of the others
 */
#include "ftctl/base/text.h"
#include "ftctl/symbols/elf_code.h"
#include "target_user.h"

static const char *function_name_at(struct elf_file *elf, uint64_t address)
{
	const struct elf_symbol *function = elf_function_at(elf, address);

	if (function && !function->old_version)
		return function->name;
	return arena_printf(elf->arena, "%#" PRIx64, address);
}

static bool is_altered(const struct elf_symbol *symbol)
{
	return symbol_is_altered(symbol->name) && !symbol_is_part(symbol->name);
}

static bool has_original(const struct user_function *function)
{
	return vector_any(symbol, &function->symbols, !is_altered(symbol));
}

static void symbols_drop(struct user_function *function,
			 bool (*is_dropped)(const struct elf_symbol *symbol))
{
	size_t kept = 0;

	vector_each(symbol, &function->symbols)
		if (!is_dropped(symbol))
			function->symbols.items[kept++] = *symbol;
	function->symbols.count = kept;
}

static bool is_part(const struct elf_symbol *symbol)
{
	return symbol_is_part(symbol->name);
}

static void clones_settle(struct lookup *lookup, struct user_function *function)
{
	const struct probe_spec *spec = lookup->spec;
	string_list clones = { 0 };
	const char *names;

	vector_each(symbol, &function->symbols)
		if (is_altered(symbol) && !symbol_is_clone(spec->name))
			strings_add_once(lookup->arena, &clones, symbol->name);
	if (function->symbols.count > clones.count + 1)
		context_note(lookup->context, "%zu functions are named %s; all are probed",
			     function->symbols.count - clones.count, spec->name);
	if (!clones.count)
		return;
	names = text_join_some(lookup->arena, &clones, 3);
	if (!has_original(function)) {
		context_note(lookup->context,
			     "%s exists only as the compiler's copy %s, whose numbered arguments "
			     "may have moved",
			     spec->name, names);
	} else if (spec->needs_symbol || spec->offset) {
		context_note(lookup->context,
			     "some calls of %s go to the compiler's copy %s, which is not probed: "
			     "its code and registers differ",
			     spec->name, names);
		symbols_drop(function, is_altered);
	} else {
		context_note(lookup->context,
			     "some calls of %s go to the compiler's copy %s, which is probed too",
			     spec->name, names);
	}
}

static bool is_start_of(const struct user_function *function, const char *part)
{
	size_t length = symbol_original_length(part);

	if (function->copies.count && vector_any(inlined, &function->inlined,
						 symbol_is_clone_of(part, (*inlined)->name) ||
							 symbol_has_title(part, (*inlined)->name)))
		return true;
	return vector_any(symbol, &function->symbols,
			  !is_part(symbol) && symbol_original_length(symbol->name) == length &&
				  strncmp(symbol->name, part, length) == 0);
}

/* A part is probed only if it is asked for, or in place of a start that cannot be. */
static void parts_settle(struct lookup *lookup, user_function_list *functions)
{
	string_list parts = { 0 };

	if (strstr(lookup->spec->name, ".part"))
		return;
	vector_each(function, functions) {
		const struct elf_symbol *part =
			vector_find(symbol, &function->symbols, is_part(symbol));

		if (part && vector_any(other, functions, is_start_of(other, part->name)))
			symbols_drop(function, is_part);
		else if (part)
			vector_push(lookup->arena, &parts, part->name);
	}
	if (parts.count)
		context_note(lookup->context,
			     "%s: the compiler's copy of only a part of a function, which some "
			     "calls do not reach, and whose numbered arguments may have moved",
			     text_join_some(lookup->arena, &parts, 3));
}

/* A glob passes over what a name would be refused for. */
static void dangers_skip(struct lookup *lookup, struct elf_file *elf, user_function_list *functions)
{
	string_list skipped = { 0 };

	if (!lookup->spec->is_return || lookup->context->force || functions->count < 2)
		return;
	vector_each(function, functions) {
		if (function->symbols.count &&
		    return_function_danger(elf, function->symbols.items->address)) {
			vector_push(lookup->arena, &skipped, function->name);
			function->symbols.count = 0;
		}
	}
	if (skipped.count)
		context_note(lookup->context,
			     "skipped, as a return probe there could kill the program: %s",
			     text_join_some(lookup->arena, &skipped, 5));
}

static bool takes_no_probe(struct elf_file *elf, const struct user_function *function)
{
	const struct elf_symbol *symbol = function->symbols.items;

	return function->symbols.count &&
	       (symbol->is_thumb || instruction_is_refused(elf, symbol->address));
}

/* If that leaves none, the first is refused instead. */
static void unprobeable_skip(struct lookup *lookup, struct elf_file *elf,
			     user_function_list *functions)
{
	string_list skipped = { 0 };

	if (!vector_any(function, functions, !takes_no_probe(elf, function)))
		return;
	vector_each(function, functions) {
		if (takes_no_probe(elf, function)) {
			vector_push(lookup->arena, &skipped, function->name);
			function->symbols.count = 0;
		}
	}
	if (skipped.count)
		context_note(lookup->context,
			     "skipped, as uprobes do not take their first instruction%s: %s",
			     elf->arch->has_thumb ? ", or any of Thumb" : "",
			     text_join_some(lookup->arena, &skipped, 5));
}

/* `loops` gets the name of a function that jumps back to the site. */
static struct error *symbol_site_add(struct lookup *lookup, struct user_file *file,
				     const struct elf_symbol *symbol, struct target *target,
				     string_list *loops)
{
	const struct probe_spec *spec = lookup->spec;
	uint64_t address = symbol->address, probed = address, offset;

	if (symbol->kind == SYMBOL_IFUNC) {
		TRY(elf_ifunc_follow(file->elf, symbol, &address));
		context_note(lookup->context,
			     "%s is an IFUNC: probing %s, which this CPU uses and other functions "
			     "may share",
			     symbol->name, function_name_at(file->elf, address));
	} else if (symbol->size && spec->offset >= symbol->size) {
		return error_new("%s has only %" PRIu64 " bytes", symbol->name, symbol->size);
	}
	TRY(user_site_add(lookup, file, address + spec->offset, target));
	if (spec->offset || symbol->kind == SYMBOL_IFUNC)
		return NULL;
	/* A return probe must be at the very entry. */
	if (!spec->is_return && elf_is_go(file->elf)) {
		probed = elf_go_check_end(file->elf, address);
		TRY(elf_code_offset(file->elf, probed, &offset));
		target->sites.items[target->sites.count - 1].text =
			arena_printf(lookup->arena, ":0x%" PRIx64, offset);
	}
	if (elf_code_jumps_to(file->elf, address, address + symbol->size, probed))
		strings_add_once(lookup->arena, loops, target->title);
	return NULL;
}

/* argN at a copy is the parameter that the function proper takes in that register. */
static void numbers_lend(struct arena *arena, const struct site *proper, struct site *copy)
{
	const struct register_list *registers = &arch_host()->arguments;

	if (proper->numbering == NUMBERING_GO)
		registers = &arch_host()->go_arguments;
	for (size_t i = 0; proper->numbering != NUMBERING_NONE && i < registers->count; i++) {
		const struct variable *parameter, *same;

		parameter = vector_find(
			variable, &proper->variables,
			!variable->place.unavailable && variable->place.type &&
				!type_is_aggregate(variable->place.type) &&
				text_equal(variable->place.fetch.text, registers->names[i]));
		same = vector_find(variable, &copy->variables,
				   parameter && text_equal(variable->name, parameter->name));
		if (same)
			vector_push(arena, &copy->variables,
				    (struct variable){ arena_printf(arena, "arg%zu", i + 1),
						       same->place, true });
	}
}

static void clone_restrict(const struct elf_symbol *clone, struct site *site)
{
	site->numbering = NUMBERING_NONE;
	site->unnumbered = "the compiler has moved the arguments in its copy of the function";
	vector_each(variable, &site->variables)
		if (text_equal(variable->name, "retval") && strstr(clone->name, ".isra."))
			variable->place = place_unavailable(
				variable->place.type,
				"the compiler's copy of the function may return nothing");
}

static struct error *target_add(struct lookup *lookup, struct user_file *file,
				const struct user_function *function, bool from_glob,
				string_list *loops)
{
	struct target *target =
		lookup_target_add(lookup, symbol_title(lookup->arena, function->name));
	size_t originals;

	target->from_glob = from_glob;
	vector_each(symbol, &function->symbols)
		if (!is_altered(symbol) || !has_original(function))
			TRY(symbol_site_add(lookup, file, symbol, target, loops));
	originals = target->sites.count;
	vector_each(symbol, &function->symbols) {
		if (is_altered(symbol) && has_original(function)) {
			TRY(symbol_site_add(lookup, file, symbol, target, loops));
			clone_restrict(symbol, &target->sites.items[target->sites.count - 1]);
		}
	}
	TRY(user_points_add(lookup, file, &function->copies, target));
	for (size_t i = 1; originals == 1 && i < target->sites.count; i++)
		numbers_lend(lookup->arena, target->sites.items, &target->sites.items[i]);
	if (vector_any(copy, &function->copies, copy->is_loop))
		strings_add_once(lookup->arena, loops, target->title);
	return NULL;
}

static struct error *targets_add(struct lookup *lookup, struct user_file *file,
				 const user_function_list *functions, bool from_glob)
{
	string_list loops = { 0 };

	vector_each(function, functions)
		if (function->symbols.count || function->copies.count)
			TRY(target_add(lookup, file, function, from_glob, &loops));
	if (loops.count)
		context_note(lookup->context,
			     "%s %s back to %s first instruction, so the probe fires for each "
			     "turn of that loop, and not once for each call",
			     text_join_some(lookup->arena, &loops, 5),
			     loops.count == 1 ? "jumps" : "jump",
			     loops.count == 1 ? "its" : "their");
	if (!lookup->targets.count)
		return error_new("nothing that %s stands for can be probed", lookup->spec->name);
	return NULL;
}

static user_function_list functions_make(struct lookup *lookup,
					 const struct function_matches *matches)
{
	user_function_list functions = { 0 };

	vector_each(symbol, &matches->symbols) {
		if (matches->kind == MATCH_GLOB)
			vector_push(lookup->arena, &functions,
				    (struct user_function){ symbol->name });
		else if (!functions.count)
			vector_push(lookup->arena, &functions,
				    (struct user_function){ lookup->spec->name });
		vector_push(lookup->arena, &functions.items[functions.count - 1].symbols, *symbol);
	}
	return functions;
}

struct error *user_name_resolve(struct lookup *lookup, struct user_file *file)
{
	const struct probe_spec *spec = lookup->spec;
	const char *version = strchr(spec->name, '@');
	struct function_matches matches;
	user_function_list functions;
	struct error *absence;

	if (version && version[1] != '@')
		return error_hint(
			error_new("%s is an old version of a symbol, which has no name here",
				  spec->name),
			"give its address, as `nm -D` shows it");
	absence = elf_functions_find(
		file->elf, arena_strndup(lookup->arena, spec->name, strcspn(spec->name, "@")),
		&matches);
	functions = functions_make(lookup, &matches);
	inlined_functions_match(lookup, file, matches.kind, &functions);
	if (!functions.count)
		return absence;
	error_free(absence);
	TRY(context_limit_check(lookup->context, matches.symbols.count, "narrow the glob"));
	if (matches.skipped_ifuncs.count)
		context_note(lookup->context, "skipped IFUNCs, which must be named one by one: %s",
			     text_join_some(lookup->arena, &matches.skipped_ifuncs, 5));
	TRY(inlined_copies_find(lookup, file, &functions));
	parts_settle(lookup, &functions);
	if (matches.kind != MATCH_GLOB)
		clones_settle(lookup, functions.items);
	unprobeable_skip(lookup, file->elf, &functions);
	dangers_skip(lookup, file->elf, &functions);
	return targets_add(lookup, file, &functions, matches.kind == MATCH_GLOB);
}
