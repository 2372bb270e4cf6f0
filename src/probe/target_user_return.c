/*
 * Says where a return probe could kill its program. At the function's entry the kernel replaces the
 * return address with its own, and keeps the true one in a list for the thread. That holds only
 * while calls return once, in order, on one stack that nothing else reads. With two coroutines:
 *
 *   A calls pass()     list: A
 *   B calls pass()     list: B, A      or only B, if the stack pointer says that A has returned
 *   A returns          to B's caller, on A's stack
 */
#include "ftctl/base/file.h"
#include "ftctl/base/text.h"
#include "ftctl/symbols/elf_code.h"
#include "ftctl/symbols/loader.h"
#include "target_user.h"

/* Globs for the symbols of code that switches stacks. */
static const char *const switchers[] = {
	"makecontext",
	"swapcontext",
	"libucontext_swapcontext",
	"*jump_fcontext*", /* Boost.Context, and its copies */
	"co_switch",	   /* the two libraries named libco */
	"coctx_swap",
	"_Z*co_resumeP13stCoRoutine_t",
	"acosw",	      /* libaco */
	"coro_transfer",      /* libcoro */
	"_mco_switch",	      /* minicoro */
	"coroutine_transfer", /* Ruby */
	"PyInit__greenlet",
	"st_thread_create", /* State Threads */
	"pth_spawn",	    /* GNU Pth */
	"dill_prologue",    /* libdill */
	"mill_prologue_",   /* libmill */
	"lthread_create",
	"__morestack",	     /* -fsplit-stack */
	"_[RZ]*corosensei*", /* Rust */
	"swap_registers",    /* Rust's generator and may */
	"wasmtime_fiber_switch*",
};

/* These return twice, or on another stack. */
static const char *const irregular_functions[] = {
	"setjmp", "_setjmp", "sigsetjmp", "__sigsetjmp", "getcontext", "swapcontext",
};

static struct error *danger_report(struct lookup *lookup, const char *danger)
{
	struct error *error;

	if (lookup->context->force) {
		context_note(lookup->context, "%s", danger);
		return NULL;
	}
	error = error_hint(error_new("%s", danger), "if you are sure, add --force");
	error->code = EPERM; /* so a script does not take the function for missing */
	return error;
}

static bool file_is_named(const struct elf_file *elf, const char *prefix)
{
	string_list names = elf_dynamic_strings(elf, DT_SONAME);

	return vector_any(name, &names, text_after(*name, prefix));
}

/* The C library has makecontext() for others, and never calls it. */
static bool is_c_library(const struct elf_file *elf)
{
	return file_is_named(elf, "libc.") || file_is_named(elf, "ld-");
}

/* The symbol that shows the file to switch stacks; or NULL. */
static const char *switcher_find(struct elf_file *elf)
{
	if (is_c_library(elf))
		return NULL;
	/* A sanitizer has them too, to intercept them. */
	if (vector_any(symbol, elf_symbols(elf),
		       text_equal(symbol->name, "__interceptor_swapcontext")))
		return NULL;
	vector_each(symbol, elf_symbols(elf))
		for (size_t i = 0; i < ARRAY_COUNT(switchers); i++)
			if ((*switchers[i] == '*' || *switchers[i] == *symbol->name) &&
			    text_matches(switchers[i], symbol->name))
				return symbol_title(elf->arena, symbol->name);
	return NULL;
}

static void libraries_add(struct arena *arena, const char *program, file_place_list *files)
{
	string_list paths = loader_libraries(arena, program, loader_settings_inherited());

	vector_each(path, &paths)
		vector_push(arena, files, (struct file_place){ *path, *path });
}

