/* The functions that make or compare text. */
#include <arpa/inet.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>

#include "builtins.h"
#include "script/syntax/constants.h"

#define MAC_SIZE 6

static struct datum symbol_text(struct machine *machine, const char *name, uint64_t address)
{
	char text[sizeof("0x") + 16];

	snprintf(text, sizeof(text),
		 address || !script_is_new(machine->script) ? "0x%" PRIx64 : "%" PRIx64, address);
	return text_keep(machine, name ?: text);
}

static struct datum ksym_run(struct machine *machine, const struct node *node)
{
	uint64_t address = number_run(machine, node, 0), size;
	const struct kernel_symbol *symbol =
		kallsyms_at(machine->printer->kallsyms, address, &size);

	return symbol_text(machine, symbol ? symbol->name : NULL, address);
}

static struct error *usym_check(struct checker *checker, struct node *node)
{
	checker->script->names_addresses |= !hook_is_timer(checker->hook);
	return NULL;
}

static struct datum usym_run(struct machine *machine, const struct node *node)
{
	struct frame frame = { number_run(machine, node, 0) };

	if (machine->event && machine->script->names_addresses)
		stacks_name_address(machine->script->stacks, machine->event, &frame);
	return symbol_text(machine, frame.names_file ? NULL : frame.name, frame.address);
}

/* An address in memory is read as its bytes, whatever its type. */
static struct error *bytes_check(struct checker *checker, struct node *argument, size_t size,
				 size_t other_size)
{
	TRY(node_check(checker, argument));
	if (argument->type.kind == KIND_OBJECT &&
	    (argument->type.c->size == size || argument->type.c->size == other_size))
		load_wrap(checker, argument, (struct load){ LOAD_BYTES, argument->type.c->size },
			  (struct value_type){ KIND_ARRAY, .bits = 8 });
	if (argument->type.kind == KIND_ARRAY || argument->type.kind == KIND_BUFFER ||
	    (size == 4 && argument->type.kind == KIND_INTEGER))
		return NULL;
	return check_error(checker, argument, "an address is needed here, and this is %s",
			   type_name(checker->arena, &argument->type));
}

static struct error *ntop_check(struct checker *checker, struct node *node)
{
	if (node->children.count > 1)
		TRY(integer_check(checker, child_of(node, 0)));
	return bytes_check(checker, child_last(node), sizeof(struct in_addr),
			   sizeof(struct in6_addr));
}

static struct datum ntop_run(struct machine *machine, const struct node *node)
{
	uint64_t family = node->children.count > 1 ? number_run(machine, node, 0) : 0;
	struct datum given = node_run(machine, child_last(node));
	char text[INET6_ADDRSTRLEN], address[sizeof(struct in6_addr)] = "";

	if (given.length)
		memcpy(address, given.bytes, MIN(given.length, sizeof(address)));
	else
		memcpy(address, &given.number, sizeof(struct in_addr));
	if (node->children.count == 1)
		family = given.length >= sizeof(address) ? AF_INET6 : AF_INET;
	return text_keep(machine, inet_ntop((int)family, address, text, sizeof(text)) ?: "");
}

static struct error *pton_check(struct checker *checker, struct node *node)
{
	const char *text = child_of(node, 0)->text;
	char *address = arena_alloc(checker->arena, sizeof(struct in6_addr));
	bool is_long = strchr(text, ':');

	if (inet_pton(is_long ? AF_INET6 : AF_INET, text, address) != 1)
		return check_error(checker, child_of(node, 0), "this is no IP address");
	*node = (struct node){ NODE_STRING, .at = node->at, address,
			       is_long ? sizeof(struct in6_addr) : sizeof(struct in_addr),
			       .type = { KIND_ARRAY, .bits = 8 } };
	node->type.size = node->number;
	return NULL;
}

static struct error *macaddr_check(struct checker *checker, struct node *node)
{
	return bytes_check(checker, child_of(node, 0), MAC_SIZE, MAC_SIZE);
}

static struct datum macaddr_run(struct machine *machine, const struct node *node)
{
	struct cursor bytes = datum_bytes(argument_run(machine, node, 0));
	auto_buffer struct buffer text = { 0 };

	for (int i = 0; i < MAC_SIZE; i++)
		buffer_printf(&text, "%s%02X", i ? ":" : "",
			      (unsigned int)cursor_number(&bytes, 1));
	return datum_keep(machine, text.data, text.length);
}

static struct error *bswap_check(struct checker *checker, struct node *node)
{
	node->type.bits = child_of(node, 0)->type.bits ?: 64;
	return NULL;
}

static struct datum bswap_run(struct machine *machine, const struct node *node)
{
	return datum_number(__builtin_bswap64(number_run(machine, node, 0)) >>
			    (64 - node->type.bits));
}

/* As in bpftrace, it gives 0 or 1. */
static struct datum strncmp_run(struct machine *machine, const struct node *node)
{
	struct cursor a = datum_bytes(argument_run(machine, node, 0)),
		      b = datum_bytes(argument_run(machine, node, 1));
	uint64_t limit = number_run(machine, node, 2);

	return datum_number(MIN(a.left, limit) != MIN(b.left, limit) ||
			    memcmp(a.at, b.at, MIN(a.left, limit)) != 0);
}

/* Where the second string starts in the first; or -1. */
static struct datum strstr_run(struct machine *machine, const struct node *node)
{
	struct cursor whole = datum_bytes(argument_run(machine, node, 0)),
		      part = datum_bytes(argument_run(machine, node, 1));
	const char *found = memmem(whole.at, whole.left, part.at, part.left);

