/*
 * Chooses what describes the kernel. Types come from the first of these that exists:
 *
 *   the file of --btf or --vmlinux    its BTF, or else its DWARF
 *   the running kernel's BTF
 *   the kernel's debug package        likewise
 *
 * Lines, locals and inlined functions need DWARF, from --vmlinux or else from the package. They are
 * addresses in one build, so that file must prove to be the running kernel. For types it is enough
 * that it is not known to be another.
 */
#include "ftctl/base/text.h"
#include "ftctl/probe/context.h"
#include "ftctl/symbols/vmlinux.h"
#include "ftctl/types/kernel_types.h"

#define TYPES_ADVICE "give its types with --btf FILE or --vmlinux FILE"

static struct error *vmlinux_choose(struct probe_context *context, struct elf_file **elf)
{
	struct elf_file *given = context->types_file;
	struct error *error;

	if (given && elf_has_dwarf(given)) {
		*elf = given;
		return vmlinux_verify(given);
	}
	error = vmlinux_find(context->arena, elf);
	if (!given || !error || error->code != ENOENT)
		return error;
	error_free(error);
	return error_new("%s has no DWARF", given->place.name);
}

static void vmlinux_fail(struct probe_context *context, struct error *error)
{
	context->vmlinux =
		(struct vmlinux){ .problem = arena_strdup(context->arena, error->message),
				  .is_absent = error->code == ENOENT };
	error_free(error);
}

static struct elf_file *vmlinux_file(struct probe_context *context)
{
	struct vmlinux *vmlinux = &context->vmlinux;
	struct error *error;

	if (vmlinux->elf || vmlinux->problem)
		return vmlinux->elf;
	error = vmlinux_choose(context, &vmlinux->elf);
	if (error)
		vmlinux_fail(context, error);
	return vmlinux->elf;
}

struct dwarf_file *context_kernel_dwarf(struct probe_context *context)
{
	struct vmlinux *vmlinux = &context->vmlinux;
	struct error *error;

	if (context->types_path)
		context_kernel_types(context);
	if (vmlinux->dwarf || !vmlinux_file(context))
		return vmlinux->dwarf;
	error = dwarf_open(vmlinux->elf, &vmlinux->dwarf);
	if (error)
		vmlinux_fail(context, error);
	return vmlinux->dwarf;
}

const char *context_kernel_dwarf_lack(struct probe_context *context)
{
	if (context->vmlinux.is_absent)
		return "there is no DWARF of the kernel; install its debug package, or add "
		       "--vmlinux FILE";
	return context->vmlinux.problem;
}

static struct error *elf_types_open(struct probe_context *context, struct elf_file *elf)
{
	bool is_running = !error_drop(vmlinux_verify(elf));
	struct dwarf_file *dwarf;

	context->has_module_types =
		is_running && !feature_is_absent(context->features, FEATURE_BTF);
	TRY(elf_btf_open(elf, context->has_module_types, &context->kernel_types));
	if (context->kernel_types)
		return NULL;
	context->has_module_types = false;
	dwarf = context->vmlinux.elf == elf ? context->vmlinux.dwarf : NULL;
	if (!dwarf)
		TRY(dwarf_open(elf, &dwarf));
	if (is_running && elf_has_dwarf(elf))
		context->vmlinux = (struct vmlinux){ elf, dwarf };
	context->kernel_types = dwarf_types(dwarf);
	return NULL;
}

static struct error *given_types_open(struct probe_context *context)
{
	struct error *mismatch = NULL;

	TRY(types_file_open(context->arena, context->types_path, &context->kernel_types,
			    &context->types_file));
	if (!context->types_file)
		return NULL;
	if (elf_is_kernel(context->types_file))
		mismatch = vmlinux_mismatch(context->types_file);
	if (mismatch && !context->force && !context->arms_nothing)
		return mismatch;
	if (mismatch)
		context_note(context, "%s", mismatch->message);
	error_free(mismatch);
	return elf_types_open(context, context->types_file);
}

static struct error *running_types_open(struct probe_context *context)
{
	auto_error struct error *error = NULL;

	if (feature_is_absent(context->features, FEATURE_BTF))
		error = error_new("FTCTL_WITHOUT takes away BTF (%s)",
				  feature_rows[FEATURE_BTF].option);
	else
		error = kernel_btf_open(context->arena, &context->kernel_types);
	context->has_module_types = !error;
	if (!error)
		return NULL;
	if (vmlinux_file(context))
		return error_prefix(elf_types_open(context, context->vmlinux.elf),
				    "%s; " TYPES_ADVICE, error->message);
	if (context->vmlinux.is_absent)
		return error_new("%s; " TYPES_ADVICE, error->message);
	return error_new("%s, and %s; " TYPES_ADVICE, error->message, context->vmlinux.problem);
}

struct type_source *context_kernel_types(struct probe_context *context)
{
	auto_error struct error *error = NULL;

	if (context->kernel_types || context->kernel_types_problem)
		return context->kernel_types;
	error = context->types_path ? given_types_open(context) : running_types_open(context);
	if (error) {
		context->kernel_types = NULL;
		context->kernel_types_problem = arena_strdup(context->arena, error->message);
	}
	return context->kernel_types;
}

const char *context_module_types_lack(struct probe_context *context, const char *module)
{
	if (context->has_module_types && module_has_btf(context->arena, module))
		return NULL;
	return arena_printf(
		context->arena,
		"there is no BTF for the module %s (CONFIG_DEBUG_INFO_BTF_MODULES), and "
		"--btf and --vmlinux describe no module; cast to one of the kernel's "
		"types, as in ((struct file *)arg1)->f_pos",
		module);
}

struct error *context_kernel_type_parse(struct probe_context *context, const char *text,
					const struct type **type)
{
	struct error *error = type_parse(context->arena, context->kernel_types, text, type);

	if (!error || (context->has_module_types && modules_have_btf(context->arena)))
		return error;
	return error_hint(error,
			  "if it is a module's: modules have no BTF here "
			  "(CONFIG_DEBUG_INFO_BTF_MODULES), and --btf and --vmlinux describe "
			  "none");
}

bool context_enumerator_find(struct probe_context *context, struct user_file *file,
			     const char *name, int64_t *value)
{
	struct type_source *types = NULL;

	if (!file)
		types = context_kernel_types(context);
	else if (user_file_dwarf(file))
		types = dwarf_types(file->dwarf);
	return types && types->enumerator_find && types->enumerator_find(types, name, value);
}
