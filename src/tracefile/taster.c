#include "taster.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

/* Of the processor's time, for one format. The longest real one takes milliseconds. */
#define TASTE_SECONDS 1
/* After so many formats have run out of time, no other is tried. */
#define STALL_LIMIT 2

struct taster {
	pid_t pid; /* 0 before it is needed, and after it has crashed */
	int channel;
	int stalls;
};

/* It is sent up to the end of the text. */
struct order {
	bool is_dynamic;
	char system[NAME_MAX + 1];
	char text[FORMAT_SIZE_MAX + 1];
};

static void order_try(const struct order *order)
{
	auto_arena struct arena *arena = arena_new();
	struct event_type *type;

	setitimer(ITIMER_PROF, &(struct itimerval){ .it_value = { TASTE_SECONDS } }, NULL);
	error_drop(event_type_parse(arena, event_parser_new(arena), order->system, order->text,
				    order->is_dynamic, NULL, &type));
}

static void __attribute__((noreturn)) taster_main(int channel)
{
	struct order order;

	prctl(PR_SET_DUMPABLE, 0);
	signal(SIGPROF, SIG_DFL);
	close(STDERR_FILENO);
	while (TEMP_FAILURE_RETRY(recv(channel, &order, sizeof(order), 0)) > 0) {
		order_try(&order);
		send(channel, "", 1, MSG_NOSIGNAL);
	}
	_exit(EXIT_SUCCESS);
}

static void taster_start(struct taster *taster)
{
	int channels[2];

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, channels) != 0)
		return;
	*taster = (struct taster){ fork(), channels[0], taster->stalls };
	if (taster->pid <= 0)
		close(channels[0]);
	if (!taster->pid)
		taster_main(channels[1]);
	close(channels[1]);
}

static void taster_stop(void *pointer)
{
	struct taster *taster = pointer;
	int status = 0;

	if (taster->pid > 0) {
		close(taster->channel);
		TEMP_FAILURE_RETRY(waitpid(taster->pid, &status, 0));
	}
	taster->stalls += WIFSIGNALED(status) && WTERMSIG(status) == SIGPROF;
	taster->pid = 0;
}

struct taster *taster_new(struct arena *arena)
{
	struct taster *taster = arena_make(arena, struct taster);

	arena_defer(arena, taster_stop, taster);
	return taster;
}

/* Where no process can be started, the format is taken on trust. */
bool taster_approves(struct taster *taster, const struct dat_format *format, bool is_dynamic)
{
	size_t length = strlen(format->text);
	struct order order = { is_dynamic };
	char answer;

	if (length > FORMAT_SIZE_MAX || taster->stalls == STALL_LIMIT)
		return false;
	snprintf(order.system, sizeof(order.system), "%s", format->system);
	memcpy(order.text, format->text, length);
	if (!taster->pid)
		taster_start(taster);
	if (taster->pid <= 0)
		return true;
	if (TEMP_FAILURE_RETRY(send(taster->channel, &order,
				    offsetof(struct order, text) + length + 1, MSG_NOSIGNAL)) > 0 &&
	    TEMP_FAILURE_RETRY(recv(taster->channel, &answer, 1, 0)) == 1)
		return true;
	taster_stop(taster);
	return false;
}
