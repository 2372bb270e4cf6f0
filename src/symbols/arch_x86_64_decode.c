/*
 * Finds the length of an x86-64 instruction, and where it jumps. To search the bytes for jumps
 * would not do: "mov %esi,-16(%rbp)" is 89 75 f0, and 75 f0 alone is a jne. An instruction is
 *
 *   prefixes   opcode   ModRM   SIB   displacement   immediate
 *   66 41      81       7c      24    08             34 12       cmpw $0x1234,8(%r12)
 *
 * The opcode says whether ModRM and an immediate follow, and ModRM says what lies between.
 */
#include "arch_x86_64_decode.h"

#include "ftctl/base/cursor.h"
#include "ftctl/base/number.h"

/*
 * What follows each opcode:
 *
 *   .  nothing      b  a byte             z  2 or 4 bytes     v  2, 4 or 8 bytes
 *   m  ModRM        B  ModRM and a byte   Z  ModRM and z      t, T  as B and Z for test, else as m
 *   w  2 bytes      e  3 bytes            d  4 bytes          a  an address
 *   p  it is a prefix                     -  it is no opcode
 */
static const char one_byte[16][17] = {
	"mmmmbz--mmmmbz--", "mmmmbz--mmmmbz--", "mmmmbzp-mmmmbzp-", "mmmmbzp-mmmmbzp-",
	"pppppppppppppppp", "................", "---mppppzZbB....", "bbbbbbbbbbbbbbbb",
	"BZ-Bmmmmmmmmmmmm", "..........-.....", "aaaa....bz......", "bbbbbbbbvvvvvvvv",
	"BBw.--BZe.w..b-.", "mmmm---.mmmmmmmm", "bbbbbbbbdd-b....", "p.pp..tT......mm",
};

/* After 0f. */
static const char two_byte[16][17] = {
	"mmmm-.....-.-m.B", "mmmmmmmmmmmmmmmm", "mmmm----mmmmmmmm", "......-.--------",
	"mmmmmmmmmmmmmmmm", "mmmmmmmmmmmmmmmm", "mmmmmmmmmmmmmmmm", "BBBBmmm.mmmmmmmm",
	"dddddddddddddddd", "mmmmmmmmmmmmmmmm", "...mBmmm...mBmmm", "mmmmmmmmmmBmmmmm",
	"mmBmBBBm........", "mmmmmmmmmmmmmmmm", "mmmmmmmmmmmmmmmm", "mmmmmmmmmmmmmmmm",
};

struct decoder {
	struct cursor bytes;
	bool is_short, is_wide, has_short_address, refuses_probe;
	unsigned int map; /* 0 for opcodes of one byte; then 0f, 0f 38, 0f 3a and on */
	unsigned int opcode;
};

static unsigned int byte_take(struct decoder *decoder)
{
	return cursor_number(&decoder->bytes, 1);
}

static char opcode_form(unsigned int map, unsigned int opcode)
{
	if (map == 0)
		return one_byte[opcode / 16][opcode % 16];
	if (map == 1)
		return two_byte[opcode / 16][opcode % 16];
	return map == 3 ? 'B' : 'm';
}

/* Returns the byte after them. Uprobes take neither lock nor the segments es, cs, ss and ds. */
static unsigned int prefixes_take(struct decoder *decoder)
{
	unsigned int byte = byte_take(decoder);

	for (; opcode_form(0, byte) == 'p'; byte = byte_take(decoder)) {
		decoder->is_short |= byte == 0x66;
		decoder->has_short_address |= byte == 0x67;
		decoder->is_wide = (byte & 0xf8) == 0x48;
		decoder->refuses_probe |= byte == 0xf0 || (byte & 0xe7) == 0x26;
	}
	return byte;
}

