/*
 * The kernel's functions and tracepoints at which packets are looked at, and what each means for a
 * packet. Here a "place" is one of those, and not the place of a value as in types/place.h.
 *
 * To show one more function, add a row to place_rows; a layer only if skb->data is at that header
 * on every call. A new role also needs a row in roles, its values in values_find() of places.c, and
 * its effect in visit_take().
 */
#pragma once

#include "ftctl/base/fetch.h"

/* Beside its buffer, a record can have three values: `other`, `number` and `chain`. */
enum role {
	ROLE_STEP,
	ROLE_CARRIED, /* a place of --at that is not passed the packet */
	ROLE_HOOK,    /* netfilter's: `other` is the family, and `number` the hook */
	ROLE_CHAIN,   /* the base chain `chain` of nftables starts; the rest as for a hook */
	ROLE_JUMP,    /* a rule puts `number` in the register `other`, to go on in `chain` */
	ROLE_VERDICT, /* a base chain has said "drop", of whatever packet it had */
	ROLE_START,   /* of --start */
	ROLE_STOP,
	ROLE_COPY,     /* `other` becomes a clone, a copy, a segment or a fragment of it */
	ROLE_COALESCE, /* it is to be merged into `other`, which can fail */
	ROLE_GRO,      /* it is merged into `other`, whose length is `number` */
	ROLE_FREE,
	ROLE_COALESCED, /* it is freed, as that merge has succeeded */
	ROLE_DROP,	/* `other` is the code that drops it, and `number` the reason */
	ROLE_COUNT,
};

/* What skb->data points to. Only where that is known can the kernel test the filter. */
enum layer {
	LAYER_UNKNOWN,
	LAYER_IPV4,
	LAYER_IPV6,
	LAYER_HOOK,	/* one of those two, if that is the hook's family */
	LAYER_RECEIVED, /* the header that skb->protocol names */
	LAYER_SENT,	/* the Ethernet header, if the device has such */
	LAYER_COUNT,
};

/* Where one site of a target has its values. A fetch that it lacks has no text. */
struct site_values {
	size_t place; /* among those of the plan */
	struct fetch skb, other, number, chain;
};

struct role_traits {
	const char *other_type, *number_type; /* NULL for u64 and u32 */
	bool ends;			      /* the buffer's address is free afterwards */
	bool adds_other;  /* `other` is a buffer that may have to be followed too */
	bool is_signal;	  /* its records are about no one buffer, and are always made */
	bool is_plumbing; /* it is a step only for --only and --all-functions */
};

struct place_row {
	const char *name;      /* of a function, or SYSTEM:NAME of a tracepoint */
	unsigned int argument; /* that is the sk_buff, where BTF does not say */
	enum layer layer;
	enum role role;
};

extern const struct role_traits roles[ROLE_COUNT];
/* The last has no name. A kernel has only some of them. */
extern const struct place_row place_rows[];
