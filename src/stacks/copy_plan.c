#include "copy_plan.h"

#include "ftctl/base/text.h"

#define ARRAY_BYTES 512
#define GUARD_LENGTH_MAX 63
/* A short one, for where the fetch is long. It only has to make most words no address. */
#define SHORT_DISPLACEMENT "-9"

struct error *copier_registers_find(struct copier *copier)
{
	struct probe_context *context = copier->context;
	const struct arch_unwinding *arch = arch_host()->unwinding;
	uint64_t size = (uint64_t)arch->saved_words * arch_host()->word_size;
	const struct type *registers;
	struct member stack;

	copier->stack_member = MEMBER_UNKNOWN;
	if (context_kernel_types(context) || !arch->saves_only_those_words) {
		TRY(context_kernel_type_parse(context, "struct task_struct", &copier->task));
		TRY(context_kernel_type_parse(context, "struct pt_regs", &registers));
		TRY(type_member_find(context->arena, copier->task, "stack", &stack));
		copier->stack_member = stack.bit_offset / 8;
		size = registers->size;
	}
	copier->registers_offset =
		features_registers_offset(context->features, &copier->stack_member, size);
	return copier->registers_offset
		       ? NULL
		       : error_new("a task's registers are not where ftctl looks for them");
}

struct fetch task_registers(const struct copier *copier, struct fetch task)
{
	struct arena *arena = copier->plan->arena;

	return fetch_memory(arena, fetch_memory(arena, task, (int64_t)copier->stack_member, false),
			    (int64_t)copier->registers_offset, false);
}

struct fetch saved_stack_pointer(struct arena *arena, struct fetch first_word)
{
	const struct arch_unwinding *arch = arch_host()->unwinding;

	return fetch_moved(arena, first_word,
			   (int64_t)arch_host()->word_size *
				   arch->saved_registers[arch->stack_pointer]);
}

/* An array cannot be told that it is in user memory, but the kernel sees that by its address. */
const char *piece_arguments(struct arena *arena, struct fetch base, size_t offset)
{
	const char *text = arena_printf(arena, " " PIECE_BASE "=%s:%s " PIECE_OFFSET "=\\%zu:u32",
					base.text, word_type('x'), offset);

	for (size_t done = 0; done < PIECE_SIZE; done += ARRAY_BYTES)
		text = arena_printf(arena, "%s %s=%s:x64[%d]", text,
				    done ? arena_printf(arena, ANNOTATION_MORE "%zu", done)
					 : PIECE_WORDS,
				    fetch_memory(arena, base, (int64_t)(offset + done), false).text,
				    ARRAY_BYTES / 8);
	return text;
}

const char *registers_argument(struct arena *arena, struct fetch first_word)
{
	return arena_printf(arena, " " REGISTERS_WORDS "=%s:%s[%u]", first_word.text,
			    word_type('x'), arch_host()->unwinding->saved_words);
}

/* A word that lies across two of the stack's is hardly ever an address: see event/annotation.h. */
const char *page_arguments(const struct copier *copier, struct fetch stack_pointer, size_t page)
{
	struct features *features = copier->context->features;
	struct arena *arena = copier->plan->arena;
	int64_t half = arch_host()->word_size / 2;
	const char *word =
		fetch_memory(arena, stack_pointer,
			     page ? (int64_t)(page * STACK_PAGE_SIZE) - half : half, false)
			.text;
	const char *guard = arena_printf(arena, GUARD_DISPLACEMENT "(%s):ustring", word),
		   *prefix = ANNOTATION_GUARD;

	if (strlen(guard) > GUARD_LENGTH_MAX)
		guard = arena_printf(arena, SHORT_DISPLACEMENT "(%s):ustring", word);
	if (feature_is_absent(features, FEATURE_GUARDS)) {
		if (feature_is_absent(features, FEATURE_ARRAY_GUARDS))
			return "";
		guard = arena_printf(arena, "%s:ustring[1]", word);
		prefix = ANNOTATION_ARRAY_GUARD;
	}
	return arena_printf(arena, " " REGISTERS_PAGE "%zu=\\0:u8 %s" REGISTERS_PAGE "%zu=%s", page,
			    prefix, page, guard);
}

struct arming copy_instance_add(struct plan *plan)
{
	plan->copy_instance = plan_service_add(plan, "copies");
	return (struct arming){ plan->copy_instance, PHASE_ARM };
}

void service_define(const struct copier *copier, const char *head, struct event_name event,
		    const char *site, const char *arguments)
{
	struct step *step =
		site_plan(copier->plan, &(struct site){ site, site }, head, event, arguments);

	step->subject = "define a probe that copies stacks";
	step->is_service = true;
}

void service_event_add(const struct copier *copier, struct event_name event, const char *title)
{
	struct arena *arena = copier->plan->arena;

	vector_push(arena, &copier->plan->events,
		    (struct planned_event){ event,
					    arena_init(arena, struct event_view, title, title,
						       .is_internal = true,
						       .instance = copier->plan->copy_instance) });
}

struct error *copies_plan(struct stacks *stacks, struct probe_context *context, struct plan *plan,
			  const char *instance)
{
	struct copier copier = { context, plan, instance, stacks->copy_bytes };
	bool has_relays = arch_host()->unwinding->thread_pointer &&
			  !features_lack_chain(context->features) &&
			  !feature_is_absent(context->features, FEATURE_GUARDS) &&
			  context_kernel_types(context);

	if (!copier.bytes)
		copier.bytes = has_relays ? STACK_COPY_DEFAULT : STACK_COPY_PLAIN_DEFAULT;
	copier.bytes = roundup(copier.bytes, STACK_PAGE_SIZE);
	TRY(has_relays ? copy_by_relays(&copier) : copy_by_kprobes(&copier));
	if (context->verbose)
		context_note(context, "copying up to %zu KB of each user stack, by %s",
			     copier.bytes >> 10, has_relays ? "triggers and eprobes" : "kprobes");
	return NULL;
}
