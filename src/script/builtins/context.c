/* The task, the place and the time of an event. */
#include <pwd.h>
#include <sched.h>
#include <time.h>
#include <unistd.h>

#include "builtins.h"
#include "ftctl/base/cgroup.h"
#include "ftctl/base/file.h"
#include "ftctl/probe/stand_in.h"
#include "ftctl/request/task.h"
#include "ftctl/request/tick.h"
#include "ftctl/symbols/process.h"
#include "script/syntax/lexer.h"

#define OPERATIONS_PER_FOLDER 1000

/* pid(init) and pid(curr_ns). tracefs has only the ids of the first namespace. */
static struct error *namespace_check(struct checker *checker, struct node *node)
{
	const struct node *choice = child_find(node, 0);

	node->children.count = 0;
	if (!choice)
		return NULL;
	if (choice->kind != NODE_NAME || !word_is_among(choice->text, "init curr_ns"))
		return check_error(checker, choice, "the namespace is init or curr_ns");
	if (text_equal(choice->text, "curr_ns") && !process_ids_are_global())
		return check_error(checker, choice, "tracefs has only the ids of the host");
	return NULL;
}

static unsigned int id_bits(const struct checker *checker)
{
	return checks_new(checker) ? 32 : 64;
}

static struct error *tid_check(struct checker *checker, struct node *node)
{
	TRY(namespace_check(checker, node));
	if (hook_is_timer(checker->hook))
		node_set_number(node, (uint64_t)getpid(), false);
	else
		node_set_cell(checker, node,
			      (struct cell){ CELL_TID, .load.size = 4, .is_signed = true },
			      type_of_integer(64, false));
	node->type.bits = id_bits(checker);
	return NULL;
}

static struct error *cpu_check(struct checker *checker, struct node *node)
{
	if (!hook_is_timer(checker->hook))
		node_set_cell(checker, node,
			      (struct cell){ CELL_CPU, .load.size = 4, .is_signed = true },
			      type_of_integer(64, false));
	return NULL;
}

static struct datum cpu_run(struct machine *machine, const struct node *node)
{
	return datum_number((uint64_t)(machine->event ? machine->event->cpu : sched_getcpu()));
}

static struct error *comm_check(struct checker *checker, struct node *node)
{
	if (node->children.count)
		return check_error(
			checker, node,
			"comm() of another task cannot be run: tracefs cannot look a task up");
	if (hook_is_timer(checker->hook))
		node_set_string(node, "ftctl");
	else
		node_set_cell(checker, node, (struct cell){ CELL_COMM, .load.form = LOAD_TEXT },
			      type_of_string(0));
	if (node->kind == NODE_CELL || checks_new(checker))
		node->type.size = COMM_LENGTH_MAX + 1;
	return NULL;
}

static struct error *task_check(struct checker *checker, struct node *node)
{
	struct hook *hook = checker->hook;
	const struct type *task;
	struct member tid = { 0 };
	struct error *error = c_type_find(checker->program->types, "struct task_struct", &task);

	error = error ?: type_member_find(checker->arena, task, "pid", &tid);
	TRY(node_blame(checker, node,
		       error_prefix(error, "%s is read from the kernel's task", node->text)));
	node_set_cell(checker, node,
		      (struct cell){ CELL_TASK, .load = { LOAD_NUMBER, arch_host()->word_size,
							  .is_sure = true } },
		      (struct value_type){ KIND_POINTER, .bits = 64, .c = task });
	hook->task_tid =
		hook_cell(checker->arena, hook,
			  (struct cell){ CELL_LOAD, .load = { LOAD_NUMBER, 4, .is_sure = true },
					 .parent = *node->cells.items,
					 .offset = (int64_t)tid.bit_offset / 8 });
	return NULL;
}

/* The builtin's detail is the way from the task. No pointer on it is ever bad. */
static struct error *task_path_check(struct checker *checker, struct node *node)
{
	string_list members = text_split(checker->arena, node->builtin->detail, " ");

	TRY(task_check(checker, node));
	vector_each(name, &members) {
		node_wrap(checker, node, NODE_MEMBER);
		node->text = *name;
		TRY(member_check(checker, node));
		node->load.is_sure = true;
	}
	TRY(object_read(checker, node));
	node->load.is_sure = true;
	node->type.is_signed = false;
	node->type.bits = 64;
	return NULL;
}

static struct error *id_check(struct checker *checker, struct node *node)
{
	if (!hook_is_timer(checker->hook))
		return task_path_check(checker, node);
	if (text_equal(node->text, "pid"))
		node_set_number(node, (uint64_t)getpid(), false);
	else
		node_set_number(node, text_equal(node->text, "uid") ? getuid() : getgid(), false);
	return NULL;
}

/* The companion of a system call's exit misses the calls that are under way, and those of new
 * tasks. */
