/* Makes the kernel do known things: workload NAME [ARGUMENT]... */
#include <fcntl.h>
#include <netinet/in.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static char data[65536] __attribute__((aligned(4096)));

static long number(const char *text)
{
	return strtol(text, NULL, 0);
}

static void cpu_take(int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	sched_setaffinity(0, sizeof(set), &set);
}

/* seek N: N calls of lseek(-1, 1..N), on alternating CPUs every 50 calls. */
static int seek(char **words)
{
	for (long i = 1, count = number(words[0]); i <= count; i++) {
		if (i % 50 == 0)
			cpu_take((int)(i / 50 % 2));
		lseek(-1, i, SEEK_SET);
	}
	return 0;
}

/* open N FILE */
static int open_many(char **words)
{
	for (long i = number(words[0]); i > 0; i--)
		close(open(words[1], O_RDONLY));
	return 0;
}

/* read FILE SIZE...: opens it once for each SIZE, and reads each three times, in turn. */
static int read_in_turn(char **words)
{
	int fds[8], count = 0;

	cpu_take(0);
	for (; words[count + 1] && count < 8; count++)
		fds[count] = open(words[0], O_RDONLY);
	for (int i = 0; i < 3 * count; i++)
		if (read(fds[i % count], data, number(words[i % count + 1])) < 0)
			return 1;
	while (count--)
		close(fds[count]);
	return 0;
}

/* slowly FILE: eight reads of 333 bytes, 100 ms apart. */
static int slowly(char **words)
{
	int fd = open(words[0], O_RDONLY);

	cpu_take(0);
	for (int i = 0; i < 8; i++)
		if (read(fd, data, 333) < 0 || usleep(100000) != 0)
			return 1;
	return 0;
}

/* hold N FILE: has it open N times at once, and reads one byte through each. */
static int hold(char **words)
{
	for (long i = number(words[0]); i > 0; i--)
		if (read(open(words[1], O_RDONLY), data, 1) < 0)
			return 1;
	return 0;
}

/* direct FILE SIZE: one read that goes to the disk. */
static int direct(char **words)
{
	return read(open(words[0], O_RDONLY | O_DIRECT), data, number(words[1])) < 0;
}

/* udp SIZE: one datagram to itself, over loopback. */
static int udp(char **words)
{
	struct sockaddr_in address = { .sin_family = AF_INET,
				       .sin_addr = { htonl(INADDR_LOOPBACK) } };
	socklen_t size = sizeof(address);
	int fd = socket(AF_INET, SOCK_DGRAM, 0);

	return bind(fd, (struct sockaddr *)&address, size) ||
	       getsockname(fd, (struct sockaddr *)&address, &size) ||
	       sendto(fd, data, number(words[0]), 0, (struct sockaddr *)&address, size) < 0 ||
	       recv(fd, data, sizeof(data), 0) < 0;
}

static void *seek_on_line(void *unused)
{
	(void)unused;
	puts("ready");
	fflush(stdout);
	getchar();
	lseek(-1, 1, SEEK_SET);
	if (!fork())
		_exit(lseek(-1, 2, SEEK_SET) == 0);
	usleep(200000);
	return NULL;
}

/* threads: after a line on standard input, a thread seeks to 1, and its new child to 2. */
static int threads(char **words)
{
	pthread_t thread;

	(void)words;
	return pthread_create(&thread, NULL, seek_on_line, NULL) || pthread_join(thread, NULL);
}

/* name TEXT: takes that name, and opens a file of that name. */
static int name(char **words)
{
	prctl(PR_SET_NAME, words[0]);
	return open(words[0], O_RDONLY) >= 0;
}

/* offsets NUMBER...: one lseek(-1, NUMBER) for each. */
static int offsets(char **words)
{
	while (*words)
		lseek(-1, number(*words++), SEEK_SET);
	return 0;
}

static void *sleep_once(void *milliseconds)
{
	usleep(1000 * number(milliseconds));
	return NULL;
}

/* sleepers N MILLISECONDS: up to 64 threads that sleep at once. */
static int sleepers(char **words)
{
	pthread_t sleeping[64];
	long count = 0;

	while (count < number(words[0]) && count < 64)
		if (pthread_create(&sleeping[count++], NULL, sleep_once, words[1]))
			return 1;
	while (count--)
		pthread_join(sleeping[count], NULL);
	return 0;
}

/* write N FILE: N writes of 4 KiB that go to the disk. */
static int write_direct(char **words)
{
	int fd = open(words[1], O_WRONLY | O_DIRECT);

	for (long i = number(words[0]); i > 0; i--)
		if (write(fd, data, 4096) != 4096)
			return 1;
	return 0;
}

