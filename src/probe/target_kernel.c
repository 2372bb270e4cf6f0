/*
 * Kprobes. A name is found in kallsyms, and its parameters in BTF. One name can stand for several
 * functions, which become the sites of one event. The kernel refuses such a name, so each site is
 * given by its distance from _stext. 'k:vfs_read count' and a name that occurs twice start as
 *
 *   p:GROUP/vfs_read  vfs_read count=$arg3:u64
 *   p:GROUP/type_show _stext+512
 *   p:GROUP/type_show _stext+768
 *
 * What BTF cannot tell is asked of the kernel's DWARF, in target_kernel_source.c.
 */

#include "ftctl/base/suggest.h"
#include "ftctl/base/text.h"
#include "ftctl/probe/lookup.h"
#include "ftctl/symbols/elf_symbols.h"
#include "ftctl/symbols/vmlinux.h"
#include "ftctl/types/abi.h"
#include "source.h"
#include "syscall_wrapper.h"
#include "target_kernel_source.h"

/* Calls that may be under way at once, in each function of a glob. */
#define RETURN_HEAD_OF_MANY "r128"

/* `function` stays empty where BTF cannot be trusted to describe this very code. */
static const char *function_describe(struct probe_context *context,
				     const struct kernel_symbol *symbol, size_t namesakes,
				     struct function *function)
{
	struct type_source *types;

	*function = (struct function){ 0 };
	if (context->reads_no_values)
		return "its parameters were not looked up";
	types = context_kernel_types(context);
	if (symbol_is_clone(symbol->name))
		return "the compiler has changed this copy's parameters";
	if (!types)
		return context->kernel_types_problem;
	if (namesakes > 1 && !symbol->module)
		return "several functions have this name, and BTF does not tell them apart";
	if (types->function_find(types, symbol->module, symbol->name, function))
		return NULL;
	if (symbol->module && context_module_types_lack(context, symbol->module))
		return context_module_types_lack(context, symbol->module);
	return "BTF does not describe this function";
}

static void parameters_add(struct arena *arena, const struct function *function, struct site *site)
{
	const struct abi_slot *slots = abi_slots(arena, arch_host(), function);

	for (size_t i = 0; i < function->parameters.count; i++) {
		const struct parameter *parameter = &function->parameters.items[i];
		struct place place =
			abi_kernel_parameter(arena, arch_host(), &slots[i], parameter->type);

		vector_push(arena, &site->variables, (struct variable){ parameter->name, place });
	}
}

static const char *name_in_module(struct arena *arena, const char *module, const char *name)
{
	return module ? arena_printf(arena, "%s:%s", module, name) : name;
}

struct error *kernel_site_text(struct probe_context *context, const struct kernel_symbol *symbol,
			       size_t namesakes, uint64_t offset, const char **text)
{
	struct arena *arena = context->arena;
	kernel_symbol_list start;

	*text = name_in_module(arena, symbol->module, symbol->name);
	/* The kernel refuses a name that anything else has, even data. This form still allows
	 * $argN. */
	if (!symbol->module &&
	    (namesakes > 1 || kallsyms_has_data(context->kallsyms, symbol->name))) {
		TRY(context_kernel_code(context, KERNEL_START, &start));
		if (!start.count || !symbol->address)
			return error_hint(
				error_new("several symbols are named %s, and the kernel hides "
					  "their addresses",
					  symbol->name),
				"run as root, with the sysctl kernel.kptr_restrict below 2");
		*text = KERNEL_START;
		offset += symbol->address - start.items[0].address;
	}
	if (offset)
		*text = arena_printf(arena, "%s+%" PRIu64, *text, offset);
	return NULL;
}

static void inner_site_describe(struct probe_context *context, const struct kernel_symbol *symbol,
				struct site *site)
{
	const char *lack = "ftctl reads no DWARF of modules";

	site->unnamed = site->unnumbered =
		"arguments are known only at a function's entry: use registers";
	if (context->reads_no_values)
		return;
	if (!symbol->module)
		lack = kernel_site_describe(context, site, false);
	if (lack)
		site->unnamed = arena_printf(
			context->arena, "BTF has the arguments only at a function's entry, and %s",
			lack);
	else
		site->unnamed = NULL;
}