static bool task_is_always_read(struct script *script, const struct hook *hook)
{
	struct probe_context *context = script->context;

	if (target_syscall(hook->target, "sys_exit_") &&
	    feature_is_absent(context->features, FEATURE_EPROBES))
		return false;
	/* To find out can take a search of kallsyms. */
	if (!script->reads_task && !script->threads)
		script->reads_task = task_is_readable(context);
	return script->reads_task;
}

/* Where the task cannot be read, the reader keeps a table of threads. /proc starts it off. */
static struct error *pid_check(struct checker *checker, struct node *node)
{
	struct script *script = checker->script;

	TRY(namespace_check(checker, node));
	if (hook_is_timer(checker->hook) || !process_ids_are_global() ||
	    task_is_always_read(script, checker->hook))
		TRY(id_check(checker, node));
	else if (!script->threads)
		script->threads = arena_init(checker->arena, struct thread_table, checker->arena);
	node->type.bits = id_bits(checker);
	return NULL;
}

static struct datum pid_run(struct machine *machine, const struct node *node)
{
	int tid = machine->event->tid;

	return datum_number(tid ? (uint64_t)thread_table_process(machine->script->threads, tid)
				: 0);
}

static struct datum numaid_run(struct machine *machine, const struct node *node)
{
	struct script *script = machine->script;
	struct arena *arena = script->program.arena;
	uint64_t cpu = cpu_run(machine, node).number, *id = map_get_number(&script->numa_ids, cpu);
	string_list names;

	if (id)
		return datum_number(*id);
	map_put_number(arena, &script->numa_ids, cpu, id = arena_make(arena, uint64_t));
	names = file_names(arena, arena_printf(arena, "/sys/devices/system/cpu/cpu%" PRIu64, cpu));
	vector_each(name, &names)
		if (text_after(*name, "node"))
			*id = number_after(*name, "node");
	return datum_number(*id);
}

static struct datum username_run(struct machine *machine, const struct node *node)
{
	const struct passwd *user = getpwuid((uid_t)number_run(machine, node, 0));

	return text_keep(machine, user ? user->pw_name : "");
}

static struct error *username_check(struct checker *checker, struct node *node)
{
	struct node *uid = node_new(checker->program, NODE_NAME, node->at, .text = "uid");

	node_adopt(checker->program, node, uid);
	return node_check(checker, uid);
}

/* The node's number is the clock, if that is not the one of the events. */
static struct error *nsecs_check(struct checker *checker, struct node *node)
{
	const struct node *clock = child_find(node, 0);

	if (clock &&
	    (clock->kind != NODE_NAME || !word_is_among(clock->text, "monotonic boot tai sw_tai")))
		return check_error(checker, clock, "the clock is monotonic, boot, tai or sw_tai");
	if (clock && strstr(clock->text, "tai"))
		node->number = CLOCK_TAI;
	node->children.count = 0;
	return NULL;
}

/* The two differ by whole seconds. */
uint64_t tai_lead_ns(void)
{
	struct timespec wall, tai;

	clock_gettime(CLOCK_REALTIME, &wall);
	clock_gettime(CLOCK_TAI, &tai);
	return (uint64_t)(tai.tv_sec - wall.tv_sec - (tai.tv_nsec < wall.tv_nsec)) * NS_PER_SECOND;
}

static struct datum nsecs_run(struct machine *machine, const struct node *node)
{
	if (node->number == CLOCK_TAI)
		return datum_number(machine->ts + (uint64_t)machine->wall_offset_ns +
				    tai_lead_ns());
	return datum_number(machine->ts);
}

static struct datum elapsed_run(struct machine *machine, const struct node *node)
{
	return datum_number(machine->ts - MIN(machine->start_ts, machine->ts));
}

static struct datum rand_run(struct machine *machine, const struct node *node)
{
	return datum_number(arc4random());
}

static struct error *cpid_check(struct checker *checker, struct node *node)
{
	if (!checker->script->request->child && checks_new(checker))
		context_note(checker->script->context, "cpid is 0, as there is no command");
	else if (!checker->script->request->child)
		return check_error(checker, node, "cpid needs a command: give one with -c");
	if (checker->script->request->child_is_shell)
		context_note(
			checker->script->context,
			"the command needs a shell, so cpid is that shell, and not what it starts");
	node_set_number(node, (uint64_t)checker->script->request->child, false);
	return NULL;
}

static struct error *has_cpid_check(struct checker *checker, struct node *node)
{
	node_set_boolean(node, checker->script->request->child);
	return NULL;
}

/* A path is kept once it is found, as the cgroup may be gone when it is next asked for. */
static struct datum cgroup_path_run(struct machine *machine, const struct node *node)
{
	struct script *script = machine->script;
	struct arena *arena = script->program.arena;
	uint64_t id = number_run(machine, node, 0);

