#include "ftctl/output/call.h"

#include "ftctl/base/escape.h"

static void json_add(struct buffer *out, struct head_cache *heads, struct kallsyms *kallsyms,
		     const struct call *call)
{
	auto_buffer struct buffer name = { 0 };
	struct event entry = call->event;

	entry.ts = call_own(call)->start;
	entry.cpu = call_own(call)->cpu;
	json_head_add(out, heads, "call", &entry);
	symbol_add(&name, kallsyms, call_own(call)->function, SYMBOL_NAME);
	json_key_add(out, "func");
	escape_json(out, name.data, name.length);
	buffer_printf(out, ",\"depth\":%zu,\"duration\":", call->depth);
	if (call->stage == CALL_UNFINISHED)
		buffer_add_text(out, "null");
	else
		buffer_add_unsigned(out, call->duration);
	buffer_add_text(out, "}\n");
}

static void text_add(struct buffer *out, struct head_cache *heads, struct kallsyms *kallsyms,
		     const struct call *call)
{
	static const char *const around[][2] = {
		[CALL_OPENS] = { "", "() {\n" },
		[CALL_CLOSES] = { "} /* ", " */\n" },
		[CALL_IS_LEAF] = { "", "();\n" },
		[CALL_UNFINISHED] = { "} /* ", ": its end was not seen */\n" },
	};
	struct event head = call->event;

	if (call->stage == CALL_UNFINISHED)
		head.ts += call->duration;
	text_head_add(out, heads, &head);
	if (call->stage == CALL_CLOSES || call->stage == CALL_IS_LEAF) {
		buffer_add_padded(out, call->duration / 1000, 8, ' ');
		buffer_add_char(out, '.');
		buffer_add_padded(out, call->duration % 1000, 3, '0');
		buffer_add_text(out, " us");
	} else {
		buffer_add_repeated(out, ' ', 15);
	}
	buffer_add_text(out, " | ");
	buffer_add_repeated(out, ' ', 2 * call->depth);
	buffer_add_text(out, around[call->stage][0]);
	symbol_add(out, kallsyms, call_own(call)->function, SYMBOL_MODULE);
	buffer_add_text(out, around[call->stage][1]);
}

void call_line_add(struct buffer *out, enum output_format format, struct head_cache *heads,
		   struct kallsyms *kallsyms, const struct call *call)
{
	if (format == FORMAT_TEXT)
		text_add(out, heads, kallsyms, call);
	else if (call->stage != CALL_OPENS)
		json_add(out, heads, kallsyms, call);
}
