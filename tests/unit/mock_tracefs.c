#include "mock_tracefs.h"

#include <errno.h>
#include <sys/mman.h>

#include "ftctl/base/text.h"
#include "wrap.h"

#define DEFINITIONS "dynamic_events"

struct mock_tracefs *mock_tracefs_new(struct arena *arena)
{
	return arena_init(arena, struct mock_tracefs, .arena = arena, .code = EIO);
}

const char *mock_tracefs_state(const struct mock_tracefs *mock)
{
	string_list lines = { 0 };

	vector_each(line, &mock->lines)
		vector_push(mock->arena, &lines,
			    arena_printf(mock->arena, "%s: %s", line->path, line->text));
	text_sort(&lines);
	return text_join(mock->arena, &lines, "\n");
}

static struct mock_tracefs *mock_of(const struct tracefs *tracefs)
{
	return container_of((struct tracefs *)tracefs, struct mock_tracefs, tracefs);
}

#define TEXT(...) arena_printf(mock->arena, __VA_ARGS__)

/* Both are globs. */
static bool lines_have(const struct mock_tracefs *mock, const char *path, const char *text)
{
	vector_each(line, &mock->lines)
		if (text_matches(path, line->path) && text_matches(text, line->text))
			return true;
	return false;
}

static void lines_remove(struct mock_tracefs *mock, const char *path, const char *text)
{
	size_t kept = 0;

	vector_each(line, &mock->lines)
		if (!text_matches(path, line->path) || !text_matches(text, line->text))
			mock->lines.items[kept++] = *line;
	mock->lines.count = kept;
}

static int line_add(struct mock_tracefs *mock, const char *path, const char *text)
{
	vector_push(mock->arena, &mock->lines,
		    (struct mock_line){ TEXT("%s", path), TEXT("%s", text) });
	return 0;
}

/* A glob for the event's lines in dynamic_events. */
static const char *definition_glob(struct mock_tracefs *mock, const char *system, const char *name)
{
	if (text_equal(system, "synthetic"))
		return TEXT("s:%s *", name);
	return TEXT("?:%s/%s *", system, name);
}

/* The kernel's own events are those of sched. */
static bool path_exists(struct mock_tracefs *mock, const char *path)
{
	string_list parts = text_split(mock->arena, path, "/");
	const char **part = parts.items;

	if (text_equal(*part, "instances")) {
		if (!lines_have(mock, TEXT("instances/%s", part[1]), "*"))
			return false;
		part += 2;
	}
	if (!text_matches("*events/*/*/*", path) || text_equal(part[1], "sched"))
		return true;
	return lines_have(mock, DEFINITIONS, definition_glob(mock, part[1], part[2]));
}

static int event_remove(struct mock_tracefs *mock, const char *event)
{
	string_list parts = text_split(mock->arena, event, "/");
	const char *system = parts.items[0], *name = parts.items[1];

	if (!lines_have(mock, DEFINITIONS, definition_glob(mock, system, name)))
		return ENOENT;
	if (lines_have(mock, TEXT("*events/%s/enable", event), "1") ||
	    lines_have(mock, TEXT("*events/%s/trigger", event), "*") ||
	    lines_have(mock, "*/trigger", TEXT("*.trace(%s,*", name)) ||
	    lines_have(mock, "*/trigger", TEXT("*able_event:%s:%s*", system, name)) ||
	    lines_have(mock, DEFINITIONS, TEXT("e:* %s.%s *", system, name)))
		return EBUSY;
	lines_remove(mock, DEFINITIONS, definition_glob(mock, system, name));
	lines_remove(mock, TEXT("*events/%s/*", event), "*");
	return 0;
}

/* The names that a trigger assigns to, such as v1 in "hist:keys=pid:v1=prio:size=128". */
static string_list variables_of(struct mock_tracefs *mock, const char *trigger)
{
	string_list parts = text_split(mock->arena, trigger, ":"), names = { 0 };

	vector_each(part, &parts)
		if (text_matches("*[0-9]=*", *part))
			vector_push(mock->arena, &names,
				    TEXT("%.*s", (int)strcspn(*part, "="), *part));
	return names;
}

static int hist_remove(struct mock_tracefs *mock, const char *path, const char *hist)
{
	string_list variables = variables_of(mock, hist);
	size_t kept = 0;

	vector_each(name, &variables)
		vector_each(line, &mock->lines)
			if (!text_equal(line->text, hist) &&
			    text_matches(TEXT("*$%s[!0-9]*", *name), line->text))
				return EBUSY;
	vector_each(line, &mock->lines)
		if (!text_equal(line->path, path) || !text_equal(line->text, hist))
			mock->lines.items[kept++] = *line;
	mock->lines.count = kept;
	return 0;
}

