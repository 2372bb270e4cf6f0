/* Prints a profile, in each format. */
#pragma once

#include "ftctl/output/printer.h"
#include "ftctl/profile/profile.h"
#include "weights.h"

struct profile_result {
	const struct profile_request *request;
	const struct weights *weights;
	uint64_t rate; /* of the tick */
	uint64_t samples, waits;
	const struct losses *losses;
};

/* "512 samples at 250 Hz" */
const char *profile_headline(struct arena *arena, const struct profile_result *result);
void profile_print(const struct profile_result *result, enum output_format format,
		   struct buffer *out);
