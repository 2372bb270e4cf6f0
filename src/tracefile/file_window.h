/* A part of a file, mapped. A 32-bit ftctl has no room for the whole of a large recording. */
#pragma once

#include "ftctl/base/cursor.h"

/* 512 MiB in 32 bits, and any file in 64. */
#define FILE_WINDOW_SIZE (SIZE_MAX / 8 + 1)

/* Set `fd` and `file_size`. Zero the rest. */
struct file_window {
	int fd;
	uint64_t file_size;
	uint64_t start;
	struct cursor mapped;
	int error; /* the errno of a mapping that has failed; or 0 */
};

/*
 * The bytes from that offset on: at least half a window of them, or all that the file has. They
 * stay until the next call. The cursor has failed if the offset is past the file's end.
 */
struct cursor file_window_at(struct file_window *window, uint64_t offset);
void file_window_release(struct file_window *window);
