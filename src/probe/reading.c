/*
 * The kernel's types do not mean what C's do: ":string" wants the address of the text, and a
 * number's type says how many bytes are read, whatever lies there. So the place and the type that
 * the user wrote, or else its C type, are turned into a fetch that reads just the value. With
 * `name` a char * in %si, `tag` a char[8] at 16(%di), and `len` a u16 at 24(%di):
 *
 *   name          +0(%si)     text
 *   p->tag        +16(%di)    text, of at most 8 bytes
 *   p->len:u64    +24(%di)    a number, still of 16 bits
 */
#include "ftctl/probe/reading.h"

#include "ftctl/base/ip_address.h"
#include "ftctl/base/number.h"
#include "ftctl/base/suggest.h"
#include "ftctl/base/text.h"
#include "ftctl/symbols/arch.h"
#include "ftctl/types/counted_text.h"

#define LIST_BYTES_MAX 2048

/* A number's type, as the user writes it. */
struct scalar {
	enum mark_kind kind;
	unsigned int bits;
	unsigned int shift, width; /* of "b4@8/32" */
};

static bool is_word_bits(uint64_t bits)
{
	return bits == 8 || bits == 16 || bits == 32 || bits == 64;
}

const char *word_type(char letter)
{
	assert(letter == 'x' || letter == 'u');
	if (kernel_word_bits() == 32)
		return letter == 'x' ? "x32" : "u32";
	return letter == 'x' ? "x64" : "u64";
}

static bool is_constant(const struct fetch *fetch)
{
	return *fetch->text == '\\';
}

static bool is_block(const struct place *place)
{
	return place->type && (place->type->kind == TYPE_ARRAY || type_is_aggregate(place->type));
}

/* "$comm" and a quoted constant are strings, and no addresses of strings. */
static bool is_literal_text(const struct place *place)
{
	const char *text = place->fetch.text;

	return !place->type &&
	       (text_equal(text, "$comm") || text_equal(text, "$COMM") || text_after(text, "\\\""));
}

/* "+8(%di):string" is the text at that address; "name:string" is what `name` points to. */
static struct error *contents_find(struct arena *arena, struct place *place)
{
	const struct type *type = place->type;

	if (fetch_is_memory(&place->fetch) && (!type || is_block(place) || type->size == 1))
		return NULL;
	if (place->unavailable)
		return NULL;
	if (is_block(place))
		return error_new("it is in a register, and has no address");
	return place_follow(arena, place, 0, false);
}

static struct error *text_make(struct arena *arena, struct place place, bool user,
			       struct reading *reading)
{
	uint64_t length = place.type && place.type->kind == TYPE_ARRAY ? place.type->size : 0;

	TRY(contents_find(arena, &place));
	reading->form = FORM_TEXT;
	reading->count = MIN(length, MARK_AMOUNT_MAX);
	reading->fetch = place.fetch;
	if (user && place.fetch.pointer) {
		reading->fetch.user = true;
		reading->fetch = fetch_moved(arena, reading->fetch, 0);
	}
	return NULL;
}

static enum mark_kind kind_of(const struct type *type)
{
	if (type && type->kind == TYPE_FLOAT)
		return MARK_FLOAT;
	if (!type || (type->kind != TYPE_INTEGER && type->kind != TYPE_ENUM))
		return MARK_HEX;
	return type->is_signed ? MARK_SIGNED : MARK_UNSIGNED;
}

static struct notation notation_of(const struct type *type)
{
	if (type && type->is_big_endian)
		return (struct notation){ NOTATION_BIG_ENDIAN, true };
	return (struct notation){ 0 };
}

static struct error *list_make(struct arena *arena, struct place place, struct scalar element,
			       uint64_t count, struct reading *reading)
{
	if (!count || count > LIST_BYTES_MAX / (element.bits / 8))
		return error_hint(
			error_new("an array needs a length, of at most %d bytes", LIST_BYTES_MAX),
			"read a part of it, with a type such as :u%u[16]", element.bits);
	if (element.kind == MARK_FLOAT || element.width)
		return error_hint(
			error_new("an array of floats or bitfields cannot be read at once"),
			"name its elements: a[0] a[1]");
	TRY(contents_find(arena, &place));
	*reading =
		(struct reading){ FORM_LIST,	place.fetch,	element.kind,
				  element.bits, .count = count, .unavailable = place.unavailable };
	return NULL;
}

static struct error *number_make(struct arena *arena, const struct place *place,
				 struct reading *reading)
{
	const struct type *type = place->type;
	unsigned int type_bits = type ? type->size * 8 : kernel_word_bits();

