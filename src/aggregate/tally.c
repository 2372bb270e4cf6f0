#include "tally.h"

enum {
	KEY_CUT = 1,
	KEY_SINGLE = 2,
	KEY_NAMED = 4 /* it ends in its notation, its bits and its name */
};

static bool has_bytes(const struct value *value)
{
	return value->kind == VALUE_TEXT || value->kind == VALUE_ADDRESS;
}

void key_value_add(struct buffer *key, const struct value *value)
{
	bool is_named = value->name || value->notation.kind;
	uint64_t length = value->length;

	buffer_add_char(key, (char)value->kind);
	buffer_add_char(key, (char)(value->cut * KEY_CUT | value->is_single * KEY_SINGLE |
				    is_named * KEY_NAMED));
	if (has_bytes(value)) {
		buffer_add(key, &length, 4);
		buffer_add(key, length ? value->text : "", length);
	} else {
		buffer_add(key,
			   value->kind == VALUE_FLOAT ? (const void *)&value->real : &value->number,
			   8);
	}
	if (!is_named)
		return;
	buffer_add_char(key, notation_letter(value->notation));
	buffer_add_char(key, (char)value->bits);
	value_name_add(key, value);
	buffer_add_char(key, '\0');
}

struct value key_value_take(struct cursor *key)
{
	struct value value = { (enum value_kind)cursor_number(key, 1) };
	uint64_t flags = cursor_number(key, 1);

	value.cut = flags & KEY_CUT;
	value.is_single = flags & KEY_SINGLE;
	if (has_bytes(&value)) {
		value.length = cursor_number(key, 4);
		value.text = cursor_take(key, value.length);
	} else {
		value.number = cursor_number(key, 8);
		memcpy(&value.real, &value.number, 8);
	}
	if (flags & KEY_NAMED) {
		value.notation = notation_of_letter((char)cursor_number(key, 1));
		value.bits = cursor_number(key, 1);
		value.name = cursor_string(key);
	}
	return value;
}

/* Powers of two are mirrored: -1, -3 to -2, and so on. The index is the length in bits. */
struct bucket bucket_of(const struct tally *tally, const struct value *value)
{
	bool is_negative = value->kind == VALUE_SIGNED && (int64_t)value->number < 0;
	uint64_t magnitude = is_negative ? -value->number : value->number;

	if (tally->step)
		return (struct bucket){ (magnitude - is_negative) / tally->step, is_negative };
	return (struct bucket){ magnitude ? 64 - __builtin_clzll(magnitude) : 0, is_negative };
}

void bucket_edges(const struct tally *tally, struct bucket bucket, struct wide *least,
		  struct wide *greatest)
{
	uint64_t near, far;

	if (tally->step) {
		near = bucket.index * tally->step + bucket.is_negative;
		far = near + MIN(tally->step - 1, UINT64_MAX - near);
	} else {
		near = bucket.index ? UINT64_C(1) << (bucket.index - 1) : 0;
		far = near ? 2 * near - 1 : 0;
	}
	*least = wide_of(near, false);
	*greatest = wide_of(far, false);
	if (bucket.is_negative) {
		*greatest = wide_negate(*least);
		*least = wide_negate(wide_of(MIN(far, UINT64_C(1) << 63), false));
	}
}

bool tally_add(struct tally *tally, struct cursor key, struct bucket bucket,
	       struct tally_cell amount)
{
	char small[256];
	size_t size = sizeof(bucket) + key.left;
	auto_free char *large = size > sizeof(small) ? memory_new(size) : NULL;
	char *whole = large ?: small;
	struct tally_cell *cell;

	memcpy(whole, &bucket, sizeof(bucket));
	memcpy(whole + sizeof(bucket), key.left ? key.at : "", key.left);
	cell = tally->cells.count < tally->limit ? dict_add(&tally->cells, whole, size)
						 : dict_find(&tally->cells, whole, size);
	if (!cell) {
		tally->dropped += amount.count;
		return false;
	}
	cell->count += amount.count;
	cell->sum += amount.sum;
	return true;
}

static int text_order(const struct value *a, const struct value *b)
{
	int result = memcmp(a->text, b->text, MIN(a->length, b->length));

	/* A text that was cut is a little longer. */
	return result ?: THREE_WAY(2 * a->length + a->cut, 2 * b->length + b->cut);
}

static int key_compare(struct cursor a, struct cursor b)
{
	int result = 0;

	while (!result && a.left) {
		struct value x = value_meant(key_value_take(&a)),
			     y = value_meant(key_value_take(&b));

		if (x.kind != y.kind)
			result = THREE_WAY(x.kind, y.kind);
		else if (has_bytes(&x))
			result = text_order(&x, &y);
		else if (x.kind == VALUE_SIGNED)
			result = THREE_WAY((int64_t)x.number, (int64_t)y.number);
		else
			result = THREE_WAY(x.number, y.number);
		/* Two events may mean different things by one number. */
		if (!result)
			result = strcmp(x.name ?: "", y.name ?: "");
	}
	return result;
}

static struct cursor cell_key(const void *cell, struct bucket *bucket)
{
	struct cursor key = dict_key(cell);

	memcpy(bucket, cursor_take(&key, sizeof(*bucket)), sizeof(*bucket));
	return key;
}

static struct wide bucket_rank(struct bucket bucket)
{
	return bucket.is_negative ? (struct wide){ ~bucket.index, -1 }
				  : wide_of(bucket.index, false);
}

static int cell_compare(const void *left, const void *right)
{
	struct bucket a, b;
	int result = key_compare(cell_key(*(void *const *)left, &a),
				 cell_key(*(void *const *)right, &b));

	return result ?: wide_compare(bucket_rank(a), bucket_rank(b));
}

static int row_compare(const void *left, const void *right)
{
	const struct row *a = left, *b = right;

	return wide_compare(b->weight, a->weight) ?: key_compare(a->key, b->key);
}

row_list tally_rows(const struct tally *tally, struct arena *arena, bool by_sum)
{
	pointer_list cells = dict_values(&tally->cells, arena);
	struct row *row = NULL;
	row_list rows = { 0 };

	vector_sort(&cells, cell_compare);
	vector_each(entry, &cells) {
		const struct tally_cell *cell = *entry;
		struct bucket bucket;
		struct cursor key = cell_key(cell, &bucket);

		if (!row || key_compare(row->key, key))
			row = vector_push(arena, &rows, (struct row){ key });
		vector_push(arena, &row->buckets, (struct row_bucket){ bucket, cell->count });
		row->total.count += cell->count;
		row->total.sum += cell->sum;
		row->weight = wide_of(by_sum ? row->total.sum : row->total.count,
				      by_sum && tally->is_signed);
	}
	vector_sort(&rows, row_compare);
	return rows;
}
