/*
 * Finds where an expression's value is at a site. Its root gives the first place, and each step
 * leads to the next (types/place.h). A name is tried as a variable, an event's field, argN, comm,
 * and a global, in that order. At the entry of vfs_read:
 *
 *   file           $arg1          struct file *
 *   file->f_pos    +112($arg1)    loff_t
 */
#include <ctype.h>

#include "ftctl/base/suggest.h"
#include "ftctl/base/text.h"
#include "ftctl/probe/stand_in.h"
#include "ftctl/probe/target.h"
#include "ftctl/symbols/elf_symbols.h"
#include "ftctl/types/abi.h"
#include "target_kernel_source.h"

#define ARGUMENT_LIMIT 64

struct scope {
	struct probe_context *context;
	struct target *target;
	const struct site *site;
	const struct expr *expr;
};

static const struct variable *variable_find(const struct site *site, const char *name)
{
	return vector_find(variable, &site->variables, text_equal(variable->name, name));
}

bool target_has_name(struct probe_context *context, struct target *target, const char *name)
{
	if (target->kind->is_event)
		return !error_drop(target_event_type(context, target)) &&
		       event_field_find(target->type, name);
	return vector_any(site, &target->sites, variable_find(site, name));
}

/* The kernel calls the whole of %rax "%ax". Unknown names are left for it to judge. */
static struct place register_place(struct arena *arena, const char *name)
{
	struct operand operand = arch_host()->operand_parse(arena, name);
	struct place place = { fetch_direct(arch_host()->register_spell(name)) };

	if (operand.kind != OPERAND_REGISTER)
		operand = arch_host()->operand_parse(arena, name + 1);
	if (operand.kind != OPERAND_REGISTER || text_equal(operand.base, name))
		return place;
	place.fetch = fetch_direct(operand.base);
	if (operand.width < kernel_word_bits()) {
		place.type = type_integer(arena, operand.width / 8, false);
		place.bit_offset = operand.shift;
		place.bit_size = operand.shift ? operand.width : 0;
	}
	return place;
}

/* "@symbol+8", "@0xffff8000", or in a file "@+0x4010". */
static struct error *global_place(const struct scope *scope, const char *text, struct place *place)
{
	struct arena *arena = scope->context->arena;
	const struct site *site = scope->site;
	size_t length = text_identifier_length(text);
	const char *symbol = arena_strndup(arena, text, length);
	uint64_t address, site_offset;
	int64_t offset = 0;

	number_parse_signed(text + length, &offset);
	if (isdigit((unsigned char)*text)) {
		place->fetch = fetch_memory(arena, fetch_constant(arena, offset), 0, false);
	} else if (!length || !site->file) {
		place->fetch = fetch_global(arena, symbol, offset);
		place->fetch.cannot_fail = false;
	} else {
		TRY(elf_symbol_address(site->file->elf, symbol, &address));
		TRY(elf_code_offset(site->file->elf, site->address, &site_offset));
		place->fetch = fetch_global(
			arena, "", (int64_t)(address + offset - site->address + site_offset));
	}
	return NULL;
}

static struct error *argument_place(const struct scope *scope, uint64_t number, struct place *place)
{
	struct arena *arena = scope->context->arena;
	const struct site *site = scope->site;
	const struct register_list *go = &arch_host()->go_arguments;

	if (!number)
		return error_hint(error_new("there is no arg0"),
				  "arguments count from 1, as in the kernel: the first is arg1");
	if (site->numbering == NUMBERING_NONE ||
	    (site->numbering == NUMBERING_KERNEL && site->unnumbered && number > 1))
		return error_new("cannot read %s at %s: %s", scope->expr->root, site->title,
				 site->unnumbered ?: "it has no arguments");
	if (number > ARGUMENT_LIMIT || (site->numbering == NUMBERING_GO && number > go->count))
		return error_new("cannot tell where %s is", scope->expr->root);
	if (site->numbering == NUMBERING_C)
		*place = abi_user_argument(arena, arch_host(), number);
	else if (site->numbering == NUMBERING_GO)
		place->fetch = fetch_direct(go->names[number - 1]);
	else
		*place = abi_kernel_argument(arena, arch_host(), number);
	place->type = type_pointer(arena, type_void());
	vector_each(variable, &site->variables)
		if (text_equal(variable->place.fetch.text, place->fetch.text) &&
		    variable->place.type && variable->place.type->size <= arch_host()->word_size &&
		    !type_is_aggregate(variable->place.type))
			place->type = variable->place.type;
	return NULL;
}

