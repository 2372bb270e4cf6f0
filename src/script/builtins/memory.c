/* The functions that read memory, or know of addresses. */
#include <ctype.h>
#include <sys/stat.h>

#include "builtins.h"
#include "ftctl/symbols/elf_symbols.h"
#include "ftctl/types/counted_text.h"

#define BUFFER_DEFAULT 64
#define BUFFER_MAX 1024

static struct error *address_require(struct checker *checker, struct node *call)
{
	struct node *address = child_of(call, 0);

	if (kind_is_number(address->type.kind))
		return NULL;
	return check_error(checker, address, "%s() needs an address, and this is %s", call->text,
			   type_name(checker->arena, &address->type));
}

/* In str(), $1 is a text, and $1 + 2 is that text from its third byte. */
static struct error *parameter_text_fold(struct checker *checker, struct node *node)
{
	const string_list *parameters = &checker->script->parameters;
	const struct node *parameter = node;
	bool skips = node->kind == NODE_BINARY;
	const char *text;
	uint64_t index;

	while (parameter->kind == NODE_BINARY && parameter->op == OP_ADD)
		parameter = child_of(parameter, 0);
	if (parameter->kind != NODE_PARAMETER || !isdigit((unsigned char)parameter->text[1]))
		return NULL;
	if (skips && (child_of(node, 0) != parameter || child_of(node, 1)->kind != NODE_NUMBER))
		return check_error(checker, node,
				   "in str(), only one literal number can be added to %s",
				   parameter->text);
	index = strtoull(parameter->text + 1, NULL, 10) - 1;
	text = index < parameters->count ? parameters->items[index] : "";
	node_set_string(node, text + (skips ? MIN(child_of(node, 1)->number, strlen(text)) : 0));
	return NULL;
}

static struct error *str_check(struct checker *checker, struct node *node)
{
	struct node *argument = child_of(node, 0);

	TRY(parameter_text_fold(checker, argument));
	if (!argument->type.kind)
		TRY(node_check(checker, argument));
	referent_read(checker, argument);
	if (argument->type.kind != KIND_STRING) {
		const struct node *length = child_find(node, 1);
		struct load load = { LOAD_TEXT };

		TRY(address_require(checker, node));
		if (type_is_counted_text(argument->type.c))
			return error_hint(
				check_error(
					checker, argument,
					"this string is a pointer and a length, not characters"),
				"give str() both, as in str(s.str, s.len) or str(s.data_ptr, "
				"s.length)");
		/* A string's fetch has no bound, and a buffer that is no string can be too long for
		 * a record. */
		if (argument->type.kind == KIND_OBJECT && argument->type.c->kind == TYPE_ARRAY)
			load.size = MIN(argument->type.c->size, UINT16_MAX);
		else if (length && length->kind == NODE_NUMBER &&
			 length->number - 1 < BUFFER_DEFAULT &&
			 (!checks_new(checker) ||
			  length->number <= checker->script->config.max_strlen))
			load = (struct load){ LOAD_BYTES, length->number };
		load_wrap(checker, argument, load,
			  type_of_string(load.size ?: checker->script->config.max_strlen));
	}
	node->type = argument->type;
	if (node->children.count == 1)
		*node = *argument;
	else if (checks_new(checker) && child_of(node, 1)->kind == NODE_NUMBER)
		node->type.size =
			MIN(child_of(node, 1)->number, checker->script->config.max_strlen) + 1;
	return NULL;
}

/* Of max_strlen, the new bpftrace takes four bytes for the length. */
static size_t buffer_room(const struct script *script)
{
	if (script_is_new(script))
		return MAX(script->config.max_strlen, 5) - 4;
	return script->config.max_strlen;
}

static bool cut_is_asked_for(const struct script *script, size_t length)
{
	return script->config.has_strlen && length >= buffer_room(script);
}

/* Both str() and buf() read all that they may need, and cut it here. */
static struct datum cut_run(struct machine *machine, const struct node *node)
{
	struct datum bytes = argument_run(machine, node, 0);
	const struct node *limit = child_find(node, 1);
	uint64_t length = limit ? node_run(machine, limit).number : bytes.length;

