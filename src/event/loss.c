#include "ftctl/event/loss.h"

#include "ftctl/base/text.h"

/*
 * A note reads: before, the count, one or many, after, and the remedy. A cause with no words is
 * explained by the total, or by its consumer, which knows more.
 */
static const struct cause {
	const char *json_key;
	const char *before, *one, *many, *after;
	const char *remedy;
} causes[LOSS_CAUSE_COUNT] = {
	[LOSS_OVERRUN] = { .remedy = "give the buffers more room with -b, or narrow the probes" },
	[LOSS_OVERSIZED] = { "oversized", "", "event was", "events were",
			     " too large for the kernel, which takes about 4000 bytes of strings",
			     "filter by a number, or read bytes, as in buf:x8[64]" },
	[LOSS_TABLE_FULL] = { NULL, "a table was full ", "time", "times", "",
			      "raise --max-objects, or narrow the source" },
	[LOSS_UNKNOWN_TYPE] = { NULL, "", "record", "records",
				" of an unknown type could not be read" },
	[LOSS_OTHER_READER] = { NULL, "another program read ", "event", "events",
				" out of this capture's buffer" },
	[LOSS_DISCARDED] = { NULL, "dropped the last ", "event", "events", ", as asked" },
	[LOSS_UNWRITTEN] = { NULL, "", "event", "events", " could not be written" },
	[LOSS_MIXED_UP] = { NULL, "left out ", "event", "events",
			    " that the kernel's triggers mixed up with another" },
	[LOSS_MISSED] = { "missed", "probes could not run ", "time", "times", ", in any task",
			  "they were hit inside another probe, or too many calls were under way" },
	[LOSS_UNPAIRED] = { "unpaired" },
	[LOSS_UNREADABLE] = { "unreadable" },
	[LOSS_LATE] = { "late", "", "event", "events", " came too late to be put in order" },
	[LOSS_CUT_STACK] = { "cut_stacks", "", "stack was", "stacks were", " cut, as [cut] shows" },
	[LOSS_COPIES] = { NULL, "the buffer for copies of stacks was full ", "time", "times", "",
			  "give it more room with -b, or copy less with --stack-size" },
};

uint64_t losses_total(const struct losses *losses)
{
	uint64_t total = 0;

	for (int cause = 0; cause < LOSS_MISSED; cause++)
		total += losses->counts[cause];
	return total;
}

bool losses_are_none(const struct losses *losses)
{
	return !losses_total(losses) && !losses->is_minimum && !losses->counts[LOSS_MISSED];
}

void losses_json_add(struct buffer *out, const struct losses *losses)
{
	buffer_printf(out, ",\"lost\":%" PRIu64, losses_total(losses));
	if (losses->is_minimum)
		buffer_add_text(out, ",\"lost_is_minimum\":true");
	for (int cause = 0; cause < LOSS_CAUSE_COUNT; cause++)
		if (causes[cause].json_key && losses->counts[cause])
			buffer_printf(out, ",\"%s\":%" PRIu64, causes[cause].json_key,
				      losses->counts[cause]);
}

static const char *remedy_find(const struct losses *losses, const remedy_table remedies, int cause)
{
	const char *remedy = remedies[cause] ?: causes[cause].remedy;

	return remedy && losses->counts[cause] ? remedy : "";
}

void losses_report_total(const struct losses *losses, uint64_t shown, const char *noun,
			 const remedy_table remedies, struct reporter *reporter)
{
	const char *remedy = remedy_find(losses, remedies, LOSS_OVERRUN);

	report_note(reporter, "%" PRIu64 " %s%s, %s%" PRIu64 " lost%s%s", shown, noun,
		    text_plural(shown), losses->is_minimum ? "more than " : "",
		    losses_total(losses), *remedy ? ": " : "", remedy);
}

void losses_report_causes(const struct losses *losses, const remedy_table remedies,
			  struct reporter *reporter)
{
	for (int i = 0; i < LOSS_CAUSE_COUNT; i++) {
		const char *remedy = remedy_find(losses, remedies, i);
		const struct cause *cause = &causes[i];
		uint64_t count = losses->counts[i];

		if (count && cause->one)
			report_note(reporter, "%s%" PRIu64 " %s%s%s%s", cause->before, count,
				    count == 1 ? cause->one : cause->many, cause->after,
				    *remedy ? ": " : "", remedy);
	}
}
