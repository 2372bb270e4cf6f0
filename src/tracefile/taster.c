#include "taster.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

struct taster {
	pid_t pid; /* 0 before it is needed, and after it has crashed */
	int channel;
};

struct order {
	struct dat_format format;
	size_t is_dynamic;
};

static void __attribute__((noreturn)) taster_main(int channel)
{
	struct arena *arena = arena_new();
	struct tep_handle *parser = event_parser_new(arena);
	struct event_type *type;
	struct order order;

	prctl(PR_SET_DUMPABLE, 0);
	close(STDERR_FILENO);
	while (TEMP_FAILURE_RETRY(recv(channel, &order, sizeof(order), 0)) == sizeof(order)) {
		error_drop(event_type_parse(arena, parser, order.format.system, order.format.text,
					    order.is_dynamic, NULL, &type));
		send(channel, "", 1, MSG_NOSIGNAL);
	}
	_exit(EXIT_SUCCESS);
}

static void taster_start(struct taster *taster)
{
	int channels[2];

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, channels) != 0)
		return;
	*taster = (struct taster){ fork(), channels[0] };
	if (taster->pid <= 0)
		close(channels[0]);
	if (!taster->pid)
		taster_main(channels[1]);
	close(channels[1]);
}

static void taster_stop(void *pointer)
{
	struct taster *taster = pointer;

	if (taster->pid > 0) {
		close(taster->channel);
		TEMP_FAILURE_RETRY(waitpid(taster->pid, NULL, 0));
	}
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
	struct order order = { *format, is_dynamic };
	char answer;

	if (!taster->pid)
		taster_start(taster);
	if (taster->pid <= 0)
		return true;
	send(taster->channel, &order, sizeof(order), MSG_NOSIGNAL);
	if (TEMP_FAILURE_RETRY(recv(taster->channel, &answer, 1, 0)) == 1)
		return true;
	taster_stop(taster);
	return false;
}
