/* The functions that print, and exit(). */
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "builtins.h"
#include "format.h"
#include "script/eval/show.h"

#define JOIN_LIMIT 16
#define TIME_TEXT_MAX 256
#define TAI_LEAST_NS (UINT64_C(1000000000) * NS_PER_SECOND)

static struct datum message_end(struct machine *machine, const char *type,
				const struct buffer *text)
{
	message_print(machine, type, text);
	output_end(machine);
	return datum_number(0);
}

static struct datum printf_run(struct machine *machine, const struct node *node)
{
	auto_buffer struct buffer text = { 0 };

	format_run(machine, node, &text, NULL, NULL);
	return message_end(machine, "printf", &text);
}

/* The new dialect says where in the script it is, and has a line of JSON for it. */
static void complaint_print(struct machine *machine, const struct node *node, struct buffer *text)
{
	const struct script *script = machine->script;
	struct source_place place = source_place_find(&script->program.source, node->at);
	bool is_warning = text_equal(node->text, "warnf");
	struct reporter *reporter =
		is_warning ? script->context->reporter : script->request->reporter;

	if (problem_print(machine, node, is_warning ? "warnf" : "errorf", buffer_text(text), ""))
		return;
	text->length -= text->length && text->data[text->length - 1] == '\n';
	if (script_is_new(script))
		report_note(reporter, "%s:%zu:%zu: %s: %s", place.name, place.line, place.column,
			    is_warning ? "WARNING" : "ERROR", buffer_text(text));
	else
		report_note(reporter, "%s", buffer_text(text));
}

static struct datum warnf_run(struct machine *machine, const struct node *node)
{
	auto_buffer struct buffer text = { 0 };

	format_run(machine, node, &text, NULL, NULL);
	complaint_print(machine, node, &text);
	return datum_number(0);
}

static struct error *print_check(struct checker *checker, struct node *node)
{
	if (node_is_whole_map(child_of(node, 0)))
		return map_whole_check(checker, child_of(node, 0));
	if (node->children.count > 1)
		return check_error(checker, child_of(node, 1),
				   "print() takes more arguments only for a whole map");
	return value_check(checker, child_of(node, 0));
}

static struct datum print_run(struct machine *machine, const struct node *node)
{
	const struct node *value = child_of(node, 0);
	struct buffer *out = &machine->printer->sink->buffer;
	bool is_json = machine_prints_json(machine);

	if (node_is_whole_map(value)) {
		order_give(machine, (struct map_order){ ORDER_PRINT, value->map,
							number_run(machine, node, 1),
							number_run(machine, node, 2) });
	} else {
		struct datum datum = node_run(machine, value);

		buffer_add_text(out, is_json ? "{\"type\": \"value\", \"data\": " : "");
		datum_show(machine, out, &value->type, datum, is_json ? AS_JSON : AS_VALUE);
		buffer_add_text(out, is_json ? "}\n" : "\n");
	}
	output_end(machine);
	return datum_number(0);
}

/* What nsecs(tai) gives is far beyond any time since a boot. */
static uint64_t wall_time(const struct machine *machine, uint64_t ts)
{
	if (ts >= TAI_LEAST_NS)
		return ts - (uint64_t)tai_lead_ns();
	return ts + (uint64_t)machine->wall_offset_ns;
}

/* The time is the event's, and not that of printing. %f is the microseconds. */
static void time_add(const struct machine *machine, struct buffer *out, const char *format,
		     uint64_t ts)
{
	uint64_t wall = wall_time(machine, ts);
	time_t seconds = (time_t)(wall / NS_PER_SECOND);
	auto_buffer struct buffer own = { 0 };
	struct tm parts = { 0 };

	for (const char *at = format; *at; at++) {
		if (text_after(at, "%f"))
			buffer_add_padded(&own, wall / 1000 % 1000000, 6, '0');
		else
			buffer_add(&own, at, *at == '%' && at[1] ? 2 : 1);
		at += *at == '%' && at[1];
	}
	localtime_r(&seconds, &parts);
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
	out->length += strftime(buffer_reserve(out, own.length * 16 + TIME_TEXT_MAX),
				own.length * 16 + TIME_TEXT_MAX, buffer_text(&own), &parts);
#pragma GCC diagnostic pop
}

