/*
 * How a kernel leaves the descriptor of a string that it could not read has changed, and stable
 * kernels took parts of that change (see event/annotation.h). So ftctl probes a function of its
 * own, which is quicker to arm than a kprobe, with reads that must fail, and looks at the lengths:
 *
 *   argument                      what fails      6.1.y   5.10.y   older
 *   way=+0(+0(\0)):string         the pointer     not 0   0        0
 *   first=+0(\0):string[1]        the pointer     not 0   0        0
 *   last=+0(%di):string[1]        only the text   0       not 0    0
 *
 * One more argument reads a constant of ftctl's by its place in the file: see probe/file_offsets.c.
 *
 * A task's user registers are at the top of its kernel stack, but KASAN makes that larger, and FRED
 * pads it. So ftctl passes a mark to getpid(), and a kprobe there reads each place where the
 * register could be. Without the kernel's types, the start of that stack is found first: it is the
 * word of the task that lies just below the stack pointer.
 *
 * Some kernels for riscv64 count the hits of a kprobe, and record none. So one is tried there.
 */
#include "ftctl/tracefs/self_test.h"

#include <sys/syscall.h>
#include <unistd.h>

#include "ftctl/base/interrupt.h"
#include "ftctl/base/number.h"
#include "ftctl/base/text.h"
#include "ftctl/symbols/arch.h"
#include "ftctl/symbols/process.h"
#include "ftctl/tracefs/ownership.h"
#include "ftctl/tracefs/rings.h"
#include "ftctl/types/abi.h"

/* Every record starts with a type, flags and a count, and then the pid. */
#define COMMON_PID_OFFSET 4
/* A uprobe's arguments follow those and its address. A descriptor's second half is the length. */
#define ARGUMENT_OFFSET(argument) (EVENT_HEADER_SIZE + arch_host()->word_size + 4UL * (argument))
#define LENGTH_OFFSET(argument) (ARGUMENT_OFFSET(argument) + 2)

#define RETRY_NS (200 * NS_PER_MS)
#define GUARDS_EVENT "self_test"
#define REGISTERS_EVENT "registers_test"
#define STACK_EVENT "stack_test"
#define KPROBE_EVENT "kprobe_test"
#define TASK_FUNCTION "__task_pid_nr_ns" /* getpid() passes it the task */
#define REGISTER_MARK ((unsigned long)0x7f1ec7a55a7ce1f7)
/* Three sizes of the stack, each with padding and without. */
#define REGISTER_PLACES 6
#define TASK_BYTES 2048
#define ARRAY_LENGTH 64

/* The kernel would corrupt Thumb code. */
#ifdef __arm__
#define PROBED __attribute__((target("arm")))
#else
#define PROBED
#endif

enum argument {
	ARGUMENT_WAY,
	ARGUMENT_FIRST,
	ARGUMENT_LAST,
	ARGUMENT_CONSTANT,
};

/* The oldest record of an instance, copied into the arena. */
static struct error *record_take(const struct tracefs *tracefs, struct arena *arena,
				 const char *instance, size_t least_size, const char **data)
{
	struct rings rings = { 0 };
	struct record record;
	struct merge *merge;
	struct error *error;
	int_list cpus;

	TRY(rings_choose(tracefs, arena, &(int_list){ 0 }, &cpus));
	error = rings_open(tracefs, arena, &(string_list){ &instance, 1 }, cpus, &rings);
	if (!error) {
		merge = merge_new(arena, &rings.source, cpus.count, rings.page_size);
		merge_refill(merge);
		if (merge_next(merge, UINT64_MAX, &record) && record.size >= least_size)
			*data = arena_copy(arena, record.data, record.size);
		else
			error = error_new("the kernel did not record ftctl's own event");
	}
	rings_close(&rings);
	return error;
}

