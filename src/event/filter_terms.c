#include "ftctl/event/filter_terms.h"

#include <ctype.h>

#include "ftctl/base/constants.h"
#include "ftctl/base/errno_names.h"
#include "ftctl/base/number.h"
#include "ftctl/base/text.h"

struct translator {
	struct arena *arena;
	struct filter node; /* as it was */
	const struct operand_terms *terms;
};

static struct filter *test_new(const struct translator *translator, enum comparison comparison,
			       uint64_t number)
{
	struct filter *test = arena_copy(translator->arena, &translator->node, sizeof(*test));
	bool is_signed = translator->terms->kind == VALUE_SIGNED;

	test->comparison = comparison;
	test->literal =
		arena_printf(translator->arena, is_signed ? "%" PRId64 : "%" PRIu64, number);
	test->is_quoted = false;
	test->is_raw = true;
	return test;
}

static struct filter *negated(const struct translator *translator, struct filter *test)
{
	return arena_init(translator->arena, struct filter, FILTER_NOT, test);
}

/* Here NULL is never true. */
static struct filter *either(const struct translator *translator, struct filter *a,
			     struct filter *b)
{
	return a && b ? filter_or(translator->arena, a, b) : (a ?: b);
}

static struct filter *any_bit(const struct translator *translator, uint64_t mask)
{
	return test_new(translator, COMPARE_ANY_BITS, mask);
}

static uint64_t all_bits(const struct translator *translator)
{
	return number_extend(UINT64_MAX, translator->terms->bits, false);
}

static struct filter *swapped_equal(const struct translator *translator, uint64_t number)
{
	uint64_t ones = number_swap(number, translator->terms->bits);
	struct filter *test = NULL;

	if (!translator->terms->is_partial)
		return test_new(translator, COMPARE_EQUAL, ones);
	if (ones != all_bits(translator))
		test = negated(translator, any_bit(translator, all_bits(translator) & ~ones));
	for (; ones; ones &= ones - 1)
		test = filter_and(translator->arena, test, any_bit(translator, ones & -ones));
	return test;
}

/*
 * From the limit's lowest set bit upwards: where it has a 1, a 0 decides for "less". Where it has
 * zeros, the value must have those too.
 */
static struct filter *swapped_less(const struct translator *translator, uint64_t limit)
{
	unsigned int bits = translator->terms->bits;
	struct filter *less = NULL;
	uint64_t zeros = 0;

	for (unsigned int i = __builtin_ctzll(limit); i <= bits; i++) {
		uint64_t stored = i < bits ? number_swap(UINT64_C(1) << i, bits) : 0;

		if (i < bits && !(limit >> i & 1)) {
			zeros |= stored;
			continue;
		}
		if (zeros)
			less = filter_and(translator->arena,
					  negated(translator, any_bit(translator, zeros)), less);
		zeros = 0;
		if (stored)
			less = either(translator, negated(translator, any_bit(translator, stored)),
				      less);
	}
	return less;
}

static struct error *swapped_translate(const struct translator *translator, uint64_t number,
				       struct filter **test)
{
	enum comparison comparison = translator->node.comparison;
	bool takes_equal = comparison == COMPARE_AT_MOST || comparison == COMPARE_GREATER;
	bool is_negated = comparison == COMPARE_UNEQUAL || comparison == COMPARE_AT_LEAST ||
			  comparison == COMPARE_GREATER;
	struct filter *never = any_bit(translator, 0);

	if (number > all_bits(translator))
		return error_new("%s does not fit the %u bits of %s", translator->node.literal,
				 translator->terms->bits, translator->node.operand);
	if (comparison == COMPARE_ANY_BITS)
		*test = any_bit(translator, number_swap(number, translator->terms->bits));
	else if (comparison <= COMPARE_UNEQUAL)
		*test = swapped_equal(translator, number);
	else if (takes_equal && number == all_bits(translator))
		*test = negated(translator, never);
	else if (!takes_equal && !number)
		*test = never;
	else
		*test = swapped_less(translator, number + takes_equal);
	if (is_negated)
		*test = negated(translator, *test);
	return NULL;
}

/* The errors from `least` to `most`, in a result that is unsigned and has so many bits. */
static struct filter *errors_between(const struct translator *translator, unsigned int bits,
				     int64_t least, int64_t most)
{
	if (least == most)
		return test_new(translator, COMPARE_EQUAL, number_extend(least, bits, false));
	return filter_and(translator->arena,
			  test_new(translator, COMPARE_AT_LEAST, number_extend(least, bits, false)),
			  test_new(translator, COMPARE_AT_MOST, number_extend(most, bits, false)));
}

/* Only errors are below 0. Without types, an int that is returned is taken for a pointer. */
static struct filter *result_translate(const struct translator *translator, int64_t number)
{
	const struct operand_terms *terms = translator->terms;
	enum comparison comparison = translator->node.comparison;
	int64_t least = number, most = number, limit = 0;
	struct filter *test;

