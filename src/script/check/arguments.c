/* What a probe itself gives: argN, sargN, retval, registers and `args`. */
#include "check.h"

#include <ctype.h>

#include "ftctl/base/suggest.h"
#include "ftctl/base/text.h"
#include "script/syntax/lexer.h"

void node_set_cell(struct checker *checker, struct node *node, struct cell cell,
		   struct value_type type)
{
	cell.at = node->at;
	*node = (struct node){ NODE_CELL, .at = node->at, .type = type, .is_checked = true };
	vector_push(checker->arena, &node->cells, hook_cell(checker->arena, checker->hook, cell));
}

static struct cell root_make(struct checker *checker, const char *name)
{
	return (struct cell){
		CELL_ROOT, .load = { LOAD_NUMBER, arch_host()->word_size }, .name = name,
		.places = arena_alloc(checker->arena,
				      checker->hook->target->sites.count * sizeof(struct place))
	};
}

static void node_set_register(struct checker *checker, struct node *node, const char *fetch)
{
	struct cell cell = root_make(checker, fetch);

	for (size_t i = 0; i < checker->hook->target->sites.count; i++)
		cell.places[i] =
			(struct place){ fetch_direct(fetch), type_word(checker->arena, false) };
	node_set_cell(checker, node, cell, type_of_integer(64, false));
}

struct error *register_check(struct checker *checker, struct node *node, const char *fetch)
{
	enum provider provider = checker->action->provider;
	const char *hint = "it belongs to no function";

	if (provider == PROVIDER_TRACEPOINT)
		hint = "a tracepoint's fields are in args";
	if (provider == PROVIDER_RAW_TRACEPOINT)
		hint = "its arguments are in args, and in arg0, arg1 and so on";
	if (provider <= PROVIDER_TRACEPOINT)
		return error_hint(check_error(checker, node, "%s has no %s", checker->action->name,
					      node->text),
				  "%s", hint);
	node_set_register(checker, node, fetch);
	return NULL;
}

/* A named value of each site, such as a parameter. It is fetched as a plain integer. */
static struct error *node_set_site_variable(struct checker *checker, struct node *node,
					    const char *name, bool keeps_type)
{
	struct target *target = checker->hook->target;
	struct cell cell = root_make(checker, name);
	const struct type *type = NULL;

	for (size_t i = 0; i < target->sites.count; i++) {
		struct place *place = &cell.places[i];

		TRY(node_blame(checker, node,
			       site_evaluate(checker->script->context, target,
					     &target->sites.items[i],
					     &(struct expr){ name, name, name }, place)));
		if (place->type &&
		    (place->type->kind == TYPE_FLOAT || type_of_c(place->type).kind == KIND_OBJECT))
			*place = (struct place){ 0 };
		if (place->unavailable || !place->type)
			return check_error(checker, node, "%s cannot be read in %s: %s", node->text,
					   target->label,
					   place->unavailable ?: "it is no integer or pointer");
		if (!type || place->type->size > type->size)
			type = place->type;
		place->type =
			type_integer(checker->arena, place->type->size, place->type->is_signed);
	}
	if (!type)
		return check_error(checker, node, "%s has no site", target->label);
	cell.load.size = type->size;
	cell.is_signed = type->is_signed;
	node_set_cell(checker, node, cell,
		      keeps_type ? type_of_c(type) : type_of_integer(64, type->is_signed));
	/* As in bpftrace, a program's parameter is a number. */
	node->type.is_boolean =
		keeps_type && !target->kind->is_user && is_boolean_in_c(checker, type);
	return NULL;
}

static struct error *retval_check(struct checker *checker, struct node *node)
{
	if (hook_is_timer(checker->hook) || !checker->hook->target->is_return)
		return error_hint(
			check_error(checker, node, "%s has no return value", checker->action->name),
			"use a kretprobe, a uretprobe or fexit; a system call's exit has args.ret");
	if (checker->action->provider == PROVIDER_FENTRY)
		return node_set_site_variable(checker, node, "retval", true);
	return register_check(checker, node, "$retval");
}