static struct error *marker_pid_read(const struct tracefs *tracefs, struct arena *arena,
				     const char *instance, pid_t *pid)
{
	const char *data = "";

	TRY(tracefs_write(tracefs, instance_path(arena, instance, "trace_options"), "markers"));
	TRY(tracefs_write(tracefs, instance_path(arena, instance, "trace_marker"), "ftctl"));
	TRY(record_take(tracefs, arena, instance, EVENT_HEADER_SIZE, &data));
	memcpy(pid, data + COMMON_PID_OFFSET, sizeof(*pid));
	return NULL;
}

/* Inside a pid namespace, only an event can tell a process the pid by which tracefs knows it. */
struct error *own_pid_find(const struct tracefs *tracefs, const char *instance, pid_t *pid)
{
	auto_arena struct arena *arena = arena_new();
	const char *folder = instance_path(arena, instance, NULL);
	struct error *error;

	TRY(tracefs_mkdir(tracefs, folder));
	error = marker_pid_read(tracefs, arena, instance, pid);
	return error_join(error, tracefs_rmdir(tracefs, folder));
}

static const uint32_t constant = 0x7f1ec7a5;

PROBED static void probed_function(const void *argument)
{
}

/* A call through this cannot be left out, nor go to a copy. */
static void (*const volatile probed)(const void *argument) = probed_function;

static struct error *definition_make(struct arena *arena, struct event_name event,
				     const char **line)
{
	uint64_t address = (uintptr_t)probed;
	const struct mapping *code;
	mapping_list mappings;

	TRY(process_mappings(arena, getpid(), &mappings));
	code = vector_find(mapping, &mappings, mapping->start <= address && address < mapping->end);
	if (!code)
		return error_new("ftctl's own code is in no file");
	*line = arena_printf(arena,
			     "p:%s/%s /proc/self/exe:%#" PRIx64 " way=+0(+0(\\0)):string "
			     "first=+0(\\0):string[1] last=+0(%s):string[1] constant=@+%" PRId64
			     ":x32 comm=$comm:string",
			     event.system, event.name, address - code->start + code->offset,
			     arch_host()->arguments.names[0],
			     (int64_t)((uintptr_t)&constant - code->start + code->offset));
	return NULL;
}

/* Records the one event that `fire` causes. */
static struct error *event_try(const struct self_test *test, struct arena *arena, const char *name,
			       void (*fire)(void), size_t least_size, const char **data)
{
	struct event_name event = { test->capture, name };
	const char *enable =
		instance_path(arena, test->capture, event_path(arena, event, "enable"));
	struct error *error;

	TRY(tracefs_write(test->tracefs, enable, "1"));
	fire();
	error = record_take(test->tracefs, arena, test->capture, least_size, data);
	return error_join(error, tracefs_write(test->tracefs, enable, "0"));
}

static void probed_call(void)
{
	const char *no_text = NULL;

	probed(&no_text);
}

static struct error *lengths_judge(struct self_test *test, struct arena *arena)
{
	const char *data = "";

	TRY(event_try(test, arena, GUARDS_EVENT, probed_call,
		      ARGUMENT_OFFSET(ARGUMENT_CONSTANT) + 4, &data));
	test->passed[FEATURE_FILE_OFFSETS] =
		bytes_number(data + ARGUMENT_OFFSET(ARGUMENT_CONSTANT), 4) == constant;
	test->passed[FEATURE_GUARDS] = bytes_number(data + LENGTH_OFFSET(ARGUMENT_WAY), 2) != 0;
	test->passed[FEATURE_ARRAY_GUARDS] =
		test->passed[FEATURE_GUARDS] ||
		(!bytes_number(data + LENGTH_OFFSET(ARGUMENT_FIRST), 2) &&
		 bytes_number(data + LENGTH_OFFSET(ARGUMENT_LAST), 2));
	return NULL;
}