/* The libraries that the file loads, and the files of the traced command or processes. */
static file_place_list neighbours_find(struct lookup *lookup, struct elf_file *elf)
{
	const string_list *command = &lookup->context->command;
	const char *program = command->count ? *command->items : NULL;
	file_place_list files = { 0 };

	error_drop(context_process_files(lookup->context, &files));
	libraries_add(lookup->arena, elf->place.path, &files);
	if (program && !strchr(program, '/'))
		program = file_find_program(lookup->arena, program);
	/* Only a library is part of another file's program. */
	if (program && !elf_section(elf, ".interp", NULL) && elf->position_independent) {
		vector_push(lookup->arena, &files, (struct file_place){ program, program });
		libraries_add(lookup->arena, program, &files);
	}
	return files;
}

/* "./app switches stacks (it has swapcontext)"; or NULL. */
static const char *stack_switch_find(struct lookup *lookup, struct elf_file *elf)
{
	const char *switcher = switcher_find(elf);
	file_place_list neighbours;

	if (switcher)
		return arena_printf(lookup->arena, "%s switches stacks (it has %s)",
				    elf->place.name, switcher);
	if (is_c_library(elf))
		return NULL;
	neighbours = neighbours_find(lookup, elf);
	vector_each(place, &neighbours) {
		auto_arena struct arena *arena = arena_new();
		struct elf_file *other;

		/* OpenSSL switches only in its asynchronous mode, which few programs turn on. */
		if (error_drop(elf_open(arena, *place, &other)) ||
		    file_is_named(other, "libcrypto."))
			continue;
		switcher = switcher_find(other);
		if (switcher)
			return arena_printf(lookup->arena,
					    "%s runs with %s, which switches stacks (it has %s)",
					    elf->place.name, place->name, switcher);
	}
	return NULL;
}

static bool throws_exceptions(struct elf_file *elf)
{
	string_list needed = elf_dynamic_strings(elf, DT_NEEDED);

	vector_each(library, &needed)
		if (text_after(*library, "libstdc++") || text_after(*library, "libc++"))
			return true;
	return vector_any(symbol, elf_symbols(elf), text_equal(symbol->name, "__cxa_throw"));
}

struct error *return_file_check(struct lookup *lookup, struct elf_file *elf)
{
	const char *name = elf->place.name, *stack_switch;

	if (elf_is_go(elf))
		return danger_report(lookup, arena_printf(lookup->arena,
							  "%s is a Go program, which a return "
							  "probe kills when a stack grows",
							  name));
	stack_switch = stack_switch_find(lookup, elf);
	if (stack_switch)
		TRY(danger_report(lookup, arena_printf(lookup->arena,
						       "%s, and a switch during a call with a "
						       "return probe kills the program",
						       stack_switch)));
	if (elf_may_run_thumb(elf))
		context_note(lookup->context,
			     "%s runs with Thumb code: if that calls a function with a return "
			     "probe through a pointer, the program dies",
			     name);
	if (throws_exceptions(elf))
		context_note(lookup->context,
			     "%s uses C++: an exception that passes through a function with a "
			     "return probe aborts the program",
			     name);
	if (vector_any(symbol, elf_symbols(elf), text_equal(symbol->name, "rust_eh_personality")))
		context_note(lookup->context,
			     "%s uses Rust: a panic that passes through a function with a return "
			     "probe aborts the program, even if it would be caught",
			     name);
	return NULL;
}

const char *return_function_danger(struct elf_file *elf, uint64_t address)
{
	const struct elf_symbol *function = elf_function_at(elf, address);

	if (elf->entry == address)
		return "is where the program starts, and has no return address";
	for (size_t i = 0; function && i < ARRAY_COUNT(irregular_functions); i++)
		if (text_equal(function->name, irregular_functions[i]))
			return "saves its return address, to go there again later";
	return elf_may_return_to_thumb(elf, address) ? "may be called from Thumb code" : NULL;
}

struct error *return_function_check(struct lookup *lookup, struct elf_file *elf, uint64_t address)
{
	const char *danger = return_function_danger(elf, address);

	if (!danger)
		return NULL;
	return danger_report(lookup, arena_printf(lookup->arena,
						  "%s %s, so a return probe kills the program",
						  lookup->spec->name, danger));
}