	reading->kind = kind_of(type);
	if (place->unavailable)
		return NULL;
	reading->bits = place->bit_size ?: type_bits;
	reading->shift = place->bit_offset;
	reading->is_bitfield = place->bit_size || place->bit_offset;
	if (reading->shift + reading->bits > 64 ||
	    (!reading->is_bitfield && !is_word_bits(reading->bits)))
		return error_new("tracefs cannot read a value of type %s",
				 type_spelling(arena, type));
	return NULL;
}

/* A string of Go or Rust, or if `follows` a pointer to one. */
static bool is_counted_text(const struct type *type, bool follows)
{
	return type_is_counted_text(type) || (follows && type && type->kind == TYPE_POINTER &&
					      type_is_counted_text(type->target));
}

static struct error *counted_text_make(struct arena *arena, struct place place,
				       struct reading *reading)
{
	struct reading *length = arena_make(arena, struct reading);
	struct place pointer, count;

	if (place.type->kind == TYPE_POINTER)
		TRY(place_element(arena, &place, 0));
	TRY(counted_text_split(arena, place, &pointer, &count));
	reading->unavailable = pointer.unavailable ?: count.unavailable;
	reading->length = length;
	*length = (struct reading){ FORM_NUMBER, count.fetch, MARK_UNSIGNED, count.type->size * 8 };
	return text_make(arena, pointer, false, reading);
}

static const char *address_advice(uint64_t size)
{
	if (size == IPV4_SIZE)
		return "did you mean ipv4?";
	return size == IPV6_SIZE ? "did you mean ipv6?" : "name the member that is the address";
}

/* The address may be the value, or what that points to. `follows` is as for reading_make(). */
static struct error *address_make(struct arena *arena, struct place place,
				  const struct notation_type *wanted, bool follows,
				  struct reading *reading)
{
	const struct type *type = place.type;
	uint64_t size = wanted->bits / 8;
	bool is_pointer = type && type->kind == TYPE_POINTER && type->target;

	if (is_pointer && (follows || size == IPV6_SIZE || type->target->kind != TYPE_VOID)) {
		type = type->target->size > 1 ? type->target : NULL;
		TRY(place_follow(arena, &place, 0, false));
	} else if (!type && size == IPV6_SIZE) {
		TRY(contents_find(arena, &place));
	}
	if (type && text_after(type->name, "sockaddr"))
		return error_hint(
			error_new("a %s has more than an address", type_spelling(arena, type)),
			"name the member, as in ((struct sockaddr_in *)p)->sin_addr:ipv4 or "
			"((struct sockaddr_in6 *)p)->sin6_addr");
	/* A register or a wider integer starts with an address of IPv4. */
	if (type && type->size != size &&
	    (size == IPV6_SIZE || type->size != 8 || is_block(&place)))
		return error_hint(
			error_new("%s has %" PRIu64 " bytes, and an address of IPv%c has %" PRIu64,
				  type_spelling(arena, type), type->size, wanted->name[3], size),
			"%s", address_advice(type->size));
	if (size == IPV4_SIZE) {
		place.type = type_integer(arena, IPV4_SIZE, false);
		*reading =
			(struct reading){ .fetch = place.fetch, .unavailable = place.unavailable };
		TRY(number_make(arena, &place, reading));
	} else {
		if (!fetch_is_memory(&place.fetch) && !place.unavailable)
			return error_new("it is in registers, and tracefs cannot join those");
		place.type = NULL;
		TRY(list_make(arena, place, (struct scalar){ MARK_UNSIGNED, 8 }, size, reading));
	}
	reading->notation = (struct notation){ wanted->kind };
	return NULL;
}

/* By the place's C type. */
static struct error *natural_make(struct arena *arena, struct place place, bool follows_strings,
				  struct reading *reading)
{
	const struct type *type = place.type, *element = type ? type->target : NULL;
	bool in_memory = fetch_is_memory(&place.fetch);
	struct error *error;
	string_list members;

	if (is_counted_text(type, follows_strings))
		return counted_text_make(arena, place, reading);
	if (element && element->is_character &&
	    (type->kind == TYPE_ARRAY ? in_memory : follows_strings))
		return text_make(arena, place, false, reading);
	if (!is_block(&place) || place.unavailable ||
	    (!in_memory && type->size <= arch_host()->word_size)) {
		reading->notation = notation_of(place.bit_size % 16 ? NULL : type);
		return number_make(arena, &place, reading);
	}
	if (element && !element->count && !type_is_aggregate(element) &&
	    is_word_bits(element->size * 8)) {
		TRY(list_make(arena, place, (struct scalar){ kind_of(element), element->size * 8 },
			      type->count, reading));
		reading->notation = notation_of(element);
		return NULL;
	}
	if (text_equal(type->name, "in6_addr"))
		return address_make(arena, place, notation_type_find("ipv6"), true, reading);
	error = error_new("a value of type %s cannot be read at once", type_spelling(arena, type));
	if (element)
		return error_hint(error, "name one of its elements");
	members = type_member_names(arena, type);
	return error_hint(error, "name one of its members: %s",
			  text_join_some(arena, &members, 12));
}

