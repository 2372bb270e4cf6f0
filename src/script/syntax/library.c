#include "library.h"

#include "parser.h"

/* A name with __builtin_ in front is safe from a script's own macros. */
static const char library[] =
	"macro is_err(value) { (bool)((uint64)value >= (uint64)-4095) }\n"
	"macro container_of(pointer, whole, member) {\n"
	"	(whole *)((uint64)pointer - offsetof(whole, member))\n"
	"}\n"
	"macro find(@map, key, $value) {\n"
	"	let $key = key;\n"
	"	if (__builtin_has_key(@map, $key)) { $value = @map[$key]; true } else { false }\n"
	"}\n"
	"macro ppid(task) { (uint32)task.real_parent.tgid }\n"
	"macro pcomm(task) { task.real_parent.comm }\n"
	"macro leader_tid(task) { (uint32)task.group_leader.pid }\n"
	"macro leader_comm(task) { task.group_leader.comm }\n"
	"macro percpu_kaddr(name) { __builtin_percpu_kaddr(name, __builtin_cpu) }\n"
	"macro percpu_kaddr(name, number) {\n"
	"	((uint64 *)__builtin_kaddr(\"__per_cpu_offset\"))[number] + __builtin_kaddr(name)\n"
	"}\n"
	"macro dw_ustack() { __builtin_ustack }\n"
	"macro dw_ustack(first) { __builtin_ustack(first) }\n"
	"macro dw_ustack(style, depth) { __builtin_ustack(style, depth) }\n"
	"macro static_assert(condition, message) {\n"
	"	if comptime (!condition) { __builtin_fail(\"%s\", message); }\n"
	"}\n"
	"macro assert_str(value) {\n"
	"	__builtin_static_assert(__builtin_is_str(value), \"a string is needed here\");\n"
	"}\n";

struct error *library_parse(struct program *program)
{
	struct script_source *source =
		arena_init(program->arena, struct script_source, "the library", library,
			   .next = program->source.next);

	program->source.next = source;
	return items_parse(program, source, &program->library_macros);
}