/* DWARF knows clones and namesakes too. A few of those in a glob are not worth loading it for. */
static void entry_describe_again(struct lookup *lookup, struct site *site)
{
	struct probe_context *context = lookup->context;

	if (context->reads_no_values ||
	    (text_is_glob(lookup->spec->name) && !context->types_file && !context->vmlinux.dwarf))
		return;
	if (!kernel_site_describe(context, site, lookup->spec->is_return))
		site->unnamed = NULL;
	else if (!context->vmlinux.dwarf && site->unnamed != context->kernel_types_problem)
		site->unnamed = arena_printf(context->arena, "%s, and %s", site->unnamed,
					     context_kernel_dwarf_lack(context));
}

static struct error *site_make(struct lookup *lookup, const struct kernel_symbol *symbol,
			       size_t namesakes, uint64_t offset, struct site *site)
{
	struct probe_context *context = lookup->context;
	struct function function;

	*site = (struct site){ symbol->name, .address = symbol->address + offset };
	TRY(kernel_site_text(context, symbol, namesakes, offset, &site->text));
	/* An fprobe takes only a name, and looks for that among the functions. */
	if (*(lookup->spec->head ?: "") == 'f' && namesakes == 1 && !symbol->module && !offset)
		site->text = symbol->name;
	syscall_wrapper_note(context, symbol->name);
	if (offset) {
		inner_site_describe(context, symbol, site);
		return NULL;
	}
	site->is_entry = true;
	site->numbering = NUMBERING_KERNEL;
	site->unnamed = function_describe(context, symbol, namesakes, &function);
	if (syscall_wrapper_describe(context, symbol->name, site))
		site->unnamed = NULL;
	else if (!site->unnamed)
		parameters_add(lookup->arena, &function, site);
	else if (!symbol->module && !symbol_is_fragment(symbol->name))
		entry_describe_again(lookup, site);
	if (lookup->spec->is_return)
		site_turn_to_return(
			lookup->arena, site, function.returns,
			feature_is_present(context->features, FEATURE_RETURN_ARGUMENTS));
	return NULL;
}

static struct target *target_add(struct lookup *lookup, const char *name)
{
	const struct probe_spec *spec = lookup->spec;
	struct target *target = lookup_target_add(lookup, name);

	target->from_glob = text_is_glob(spec->name);
	if (spec->head && (*spec->head == 'f' || spec->head[1]))
		target->head = spec->head;
	else if (spec->is_return && target->from_glob)
		target->head = RETURN_HEAD_OF_MANY;
	return target;
}

static bool module_matches(const char *wanted, const char *module)
{
	return !wanted || text_matches(wanted, module ?: "vmlinux");
}

struct error *lookup_kernel_sites_add(struct lookup *lookup, const char *name,
				      struct target *target)
{
	kernel_symbol_list symbols;
	struct site site;

	TRY(context_kernel_code(lookup->context, name, &symbols));
	vector_each(symbol, &symbols) {
		if (!module_matches(lookup->spec->module, symbol->module))
			continue;
		TRY(site_make(lookup, symbol, symbols.count, lookup->spec->offset, &site));
		if (target->sites.count &&
		    text_equal(site.text, target->sites.items[target->sites.count - 1].text)) {
			context_note(lookup->context,
				     "%s has several functions named %s; only the first is probed",
				     symbol->module, name);
			continue;
		}
		site.is_optional = target->from_glob || symbols.count > 1;
		vector_push(lookup->arena, &target->sites, site);
	}
	return NULL;
}

static bool function_matches(const struct probe_spec *spec,
			     const struct traceable_function *function)
{
	return text_matches(spec->name, function->name) && !symbol_is_fragment(function->name) &&
	       module_matches(spec->module, function->module);
}

static struct error *glob_resolve(struct lookup *lookup)
{
	const traceable_list *traceable;
	string_list names = { 0 };
	struct map seen = { 0 };

	TRY(catalog_traceable(lookup->context->catalog, &traceable));
	vector_each(function, traceable)
		if (function_matches(lookup->spec, function) &&
		    map_add(lookup->arena, &seen, function->name))
			vector_push(lookup->arena, &names, function->name);
	TRY(context_limit_check(lookup->context, names.count, "narrow the glob"));
	vector_each(name, &names) {
		struct target *target = target_add(lookup, *name);

		TRY(lookup_kernel_sites_add(lookup, *name, target));
		if (!target->sites.count)
			lookup->targets.count--;
	}
	if (!lookup->targets.count)
		return error_new("no kernel function that can be probed matches %s",
				 lookup->spec->name);
	return NULL;
}