/* bpftrace gives a system call's int all 64 bits of its register. */
static struct value_type field_type(struct checker *checker, const struct event_field *field,
				    bool is_call)
{
	static const char *const widened[] = { "unsigned int", "unsigned", "u32",
					       "pid_t",	       "uid_t",	   "gid_t" };
	const struct type *type;

	if (field->kind == VALUE_HEX && field->size == arch_host()->word_size) {
		if (error_drop(type_parse(checker->arena, NULL, field->c_type, &type)) &&
		    error_drop(type_parse(checker->arena,
					  context_kernel_types(checker->script->context),
					  field->c_type, &type)))
			type = type_void();
		return (struct value_type){ KIND_POINTER, .bits = 64,
					    .c = type->target ?: type_void() };
	}
	if (checks_new(checker) && !is_call && text_after(field->c_type, "enum ") &&
	    !error_drop(c_type_find(checker->program->types, field->c_type, &type)) &&
	    type->size == field->size)
		return type_of_c(type);
	if (checks_new(checker) && text_equal(field->c_type, "bool"))
		return type_of_boolean();
	/* The new bpftrace takes every argument whole, and only the result with a sign. */
	if (checks_new(checker) && is_call && field->size == 8)
		return type_of_integer(64, text_equal(field->name, "ret"));
	for (size_t i = 0; is_call && i < ARRAY_COUNT(widened); i++)
		if (text_equal(field->c_type, widened[i]))
			return type_of_integer(64, false);
	if (is_call && text_equal(field->c_type, "int"))
		return type_of_integer(field->size * 8, field->kind == VALUE_SIGNED);
	return type_of_integer(field->bits, field->kind == VALUE_SIGNED);
}

static struct error *node_set_field(struct checker *checker, struct node *node,
				    const struct event_field *field)
{
	struct target *target = checker->hook->target;
	bool is_call = text_equal(target->event.system, "syscalls");
	struct cell cell = root_make(checker, field->name);
	struct value_type type;

	if (event_field_fault(target->type, field))
		return check_error(checker, node, "%s cannot be read: %s", field->name,
				   event_field_fault(target->type, field));
	cell.plain = field;
	cell.load.size = field->storage == STORAGE_FIXED ? field->size : 0;
	if (field->kind == VALUE_TEXT) {
		cell.load.form = LOAD_TEXT;
		TRY(site_evaluate(checker->script->context, target, target->sites.items,
				  &(struct expr){ field->name, field->name, field->name },
				  cell.places));
		node_set_cell(checker, node, cell, type_of_string(cell.load.size));
	} else if (field->is_array) {
		cell.load.form = LOAD_BYTES;
		*cell.places = place_unavailable(NULL, "it is an array");
		node_set_cell(checker, node, cell,
			      (struct value_type){ KIND_ARRAY, field->kind == VALUE_SIGNED,
						   .bits = field->element_size * 8,
						   .size = cell.load.size });
	} else {
		cell.is_signed = field->kind == VALUE_SIGNED &&
				 (!is_call || field->size < 8 || text_equal(field->name, "ret"));
		*cell.places = (struct place){
			fetch_direct(arena_printf(checker->arena, "$%s", field->name)),
			type_integer(checker->arena, field->size, cell.is_signed)
		};
		node_set_cell(checker, node, cell,
			      type_of_integer(field->size * 8, cell.is_signed));
		type = field_type(checker, field, is_call);
		if (type.bits != node->type.bits || type.is_signed != node->type.is_signed)
			node_wrap(checker, node, NODE_CAST);
		node->type = type;
	}
	return NULL;
}

static struct error *names_find(struct checker *checker, const struct node *node,
				string_list *names)
{
	enum provider provider = checker->action->provider;
	struct target *target = checker->hook->target;

	if (provider != PROVIDER_TRACEPOINT && provider != PROVIDER_FENTRY &&
	    provider != PROVIDER_UPROBE && provider != PROVIDER_RAW_TRACEPOINT)
		return error_hint(
			check_error(checker, node, "%s has no args", checker->action->name),
			"tracepoints, fentry and uprobes have; elsewhere use arg0, arg1 and so on");
	if (provider == PROVIDER_TRACEPOINT) {
		TRY(target_event_type(checker->script->context, target));
		vector_each(field, &target->type->shown)
			vector_push(checker->arena, names, (*field)->name);
	}
	vector_each(variable, &target->sites.items->variables)
		vector_push(checker->arena, names, variable->name);
	return NULL;
}

/* The wrapper of a system call, such as __x64_sys_kill, has the call's arguments by their names. */
static bool is_wrapper_parameter(const struct checker *checker, const char *name)
{
	const char *function = checker->hook->target->sites.items->title;

	return checker->action->provider == PROVIDER_FENTRY && text_after(function, "__") &&
	       strstr(function, "_sys_") && word_is_among(name, "regs __unused");
}

static struct error *saved_registers_check(struct checker *checker, struct node *node)
{
	const struct type *type;

	TRY(node_blame(checker, node,
		       c_type_find(checker->program->types, "struct pt_regs*", &type)));
	node_set_register(checker, node, "$arg1");
	node->type = type_of_c(type);
	return NULL;
}