static struct datum time_run(struct machine *machine, const struct node *node)
{
	auto_buffer struct buffer text = { 0 };

	time_add(machine, &text, node->children.count ? child_of(node, 0)->text : "%H:%M:%S\n",
		 machine->ts);
	return message_end(machine, "time", &text);
}

static struct datum strftime_run(struct machine *machine, const struct node *node)
{
	auto_buffer struct buffer text = { 0 };
	struct datum datum;

	time_add(machine, &text, child_of(node, 0)->text, number_run(machine, node, 1));
	datum = datum_keep(machine, text.data, text.length);
	datum.is_own = true;
	return datum;
}

/* The arguments become the separator, and then for each slot its pointer and its string. */
static struct error *join_check(struct checker *checker, struct node *node)
{
	struct program *program = checker->program;
	struct node *list = child_of(node, 0),
		    *separator = node_new(program, NODE_STRING, node->at);
	struct node *substitute = node->children.count > 2 ? child_of(node, 2) : NULL;
	const struct type *element = list->type.c;
	/* A 32-bit program's pointers come as a list of u32. */
	int64_t size = element && element->kind == TYPE_INTEGER && element->size == 4
			       ? 4
			       : arch_host()->word_size;

	node_set_string(separator, node->children.count > 1 ? child_of(node, 1)->text : " ");
	node->children = (node_list){ 0 };
	node_adopt(program, node, separator);
	/* A fetch follows only whole words. A shorter one has to pass through a trigger. */
	if (substitute && size < arch_host()->word_size && checker->script->lacks_chain) {
		node_adopt(program, node, substitute);
		return NULL;
	}
	for (int64_t slot = 0; slot <= JOIN_LIMIT; slot++) {
		struct node *pointer = node_copy(program, list), *text;

		if (slot)
			operation_wrap(checker, pointer, OP_ADD, size * slot);
		load_wrap(checker, pointer, (struct load){ LOAD_NUMBER, size },
			  type_of_integer(64, false));
		node_adopt(program, node, pointer);
		if (slot == JOIN_LIMIT)
			break;
		text = node_copy(program, pointer);
		load_wrap(checker, text, (struct load){ LOAD_TEXT },
			  (struct value_type){ KIND_STRING });
		node_adopt(program, node, text);
	}
	return NULL;
}

static struct datum join_run(struct machine *machine, const struct node *node)
{
	auto_buffer struct buffer text = { 0 };
	bool has_list = node->children.count > 2;

	if (!has_list) {
		text_show(machine, &text, argument_run(machine, node, 1));
		buffer_add_text(&text, " (this kernel cannot read a 32-bit program's list)");
	}
	for (size_t slot = 0;
	     has_list && slot <= JOIN_LIMIT && number_run(machine, node, 1 + 2 * slot); slot++) {
		machine->cut_strings += slot == JOIN_LIMIT;
		if (slot == JOIN_LIMIT)
			break;
		buffer_add_text(&text, slot ? child_of(node, 0)->text : "");
		text_show(machine, &text, argument_run(machine, node, 2 + 2 * slot));
	}
	buffer_add(&text, "\n", !machine_prints_json(machine));
	return message_end(machine, "join", &text);
}

static void descriptor_read(int fd, uint64_t limit, struct buffer *text)
{
	for (ssize_t count = 1; count > 0 && text->length < limit; text->length += MAX(count, 0))
		count = read(fd, buffer_reserve(text, BUFSIZ), MIN(BUFSIZ, limit - text->length));
}

static struct datum cat_run(struct machine *machine, const struct node *node)
{
	auto_buffer struct buffer path = { 0 }, text = { 0 };
	auto_close int fd = -1;

