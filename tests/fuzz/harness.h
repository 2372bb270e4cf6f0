/* What the fuzz targets share. They run in a folder that ./run has prepared. */
#pragma once

#include <assert.h>

#include "ftctl/base/text.h"
#include "ftctl/output/printer.h"
#include "ftctl/probe/context.h"

/* Each target defines this. A NUL follows the data. The error is dropped, but must say something.
 */
struct error *fuzz_one(struct arena *arena, const char *data, size_t size);

/* The unit tests' kernel, with the types of kernel.c. Any program's name stands for ./app. */
struct probe_context *fuzz_context(struct arena *arena);
/* Connects the printer to /dev/null. */
void fuzz_printer_connect(struct printer *printer, enum output_format format);
/* The path of a file in memory that holds the data. */
const char *fuzz_file(struct arena *arena, const char *data, size_t size);
/* Does what `ftctl report` does. The data's size chooses the format of the output. */
struct error *fuzz_report(struct arena *arena, const char *data, size_t size);
