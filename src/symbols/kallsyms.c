#include "ftctl/symbols/kallsyms.h"

#include <fcntl.h>
#include <stdio.h>

#include "ftctl/base/buffer.h"
#include "ftctl/base/map.h"
#include "ftctl/base/text.h"

#define PAGE_MASK UINT64_C(4095)

/* A larger gap between two symbols of a low kernel is where programs are. */
#define SYMBOL_SIZE_MAX (16 << 20)
#define RECENT_BITS 10
/* An index of the data costs about as much as this many searches. */
#define SEARCHES_WITHOUT_INDEX 16

struct lookup {
	uint64_t address, size;
	const struct kernel_symbol *symbol;
};

struct kallsyms {
	/* A trace names the same few places again and again. */
	struct lookup recent[1 << RECENT_BITS];
	struct arena *arena;
	const char *path;
	char *text; /* in place of the file's; or NULL */
	bool tried;
	bool knows_half, is_low; /* see is_low() */
	kernel_symbol_list all;
	size_t core_count; /* the kernel proper comes first, in order; modules follow */
	struct map data;   /* by name */
	size_t data_searches;
};

struct kallsyms *kallsyms_new(struct arena *arena, const char *path)
{
	return arena_init(arena, struct kallsyms, .arena = arena, .path = path);
}

struct kallsyms *kallsyms_from_text(struct arena *arena, const char *text)
{
	return arena_init(arena, struct kallsyms, .arena = arena, .text = (char *)text);
}

/* Modules list $a and $d on ARM, which mark code and data, and each local label on riscv64. */
static bool is_label(const char *name)
{
	return *name == '$' || (*name == '.' && name[1] == 'L');
}

/* "ffffffffc03f7fb0 t cleanup_module\t[virtio_blk]". Ends the names in place. */
static bool line_parse(char *line, struct kernel_symbol *symbol)
{
	char *module;

	*symbol = (struct kernel_symbol){ 0 };
	/* Faster than strtoull(): a letter has bit 6 set, and its low bits are its value less 9. */
	for (; *line > ' '; line++)
		symbol->address = symbol->address << 4 | ((*line & 15) + 9 * (*line >> 6 & 1));
	if (line[0] != ' ' || !line[1] || line[2] != ' ' || is_label(line + 3))
		return false;
	symbol->is_code = (line[1] | ' ') == 't' || (line[1] | ' ') == 'w';
	symbol->name = line + 3;
	module = strchr(line + 3, '\t');
	if (module && module[1] == '[') {
		*module = '\0';
		*strchrnul(module + 2, ']') = '\0';
		symbol->module = module + 2;
	}
	return true;
}

/* Whether its addresses lack the top one of 64 bits, as on 32-bit machines and s390. */
static bool is_low(struct kallsyms *kallsyms)
{
	auto_free char *line = NULL;
	struct kernel_symbol symbol;
	size_t capacity = 0;
	FILE *file;

	if (kallsyms->knows_half)
		return kallsyms->is_low;
	kallsyms->knows_half = true;
	if (kallsyms->text)
		file = fmemopen(kallsyms->text, strnlen(kallsyms->text, 1 << 20), "r");
	else
		file = fopen(kallsyms->path, "re");
	for (int i = 0; file && i < 4096 && getline(&line, &capacity, file) > 0; i++) {
		if (line_parse(line, &symbol) && symbol.is_code && symbol.address) {
			kallsyms->is_low = (int64_t)symbol.address > 0;
			break;
		}
	}
	if (file)
		fclose(file);
	return kallsyms->is_low;
}

bool kallsyms_may_hold(struct kallsyms *kallsyms, uint64_t address)
{
	return (int64_t)address < 0 || is_low(kallsyms);
}

/* Of several names for one address the kernel prints the first that it lists. */
static int symbol_compare(const void *left, const void *right)
{
	const struct kernel_symbol *a = left, *b = right;

	if (a->address != b->address)
		return a->address < b->address ? -1 : 1;
	return a->name < b->name ? -1 : 1;
}

struct error *kallsyms_text_read(struct arena *arena, const char *path, char **text)
{
	struct buffer *kept = arena_make(arena, struct buffer);
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	FILE *file = fd < 0 ? NULL : fdopen(fd, "r");
	auto_free char *line = NULL;
	size_t capacity = 0;
	char block[4096];

	*text = "";
	if (!file)
		return error_errno("cannot open %s", path);
	/* The kernel gives a page at a time, of which stdio would take a quarter. */
	setvbuf(file, block, _IOFBF, sizeof(block));
	buffer_defer(arena, kept);
	for (ssize_t length; (length = getline(&line, &capacity, file)) > 0;) {
		const char *type = strchr(line, ' ');

		if (type && strnlen(type, 3) == 3 && !is_label(type + 3))
			buffer_add(kept, line, length);
	}
	fclose(file);
	buffer_add_char(kept, '\0');
	*text = kept->data;
	return NULL;
}