struct error *args_member_check(struct checker *checker, struct node *node)
{
	struct target *target = checker->hook->target;
	const char *name = text_after(node->text, "data_loc_") ?: node->text;
	string_list names = { 0 };

	TRY(names_find(checker, node, &names));
	if (!text_listed(&names, name) && is_wrapper_parameter(checker, name))
		return saved_registers_check(checker, node);
	if (checker->action->provider != PROVIDER_TRACEPOINT)
		return node_set_site_variable(checker, node, node->text, true);
	if (text_equal(name, "common_pid")) {
		node_set_cell(checker, node,
			      (struct cell){ CELL_TID, .load.size = 4, .is_signed = true },
			      type_of_integer(32, true));
		return NULL;
	}
	if (!text_listed(&names, name))
		return suggest_among(
			check_error(checker, node, "%s has no field %s", target->label, node->text),
			name, &names, "fields");
	return node_set_field(checker, node, event_field_find(target->type, name));
}

/* `args` as a whole is the tuple of its members. */
static struct error *args_check(struct checker *checker, struct node *node)
{
	struct program *program = checker->program;
	struct node whole = *node;
	string_list names = { 0 };

	TRY(names_find(checker, node, &names));
	*node = (struct node){ NODE_TUPLE, .at = whole.at, .type.names = names.items };
	vector_each(name, &names) {
		struct node *member = node_new(program, NODE_MEMBER, whole.at, .text = *name);

		node_adopt(program, node, node_adopt(program, member, node_copy(program, &whole)));
	}
	return node_check(checker, node);
}

/* The N of argN or sargN; or -1. */
static int argument_number(const char *name)
{
	const char *digits = text_after(name, "sarg") ?: text_after(name, "arg");
	uint64_t number;

	if (!digits || !isdigit((unsigned char)*digits) || !number_parse(digits, &number))
		return -1;
	return number < 100 ? (int)number : -1;
}

bool name_is_argument(const char *name)
{
	return text_equal(name, "retval") || text_equal(name, "args") || argument_number(name) >= 0;
}

/* Where a function's entry has its argument of that number, from 0. */
static const char *argument_fetch(struct arena *arena, size_t number, bool is_stacked)
{
	const struct arch *arch = arch_host();

	if (!is_stacked && number < arch->arguments.count)
		return arch->arguments.names[number];
	number += arch->stack_argument_start / arch->word_size -
		  (is_stacked ? 0 : arch->arguments.count);
	return arena_printf(arena, "$stack%zu", number);
}

/* As in eBPF, it is widened without its sign. With no BTF, it is all of its register. */
static struct error *raw_argument_check(struct checker *checker, struct node *node, size_t number)
{
	const struct site *site = checker->hook->target->sites.items;
	size_t count = site->variables.count;
	const struct cell *cell;

	if (site->unnamed) {
		node_set_register(checker, node, argument_fetch(checker->arena, number + 1, false));
		return NULL;
	}
	if (number >= count)
		return check_error(checker, node,
				   "there is no %s: %s has %zu argument%s, which count from 0",
				   node->text, checker->action->name, count, text_plural(count));
	TRY(node_set_site_variable(checker, node, site->variables.items[number].name, false));
	cell = *node->cells.items;
	if (cell->is_signed && cell->load.size < 8) {
		node_wrap(checker, node, NODE_CAST);
		node->type = type_of_integer(cell->load.size * 8, false);
		node_wrap(checker, node, NODE_CAST);
	}
	node->type = type_of_integer(64, false);
	return NULL;
}

struct error *argument_check(struct checker *checker, struct node *node)
{
	const struct target *target = checker->hook->target;
	size_t number = argument_number(node->text);
	bool is_stacked = text_after(node->text, "sarg");

	assert(name_is_argument(node->text));
	if (text_equal(node->text, "retval"))
		return retval_check(checker, node);
	if (text_equal(node->text, "args"))
		return args_check(checker, node);
	if (checker->action->provider == PROVIDER_RAW_TRACEPOINT && !is_stacked)
		return raw_argument_check(checker, node, number);
	if (checker->action->provider == PROVIDER_USDT && !is_stacked) {
		if (number >= target->sites.items->variables.count)
			return check_error(checker, node, "there is no %s: %s, which count from 0",
					   node->text, target->sites.items->unnumbered);
		return node_set_site_variable(
			checker, node, arena_printf(checker->arena, "arg%zu", number + 1), false);
	}
	if (!hook_is_timer(checker->hook) && target->is_return)
		return error_hint(check_error(checker, node,
					      "the arguments are gone when a function returns"),
				  "keep it at the entry: @saved[tid] = %s", node->text);
	return register_check(checker, node, argument_fetch(checker->arena, number, is_stacked));
}
