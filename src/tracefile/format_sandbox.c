#include "format_sandbox.h"

#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

/* Of the processor's time, for one format. The longest real one takes milliseconds. */
#define PARSE_SECONDS 1
/* After so many formats have run out of time, no other is tried. */
#define STALL_LIMIT 2

struct format_sandbox {
	pid_t pid; /* 0 before it is needed, and after it has crashed */
	int channel;
	int stalls;
};

/* It is sent up to the end of the text. */
struct request {
	bool is_dynamic;
	char system[NAME_MAX + 1];
	char text[FORMAT_SIZE_MAX + 1];
};

static void request_try(const struct request *request)
{
	auto_arena struct arena *arena = arena_new();
	struct event_type *type;

	setitimer(ITIMER_PROF, &(struct itimerval){ .it_value = { PARSE_SECONDS } }, NULL);
	error_drop(event_type_parse(arena, event_parser_new(arena), request->system, request->text,
				    request->is_dynamic, NULL, &type));
}

static void __attribute__((noreturn)) sandbox_main(int channel)
{
	struct request request;

	prctl(PR_SET_DUMPABLE, 0);
	signal(SIGPROF, SIG_DFL);
	close(STDERR_FILENO);
	while (TEMP_FAILURE_RETRY(recv(channel, &request, sizeof(request), 0)) > 0) {
		request_try(&request);
		send(channel, "", 1, MSG_NOSIGNAL);
	}
	_exit(EXIT_SUCCESS);
}

static void sandbox_start(struct format_sandbox *sandbox)
{
	int channels[2];

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, channels) != 0)
		return;
	*sandbox = (struct format_sandbox){ fork(), channels[0], sandbox->stalls };
	if (sandbox->pid <= 0)
		close(channels[0]);
	if (!sandbox->pid)
		sandbox_main(channels[1]);
	close(channels[1]);
}

static void sandbox_stop(void *pointer)
{
	struct format_sandbox *sandbox = pointer;
	int status = 0;

	if (sandbox->pid > 0) {
		close(sandbox->channel);
		TEMP_FAILURE_RETRY(waitpid(sandbox->pid, &status, 0));
	}
	if (WIFSIGNALED(status) && WTERMSIG(status) == SIGPROF)
		sandbox->stalls++;
	sandbox->pid = 0;
}

struct format_sandbox *format_sandbox_new(struct arena *arena)
{
	struct format_sandbox *sandbox = arena_make(arena, struct format_sandbox);

	arena_defer(arena, sandbox_stop, sandbox);
	return sandbox;
}

/* Where no process can be started, the format is taken on trust. */
bool format_sandbox_survives(struct format_sandbox *sandbox, const struct dat_format *format,
			     bool is_dynamic)
{
	size_t length = strlen(format->text);
	struct request request = { is_dynamic };
	char answer;

	if (length > FORMAT_SIZE_MAX || sandbox->stalls == STALL_LIMIT)
		return false;
	snprintf(request.system, sizeof(request.system), "%s", format->system);
	memcpy(request.text, format->text, length);
	if (!sandbox->pid)
		sandbox_start(sandbox);
	if (sandbox->pid <= 0)
		return true;
	if (TEMP_FAILURE_RETRY(send(sandbox->channel, &request,
				    offsetof(struct request, text) + length + 1, MSG_NOSIGNAL)) >
		    0 &&
	    TEMP_FAILURE_RETRY(recv(sandbox->channel, &answer, 1, 0)) == 1)
		return true;
	sandbox_stop(sandbox);
	return false;
}
