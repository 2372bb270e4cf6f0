/* Each passes events on until the consumer is done, and sets `damage` if some could not be read. */
#pragma once

struct consumer;
struct losses;
struct recording;

struct error *dat_play(struct recording *recording, struct consumer *consumer,
		       struct losses *losses);
struct error *text_play(struct recording *recording, struct consumer *consumer,
			struct losses *losses);