static bool bitfield_parse(const char *text, struct scalar *wanted)
{
	int64_t width, shift, bits;

	if (!number_scan(&text, &width) || *text++ != '@' || !number_scan(&text, &shift) ||
	    *text++ != '/' || !number_scan(&text, &bits) || *text || !is_word_bits(bits) ||
	    width <= 0 || shift < 0 || width > bits || shift > bits - width)
		return false;
	*wanted = (struct scalar){ MARK_UNSIGNED, bits, shift, width };
	return true;
}

static bool scalar_parse(const char *text, struct scalar *wanted)
{
	static const char letters[] = "suxf";
	static const enum mark_kind kinds[] = { MARK_SIGNED, MARK_UNSIGNED, MARK_HEX, MARK_FLOAT };
	const char *letter = *text ? strchr(letters, *text) : NULL;
	uint64_t bits;

	if (*text == 'b')
		return bitfield_parse(text + 1, wanted);
	if (!letter || !number_parse(text + 1, &bits) || !is_word_bits(bits) ||
	    (*letter == 'f' && bits < 32))
		return false;
	*wanted = (struct scalar){ kinds[letter - letters], bits };
	return true;
}

/* Where a function's types are not known, an argument is a pointer to void. */
static bool has_unknown_size(const struct place *place)
{
	const struct type *type = place->type;

	return !place->bit_size && !place->unavailable &&
	       (!type || (type->kind == TYPE_POINTER && type->target->kind == TYPE_VOID));
}

/* A type that is wider than the value must not take in the bytes beside it. */
static struct error *retype(struct arena *arena, struct place place, struct scalar wanted,
			    struct reading *reading)
{
	if (is_block(&place))
		place.type = NULL;
	if (wanted.bits > kernel_word_bits() && has_unknown_size(&place)) {
		if (place.type || !(fetch_is_memory(&place.fetch) || is_constant(&place.fetch)))
			return error_hint(
				error_new("a register or a pointer has only 32 bits here"),
				"use a type of 32 bits; a value of 64 takes two arguments, from an "
				"odd one on: low=arg3:u32 high=arg4:s32");
		place.type = type_integer(arena, 8, false);
	}
	TRY(number_make(arena, &place, reading));
	if (wanted.width) {
		if (wanted.shift + wanted.width > reading->bits && !place.unavailable)
			return error_new("the value has only %u bits", reading->bits);
		reading->shift += wanted.shift;
		reading->is_bitfield = true;
		wanted.bits = wanted.width;
	}
	if (wanted.bits > reading->bits && wanted.kind == MARK_FLOAT && !place.unavailable)
		return error_new("the value has only %u bits", reading->bits);
	if (wanted.bits <= reading->bits || wanted.kind == MARK_HEX)
		reading->kind = wanted.kind;
	reading->bits = MIN(reading->bits, wanted.bits);
	reading->type = NULL;
	return NULL;
}

static struct error *errno_make(struct arena *arena, struct place place, struct reading *reading)
{
	place_unwrap(arena, &place);
	reading->fetch = place.fetch;
	if (is_block(&place) || kind_of(place.type) == MARK_FLOAT)
		return error_new("a value of type %s holds no error code",
				 type_spelling(arena, place.type));
	TRY(number_make(arena, &place, reading));
	if (reading->kind != MARK_SIGNED && reading->bits < 32 && !place.unavailable)
		return error_hint(
			error_new(
				"the value is unsigned and has %u bits, so it holds no error code",
				reading->bits),
			"an error is a number from -4095 to -1");
	return NULL;
}

static struct error *path_make(struct arena *arena, struct place place, struct reading *reading)
{
	const struct path_layout *layout = NULL;

	TRY(place_dentry(arena, &place, &layout));
	*reading = (struct reading){ FORM_PATH,
				     place.fetch,
				     MARK_HEX,
				     kernel_word_bits(),
				     .unavailable = place.unavailable,
				     .path = layout };
	return NULL;
}

/* `count` is an array's, or 0. */
static struct error *noted_make(struct arena *arena, struct place place,
				const struct notation_type *type, uint64_t count, bool follows,
				struct reading *reading)
{
	struct scalar number = { MARK_UNSIGNED, type->bits };

	if (count && type->kind != NOTATION_BIG_ENDIAN)
		return error_hint(error_new("an array of %s cannot be read at once", type->name),
				  "name its elements: a[0]:%s a[1]:%s", type->name, type->name);
	if (count)
		TRY(list_make(arena, place, number, count, reading));
	else if (type->kind == NOTATION_BIG_ENDIAN)
		TRY(retype(arena, place, number, reading));
	else if (type->kind == NOTATION_ERRNO)
		TRY(errno_make(arena, place, reading));
	else if (type->kind == NOTATION_PATH)
		TRY(path_make(arena, place, reading));
	else
		TRY(address_make(arena, place, type, follows, reading));
	if (reading->form == FORM_NUMBER && reading->bits < type->bits && !reading->unavailable)
		return error_new("the value has only %u bits", reading->bits);
	reading->notation = (struct notation){ type->kind };
	reading->type = NULL;
	return NULL;
}

