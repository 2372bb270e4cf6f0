/* Each passes events on until the decoder is done, and sets `damage` if some could not be read. */
#pragma once

#include "ftctl/event/decoder.h"
#include "ftctl/tracefile/recording.h"

struct playback {
	struct recording *recording;
	struct decoder decoder;
	struct losses *losses;
	const char *damage;
};

struct error *dat_play(struct playback *playback);
struct error *text_play(struct playback *playback);