	if (child_find(node, 1) && !text_matches(child_of(node, 1)->text, "unified"))
		return text_keep(machine, "");
	if (!map_get_number(&script->cgroup_paths, id)) {
		auto_arena struct arena *scratch = arena_new();
		cgroup_list cgroups = cgroups_list(scratch);

		vector_each(cgroup, &cgroups)
			if (!map_get_number(&script->cgroup_paths, cgroup->id))
				map_put_number(arena, &script->cgroup_paths, cgroup->id,
					       arena_printf(arena, "unified:%s", cgroup->path));
		machine->operations += OPERATIONS_PER_FOLDER * cgroups.count;
	}
	return text_keep(machine, map_get_number(&script->cgroup_paths, id) ?: "");
}

static struct error *ncpus_check(struct checker *checker, struct node *node)
{
	node_set_number(node, (uint64_t)sysconf(_SC_NPROCESSORS_CONF), false);
	return NULL;
}

static struct error *truth_check(struct checker *checker, struct node *node)
{
	node_set_boolean(node, text_equal(node->text, "true"));
	node->type.bits = checks_new(checker) ? 8 : 64;
	return NULL;
}

static struct error *probe_check(struct checker *checker, struct node *node)
{
	node_set_string(node, checker->action->name);
	return NULL;
}

static struct error *probetype_check(struct checker *checker, struct node *node)
{
	const char *name = checker->action->name;

	if (checker->action->provider <= PROVIDER_SIGNAL)
		name = "special";
	else if (checker->action->provider == PROVIDER_FENTRY)
		name = checker->hook->target->is_return ? "fexit" : "fentry";
	node_set_string(node, arena_strndup(checker->arena, name, strcspn(name, ":")));
	return NULL;
}

/* As in bpftrace, BEGIN and END run in user space. A tick in there has no frames in the kernel. */
static struct error *usermode_check(struct checker *checker, struct node *node)
{
	enum provider provider = checker->action->provider;

	if (provider == PROVIDER_PROFILE)
		checker->hook->wants_kstack = true;
	else
		node_set_number(node, provider <= PROVIDER_SIGNAL || provider >= PROVIDER_UPROBE,
				false);
	return NULL;
}

static struct datum usermode_run(struct machine *machine, const struct node *node)
{
	struct stack stack = stack_interrupted(machine->event->kstack);

	return datum_number(!stack.count && !stack.is_cut);
}

static struct error *func_check(struct checker *checker, struct node *node)
{
	const struct target *target = checker->hook->target;

	if (checker->action->provider <= PROVIDER_TRACEPOINT ||
	    checker->action->provider == PROVIDER_USDT)
		return error_hint(
			check_error(checker, node, "%s is in no function", checker->action->name),
			"its own name is in `probe`");
	node_set_string(node, target->kind->is_user ? target->title : target->sites.items->title);
	return NULL;
}

const struct builtin context_builtins[] = {
	{ "tid", "?_", KIND_INTEGER, tid_check },
	{ "pid", "?_", KIND_INTEGER, pid_check, pid_run, .detail = "tgid" },
	{ "uid", NULL, KIND_INTEGER, id_check, .detail = "cred uid val" },
	{ "gid", NULL, KIND_INTEGER, id_check, .detail = "cred gid val" },
	{ "ppid", NULL, KIND_INTEGER, task_path_check, .detail = "real_parent tgid" },
	{ "pcomm", NULL, KIND_STRING, task_path_check, .detail = "real_parent comm" },
	{ "leader_tid", NULL, KIND_INTEGER, task_path_check, .detail = "group_leader pid" },
	{ "leader_comm", NULL, KIND_STRING, task_path_check, .detail = "group_leader comm" },
	{ "cgroup", NULL, KIND_INTEGER, task_path_check, .detail = "cgroups dfl_cgrp kn id" },
	{ "curtask", NULL, KIND_POINTER, task_check },
	{ "comm", "?_", KIND_STRING, comm_check },
	{ "username", NULL, KIND_STRING, username_check, username_run },
	{ "cpu", NULL, KIND_INTEGER, cpu_check, cpu_run },
	{ "numaid", NULL, KIND_INTEGER, NULL, numaid_run },
	{ "ncpus", NULL, KIND_INTEGER, ncpus_check },
	{ "nsecs", "?_", KIND_INTEGER, nsecs_check, nsecs_run },
	{ "elapsed", NULL, KIND_INTEGER, NULL, elapsed_run },
	{ "rand", NULL, KIND_INTEGER, NULL, rand_run },
	{ "cpid", NULL, KIND_INTEGER, cpid_check },
	{ "true", NULL, KIND_INTEGER, truth_check },
	{ "false", NULL, KIND_INTEGER, truth_check },
	{ "probe", NULL, KIND_STRING, probe_check },
	{ "func", NULL, KIND_STRING, func_check },
	{ "probetype", NULL, KIND_STRING, probetype_check },
	{ "usermode", NULL, KIND_INTEGER, usermode_check, usermode_run },
	{ "has_cpid", NULL, KIND_INTEGER, has_cpid_check },
	{ "cgroup_path", "i?S", KIND_STRING, NULL, cgroup_path_run },
	{ 0 },
};