static struct error *unknown_name_error(const struct scope *scope, const char *name)
{
	struct arena *arena = scope->context->arena;
	const struct site *site = scope->site;
	string_list names;
	const char *call = target_syscall_name(scope->target);
	struct error *error;

	if (call && (text_equal(name, "retval") || text_equal(name, "ret")))
		return error_hint(error_new("%s has no field %s", site->title, name),
				  "the call's result is ret, in syscalls:sys_exit_%s", call);
	if (text_equal(name, "retval"))
		return error_hint(error_new("%s has no return value here", site->title),
				  "use a return probe: kr: or ur:");
	if (site->unnamed)
		return error_hint(
			error_new("cannot find %s at %s: %s", name, site->title, site->unnamed),
			"raw fetch arguments need no types: arg1, +0x28(arg1):u32, %%di");
	error = error_new("%s has no %s %s", site->title,
			  scope->target->kind->is_event ? "field" : "variable", name);
	names = target_field_names(scope->context, scope->target);
	vector_each(variable, &site->variables)
		vector_push(arena, &names, variable->name);
	return names.count ? suggest_among(error, name, &names, "names") : error;
}

static bool variable_global_find(const struct scope *scope, const char *name, struct place *place)
{
	const struct site *site = scope->site;

	if (site->file)
		return user_file_dwarf(site->file) &&
		       dwarf_global_find(site->file->dwarf, site->address, name, place);
	/* Where the variables are not known, one of them may have the name. */
	return scope->target->kind == &kind_kprobe && !site->unnamed &&
	       kernel_global_place(scope->context, site, name, place);
}

static struct error *name_place(const struct scope *scope, const char *name, struct place *place)
{
	const struct site *site = scope->site;
	const struct variable *variable = variable_find(site, name);
	const struct event_field *field = NULL;
	const char *digits = text_after(name, "arg");
	uint64_t number;

	if (scope->target->kind->is_event) {
		TRY(target_event_type(scope->context, scope->target));
		field = event_field_find(scope->target->type, name);
	}
	if (variable)
		*place = variable->place;
	else if (field)
		*place = event_field_place(scope->context, scope->target->type, field,
					   scope->expr->steps.count || scope->target->wants_types);
	else if (digits && number_parse(digits, &number))
		return argument_place(scope, number, place);
	else if (text_equal(name, "comm") || text_equal(name, "COMM"))
		place->fetch = fetch_direct(scope->target->kind->is_event ? "$COMM" : "$comm");
	else if (!variable_global_find(scope, name, place))
		return unknown_name_error(scope, name);
	return NULL;
}

static struct error *root_place(const struct scope *scope, struct place *place)
{
	const char *root = scope->expr->root, *slot = text_after(root, "$stack");

	*place = (struct place){ fetch_direct(root) };
	if (*root == '%')
		*place = register_place(scope->context->arena, root);
	else if (*root == '@')
		return global_place(scope, root + 1, place);
	else if (*root != '\\' && (!slot || slot[strspn(slot, "0123456789")]))
		return name_place(scope, text_skip(root, "$"), place);
	return NULL;
}

/* A plain type, such as u32, is known without BTF or DWARF, which are slow to load. */
static struct error *type_find(struct probe_context *context, const struct site *site,
			       const char *text, const struct type **type)
{
	struct user_file *file = site->file;

	if (!error_drop(type_parse(context->arena, NULL, text, type)))
		return NULL;
	if (!file && context_kernel_types(context))
		return context_kernel_type_parse(context, text, type);
	if (file && user_file_dwarf(file))
		return type_parse(context->arena,
				  site->types ?: dwarf_types_at(file->dwarf, site->address), text,
				  type);
	return error_new("cannot find the type %s: %s", text,
			 file ? file->dwarf_problem : context->kernel_types_problem);
}

