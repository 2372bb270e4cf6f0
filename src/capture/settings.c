#include "ftctl/capture/settings.h"

#include <unistd.h>

#include "ftctl/base/text.h"
#include "ftctl/plan/counters.h"
#include "ftctl/symbols/process.h"

#define BUFFER_DEFAULT_MAX (UINT64_C(4) << 20)
/* A copy of a stack is as large as a hundred events. */
#define COPY_BUFFER_MAX (UINT64_C(16) << 20)
#define BUFFER_DEFAULT_MIN (UINT64_C(256) << 10)
/* By default, all buffers together take at most this fraction of the memory. */
#define MEMORY_SHARE 64

static uint64_t default_bytes(uint64_t memory_per_cpu, uint64_t most)
{
	return MAX(MIN(memory_per_cpu / MEMORY_SHARE, most), BUFFER_DEFAULT_MIN);
}

static struct error *buffer_plan(const struct capture *capture, struct plan *plan)
{
	uint64_t memory = (uint64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
	uint64_t per_cpu = memory / sysconf(_SC_NPROCESSORS_CONF), bytes = capture->buffer_bytes;

	/* The kernel would try, and may wake the out-of-memory killer before it gives up. */
	if (bytes > per_cpu / 2)
		return error_hint(error_new("buffers of %" PRIu64
					    " MiB for each CPU would take over half of the memory",
					    bytes >> 20),
				  "choose at most -b %" PRIu64 "M", per_cpu >> 21);
	/* Where the reader chooses events, the ring is ftctl's own: see sieve.h. */
	if ((!bytes && !capture->expects_few_events) ||
	    (capture->keeps_ring && plan_reader_chooses(plan)))
		bytes = default_bytes(per_cpu, BUFFER_DEFAULT_MAX);
	vector_each(buffer, &plan->buffers) {
		uint64_t size = bytes;

		if (*buffer && *buffer == plan->copy_instance)
			size = MAX(bytes, default_bytes(per_cpu, COPY_BUFFER_MAX));
		if (size)
			plan_set(plan, PHASE_INSTANCE, *buffer, "buffer_size_kb",
				 arena_printf(plan->arena, "%" PRIu64, (size + 1023) / 1024));
	}
	return NULL;
}

/* Words of 32 bits, the highest first. */
static const char *cpu_mask(struct arena *arena, const int_list *cpus)
{
	string_list words = { 0 };

	for (int word = cpus->items[cpus->count - 1] / 32; word >= 0; word--) {
		uint32_t bits = 0;

		vector_each(cpu, cpus)
			if (*cpu / 32 == word)
				bits |= UINT32_C(1) << *cpu % 32;
		strings_printf(arena, &words, "%" PRIx32, bits);
	}
	return text_join(arena, &words, ",");
}

static void cpus_plan(struct plan *plan, const char *instance, const int_list *cpus)
{
	string_list instances = counting_instances(plan, instance);

	vector_push(plan->arena, &instances, instance);
	vector_each(each, &instances)
		plan_set(plan, PHASE_INSTANCE, *each, "tracing_cpumask",
			 cpu_mask(plan->arena, cpus));
}

void tasks_plan(struct plan *plan, const char *tids)
{
	string_list others = counting_instances(plan, plan->task_instance);

	if (plan->aside) {
		string_list its_own = counting_instances(plan, plan->aside->instance);

		vector_push(plan->arena, &others, plan->aside->instance);
		vector_each(instance, &its_own)
			vector_push(plan->arena, &others, *instance);
	}
	plan_follow_tasks(plan, PHASE_INSTANCE, tids);
	vector_each(instance, &plan->also_limited)
		vector_push(plan->arena, &others, *instance);
	vector_each(instance, &others) {
		plan_set(plan, PHASE_INSTANCE, *instance, "trace_options", "event-fork");
		plan_add(plan, PHASE_INSTANCE,
			 (struct step){ STEP_APPEND, *instance, "set_event_pid", tids,
					.subject = "limit the capture to the process" });
	}
}

static struct error *threads_add(struct plan *plan, pid_t pid, string_list *words)
{
	auto_arena struct arena *arena = arena_new();
	int_list tids;

	TRY(process_threads(arena, pid, &tids));
	vector_each(tid, &tids) {
		if (!map_get_number(&plan->threads, *tid))
			strings_printf(plan->arena, words, "%d", *tid);
		map_put_number(plan->arena, &plan->threads, *tid, plan);
	}
	return NULL;
}

struct error *threads_plan(const struct capture *capture, struct plan *plan, bool *found_new)
{
	auto_arena struct arena *arena = arena_new();
	struct error *errors = NULL;
	string_list words = { 0 };
	int_list descendants = { 0 };

	vector_each(pid, &capture->pids)
		errors = error_join(errors, threads_add(plan, *pid, &words));
	if (capture->takes_children)
		descendants = process_descendants(arena, &capture->pids);
	vector_each(pid, &descendants)
		error_drop(threads_add(plan, *pid, &words));
	*found_new = words.count > 0;
	if (*found_new)
		tasks_plan(plan, text_join(plan->arena, &words, " "));
	return errors;
}

struct error *capture_plan_complete(const struct capture *capture, struct plan *plan)
{
	size_t event_buffers = plan->buffers.count - plan->services.count;
	bool found_new;

	TRY(buffer_plan(capture, plan));

	/* At the top level, the other CPUs' rings just stay unread. */
	vector_each(buffer, &plan->buffers)
		if (capture->cpus.count && *buffer && !plan_is_service(plan, *buffer))
			cpus_plan(plan, *buffer, &capture->cpus);
	if (capture_follows_processes(capture))
		TRY(threads_plan(capture, plan, &found_new));
	if ((plan->starts_closed || plan->has_stop) && (event_buffers > 1 || !*plan->buffers.items))
		return error_new("--start and --stop switch one private buffer, and this capture "
				 "needs another one too");
	if (capture->record_path && event_buffers > 1)
		return error_new("on this kernel a call graph is recorded alone, as it needs the "
				 "top-level buffer");
	vector_each(buffer, &plan->buffers)
		if (!plan->starts_closed || plan_is_service(plan, *buffer))
			plan_set(plan, PHASE_START, *buffer, "tracing_on", "1");
	return NULL;
}
