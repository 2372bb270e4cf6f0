#include "harness.h"

#include <locale.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "../unit/saved_kernel.h"
#include "ftctl/event/selection.h"
#include "ftctl/output/calls.h"
#include "ftctl/output/flame.h"
#include "ftctl/output/timeline.h"
#include "ftctl/stacks/stacks.h"
#include "ftctl/symbols/locate.h"
#include "ftctl/tracefile/recording.h"

int LLVMFuzzerInitialize(int *count, char ***words);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
void sanitizer_alarm(void) __asm__("__asan_on_error");
/* The linker puts this in the place of locate_file(), so that no input opens a file of its choice.
 */
struct error *app_locate(struct arena *arena, struct file_query query,
			 struct located_file *file) __asm__("__wrap_locate_file");
/* And this in the place of format_sandbox_new(), since a fork for each input is slow under the
 * sanitizers.
 */
struct format_sandbox *shared_sandbox(struct arena *arena) __asm__("__wrap_format_sandbox_new");
struct format_sandbox *own_sandbox(struct arena *arena) __asm__("__real_format_sandbox_new");

static bool is_helper;

/* A helper process is there to crash in ftctl's place, so its crash is no finding. */
static void helper_start(void)
{
	static const int signals[] = { SIGSEGV, SIGBUS, SIGFPE, SIGABRT, SIGALRM };

	is_helper = true;
	for (size_t i = 0; i < ARRAY_COUNT(signals); i++)
		signal(signals[i], SIG_DFL);
}

void sanitizer_alarm(void)
{
	if (is_helper)
		_exit(EXIT_FAILURE);
}

struct error *app_locate(struct arena *arena, struct file_query query, struct located_file *file)
{
	*file = (struct located_file){ { "app", "app" } };
	return NULL;
}

struct format_sandbox *shared_sandbox(struct arena *arena)
{
	static struct arena *lasting;
	static struct format_sandbox *sandbox;
	static unsigned int uses;

	/* One that has met stalls gives up, so it must not serve for ever. */
	if (uses++ % 1000 == 0) {
		arena_free(lasting);
		lasting = arena_new();
		sandbox = own_sandbox(lasting);
	}
	return sandbox;
}

int LLVMFuzzerInitialize(int *count, char ***words)
{
	setlocale(LC_CTYPE, "C.UTF-8");
	return pthread_atfork(NULL, NULL, helper_start);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	auto_arena struct arena *arena = arena_new();
	auto_error struct error *error =
		fuzz_one(arena, memcpy(arena_alloc(arena, size + 1), data, size), size);

	assert(!error || *error->message);
	assert(!error || !error->source || error->column <= strlen(error->source));
	return 0;
}

struct probe_context *fuzz_context(struct arena *arena)
{
	struct probe_context *context = context_make(arena);

	context->kernel_types_problem = NULL;
	context->types_path = "kernel.btf";
	return context;
}

void fuzz_printer_connect(struct printer *printer, enum output_format format)
{
	printer->format = format;
	if (sink_open(printer->arena, "/dev/null", &printer->sink))
		abort();
}

const char *fuzz_file(struct arena *arena, const char *data, size_t size)
{
	int fd = memfd_create("input", MFD_CLOEXEC);

	if (write(fd, data, size) != (ssize_t)size)
		abort();
	arena_defer_close(arena, fd);
	return arena_printf(arena, "/proc/self/fd/%d", fd);
}

static struct printer *printer_new(struct arena *arena, enum output_format format)
{
	if (format == FORMAT_CHROME)
		return timeline_printer_new(arena);
	return format_is_flame(format) ? flame_printer_new(arena) : line_printer_new(arena);
}

struct error *fuzz_report(struct arena *arena, const char *data, size_t size)
{
	static const enum output_format formats[] = { FORMAT_TEXT, FORMAT_JSON, FORMAT_CHROME,
						      FORMAT_TEXT, FORMAT_SVG };
	enum output_format format = formats[size % ARRAY_COUNT(formats)];
	struct printer *printer = printer_new(arena, format);
	struct selection selection = { .arena = arena };
	struct consumer *consumer = &printer->consumer;
	struct recording *recording;
	struct stacks stacks;

	TRY(recording_open(arena, fuzz_file(arena, data, size), &recording));
	stacks = (struct stacks){ arena, format == FORMAT_SVG, false, recording->kallsyms };
	stacks_from_notes(&stacks, recording->header.notes, NULL, NULL);
	if (printer->call && !recording->is_text)
		consumer = calls_stage_new(printer, 0, 0);
	if (size % ARRAY_COUNT(formats) == 3)
		selection.filter = "prev_pid > 1 || comm ~ \"*a*\" || ret != 0";
	TRY(selection_start(&selection, &consumer));
	stacks_join(&stacks, &consumer);
	printer->kallsyms = recording->kallsyms;
	printer->constants = &recording->constants;
	fuzz_printer_connect(printer, format);
	return recording_play(recording, consumer, 0, &(struct losses){ 0 });
}
