/* What the three parts of the recorder share: its rounds, the moving of pages, and its files. */
#pragma once

#include "comms.h"
#include "ftctl/event/decoder.h"
#include "ftctl/tracefile/noted_tasks.h"
#include "ftctl/tracefile/spool.h"
#include "reader.h"
#include "recorded_names.h"
#include "sieve.h"

#define PIPE_SIZE (1 << 20)

struct recorder {
	struct drain drain;
	struct capture *capture;
	const struct plan *plan;
	struct arena *arena;
	struct rings rings;
	struct spool spool;
	struct decoder decoder;
	struct comms *comms;
	struct recorded_names names;
	struct task_noter tasks;
	struct sieve *sieve; /* or NULL, for the kernel's own pages */
	uint64_t replayed_ts;
	bool has_skipped_names;
	struct dat_header header;
	event_type_list types; /* that the file has */
	struct reader service;
	int pipe[2];
	char *page;
	uint64_t buffer_bytes;
	struct error *write_failure; /* after which nothing more is taken from the kernel */
	struct ring_stats *written;  /* each ring's counters when the last file was written */
	unsigned int file_count;
	bool has_stopped;
};

/* Passes the records of the service instances, up to that time, to the consumer. */
struct error *recorder_service_round(struct recorder *recorder, uint64_t horizon);

/*
 * From a ring to the spool; `takes_tail` also moves the pages that are not full. Returns how many
 * bytes the ring gave. A failure is left in `write_failure`.
 */
uint64_t recorder_pages_move(struct recorder *recorder, size_t ring, bool takes_tail);

/* Once the rings are open: sets up the header, and the decoder that reads the spool back. */
struct error *recorder_file_start(struct recorder *recorder);
/* Comes before each file: see spool_reserve(). */
struct error *recorder_room_reserve(struct recorder *recorder);
/* Makes a file of what the spool and the rings hold. */
struct error *recorder_file_write(struct recorder *recorder, bool is_last);
