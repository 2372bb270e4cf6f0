/*
 * Reads the current task in a kernel whose fetches have no word for it. Each CPU's task is in a
 * per-CPU variable, so the fields that start at TASK_ROOT are fetched once for every CPU, and the
 * reader takes the record's own (event/assembler.h). On two CPUs, `pid` is
 *
 *   pid=+2420(+129920(@__per_cpu_offset+0)):u32 _ftn1_0=+2420(+129920(@__per_cpu_offset+8)):u32
 *
 * A probe has room for 128 arguments, so on a large machine it gets copies, each for some CPUs.
 */
#pragma once

#include "ftctl/probe/probe.h"

bool field_reads_task(const struct probe_field *field);
/* A site's arguments: one text for the probe itself, and one for each copy. */
struct error *site_arguments_render(const struct probe *probe, size_t site, bool names_task,
				    string_list *texts);
/* The filter that passes the CPUs of one of so many copies; NULL if there is only one. */
const char *copy_filter(struct arena *arena, size_t index, size_t count);
