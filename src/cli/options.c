#include "options.h"

#include <getopt.h>

#include "ftctl/base/suggest.h"
#include "ftctl/base/text.h"

#define LONG_ONLY_BASE 256
#define AT(member) offsetof(struct settings, member)

static const struct option_description entries[] = {
	{ "command", 'c', TEXT, AT(shell_command), "'CMD'",
	  "run CMD with sh, and trace it and its children" },
	{ "pid", 'p', PROCESSES, AT(pids), "PID",
	  "running processes, with their threads and new children: 95,96" },
	{ "pid", 'p', PROCESSES, AT(pids), "PID", "look among the files of these processes: 95,96",
	  .key = "pid-files" },
	{ "all", 'a', FLAG, AT(whole_system), NULL,
	  "trace every task while the command or process runs" },
	{ "children", 0, FLAG, AT(takes_children), NULL,
	  "with -p: also their descendants that run already" },
	{ "cgroup", 0, LIST, AT(cgroups), "CGROUP",
	  "the tasks in this cgroup or below it: /system.slice/db.service" },
	{ "duration", 'd', DURATION, AT(duration_ns), "TIME",
	  "end after this long: 5s, 100ms, 2m" },
	{ "events", 'n', COUNT, AT(event_limit), "N", "end after N events", INT64_MAX },
	{ "start", 0, TEXT, AT(start), "PROBE", "record only after this has fired" },
	{ "stop", 0, TEXT, AT(stop), "PROBE", "stop recording when this fires" },
	{ "buffer-size", 'b', SIZE, AT(buffer_bytes), "SIZE", "the buffer of each CPU: 512K, 8M" },
	{ "cpus", 'C', CPUS, AT(cpus), "LIST", "only these CPUs: 0,2-3" },
	{ "format", 'f', TEXT, AT(format), "FORMAT", "the format of the output; text by default" },
	{ "output", 'o', TEXT, AT(output), "FILE", "write to FILE in place of standard output" },
	{ "output", 'o', TEXT, AT(output), "FILE",
	  "write to FILE in place of trace.dat; - is standard output", .key = "recording" },
	{ "fail-on-loss", 0, FLAG, AT(fail_on_loss), NULL, "exit with 3 if anything was lost" },
	{ "dry-run", 0, FLAG, AT(dry_run), NULL,
	  "change nothing; print the writes as shell commands" },
	{ "instance", 0, TEXT, AT(instance), "NAME",
	  "use this tracing instance, not the top level" },
	{ "name", 0, TEXT, AT(name), "[GROUP:]NAME", "the event's name" },
	{ "enable", 0, FLAG, AT(enable), NULL, "enable it too" },
	{ "no-follow", 0, FLAG, AT(no_follow), NULL, "exit after the events that are there now" },
	{ "verbose", 'v', FLAG, AT(verbose), NULL, "show more" },
	{ "tree", 0, FLAG, AT(tree), NULL,
	  "group them by subsystem, module or provider, with counts" },
	{ "force", 0, FLAG, AT(force), NULL, "place a uprobe even where it may harm the program" },
	{ "string-size", 0, COUNT, AT(string_size), "BYTES",
	  "how much of a program's string to read (512)", STRING_SIZE_MAX },
	{ "max-probes", 0, COUNT, AT(max_probes), "N",
	  "refuse to place more probes than this (2000)", 100000 },
	{ "btf", 0, TEXT, AT(types_path), "FILE", "take the kernel's types from this BTF file" },
	{ "vmlinux", 0, TEXT, AT(types_path), "FILE",
	  "take them from this vmlinux, with BTF or DWARF" },
	{ "count", 0, COUNT, AT(objtrace.count), "N", "pick up only the first N objects",
	  INT32_MAX },
	{ "object", 0, ADDRESS, AT(objtrace.address), "ADDRESS",
	  "follow the object at this address" },
	{ "only", 0, GLOBS, AT(objtrace.only), "GLOB",
	  "of the functions that take the object, only these" },
	{ "skip", 0, GLOBS, AT(objtrace.skip), "GLOB", "and not these" },
	{ "at", 0, LIST, AT(objtrace.at), "PROBE",
	  "also look here, in the task that has the object; or '*'" },
	{ "until", 0, LIST, AT(objtrace.until), "PROBE", "where an object ends" },
	{ "max-objects", 0, COUNT, AT(objtrace.max_objects), "N",
	  "how many addresses the kernel's table holds (4096)", MAX_OBJECTS_MAX },
	{ "changes", 0, FLAG, AT(changes), NULL, "print only where a field changed" },
	{ "summary", 0, FLAG, AT(summary), NULL,
	  "print each object's path, with the time between steps" },
	{ "error", 0, GLOBS, AT(why.errors), "ERRORS", "only these errors: EINVAL,EPERM" },
	{ "rerun", 0, FLAG, AT(why.reruns), NULL,
	  "run the command a second time, if that will find an origin" },
	{ "watch", 0, GLOBS, AT(why.watched), "GLOB",
	  "without fprobes, watch these functions from the start" },
	{ "drops", 0, FLAG, AT(packet.shows_only_drops), NULL,
	  "only the packets that are dropped, each with its path" },
	{ "summary", 0, FLAG, AT(summary), NULL, "count the different paths",
	  .key = "summary-paths" },
	{ "field", 0, LIST, AT(packet.fields), "EXPR", "show this at each step too: 'skb->mark'" },
	{ "all-functions", 0, FLAG, AT(packet.takes_all_functions), NULL,
	  "look at every function that takes an sk_buff" },
	{ "only", 0, GLOBS, AT(objtrace.only), "GLOB", "of all those functions, only these",
	  .key = "only-packet" },
	{ "at", 0, LIST, AT(objtrace.at), "PROBE",
	  "also look here, in the task that has the packet", .key = "at-packet" },
	{ "max-objects", 0, COUNT, AT(objtrace.max_objects), "N",
	  "how many addresses of buffers the table holds (4096)", MAX_OBJECTS_MAX,
	  .key = "max-buffers" },
	{ "command", 'c', TEXT, AT(shell_command), "'CMD'", "run CMD with sh, and end with it",
	  .key = "packet-command" },
	{ "events", 'n', COUNT, AT(event_limit), "N", "end after N packets", INT64_MAX,
	  .key = "packets" },
	{ "ring", 0, SIZE, AT(ring_bytes), "SIZE", "keep only the newest SIZE bytes of each CPU" },
	{ "compress", 0, FLAG, AT(compresses), NULL, "write version 7 of the format, with zstd" },
	{ "sysroot", 0, TEXT, AT(sysroot), "DIR",
	  "name frames by the programs in this folder, if they are the same builds" },
	{ "slow", 0, TEXT, AT(slow_probe), "PROBE",
	  "write the ring when a call of this lasts as long as --over" },
	{ "over", 0, SPAN, AT(over_ns), "TIME", "how long a slow call takes at least",
	  .key = "slow-over" },
	{ "event", 'e', LIST, AT(selection.events), "EVENT",
	  "the same as an EVENT after the file" },
	{ "filter", 0, TEXT, AT(selection.filter), "FILTER", "only events that pass this" },
	{ "pid", 'p', IDS, AT(selection.tids), "LIST", "only these threads: 95,96", .key = "tids" },
	{ "from", 0, TEXT, AT(from_time), "TIME",
	  "only from this time on, as it is printed: 12.5" },
	{ "to", 0, TEXT, AT(to_time), "TIME", "only up to this time" },
	{ "kstack", 0, FLAG, AT(kstack), NULL, "with the kernel's stack" },
	{ "ustack", 0, FLAG, AT(ustack), NULL, "with the program's stack" },
	{ "stack-size", 0, SIZE, AT(stack_bytes), "SIZE",
	  "how much of a program's stack to copy (32K)" },
	{ "depth", 0, COUNT, AT(depth), "N", "show N levels of a call graph", 128 },
	{ "over", 0, SPAN, AT(over_ns), "TIME", "show each call that takes at least this long" },
	{ "slow-calls", 0, COUNT, AT(aggregate.slow_limit), "N",
	  "end after N calls that --over shows; -n counts every call", INT64_MAX },
	{ "by", 0, LIST, AT(aggregate.by), "FIELDS",
	  "one result for each value of these: comm,fd" },
	{ "sum", 0, TEXT, AT(aggregate.value), "FIELD", "add this up too, and sort by it" },
	{ "top", 0, COUNT, AT(aggregate.top), "N", "only the N largest results", INT32_MAX },
	{ "step", 0, COUNT, AT(aggregate.step), "N",
	  "buckets of this width, in place of powers of two", INT64_MAX },
	{ "step", 0, SPAN, AT(aggregate.step), "TIME",
	  "buckets of this width, in place of powers of two", .key = "step-time" },
	{ "from", 0, TEXT, AT(aggregate.from), "PROBE", "where the span starts",
	  .key = "from-probe" },
	{ "to", 0, TEXT, AT(aggregate.to), "PROBE", "where it ends", .key = "to-probe" },
	{ "key", 0, LIST, AT(aggregate.key), "FIELDS", "what its start and its end have alike" },
	{ "table", 0, FLAG, AT(aggregate.as_table), NULL,
	  "a line for each key, with its median, 99th percentile and maximum" },
	{ "interval", 'i', DURATION, AT(aggregate.interval_ns), "TIME",
	  "print and start afresh this often" },
	{ "input", 0, TEXT, AT(input), "FILE", "read a recording, in place of the kernel" },
	{ "max-keys", 0, COUNT, AT(aggregate.max_keys), "N", "how many rows a table holds",
	  MAX_KEYS_MAX },
	{ "user-space", 0, FLAG, AT(in_user_space), NULL,
	  "sum here, and not in the kernel's tables" },
	{ "verbose", 'v', FLAG, AT(verbose), NULL, "say where it is summed, and why",
	  .key = "verbose-summing" },
	{ "verbose", 'v', FLAG, AT(verbose), NULL, "say which way is taken, where kernels differ",
	  .key = "verbose-ways" },
	{ "off-cpu", 0, FLAG, AT(profile.off_cpu), NULL,
	  "show where tasks wait, and for how long" },
	{ "wall", 0, FLAG, AT(profile.wall), NULL, "show both running and waiting" },
	{ "wakers", 0, FLAG, AT(profile.wakers), NULL, "add who ended each sleep, with its stack" },
	{ "top", 0, COUNT, AT(profile.top), "N", "list the N first functions", INT32_MAX,
	  "top-functions" },
	{ "program", 'e', TEXT, AT(script.text), "'TEXT'",
	  "the script itself, in place of a file" },
	{ "command", 'c', TEXT, AT(shell_command), "'CMD'",
	  "run CMD, whose pid is cpid, and end with it", .key = "script-command" },
	{ "pid", 'p', PROCESSES, AT(pids), "PID",
	  "end with these, and limit uprobes to them; in --dialect new, all probes",
	  .key = "script-pid" },
	{ "list", 'l', FLAG, AT(lists_probes), NULL, "list the probes of a pattern or a script" },
	{ "tools", 0, FLAG, AT(lists_tools), NULL,
	  "list the built-in tools, or print the one that is named" },
	{ "quiet", 'q', FLAG, AT(script.is_quiet), NULL,
	  "leave out the line 'Attaching N probes...'" },
	{ "no-warnings", 0, FLAG, AT(hides_warnings), NULL,
	  "leave out warnings; what was lost or cut is still said" },
	{ "warnings", 'k', FLAG, AT(script.warns_of_misses), NULL,
	  "warn of each read that fails, and of each key that a map lacks" },
	{ "probe-filter", 0, TEXT, AT(script.probe_filter), "REGEX",
	  "only BEGIN, END, and the probes whose names match this" },
	{ "include-dir", 'I', LIST, AT(script.include_folders), "DIR",
	  "look for the headers of #include in this folder" },
	{ "include", 0, LIST, AT(script.includes), "FILE", "read this header before the script" },
	{ "debuginfo", 0, LIST, AT(debug_folders), "DIR",
	  "also look here for the debug files of programs" },
	{ "usdt-file-activation", 0, FLAG, AT(activates_by_file), NULL,
	  "raise the semaphores of USDT probes in every process, as ftctl always does" },
	{ "flush", 'B', TEXT, AT(flush_mode), "MODE",
	  "line or none: write each message at once; full: in batches" },
	{ "dialect", 0, TEXT, AT(dialect), "VERSION",
	  "print and calculate as bpftrace 0.17 does, or as the new one: 0.17, new" },
	{ "unsafe", 0, FLAG, AT(script.is_unsafe), NULL, "allow system()" },
	{ "raw", 0, FLAG, AT(script.prints_raw), NULL,
	  "do not escape control characters in traced strings" },
	{ "stop-on-loss", 0, FLAG, AT(script.stops_on_loss), NULL,
	  "end as soon as an event is lost" },
	{ "all", 0, FLAG, AT(cleans_all), NULL,
	  "also what `probe add` and `trigger add` made in the group ftctl", .key = "clean-all" },
	{ "color", 0, COLOUR, AT(colour), "WHEN", "auto (on a terminal), always or never" },
	{ "help", 'h', FLAG, AT(help), NULL, "show this help" },
};

