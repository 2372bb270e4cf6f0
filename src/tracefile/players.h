/* Each passes events on until the decoder is done, and sets `damage` if some could not be read. */
#pragma once

#include "ftctl/event/decoder.h"
#include "ftctl/tracefile/dat.h"

struct playback {
	struct arena *arena;
	const char *name;
	int fd;
	struct decoder decoder;
	struct losses *losses;
	const char *damage;
};

struct error *dat_play(struct playback *playback, const struct dat_header *header);
/* `start` is what has already been read from the file. */
struct error *text_play(struct playback *playback, struct cursor start);
