#include "ftctl/base/fetch.h"

#include "ftctl/base/text.h"

struct fetch fetch_direct(const char *text)
{
	return (struct fetch){ .text = text, .cannot_fail = true };
}

struct fetch fetch_constant(struct arena *arena, int64_t value)
{
	return fetch_direct(arena_printf(arena, "\\%" PRId64, value));
}

struct fetch fetch_moved(struct arena *arena, struct fetch memory, int64_t distance)
{
	uint64_t offset = (uint64_t)memory.offset + (uint64_t)distance;
	bool is_negative = (int64_t)offset < 0;
	uint64_t magnitude = is_negative ? -offset : offset;

	memory.offset = (int64_t)offset;
	if (memory.pointer)
		memory.text = arena_printf(arena, "%c%s%" PRIu64 "(%s)", is_negative ? '-' : '+',
					   memory.user ? "u" : "", magnitude, memory.pointer);
	else if (memory.anchor && *memory.anchor)
		memory.text = arena_printf(arena, "@%s%+" PRId64, memory.anchor, memory.offset);
	else
		memory.text =
			arena_printf(arena, "@+%s%#" PRIx64, is_negative ? "-" : "", magnitude);
	return memory;
}

struct fetch fetch_memory(struct arena *arena, struct fetch pointer, int64_t offset, bool user)
{
	struct fetch memory = { .pointer = pointer.text,
				.user = user,
				.base_is_sure = pointer.cannot_fail,
				.depth = pointer.depth + 1 };

	return fetch_moved(arena, memory, offset);
}

struct fetch fetch_global(struct arena *arena, const char *anchor, int64_t offset)
{
	struct fetch memory = { .anchor = anchor, .cannot_fail = true, .depth = 1 };

	return fetch_moved(arena, memory, offset);
}

struct fetch fetch_pointer(struct arena *arena, const struct fetch *memory)
{
	const char *text = memory->pointer, *open = strchr(text, '(');
	struct fetch pointer = { text, .cannot_fail = memory->base_is_sure,
				 .depth = memory->depth - 1 };

	if (!open)
		return pointer;
	pointer.pointer = text_before(arena, open + 1, ")");
	pointer.user = text[1] == 'u';
	pointer.offset = strtoll(text + 1 + pointer.user, NULL, 10) * (*text == '-' ? -1 : 1);
	return pointer;
}

const char *fetch_root(struct arena *arena, const struct fetch *fetch)
{
	const char *root = text_last_part(fetch->text ?: "", '(');

	return arena_strndup(arena, root, strcspn(root, ")"));
}

static const char *root_replace(struct arena *arena, const char *text, const char *root)
{
	const char *old = text_last_part(text, '(');

	return arena_printf(arena, "%.*s%s%s", (int)(old - text), text, root, strchrnul(old, ')'));
}

struct fetch fetch_rebased(struct arena *arena, struct fetch fetch, struct fetch root)
{
	if (!fetch.pointer) {
		root.cannot_fail = true;
		return root;
	}
	fetch.text = root_replace(arena, fetch.text, root.text);
	fetch.pointer = root_replace(arena, fetch.pointer, root.text);
	fetch.depth += root.depth;
	return fetch;
}