option_list options_describe(struct arena *arena, const char *names)
{
	string_list wanted = text_split(arena, arena_printf(arena, "%s color help", names), " ");
	option_list chosen = { 0 };

	vector_each(name, &wanted) {
		for (int i = 0; i < (int)ARRAY_COUNT(entries); i++) {
			struct option_description entry = entries[i];

			entry.code = entry.letter ?: LONG_ONLY_BASE + i;
			if (text_equal(entry.key ?: entry.name, *name))
				vector_push(arena, &chosen, entry);
		}
	}
	return chosen;
}

static struct error *ids_parse(struct arena *arena, const char *text, int_list *ids)
{
	string_list words = text_split(arena, text, "," BLANKS);
	uint64_t id;

	vector_each(word, &words) {
		if (!number_parse(*word, &id) || id > INT32_MAX)
			return error_new("'%s' is not the id of a thread", *word);
		vector_push(arena, ids, (int)id);
	}
	return words.count ? NULL : error_new("its value is empty");
}

static struct error *processes_parse(struct arena *arena, const char *text, int_list *pids)
{
	string_list words = text_split(arena, text, "," BLANKS);
	uint64_t pid;

	vector_each(word, &words) {
		TRY(number_parse_count(*word, INT32_MAX, &pid));
		vector_push(arena, pids, (int)pid);
	}
	return words.count ? NULL : error_new("its value is empty");
}

