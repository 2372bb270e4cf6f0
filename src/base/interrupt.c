#include "ftctl/base/interrupt.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

#include "ftctl/base/number.h"

#define TICKS_TO_ANSWER 2

/* Its SIGALRM breaks a blocked call, four times a second. */
static const struct itimerval tick_timer = { { 0, 250000 }, { 0, 250000 } };

static volatile sig_atomic_t requested, ticks, insisted;
static _Atomic bool has_sigusr1;
static const char *_Atomic answer; /* NULL once it is given */

static void signal_note(int signal)
{
	has_sigusr1 = true;
}

static void signal_ignore(int signal)
{
}

static void signal_stop(int signal)
{
	if (!requested)
		setitimer(ITIMER_REAL, &tick_timer, NULL);
	else if (ticks >= TICKS_TO_ANSWER)
		insisted = 1;
	requested = 1;
}

static void signal_tick(int signal)
{
	int saved = errno;

	if (requested && ++ticks >= TICKS_TO_ANSWER)
		interrupt_answer();
	errno = saved;
}

/* Handlers, unlike SIG_IGN, do not pass to the traced command. */
static void signal_handle(int signal, void (*handler)(int))
{
	sigaction(signal, &(struct sigaction){ .sa_handler = handler }, NULL);
}

void interrupt_catch(void)
{
	static const int stops[] = { SIGINT, SIGTERM, SIGQUIT, SIGUSR1, SIGUSR2 };
	struct sigaction hangup;

	signal_handle(SIGALRM, signal_tick);
	signal_handle(SIGPIPE, signal_ignore);
	signal_handle(SIGXFSZ, signal_ignore);
	for (size_t i = 0; i < ARRAY_COUNT(stops); i++)
		signal_handle(stops[i], signal_stop);
	/* Under nohup, a hang-up must stay without effect. */
	if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN)
		signal_handle(SIGHUP, signal_stop);
}

bool interrupt_requested(void)
{
	return requested;
}

bool interrupt_ticks_start(void)
{
	return !requested && setitimer(ITIMER_REAL, &tick_timer, NULL) == 0;
}

/* The flag is looked at last, as a signal may come at any point. */
void interrupt_ticks_stop(void)
{
	setitimer(ITIMER_REAL, &(struct itimerval){ 0 }, NULL);
	if (requested)
		setitimer(ITIMER_REAL, &tick_timer, NULL);
}

void interrupt_answer_set(const char *line)
{
	answer = line;
}

/* Standard error may be the very pipe that nobody reads. */
void interrupt_answer(void)
{
	const char *line = atomic_exchange(&answer, NULL);

	if (line && poll(&(struct pollfd){ STDERR_FILENO, POLLOUT }, 1, 0) == 1)
		TEMP_FAILURE_RETRY(write(STDERR_FILENO, line, strlen(line)));
}

bool interrupt_insisted(void)
{
	return insisted;
}

void interrupt_catch_sigusr1(void)
{
	sigaction(SIGUSR1, &(struct sigaction){ .sa_handler = signal_note, .sa_flags = SA_RESTART },
		  NULL);
}

bool interrupt_take_sigusr1(void)
{
	return atomic_exchange(&has_sigusr1, false);
}

uint64_t clock_now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (uint64_t)now.tv_sec * NS_PER_SECOND + (uint64_t)now.tv_nsec;
}

void clock_sleep_ns(uint64_t ns)
{
	nanosleep(&(struct timespec){ (time_t)(ns / NS_PER_SECOND), (long)(ns % NS_PER_SECOND) },
		  NULL);
}