	return datum_number(found ? (uint64_t)(found - whole.at) : UINT64_MAX);
}

static struct datum strcontains_run(struct machine *machine, const struct node *node)
{
	return datum_number(strstr_run(machine, node).number != UINT64_MAX);
}

static struct datum strlen_run(struct machine *machine, const struct node *node)
{
	return datum_number(argument_run(machine, node, 0).length);
}

static struct error *strcap_check(struct checker *checker, struct node *node)
{
	node_set_literal(checker, node,
			 child_of(node, 0)->type.size ?: checker->script->config.max_strlen, false);
	return NULL;
}

static struct error *str_concat_check(struct checker *checker, struct node *node)
{
	node->type.size = checker->script->config.max_strlen;
	return NULL;
}

static struct datum str_concat_run(struct machine *machine, const struct node *node)
{
	struct datum a = argument_run(machine, node, 0), b = argument_run(machine, node, 1), both;
	uint64_t limit = machine->script->config.max_strlen - 1;
	auto_buffer struct buffer text = { 0 };

	buffer_add(&text, a.bytes ?: "", a.length);
	buffer_add(&text, b.bytes ?: "", b.length);
	machine->cut_strings += text.length > limit;
	both = datum_keep(machine, text.data, MIN(text.length, limit));
	both.is_own = a.is_own && b.is_own;
	return both;
}

/* The new dialect takes either sign, and has the kernel's words where those are not the C
 * library's. */
static struct datum strerror_run(struct machine *machine, const struct node *node)
{
	static const struct {
		int code;
		const char *text;
	} wordings[] = {
		{ EIO, "I/O error" },
		{ EBADF, "Bad file number" },
		{ EAGAIN, "Try again (operation would block)" },
		{ ENOMEM, "Out of memory" },
		{ EXDEV, "Cross-device link" },
		{ ENFILE, "File table overflow" },
		{ ENOTTY, "Not a typewriter" },
		{ EDOM, "Math argument out of domain of func" },
		{ ERANGE, "Math result not representable" },
		{ EDEADLK, "Resource deadlock would occur" },
		{ ENOLCK, "No record locks available" },
		{ ENOSYS, "Invalid system call number" },
		{ ELOOP, "Too many symbolic links encountered" },
		{ EBADMSG, "Not a data message" },
		{ EILSEQ, "Illegal byte sequence" },
		{ EOPNOTSUPP, "Operation not supported on transport endpoint" },
		{ ENETRESET, "Network dropped connection because of reset" },
		{ EDQUOT, "Quota exceeded" },
		{ ECANCELED, "Operation Canceled" },
	};
	int code = (int)number_run(machine, node, 0);
	const char *text;

	if (!script_is_new(machine->script))
		return text_keep(machine, strerror(code));
	if (code < 0 && code > INT_MIN)
		code = -code;
	text = strerror(code);
	for (size_t i = 0; i < ARRAY_COUNT(wordings); i++)
		if (wordings[i].code == code)
			text = wordings[i].text;
	return text_keep(machine, text_after(text, "Unknown error") ? "Unknown error" : text);
}

/* A number that has no name is shown as it is. */
static struct datum name_keep(struct machine *machine, const char *prefix, const char *name,
			      uint64_t number)
{
	auto_buffer struct buffer text = { 0 };

	if (name)
		buffer_printf(&text, "%s%s", prefix, name);
	else
		buffer_add_signed(&text, (int64_t)number);
	return datum_keep(machine, text.data, text.length);
}

static struct datum signal_name_run(struct machine *machine, const struct node *node)
{
	uint64_t number = number_run(machine, node, 0);

	if (script_is_new(machine->script))
		return text_keep(machine, number < NSIG ? strsignal((int)number) : "N/A");
	return name_keep(machine, "SIG", signal_abbreviation(number), number);
}

static struct datum syscall_name_run(struct machine *machine, const struct node *node)
{
	uint64_t number = number_run(machine, node, 0);

	if (script_is_new(machine->script))
		return text_keep(machine, syscall_name(number) ?: "Unknown syscall");
	return name_keep(machine, "", syscall_name(number), number);
}

const struct builtin text_builtins[] = {
	{ "ksym", "i", KIND_STRING, NULL, ksym_run },
	{ "usym", "i", KIND_STRING, usym_check, usym_run },
	{ "ntop", "_?_", KIND_STRING, ntop_check, ntop_run },
	{ "pton", "S", KIND_ARRAY, pton_check },
	{ "macaddr", "_", KIND_STRING, macaddr_check, macaddr_run },
	{ "bswap", "i", KIND_INTEGER, bswap_check, bswap_run },
	{ "strncmp", "tti", KIND_INTEGER, NULL, strncmp_run },
	{ "strcontains", "tt", KIND_INTEGER, NULL, strcontains_run, .is_test = true },
	{ "strstr", "tt", KIND_INTEGER, NULL, strstr_run, .is_signed = true },
	{ "signal_name", "i", KIND_STRING, NULL, signal_name_run },
	{ "syscall_name", "i", KIND_STRING, NULL, syscall_name_run },
	{ "strlen", "t", KIND_INTEGER, NULL, strlen_run },
	{ "strcap", "t", KIND_INTEGER, strcap_check },
	{ "str_concat", "tt", KIND_STRING, str_concat_check, str_concat_run },
	{ "strerror", "i", KIND_STRING, NULL, strerror_run },
	{ 0 },
};