/* tcp PORT: one connection to itself, which carries 3 KiB. */
static int tcp(char **words)
{
	struct sockaddr_in address = { .sin_family = AF_INET,
				       .sin_port = htons(number(words[0])),
				       .sin_addr = { htonl(INADDR_LOOPBACK) } };
	int listener = socket(AF_INET, SOCK_STREAM, 0), client = socket(AF_INET, SOCK_STREAM, 0),
	    server;

	if (bind(listener, (struct sockaddr *)&address, sizeof(address)) || listen(listener, 7) ||
	    connect(client, (struct sockaddr *)&address, sizeof(address)))
		return 1;
	server = accept(listener, NULL, NULL);
	return send(client, data, 3072, 0) < 0 || recv(server, data, 3072, MSG_WAITALL) < 0 ||
	       close(client) || close(server);
}

/* local TEXT: sends it through a UNIX socket. */
static int local(char **words)
{
	int ends[2];

	return socketpair(AF_UNIX, SOCK_STREAM, 0, ends) ||
	       send(ends[0], words[0], strlen(words[0]), 0) < 0 ||
	       recv(ends[1], data, sizeof(data), 0) < 0;
}

/* nap MILLISECONDS: with the old system call, which libc no longer uses. */
static int nap(char **words)
{
	return (int)syscall(SYS_nanosleep, &(struct timespec){ 0, number(words[0]) * 1000000 },
			    NULL);
}

/* wander N: as seek, but on /dev/zero, and from the start on CPU 0. */
static int wander(char **words)
{
	int fd = open("/dev/zero", O_RDONLY);

	for (long i = 1, count = number(words[0]); i <= count; i++) {
		cpu_take((int)(i / 50 % 2));
		lseek(fd, i, SEEK_SET);
	}
	return close(fd);
}

/* paced RATE N: N calls of lseek() on /dev/zero, RATE each second. Prints the rate that it kept. */
static int paced(char **words)
{
	long rate = number(words[0]), count = number(words[1]), elapsed = 1;
	int fd = open("/dev/zero", O_RDONLY);
	struct timespec start, now;

	clock_gettime(CLOCK_MONOTONIC, &start);
	for (long i = 1; i <= count; i++) {
		lseek(fd, i, SEEK_SET);
		if (i % 200)
			continue;
		clock_gettime(CLOCK_MONOTONIC, &now);
		elapsed = (now.tv_sec - start.tv_sec) * 1000000 +
			  (now.tv_nsec - start.tv_nsec) / 1000;
		if (elapsed < i * 1000000 / rate)
			usleep(i * 1000000 / rate - elapsed);
	}
	return printf("%ld\n", count * 1000000 / elapsed) < 0;
}

static void *seek_named(void *offset)
{
	char text[16];

	snprintf(text, sizeof(text), "t%ld", *(long *)offset);
	if (*(long *)offset % 2)
		prctl(PR_SET_NAME, text);
	lseek(-1, *(long *)offset, SEEK_SET);
	return NULL;
}

/* brief N: N threads in turn, which seek to 1..N. The odd ones name themselves t1, t3 and so on. */
static int brief(char **words)
{
	pthread_t thread;

	for (long i = 1, count = number(words[0]); i <= count; i++)
		if (pthread_create(&thread, NULL, seek_named, &i) || pthread_join(thread, NULL))
			return 1;
	return 0;
}

/* forks N: the same with processes. */
static int forks(char **words)
{
	for (long i = 1, count = number(words[0]); i <= count; i++) {
		if (!fork())
			_exit(seek_named(&i) != NULL);
		wait(NULL);
	}
	return 0;
}

/* names TEXT...: takes each name in turn, and seeks once under it. */
static int names(char **words)
{
	for (; *words; words++) {
		prctl(PR_SET_NAME, *words);
		lseek(-1, 1, SEEK_SET);
	}
	return 0;
}

int main(int count, char **words)
{
	static const struct {
		const char *name;
		int (*run)(char **words);
	} jobs[] = { { "seek", seek },	     { "open", open_many },    { "read", read_in_turn },
		     { "hold", hold },	     { "slowly", slowly },     { "direct", direct },
		     { "udp", udp },	     { "threads", threads },   { "name", name },
		     { "offsets", offsets }, { "sleepers", sleepers }, { "write", write_direct },
		     { "tcp", tcp },	     { "local", local },       { "nap", nap },
		     { "paced", paced },     { "wander", wander },     { "brief", brief },
		     { "forks", forks },     { "names", names } };

	for (size_t i = 0; count > 1 && i < sizeof(jobs) / sizeof(*jobs); i++)
		if (strcmp(words[1], jobs[i].name) == 0)
			return jobs[i].run(words + 2);
	return 2;
}