	if (limit && limit->type.is_signed && (int64_t)length < 0)
		length = 0;
	/* In the new dialect a string's length counts its NUL, but not that of a literal. */
	if (limit && length && node->type.kind == KIND_STRING && script_is_new(machine->script) &&
	    (child_of(node, 0)->kind != NODE_STRING || !limit->is_literal)) {
		length--;
		if (length >= machine->script->config.max_strlen)
			length = bytes.length;
	}
	if (node->type.kind == KIND_BUFFER && length > bytes.length)
		machine->cut_strings += !cut_is_asked_for(machine->script, bytes.length);
	bytes.length = MIN(bytes.length, length);
	if (node->type.kind == KIND_STRING && bytes.length)
		bytes.length = strnlen(bytes.bytes, bytes.length);
	return bytes;
}

/* Of "&$x" it makes the bytes of $x. */
static void referent_bytes_read(struct checker *checker, struct node *node)
{
	if (!node->type.referent)
		return;
	referent_read(checker, node);
	if (node->type.kind != KIND_INTEGER && node->type.kind != KIND_POINTER)
		return;
	node_wrap(checker, node, NODE_CAST);
	node->number = node->type.bits / 8;
	node->type = (struct value_type){ KIND_ARRAY, .bits = 8, .size = node->number };
}

static struct error *memcmp_check(struct checker *checker, struct node *node)
{
	const struct node *count = child_of(node, 2);

	if (!count->number || count->number > BUFFER_MAX)
		return check_error(checker, count, "memcmp() compares 1 to %d bytes", BUFFER_MAX);
	for (size_t i = 0; i < 2; i++) {
		struct node *side = child_of(node, i);
		enum kind kind;

		TRY(node_check(checker, side));
		referent_bytes_read(checker, side);
		kind = side->type.kind;
		if (kind_is_number(kind))
			load_wrap(checker, side, (struct load){ LOAD_BYTES, count->number },
				  (struct value_type){ KIND_BUFFER });
		else if (kind != KIND_STRING && kind != KIND_BUFFER && kind != KIND_ARRAY)
			return check_error(checker, side, "memcmp() cannot compare %s",
					   type_name(checker->arena, &side->type));
	}
	return NULL;
}

/* The difference of the first bytes that differ. A string goes on in zeros. */
static struct datum memcmp_run(struct machine *machine, const struct node *node)
{
	struct cursor a = datum_bytes(argument_run(machine, node, 0));
	struct cursor b = datum_bytes(argument_run(machine, node, 1));
	uint64_t difference = 0;

	for (uint64_t left = child_of(node, 2)->number; left && !difference; left--)
		difference = cursor_number(&a, 1) - cursor_number(&b, 1);
	return datum_number(difference);
}

static struct error *buf_check(struct checker *checker, struct node *node)
{
	const struct config *config = &checker->script->config;
	const struct node *length = child_find(node, 1);
	struct node *address = child_of(node, 0);
	bool is_long = config->has_strlen || checks_new(checker);
	uint64_t size = is_long ? config->max_strlen : BUFFER_DEFAULT;
	struct load load = { LOAD_BYTES };

	TRY(node_check(checker, address));
	referent_bytes_read(checker, address);
	node->type.size =
		length && length->kind == NODE_NUMBER ? length->number : address->type.size;
	if (address->type.kind == KIND_ARRAY || address->type.kind == KIND_STRING)
		return NULL;
	TRY(address_require(checker, node));
	if (!length && address->type.kind != KIND_OBJECT)
		return check_error(checker, node,
				   "buf() needs a length, unless it is given an array");
	size = MIN(length ? size : address->type.c->size, BUFFER_MAX);
	if (length && length->kind == NODE_NUMBER)
		size = length->number;
	if (checks_new(checker))
		size = MIN(size, buffer_room(checker->script));
	if (size > BUFFER_MAX)
		return check_error(checker, length ?: node, "buf() reads at most %d bytes",
				   BUFFER_MAX);
	load.size = MAX(size, 1);
	if (length && length->kind != NODE_NUMBER)
		load = (struct load){ LOAD_BYTES, MIN(load.size, BUFFER_DEFAULT),
				      .most = load.size };
	load_wrap(checker, address, load, node->type);
	return NULL;
}

/* Address spaces need no telling apart: the kernel does that by the address. */
static struct error *identity_check(struct checker *checker, struct node *node)
{
	TRY(node_check(checker, child_of(node, 0)));
	TRY(address_require(checker, node));
	*node = *child_of(node, 0);
	return NULL;
}

