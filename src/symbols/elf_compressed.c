/*
 * Unpacks what libelf cannot: sections that zstd compressed, which it knows only from 0.189 on, and
 * the xz file in .gnu_debugdata. Either becomes an ELF file in memory.
 */
#include <lzma.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zstd.h>

#include "ftctl/symbols/elf_file.h"

#define COMPRESSED_BY_ZSTD 2
/* Debug information shrinks by far less. This bounds what a damaged file can ask for. */
#define RATIO_LIMIT 1000
#define IMAGE_SIZE_MAX (SIZE_MAX / 8)

/* A file in memory, mapped while it is filled. Its pages cost nothing until they are written. */
struct image {
	int fd;
	char *bytes;
	size_t size;
};

static void image_release(struct image *image)
{
	if (image->bytes != MAP_FAILED)
		munmap(image->bytes, image->size);
	if (image->fd >= 0)
		close(image->fd);
}

#define auto_image __attribute__((cleanup(image_release)))

static struct image image_new(size_t size)
{
	struct image image = { memfd_create("ftctl", MFD_CLOEXEC), MAP_FAILED, size };

	if (image.fd >= 0 && ftruncate(image.fd, (off_t)size) == 0)
		image.bytes = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, image.fd, 0);
	return image;
}

static struct error *image_open(const struct image *image, const struct elf_file *origin,
				struct elf_file **elf)
{
	struct file_place place = origin->place;

	place.path = arena_printf(origin->arena, "/proc/self/fd/%d", image->fd);
	return elf_open_debug(origin->arena, place, elf);
}

/* The size of the section's contents, if zstd compressed them; or 0. */
static uint64_t zstd_size(Elf_Scn *section)
{
	GElf_Chdr header;

	if (!gelf_getchdr(section, &header) || header.ch_type != COMPRESSED_BY_ZSTD)
		return 0;
	return header.ch_size;
}

static size_t aligned(size_t size)
{
	return (size + 7) & ~(size_t)7;
}

/* A section's header, in the layout of the file's class. */
static void header_store(const struct elf_file *elf, const GElf_Shdr *header, char *table,
			 size_t index)
{
	Elf32_Shdr narrow = { header->sh_name,	 header->sh_type,   header->sh_flags,
			      header->sh_addr,	 header->sh_offset, header->sh_size,
			      header->sh_link,	 header->sh_info,   header->sh_addralign,
			      header->sh_entsize };

	if (elf->arch->word_size == 4)
		memcpy(table + index * sizeof(narrow), &narrow, sizeof(narrow));
	else
		memcpy(table + index * sizeof(*header), header, sizeof(*header));
}

/* Puts the contents at `offset` of a copy of the file, and points the section's header there. */
static struct error *section_unpack(const struct elf_file *elf, Elf_Scn *section, char *copy,
				    size_t offset)
{
	uint64_t size = zstd_size(section);
	size_t skipped = gelf_fsize(elf->handle, ELF_T_CHDR, 1, EV_CURRENT), got;
	GElf_Ehdr file;
	GElf_Shdr header;

	gelf_getehdr(elf->handle, &file);
	gelf_getshdr(section, &header);
	got = ZSTD_decompress(copy + offset, size, elf->image + header.sh_offset + skipped,
			      header.sh_size - skipped);
	if (got != size)
		return error_new("a compressed section of %s is damaged: %s", elf->place.name,
				 ZSTD_isError(got) ? ZSTD_getErrorName(got) : "it is too short");
	header.sh_flags &= ~(uint64_t)SHF_COMPRESSED;
	header.sh_offset = offset;
	header.sh_size = size;
	header_store(elf, &header, copy + file.e_shoff, elf_ndxscn(section));
	return NULL;
}

static struct error *copy_unpack(const struct elf_file *elf, size_t size, struct elf_file **out)
{
	auto_image struct image image = image_new(size);
	size_t offset = aligned(elf->size);

	if (image.bytes == MAP_FAILED)
		return error_errno("cannot unpack %s", elf->place.name);
	memcpy(image.bytes, elf->image, elf->size);
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf->handle, section));) {
		if (zstd_size(section))
			TRY(section_unpack(elf, section, image.bytes, offset));
		offset += aligned(zstd_size(section));
	}
	return image_open(&image, elf, out);
}

struct error *elf_unpack(struct elf_file *elf, struct elf_file **unpacked)
{
	uint64_t most = MIN((uint64_t)elf->size * RATIO_LIMIT, IMAGE_SIZE_MAX);
	size_t added = 0;

	*unpacked = elf;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf->handle, section));) {
		if (zstd_size(section) > most - MIN(added, most))
			return error_new("a compressed section of %s is damaged: it is too large",
					 elf->place.name);
		added += aligned(zstd_size(section));
	}
	return added ? copy_unpack(elf, aligned(elf->size) + added, unpacked) : NULL;
}

struct elf_file *elf_mini_debug_file(const struct elf_file *elf)
{
	struct cursor packed = elf_section_bytes(elf, ".gnu_debugdata");
	uint64_t memory_limit = UINT32_MAX;
	size_t taken = 0, size = 0;
	struct elf_file *mini;

	if (!packed.left)
		return NULL;

	auto_image struct image image =
		image_new(MIN((uint64_t)packed.left * RATIO_LIMIT, IMAGE_SIZE_MAX));

	if (image.bytes == MAP_FAILED ||
	    lzma_stream_buffer_decode(&memory_limit, 0, NULL, (const uint8_t *)packed.at, &taken,
				      packed.left, (uint8_t *)image.bytes, &size,
				      image.size) != LZMA_OK ||
	    ftruncate(image.fd, (off_t)size) != 0 || error_drop(image_open(&image, elf, &mini)))
		return NULL;
	return mini;
}
