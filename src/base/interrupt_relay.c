/* A thread that answers an interrupt while the main one is in the kernel, where no handler runs. */
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <sys/signalfd.h>

#include "ftctl/base/interrupt.h"

struct relay {
	pthread_t thread;
	struct pollfd files[2]; /* a signal is pending; the thread is to end */
};

static void *relay_main(void *pointer)
{
	struct relay *relay = pointer;

	poll(relay->files, ARRAY_COUNT(relay->files), -1);
	if (relay->files[0].revents)
		interrupt_answer();
	return NULL;
}

static void relay_end(void *pointer)
{
	struct relay *relay = pointer;

	eventfd_write(relay->files[1].fd, 1);
	pthread_join(relay->thread, NULL);
}

/* Where it cannot be had, the answer only comes later. */
void interrupt_relay_start(struct arena *arena)
{
	struct relay *relay = arena_make(arena, struct relay);
	sigset_t stops, all, before;

	sigemptyset(&stops);
	sigaddset(&stops, SIGINT);
	sigaddset(&stops, SIGTERM);
	/* The tick that follows an interrupt which came just before the slow call. */
	sigaddset(&stops, SIGALRM);
	relay->files[0] = (struct pollfd){ signalfd(-1, &stops, SFD_CLOEXEC), POLLIN };
	relay->files[1] = (struct pollfd){ eventfd(0, EFD_CLOEXEC), POLLIN };
	arena_defer_close(arena, relay->files[0].fd);
	arena_defer_close(arena, relay->files[1].fd);
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	if (relay->files[1].fd >= 0 && pthread_create(&relay->thread, NULL, relay_main, relay) == 0)
		arena_defer(arena, relay_end, relay);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
}
