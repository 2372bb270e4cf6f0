/* Counts and sums by key and bucket. */
#pragma once

#include "ftctl/base/buffer.h"
#include "ftctl/base/dict.h"
#include "ftctl/base/wide.h"
#include "ftctl/event/value.h"

struct tally_cell {
	uint64_t count;
	uint64_t sum; /* modulo 2^64 */
};

/* The magnitude of a value below 0 is its complement, so that buckets tile the numbers. */
struct bucket {
	uint64_t index;
	uint64_t is_negative;
};

struct tally {
	struct dict cells; /* by a bucket, and then a key */
	uint64_t step;	   /* 0 for powers of two */
	uint64_t limit;	   /* of cells */
	uint64_t dropped;  /* samples that found no room */
	bool is_signed;
};

/* A key is a row of values, each packed into bytes. */
void key_value_add(struct buffer *key, const struct value *value);
struct value key_value_take(struct cursor *key);

struct bucket bucket_of(const struct tally *tally, const struct value *value);
/* The least and the greatest value of a bucket. */
void bucket_edges(const struct tally *tally, struct bucket bucket, struct wide *least,
		  struct wide *greatest);

/* Returns false if there is no room for a new key. */
bool tally_add(struct tally *tally, struct cursor key, struct bucket bucket,
	       struct tally_cell amount);

struct row_bucket {
	struct bucket bucket;
	uint64_t count;
};

struct row {
	struct cursor key;
	struct tally_cell total;
	VECTOR(struct row_bucket) buckets; /* in ascending order, and none empty */
	struct wide weight;
};

typedef VECTOR(struct row) row_list;

/* The heaviest first: by their sums, or else by their counts. */
row_list tally_rows(const struct tally *tally, struct arena *arena, bool by_sum);
