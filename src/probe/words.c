#include "words.h"

const char *word_find(const char *text, const char *stops)
{
	int depth = 0;

	for (; *text && (depth > 0 || !strchr(stops, *text)); text++) {
		const char *close = *text == '"' ? strchr(text + 1, '"') : NULL;

		depth += (*text == '(' || *text == '[') - (*text == ')' || *text == ']');
		text = close ?: text;
	}
	return text;
}

const char *word_find_filter(const char *text)
{
	for (text = text_skip_blanks(text); *text; text = text_skip_blanks(text)) {
		if (text_after(text, "if") && (!text[2] || strchr(BLANKS "(!", text[2])))
			break;
		text = word_find(text, BLANKS);
	}
	return text;
}

const char *word_quote(struct arena *arena, const char *word, const char *special)
{
	char quote = strchr(word, '"') ? '\'' : '"';

	if (!strpbrk(word, special))
		return word;
	return arena_printf(arena, "%c%s%c", quote, word, quote);
}
