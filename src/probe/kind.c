#include "ftctl/probe/kind.h"

#include "ftctl/base/text.h"

const struct prefix prefixes[] = {
	{ "t:", "tracepoint:", &kind_tracepoint, "a tracepoint" },
	{ "k:", "kprobe:", &kind_kprobe, "a kernel function" },
	{ "kr:", "kretprobe:", &kind_kprobe, "a kernel function's return", .is_return = true },
	{ "u:", "uprobe:", &kind_uprobe, "a program's function" },
	{ "ur:", "uretprobe:", &kind_uprobe, "the return of a program's function",
	  .is_return = true },
	{ "usdt:", "usdt:", &kind_usdt, "a USDT probe" },
	{ "func:", "func:", &kind_function_tracer, "the function tracer" },
	{ "graph:", "graph:", &kind_graph_tracer, "a call graph" },
	{ "syscall:", "syscall:", &kind_tracepoint, "a system call", .stem = "syscalls:sys_enter_",
	  .example = "syscall:read" },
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

const struct prefix *prefix_of_kind(const struct probe_kind *kind, bool is_return)
{
	for (const struct prefix *prefix = prefixes; prefix->full; prefix++)
		if (prefix->kind == kind && prefix->is_return == is_return)
			return prefix;
	return NULL;
}

const char *prefix_label(const struct probe_kind *kind, bool is_return)
{
	const struct prefix *prefix = prefix_of_kind(kind, is_return);

	return prefix && !kind->is_event ? prefix->full : "";
}

const char *prefix_event_name(struct arena *arena, const char *text)
{
	const char *start = text_skip_blanks(text), *rest;
	const struct prefix *prefix = prefix_find(start, &rest);

	if (!prefix || !prefix->kind->is_event)
		return start;
	return arena_printf(arena, "%s%s", prefix->stem ?: "", rest);
}

/* The file may be left out. A marker's "a:b" has none, and nor has the C++ name "a::b". */
static const char *file_skip(const struct probe_kind *kind, const char *text)
{
	const char *slash = strrchr(text, '/'), *colon = slash ? strchr(slash, ':') : NULL;

	if (!colon && kind->names_function)
		colon = strchr(text, ':');
	return colon && colon[1] != ':' ? colon + 1 : text;
}

const char *prefix_recorded_label(struct arena *arena, const char *text)
{
	const struct prefix *prefix = prefix_find(text, &text);

	if (!prefix)
		return text;
	if (prefix->kind->is_user)
		text = file_skip(prefix->kind, text);
	/* A marker's label always has the provider. */
	if (prefix->kind->is_marker && !strchr(text, ':'))
		text = arena_printf(arena, "*:%s", text);
	return arena_printf(arena, "%s%s%s", prefix_label(prefix->kind, prefix->is_return),
			    prefix->stem ?: "", text);
}