static int trigger_write(struct mock_tracefs *mock, const char *path, const char *text)
{
	if (text_after(text, "!hist:"))
		return hist_remove(mock, path, text + 1);
	if (*text == '!') {
		lines_remove(mock, path, text + 1);
		lines_remove(mock, path, TEXT("%s[: ]*", text + 1));
		return 0;
	}
	if (text_after(text, "traceo") && lines_have(mock, path, "traceo*"))
		return EEXIST;
	return line_add(mock, path, text);
}

static int list_write(struct mock_tracefs *mock, const char *path, const char *text)
{
	if (*text != '!')
		return line_add(mock, path, text);
	lines_remove(mock, path, text + 1);
	return 0;
}

/* A setting that has its first value has no line. */
static int setting_write(struct mock_tracefs *mock, const char *path, const char *text)
{
	lines_remove(mock, path, "*");
	return text_equal(text, "0") ? 0 : line_add(mock, path, text);
}

static int file_write(struct mock_tracefs *mock, const char *path, const char *text)
{
	if (!path_exists(mock, path))
		return ENOENT;
	if (text_equal(path, DEFINITIONS))
		return *text == '-' ? event_remove(mock, text + 2) : line_add(mock, path, text);
	if (text_matches("*/trigger", path))
		return trigger_write(mock, path, text);
	if (text_matches("*set_*", path))
		return list_write(mock, path, text);
	return setting_write(mock, path, text);
}

/* Logs the change, and says whether the test wants it refused. */
static bool is_refused(struct mock_tracefs *mock, const char *change)
{
	vector_push(mock->arena, &mock->log, change);
	if (mock->refused && text_equal(change, mock->refused))
		return mock->refusals-- > 0;
	return mock->log.count == mock->refused_number;
}

static struct error *result_of(int code)
{
	errno = code;
	return code ? error_errno("the mock refuses") : NULL;
}

WRAP(struct error *, tracefs_write, const struct tracefs *tracefs, const char *path,
     const char *line)
{
	struct mock_tracefs *mock = mock_of(tracefs);

	if (!is_refused(mock, TEXT("%s < %s", path, line)))
		return result_of(file_write(mock, path, line));
	/* A refused filter also drops the old one. */
	if (text_matches("*/filter", path))
		lines_remove(mock, path, "*");
	return result_of(mock->code);
}

WRAP(struct error *, tracefs_restore, const struct tracefs *tracefs, const char *path,
     const char *was)
{
	return wrap_tracefs_write(tracefs, path, *was ? was : "!*");
}

WRAP(struct error *, tracefs_read, const struct tracefs *tracefs, struct arena *arena,
     const char *path, char **text)
{
	struct mock_tracefs *mock = mock_of(tracefs);

	*text = arena_strdup(arena, "");
	if (!path_exists(mock, path))
		return result_of(ENOENT);
	vector_each(line, &mock->lines) {
		const char *ending = text_after(line->text, "hist:") ? " [active]" : "";

		if (text_equal(line->path, path))
			*text = arena_printf(arena, "%s%s%s\n", *text, line->text, ending);
	}
	if (**text)
		return NULL;
	if (text_matches("*/trigger", path))
		*text = arena_strdup(arena, "# Available triggers:\n# traceon traceoff hist\n");
	else
		*text = arena_strdup(arena, text_matches("*/filter", path) ? "none\n" : "0\n");
	return NULL;
}

WRAP(struct error *, tracefs_mkdir, const struct tracefs *tracefs, const char *path)
{
	struct mock_tracefs *mock = mock_of(tracefs);

	if (is_refused(mock, TEXT("mkdir %s", path)))
		return result_of(mock->code);
	return result_of(lines_have(mock, path, "*") ? EEXIST : line_add(mock, path, "a folder"));
}

WRAP(struct error *, tracefs_rmdir, const struct tracefs *tracefs, const char *path)
{
	struct mock_tracefs *mock = mock_of(tracefs);

	if (is_refused(mock, TEXT("rmdir %s", path)))
		return result_of(mock->code);
	if (!lines_have(mock, path, "*"))
		return result_of(ENOENT);
	if (lines_have(mock, TEXT("%s/*/trigger", path), "hist:*[0-9]=*"))
		return result_of(EBUSY);
	lines_remove(mock, path, "*");
	lines_remove(mock, TEXT("%s/*", path), "*");
	return NULL;
}

/* Folders are opened only to lock them, and nobody else has this file. */
WRAP(struct error *, tracefs_open, const struct tracefs *tracefs, const char *path, int flags,
     int *fd)
{
	*fd = memfd_create("lock", MFD_CLOEXEC);
	return NULL;
}

/* The waits between tries. */
WRAP(void, clock_sleep_ns, uint64_t ns)
{
}
