/* The run loop of a consumer that needs no event. */

#include "ftctl/base/interrupt.h"
#include "ftctl/capture/run.h"

struct error *capture_run_timers(struct capture *capture)
{
	struct consumer *consumer = capture->consumer;
	uint64_t now = clock_now_ns();
	uint64_t deadline = capture->duration_ns ? now + capture->duration_ns : UINT64_MAX;

	assert(consumer->begin && consumer->advance && consumer->halt);
	TRY(consumer->begin(consumer, now));
	capture->reporter->armed(capture->reporter, 0);
	while (!consumer_is_done(consumer) && !interrupt_requested() && now < deadline) {
		uint64_t wake = MIN(now + NS_PER_SECOND, deadline);

		if (consumer->due)
			wake = MIN(wake, consumer->due);
		TRY(consumer->flush(consumer));
		TRY(sink_check(capture->output));
		clock_sleep_ns(wake - MIN(wake, clock_now_ns()));
		now = clock_now_ns();
		TRY(consumer->advance(consumer, MIN(now, deadline)));
	}
	TRY(consumer->halt(consumer));
	return consumer->finish(consumer, &capture->losses);
}
