/* Types of every kind, compiled to the BTF of the fuzzers' kernel and to DWARF. */
enum mode {
	MODE_READ = 1,
	MODE_WRITE = 2,
	MODE_NONE = -1
};

typedef struct {
	int counter;
} atomic_t;

struct inode;

struct file {
	struct file *next;
	struct inode *f_inode;
	long f_pos;
	atomic_t f_count;
	enum mode f_mode;
	unsigned int is_open : 1, level : 5;
	union {
		const char *name;
		struct {
			short low, high;
		};
	};
	char label[16];
	const unsigned char *bytes;
	int grid[2][3];
	double ratio;
	long (*read)(struct file *file);
	char tail[];
};

struct task_struct {
	int pid, tgid;
	char comm[16];
	struct task_struct *real_parent;
	struct file **files;
};

struct pair {
	int first, second;
};

long vfs_read(struct file *file, char *buf, unsigned long count, const long *pos);
struct pair twin(struct pair pair, float weight, struct task_struct *task);

unsigned long jiffies;

long vfs_read(struct file *file, char *buf, unsigned long count, const long *pos)
{
	long left = (long)count - *pos;

	*buf = file->label[left & 7];
	return file->read(file) + left;
}

struct pair twin(struct pair pair, float weight, struct task_struct *task)
{
	for (int i = 0; i < task->pid; i++)
		pair.first += (int)weight + (int)jiffies++;
	return pair;
}
