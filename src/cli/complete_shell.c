/* Reads a line as a shell would, and writes the candidates as that shell wants them. */
#include <ctype.h>

#include "complete.h"
#include "ftctl/base/text.h"
#include "ftctl/output/table.h"
#include "terminal.h"

#define LABEL_COLUMN_MAX 32

struct line {
	string_list before;
	const char *word;
	bool is_redirection;
	char quote; /* that is still open, or 0 */
	/* What readline replaces, as it was typed: from the open quote or the last break on. */
	const char *replaced;
};

struct shell {
	const char *name;
	const char *escaped_in_single, *escaped_in_double; /* by a backslash */
	void (*print)(struct completion *completion, const struct line *line, struct buffer *out);
};

static void word_end(struct arena *arena, struct line *line, const char *typed, const char *word)
{
	if (text_after(typed, "~/"))
		word = arena_printf(arena, "%s%s", getenv("HOME") ?: "~", word + 1);
	if (!line->is_redirection)
		vector_push(arena, &line->before, arena_strdup(arena, word));
	line->is_redirection = false;
}

static bool is_escape(const struct shell *shell, char quote, const char *at)
{
	const char *escaped = quote == '"' ? shell->escaped_in_double : shell->escaped_in_single;

	return *at == '\\' && (!quote || (*escaped && strchr(escaped, at[1])));
}

/* Nothing is expanded but a leading ~/. */
static struct line line_split(struct arena *arena, const struct shell *shell, const char *text,
			      const char *breaks)
{
	auto_buffer struct buffer word = { 0 };
	const char *start = text, *after_break = text, *after_quote = text, *at;
	struct line line = { 0 };

	for (at = text; *at; at++) {
		if (is_escape(shell, line.quote, at)) {
			if (!at[1])
				break;
			if (*++at != '\n')
				buffer_add_char(&word, *at);
		} else if (*at == line.quote || (!line.quote && strchr("\"'", *at))) {
			line.quote = line.quote ? '\0' : *at;
			after_quote = at + 1;
		} else if (line.quote || !strchr(BLANKS "<>", *at)) {
			buffer_add_char(&word, *at);
			if (!line.quote && strchr(breaks, *at))
				after_break = strchr("@$", *at) ? at : at + 1;
		} else {
			bool redirects = *at == '<' || *at == '>';

			if (at > start && !(redirects && at == start + 1 && isdigit(*start & 0xff)))
				word_end(arena, &line, start, buffer_text(&word));
			line.is_redirection |= redirects;
			word.length = 0;
			start = after_break = at + 1;
		}
	}
	start = line.quote ? after_quote : after_break;
	line.replaced = arena_strndup(arena, start, at - start);
	line.word = arena_strdup(arena, buffer_text(&word));
	return line;
}

/* Adds text to a word of bash's that is within `quote`, if that is not 0. */
static void bash_quoted_add(struct buffer *out, char quote, const char *text)
{
	const char *special = quote == '"' ? "\"\\$`" : " !\"#$&'()*;<>?[\\]^`{|}~";

	for (; *text; text++) {
		if (quote && *text == (quote == '"' ? '!' : '\'')) {
			buffer_printf(out, "%c\\%c%c", quote, *text, quote);
			continue;
		}
		buffer_add_if(out, quote != '\'' && strchr(special, *text), "\\");
		buffer_add_char(out, *text);
	}
}

/* A line is what replaces readline's word, a tab, and what stands for it in a list. */
static void bash_print(struct completion *completion, const struct line *line, struct buffer *out)
{
	vector_each(candidate, &completion->candidates) {
		auto_buffer struct buffer reply = { 0 };

		buffer_add_text(&reply, line->replaced);
		bash_quoted_add(&reply, line->quote, candidate->word + strlen(line->word));
		/* Readline would drop that quote, and turn the quoting of the rest inside out. */
		if (line->quote && *buffer_text(&reply) == line->quote)
			continue;
		buffer_printf(out, "%s\t%s\n", buffer_text(&reply), candidate->label);
		/* Readline closes the quote after a lone match, but not after a common start. */
		if (line->quote && candidate->is_open && completion->candidates.count == 1)
			buffer_printf(out, "%s \t%s\n", buffer_text(&reply), candidate->label);
	}
}