	if (comparison > COMPARE_UNEQUAL) {
		limit = number + (comparison == COMPARE_AT_MOST || comparison == COMPARE_GREATER);
		least = -ERRNO_MAX;
		most = MAX(MIN(limit, 0), least) - 1;
	}
	test = errors_between(translator, terms->bits, least, most);
	if (terms->kind == VALUE_HEX && terms->bits == 64)
		test = either(translator, test, errors_between(translator, 32, least, most));
	if (limit > 0)
		test = either(translator, test, test_new(translator, COMPARE_LESS, limit));
	if (comparison == COMPARE_UNEQUAL || comparison == COMPARE_AT_LEAST ||
	    comparison == COMPARE_GREATER)
		return negated(translator, test);
	return test;
}

static bool is_result(const struct translator *translator)
{
	return translator->terms->notation.kind == NOTATION_ERRNO ||
	       text_equal(translator->node.operand, "retval") ||
	       text_equal(translator->node.operand, "$retval") ||
	       text_equal(translator->node.operand, "ret");
}

static bool is_error_word(const char *word)
{
	return *word == '-' && isalpha((unsigned char)word[1]);
}

static bool is_capitalised(const char *word)
{
	return isupper((unsigned char)word[strspn(word, "_")]) && text_is_identifier(word);
}

static bool enumerator_find(const struct translator *translator, const char *word, int64_t *value)
{
	struct enumerators *enumerators = translator->terms->enumerators;

	return is_capitalised(word) &&
	       (header_constant_find(word, value) ||
		(enumerators && enumerators->find(enumerators, word, value)));
}

/* NET_RX_SOFTIRQ is the long form of NET_RX. The states of a task are shortened to letters. */
static bool is_long_form(struct arena *arena, const char *word, const char *name)
{
	return strstr(arena_printf(arena, "_%s_", word), arena_printf(arena, "_%s_", name)) ||
	       (text_after(word, "TASK_") && strlen(name) == 1 && strchr("RSD", *name));
}

/* A name from elsewhere must be that of one of the field's own values. */
static struct error *own_name_read(const struct translator *translator, const char *word,
				   int64_t *value)
{
	const struct value_names *names = translator->terms->notation.names;

	if (value_names_parse(names, word, (uint64_t *)value))
		return NULL;
	if (enumerator_find(translator, word, value) &&
	    vector_any(entry, &names->all,
		       entry->value == (uint64_t)*value &&
			       is_long_form(translator->arena, word, entry->name)))
		return NULL;
	return value_names_error(names, translator->node.operand, word);
}

static struct error *word_read(const struct translator *translator, const char *word,
			       int64_t *value)
{
	struct error *error;
	int code;

	if (number_parse_signed(word, value))
		return NULL;
	if (is_error_word(word)) {
		TRY(errno_parse(word + 1, &code));
		*value = -code;
		return NULL;
	}
	if (translator->terms->notation.names)
		return own_name_read(translator, word, value);
	if (errno_find(word) && is_result(translator))
		return error_hint(error_new("an error in %s is below 0", translator->node.operand),
				  "did you mean -%s?", word);
	if (enumerator_find(translator, word, value))
		return NULL;
	error = toupper((unsigned char)*word) == 'E' ? errno_parse(word, &code) : NULL;
	if (error && error->hint)
		return error;
	error_free(error);
	return error_hint(error_new("'%s' is not a number", word),
			  "a filter compares a field with a constant, never with another field");
}

/* A name can itself hold a bar. */
static struct error *constant_read(const struct translator *translator, int64_t *value)
{
	const struct value_names *names = translator->terms->notation.names;
	const char *literal = translator->node.literal;
	string_list words = text_split(translator->arena, literal, "|");

	*value = 0;
	if (names && value_names_parse(names, literal, (uint64_t *)value))
		return NULL;
	if (!words.count)
		return word_read(translator, literal, value);
	vector_each(word, &words) {
		int64_t part = 0;

		TRY(word_read(translator, *word, &part));
		*value |= part;
	}
	return NULL;
}

static struct error *glob_translate(const struct translator *translator, struct filter **test)
{
	const struct notation *notation = &translator->terms->notation;
	const char *glob = text_skip(translator->node.literal, "!");

	*test = NULL;
	if (notation->kind == NOTATION_FLAGS)
		return error_hint(
			error_new("%s is flags, which take no glob", translator->node.operand),
			"test for any of some: %s & A|B", translator->node.operand);
	vector_each(entry, &notation->names->all)
		if (text_matches(glob, entry->name))
			*test = either(translator, *test,
				       test_new(translator, COMPARE_EQUAL, entry->value));
	if (!*test)
		return value_names_error(notation->names, translator->node.operand, glob);
	if (glob != translator->node.literal)
		*test = negated(translator, *test);
	return NULL;
}

