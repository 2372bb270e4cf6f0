/*
 * The kernel raises a semaphore in the first writable mapping that holds its file offset. In
 * lld's layout that is the wrong one until the loader has made it read-only. So the command is
 * stepped from system call to system call until then, and only then is the probe armed.
 */
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "child.h"
#include "ftctl/base/interrupt.h"
#include "ftctl/symbols/process.h"

#define LOAD_TIMEOUT_NS (10 * NS_PER_SECOND)
#define POLL_NS 100000
#define SYSCALL_STOP (SIGTRAP | 0x80)

static bool semaphore_is_ready(const mapping_list *mappings, const struct late_semaphore *semaphore)
{
	uint64_t base = 0;

	vector_each(mapping, mappings) {
		uint64_t within = semaphore->offset - mapping->offset;

		if (mapping->inode != semaphore->inode)
			continue;
		if (!base)
			base = mapping->start;
		if (mapping->writable && within < mapping->end - mapping->start)
			return mapping->start + within - base == semaphore->distance;
	}
	return false;
}

static bool semaphores_are_ready(pid_t pid, const struct plan *plan)
{
	auto_arena struct arena *arena = arena_new();
	mapping_list mappings;

	if (error_drop(process_mappings(arena, pid, &mappings)))
		return false;
	vector_each(semaphore, &plan->late_semaphores)
		if (!semaphore_is_ready(&mappings, semaphore))
			return false;
	return true;
}

/* The file may be loaded by a process that the command starts, which is not followed. */
static bool starts_process(pid_t pid)
{
	struct __ptrace_syscall_info call;

	if (ptrace(PTRACE_GET_SYSCALL_INFO, pid, sizeof(call), &call) <= 0 ||
	    call.op != PTRACE_SYSCALL_INFO_ENTRY)
		return false;
#ifdef SYS_vfork
	if (call.entry.nr == SYS_vfork || call.entry.nr == SYS_fork)
		return true;
#endif
	return call.entry.nr == SYS_clone || call.entry.nr == SYS_clone3;
}

/* Returns false if the child has ended. After the deadline, a call that blocks is broken. */
static bool stop_wait(struct child *child, uint64_t deadline, int *status)
{
	while (waitpid(child->pid, status, WNOHANG) == 0) {
		if (interrupt_requested() || clock_now_ns() > deadline)
			ptrace(PTRACE_INTERRUPT, child->pid, 0, 0);
		clock_sleep_ns(POLL_NS);
	}
	if (!WIFSTOPPED(*status))
		child_ended(child, *status);
	return child->pid != 0;
}

struct error *child_run_until_loaded(struct child *child, const struct plan *plan, bool *reached)
{
	uint64_t deadline = clock_now_ns() + LOAD_TIMEOUT_NS;
	int status = 0;

	*reached = false;
	if (ptrace(PTRACE_SEIZE, child->pid, 0, PTRACE_O_TRACESYSGOOD) != 0)
		return child_release(child);
	ptrace(PTRACE_INTERRUPT, child->pid, 0, 0);
	if (stop_wait(child, deadline, &status))
		TRY(child_release(child));
	while (child->pid) {
		bool is_signal = WSTOPSIG(status) != SYSCALL_STOP && !(status >> 16);

		*reached = !is_signal && semaphores_are_ready(child->pid, plan);
		if (!is_signal && (*reached || starts_process(child->pid) ||
				   interrupt_requested() || clock_now_ns() > deadline))
			break;
		ptrace(PTRACE_SYSCALL, child->pid, 0, is_signal ? WSTOPSIG(status) : 0);
		stop_wait(child, deadline, &status);
	}
	return NULL;
}

void child_resume(const struct child *child)
{
	if (child->pid)
		ptrace(PTRACE_DETACH, child->pid, 0, 0);
}
