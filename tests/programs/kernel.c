/* Stands for a kernel in the host case kernel-source, which finds its lines by their comments. */
#define in_section(name) __attribute__((section(name)))
#define never_inlined __attribute__((noinline))
#define twice(statement)                                                                           \
	do {                                                                                       \
		statement;                                                                         \
		statement;                                                                         \
	} while (0)

enum mode {
	MODE_PLAIN,
	MODE_DIRECT = 7
};

struct file {
	long flags, position;
	enum mode mode;
};

long read_count;
long cpu_reads in_section(".data..percpu");
long boot_value in_section(".init.data");
extern long ticks;

never_inlined void consume(long *value)
{
	__asm__ volatile("" : : "r"(value) : "memory");
}

never_inlined __attribute__((cold)) void complain(long *value)
{
	consume(value);
	read_count = -1;
}

static inline __attribute__((always_inline)) void advance(struct file *moved, long step)
{
	moved->position += step; /* line: inlined */
	consume(&moved->position);
}

never_inlined long vfs_read(struct file *file, long count)
{
	long slot = count * 3;

	consume(&slot);
	/* clang-format off */
	if (slot < 0) { complain(&slot); complain(&count); } /* line: split */
	/* clang-format on */
	if (slot == 99) {
		complain(&file->flags); /* line: cold */
		return -2;
	}
	read_count += ticks; /* line: body */
	advance(file, 5);
	return slot + file->mode;
}

never_inlined long vfs_write(struct file *file, long count)
{
	advance(file, count);
	twice(consume(&file->flags)); /* line: macro */
	return 0;
}

/* The compiler repeats the middle statement, to spare the second test. */
never_inlined void ksys_read(long *position)
{
	long copy;

	if (position) {
		copy = *position;
		position = &copy;
	}
	consume(position); /* line: repeated */
	if (position)
		read_count = copy;
}

/* The case gives this name to a module's function too. */
never_inlined long type_show(struct file *shown)
{
	consume(&shown->flags);
	return shown->flags; /* line: namesake */
}

/* The compiler drops the first parameter. */
static never_inlined long scale(long unused, long factor)
{
	consume(&read_count);
	return factor * read_count;
}

long scale_twice(long factor)
{
	return scale(1, factor) + scale(1, factor + 1);
}

in_section(".init.text") void start_kernel(struct file *file)
{
	boot_value = cpu_reads; /* line: init */
	advance(file, 1);
}
