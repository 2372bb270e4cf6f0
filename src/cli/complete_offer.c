/* Gathers candidates, and finds those that the machine has: files, programs and processes. */
#include <ctype.h>
#include <elf.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "complete.h"
#include "ftctl/base/escape.h"
#include "ftctl/base/file.h"
#include "ftctl/base/text.h"

/* A name with a control character could pass for several candidates, or drive the terminal. */
static void candidate_add(struct completion *completion, const char *at, struct candidate candidate)
{
	struct arena *arena = completion->arena;

	if (!*candidate.label || !text_after(candidate.label, at))
		return;
	candidate.word = arena_printf(arena, "%.*s%s", (int)(at - completion->word),
				      completion->word, candidate.label);
	if (candidate.description)
		candidate.description = escape_terminal_copy(arena, candidate.description);
	if (text_equal(escape_terminal_copy(arena, candidate.word), candidate.word))
		vector_push(arena, &completion->candidates, candidate);
}

void offer(struct completion *completion, const char *at, const char *text, const char *description)
{
	candidate_add(completion, at, (struct candidate){ NULL, text, description });
}

void offer_open(struct completion *completion, const char *at, const char *text,
		const char *description)
{
	candidate_add(completion, at, (struct candidate){ NULL, text, description, true });
}

void offer_each(struct completion *completion, const char *at, const char *names)
{
	string_list list = text_split(completion->arena, names, " ");

	vector_each(name, &list)
		offer(completion, at, *name, NULL);
}

const char *identifier_start(const char *start, const char *end)
{
	while (end > start && (isalnum((unsigned char)end[-1]) || end[-1] == '_'))
		end--;
	return end;
}

static bool is_elf(const char *path)
{
	auto_close int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	char magic[SELFMAG];

	return fd >= 0 && read(fd, magic, SELFMAG) == SELFMAG && !memcmp(magic, ELFMAG, SELFMAG);
}

static void name_offer(struct completion *completion, const char *at, const char *name,
		       const char *suffix)
{
	const char *text = arena_printf(completion->arena, "%s%s", name, suffix);

	candidate_add(completion, at, (struct candidate){ .label = text, .is_open = *suffix });
}

void offer_files(struct completion *completion, const char *at, bool only_elf, const char *suffix)
{
	struct arena *arena = completion->arena;
	const char *base = text_last_part(at, '/');
	const char *folder = base > at ? arena_strndup(arena, at, base - at) : "./";
	string_list names = file_names(arena, folder);
	struct stat status;

	vector_each(name, &names) {
		const char *path = arena_printf(arena, "%s%s", folder, *name);

		if (!text_after(*name, base) || stat(path, &status) != 0)
			continue;
		if (S_ISDIR(status.st_mode))
			name_offer(completion, base, *name, "/");
		else if (S_ISREG(status.st_mode) && (!only_elf || is_elf(path)))
			name_offer(completion, base, *name, suffix);
	}
}

void offer_programs(struct completion *completion, const char *at, const char *suffix)
{
	struct arena *arena = completion->arena;
	string_list folders = text_split(arena, getenv("PATH") ?: "", ":");

	vector_each(folder, &folders) {
		string_list names = file_names(arena, *folder);

		vector_each(name, &names)
			if (text_after(*name, at) &&
			    access(arena_printf(arena, "%s/%s", *folder, *name), X_OK) == 0)
				name_offer(completion, at, *name, suffix);
	}
}

void offer_processes(struct completion *completion, const char *at)
{
	struct arena *arena = completion->arena;
	string_list names = file_names(arena, "/proc");
	char *comm;

	vector_each(name, &names)
		if (isdigit((unsigned char)**name) && text_after(*name, at) &&
		    strtol(*name, NULL, 10) != getpid() &&
		    !error_drop(file_read(arena, arena_printf(arena, "/proc/%s/comm", *name), &comm,
					  NULL)))
			offer(completion, at, *name, text_trim(arena, comm));
}

void offer_instances(struct completion *completion, const char *at)
{
	string_list names = { 0 };

	error_drop(
		tracefs_list(completion->session->tracefs, completion->arena, "instances", &names));
	vector_each(name, &names)
		offer(completion, at, *name, NULL);
}
