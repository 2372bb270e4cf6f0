/* A 32-bit program without a library. It makes a few system calls, and then runs /bin/true. */
enum {
	EXIT = 1,
	READ = 3,
	EXECVE = 11,
	LSEEK = 19,
	SYNC = 36,
	DUP2 = 63,
	OPENAT = 295
};

static void call(long number, long first, long second, long third)
{
	asm volatile("int $0x80" : "+a"(number) : "b"(first), "c"(second), "d"(third) : "memory");
}

/* It waits for a byte of standard input, or its end. */
void begin(void)
{
	const char *words[] = { "true", "from-32-bits", 0 };
	char path[] = { '/', 'n', 'o', 'n', 'e', 0 }, byte;

	call(READ, 0, (long)&byte, 1);
	call(OPENAT, -100, (long)path, 0);
	call(LSEEK, 99, -7, 1);
	call(DUP2, 98, 97, 0);
	call(SYNC, 0, 0, 0);
	call(SYNC, 0, 0, 0);
	/* A probe cannot read a page that the program has not touched. */
	byte = *(const volatile char *)words[1];
	call(EXECVE, (long)"/bin/true", (long)words, 0);
	call(EXIT, 1, 0, 0);
}
