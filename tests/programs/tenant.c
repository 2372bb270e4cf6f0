/* Changes its cgroup and its uid between calls of lseek(): tenant [STEP ARGUMENT]... */
#include <fcntl.h>
#include <linux/sched.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sdt.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static int orders[2], answers[2];

static int seek(const char *offset)
{
	lseek(-1, strtol(offset, NULL, 0), SEEK_SET);
	return 0;
}

static int self_write(const char *folder, const char *file)
{
	int cgroup = open(folder, O_RDONLY), fd = openat(cgroup, file, O_WRONLY);

	return write(fd, "0", 1) != 1 || close(fd) || close(cgroup);
}

static int enter(const char *folder)
{
	return self_write(folder, "cgroup.procs");
}

static int enter_alone(const char *folder)
{
	return self_write(folder, "cgroup.threads");
}

/* Of this thread only, unlike libc's. */
static int uid(const char *number)
{
	return (int)syscall(SYS_setresuid, strtol(number, NULL, 0), -1L, -1L);
}

static int child(const char *offset)
{
	if (!fork())
		_exit(seek(offset));
	return wait(NULL) < 0;
}

/* A child that is born in that cgroup, and seeks to 1000. */
static int spawn(const char *folder)
{
	struct clone_args arguments = { CLONE_INTO_CGROUP, .exit_signal = SIGCHLD,
					.cgroup = open(folder, O_RDONLY) };

	if (!syscall(SYS_clone3, &arguments, sizeof(arguments)))
		_exit(seek("1000"));
	return wait(NULL) < 0;
}

static void *worker(void *unused)
{
	for (const char *offset; read(orders[0], &offset, sizeof(offset)) > 0;)
		if (seek(offset) || write(answers[1], "", 1) != 1)
			break;
	return unused;
}

/* The seek is that of a second thread, which stays. */
static int thread(const char *offset)
{
	pthread_t started;
	char answer;

	if (!orders[1] &&
	    (pipe(orders) || pipe(answers) || pthread_create(&started, NULL, worker, NULL)))
		return 1;
	return write(orders[1], &offset, sizeof(offset)) < 0 || read(answers[0], &answer, 1) != 1;
}

/* Until that file exists, after making the file "ready". */
static int until(const char *path, useconds_t pause)
{
	close(creat("ready", 0666));
	while (access(path, F_OK) != 0)
		if (pause ? usleep(pause) : seek("0"))
			return 1;
	return 0;
}

static int await(const char *path)
{
	return until(path, 20000);
}

static int spin(const char *path)
{
	return until(path, 0);
}

static int flood(const char *count)
{
	for (long i = strtol(count, NULL, 0); i > 0; i--)
		seek("0");
	return 0;
}

__attribute__((noipa)) int nap(const char *milliseconds)
{
	long length = strtol(milliseconds, NULL, 0);

	DTRACE_PROBE1(tenant, nap__start, length);
	syscall(SYS_nanosleep, &(struct timespec){ length / 1000, length % 1000 * 1000000 }, NULL);
	DTRACE_PROBE(tenant, nap__done);
	return 0;
}

static int step_take(const char *name, const char *argument)
{
	static const struct {
		const char *name;
		int (*run)(const char *argument);
	} steps[] = { { "seek", seek },	    { "enter", enter }, { "enter-alone", enter_alone },
		      { "uid", uid },	    { "child", child }, { "spawn", spawn },
		      { "thread", thread }, { "await", await }, { "spin", spin },
		      { "flood", flood },   { "nap", nap } };

	for (size_t i = 0; i < sizeof(steps) / sizeof(*steps); i++)
		if (strcmp(name, steps[i].name) == 0)
			return steps[i].run(argument);
	return 1;
}

int main(int count, char **words)
{
	for (int i = 1; i + 1 < count; i += 2) {
		if (step_take(words[i], words[i + 1])) {
			perror(words[i]);
			return 1;
		}
	}
	return 0;
}
