/* Resolves kprobes: finds a name's functions in kallsyms, and their parameters in BTF. */
#include <inttypes.h>

#include "ftctl/base/suggest.h"
#include "ftctl/base/text.h"
#include "ftctl/symbols/elf_symbols.h"
#include "ftctl/types/abi.h"
#include "resolvers.h"

/* Calls that may be under way at once. The kernel's default of ten loses returns. */
#define RETURN_HEAD "r1024"
#define RETURN_HEAD_OF_MANY "r128"

/* A system call's wrapper takes only the saved registers. Its tracepoint has the names. */
static bool syscall_describe(struct probe_context *context, const char *name, struct site *site)
{
	struct arena *arena = context->arena;
	const struct arch *arch = arch_host();
	const char *call = text_after(name, arch->syscall_prefix);
	struct event_type *type;
	size_t index = 0;

	if (!call ||
	    error_drop(catalog_type(
		    context->catalog,
		    (struct event_name){ "syscalls", arena_printf(arena, "sys_enter_%s", call) },
		    NULL, &type)))
		return false;
	vector_each(field, &type->fields) {
		struct variable variable = { field->name,
					     event_field_place(context, type, field, true) };

		if (text_equal(field->name, "__syscall_nr") || index == SYSCALL_ARGUMENT_LIMIT)
			continue;
		variable.place.fetch = fetch_memory(arena, fetch_direct("$arg1"),
						    arch->syscall_offsets[index++], false);
		variable.place.fetch.cannot_fail = true;
		vector_push(arena, &site->variables, variable);
	}
	site->unnumbered = "a system call's wrapper has one argument, the saved registers: use the "
			   "names of the call's arguments";
	return true;
}

/* `function` stays empty where BTF cannot be trusted to describe this very code. */
static const char *function_describe(struct probe_context *context,
				     const struct kernel_symbol *symbol, size_t namesakes,
				     struct function *function)
{
	struct type_source *types = context->reads_no_values ? NULL : context_kernel_types(context);

	*function = (struct function){ 0 };
	if (context->reads_no_values)
		return "its parameters were not looked up";
	if (symbol_is_clone(symbol->name))
		return "the compiler has changed this copy's parameters";
	if (!types)
		return context->kernel_types_problem;
	if (namesakes > 1 && !symbol->module)
		return "several functions have this name, and BTF does not tell them apart";
	if (!types->function_find(types, symbol->module, symbol->name, function))
		return "BTF does not describe this function";
	return NULL;
}

static void parameters_add(struct arena *arena, const struct function *function, struct site *site)
{
	const struct abi_slot *slots = abi_slots(arena, arch_host(), function);

	for (size_t i = 0; i < function->parameters.count; i++) {
		const struct parameter *parameter = &function->parameters.items[i];
		struct place place = abi_slot_place(
			arena, &slots[i], abi_kernel_argument(arena, arch_host(), slots[i].number));

		place.type = parameter->type;
		vector_push(arena, &site->variables, (struct variable){ parameter->name, place });
	}
}

struct error *kernel_site_text(struct probe_context *context, const struct kernel_symbol *symbol,
			       size_t namesakes, uint64_t offset, const char **text)
{
	struct arena *arena = context->arena;
	kernel_symbol_list start;

	*text = symbol->module ? arena_printf(arena, "%s:%s", symbol->module, symbol->name)
			       : symbol->name;
	/* The kernel refuses a name that is not unique. This form still allows $argN. */
	if (namesakes > 1 && !symbol->module) {
		TRY(context_kernel_code(context, "_stext", &start));
		if (!start.count || !symbol->address)
			return error_hint(
				error_new("several functions are named %s, and the kernel hides "
					  "their addresses",
					  symbol->name),
				"run as root, with the sysctl kernel.kptr_restrict below 2");
		*text = "_stext";
		offset += symbol->address - start.items[0].address;
	}
	if (offset)
		*text = arena_printf(arena, "%s+%" PRIu64, *text, offset);
	return NULL;
}

static struct error *site_make(struct probe_context *context, const struct kernel_symbol *symbol,
			       size_t namesakes, const struct probe_spec *spec, struct site *site)
{
	struct function function;

	*site = (struct site){ symbol->name, .address = symbol->address + spec->offset };
	TRY(kernel_site_text(context, symbol, namesakes, spec->offset, &site->text));
	if (spec->offset) {
		site->unnamed = site->unnumbered =
			"arguments are known only at a function's entry: use registers";
		return NULL;
	}
	site->is_entry = true;
	site->numbering = NUMBERING_KERNEL;
	site->unnamed = function_describe(context, symbol, namesakes, &function);
	if (syscall_describe(context, symbol->name, site))
		site->unnamed = NULL;
	else if (!site->unnamed)
		parameters_add(context->arena, &function, site);
	if (spec->is_return)
		site_turn_to_return(
			context->arena, site, function.returns,
			feature_is_present(context->features, FEATURE_RETURN_ARGUMENTS));
	return NULL;
}

static struct target target_make(struct arena *arena, const struct probe_spec *spec,
				 const char *name)
{
	struct target target = { PROBE_KERNEL, spec->is_return, "p", name,
				 .from_glob = text_is_glob(spec->name) };

	if (spec->offset)
		target.title = arena_printf(arena, "%s+%" PRIu64, name, spec->offset);
	if (spec->is_return)
		target.head = target.from_glob ? RETURN_HEAD_OF_MANY : RETURN_HEAD;
	if (spec->head && (*spec->head == 'f' || spec->head[1]))
		target.head = spec->head;
	target.label = arena_printf(arena, "%s:%s", spec->is_return ? "kretprobe" : "kprobe",
				    target.title);
	return target;
}

