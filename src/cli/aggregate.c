/* The commands that sum up: count, hist and latency. */
#include "ftctl/aggregate/aggregate.h"
#include "command.h"

#define SUMMING_OPTIONS                                                                            \
	"by top interval input max-keys user-space verbose-summing kstack ustack " CAPTURE_OPTIONS

static const char *kernel_limit(const struct settings *settings)
{
	if (settings->in_user_space || settings->input)
		return "as asked";
	if (settings->event_limit)
		return "the kernel's tables cannot stop at -n";
	if (settings->aggregate.slow_limit)
		return "the kernel's tables cannot stop at --slow-calls";
	if (settings->start || settings->stop)
		return "the kernel's tables ignore --start and --stop";
	return NULL;
}

static struct error *recorded_run(struct session *session, struct aggregate *aggregate)
{
	const struct settings *settings = &session->settings;

	if (settings->command.count)
		return error_usage("--input reads a recording, so it goes with no command");
	TRY(options_refuse(settings,
			   "command pid children duration start stop buffer-size dry-run force "
			   "string-size max-probes stack-size",
			   "is for a live capture, and --input reads a recording"));
	if (settings->verbose)
		report_note(session->reporter, "summing in user space: it is a recording");
	session->remedies[LOSS_TABLE_FULL] = "raise --max-keys";
	TRY(aggregate_choose_recorded(aggregate));
	return recording_job_run(session, settings->input, aggregate_printer(aggregate));
}

static struct error *aggregate_run(struct session *session, enum aggregate_kind kind)
{
	struct settings *settings = &session->settings;
	struct aggregate_request *request = &settings->aggregate;
	struct aggregate *aggregate;
	struct capture_job job;

	if (settings->kstack)
		vector_push(session->arena, &request->by, "kstack");
	if (settings->ustack)
		vector_push(session->arena, &request->by, "ustack");
	if (format_is_flame(session->format) && !request->by.count)
		vector_push(session->arena, &request->by, "comm,kstack");
	if (format_is_flame(session->format) && (request->interval_ns || settings->over_ns))
		return error_usage("a flame graph has neither -i nor --over");
	if (format_is_flame(session->format) && request->step)
		return error_usage("a flame graph has no buckets for --step");
	if (request->interval_ns && request->interval_ns < 10 * NS_PER_MS)
		return error_usage("-i must be at least 10ms");
	request->kind = kind;
	request->probes = settings->operands;
	request->cpus = settings->cpus;
	request->over_ns = settings->over_ns;
	request->verbose = settings->verbose;
	request->kernel_limit = kernel_limit(settings);
	TRY(aggregate_new(session->arena, request, session->reporter, &aggregate));
	settings->kstack = aggregate_wants_stack(aggregate, true);
	settings->ustack = aggregate_wants_stack(aggregate, false);
	if (request->as_table && (settings->kstack || settings->ustack))
		return error_usage("a stack does not fit a line of --table");
	session->remedies[LOSS_TABLE_FULL] = "raise --max-keys, or sum with --user-space";
	if (settings->input)
		return recorded_run(session, aggregate);
	TRY(capture_job_start(session, false, &job));
	TRY(aggregate_plan(aggregate, &session->context, job.plan, &job.capture));
	job.stacks_instance = job.plan->task_instance;
	job.capture.expects_few_events = aggregate_printer(aggregate)->consumer.is_patient;
	if (!job.plan->hists.count)
		session->remedies[LOSS_TABLE_FULL] = "raise --max-keys";
	return capture_job_run(session, &job, aggregate_printer(aggregate));
}

static struct error *count_run(struct session *session)
{
	return aggregate_run(session, AGGREGATE_COUNT);
}

static struct error *hist_run(struct session *session)
{
	string_list *operands = &session->settings.operands;

	session->settings.aggregate.value = operands->items[--operands->count];
	return aggregate_run(session, AGGREGATE_HIST);
}

static struct error *latency_run(struct session *session)
{
	const struct aggregate_request *request = &session->settings.aggregate;

	if (!request->from != !request->to)
		return error_usage("--from and --to go together");
	if (!request->from == !session->settings.operands.count)
		return error_usage("latency needs either a PROBE, or --from and --to");
	if (request->key.count && !request->from)
		return error_usage("--key pairs --from with --to; to part the results, use --by");
	if (request->slow_limit && !session->settings.over_ns)
		return error_usage("--slow-calls needs --over, which says what is slow");
	if (request->as_table && session->format != FORMAT_TEXT)
		return error_usage("--table is for text; -f json has the percentiles of every key");
	return aggregate_run(session, AGGREGATE_LATENCY);
}

#define BY_HELP                                                                                    \
	"A field is what a probe can have, or one of comm, tid, pid, uid, cgroup, cpu, event, "    \
	"kstack\nand ustack.\n"

const struct command command_count = {
	.name = "count",
	.operands = "PROBE... [-- COMMAND]",
	.summary = "count events, in the kernel",
	.description = BY_HELP,
	.examples = "  ftctl count 'k:vfs_*' -d 5s\n"
		    "  ftctl count 'k:vfs_write' --by 'comm,file->f_inode->i_ino' --sum count "
		    "--top 10 -i 1s\n"
		    "  ftctl count block:block_rq_insert --by kstack -f svg -o io.svg -- sync\n",
	.options = "sum " SUMMING_OPTIONS " | stack-size",
	.least = 1,
	.most = ANY_NUMBER,
	.run = count_run,
	.formats = "folded svg",
};

const struct command command_hist = {
	.name = "hist",
	.operands = "PROBE FIELD [-- COMMAND]",
	.summary = "draw a histogram of a field",
	.description = BY_HELP,
	.examples = "  ftctl hist k:vfs_read count --by comm -d 5s\n"
		    "  ftctl hist syscalls:sys_exit_read ret --step 512 -- cat /etc/passwd\n",
	.options = "step " SUMMING_OPTIONS " | stack-size",
	.least = 2,
	.most = 2,
	.run = hist_run,
};

const struct command command_latency = {
	.name = "latency",
	.operands = "[PROBE]... [-- COMMAND]",
	.summary = "draw a histogram of how long a function, a system call or any span takes",
	.description = "PROBE is a function (k:NAME, u:FILE:NAME), a system call (syscall:NAME), "
		       "or a USDT probe\n"
		       "NAME__start, which ends at NAME__done. Without --key, --from and --to are "
		       "paired by their thread.\n"
		       "-n counts every call, also with --over; --slow-calls counts only the slow "
		       "ones.\n" BY_HELP,
	.examples = "  ftctl latency k:vfs_fsync --over 10ms\n"
		    "  ftctl latency syscall:read --by comm -i 1s\n"
		    "  ftctl latency 'syscall:*' --table --top 10 -- make\n"
		    "  ftctl latency --from block:block_rq_issue --to block:block_rq_complete "
		    "--key dev,sector\n",
	.options = "from-probe to-probe key over step-time " SUMMING_OPTIONS
		   " | slow-calls table stack-size",
	.most = ANY_NUMBER,
	.run = latency_run,
	.formats = "folded svg",
};
