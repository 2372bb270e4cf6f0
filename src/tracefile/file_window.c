#include "file_window.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

static bool is_mapped(const struct file_window *window, uint64_t offset)
{
	uint64_t wanted_end = MIN(offset + FILE_WINDOW_SIZE / 2, window->file_size);

	return offset >= window->start && wanted_end <= window->start + window->mapped.left;
}

static bool window_move(struct file_window *window, uint64_t offset)
{
	uint64_t page_size = sysconf(_SC_PAGESIZE);
	uint64_t start = MIN(offset, window->file_size - 1) / page_size * page_size;
	size_t size = MIN(window->file_size - start, FILE_WINDOW_SIZE);
	void *image;

	file_window_release(window);
	image = mmap(NULL, size, PROT_READ, MAP_PRIVATE, window->fd, (off_t)start);
	if (image == MAP_FAILED) {
		window->error = errno;
		return false;
	}
	window->start = start;
	window->mapped = cursor_over(image, size);
	return true;
}

struct cursor file_window_at(struct file_window *window, uint64_t offset)
{
	struct cursor at;

	if (!window->file_size || offset > window->file_size ||
	    (!is_mapped(window, offset) && !window_move(window, offset)))
		return (struct cursor){ "", 0, true };
	at = window->mapped;
	cursor_take(&at, offset - window->start);
	return at;
}

void file_window_release(struct file_window *window)
{
	if (window->mapped.at)
		munmap((void *)window->mapped.at, window->mapped.left);
	window->start = 0;
	window->mapped = (struct cursor){ 0 };
}