static struct error *family_error(const struct filter *node, const struct ip_network *network)
{
	if (network->size == IPV4_SIZE)
		return error_hint(
			error_new("%s is an address of IPv6, and %s is one of IPv4", node->operand,
				  node->literal),
			"test the field for IPv4; or for a mapped address, write ::ffff:%.*s",
			(int)strcspn(node->literal, "/"), node->literal);
	return error_hint(error_new("%s is an address of IPv4, and %s is one of IPv6",
				    node->operand, node->literal),
			  "test the field for IPv6, which has 16 bytes");
}

static struct error *address_translate(struct arena *arena, struct filter *node,
				       const struct operand_terms *terms)
{
	enum notation_kind kind = terms->notation.kind;
	struct ip_network network;

	if (node->comparison > COMPARE_UNEQUAL)
		return error_hint(
			error_new("%s is an address, which takes == or !=", node->operand),
			"for a range, give a prefix: == 10.0.0.0/8");
	if (!ip_network_parse(node->literal, &network))
		return error_hint(error_new("%s is an address, and '%s' is none", node->operand,
					    node->literal),
				  kind == NOTATION_IPV6
					  ? "write one as in ::1, or fe80::/10"
					  : "write one as in 10.0.0.1, or 10.0.0.0/8");
	if (kind != NOTATION_SOCKET && (kind == NOTATION_IPV6) != (network.size == IPV6_SIZE))
		return family_error(node, &network);
	node->network = arena_copy(arena, &network, sizeof(network));
	return NULL;
}

static bool needs_translation(const struct filter *node, const struct operand_terms *terms)
{
	const char *literal = node->literal;

	if (terms->is_array)
		return false;
	if (text_equal(literal, "true") || text_equal(literal, "false") ||
	    text_equal(literal, "NULL"))
		return terms->notation.names &&
		       value_names_parse(terms->notation.names, literal, &(uint64_t){ 0 });
	if (terms->notation.names)
		return !number_parse_signed(literal, &(int64_t){ 0 }) ||
		       node->comparison == COMPARE_GLOB;
	if (node->is_quoted || node->comparison == COMPARE_GLOB)
		return false;
	return terms->notation.kind || is_error_word(literal) || is_capitalised(literal) ||
	       strchr(literal, '|');
}

static struct error *number_translate(const struct translator *translator, struct filter **test)
{
	const struct operand_terms *terms = translator->terms;
	const struct filter *node = &translator->node;
	bool is_ordered = node->comparison > COMPARE_UNEQUAL;
	int64_t number;

	if (node->comparison == COMPARE_GLOB)
		return glob_translate(translator, test);
	TRY(constant_read(translator, &number));
	if (terms->notation.kind == NOTATION_BIG_ENDIAN)
		return swapped_translate(translator, number, test);
	if (node->comparison == COMPARE_ANY_BITS && !number &&
	    !isdigit((unsigned char)*node->literal))
		return error_hint(error_new("%s is 0, so it has no bit to test", node->literal),
				  "compare with ==, or test that the other bits are not set");
	if (terms->kind != VALUE_SIGNED && terms->bits >= 32 &&
	    node->comparison != COMPARE_ANY_BITS &&
	    (terms->notation.kind == NOTATION_ERRNO || is_error_word(node->literal)) &&
	    (errno_of_result(number, 64) || (is_ordered && number >= 0 && number < INT32_MAX))) {
		*test = result_translate(translator, number);
		return NULL;
	}
	*test = test_new(translator, node->comparison, number);
	/* Whoever binds it says what is wrong with a sign. */
	if (number < 0 && !terms->notation.names && *node->literal != '0')
		(*test)->literal = arena_printf(translator->arena, "%" PRId64, number);
	return NULL;
}

struct error *comparison_translate(struct arena *arena, struct filter *node,
				   const struct operand_terms *terms)
{
	struct translator translator = { arena, *node, terms };
	struct ip_network network;
	bool has_address = ip_network_parse(node->literal, &network);
	struct filter *test = node;

	if (node->is_raw && has_address)
		node->network = arena_copy(arena, &network, sizeof(network));
	if (node->is_raw)
		return NULL;
	if (notation_is_address(terms->notation) ||
	    (has_address && terms->notation.kind == NOTATION_BIG_ENDIAN && terms->bits == 32 &&
	     !terms->is_array))
		return address_translate(arena, node, terms);
	if (has_address)
		return error_hint(error_new("%s is not known to be an address", node->operand),
				  "if it is one, give it that type: %.*s:ipv%d",
				  (int)strcspn(node->operand, ":"), node->operand,
				  network.size == IPV4_SIZE ? 4 : 6);
	if (needs_translation(node, terms))
		TRY(number_translate(&translator, &test));
	assert(test);
	*node = *test;
	return NULL;
}

const char *bits_test_text(struct arena *arena, const char *field, uint64_t mask, uint64_t bits)
{
	string_list tests = { 0 };

	if (bits != mask || !mask)
		strings_printf(arena, &tests, "!(%s & %#" PRIx64 ")", field, mask & ~bits);
	for (; bits; bits &= bits - 1)
		strings_printf(arena, &tests, "%s & %#" PRIx64, field, bits & -bits);
	return text_join(arena, &tests, " && ");
}
