#include "ftctl/event/value_names.h"

#include <strings.h>

#include "ftctl/base/suggest.h"
#include "ftctl/base/text.h"

void value_names_add(struct arena *arena, struct value_names *names, uint64_t value,
		     const char *name)
{
	vector_push(arena, &names->all, (struct value_name){ value, name });
	if (!value_name_find(names, value))
		map_put_number(arena, &names->by_value, value, name);
}

const char *value_name_find(const struct value_names *names, uint64_t value)
{
	return map_get_number(&names->by_value, value);
}

void flag_names_add(struct buffer *out, const struct value_names *names, uint64_t flags)
{
	const char *whole = value_name_find(names, flags);
	size_t start = out->length;

	if (whole) {
		buffer_add_text(out, whole);
		return;
	}
	vector_each(entry, &names->all) {
		if (!entry->value || (flags & entry->value) != entry->value)
			continue;
		buffer_add_if(out, out->length > start, "|");
		buffer_add_text(out, entry->name);
		flags &= ~entry->value;
	}
	if (flags && out->length > start) {
		buffer_add_char(out, '|');
		buffer_add_hex(out, flags);
	}
}

/* "NO_SOCKET" for SKB_DROP_REASON_NO_SOCKET in enum skb_drop_reason. Another name stays. */
static const char *tag_skip(const struct value_names *names, const char *name)
{
	size_t length = names->tag ? strlen(names->tag) : 0;

	if (length && strncasecmp(name, names->tag, length) == 0 && name[length] == '_')
		return name + length + 1;
	return name;
}

/* How many bytes all names start with, up to an underscore. */
static size_t shared_length(const struct value_names *names)
{
	const char *first = names->all.count > 1 ? names->all.items->name : "";
	size_t length = strlen(first);

	vector_each(entry, &names->all)
		while (length &&
		       (first[length - 1] != '_' || strncmp(entry->name, first, length) != 0))
			length--;
	return length;
}

bool value_names_parse(const struct value_names *names, const char *word, uint64_t *value)
{
	const struct value_name *found =
		vector_find(entry, &names->all, text_equal(entry->name, word));
	size_t shared = shared_length(names);

	if (!found)
		found = vector_find(
			entry, &names->all,
			text_equal(tag_skip(names, entry->name), tag_skip(names, word)) ||
				text_equal(entry->name + shared, word));
	if (found)
		*value = found->value;
	return found;
}

struct error *value_names_error(const struct value_names *names, const char *field,
				const char *word)
{
	auto_arena struct arena *arena = arena_new();
	struct suggestions near = { .wanted = word };
	size_t shared = shared_length(names);
	string_list all = { 0 };
	struct error *error;

	if (vector_any(entry, &names->unvalued,
		       text_equal(entry->name, word) || text_equal(entry->enumerator, word)))
		return error_hint(error_new("the format of %s has the name %s, but not its value",
					    field, word),
				  "that is in the kernel's BTF; without it, give the number");
	error = error_new("%s has no value named %s", field, word);
	/* The suggestion is as long or as short as the word. */
	vector_each(entry, &names->all) {
		const char *brief = tag_skip(names, entry->name);
		int start = (int)(tag_skip(names, word) - word);

		vector_push(arena, &all, entry->name);
		if (start && brief == entry->name)
			suggest_offer(&near, arena_printf(arena, "%.*s%s", start, word, brief));
		suggest_offer(&near, entry->name);
		suggest_offer(&near, brief);
		suggest_offer(&near, entry->name + shared);
	}
	if (near.count)
		return suggest_hint(error, &near);
	return suggest_among(error, word, &all, "values");
}
