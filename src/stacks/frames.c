#include "frames.h"

#include "ftctl/base/text.h"
#include "ftctl/event/value.h"
#include "ftctl/symbols/arch.h"
#include "user_names.h"

#define USER_FRAMES_MAX 8
#define LOWEST_CODE_ADDRESS 4096

/* What lies between the probed place and the taking of the stack. */
static bool frame_is_tracers(const struct frame *frame)
{
	static const char *const globs[] = {
		"trace_event_*",    "__traceiter_*",
		"event_trigger*",   "*eprobe_*",
		"*kprobe_*",	    "*kretprobe_*",
		"*rethook_*",	    "*fprobe_*",
		"fentry_*",	    "fexit_*",
		"*ftrace_*",	    "trace_buffer_*",
		"__trace_stack",    "stacktrace_trigger",
		"aggr_pre_handler", "optimized_callback",
		"opt_pre_handler",  "__uprobe_trace_func",
		"uprobe_*",	    "uretprobe_*",
		"trace_hardirqs_*", "action_trace",
		"handler_chain",    "*hist_trigger*",
		"__bpf_trace_*",
	};

	for (size_t i = 0; frame->name && i < ARRAY_COUNT(globs); i++)
		if (text_matches(globs[i], frame->name))
			return true;
	return !frame->name || arch_is_trap_frame(frame->name);
}

/* The kernel was entered only for a uprobe: by a trap or, since 6.11, by a system call. */
static bool frame_serves_uprobe(const struct frame *frame)
{
	return frame->name && (text_equal(frame->name, "uprobe_notify_resume") ||
			       text_matches("*_sys_u*probe", frame->name));
}

static struct frame kernel_frame_make(const struct stacks *stacks, uint64_t address)
{
	uint64_t size;
	const struct kernel_symbol *symbol = kallsyms_at(stacks->kallsyms, address, &size);

	if (!symbol)
		return (struct frame){ address };
	return (struct frame){ address, symbol->name, address - symbol->address };
}

struct stack kernel_stack_read(const struct stacks *stacks, const struct event *record,
			       const struct event *owner)
{
	struct cursor addresses = stack_addresses(record);
	struct frame *frames =
		memory_new((addresses.left / sizeof(uint32_t) + 1) * sizeof(*frames));
	const struct event_field *return_site = owner->type->return_site;
	size_t count = 0, first = 0;
	uint64_t address;
	bool is_cut;

	while ((address = stack_address_take(record, &addresses)))
		frames[count++] = kernel_frame_make(stacks, address);
	/* 5.10 and armhf find no caller beyond a function whose return is probed. */
	is_cut = count &&
		 text_equal(text_skip(frames[count - 1].name ?: "", "__"), "kretprobe_trampoline");
	count -= is_cut;
	while (first < count && !frame_serves_uprobe(&frames[first]) &&
	       frame_is_tracers(&frames[first]))
		first++;
	if (first < count && frame_serves_uprobe(&frames[first]))
		first = count;
	/* Where nothing has a name, nothing can be told apart. */
	if (first == count && count && !frames[count - 1].name)
		first = 0;
	memmove(frames, frames + first, (count - first) * sizeof(*frames));
	count -= first;
	if (is_cut && !count && return_site)
		frames[count++] = kernel_frame_make(stacks, field_number(return_site, owner));
	return (struct stack){ frames, count, is_cut };
}

uint64_t user_stack_start(const struct event *record)
{
	struct cursor addresses = stack_addresses(record);

	return stack_address_take(record, &addresses);
}

static void user_frame_add(const struct stacks *stacks, const struct event *owner, uint64_t address,
			   struct frame *frames, size_t *count)
{
	frames[*count].address = address;
	/* When a recording's events are read, its address spaces are those of its end. */
	if (!stacks->noted)
		user_frame_name(stacks->names, owner, *count > 0, &frames[*count]);
	++*count;
}

struct stack user_stack_read(const struct stacks *stacks, const struct event *record,
			     const struct event *owner)
{
	struct cursor addresses = stack_addresses(record);
	struct frame *frames = memory_new((USER_FRAMES_MAX + 1) * sizeof(*frames));
	uint64_t caller = owner->type->caller ? field_number(owner->type->caller, owner) : 0,
		 address;
	size_t count = 0, taken = 0;

	for (; taken < USER_FRAMES_MAX &&
	       (address = stack_address_take(record, &addresses)) >= LOWEST_CODE_ADDRESS;
	     taken++) {
		user_frame_add(stacks, owner, address, frames, &count);
		if (!taken && caller)
			user_frame_add(stacks, owner, caller, frames, &count);
	}
	return (struct stack){ frames, count, taken == USER_FRAMES_MAX };
}

void stacks_name_address(const struct stacks *stacks, const struct event *event,
			 struct frame *frame)
{
	user_frame_name(stacks->names, event, false, frame);
}