static struct error *cpus_add(struct arena *arena, const char *text, int_list *cpus)
{
	int_list earlier = *cpus, given;

	TRY(number_parse_cpus(arena, text, &given));
	*cpus = (int_list){ 0 };
	for (int cpu = 0; cpu < CPU_LIMIT; cpu++)
		if (number_listed(&earlier, cpu) || number_listed(&given, cpu))
			vector_push(arena, cpus, cpu);
	return NULL;
}

static struct error *colour_parse(struct arena *arena, const char *text, enum colour_mode *mode)
{
	string_list names = text_split(arena, COLOUR_MODE_NAMES, " ");

	vector_each(name, &names) {
		if (text_equal(*name, text_trim(arena, text))) {
			*mode = name - names.items;
			return NULL;
		}
	}
	return suggest_among(error_new("'%s' is not one of its values", text), text, &names,
			     "values");
}

static struct error *value_store(struct arena *arena, const struct option_description *entry,
				 const char *text, void *slot)
{
	string_list globs;

	switch (entry->kind) {
	case FLAG:
		*(bool *)slot = true;
		return NULL;
	case TEXT:
		*(const char **)slot = text;
		return *text_skip_blanks(text) ? NULL : error_new("its value is empty");
	case LIST:
		strings_add_once(arena, slot, text);
		return NULL;
	case GLOBS:
		globs = text_split(arena, text, "," BLANKS);
		vector_each(glob, &globs)
			strings_add_once(arena, slot, *glob);
		return globs.count ? NULL : error_new("its value is empty");
	case COUNT:
		return number_parse_count(text, entry->limit, slot);
	case ADDRESS:
		text = arena_printf(arena, "0x%s", text_skip(text_trim(arena, text), "0x"));
		if (!number_parse(text, slot) || !*(uint64_t *)slot)
			return error_new("'%s' is not an address", text);
		return NULL;
	case IDS:
		return ids_parse(arena, text, slot);
	case PROCESSES:
		return processes_parse(arena, text, slot);
	case COLOUR:
		return colour_parse(arena, text, slot);
	case DURATION:
		return number_parse_duration(text, slot);
	case SPAN:
		if (*text && !text[strspn(text, "0123456789.")])
			return error_usage("%s needs a unit, as in %sus or %sms", text, text, text);
		return number_parse_duration(text, slot);
	case SIZE:
		return number_parse_size(text, 1024, slot);
	default:
		return cpus_add(arena, text, slot);
	}
}

