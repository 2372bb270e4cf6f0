/* Reads live ring buffers in rounds, and accounts for what they lost. */
#pragma once

#include "drain.h"
#include "ftctl/event/decoder.h"
#include "ftctl/tracefs/rings.h"

/* A record is stamped before it is written, so it waits this long for older ones. */
#define SLACK_NS (50 * NS_PER_MS)

struct ring_loss {
	uint64_t earlier; /* may have been reported to another reader */
	uint64_t marked;
	uint64_t taken; /* records that ftctl has read, on the kernel's count of all that were */
	bool has_uncounted;
	bool is_service; /* so it holds no events */
	bool has_copies; /* of stacks */
};

struct reader {
	struct capture *capture;
	struct decoder decoder;
	struct rings rings;
	struct merge *merge;
	struct comms *comms;
	struct ring_loss *losses;
	struct admission *admission; /* or NULL */
	uint64_t ts;		     /* of the record in hand */
	uint64_t passed;	     /* records, in the last round */
};

/*
 * `plan` says which of the instances are services, and may be NULL. Call rings_close() on `rings`
 * afterwards, even if this fails.
 */
struct error *reader_open(struct reader *reader, struct arena *arena, struct capture *capture,
			  const struct plan *plan, const string_list *instances);
/* Passes on the records up to `horizon`. Unless it is the last, a round ends with the capture. */
struct error *reader_round(struct reader *reader, uint64_t horizon, bool is_last);
/* Adds the buffers' loss to the capture's ledger, and ends the consumer's work. */
struct error *reader_finish(struct reader *reader);
