/* The task, the place and the time of an event. */
#include <inttypes.h>
#include <pwd.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "builtins.h"
#include "ftctl/base/file.h"
#include "ftctl/base/text.h"
#include "script/model/value_type.h"

static bool in_timer(const struct checker *checker)
{
	return hook_is_timer(checker->hook);
}

static struct error *tid_check(struct checker *checker, struct node *node)
{
	if (in_timer(checker))
		number_become(node, (uint64_t)getpid(), false);
	else
		cell_become(checker, node,
			    (struct cell){ CELL_TID, .load.size = 4, .is_signed = true },
			    type_of_integer(64, false));
	return NULL;
}

static struct error *cpu_check(struct checker *checker, struct node *node)
{
	if (!in_timer(checker))
		cell_become(checker, node,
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
	if (in_timer(checker))
		string_become(node, "ftctl");
	else
		cell_become(checker, node, (struct cell){ CELL_COMM, .load.form = LOAD_TEXT },
			    (struct value_type){ KIND_STRING });
	return NULL;
}

static struct error *task_check(struct checker *checker, struct node *node)
{
	struct hook *hook = checker->hook;
	const struct type *task;
	struct member tid;
	struct error *error = c_type_find(checker->program->types, "struct task_struct", &task);

	error = error ?: type_member_find(checker->arena, task, "pid", &tid);
	if (error)
		return source_blame(
			&checker->program->source, node->at,
			error_prefix(error, "%s is read from the kernel's task", node->text));
	cell_become(checker, node,
		    (struct cell){ CELL_TASK, .load = { LOAD_NUMBER, 8, .is_sure = true } },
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
	if (!in_timer(checker))
		return task_path_check(checker, node);
	number_become(node,
		      *node->text == 'p'   ? (uint64_t)getpid()
		      : *node->text == 'u' ? getuid()
					   : getgid(),
		      false);
	return NULL;
}

static struct datum numaid_run(struct machine *machine, const struct node *node)
{
	struct script *script = machine->script;
	struct arena *arena = script->program.arena;
	uint64_t cpu = cpu_run(machine, node).number, *id = map_get_number(&script->numa_ids, cpu);
	string_list names = { 0 };

	if (!id) {
		map_put_number(arena, &script->numa_ids, cpu, id = arena_make(arena, uint64_t));
		error_drop(file_list(
			arena, arena_printf(arena, "/sys/devices/system/cpu/cpu%" PRIu64, cpu),
			&names));
	}
	vector_each(name, &names)
		if (text_after(*name, "node"))
			*id = number_after(*name, "node");
	return datum_number(*id);
}

static struct datum username_run(struct machine *machine, const struct node *node)
{
	const struct passwd *user = getpwuid((uid_t)argument_run(machine, node, 0).number);

	return text_keep(machine, user ? user->pw_name : "");
}

static struct error *username_check(struct checker *checker, struct node *node)
{
	struct node *uid = node_new(checker->program, NODE_NAME, node->at);

	uid->text = "uid";
	node_adopt(checker->program, node, uid);
	return node_check(checker, uid);
}

static struct error *nsecs_check(struct checker *checker, struct node *node)
{
	const struct node *clock = node->children.count ? child_of(node, 0) : NULL;

	if (clock && (clock->kind != NODE_NAME ||
		      (!text_equal(clock->text, "monotonic") && !text_equal(clock->text, "boot"))))
		return check_error(checker, clock, "the clock is monotonic or boot");
	node->children.count = 0;
	return NULL;
}

static struct datum nsecs_run(struct machine *machine, const struct node *node)
{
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
	if (!checker->script->request->child)
		return check_error(checker, node, "cpid needs a command: give one with -c");
	if (checker->script->request->child_is_shell && !checker->script->has_noted_shell)
		context_note(
			checker->script->context,
			"the command needs a shell, so cpid is that shell, and not what it starts");
	checker->script->has_noted_shell = true;
	number_become(node, (uint64_t)checker->script->request->child, false);
	return NULL;
}

static struct error *ncpus_check(struct checker *checker, struct node *node)
{
	number_become(node, (uint64_t)sysconf(_SC_NPROCESSORS_CONF), false);
	return NULL;
}

static struct error *truth_check(struct checker *checker, struct node *node)
{
	number_become(node, *node->text == 't', false);
	node->type.is_boolean = true;
	return NULL;
}

static struct error *probe_check(struct checker *checker, struct node *node)
{
	string_become(node, checker->action->name);
	return NULL;
}

static struct error *func_check(struct checker *checker, struct node *node)
{
	const struct target *target = checker->hook->target;

	if (checker->action->provider <= PROVIDER_TRACEPOINT ||
	    checker->action->provider == PROVIDER_USDT)
		return error_hint(
			check_error(checker, node, "%s is in no function", checker->action->name),
			"its own name is in `probe`");
	string_become(node,
		      target->kind == PROBE_KERNEL ? target->sites.items->title : target->title);
	return NULL;
}

static struct error *getopt_check(struct checker *checker, struct node *node)
{
	const char *wanted = arena_printf(checker->arena, "--%s", child_of(node, 0)->text),
		   *given = NULL;
	struct node fallback =
		node->children.count > 1
			? *child_of(node, 1)
			: (struct node){ NODE_NUMBER, .at = node->at,
					 .type = { KIND_INTEGER, .is_boolean = true, 64 } };
	int64_t number;

	if (fallback.kind != NODE_NUMBER && fallback.kind != NODE_STRING)
		return check_error(checker, &fallback, "getopt() needs a constant here");
	vector_each(option, &checker->script->options) {
		const char *rest = text_after(*option, wanted);

		given = !rest ? given : *rest == '=' ? rest + 1 : *rest ? given : "true";
	}
	map_put(checker->arena, &checker->script->known_options, wanted, wanted);
	*node = fallback;
	if (given && fallback.kind == NODE_STRING)
		string_become(node, given);
	else if (given && fallback.type.is_boolean &&
		 (text_equal(given, "true") || text_equal(given, "false")))
		node->number = *given == 't';
	else if (given && !number_parse_signed(given, &number))
		return check_error(checker, node, "%s is '%s', which is no number", wanted, given);
	else if (given)
		node->number = (uint64_t)number;
	return NULL;
}

const struct builtin context_builtins[] = {
	{ "tid", NULL, KIND_INTEGER, tid_check },
	{ "pid", NULL, KIND_INTEGER, id_check, .detail = "tgid" },
	{ "uid", NULL, KIND_INTEGER, id_check, .detail = "cred uid val" },
	{ "gid", NULL, KIND_INTEGER, id_check, .detail = "cred gid val" },
	{ "ppid", NULL, KIND_INTEGER, task_path_check, .detail = "real_parent tgid" },
	{ "pcomm", NULL, KIND_STRING, task_path_check, .detail = "real_parent comm" },
	{ "cgroup", NULL, KIND_INTEGER, task_path_check, .detail = "cgroups dfl_cgrp kn id" },
	{ "curtask", NULL, KIND_POINTER, task_check },
	{ "comm", NULL, KIND_STRING, comm_check },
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
	{ "getopt", "S?vS", KIND_INTEGER, getopt_check },
	{ 0 },
};
