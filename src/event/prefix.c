#include "ftctl/event/prefix.h"

#include "ftctl/base/text.h"

const struct prefix prefixes[] = {
	{ "t:", "tracepoint:", PROBE_EVENT, "a tracepoint" },
	{ "k:", "kprobe:", PROBE_KERNEL, "a kernel function" },
	{ "kr:", "kretprobe:", PROBE_KERNEL, "a kernel function's return", .is_return = true },
	{ "u:", "uprobe:", PROBE_USER, "a program's function" },
	{ "ur:", "uretprobe:", PROBE_USER, "the return of a program's function",
	  .is_return = true },
	{ "usdt:", "usdt:", PROBE_USDT, "a USDT probe" },
	{ "func:", "func:", PROBE_FUNCTION, "the function tracer" },
	{ "graph:", "graph:", PROBE_GRAPH, "a call graph" },
	{ "syscall:", "syscall:", PROBE_EVENT, "a system call", .stem = "syscalls:sys_enter_" },
	{ 0 },
};

const struct prefix *prefix_find(const char *text, const char **rest)
{
	for (const struct prefix *prefix = prefixes; prefix->full; prefix++) {
		*rest = text_after(text, prefix->brief) ?: text_after(text, prefix->full);
		if (*rest)
			return prefix;
	}
	*rest = text;
	return NULL;
}

const char *prefix_label(enum probe_kind kind, bool is_return)
{
	for (const struct prefix *prefix = prefixes; prefix->full; prefix++)
		if (kind != PROBE_EVENT && prefix->kind == kind && prefix->is_return == is_return)
			return prefix->full;
	return "";
}

bool prefix_names_file(const struct prefix *prefix)
{
	return prefix && (prefix->kind == PROBE_USER || prefix->kind == PROBE_USDT);
}

const char *prefix_event_name(struct arena *arena, const char *text)
{
	const char *start = text_skip_blanks(text), *rest;
	const struct prefix *prefix = prefix_find(start, &rest);

	if (!prefix || prefix->kind != PROBE_EVENT)
		return start;
	return arena_printf(arena, "%s%s", prefix->stem ?: "", rest);
}
