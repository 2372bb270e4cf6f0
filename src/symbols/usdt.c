#include "ftctl/symbols/usdt.h"

#include <unistd.h>

#include "ftctl/base/buffer.h"
#include "ftctl/base/number.h"
#include "ftctl/base/text.h"

#define NOTE_TYPE 3
#define NOTE_OWNER "stapsdt"

struct note_reader {
	struct elf_file *elf;
	struct usdt_notes *notes;
	uint64_t base; /* the address of .stapsdt.base, or 0 */
	uint64_t page_size;
};

static bool segment_maps(const GElf_Phdr *load, uint64_t offset, uint64_t page_size)
{
	uint64_t start = load->p_offset & ~(page_size - 1);
	uint64_t end = (load->p_offset + load->p_filesz + page_size - 1) & ~(page_size - 1);

	return (load->p_flags & PF_W) && load->p_filesz && offset >= start && offset < end;
}

/*
 * The kernel raises the counter in the first writable mapping of its file offset, as soon as
 * there is one. With lld's default layout that is the RELRO segment, which shares a file page
 * with the data; and a counter in .bss is raised before the loader zeroes it.
 */
static void semaphore_place(const struct note_reader *reader, struct usdt_site *site)
{
	const GElf_Phdr *home = elf_segment_at(reader->elf, site->semaphore_address);
	uint64_t offset = home ? site->semaphore_address - home->p_vaddr + home->p_offset : 0;

	site->semaphore = SEMAPHORE_UNREACHABLE;
	if (!home || offset % 2 || !segment_maps(home, offset, reader->page_size))
		return;
	site->semaphore_offset = offset;
	site->semaphore =
		offset - home->p_offset < home->p_filesz ? SEMAPHORE_SOUND : SEMAPHORE_LATE;
	vector_each(load, &reader->elf->loads)
		if (load < home && segment_maps(load, offset, reader->page_size))
			site->semaphore = SEMAPHORE_LATE;
}

/* A stripped file does not say which code is Thumb, but the site's NOP does: nop, or mov r8, r8. */
static void site_code_check(const struct elf_file *elf, struct usdt_site *site)
{
	struct cursor code = cursor_over(elf->image + site->offset, elf->size - site->offset);
	uint64_t first;

	site->is_nop = elf->arch->is_nop((const unsigned char *)code.at, code.left);
	first = cursor_number(&code, 2);
	site->is_thumb = elf->arch->has_thumb && (first == 0xbf00 || first == 0x46c0);
}

/* Returns what is wrong with the note, or NULL. */
static const char *site_read(struct note_reader *reader, struct cursor note)
{
	struct elf_file *elf = reader->elf;
	unsigned int word_size = elf->arch->word_size;
	struct usdt_site site = { .address = cursor_number(&note, word_size) };
	uint64_t base = cursor_number(&note, word_size);
	/* Prelinking moves the file but not its notes. A linker that drops the section writes 0. */
	uint64_t moved = base && reader->base ? reader->base - base : 0;
	auto_error struct error *error = NULL;
	const char *arguments;

	site.semaphore_address = cursor_number(&note, word_size);
	site.provider = cursor_string(&note);
	site.name = cursor_string(&note);
	arguments = cursor_string(&note);
	if (note.failed)
		return "it ends too soon";
	if (!site.address || site.address == number_extend(UINT64_MAX, word_size * 8, false)) {
		reader->notes->discarded++;
		return NULL;
	}
	site.address += moved;
	error = elf_code_offset(elf, site.address, &site.offset);
	if (error)
		return arena_strdup(elf->arena, error->message);
	site_code_check(elf, &site);
	if (site.semaphore_address) {
		site.semaphore_address += moved;
		semaphore_place(reader, &site);
	}
	usdt_arguments_parse(elf, arguments, &site);
	vector_push(elf->arena, &reader->notes->sites, site);
	return NULL;
}

/* The offset of the next thing that looks like a note's head, or the size if there is none. */
static size_t note_seek(const Elf_Data *data, size_t from)
{
	const char *bytes = data->d_buf;

	for (; from + sizeof(GElf_Nhdr) + sizeof(NOTE_OWNER) <= data->d_size; from += 4)
		if (memcmp(bytes + from + sizeof(GElf_Nhdr), NOTE_OWNER, sizeof(NOTE_OWNER)) == 0)
			return from;
	return data->d_size;
}

void usdt_read(struct elf_file *elf, struct usdt_notes *notes)
{
	struct note_reader reader = { elf, notes, .page_size = (uint64_t)getpagesize() };
	Elf_Data *data = elf_getdata(elf_section(elf, ".note.stapsdt", NULL), NULL);
	GElf_Shdr base;

	*notes = (struct usdt_notes){ 0 };
	if (elf_section(elf, ".stapsdt.base", &base))
		reader.base = base.sh_addr;
	for (size_t at = 0, number = 1; data && data->d_buf && at < data->d_size; number++) {
		size_t owner, body, following = note_seek(data, at + 4);
		const char *problem = "its head is not that of a USDT note";
		GElf_Nhdr head;
		size_t end = gelf_getnote(data, at, &head, &owner, &body);

		/* A wrong length must not swallow the notes that follow. */
		if (end && end <= following && head.n_type == NOTE_TYPE &&
		    note_seek(data, at) == at)
			problem = site_read(&reader,
					    cursor_over((char *)data->d_buf + body, head.n_descsz));
		if (problem)
			strings_printf(elf->arena, &notes->problems,
				       "%s: USDT note %zu is damaged: %s", elf->place.name, number,
				       problem);
		at = end && end < following && !notes->problems.count ? end : following;
	}
}

bool usdt_site_matches(const struct usdt_site *site, const char *pattern)
{
	auto_buffer struct buffer glob = { 0 }, full = { 0 };
	bool in_brackets = false;

	buffer_printf(&full, "%s:%s", site->provider, site->name);
	buffer_add_if(&glob, !strchr(pattern, ':'), "*:");
	buffer_add_text(&glob, pattern);
	if (text_matches(buffer_text(&glob), buffer_text(&full)))
		return true;
	glob.length -= strlen(pattern);
	for (; *pattern; pattern++) {
		in_brackets = *pattern == '[' || (in_brackets && *pattern != ']');
		if (*pattern == '-' && !in_brackets)
			buffer_add_text(&glob, "__");
		else
			buffer_add_char(&glob, *pattern);
	}
	return text_matches(buffer_text(&glob), buffer_text(&full));
}
