#include "error_log.h"

#include "ftctl/base/text.h"

#define COMMAND_PREFIX "  Command: "
#define CUT_COMMAND_LENGTH 240
#define KERNEL_ENOTSUPP 524

static const char *log_path(struct arena *arena, const char *path)
{
	const char *inside = text_after(path, "instances/");

	if (!inside)
		return "error_log";
	return arena_printf(arena, "instances/%.*s/error_log", (int)strcspn(inside, "/"), inside);
}

/*
 * The log is shared and is never cleared here, so our entry is the newest one that quotes our
 * text, or for a trigger a part of it. An entry is a message, the command and a caret.
 */
static struct error *entry_find(const string_list *log, const char *line)
{
	for (size_t i = log->count; i >= 3; i--) {
		const char *reason = strstr(log->items[i - 3], "error: ");
		const char *command = text_after(log->items[i - 2], COMMAND_PREFIX);
		size_t caret = strcspn(log->items[i - 1], "^");
		size_t length = command ? strlen(command) : 0;
		const char *found;

		while (length && command[length - 1] == ' ')
			length--;
		if (!reason || !length)
			continue;
		found = memmem(line, strlen(line), command, length);
		if (found && caret >= strlen(COMMAND_PREFIX))
			return error_at(
				error_new("the kernel refused it: %s", reason + strlen("error: ")),
				line, (found - line) + caret - strlen(COMMAND_PREFIX));
	}
	return NULL;
}

/* 5.10 cuts a long command, and the line break with it. Its caret then says nothing. */
static struct error *cut_entry_find(const string_list *log, const char *line)
{
	for (size_t i = log->count; i >= 2; i--) {
		const char *reason = strstr(log->items[i - 2], "error: ");
		const char *command = text_after(log->items[i - 1], COMMAND_PREFIX);

		if (reason && command && strlen(command) > CUT_COMMAND_LENGTH &&
		    command[strlen(command) - 1] == '^' &&
		    !strncmp(line, command, CUT_COMMAND_LENGTH))
			return error_new("the kernel refused it: %s", reason + strlen("error: "));
	}
	return NULL;
}

/* The kernel logs nothing, or nothing useful, for these. */
static const char *hint_find(const struct error *error, const char *path, const char *line,
			     bool is_logged)
{
	bool defines = text_equal(path, "dynamic_events");

	if (strstr(error->message, "Failed to register probe event"))
		return "this function cannot be probed: it is marked notrace, or the kprobe code "
		       "needs it. Probe its caller, or a function that it calls";
	if (error->code == KERNEL_ENOTSUPP)
		return "the kernel cannot probe the instruction at that address";
	if (error->code == EBUSY && defines)
		return "it is still enabled, has a trigger, or is used by perf or another event";
	if (error->code == EEXIST && strstr(path, "/trigger"))
		return "the event already has such a trigger; traceon and traceoff count as one "
		       "kind";
	if (error->code == EINVAL && text_after(line, "hist:") && !is_logged)
		return "a hist takes one string among its keys, and a filter on the event's own "
		       "fields";
	if (error->code == ENOMEM && strstr(path, "buffer_size_kb"))
		return "the size is for each CPU: choose a smaller one with -b";
	if (error->code == EINVAL && defines && strstr(line, ":0x") && !is_logged)
		return "another tracer may have a probe there with another semaphore: see dmesg";
	return NULL;
}

/* A longer line is shown under the message. */
static struct error *unexplained_make(const char *path, const char *line, int code)
{
	const char *reason = code == KERNEL_ENOTSUPP ? "Not supported" : strerror(code);

	if (strlen(line) > 1)
		return error_new("the kernel refused this line for %s (%s)", path, reason);
	return error_new("the kernel refused '%s' for %s (%s)", line, path, reason);
}

struct error *error_log_explain(const struct tracefs *tracefs, const char *path, const char *line,
				int code)
{
	auto_arena struct arena *arena = arena_new();
	string_list log =
		text_split(arena, tracefs_peek(tracefs, arena, NULL, log_path(arena, path)), "\n");
	struct error *error = NULL;
	const char *hint;
	bool is_logged;

	if (code != EBUSY)
		error = entry_find(&log, line) ?: cut_entry_find(&log, line);
	is_logged = error != NULL;
	if (!is_logged)
		error = unexplained_make(path, line, code);
	error->code = code;
	hint = hint_find(error, path, line, is_logged);
	if (strlen(line) > 1)
		error_at(error, line, 0);
	return hint ? error_hint(error, "%s", hint) : error;
}
