#include "ftctl/base/exhaustion.h"

#include <errno.h>
#include <sys/queue.h>
#include <unistd.h>

struct undoing {
	LIST_ENTRY(undoing) link;
	void (*undo)(void *);
	void *resource;
	pid_t owner; /* a forked helper must not undo its parent's work */
};

static LIST_HEAD(, undoing) undoings;

static void say(const char *text)
{
	TEMP_FAILURE_RETRY(write(STDERR_FILENO, text, strlen(text)));
}

void memory_exhausted(void)
{
	struct undoing *each;

	say("ftctl: out of memory\n");
	LIST_FOREACH(each, &undoings, link)
	if (each->owner == getpid())
		each->undo(each->resource);
	_exit(EXIT_FAILURE);
}

static void undoing_forget(void *pointer)
{
	struct undoing *undoing = pointer;

	LIST_REMOVE(undoing, link);
}

void exhaustion_defer(struct arena *arena, void (*undo)(void *), void *resource)
{
	struct undoing *undoing = arena_init(arena, struct undoing, .undo = undo,
					     .resource = resource, .owner = getpid());

	LIST_INSERT_HEAD(&undoings, undoing, link);
	arena_defer(arena, undoing_forget, undoing);
}

void exhaustion_forestall(size_t size)
{
	void *volatile room = memory_resize(NULL, size);

	free(room);
}

void exhaustion_file_remove(void *path)
{
	if (unlink(path) == 0)
		say("  the output file was not complete, and is removed\n");
}