/* Whether an option that holds one value has that of its earlier use. The others add up. */
static bool value_agrees(struct arena *arena, const struct option_description *entry,
			 const char *earlier, const void *slot)
{
	uint64_t number = 0;
	enum colour_mode mode = COLOUR_AUTO;

	switch (entry->kind) {
	case TEXT:
		return text_equal(earlier, *(const char *const *)slot);
	case COLOUR:
		return !error_drop(colour_parse(arena, earlier, &mode)) &&
		       mode == *(const enum colour_mode *)slot;
	case COUNT:
	case ADDRESS:
	case DURATION:
	case SPAN:
	case SIZE:
		return !error_drop(value_store(arena, entry, earlier, &number)) &&
		       number == *(const uint64_t *)slot;
	default:
		return true;
	}
}

static const char *option_spelling(struct arena *arena, const struct option_description *entry)
{
	if (entry->letter)
		return arena_printf(arena, "-%c", entry->letter);
	return arena_printf(arena, "--%s", entry->name);
}

static struct error *option_store(struct arena *arena, const struct option_description *entry,
				  const char *text, struct settings *settings)
{
	const struct given_option *earlier =
		vector_find(given, &settings->given, given->offset == entry->offset);
	struct given_option option = { entry->name, option_spelling(arena, entry), text,
				       entry->offset };
	void *slot = (char *)settings + entry->offset;

	TRY(value_store(arena, entry, text, slot));
	if (earlier && !value_agrees(arena, entry, earlier->text, slot))
		return error_new("it takes one value, and '%s' differs from the earlier %s '%s'",
				 text, earlier->spelling, earlier->text);
	if (!earlier)
		vector_push(arena, &settings->given, option);
	return NULL;
}

