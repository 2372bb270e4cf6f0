/* Where a script comes from. */
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ftctl/base/suggest.h"
#include "ftctl/base/text.h"
#include "run.h"

const struct script_tool *tool_find(const char *name)
{
	for (const struct script_tool *tool = script_tools; tool->name; tool++)
		if (text_equal(tool->name, name))
			return tool;
	return NULL;
}

static struct error *tool_absence_error(struct arena *arena, struct error *error, const char *name)
{
	string_list names = { 0 };

	if (strchr(name, '{'))
		return error_hint(error, "a script's text goes after -e");
	for (const struct script_tool *tool = script_tools; tool->name; tool++)
		vector_push(arena, &names, tool->name);
	return strpbrk(name, "/.") ? error : suggest_among(error, name, &names, "built-in tools");
}

/* A tool's first line says what it does. */
struct error *tools_print(struct session *session)
{
	const string_list *operands = &session->settings.operands;
	const struct script_tool *tool;
	auto_buffer struct buffer out = { 0 };

	TRY(options_allow_only(&session->settings, "tools output format",
			       "does not go with --tools"));
	if (session->format != FORMAT_TEXT)
		return error_usage("--tools prints only text");
	if (operands->count > 1)
		return error_usage("--tools takes one name");
	if (!operands->count) {
		for (tool = script_tools; tool->name; tool++)
			buffer_printf(&out, "%-11s %.*s\n", tool->name,
				      (int)strcspn(tool->text, "\n") - 3, tool->text + 3);
		return session_print(session, &out);
	}
	tool = tool_find(*operands->items);
	if (!tool)
		return tool_absence_error(
			session->arena, error_new("there is no built-in tool %s", *operands->items),
			*operands->items);
	buffer_add_text(&out, tool->text);
	return session_print(session, &out);
}

/* One byte more than a script may have is enough to refuse it. */
static struct error *text_read(struct arena *arena, const char *path,
			       struct script_request *request)
{
	auto_close int fd =
		text_equal(path, "-") ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
	char *text = arena_alloc(arena, SCRIPT_SIZE_MAX + 1);
	ssize_t count = -1;

	request->text = text;
	while (fd >= 0 &&
	       (count = read(fd, text + request->size, SCRIPT_SIZE_MAX + 1 - request->size)) > 0)
		request->size += count;
	if (count < 0)
		return tool_absence_error(arena, error_errno("cannot read %s", path), path);
	return NULL;
}

/* A file of that name comes before a tool. */
struct error *script_load(struct session *session)
{
	struct script_request *request = &session->settings.script;
	string_list words = session->settings.operands;
	const struct script_tool *tool;
	struct stat status;

	request->name = "-e";
	request->parameters = words;
	if (!request->text && !words.count)
		return error_usage("run needs a script's file, a tool's name, or -e 'TEXT'");
	if (!request->text) {
		request->name = *words.items;
		request->parameters = strings_after_first(&words);
		tool = tool_find(request->name);
		if (!tool || (stat(request->name, &status) == 0 && !S_ISDIR(status.st_mode)))
			return text_read(session->arena, request->name, request);
		request->text = tool->text;
	}
	request->size = strlen(request->text);
	return NULL;
}
