#include "callee.h"

#include "ftctl/base/errno_names.h"
#include "ftctl/base/text.h"
#include "ftctl/symbols/elf_symbols.h"

#define LATE_READINGS_MAX 4

/* These return NULL, a count or some flags. Every task runs them, so probes there would cost most.
 */
static const char *const never_failing[] = {
	"_raw_*",
	"*_cond_resched",
	"*kmalloc*",
	"*kvmalloc*",
	"kmem_cache_alloc*",
	"__kmem_cache_alloc*",
	"kstrdup*",
	"kmemdup*",
	"__alloc_pages*",
	"alloc_pages*",
	"*alloc_percpu*",
	"pcpu_alloc*",
	"*printk",
	"vprintk*",
	"_copy_*_user",
	"__srcu_read_lock",
	"idle_cpu",
	"ktime_get*",
	NULL,
};

/* A graph shows these, though the kernel would not run them without the probes. */
static const char *const probe_handlers[] = {
	"*kprobe_*handler",	 "*kretprobe*_handler",
	"pre_handler_kretprobe", "aggr_pre_handler",
	"trampoline_*handler",	 "*rethook_*",
	"fprobe_*handler",	 "get_kprobe",
	"kprobe_busy_*",	 NULL,
};

static bool is_among(const char *const *globs, const char *name)
{
	while (*globs && !text_matches(*globs, name))
		globs++;
	return *globs != NULL;
}

static enum result_kind result_kind_of(const struct type *type)
{
	if (type->kind == TYPE_POINTER)
		return RESULT_LONG;
	if ((type->kind != TYPE_INTEGER && type->kind != TYPE_ENUM) || type->size < 4)
		return RESULT_NONE;
	return type->size == 4 ? RESULT_INT : RESULT_LONG;
}

static bool is_error_parameter(const struct parameter *parameter)
{
	const struct type *type = parameter->type;

	return type->kind == TYPE_POINTER && type->target->kind == TYPE_INTEGER &&
	       type->target->is_signed && type->target->size >= 4 && strstr(parameter->name, "err");
}

/* A copy may have lost the result of its original, so only "void" carries over. */
static void type_describe(struct probe_context *context, struct callee *callee)
{
	struct type_source *types = context_kernel_types(context);
	const char *name = callee->name;
	const char *original = arena_strndup(context->arena, name, symbol_original_length(name));
	struct function function;

	if ((callee->namesakes > 1 && !callee->symbol->module) ||
	    !types->function_find(types, callee->symbol->module, original, &function))
		return;
	callee->has_error_parameter =
		vector_any(parameter, &function.parameters, is_error_parameter(parameter));
	if (!symbol_is_clone(name) || result_kind_of(function.returns) == RESULT_NONE)
		callee->result = result_kind_of(function.returns);
}

static struct callee *callee_new(const struct callees *callees, const struct kernel_symbol *symbol)
{
	struct probe_context *context = callees->context;
	struct callee *callee = arena_init(context->arena, struct callee, symbol->name,
					   RESULT_UNTYPED, .symbol = symbol);
	kernel_symbol_list namesakes = { 0 };

	error_drop(context_kernel_code(context, symbol->name, &namesakes));
	callee->namesakes = namesakes.count;
	callee->has_fprobe = vector_any(glob, &callees->hooked, text_matches(*glob, symbol->name));
	callee->is_probe_handler = is_among(probe_handlers, symbol->name);
	if (callee->is_probe_handler || is_among(never_failing, symbol->name))
		callee->result = RESULT_NONE;
	else
		type_describe(context, callee);
	return callee;
}

/* A call may load a module, as mount does. Reading the symbols again is slow, so it has a limit. */
static const struct kernel_symbol *late_symbol_find(struct callees *callees, uint64_t address)
{
	const struct kernel_symbol *symbol = NULL;
	uint64_t size;

	if (callees->late_symbols)
		symbol = kallsyms_at(callees->late_symbols, address, &size);
	if (symbol || !address || callees->late_readings == LATE_READINGS_MAX)
		return symbol;
	callees->late_readings++;
	callees->late_symbols = kallsyms_new(callees->context->arena, "/proc/kallsyms");
	symbol = kallsyms_at(callees->late_symbols, address, &size);
	if (symbol && symbol->module && callees->hooked.count)
		context_note(callees->context,
			     "the module %s was loaded after the fprobes were placed: run this "
			     "again to see its results",
			     symbol->module);
	return symbol;
}

struct callee *callee_at(struct callees *callees, uint64_t address)
{
	struct arena *arena = callees->context->arena;
	struct callee *callee = map_get_number(&callees->known, address);
	const struct kernel_symbol *symbol;
	uint64_t size;
	bool is_late;

	if (callee)
		return callee;
	symbol = kallsyms_at(callees->context->kallsyms, address, &size);
	is_late = !symbol;
	if (is_late)
		symbol = late_symbol_find(callees, address);
	if (!symbol)
		callee = arena_init(arena, struct callee, arena_printf(arena, "%#" PRIx64, address),
				    RESULT_UNTYPED);
	else if (symbol->address != address)
		callee = callee_at(callees, symbol->address);
	else
		callee = callee_new(callees, symbol);
	callee->has_fprobe &= !is_late;
	map_put_number(arena, &callees->known, address, callee);
	return callee;
}

int callee_error(const struct callee *callee, uint64_t value)
{
	if (callee->result == RESULT_NONE)
		return 0;
	/* An int is written as half a register, which clears the other half. */
	if (callee->result == RESULT_INT || (callee->result == RESULT_UNTYPED && !(value >> 32)))
		return errno_of_result(value, 32);
	return errno_of_result(value, kernel_word_bits());
}

const char *callees_join(struct arena *arena, const callee_list *callees, const char *separator)
{
	string_list names = { 0 };

	vector_each(callee, callees)
		strings_add_once(arena, &names, (*callee)->name);
	return text_join(arena, &names, separator);
}
