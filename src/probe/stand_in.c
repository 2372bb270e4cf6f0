#include "ftctl/probe/stand_in.h"

#include "ftctl/base/text.h"
#include "ftctl/types/abi.h"

#define UPROBE_COMPANION "uprobe_notify_resume"

const char *target_syscall(const struct target *target, const char *prefix)
{
	if (!target->kind->is_event || !text_equal(target->event.system, "syscalls"))
		return NULL;
	return text_after(target->event.name, prefix);
}

const char *target_syscall_name(const struct target *target)
{
	return target_syscall(target, "sys_enter_") ?: target_syscall(target, "sys_exit_");
}

static bool lacks_eprobes(struct probe_context *context)
{
	return feature_is_absent(context->features, FEATURE_EPROBES);
}

const char *stand_in_function(struct arena *arena, const struct target *target)
{
	const char *call =
		target_syscall(target, "sys_enter_") ?: target_syscall(target, "sys_exit_");

	if (call)
		return arena_printf(arena, "%s%s", arch_host()->syscall_prefix, call);
	if (target->kind->is_user)
		return UPROBE_COMPANION;
	return arena_printf(arena, "__traceiter_%s", target->event.name);
}

/* Without the list of traceable functions, the kernel judges each probe. */
static bool is_traceable(struct probe_context *context, const char *name)
{
	const traceable_list *functions;

	if (error_drop(catalog_traceable(context->catalog, &functions)))
		return true;
	return vector_any(function, functions,
			  *function->name == *name && text_equal(function->name, name));
}

bool function_takes_kprobe(struct probe_context *context, const char *name)
{
	const char *call = text_after(name, arch_host()->syscall_prefix);
	kernel_symbol_list symbols;

	if (feature_is_absent(context->features, FEATURE_KPROBES) ||
	    error_drop(context_kernel_code(context, name, &symbols)) || symbols.count != 1)
		return false;
	/* The wrapper of a call with no arguments is its body, and is listed under that name. */
	return is_traceable(context, name) ||
	       (call && is_traceable(context, arena_printf(context->arena, "__do_sys_%s", call)));
}

bool target_takes_fetches(struct probe_context *context, const struct target *target)
{
	return !target->kind->is_event || !lacks_eprobes(context) ||
	       function_takes_kprobe(context, stand_in_function(context->arena, target));
}

/* Of the entry probes at one address the newest fires first, and so returns last. */
bool target_fires_in_order(struct probe_context *context, const struct target *target)
{
	if (target->kind->is_event)
		return !lacks_eprobes(context) || !target_syscall(target, "sys_enter_");
	return target->is_return && !target->kind->is_user;
}

/* False for a name that is none of the call's arguments. */
static bool argument_index(const struct event_type *entry, const char *name, size_t *index)
{
	*index = 0;
	vector_each(field, &entry->fields) {
		if (text_after(field->name, "__"))
			continue;
		if (text_equal(field->name, name))
			return *index < SYSCALL_ARGUMENT_LIMIT;
		++*index;
	}
	return false;
}

bool syscall_field_find(struct arena *arena, const struct event_type *entry, const char *name,
			struct fetch registers, struct fetch *fetch)
{
	const struct arch *arch = arch_host();
	size_t index;

	if (text_equal(name, "__syscall_nr"))
		*fetch = fetch_memory(arena, registers, arch->syscall_number_offset, false);
	else if (argument_index(entry, name, &index))
		*fetch = fetch_memory(arena, registers, arch->syscall_offsets[index], false);
	else
		return false;
	return true;
}

bool syscall_field_at_entry(struct arena *arena, const struct event_type *entry, const char *name,
			    struct fetch *fetch)
{
	const struct arch *arch = arch_host();
	size_t index;

	if (!arch->syscalls_lack_wrappers)
		return syscall_field_find(arena, entry, name, fetch_direct("$arg1"), fetch);
	if (!argument_index(entry, name, &index))
		return false;
	*fetch = abi_kernel_argument(arena, arch, index + 1).fetch;
	return true;
}