/* A capture that has run has removed the instance. Only after that is the probe quick to remove. */
static struct error *remains_try(const struct self_test *test)
{
	auto_arena struct arena *arena = arena_new();
	const char *folder = instance_path(arena, test->capture, NULL);

	if (tracefs_has(test->tracefs, folder))
		TRY(tracefs_rmdir(test->tracefs, folder));
	vector_each(name, &test->events)
		TRY(error_unless(ENOENT, tracefs_write(test->tracefs, "dynamic_events",
						       arena_printf(arena, "-:%s/%s", test->capture,
								    *name))));
	return NULL;
}

/* A failure may pass, as when somebody lists the instance's files. */
static void remains_remove(void *pointer)
{
	const struct self_test *test = pointer;
	auto_error struct error *error = NULL;

	if (!error_drop(remains_try(test)))
		return;
	clock_sleep_ns(RETRY_NS);
	error = remains_try(test);
	if (error)
		report_note(test->reporter,
			    "`ftctl clean` removes what the self-test left behind: %s",
			    error->message);
}

/* Makes the instance, unless an earlier test has, and sees to the removal of the event. */
static struct error *event_define(struct self_test *test, const char *event, const char *line)
{
	if (!test->events.count) {
		TRY(tracefs_mkdir(test->tracefs, instance_path(test->arena, test->capture, NULL)));
		arena_defer(test->arena, remains_remove, test);
	}
	vector_push(test->arena, &test->events, event);
	return tracefs_write(test->tracefs, "dynamic_events", line);
}

static struct error *guards_test(struct self_test *test, struct arena *arena)
{
	const char *line = "";

	TRY(definition_make(arena, (struct event_name){ test->capture, GUARDS_EVENT }, &line));
	TRY(event_define(test, GUARDS_EVENT, line));
	return lengths_judge(test, arena);
}

static struct error *kprobe_define(struct self_test *test, struct arena *arena, const char *event,
				   const char *arguments)
{
	return event_define(test, event,
			    arena_printf(arena, "p:%s/%s " TASK_FUNCTION "%s", test->capture, event,
					 arguments));
}

static void marked_call(void)
{
	syscall(SYS_getpid, 0L, REGISTER_MARK);
}

/* 6.12 for riscv64 also refuses the first instruction of any function that ftrace can patch. */
static struct error *kprobe_test(struct self_test *test, struct arena *arena)
{
	const char *data = "";
	struct error *error = kprobe_define(test, arena, KPROBE_EVENT, "");

	error = error ?: event_try(test, arena, KPROBE_EVENT, marked_call, 0, &data);
	test->passed[FEATURE_KPROBE_RECORDS] = !error || (error->code && error->code != EINVAL);
	error_free(error);
	return NULL;
}

/* Outside a capture, it has an instance of its own for a moment. */
static struct error *test_run(struct self_test *test,
			      struct error *(*run)(struct self_test *test, struct arena *arena))
{
	struct self_test alone = *test;
	auto_arena struct arena *arena = arena_new();
	struct error *error;

	if (test->capture)
		return run(test, arena);
	alone.arena = arena;
	alone.capture = arena_printf(arena, PLAN_GROUP "_%s", plan_id_new(arena));
	TRY(capture_claim(test->tracefs, arena, alone.capture));
	error = run(&alone, arena);
	memcpy(test->passed, alone.passed, sizeof(test->passed));
	return error;
}

static const char *task_fetch(struct arena *arena)
{
	return abi_kernel_argument(arena, arch_host(), 1).fetch.text;
}

static struct error *stack_member_find(struct self_test *test, uint64_t *member)
{
	auto_arena struct arena *arena = arena_new();
	size_t word = arch_host()->word_size, size = arch_host()->unwinding->kernel_stack_size;
	const char *arguments = " sp=$stack", *data = "";
	uint64_t start;