	format_run(machine, node, &path, NULL, NULL);
	fd = open(buffer_text(&path), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
	if (fd < 0) {
		report_note(machine->script->request->reporter, "cat() cannot open %s: %s",
			    buffer_text(&path), strerror(errno));
		return datum_number(0);
	}
	descriptor_read(fd, machine->script->config.max_cat_bytes, &text);
	return message_end(machine, "cat", &text);
}

static struct error *system_check(struct checker *checker, struct node *node)
{
	if (!checker->script->request->is_unsafe)
		return check_error(checker, node,
				   "system() runs commands as this user, so it needs --unsafe");
	return format_check(checker, node);
}

static struct datum system_run(struct machine *machine, const struct node *node)
{
	auto_arena struct arena *arena = arena_new();
	auto_buffer struct buffer line = { 0 }, text = { 0 };
	string_list parameters = { 0 }, words = text_split(arena, "sh -c", " ");
	posix_spawn_file_actions_t actions;
	int ends[2], code = pipe2(ends, O_CLOEXEC) ? errno : 0;
	pid_t pid;

	format_run(machine, node, &line, arena, &parameters);
	vector_push(arena, &words, buffer_text(&line));
	vector_push(arena, &words, "sh");
	vector_each(parameter, &parameters)
		vector_push(arena, &words, *parameter);
	vector_push(arena, &words, NULL);
	if (!code) {
		arena_defer_close(arena, ends[0]);
		posix_spawn_file_actions_init(&actions);
		posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
		code = posix_spawn(&pid, "/bin/sh", &actions, NULL, (char **)words.items, environ);
		posix_spawn_file_actions_destroy(&actions);
		close(ends[1]);
	}
	if (code) {
		machine_fail(machine, node, error_new("cannot start a shell: %s", strerror(code)));
		return datum_number(0);
	}
	descriptor_read(ends[0], MEMORY_LIMIT, &text);
	waitpid(pid, NULL, 0);
	if (script_is_new(machine->script) && !machine_prints_json(machine))
		buffer_add_char(&text, '\n');
	return message_end(machine, "syscall", &text);
}

static struct datum script_exit(struct machine *machine, uint8_t status)
{
	bool is_new = script_is_new(machine->script);

	if (status || is_new)
		machine->script->status = status;
	machine->is_over = is_new && machine->provider == PROVIDER_END;
	machine->is_exiting = true;
	machine->flow = FLOW_RETURN;
	return datum_number(0);
}

static struct error *exit_check(struct checker *checker, struct node *node)
{
	if (checks_new(checker) && checker->loops)
		return check_error(checker, node,
				   "exit() cannot be in a loop: leave that with break");
	return NULL;
}

static struct datum exit_run(struct machine *machine, const struct node *node)
{
	return script_exit(machine, number_run(machine, node, 0));
}

static struct datum assert_run(struct machine *machine, const struct node *node)
{
	auto_buffer struct buffer text = { 0 };
	struct cursor message;

	if (number_run(machine, node, 0))
		return datum_number(0);
	message = datum_bytes(argument_run(machine, node, 1));
	buffer_printf(&text, "%s failed: %.*s",
		      script_is_new(machine->script) ? "assert" : "assertion", (int)message.left,
		      message.at);
	complaint_print(machine, node, &text);
	return script_exit(machine, 1);
}

const struct builtin output_builtins[] = {
	{ "printf", "S?v.", KIND_VOID, format_check, printf_run },
	{ "warnf", "S?v.", KIND_VOID, format_check, warnf_run },
	{ "errorf", "S?v.", KIND_VOID, format_check, warnf_run },
	{ "print", "_?ii", KIND_VOID, print_check, print_run },
	{ "time", "?S", KIND_VOID, NULL, time_run },
	{ "strftime", "Si", KIND_STRING, NULL, strftime_run },
	{ "join", "i?Ss", KIND_VOID, join_check, join_run },
	{ "cat", "S?v.", KIND_VOID, format_check, cat_run },
	{ "system", "S?v.", KIND_VOID, system_check, system_run },
	{ "assert", "is", KIND_VOID, NULL, assert_run },
	{ "exit", "?i", KIND_VOID, exit_check, exit_run },
	{ 0 },
};
