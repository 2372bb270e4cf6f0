/* A probe, from its words to a plan. No step of the plan may hold a second line or a comment. */
#include "ftctl/probe/arm.h"
#include "harness.h"

static void plan_examine(const struct plan *plan)
{
	auto_buffer struct buffer shell = { 0 };

	for (int phase = 0; phase < PHASE_COUNT; phase++)
		vector_each(step, &plan->steps[phase]) {
			assert(!step->text || !strchr(step->text, '\n'));
			assert(!step->text || !step->file ||
			       !text_equal(step->file, "dynamic_events") ||
			       !strchr(step->text, '#'));
			assert(!step->file || !strstr(step->file, "/../"));
		}
	plan_print_shell(plan, "/t", &shell);
}

struct error *fuzz_one(struct arena *arena, const char *data, size_t size)
{
	struct probe_context *context = fuzz_context(arena);
	struct plan *lasting = plan_new(arena, NULL), *capture = plan_new_capture(arena, "1");

	if (!error_drop(
		    probes_persist(context, lasting, data, NULL, true, &(event_name_list){ 0 })))
		plan_examine(lasting);
	TRY(probes_record(context, capture, &(string_list){ &data, 1 }));
	plan_examine(capture);
	return NULL;
}
