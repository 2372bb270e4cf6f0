#include <unistd.h>

#include "command.h"
#include "ftctl/base/text.h"

#define ALL_FUNCTIONS_PROBES_MAX 4000

static struct error *settings_check(const struct session *session)
{
	const struct settings *settings = &session->settings;

	if (settings->summary)
		TRY(options_refuse(settings, "field", "adds to a step, and --summary shows none"));
	if (settings->objtrace.only.count)
		TRY(options_refuse(settings, "all-functions",
				   "takes every function, and --only some of them"));
	if (session->format != FORMAT_PCAPNG)
		return NULL;
	TRY(options_refuse(settings, "summary", "has no bytes to write as pcapng"));
	if (!settings->dry_run && text_equal(settings->output ?: "-", "-") && isatty(STDOUT_FILENO))
		return error_hint(error_usage("pcapng is not for a terminal"),
				  "add -o FILE, or a pipe");
	return NULL;
}

static struct error *packet_run(struct session *session)
{
	struct settings *settings = &session->settings;
	struct packet_request *request = &settings->packet;
	struct arena *arena = session->arena;
	struct packet_plan *packets;
	struct capture_job job;

	TRY(settings_check(session));
	request->filter = text_trim(arena, text_join(arena, &settings->operands, " "));
	request->only = settings->objtrace.only;
	request->skip = settings->objtrace.skip;
	request->at = settings->objtrace.at;
	request->max_buffers = settings->objtrace.max_objects ?: MAX_OBJECTS_DEFAULT;
	request->counts_paths = settings->summary;
	TRY(packet_plan_new(arena, request, &packets));

	request->start = settings->start;
	request->stop = settings->stop;
	request->ends_at_stop =
		!settings->start && !settings->command.count && !settings->shell_command;
	request->cpus = settings->cpus;
	settings->start = settings->stop = NULL;
	/* What a command receives arrives in any task, so it only says how long to look. */
	if (!settings->pids.count && !settings->cgroups.count && !settings->takes_children)
		settings->whole_system = true;
	session->noun = "packet";
	session->remedies[LOSS_OVERRUN] = "give the buffers more room with -b, or narrow the "
					  "filter or the places";
	session->remedies[LOSS_TABLE_FULL] = "raise --max-objects, or narrow the filter";
	/* Each module that is loaded adds some to the 1,900 that it takes anyway. */
	if (request->takes_all_functions && !settings->max_probes)
		session->context.max_probes = ALL_FUNCTIONS_PROBES_MAX;
	TRY(capture_job_start(session, true, &job));
	job.capture.cpus = (int_list){ 0 };
	TRY(packet_probes_plan(&session->context, job.plan, packets));
	return capture_job_run(session, &job, packet_printer_new(arena, packets, &job.capture));
}

const struct command command_packet = {
	.name = "packet",
	.operands = "[FILTER]... [-- COMMAND]",
	.summary = "follow packets through the kernel, and see where they are dropped",
	.description =
		"FILTER is tcpdump's. A packet that passes it is followed through NAT, copies, "
		"tunnels,\nbridges and namespaces, until it is freed. A COMMAND only says how long "
		"to look: the\npackets of all tasks are shown.\n",
	.examples =
		"  ftctl packet udp port 53\n"
		"  ftctl packet --drops 'host 10.0.0.2 and tcp' -- curl 10.0.0.2\n"
		"  ftctl packet --summary -d 10s icmp\n"
		"  ftctl packet --field 'skb->mark' --only 'ip_*' -f pcapng -o way.pcapng icmp\n",
	.options = "drops summary-paths field all-functions only-packet skip at-packet "
		   "max-buffers packet-command pid all " TASK_OPTIONS
		   " start stop buffer-size duration packets cpus format output fail-on-loss "
		   "dry-run " PROBE_OPTIONS " verbose-ways",
	.most = ANY_NUMBER,
	.run = packet_run,
	.formats = "pcapng",
};
