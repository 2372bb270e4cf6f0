#include "ftctl/symbols/elf_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ftctl/base/text.h"

/* Linux loads no program whose table of them is larger than 64 KiB. */
#define SEGMENT_LIMIT 1170

static void handle_release(void *handle)
{
	elf_end(handle);
}

static bool range_fits(const struct elf_file *elf, uint64_t offset, uint64_t size)
{
	return !size || (offset <= elf->size && size <= elf->size - offset);
}

static struct error *damage_error(const struct elf_file *elf, const char *what)
{
	return error_hint(error_new("%s is cut short or damaged: %s", elf->place.name, what),
			  "copy or build it again");
}

static struct error *kind_check(const struct elf_file *elf)
{
	static const char advice[] = "name a compiled program or a shared library";
	const char *name = elf->place.name;
	char start[256] = "";
	struct stat status;

	if (fstat(elf->fd, &status) != 0)
		return error_errno("cannot read %s", name);
	if (!S_ISREG(status.st_mode))
		return error_hint(
			error_new("%s is %s, not an ELF file", name,
				  S_ISDIR(status.st_mode) ? "a folder" : "a special file"),
			advice);
	if (pread(elf->fd, start, sizeof(start) - 1, 0) < 0)
		return error_errno("cannot read %s", name);
	if (text_after(start, "#!"))
		return error_hint(error_new("%s is a script, not an ELF file", name),
				  "name its interpreter instead: %.*s",
				  (int)strcspn(start + 2, "\r\n"), start + 2);
	if (!text_after(start, ELFMAG))
		return error_hint(error_new("%s is not an ELF file", name), advice);
	return NULL;
}

static struct error *header_read(struct elf_file *elf, bool must_be_linked)
{
	GElf_Ehdr header;

	if (!gelf_getehdr(elf->handle, &header))
		return damage_error(elf, "its header cannot be read");
	elf->arch = arch_for_machine(header.e_machine,
				     gelf_fsize(elf->handle, ELF_T_ADDR, 1, EV_CURRENT));
	if (!elf->arch || header.e_ident[EI_DATA] != ELFDATA2LSB)
		return error_hint(error_new("%s is built for another architecture (ELF machine %u)",
					    elf->place.name, header.e_machine),
				  "ftctl reads files for x86-64, arm64, armhf and riscv64");
	if (must_be_linked && header.e_type != ET_EXEC && header.e_type != ET_DYN)
		return error_hint(
			error_new("%s is %s, not a program or a shared library", elf->place.name,
				  header.e_type == ET_CORE ? "a core dump" : "an object file"),
			"name the linked file that is run");
	elf->position_independent = header.e_type == ET_DYN;
	elf->entry = header.e_entry & ~(uint64_t)elf->arch->has_thumb;
	elf->has_other_float_abi =
		(header.e_flags & elf->arch->float_abi_mask) != elf->arch->float_abi;
	if (!range_fits(elf, header.e_shoff,
			gelf_fsize(elf->handle, ELF_T_SHDR, header.e_shnum, EV_CURRENT)))
		return damage_error(elf, "its section table lies past its end");
	if (!range_fits(elf, header.e_phoff,
			gelf_fsize(elf->handle, ELF_T_PHDR, header.e_phnum, EV_CURRENT)))
		return damage_error(elf, "its segment table lies past its end");
	return NULL;
}

static struct error *segments_read(struct elf_file *elf)
{
	size_t count;

	if (elf_getphdrnum(elf->handle, &count) != 0)
		return damage_error(elf, elf_errmsg(-1));
	if (count > SEGMENT_LIMIT)
		return error_new("%s has %zu segments, and the limit is %d", elf->place.name, count,
				 SEGMENT_LIMIT);
	for (size_t i = 0; i < count; i++) {
		GElf_Phdr segment;

		if (!gelf_getphdr(elf->handle, (int)i, &segment))
			return damage_error(elf, elf_errmsg(-1));
		if (segment.p_type == PT_LOAD)
			vector_push(elf->arena, &elf->loads, segment);
	}
	return NULL;
}

/* Otherwise a damaged table would pass for a file that has no symbols and no notes. */
static struct error *sections_check(const struct elf_file *elf)
{
	size_t names;

	if (elf_getshdrstrndx(elf->handle, &names) != 0)
		return damage_error(elf, elf_errmsg(-1));
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf->handle, section));) {
		GElf_Shdr header;

		if (!gelf_getshdr(section, &header) ||
		    !elf_strptr(elf->handle, names, header.sh_name))
			return damage_error(elf, "its section table cannot be read");
		if (header.sh_type != SHT_NOBITS &&
		    !range_fits(elf, header.sh_offset, header.sh_size))
			return damage_error(elf, "a section lies past its end");
	}
	return NULL;
}

static struct error *file_open(struct arena *arena, struct file_place place, bool must_be_linked,
			       struct elf_file **out)
{
	struct elf_file *elf = arena_init(arena, struct elf_file, arena, place);
	GElf_Shdr text;

