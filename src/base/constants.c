#include "ftctl/base/constants.h"

#include <fcntl.h>
#include <linux/futex.h>
#include <netinet/in.h>
#include <sched.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "ftctl/base/errno_names.h"
#include "ftctl/base/text.h"

#define OF_LIBC(name)                                                                              \
	{                                                                                          \
#name, name                                                                        \
	}

static const struct {
	const char *name;
	int64_t value;
} constants[] = {
	{ "NULL", 0 },
	{ "TASK_RUNNING", 0 },
	{ "TASK_INTERRUPTIBLE", 1 },
	{ "TASK_UNINTERRUPTIBLE", 2 },
	{ "TASK_COMM_LEN", 16 },
	{ "PF_KTHREAD", 0x200000 },
	{ "MINORBITS", 20 },
	{ "MINORMASK", 0xfffff },
	{ "REQ_OP_MASK", 0xff },
	{ "SECTOR_SIZE", 512 },
	{ "NSEC_PER_SEC", 1000000000 },
	{ "NSEC_PER_MSEC", 1000000 },
	{ "NSEC_PER_USEC", 1000 },
	{ "ETH_P_IP", 0x800 },
	{ "ETH_P_IPV6", 0x86dd },
	OF_LIBC(AF_UNSPEC),
	OF_LIBC(AF_UNIX),
	OF_LIBC(AF_INET),
	OF_LIBC(AF_INET6),
	OF_LIBC(AF_NETLINK),
	OF_LIBC(AF_PACKET),
	OF_LIBC(SOCK_STREAM),
	OF_LIBC(SOCK_DGRAM),
	OF_LIBC(SOCK_RAW),
	OF_LIBC(SOL_SOCKET),
	OF_LIBC(IPPROTO_TCP),
	OF_LIBC(IPPROTO_UDP),
	OF_LIBC(AT_FDCWD),
	OF_LIBC(O_RDONLY),
	OF_LIBC(O_WRONLY),
	OF_LIBC(O_RDWR),
	OF_LIBC(O_ACCMODE),
	OF_LIBC(O_CREAT),
	OF_LIBC(O_EXCL),
	OF_LIBC(O_TRUNC),
	OF_LIBC(O_APPEND),
	OF_LIBC(O_NONBLOCK),
	OF_LIBC(O_DSYNC),
	OF_LIBC(O_SYNC),
	OF_LIBC(O_DIRECT),
	OF_LIBC(O_DIRECTORY),
	OF_LIBC(O_CLOEXEC),
	OF_LIBC(S_IFMT),
	OF_LIBC(S_IFREG),
	OF_LIBC(S_IFDIR),
	OF_LIBC(S_IFCHR),
	OF_LIBC(S_IFBLK),
	OF_LIBC(S_IFIFO),
	OF_LIBC(S_IFLNK),
	OF_LIBC(S_IFSOCK),
	OF_LIBC(PROT_READ),
	OF_LIBC(PROT_WRITE),
	OF_LIBC(PROT_EXEC),
	OF_LIBC(MAP_SHARED),
	OF_LIBC(MAP_PRIVATE),
	OF_LIBC(MAP_ANONYMOUS),
	OF_LIBC(CLONE_VM),
	OF_LIBC(CLONE_THREAD),
	OF_LIBC(FUTEX_WAIT),
	OF_LIBC(FUTEX_WAKE),
	OF_LIBC(CLOCK_REALTIME),
	OF_LIBC(CLOCK_MONOTONIC),
};

/* The C library calls SIGIO by its other name. */
const char *signal_abbreviation(uint64_t number)
{
	if (number == SIGIO)
		return "IO";
	return number < NSIG ? sigabbrev_np((int)number) : NULL;
}

bool header_constant_find(const char *name, int64_t *value)
{
	for (size_t i = 0; i < ARRAY_COUNT(constants); i++) {
		*value = constants[i].value;
		if (text_equal(name, constants[i].name))
			return true;
	}
	*value = errno_find(name);
	if (*value)
		return true;
	for (*value = 1; text_after(name, "SIG") && *value < NSIG; ++*value)
		if (text_equal(name + 3, signal_abbreviation((uint64_t)*value) ?: "?"))
			return true;
	*value = sysconf(_SC_PAGESIZE);
	return text_equal(name, "PAGE_SIZE");
}
