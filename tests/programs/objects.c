/* Jobs that pass through functions and a thread. The third gets the first one's address. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/sdt.h>

#define VISIBLE __attribute__((noinline))

struct owner {
	char name[8];
};

struct job {
	long id;
	int state;
	struct owner *owner;
};

static struct owner owner = { "root" };
static struct job *current;

VISIBLE struct job *job_new(long id)
{
	struct job *job = malloc(sizeof(*job));

	if (job)
		*job = (struct job){ id, 0, &owner };
	return job;
}

VISIBLE void job_submit(struct job *job, long id)
{
	*(volatile int *)&job->state = 1;
	DTRACE_PROBE2(objects, submit, id, job);
}

/* It changes the job without taking it. */
VISIBLE void housekeeping(void)
{
	current->state += 10;
}

VISIBLE void job_run(int amount, struct job *job)
{
	job->state += amount;
}

VISIBLE void job_free(struct job *job)
{
	free(job);
}

static void *worker(void *job)
{
	job_run(100, job);
	return NULL;
}

int main(int count, char **words)
{
	struct job *first = job_new(1), *second = job_new(2), *third;
	pthread_t thread;

	(void)words;
	if (count > 1 && printf("%p\n", (void *)second) > 0 && fflush(stdout) == 0)
		getchar();
	job_submit(first, 1);
	job_submit(second, 2);
	job_run(2, first);
	job_run(5, second);
	current = first;
	housekeeping();
	pthread_create(&thread, NULL, worker, first);
	pthread_join(thread, NULL);
	job_free(first);
	third = job_new(3);
	job_submit(third, 3);
	job_run(7, third);
	job_free(third);
	job_free(second);
	return 0;
}
