#include "syscall_wrapper.h"

#include "ftctl/base/text.h"

struct wrapper {
	const char *prefix;
	const unsigned int *offsets; /* in struct pt_regs; NULL for those of a 64-bit program */
	bool is_compat;		     /* it serves 32-bit programs */
	bool has_own_body;	     /* whose structs, and maybe whose parameters, are others */
};

/* bx, cx, dx, si, di and bp. */
static const unsigned int ia32_offsets[SYSCALL_ARGUMENT_LIMIT] = { 40, 88, 96, 104, 112, 32 };

static const struct wrapper wrappers[] = {
	{ "__x64_sys_" },
	{ "__arm64_sys_" },
	{ "__riscv_sys_" },
	{ "__ia32_sys_", ia32_offsets, true },
	{ "__ia32_compat_sys_", ia32_offsets, true, true },
	{ "__x64_compat_sys_", NULL, true, true },
	{ "__x32_compat_sys_", NULL, true, true },
	{ "__arm64_compat_sys_", NULL, true, true },
	{ "__riscv_compat_sys_", NULL, true, true },
};

/* Calls whose own body for 32 bits has the same parameters. Others split an offset, for example. */
static const char same_parameters[] =
	" epoll_pwait epoll_pwait2 execve execveat fcntl fstatfs ftruncate get_robust_list getdents"
	" getitimer getrlimit getrusage gettimeofday io_setup io_submit ioctl keyctl lseek"
	" mq_getsetattr mq_notify mq_open msgctl msgrcv msgsnd newfstat newfstatat newlstat newstat"
	" open open_by_handle_at openat ptrace recvfrom recvmsg rt_sigaction rt_sigpending"
	" rt_sigprocmask rt_sigqueueinfo rt_sigsuspend rt_tgsigqueueinfo sched_getaffinity"
	" sched_setaffinity select semctl sendmmsg sendmsg set_robust_list setitimer setrlimit"
	" settimeofday shmat shmctl sigaltstack signalfd signalfd4 statfs sysinfo timer_create "
	"times"
	" truncate ustat wait4 waitid ";

static const struct wrapper *wrapper_find(const char *name, const char **call)
{
	for (size_t i = 0; i < ARRAY_COUNT(wrappers); i++) {
		*call = text_after(name, wrappers[i].prefix);
		if (*call)
			return &wrappers[i];
	}
	return NULL;
}

/* The kernel extends a long from 32 bits. Of what a pointer leads to, only text is surely alike. */
static const struct type *compat_type(struct arena *arena, const struct wrapper *wrapper,
				      const struct type *type)
{
	if (type->kind != TYPE_POINTER)
		return type_integer(arena, MIN(type->size, 4), type->is_signed);
	if (!wrapper->has_own_body || type->target->is_character)
		return type;
	if (type->target->kind == TYPE_POINTER)
		return type_pointer(arena, type_integer(arena, 4, false));
	return type_pointer(arena, type_void());
}

static void arguments_add(struct probe_context *context, const struct wrapper *wrapper,
			  const struct event_type *type, struct site *site)
{
	const unsigned int *offsets = wrapper->offsets ?: arch_host()->syscall_offsets;
	struct arena *arena = context->arena;
	size_t index = 0;

	vector_each(field, &type->fields) {
		struct variable variable = { field->name,
					     event_field_place(context, type, field, true) };

		/* The call's number, and in the newest kernels copies of its strings, are no
		 * arguments. */
		if (text_after(field->name, "__") || index == SYSCALL_ARGUMENT_LIMIT)
			continue;
		variable.place.fetch =
			fetch_memory(arena, fetch_direct("$arg1"), offsets[index++], false);
		variable.place.fetch.cannot_fail = true;
		if (wrapper->is_compat && variable.place.type)
			variable.place.type = compat_type(arena, wrapper, variable.place.type);
		vector_push(arena, &site->variables, variable);
	}
}

bool syscall_wrapper_describe(struct probe_context *context, const char *name, struct site *site)
{
	struct arena *arena = context->arena;
	struct event_name entry = { "syscalls" };
	struct event_type *type;
	const char *call;
	const struct wrapper *wrapper = wrapper_find(name, &call);

	if (!wrapper)
		return false;
	site->unnumbered = "a system call's wrapper has one argument, the saved registers, and the "
			   "names of this call's arguments are not known: use members of arg1";
	entry.name = arena_printf(arena, "sys_enter_%s", call);
	if (wrapper->has_own_body && !strstr(same_parameters, arena_printf(arena, " %s ", call)))
		return false;
	if (error_drop(catalog_type(context->catalog, entry, NULL, &type)))
		return false;
	arguments_add(context, wrapper, type, site);
	site->unnumbered = "a system call's wrapper has one argument, the saved registers: use the "
			   "names of the call's arguments";
	return true;
}

void syscall_wrapper_note(struct probe_context *context, const char *name)
{
	const char *call;
	const struct wrapper *wrapper = wrapper_find(name, &call);

	if (wrapper && wrapper->is_compat)
		map_add(context->arena, &context->compat_calls, call);
}

bool context_misses_compat_calls(const struct probe_context *context)
{
	return vector_any(call, &context->native_calls, !map_get(&context->compat_calls, *call));
}