static bool module_matches(const char *wanted, const char *module)
{
	return !wanted || text_matches(wanted, module ?: "vmlinux");
}

/* Adds a site for each function of that name in the wanted module. */
static struct error *sites_add(struct probe_context *context, const struct probe_spec *spec,
			       const char *name, struct target *target)
{
	kernel_symbol_list symbols;
	struct site site;

	TRY(context_kernel_code(context, name, &symbols));
	vector_each(symbol, &symbols) {
		if (!module_matches(spec->module, symbol->module))
			continue;
		TRY(site_make(context, symbol, symbols.count, spec, &site));
		if (target->sites.count &&
		    text_equal(site.text, target->sites.items[target->sites.count - 1].text)) {
			context_note(context,
				     "%s has several functions named %s; only the first is probed",
				     symbol->module, name);
			continue;
		}
		site.is_optional = target->from_glob || symbols.count > 1;
		vector_push(context->arena, &target->sites, site);
	}
	return NULL;
}

static struct error *glob_resolve(struct probe_context *context, const struct probe_spec *spec,
				  target_list *targets)
{
	const traceable_list *traceable;
	string_list names = { 0 };
	struct map seen = { 0 };

	TRY(catalog_traceable(context->catalog, &traceable));
	vector_each(function, traceable) {
		if (!text_matches(spec->name, function->name) ||
		    symbol_is_fragment(function->name) ||
		    !module_matches(spec->module, function->module) ||
		    map_get(&seen, function->name))
			continue;
		map_put(context->arena, &seen, function->name, function);
		vector_push(context->arena, &names, function->name);
	}
	if (!names.count)
		return error_new("no kernel function that can be probed matches %s", spec->name);
	TRY(context_limit_check(context, names.count, "narrow the glob"));
	vector_each(name, &names) {
		struct target target = target_make(context->arena, spec, *name);

		TRY(sites_add(context, spec, *name, &target));
		if (target.sites.count)
			vector_push(context->arena, targets, target);
	}
	return NULL;
}

static struct error *absence_error(struct probe_context *context, const struct probe_spec *spec,
				   const kernel_symbol_list *all)
{
	const char *call = arena_printf(context->arena, "%s%s", arch_host()->syscall_prefix,
					text_after(spec->name, "sys_") ?: spec->name);
	struct suggestions suggestions = { .wanted = spec->name };
	const struct kernel_symbol *elsewhere = NULL;
	bool module_loaded = false;
	struct error *error;

	vector_each(symbol, all) {
		module_loaded = module_loaded || module_matches(spec->module, symbol->module);
		if (!symbol->is_code)
			continue;
		if (text_equal(symbol->name, spec->name) || text_equal(symbol->name, call))
			elsewhere = symbol;
		suggest_offer(&suggestions, symbol->name);
	}
	if (!module_loaded && !elsewhere)
		return error_hint(error_new("the module %s is not loaded", spec->module),
				  "load it first: modprobe %s", spec->module);
	error = error_new("%s has no function %s", spec->module ?: "the kernel", spec->name);
	if (elsewhere)
		return error_hint(error, "did you mean k:%s?", elsewhere->name);
	return suggest_hint(
		error_hint(error, "it may be inlined, or in a module that is not loaded"),
		&suggestions);
}

static struct error *name_resolve(struct probe_context *context, const struct probe_spec *spec,
				  struct target *target)
{
	const kernel_symbol_list *all;
	string_list clones = { 0 };

	TRY(sites_add(context, spec, spec->name, target));
	TRY(kallsyms_all(context->kallsyms, &all));
	vector_each(symbol, all)
		if (symbol->is_code && *symbol->name == *spec->name &&
		    symbol_is_clone_of(symbol->name, spec->name) &&
		    module_matches(spec->module, symbol->module) &&
		    !text_listed(&clones, symbol->name))
			vector_push(context->arena, &clones, symbol->name);
	if (target->sites.count > 1)
		context_note(context, "%zu functions are named %s; all are probed",
			     target->sites.count, spec->name);
	if (!clones.count)
		return target->sites.count ? NULL : absence_error(context, spec, all);
	if (target->sites.count) {
		context_note(context, "the compiler also made %s, whose calls are not seen",
			     text_join_some(context->arena, &clones, 3));
		return NULL;
	}
	context_note(context,
		     "%s exists only as the compiler's copy %s, whose arguments may have moved",
		     spec->name, text_join_some(context->arena, &clones, 3));
	vector_each(clone, &clones)
		TRY(sites_add(context, spec, *clone, target));
	return NULL;
}

struct error *kernel_targets_resolve(struct probe_context *context, const struct probe_spec *spec,
				     target_list *targets)
{
	struct target target = target_make(context->arena, spec, spec->name);
	struct probe_spec by_name = *spec;
	const struct kernel_symbol *symbol;
	uint64_t address, size;

	if (target.from_glob)
		return glob_resolve(context, spec, targets);
	if (number_parse(spec->name, &address)) {
		kernel_symbol_list namesakes;

		symbol = kallsyms_at(context->kallsyms, address + spec->offset, &size);
		if (!symbol || !symbol->is_code)
			return error_new("no kernel function is at %s", spec->name);
		by_name.offset += address - symbol->address;
		TRY(context_kernel_code(context, symbol->name, &namesakes));
		TRY(site_make(context, symbol, namesakes.count, &by_name,
			      vector_push(context->arena, &target.sites, (struct site){ 0 })));
	} else {
		TRY(name_resolve(context, spec, &target));
	}
	vector_push(context->arena, targets, target);
	return NULL;
}
