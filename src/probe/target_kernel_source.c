/*
 * Kprobes by the kernel's DWARF: source lines, inlined functions and locals. DWARF has the
 * addresses of the link, and the kernel moves when it boots, so sites and globals are given by
 * symbol. With line 470 at 0xffffffff81368617, 'k:fs/read_write.c:470 count nr_cpu_ids' starts as
 *
 *   p:GROUP/NAME vfs_read+151 count=%dx:u64 nr_cpu_ids=@_stext+29608208:u32
 */
#include "target_kernel_source.h"

#include "ftctl/base/text.h"
#include "ftctl/symbols/elf_symbols.h"
#include "ftctl/symbols/vmlinux.h"
#include "ftctl/types/abi.h"
#include "source.h"

static struct error *point_site_make(struct probe_context *context, const struct code_point *point,
				     struct site *site)
{
	const struct vmlinux *vmlinux = &context->vmlinux;
	const struct elf_symbol *function = elf_function_at(vmlinux->elf, point->address);
	kernel_symbol_list namesakes = { 0 };

	site->text = arena_printf(context->arena, KERNEL_START "+%" PRIu64,
				  point->address - dwarf_kernel_start(vmlinux->dwarf));
	site->title = site->text;
	if (function) {
		TRY(context_kernel_code(context, function->name, &namesakes));
		site->title = arena_printf(context->arena, "%s+%" PRIu64, function->name,
					   point->address - function->address);
	}
	if (namesakes.count == 1 && !namesakes.items->module &&
	    !kallsyms_has_data(context->kallsyms, namesakes.items->name))
		site->text = site->title;
	site_take_point(site, point);
	return NULL;
}

static struct error *points_add(struct lookup *lookup, const code_point_list *points)
{
	struct probe_context *context = lookup->context;
	struct target *target = lookup_target_add(lookup, lookup->spec->name);
	const char *absence = NULL;

	vector_each(point, points) {
		struct site site = { .is_optional = points->count > 1 };

		absence = vmlinux_absence(context->vmlinux.elf, point->address);
		if (absence)
			continue;
		TRY(point_site_make(context, point, &site));
		if (points->count == 1)
			site.title = target->title;
		vector_push(lookup->arena, &target->sites, site);
	}
	if (!target->sites.count)
		return error_new("%s cannot be probed: %s", target->title, absence);
	return NULL;
}

struct error *kernel_line_resolve(struct lookup *lookup)
{
	const struct probe_spec *spec = lookup->spec;
	struct dwarf_file *dwarf;
	code_point_list points;
	struct error *error;

	if (spec->module)
		return error_hint(
			error_new("cannot find the line %s in %s: ftctl reads no DWARF of "
				  "modules",
				  spec->name, spec->module),
			"probe a function, or an offset in it: k:%s:NAME+16", spec->module);
	dwarf = context_kernel_dwarf(lookup->context);
	if (!dwarf)
		return error_new("cannot find the line %s: %s", spec->name,
				 context_kernel_dwarf_lack(lookup->context));
	error = line_points_find(lookup, lookup->context->vmlinux.elf, dwarf, &points);
	if (error && strstr(error->message, "source file"))
		return error_hint(error,
				  "if the file is a module's: ftctl reads no DWARF of modules");
	TRY(error);
	return points_add(lookup, &points);
}

struct error *kernel_inlined_resolve(struct lookup *lookup)
{
	code_point_list points;
	size_t count;

	if (!spec_may_be_inlined(lookup->spec) || !context_kernel_dwarf(lookup->context))
		return NULL;
	TRY(inlined_points_find(lookup, lookup->context->vmlinux.dwarf, &points));
	if (!points.count)
		return NULL;
	TRY(points_add(lookup, &points));
	count = lookup->targets.items->sites.count;
	context_note(lookup->context, "%s is inlined in %zu place%s, not counting modules",
		     lookup->spec->name, count, text_plural(count));
	return NULL;
}

/* A site's text is SYMBOL[+OFFSET], which means the same in the file. */
static bool site_link_address(struct probe_context *context, const struct site *site,
			      uint64_t *address)
{
	const char *plus = strchrnul(site->text, '+');
	const char *symbol = arena_strndup(context->arena, site->text, plus - site->text);
	uint64_t offset = 0;

	if (*plus && !number_parse(plus + 1, &offset))
		return false;
	if (text_equal(symbol, KERNEL_START))
		*address = dwarf_kernel_start(context->vmlinux.dwarf);
	else if (error_drop(elf_symbol_address(context->vmlinux.elf, symbol, address)))
		return false;
	*address += offset;
	return true;
}

/* Only as $argN does a parameter outlast the call, for a return probe. Others are lost by then. */
static void parameter_number(struct arena *arena, struct place *place, bool is_return)
{
	const struct register_list *registers = &arch_host()->arguments;

	if (is_return)
		place->pieces = (piece_list){ 0 };
	if (place->unavailable || *place->fetch.text == '\\')
		return;
	for (size_t i = 0; i < registers->count; i++) {
		if (text_equal(place->fetch.text, registers->names[i])) {
			place->fetch = abi_kernel_argument(arena, arch_host(), i + 1).fetch;
			return;
		}
	}
	if (is_return)
		*place = place_unavailable(place->type, "it is gone when the function returns");
}

const char *kernel_site_describe(struct probe_context *context, struct site *site, bool is_return)
{
	struct dwarf_file *dwarf = context_kernel_dwarf(context);
	struct code_point point;
	uint64_t address;

	if (!dwarf)
		return context_kernel_dwarf_lack(context);
	if (!site_link_address(context, site, &address) || !dwarf_point_at(dwarf, address, &point))
		return "DWARF does not describe this function";
	site->variables = point.variables;
	if (site->is_entry)
		vector_each(variable, &site->variables)
			parameter_number(context->arena, &variable->place, is_return);
	return NULL;
}

bool kernel_global_place(struct probe_context *context, const struct site *site, const char *name,
			 struct place *place)
{
	uint64_t address;

	return context_kernel_dwarf(context) && site_link_address(context, site, &address) &&
	       dwarf_global_find(context->vmlinux.dwarf, address, name, place);
}