static struct error *kallsyms_load(struct kallsyms *kallsyms)
{
	kernel_symbol_list *all = &kallsyms->all;
	char *text = kallsyms->text;

	kallsyms->tried = true;
	is_low(kallsyms); /* before the text is taken apart */
	if (!text)
		TRY(kallsyms_text_read(kallsyms->arena, kallsyms->path, &text));
	for (const char *at = text; (at = strchr(at, '\n')); at++)
		all->capacity++;
	all->items = arena_alloc(kallsyms->arena, ++all->capacity * sizeof(*all->items));
	for (char *line; (line = strsep(&text, "\n"));) {
		struct kernel_symbol *symbol = &all->items[all->count];

		if (!line_parse(line, symbol))
			continue;
		if (kallsyms->core_count == all->count && !symbol->module &&
		    (!all->count || symbol[-1].address <= symbol->address))
			kallsyms->core_count++;
		all->count++;
	}
	vector_sort_items(all->items + kallsyms->core_count, all->count - kallsyms->core_count,
			  sizeof(*all->items), symbol_compare);
	return NULL;
}

struct error *kallsyms_all(struct kallsyms *kallsyms, const kernel_symbol_list **symbols)
{
	*symbols = &kallsyms->all;
	return kallsyms->all.items ? NULL : kallsyms_load(kallsyms);
}

void kallsyms_preload(struct kallsyms *kallsyms)
{
	if (!kallsyms->tried)
		error_drop(kallsyms_load(kallsyms));
}

bool kallsyms_has_data(struct kallsyms *kallsyms, const char *name)
{
	kallsyms_preload(kallsyms);
	if (++kallsyms->data_searches < SEARCHES_WITHOUT_INDEX)
		return vector_any(symbol, &kallsyms->all,
				  !symbol->is_code && *symbol->name == *name &&
					  text_equal(symbol->name, name));
	if (kallsyms->data_searches == SEARCHES_WITHOUT_INDEX)
		vector_each(symbol, &kallsyms->all)
			if (!symbol->is_code)
				map_put(kallsyms->arena, &kallsyms->data, symbol->name, symbol);
	return map_get(&kallsyms->data, name) != NULL;
}

static const struct kernel_symbol *range_search(const struct kernel_symbol *symbols, size_t count,
						bool is_low, uint64_t address, uint64_t *size)
{
	const struct kernel_symbol *found, *next;
	size_t after = bisect(i, count, symbols[i].address <= address);

	if (!after)
		return NULL;
	found = &symbols[after - 1];
	next = after < count ? &symbols[after] : NULL;
	while (found > symbols && found[-1].address == found->address)
		found--;
	/* Per-CPU offsets are listed as small numbers; they hold no address. */
	if (!found->address || (!is_low && (int64_t)found->address > 0))
		return NULL;
	if (is_low && next && next->address - found->address > SYMBOL_SIZE_MAX)
		next = NULL;
	/* What follows a module's last symbol may be a module that was loaded later. */
	if (next && (!found->module || (next->module && !strcmp(found->module, next->module))))
		*size = next->address - found->address;
	else
		*size = (found->address | PAGE_MASK) + 1 - found->address;
	return address - found->address < *size ? found : NULL;
}

const struct kernel_symbol *kallsyms_at(struct kallsyms *kallsyms, uint64_t address, uint64_t *size)
{
	struct lookup *slot =
		&kallsyms->recent[address * UINT64_C(0x9e3779b97f4a7c15) >> (64 - RECENT_BITS)];
	const kernel_symbol_list *all = &kallsyms->all;
	size_t core;

	*size = slot->size;
	if (slot->address == address && slot->symbol)
		return slot->symbol;
	kallsyms_preload(kallsyms);
	if (!all->count)
		return NULL;
	core = kallsyms->core_count;
	slot->address = address;
	slot->symbol = range_search(all->items, core, kallsyms->is_low, address, size);
	if (!slot->symbol)
		slot->symbol = range_search(all->items + core, all->count - core, kallsyms->is_low,
					    address, size);
	slot->size = *size;
	return slot->symbol;
}

bool kallsyms_is_trampoline(struct kallsyms *kallsyms, uint64_t address)
{
	static const char *const names[] = { "arch_rethook_trampoline", "kretprobe_trampoline",
					     "__kretprobe_trampoline", "return_to_handler" };
	const struct kernel_symbol *symbol;
	uint64_t size;

	if (!kallsyms_may_hold(kallsyms, address))
		return false;
	symbol = kallsyms_at(kallsyms, address, &size);
	for (size_t i = 0; symbol && i < ARRAY_COUNT(names); i++)
		if (text_equal(symbol->name, names[i]))
			return true;
	return false;
}