string_list options_given(struct arena *arena, const struct settings *settings, const char *names)
{
	string_list wanted = text_split(arena, names, " "), spellings = { 0 };

	vector_each(option, &settings->given)
		if (text_listed(&wanted, option->name))
			vector_push(arena, &spellings, option->spelling);
	return spellings;
}

struct error *options_refuse(const struct settings *settings, const char *names, const char *reason)
{
	auto_arena struct arena *arena = arena_new();
	string_list given = options_given(arena, settings, names);

	return given.count ? error_usage("%s %s", *given.items, reason) : NULL;
}

struct error *options_allow_only(const struct settings *settings, const char *names,
				 const char *reason)
{
	auto_arena struct arena *arena = arena_new();
	string_list allowed = text_split(arena, arena_printf(arena, "%s color", names), " ");

	vector_each(option, &settings->given)
		if (!text_listed(&allowed, option->name))
			return error_usage("%s %s", option->spelling, reason);
	return NULL;
}

static struct error *unknown_error(struct arena *arena, const option_list *allowed,
				   const char *word)
{
	struct suggestions suggestions = { arena_strndup(arena, word, strcspn(word, "=")) };
	string_list longer = { 0 };

	if (!text_after(word, "--") || (optopt && optopt < LONG_ONLY_BASE && word[1] != '-'))
		return error_usage("there is no option -%c here", optopt);
	if (optopt)
		return error_usage("%s takes no value", suggestions.wanted);
	vector_each(entry, allowed) {
		const char *name = arena_printf(arena, "--%s", entry->name);

		if (text_equal(word, "--json") && entry->letter == 'f')
			return error_hint(error_usage("there is no option --json"), "use -f json");

		suggest_offer(&suggestions, name);
		if (text_after(name, suggestions.wanted))
			vector_push(arena, &longer, name);
	}
	if (longer.count)
		return error_hint(
			error_usage("%s is short for several options", suggestions.wanted),
			"did you mean %s?", text_join(arena, &longer, " or "));
	return suggest_hint(error_usage("there is no option %s here", suggestions.wanted),
			    &suggestions);
}