static struct error *absence_error(struct lookup *lookup, const kernel_symbol_list *all)
{
	const struct probe_spec *spec = lookup->spec;
	const struct vmlinux *vmlinux = &lookup->context->vmlinux;
	const char *call = arena_printf(lookup->arena, "%s%s", arch_host()->syscall_prefix,
					text_skip(spec->name, "sys_"));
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
	if (vmlinux->problem && !vmlinux->is_absent)
		return error_hint(error, "if it is inlined, only DWARF can find it, but %s",
				  vmlinux->problem);
	if (!vmlinux->problem)
		error_hint(error, "it may be inlined, or in a module that is not loaded");
	else
		error_hint(error, "it may be inlined, or in a module that is not loaded; the "
				  "kernel's debug package or --vmlinux FILE finds what is inlined");
	return suggest_hint(error, &suggestions);
}

/* The target that was begun for the name has no site. */
static struct error *symbolless_resolve(struct lookup *lookup, const kernel_symbol_list *all)
{
	lookup->targets.count--;
	TRY(kernel_inlined_resolve(lookup));
	return lookup->targets.count ? NULL : absence_error(lookup, all);
}

static struct error *name_resolve(struct lookup *lookup, struct target *target)
{
	const struct probe_spec *spec = lookup->spec;
	const kernel_symbol_list *all;
	string_list clones = { 0 };

	TRY(lookup_kernel_sites_add(lookup, spec->name, target));
	TRY(kallsyms_all(lookup->context->kallsyms, &all));
	vector_each(symbol, all)
		if (symbol->is_code && *symbol->name == *spec->name &&
		    symbol_is_clone_of(symbol->name, spec->name) &&
		    module_matches(spec->module, symbol->module))
			strings_add_once(lookup->arena, &clones, symbol->name);
	if (target->sites.count > 1)
		context_note(lookup->context, "%zu functions are named %s; all are probed",
			     target->sites.count, spec->name);
	if (!clones.count)
		return target->sites.count ? NULL : symbolless_resolve(lookup, all);
	if (target->sites.count) {
		context_note(lookup->context, "the compiler also made %s, whose calls are not seen",
			     text_join_some(lookup->arena, &clones, 3));
		return NULL;
	}
	context_note(lookup->context,
		     "%s exists only as the compiler's copy %s, whose arguments may have moved",
		     spec->name, text_join_some(lookup->arena, &clones, 3));
	vector_each(clone, &clones)
		TRY(lookup_kernel_sites_add(lookup, *clone, target));
	return NULL;
}

static struct error *address_resolve(struct lookup *lookup, uint64_t address, struct target *target)
{
	uint64_t size;
	const struct kernel_symbol *symbol = kallsyms_at(lookup->context->kallsyms, address, &size);
	kernel_symbol_list namesakes;

	if (!symbol || !symbol->is_code)
		return error_new("no kernel function is at %s", lookup->spec->name);
	TRY(context_kernel_code(lookup->context, symbol->name, &namesakes));
	return site_make(lookup, symbol, namesakes.count, address - symbol->address,
			 vector_push(lookup->arena, &target->sites, (struct site){ 0 }));
}

static struct error *kprobes_resolve(struct lookup *lookup)
{
	const struct probe_spec *spec = lookup->spec;
	uint64_t address;

	if (probe_spec_is_line(spec))
		return kernel_line_resolve(lookup);
	if (text_is_glob(spec->name))
		return glob_resolve(lookup);
	if (number_parse(spec->name, &address))
		return address_resolve(lookup, address + spec->offset,
				       target_add(lookup, spec->name));
	return name_resolve(lookup, target_add(lookup, spec->name));
}

static struct error *kprobes_list(struct lookup *lookup)
{
	const traceable_list *functions;

	TRY(catalog_traceable(lookup->context->catalog, &functions));
	vector_each(function, functions)
		if (function_matches(lookup->spec, function))
			lookup_listed_add(
				lookup,
				name_in_module(lookup->arena, function->module, function->name),
				function->module ?: "vmlinux", function->name);
	return source_list(lookup, "vmlinux");
}

const struct probe_kind kind_kprobe = {
	.name = "kprobe",
	.noun = "a function",
	.example = "k:vfs_read",
	.names_function = true,
	.has_return = true,
	.in_scripts = true,
	.resolve = kprobes_resolve,
	.list = kprobes_list,
};