	elf->fd = open(place.path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	if (elf->fd < 0)
		return error_errno("cannot open %s", place.name);
	arena_defer_close(arena, elf->fd);
	TRY(kind_check(elf));
	elf_version(EV_CURRENT);
	elf->handle = elf_begin(elf->fd, ELF_C_READ_MMAP, NULL);
	if (!elf->handle)
		return damage_error(elf, elf_errmsg(-1));
	arena_defer(arena, handle_release, elf->handle);
	elf->image = elf_rawfile(elf->handle, &elf->size);
	if (!elf->image)
		return damage_error(elf, elf_errmsg(-1));
	TRY(header_read(elf, must_be_linked));
	TRY(segments_read(elf));
	TRY(sections_check(elf));
	elf->lacks_code = elf_section(elf, ".text", &text) && text.sh_type == SHT_NOBITS;
	*out = elf;
	return NULL;
}

struct error *elf_open(struct arena *arena, struct file_place place, struct elf_file **out)
{
	return file_open(arena, place, true, out);
}

struct error *elf_open_debug(struct arena *arena, struct file_place place, struct elf_file **out)
{
	return file_open(arena, place, false, out);
}

const GElf_Phdr *elf_segment_at(const struct elf_file *elf, uint64_t address)
{
	return vector_find(load, &elf->loads,
			   address >= load->p_vaddr && address - load->p_vaddr < load->p_memsz);
}

struct error *elf_code_offset(const struct elf_file *elf, uint64_t address, uint64_t *offset)
{
	const GElf_Phdr *load = elf_segment_at(elf, address);

	if (elf->lacks_code)
		return error_hint(
			error_new("%s holds debug information, but no code", elf->place.name),
			"name the program itself: ftctl finds its debug file");
	if (!load || !(load->p_flags & PF_X) || address - load->p_vaddr >= load->p_filesz)
		return error_new("%s has no code at %#" PRIx64, elf->place.name, address);
	if (!range_fits(elf, load->p_offset, load->p_filesz))
		return damage_error(elf, "its code lies past its end");
	*offset = address - load->p_vaddr + load->p_offset;
	return NULL;
}

bool elf_code_address(const struct elf_file *elf, uint64_t offset, uint64_t *address)
{
	vector_each(load, &elf->loads) {
		if ((load->p_flags & PF_X) && offset >= load->p_offset &&
		    offset - load->p_offset < load->p_filesz) {
			*address = offset - load->p_offset + load->p_vaddr;
			return true;
		}
	}
	return false;
}

Elf_Scn *elf_section(const struct elf_file *elf, const char *name, GElf_Shdr *header)
{
	GElf_Shdr unused;
	size_t names = 0;

	header = header ?: &unused;
	elf_getshdrstrndx(elf->handle, &names);
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf->handle, section));)
		if (gelf_getshdr(section, header) &&
		    text_equal(elf_strptr(elf->handle, names, header->sh_name) ?: "", name))
			return section;
	return NULL;
}

const char *elf_section_name_at(const struct elf_file *elf, uint64_t address)
{
	GElf_Shdr header;
	size_t names = 0;

	elf_getshdrstrndx(elf->handle, &names);
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf->handle, section));)
		if (gelf_getshdr(section, &header) && (header.sh_flags & SHF_ALLOC) &&
		    address >= header.sh_addr && address - header.sh_addr < header.sh_size)
			return elf_strptr(elf->handle, names, header.sh_name) ?: "";
	return "";
}

struct cursor elf_section_bytes(const struct elf_file *elf, const char *name)
{
	GElf_Shdr header;

	if (!elf_section(elf, name, &header) || header.sh_type == SHT_NOBITS || !header.sh_size)
		return cursor_over(NULL, 0);
	return cursor_over(elf->image + header.sh_offset, header.sh_size);
}

string_list elf_dynamic_strings(const struct elf_file *elf, int64_t tag)
{
	GElf_Shdr header = { 0 };
	Elf_Data *data = elf_getdata(elf_section(elf, ".dynamic", &header), NULL);
	string_list strings = { 0 };
	GElf_Dyn entry;

	for (int i = 0; data && data->d_buf && gelf_getdyn(data, i, &entry); i++) {
		const char *text = NULL;

		if (entry.d_tag == tag)
			text = elf_strptr(elf->handle, header.sh_link, entry.d_un.d_val);
		if (text)
			vector_push(elf->arena, &strings, text);
	}
	return strings;
}

bool elf_is_go(const struct elf_file *elf)
{
	return elf_section(elf, ".go.buildinfo", NULL) ||
	       elf_section(elf, ".note.go.buildid", NULL);
}

static uint64_t unwind_start(const GElf_Shdr *header, struct cursor table, size_t index)
{
	return header->sh_addr + (uint64_t)(int32_t)bytes_number(table.at + 8 * index, 4);
}

uint64_t elf_unwind_start_before(const struct elf_file *elf, uint64_t address)
{
	/* Version 1, with every linker's encodings: 32 bits, and relative to the table. */
	static const char usual[] = { 0x01, 0x1b, 0x03, 0x3b };
	struct cursor table = elf_section_bytes(elf, ".eh_frame_hdr");
	const void *encodings = cursor_take(&table, 12);
	GElf_Shdr header;
	size_t after;

	if (!encodings || memcmp(encodings, usual, sizeof(usual)) != 0 ||
	    !elf_section(elf, ".eh_frame_hdr", &header))
		return 0;
	after = bisect(i, table.left / 8, unwind_start(&header, table, i) <= address);
	return after ? unwind_start(&header, table, after - 1) : 0;
}

bool elf_unwind_starts_at(const struct elf_file *elf, uint64_t address)
{
	return address && elf_unwind_start_before(elf, address) == address;
}
