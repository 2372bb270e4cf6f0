#include "ftctl/base/file.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ftctl/base/buffer.h"
#include "ftctl/base/text.h"

#define READ_SIZE 16384

struct error *file_read_fd(struct arena *arena, int fd, const char *name, char **data, size_t *size)
{
	auto_buffer struct buffer buffer = { 0 };
	ssize_t count;

	do {
		char *room = buffer_reserve(&buffer, READ_SIZE);

		count = TEMP_FAILURE_RETRY(read(fd, room, buffer.capacity - buffer.length - 1));
		if (count < 0)
			return error_errno("cannot read %s", name);
		buffer.length += count;
	} while (count);
	*data = memory_resize(buffer.data, buffer.length + 1);
	(*data)[buffer.length] = '\0';
	buffer.data = NULL;
	arena_defer(arena, free, *data);
	if (size)
		*size = buffer.length;
	return NULL;
}

struct error *file_read(struct arena *arena, const char *path, char **data, size_t *size)
{
	auto_close int fd = open(path, O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		return error_errno("cannot open %s", path);
	return file_read_fd(arena, fd, path, data, size);
}

char *file_peek(struct arena *arena, const char *path)
{
	char *text = "";

	error_drop(file_read(arena, path, &text, NULL));
	return text;
}

struct error *file_list(struct arena *arena, const char *path, string_list *names)
{
	DIR *folder = opendir(path);

	*names = (string_list){ 0 };
	if (!folder)
		return error_errno("cannot open %s", path);
	for (struct dirent *entry; (entry = readdir(folder));)
		if (entry->d_name[0] != '.')
			vector_push(arena, names, arena_strdup(arena, entry->d_name));
	closedir(folder);
	text_sort(names);
	return NULL;
}

string_list file_names(struct arena *arena, const char *path)
{
	string_list names;

	error_drop(file_list(arena, path, &names));
	return names;
}

const char *file_find_program(struct arena *arena, const char *name)
{
	string_list folders = text_split(arena, getenv("PATH") ?: "/usr/bin:/bin", ":");

	if (strchr(name, '/'))
		return name;
	vector_each(folder, &folders) {
		const char *path = arena_printf(arena, "%s/%s", *folder, name);
		struct stat status;

		if (stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0)
			return path;
	}
	return NULL;
}

const char *file_identity(struct arena *arena, const char *path)
{
	struct stat status;

	if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
		return NULL;
	return arena_printf(arena, "%ju:%ju", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino);
}