static struct error *option_take(struct arena *arena, const option_list *allowed, int code,
				 const char *word, struct settings *settings)
{
	struct error *error;

	if (code == ':')
		return error_usage("%s needs a value", word);
	vector_each(entry, allowed) {
		if (entry->code != code)
			continue;
		error = option_store(arena, entry, optarg, settings);
		if (!error)
			return NULL;
		error->kind = ERROR_USAGE;
		return error_prefix(error, "%s", option_spelling(arena, entry));
	}
	return unknown_error(arena, allowed, word);
}

size_t leading_options_count(size_t count, const char *const *words)
{
	size_t taken = 0;

	while (taken < count &&
	       (text_equal(words[taken], "--color") || text_after(words[taken], "--color=")))
		taken += strchr(words[taken], '=') ? 1 : 2;
	return taken;
}

/* The options that `word` may name: those of the oldest group in which a name starts so. */
static struct option *longs_select(struct arena *arena, const char *names, const char *word)
{
	const char *start = text_after(word, "--") ?: "";
	VECTOR(struct option) longs = { 0 };

	for (char *groups = arena_strdup(arena, names); groups && !longs.count;) {
		option_list group = options_describe(arena, strsep(&groups, "|"));

		/* --color is younger than the rest of the first group: --co is --command. */
		vector_each(entry, &group) {
			struct option option = { entry->name, entry->kind != FLAG, NULL,
						 entry->code };

			if (strncmp(entry->name, start, strcspn(start, "=")) == 0 &&
			    (entry->kind != COLOUR || !longs.count))
				vector_push(arena, &longs, option);
		}
	}
	vector_push(arena, &longs, (struct option){ 0 });
	return longs.items;
}

struct error *options_parse(struct arena *arena, const char *names, int count, char **words,
			    struct settings *settings)
{
	option_list allowed = options_describe(arena, names);
	const char *letters = "-:";
	int next = 1;

	vector_each(entry, &allowed)
		if (entry->letter)
			letters = arena_printf(arena, "%s%c%s", letters, entry->letter,
					       entry->kind == FLAG ? "" : ":");
	optind = 0;
	while (next < count) {
		int code = getopt_long(count, words, letters,
				       longs_select(arena, names, words[next]), NULL);

		next = optind;
		if (code == -1)
			break;
		if (code == 1)
			vector_push(arena, &settings->operands, optarg);
		else
			TRY(option_take(arena, &allowed, code, words[optind - 1], settings));
	}
	for (int i = next; i < count; i++)
		vector_push(arena, &settings->command, words[i]);
	return NULL;
}
