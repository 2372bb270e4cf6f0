/* Makes system calls fail in known ways: failures FOLDER NAME... FOLDER is empty, and on ext4. */
#include <err.h>
#include <fcntl.h>
#include <linux/fs.h>
#include <net/if.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <string.h>
#include <sys/fsuid.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define NOBODY 65534

static long mount_option(void)
{
	return syscall(SYS_mount, "x", "folder", "tmpfs", 0, "size=abc");
}

static long mount_device(void)
{
	return syscall(SYS_mount, "file", "folder", "ext4", 0, NULL);
}

static long mount_point(void)
{
	return syscall(SYS_mount, "x", "file", "tmpfs", 0, NULL);
}

static long umount_folder(void)
{
	return syscall(SYS_umount2, "folder", 0);
}

static long socket_protocol(void)
{
	return socket(AF_INET, SOCK_STREAM, IPPROTO_UDP);
}

static long socket_option(void)
{
	return setsockopt(socket(AF_INET, SOCK_STREAM, 0), IPPROTO_TCP, TCP_MAXSEG, &(int){ 1 },
			  sizeof(int));
}

static long socket_family(void)
{
	struct sockaddr_in address = { .sin_family = AF_INET6 };

	return bind(socket(AF_INET, SOCK_STREAM, 0), (void *)&address, sizeof(address));
}

static long socket_unbound(void)
{
	return listen(socket(AF_UNIX, SOCK_STREAM, 0), 1);
}

static long file_link(void)
{
	return open("link", O_RDONLY | O_NOFOLLOW);
}

static long file_exists(void)
{
	return syscall(SYS_mkdirat, AT_FDCWD, "folder", 0700);
}

static long file_full_folder(void)
{
	return unlinkat(AT_FDCWD, "folder", AT_REMOVEDIR);
}

static long permission_read(void)
{
	setfsuid(NOBODY);
	return open("file", O_RDONLY);
}

static long permission_owner(void)
{
	setfsuid(NOBODY);
	return fchownat(AT_FDCWD, "file", NOBODY, -1, 0);
}

static long ioctl_flags(void)
{
	return ioctl(open("file", O_RDONLY), FS_IOC_SETFLAGS, &(int){ FS_TOPDIR_FL });
}

static long ioctl_mtu(void)
{
	struct ifreq request = { .ifr_name = "lo", .ifr_mtu = -1 };

	return ioctl(socket(AF_INET, SOCK_DGRAM, 0), SIOCSIFMTU, &request);
}

static const struct {
	const char *name;
	long (*make)(void);
} failures[] = {
	{ "mount-option", mount_option },
	{ "mount-device", mount_device },
	{ "mount-point", mount_point },
	{ "umount-folder", umount_folder },
	{ "socket-protocol", socket_protocol },
	{ "socket-option", socket_option },
	{ "socket-family", socket_family },
	{ "socket-unbound", socket_unbound },
	{ "file-link", file_link },
	{ "file-exists", file_exists },
	{ "file-full-folder", file_full_folder },
	{ "permission-read", permission_read },
	{ "permission-owner", permission_owner },
	{ "ioctl-flags", ioctl_flags },
	{ "ioctl-mtu", ioctl_mtu },
};

static void files_make(void)
{
	if (access("link", F_OK) == 0)
		return;
	if (mkdir("folder", 0755) || mkdir("folder/inner", 0755) || close(creat("file", 0600)) ||
	    symlink("file", "link"))
		err(1, "cannot make the files");
}

static void failure_make(const char *name)
{
	for (size_t i = 0; i < sizeof(failures) / sizeof(*failures); i++) {
		if (strcmp(failures[i].name, name) != 0)
			continue;
		if (failures[i].make() != -1)
			errx(1, "%s did not fail", name);
		setfsuid(0);
		return;
	}
	errx(2, "there is no failure %s", name);
}

int main(int count, char **words)
{
	if (count < 2 || chdir(words[1]))
		errx(2, "usage: failures FOLDER NAME...");
	files_make();
	for (int i = 2; i < count; i++)
		failure_make(words[i]);
	return 0;
}
