/* What the follower knows of a packet, and the ways to show that. */
#pragma once

#include "ftctl/base/dict.h"
#include "ftctl/output/printer.h"
#include "snapshot.h"

#define NFT_NAME_SIZE 256

/* Where in netfilter a buffer is. A text is "" where that is not known. */
struct netfilter_place {
	char hook[16];
	char table[NFT_NAME_SIZE], chain[NFT_NAME_SIZE]; /* a base chain */
	char jump[NFT_NAME_SIZE]; /* the chain last jumped to from there; a return is not seen */
};

/* What a step shows of its buffer. */
struct state {
	struct headers headers;
	uint32_t length; /* from the network header on; 0 if there is none */
	char device[IF_NAMESIZE];
	uint32_t namespace;
};

enum outcome {
	OUTCOME_OPEN, /* its end has not been seen */
	OUTCOME_FREED,
	OUTCOME_MERGED,
};

/* A packet, with all of its clones and copies. */
struct packet {
	uint64_t id;
	uint64_t first_ts, last_ts;
	struct state first;
	enum outcome outcome; /* of its last buffer */
	char *drop;	      /* why and where one of its buffers was first dropped; or NULL */
	char *drop_reason;    /* or else the function */
	bool has_gap;

	size_t step_count;
	unsigned int buffer_count, copy_count, drop_count;
	struct buffer steps; /* as the view has written them, until they are printed */
	bool is_printed;     /* in part */
	bool is_counted;
	struct packet *previous, *next; /* among the open ones */
};

struct packet_step {
	const struct event *event;
	struct packet *packet;
	unsigned int copy; /* 0 for the buffer that was picked up */
	const char *function;
	const struct frame_bytes *frame;
	const struct state *state;
	const struct state *before; /* at the buffer's last step that was shown; or NULL */
	const struct netfilter_place *netfilter; /* or NULL */
	bool is_drop;
	const char *reason;   /* for a drop; NULL if the kernel gives none */
	uint64_t merged_into; /* a packet's id; or 0 */
	bool is_end;
};

struct packet_view {
	struct printer *printer;
	/* Each adds to the packet's steps. The second says that some are missing here. */
	void (*step)(struct packet_view *self, const struct packet_step *step);
	void (*gap)(struct packet_view *self, struct packet *packet);
	/* Passes the steps so far to the output. */
	void (*print)(struct packet_view *self, const struct packet *packet);
	/* These two may be NULL. */
	void (*start)(struct packet_view *self);
	void (*finish)(struct packet_view *self);
	bool groups;	  /* so a packet is best printed whole */
	bool needs_whole; /* and then only so */

	struct dict paths;    /* for --summary */
	uint64_t epoch_shift; /* for pcapng: from the capture's clock to the calendar's */
};

void packet_text_start(struct packet_view *view);
void packet_json_start(struct packet_view *view);
void packet_paths_start(struct packet_view *view);
void packet_pcapng_start(struct packet_view *view);

/* "udp_rcv dev:lo netns:4026531840": the function, and all that differs from `before`. */
void step_text_add(struct buffer *out, struct kallsyms *kallsyms, const struct packet_step *step,
		   const struct state *before);
/* "dropped: NO_SOCKET in __udp4_lib_rcv", "freed". */
void outcome_text_add(struct buffer *out, const struct packet *packet);
/* Adds the steps as they are. */
void packet_steps_print(struct packet_view *view, const struct packet *packet);