/* A line is "open" or "whole", the word, and its entry in a list, with tabs between them. */
static void zsh_print(struct completion *completion, const struct line *line, struct buffer *out)
{
	size_t column = 0;

	vector_each(candidate, &completion->candidates)
		column = MAX(column, MIN(table_text_width(candidate->label), LABEL_COLUMN_MAX));
	vector_each(candidate, &completion->candidates) {
		buffer_printf(out, "%s\t%s\t%s", candidate->is_open ? "open" : "whole",
			      candidate->word, candidate->label);
		if (candidate->description) {
			buffer_add_repeated(
				out, ' ', column - MIN(table_text_width(candidate->label), column));
			buffer_printf(out, "  -- %s", candidate->description);
		}
		buffer_add_char(out, '\n');
	}
}

/* fish ends a lone match's word, except after some signs. What may follow it keeps it company. */
static void fish_print(struct completion *completion, const struct line *line, struct buffer *out)
{
	struct candidate *only = completion->candidates.items;

	if (completion->candidates.count == 1 && only->is_open &&
	    !strchr("/=@:.,-", only->word[strlen(only->word) - 1])) {
		completion->word = only->word;
		complete_word(completion, line->before);
	}
	vector_each(candidate, &completion->candidates)
		buffer_printf(out, "%s\t%s\n", candidate->word, candidate->description ?: "");
}

static const struct shell shells[] = {
	{ "bash", "", "\"\\$`\n", bash_print },
	{ "zsh", "", "\"\\$`\n", zsh_print },
	{ "fish", "'\\", "\"\\$\n", fish_print },
};

static int candidate_compare(const void *left, const void *right)
{
	return strcmp(((const struct candidate *)left)->word,
		      ((const struct candidate *)right)->word);
}

static void candidates_sort(struct completion *completion)
{
	struct candidate *items = completion->candidates.items;
	size_t kept = 0;

	vector_sort(&completion->candidates, candidate_compare);
	vector_each(candidate, &completion->candidates)
		if (!kept || !text_equal(items[kept - 1].word, candidate->word))
			items[kept++] = *candidate;
	completion->candidates.count = kept;
}

/* The first line of the answer. */
static const char *answer_kind(const struct completion *completion)
{
	if (vector_any(candidate, &completion->candidates, candidate->is_open))
		return "open";
	return completion->takes_file && !completion->candidates.count ? "files" : "whole";
}

static struct error *answer(struct session *session, const struct shell *shell, struct line line)
{
	struct session inner = { session->arena, .reporter = quiet_reporter_new(session->arena) };
	struct completion completion = { &inner, session->arena, line.word };
	auto_buffer struct buffer out = { 0 };

	completion.takes_file = line.is_redirection;
	if (line.before.count && !line.is_redirection) {
		line.before = (string_list){ line.before.items + 1, line.before.count - 1 };
		complete_word(&completion, line.before);
	}
	candidates_sort(&completion);
	buffer_printf(&out, "%s\n", answer_kind(&completion));
	shell->print(&completion, &line, &out);
	return session_print(session, &out);
}

struct error *complete_run(struct session *session, int count, char **words)
{
	for (const struct shell *shell = shells; shell < shells + ARRAY_COUNT(shells); shell++)
		if (count >= 2 && text_equal(words[0], shell->name))
			return answer(session, shell,
				      line_split(session->arena, shell, words[1],
						 count > 2 ? words[2] : ""));
	return error_usage(COMPLETE_COMMAND " needs bash, zsh or fish, and a line");
}