static struct error *type_error(const char *type)
{
	auto_arena struct arena *arena = arena_new();
	string_list names = text_split(arena, TYPE_NAMES, " ");
	struct suggestions near = { .wanted = type };
	struct error *error = error_hint(
		error_new("'%s' is not a type", type),
		"the types are u8 to u64, s8 to s64, x8 to x64, f32, f64, string, ustring, "
		"symbol, symstr, errno, be16 to be64, ipv4, ipv6, path, char[N], b4@8/32, and "
		"arrays as in u32[4]");

	/* Every integer's type is near to many others. */
	vector_each(name, &names)
		if (strlen(*name) > 3)
			suggest_offer(&near, *name);
	return suggest_hint(error, &near);
}

static struct error *typed_make(struct arena *arena, struct place place, const char *type,
				bool follows, struct reading *reading)
{
	const char *open = strchrnul(type, '['), *name = arena_strndup(arena, type, open - type);
	const char *length = *open ? text_before(arena, open + 1, "]") : NULL;
	bool is_string = text_equal(name, "string") || text_equal(name, "ustring");
	struct scalar wanted;
	uint64_t count = 0;

	if (*open && (!length || !number_parse(length, &count)))
		return error_new("'%s' is not a type: an array is written as in u32[4]", type);
	if (notation_type_find(name) && (count || !*open))
		return noted_make(arena, place, notation_type_find(name), count, follows, reading);
	if (is_string && !*open && is_counted_text(place.type, true))
		return counted_text_make(arena, place, reading);
	if ((is_string || text_equal(name, "char")) && is_counted_text(place.type, true))
		return error_hint(error_new("this string has its own length, and is no %s", type),
				  "leave out the type; --string-size says how much of it is read");
	if (is_string && !*open)
		return text_make(arena, place, *name == 'u', reading);
	if (text_equal(name, "char")) {
		TRY(text_make(arena, place, false, reading));
		reading->count = MIN(MAX(count, 1), MARK_AMOUNT_MAX);
		return NULL;
	}
	if (is_string || text_equal(type, "symbol") || text_equal(type, "symstr") || *type == '%') {
		if (is_string)
			TRY(contents_find(arena, &place));
		*reading =
			(struct reading){ FORM_KERNEL, place.fetch, .count = count,
					  .kernel_type = type, .unavailable = place.unavailable };
		return NULL;
	}
	if (!scalar_parse(name, &wanted))
		return type_error(type);
	if (*open)
		return list_make(arena, place, wanted, count, reading);
	return retype(arena, place, wanted, reading);
}

struct error *reading_make(struct arena *arena, struct place place, const char *type,
			   bool follows_strings, struct reading *reading)
{
	struct fetch halves[2] = { 0 };

	if (!type)
		place_unwrap(arena, &place);
	if (kernel_word_bits() == 32 && place_halve(arena, &place, halves))
		place = (struct place){ halves[0], place.type };
	*reading = (struct reading){ .fetch = place.fetch,
				     .type = place.type,
				     .unavailable = place.unavailable };
	if (is_literal_text(&place)) {
		if (type && !text_equal(type, "string"))
			return error_new("this can only be a string");
		reading->form = FORM_KERNEL;
		reading->kernel_type = "string";
		return NULL;
	}
	/* In the kernel's syntax, "%di:char" is the register's own low byte. */
	if (type && text_equal(type, "char") && !fetch_is_memory(&place.fetch))
		type = "u8";
	if (type)
		TRY(typed_make(arena, place, type, follows_strings, reading));
	else
		TRY(natural_make(arena, place, follows_strings, reading));
	reading->sum = place.sum;
	if (!halves[1].text || reading->form != FORM_NUMBER || reading->shift + reading->bits <= 32)
		return NULL;
	reading->high = halves[1].text;
	return reading->is_bitfield ? error_new("those bits lie in the second of two registers")
				    : NULL;
}

bool reading_needs_halves(const struct reading *reading)
{
	return reading->form == FORM_NUMBER && !reading->unavailable && !reading->is_bitfield &&
	       reading->bits > kernel_word_bits() &&
	       (reading->high || is_constant(&reading->fetch));
}

bool reading_is_string(const struct reading *reading)
{
	return reading->form == FORM_TEXT || reading->form == FORM_PATH ||
	       (reading->form == FORM_KERNEL && !reading->count &&
		!text_equal(reading->kernel_type, "symbol"));
}
