/* How work in progress tells the user what is no error. cli/ decides where the words go. */
#pragma once

#include "ftctl/base/memory.h"

struct reporter {
	void (*note)(struct reporter *self, const char *text);
	/* Called before each of `total` slow steps, and once more with `done` equal to it. */
	void (*progress)(struct reporter *self, const char *activity, size_t done, size_t total);
	/* A capture now records. */
	void (*armed)(struct reporter *self, size_t probe_count);
};

void report_note(struct reporter *reporter, const char *format, ...) printf_like(2);