	for (size_t at = 0; at < TASK_BYTES; at += ARRAY_LENGTH * word)
		arguments = arena_printf(arena, "%s w%zu=+%zu(%s):x%zu[%d]", arguments, at, at,
					 task_fetch(arena), word * 8, ARRAY_LENGTH);
	TRY(kprobe_define(test, arena, STACK_EVENT, arguments));
	TRY(event_try(test, arena, STACK_EVENT, marked_call, ARGUMENT_OFFSET(0) + word + TASK_BYTES,
		      &data));
	data += ARGUMENT_OFFSET(0);
	start = bytes_number(data, word) / size * size;
	for (*member = 0; *member < TASK_BYTES; *member += word)
		if (bytes_number(data + word + *member, word) == start)
			return NULL;
	return error_new("the task does not lead to its stack");
}

static uint64_t register_place(size_t index, uint64_t size)
{
	const struct arch_unwinding *arch = arch_host()->unwinding;

	return ((uint64_t)arch->kernel_stack_size << index / 2) -
	       index % 2 * arch->kernel_stack_padding - size;
}

static struct error *registers_test(struct self_test *test, uint64_t *stack_member, uint64_t size,
				    uint64_t *offset)
{
	auto_arena struct arena *arena = arena_new();
	struct event_name event = { test->capture, REGISTERS_EVENT };
	const char *arguments = "", *data = "";
	size_t word = arch_host()->word_size;
	string_list tests = { 0 };

	if (*stack_member == MEMBER_UNKNOWN)
		TRY(stack_member_find(test, stack_member));
	for (size_t i = 0; i < REGISTER_PLACES; i++) {
		arguments = arena_printf(arena, "%s r%zu=+%" PRIu64 "(+%" PRIu64 "(%s)):x%zu",
					 arguments, i,
					 register_place(i, size) + arch_host()->syscall_offsets[1],
					 *stack_member, task_fetch(arena), word * 8);
		strings_printf(arena, &tests, "r%zu == %lu", i, REGISTER_MARK);
	}
	TRY(kprobe_define(test, arena, REGISTERS_EVENT, arguments));
	TRY(tracefs_write(test->tracefs,
			  instance_path(arena, test->capture, event_path(arena, event, "filter")),
			  text_join(arena, &tests, " || ")));
	TRY(event_try(test, arena, REGISTERS_EVENT, marked_call,
		      ARGUMENT_OFFSET(0) + REGISTER_PLACES * word, &data));
	for (size_t i = 0; i < REGISTER_PLACES && !*offset; i++)
		if (bytes_number(data + ARGUMENT_OFFSET(0) + i * word, word) == REGISTER_MARK)
			*offset = register_place(i, size);
	return NULL;
}

static uint64_t registers_find(struct feature_tester *tester, uint64_t *stack_member, uint64_t size)
{
	struct self_test *test = container_of(tester, struct self_test, tester);
	uint64_t offset = 0;
	auto_error struct error *error = NULL;

	assert(test->capture);
	error = registers_test(test, stack_member, size, &offset);
	if (error)
		report_note(test->reporter, "the self-test did not find a task's registers: %s",
			    error->message);
	return offset;
}

static bool test_passes(struct feature_tester *tester, enum feature feature)
{
	struct self_test *test = container_of(tester, struct self_test, tester);
	auto_error struct error *error = NULL;

	/* If this one cannot run, no capture can, and that says why. */
	if (feature == FEATURE_KPROBE_RECORDS)
		return error_drop(test_run(test, kprobe_test)) || test->passed[feature];
	if (!test->has_run)
		error = test_run(test, guards_test);
	if (error)
		report_note(
			test->reporter,
			"the self-test of failed reads could not run, so the worst is assumed: %s",
			error->message);
	test->has_run = true;
	return test->passed[feature];
}

struct self_test *self_test_new(struct arena *arena, const struct tracefs *tracefs,
				struct reporter *reporter)
{
	return arena_init(arena, struct self_test, { test_passes, registers_find }, tracefs, arena,
			  reporter);
}
