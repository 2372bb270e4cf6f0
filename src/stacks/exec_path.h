/* Tells which program a process runs now, in the words of the event sched_process_exec. */
#pragma once

#include <sys/types.h>

#include "ftctl/base/memory.h"

/* The path that the thread's last exec() was given, from malloc(). NULL if it cannot be read. */
char *exec_path_read(pid_t tid);