static void opcode_take(struct decoder *decoder)
{
	unsigned int first = prefixes_take(decoder);

	decoder->opcode = first;
	if (first == 0x0f) {
		decoder->map = 1;
		decoder->opcode = byte_take(decoder);
		if (decoder->opcode == 0x38 || decoder->opcode == 0x3a) {
			decoder->map = decoder->opcode == 0x38 ? 2 : 3;
			decoder->opcode = byte_take(decoder);
		}
	} else if (first == 0xc5 || first == 0xc4 || first == 0x62) {
		/* VEX and EVEX. The kernel judges their opcodes as if those had no prefix. */
		unsigned int second = byte_take(decoder);

		decoder->map = first == 0xc5 ? 1 : second & 7;
		if (first != 0xc5)
			cursor_take(&decoder->bytes, first == 0xc4 ? 1 : 2);
		decoder->opcode = byte_take(decoder);
		decoder->refuses_probe = true;
	}
}

/* Takes what ModRM brings with it too. Returns its middle bits, which may extend the opcode. */
static unsigned int modrm_take(struct decoder *decoder)
{
	unsigned int modrm = byte_take(decoder), mode = modrm >> 6, base = modrm & 7;

	if (mode != 3 && base == 4)
		base = byte_take(decoder) & 7;
	if (mode == 1)
		cursor_take(&decoder->bytes, 1);
	else if (mode == 2 || (mode == 0 && base == 5))
		cursor_take(&decoder->bytes, 4);
	return modrm >> 3 & 7;
}

static unsigned int immediate_size(const struct decoder *decoder, char form)
{
	switch (form) {
	case 'b':
	case 'B':
	case 't':
		return 1;
	case 'w':
		return 2;
	case 'e':
		return 3;
	case 'd':
		return 4;
	case 'a':
		return decoder->has_short_address ? 4 : 8;
	case 'v':
	case 'z':
	case 'Z':
	case 'T':
		if (decoder->is_wide)
			return form == 'v' ? 8 : 4;
		return decoder->is_short ? 2 : 4;
	default:
		return 0;
	}
}

static enum instruction_kind kind_of(unsigned int map, unsigned int opcode, unsigned int extension)
{
	if (map == 1 && opcode == 0x0b) /* ud2 */
		return INSTRUCTION_END;
	if (map)
		return map == 1 && opcode / 16 == 8 ? INSTRUCTION_BRANCH : INSTRUCTION_OTHER;
	if (opcode == 0xc2 || opcode == 0xc3 || opcode == 0xcc ||
	    (opcode == 0xff && extension == 4))
		return INSTRUCTION_END;
	if (opcode / 16 == 7 || (opcode >= 0xe0 && opcode <= 0xe3))
		return INSTRUCTION_BRANCH;
	if (opcode == 0xe9 || opcode == 0xeb)
		return INSTRUCTION_JUMP;
	return opcode == 0xe8 ? INSTRUCTION_CALL : INSTRUCTION_OTHER;
}

struct instruction x86_64_decode(const unsigned char *code, size_t size)
{
	struct decoder decoder = { cursor_over(code, size) };
	struct instruction instruction = { 0 };
	unsigned int length, extension = 0;
	const void *immediate;
	char form;

	opcode_take(&decoder);
	form = opcode_form(decoder.map, decoder.opcode);
	if (strchr("mBZtT", form))
		extension = modrm_take(&decoder);
	if (extension > 1 && strchr("tT", form))
		form = 'm';
	length = immediate_size(&decoder, form);
	immediate = cursor_take(&decoder.bytes, length);
	if (decoder.bytes.failed || form == '-')
		return instruction;
	instruction.size = size - decoder.bytes.left;
	instruction.kind = kind_of(decoder.map, decoder.opcode, extension);
	instruction.refuses_probe = decoder.refuses_probe;
	if (instruction.kind != INSTRUCTION_OTHER && instruction.kind != INSTRUCTION_END)
		instruction.distance =
			instruction.size +
			(int64_t)number_extend(bytes_number(immediate, length), length * 8, true);
	return instruction;
}
