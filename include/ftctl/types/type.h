/*
 * One model of C types, whether they come from BTF or from DWARF. Typedefs and qualifiers are
 * resolved away. Members are read only when a path goes through them.
 */
#pragma once

#include "ftctl/base/error.h"
#include "ftctl/base/vector.h"

/* The members that one search through a struct and its parts may visit. */
#define TYPE_WALK_LIMIT 100000

enum type_kind {
	TYPE_VOID,
	TYPE_INTEGER,
	TYPE_FLOAT,
	TYPE_ENUM,
	TYPE_POINTER,
	TYPE_ARRAY,
	TYPE_STRUCT,
	TYPE_UNION,
	TYPE_FUNCTION,
};

/* How a call passes a value of the type. */
enum passing {
	PASSING_BY_PARTS,   /* as C does, by its size and its members */
	PASSING_BY_ADDRESS, /* a C++ class that cannot be copied byte for byte */
	PASSING_UNKNOWN,    /* it depends on what this model leaves out, such as alignment */
};

struct member {
	const char *name; /* "" for an anonymous struct or union, or a base class */
	const struct type *type;
	uint64_t bit_offset;
	unsigned int bit_size; /* 0 unless it is a bitfield */
};

struct enumerator {
	const char *name;
	int64_t value;
};

typedef VECTOR(struct member) member_list;
typedef VECTOR(struct enumerator) enumerator_list;

struct type {
	enum type_kind kind;
	const char *name; /* "" if it has none */
	uint64_t size;
	bool is_signed;
	bool is_big_endian; /* by a typedef, such as __be16 */
	/* A character as strings have it: char, or const unsigned char, but not u8. */
	bool is_character;
	bool is_overaligned; /* to more than a word, by an attribute */
	enum passing passing;
	const struct type *target; /* of a pointer or an array */
	uint64_t count;		   /* of an array's elements; 0 if it is flexible */
	enumerator_list enumerators;

	/* For type_members(). */
	struct type_source *source;
	uint64_t key;
	bool is_declaration; /* the members are those of the definition with its name */
	bool members_read;
	member_list members;
	const char *problem; /* why it has none, if that is more than a missing definition */
};

struct parameter {
	const char *name;
	const struct type *type;
};

struct function {
	const char *name;
	const char *module; /* of the kernel; NULL for the kernel proper and for programs */
	uint64_t address;   /* known from DWARF only */
	const struct type *returns;
	VECTOR(struct parameter) parameters;
	bool may_move_floats; /* to the registers of integers, as a variadic one on armhf does */
};

typedef VECTOR(struct function) function_list;

enum type_tag {
	TAG_NONE,
	TAG_STRUCT,
	TAG_UNION,
	TAG_ENUM
};

/* A body of type information. Lookups return NULL or false for what it does not have. */
struct type_source {
	/*
	 * TAG_NONE finds a typedef. A struct that is only declared is not found. An ambiguous name
	 * gives a type with a `problem`.
	 */
	const struct type *(*type_find)(struct type_source *self, enum type_tag tag,
					const char *name);
	bool (*function_find)(struct type_source *self, const char *module, const char *name,
			      struct function *function);
	/* Adds every function with a parameter that points to `target`. */
	void (*functions_taking)(struct type_source *self, const struct type *target,
				 function_list *functions);
	void (*members_read)(struct type_source *self, struct type *type);
	/* Of any enum. It may be NULL. */
	bool (*enumerator_find)(struct type_source *self, const char *name, int64_t *value);
	/* Of a declared struct, where its name alone does not tell. It may be NULL. */
	const struct type *(*definition_find)(struct type_source *self,
					      const struct type *declared);
};

/* One unit's definition of a name. */
struct type_definition {
	const struct type *type;
	const char *origin; /* for messages; "" if it is not known */
};

typedef VECTOR(struct type_definition) type_definition_list;

const struct type *type_void(void);
const struct type *type_integer(struct arena *arena, uint64_t size, bool is_signed);
const struct type *type_pointer_of_size(struct arena *arena, const struct type *target,
					uint64_t size);
/* A pointer and a long as the running kernel has them, and so any program that it can probe. */
const struct type *type_pointer(struct arena *arena, const struct type *target);
const struct type *type_word(struct arena *arena, bool is_signed);
const struct type *type_array(struct arena *arena, const struct type *element, uint64_t count);

/* A struct that stands for a type which cannot be told. Using it fails with the `problem`. */
const struct type *type_unknown(struct arena *arena, const char *name, const char *problem);
/* The one type that all the definitions are, or else an unknown one. There must be at least one. */
const struct type *type_merge(struct arena *arena, const char *name,
			      type_definition_list definitions);

/* A struct's or union's own members; none if it is only declared. */
const member_list *type_members(const struct type *type);
bool type_is_aggregate(const struct type *type);
/* Whether `type` points to a struct or union of the same name as `target`. */
bool type_points_to(const struct type *type, const struct type *target);
/* As in C: "struct bio *". */
const char *type_spelling(struct arena *arena, const struct type *type);

/* Parses a C type name such as "const struct bio *". C's own types need no source. */
struct error *type_parse(struct arena *arena, struct type_source *source, const char *text,
			 const struct type **type);
/* Whether a typedef of that name says that its integer is in the network's order. */
bool typedef_is_big_endian(const char *name);
