/*
 * Turns the operands of a USDT note into kernel fetch arguments. The note has what the compiler
 * gave its assembler, with a size in bytes in front, which is negative for a signed value. The
 * kernel has other names for registers, and knows neither their parts nor an index:
 *
 *   -4@-36(%rbp)       -36(%bp):s32
 *   2@%si              %si:u16
 *   1@%ah              %ax:b8@8/16
 *   -4@$5              \5:s32
 *   8@r2               on armhf, %r2 and %r3
 *   8@(%rdi,%rsi,8)    unavailable, with the reason; the other arguments can still be read
 *
 * The architecture parses the operand. This file adds the size, and the addresses of symbols.
 */

#include "ftctl/base/text.h"
#include "ftctl/symbols/elf_symbols.h"
#include "ftctl/symbols/usdt.h"

/* The length of the "-4@" or "8f@" that starts an argument; 0 if the text has none. */
static size_t prefix_length(const char *text)
{
	const char *digits = text_skip(text, "-"), *end = digits + strspn(digits, "0123456789");
	const char *operand = text_after(text_skip(end, "f"), "@");

	return end > digits && operand ? operand - text : 0;
}

/* An operand can hold blanks, "8@[sp, 16]", so only the next prefix ends it. */
static size_t argument_length(const char *text)
{
	bool prefixed = prefix_length(text);
	const char *end = strchrnul(text, ' ');

	while (*end && prefixed && !prefix_length(end + 1))
		end = strchrnul(end + 1, ' ');
	return end - text;
}

static const char *memory_fetch(struct elf_file *elf, const struct usdt_site *site,
				const struct operand *operand, struct fetch *fetch)
{
	const struct arch *arch = elf->arch;

	if (!operand->base) {
		/* The kernel adds this to the site's run-time address less its file offset. */
		*fetch = fetch_global(
			elf->arena, "",
			(int64_t)((uint64_t)operand->value - site->address + site->offset));
		return NULL;
	}
	if (operand->value != (int32_t)operand->value)
		return "its offset is too large for tracefs";
	*fetch = fetch_memory(elf->arena, fetch_direct(operand->base), operand->value, false);
	fetch->cannot_fail = text_equal(operand->base, arch->stack_pointer) ||
			     (text_equal(operand->base, arch->frame_pointer) && operand->value < 0);
	return NULL;
}

static const char *symbol_add(struct elf_file *elf, struct operand *operand)
{
	auto_error struct error *error = NULL;
	uint64_t address = 0;

	if (elf->position_independent && (operand->base || operand->kind == OPERAND_CONSTANT))
		return "it depends on the address where the file is loaded";
	error = elf_symbol_address(elf, operand->symbol, &address);
	if (error)
		return arena_strdup(elf->arena, error->message);
	operand->value = (int64_t)((uint64_t)operand->value + address);
	return NULL;
}

/* The note names only the first register of a pair. */
static const char *pair_complete(const struct arch *arch, struct usdt_argument *argument)
{
	const struct register_list *registers = &arch->dwarf_registers;

	for (size_t i = 0; i + 1 < registers->count; i++)
		if (text_equal(registers->names[i], argument->fetch.text))
			argument->high = registers->names[i + 1];
	return argument->high ? NULL : "no register follows that of its lower half";
}

/* Returns the reason if the argument is unavailable. */
static const char *argument_parse(struct elf_file *elf, const struct usdt_site *site,
				  struct usdt_argument *argument)
{
	size_t prefix = prefix_length(argument->operand);
	long size = prefix ? strtol(argument->operand, NULL, 10) : (long)elf->arch->word_size;
	struct operand operand = elf->arch->operand_parse(elf->arena, argument->operand + prefix);
	const char *reason = operand.symbol ? symbol_add(elf, &operand) : operand.reason;

	argument->bits = elf->arch->word_size * 8;
	if (size < -8 || size > 8 || __builtin_popcountl(labs(size)) != 1)
		return "tracefs reads values of 1, 2, 4 or 8 bytes";
	argument->bits = 8 * labs(size);
	argument->is_float = prefix && argument->operand[prefix - 2] == 'f';
	argument->is_signed = size < 0 && !argument->is_float;
	if (reason)
		return reason;
	if (argument->is_float && argument->bits < 32)
		return "ftctl reads floats of 4 or 8 bytes";
	if (operand.kind == OPERAND_MEMORY)
		return memory_fetch(elf, site, &operand, &argument->fetch);
	argument->is_constant = operand.kind == OPERAND_CONSTANT;
	if (argument->is_constant) {
		argument->fetch = fetch_constant(elf->arena, operand.value);
		return NULL;
	}
	argument->fetch = fetch_direct(operand.base);
	if (argument->bits > elf->arch->word_size * 8)
		return pair_complete(elf->arch, argument);
	argument->bits = MIN(argument->bits, operand.width);
	argument->shift = operand.shift;
	return NULL;
}

void usdt_arguments_parse(struct elf_file *elf, const char *text, struct usdt_site *site)
{
	for (text = text_skip_blanks(text); *text; text = text_skip_blanks(text)) {
		size_t length = argument_length(text);
		struct usdt_argument argument = {
			.operand = text_trim(elf->arena, arena_strndup(elf->arena, text, length)),
		};

		argument.unavailable = argument_parse(elf, site, &argument);
		vector_push(elf->arena, &site->arguments, argument);
		text += length;
	}
}

const char *usdt_argument_text(struct arena *arena, const struct usdt_argument *argument)
{
	const char *letter = argument->is_signed ? "s" : "u";

	if (argument->unavailable)
		return NULL;
	if (argument->high)
		return arena_printf(arena, "%s:u32,%s:%s32", argument->fetch.text, argument->high,
				    letter);
	if (argument->shift)
		return arena_printf(arena, "%s:b8@8/16", argument->fetch.text);
	return arena_printf(arena, "%s:%s%u", argument->fetch.text,
			    argument->is_float ? "x" : letter, argument->bits);
}