static struct error *cast_apply(struct probe_context *context, const struct site *site,
				const char *text, struct place *place)
{
	const struct type *type, *old = place->type;

	TRY(type_find(context, site, text, &type));
	if (old && (type_is_aggregate(old) || old->kind == TYPE_ARRAY || old->kind == TYPE_FLOAT ||
		    type->kind == TYPE_FLOAT || place->bit_size || old->size < type->size))
		return error_new("tracefs cannot convert %s to %s",
				 type_spelling(context->arena, old),
				 type_spelling(context->arena, type));
	place->type = type;
	return NULL;
}

static struct error *step_take(struct probe_context *context, const struct site *site,
			       const struct expr_step *step, struct place *place)
{
	const struct user_file *file = site->file;
	const struct type *type = place->type;

	switch (step->op) {
	case EXPR_CAST:
		return cast_apply(context, site, step->text, place);
	case EXPR_MEMBER:
		if (!file && context->kernel_types_problem &&
		    (!type || (type->target && type->target->kind == TYPE_VOID)))
			return error_hint(error_new("cannot find the member %s: %s", step->text,
						    context->kernel_types_problem),
					  "raw fetch arguments need no types: +0x28(arg1):u32");
		return place_member(context->arena, place, step->text);
	case EXPR_ELEMENT:
		return place_element(context->arena, place, step->number);
	default:
		return place_follow(context->arena, place, step->number, step->user && !file);
	}
}

/* With no target, an index is read from `start`, where the path has led after `first` steps. */
static struct error *index_find(const struct scope *scope, const struct expr *index, size_t first,
				struct place start, struct place *place)
{
	const struct expr *path = scope->expr;
	bool is_shared = text_equal(index->root, path->root) && index->steps.count >= first;

	if (scope->target)
		return site_evaluate(scope->context, scope->target, scope->site, index, place);
	for (size_t i = 0; is_shared && i < first; i++)
		is_shared = expr_steps_equal(&index->steps.items[i], &path->steps.items[i]);
	if (!is_shared)
		return error_new(
			"here an index must be a constant, or be read from the object too");
	*place = start;
	return place_walk(scope->context, scope->site->file, index, first, place);
}

static struct error *index_take(const struct scope *scope, const struct expr *index, size_t first,
				const struct place *start, struct place *place)
{
	struct arena *arena = scope->context->arena;
	struct place value = { 0 };
	struct error *error = index_find(scope, index, first, *start, &value);
	int64_t constant;

	if (!error)
		return place_element_at(arena, place, &value);
	if (index->steps.count ||
	    !context_enumerator_find(scope->context, scope->site->file, index->root, &constant))
		return error;
	error_free(error);
	return place_element(arena, place, constant);
}

static struct error *steps_take(const struct scope *scope, size_t first, struct place *place)
{
	const struct expr *expr = scope->expr;
	struct place start = *place;

	for (size_t i = first; i < expr->steps.count; i++) {
		const struct expr_step *step = &expr->steps.items[i];
		struct error *error;

		if (step->index)
			error = index_take(scope, step->index, first, &start, place);
		else
			error = step_take(scope->context, scope->site, step, place);
		TRY(error_at(error, expr->source, step->column));
	}
	return NULL;
}

struct error *place_walk(struct probe_context *context, struct user_file *file,
			 const struct expr *expr, size_t first, struct place *place)
{
	return steps_take(&(struct scope){ context, NULL, &(struct site){ .file = file }, expr },
			  first, place);
}

struct error *site_evaluate(struct probe_context *context, struct target *target,
			    const struct site *site, const struct expr *expr, struct place *place)
{
	struct scope scope = { context, target, site, expr };

	TRY(error_at(root_place(&scope, place), expr->source, expr->column));
	return steps_take(&scope, 0, place);
}