static struct error *kaddr_check(struct checker *checker, struct node *node)
{
	const char *name = node->builtin->detail ?: child_of(node, 0)->text;
	const kernel_symbol_list *all;

	TRY(kallsyms_all(checker->script->context->kallsyms, &all));
	vector_each(symbol, all) {
		if (!text_equal(symbol->name, name))
			continue;
		if (!symbol->address && (int64_t)all->items[all->count - 1].address >= 0)
			return check_error(checker, node,
					   "the kernel hides its addresses: run as root, with "
					   "kernel.kptr_restrict below 2");
		node_set_number(node, symbol->address, false);
		return NULL;
	}
	return check_error(checker, node, "the kernel has no symbol %s", name);
}

static struct error *jiffies_check(struct checker *checker, struct node *node)
{
	TRY(kaddr_check(checker, node));
	load_wrap(checker, node, (struct load){ LOAD_NUMBER, arch_host()->word_size },
		  type_of_integer(64, false));
	return NULL;
}

/* A file that can be loaded anywhere has the symbol at a fixed distance from the probe. */
static struct error *moved_address_check(struct checker *checker, struct node *node,
					 uint64_t address)
{
	const struct target *target = checker->hook->target;

	if (target->is_return || target->sites.count > 1)
		return error_hint(check_error(checker, node,
					      "tracefs does not know where this file is loaded, in "
					      "a return probe or one with several sites"),
				  "keep the address in another probe: @symbol[pid] = uaddr(...)");
	TRY(register_check(checker, node, arch_host()->register_spell("%pc")));
	operation_wrap(checker, node, OP_ADD, address - target->sites.items->address);
	return NULL;
}

static struct error *uaddr_check(struct checker *checker, struct node *node)
{
	struct elf_file *elf;
	uint64_t address;

	if (checker->action->provider < PROVIDER_UPROBE)
		return check_error(checker, node, "uaddr() needs a uprobe or a USDT probe");
	elf = checker->hook->target->sites.items->file->elf;
	if (!elf)
		return check_error(checker, node, "this file has no symbols");
	TRY(node_blame(checker, node, elf_symbol_address(elf, child_of(node, 0)->text, &address)));
	if (elf->position_independent)
		TRY(moved_address_check(checker, node, address));
	else
		node_set_number(node, address, false);
	node->type = (struct value_type){ KIND_POINTER, .bits = 64,
					  .c = type_word(checker->arena, false) };
	vector_each(symbol, elf_symbols(elf))
		if (symbol->address == address &&
		    (symbol->size == 1 || symbol->size == 2 || symbol->size == 4))
			node->type.c = type_integer(checker->arena, symbol->size, false);
	return NULL;
}

static struct error *reg_check(struct checker *checker, struct node *node)
{
	const char *name = child_of(node, 0)->text;

	if (!text_is_identifier(name))
		return check_error(checker, child_of(node, 0),
				   "this is not the name of a register");
	name = arena_printf(checker->arena, "%%%s", name);
	return register_check(checker, node, arch_host()->register_spell(name));
}

static struct error *cgroupid_check(struct checker *checker, struct node *node)
{
	struct stat status;

	if (stat(child_of(node, 0)->text, &status) != 0)
		return node_blame(
			checker, node,
			error_errno("cannot find the cgroup %s", child_of(node, 0)->text));
	node_set_number(node, status.st_ino, false);
	return NULL;
}

const struct builtin memory_builtins[] = {
	{ "str", "_?i", KIND_STRING, str_check, cut_run },
	{ "buf", "_?i", KIND_BUFFER, buf_check, cut_run },
	{ "kptr", "_", KIND_POINTER, identity_check },
	{ "uptr", "_", KIND_POINTER, identity_check },
	{ "kaddr", "S", KIND_INTEGER, kaddr_check },
	{ "jiffies", NULL, KIND_INTEGER, jiffies_check, .detail = "jiffies_64" },
	{ "uaddr", "S", KIND_POINTER, uaddr_check },
	{ "reg", "S", KIND_INTEGER, reg_check },
	{ "memcmp", "__I", KIND_INTEGER, memcmp_check, memcmp_run, .is_signed = true },
	{ "cgroupid", "S", KIND_INTEGER, cgroupid_check },
	{ 0 },
};
