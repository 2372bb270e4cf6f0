/* The signals that ask ftctl to stop, turned into a flag so that it can clean up first. */
#pragma once

#include "ftctl/base/arena.h"

/*
 * From now on those signals set the flag, and a write to a closed pipe or past the file size
 * limit fails instead of killing. Once the flag is set, a call that blocks fails with EINTR
 * within a quarter of a second.
 */
void interrupt_catch(void);
bool interrupt_requested(void);
/* Breaks blocked calls in that way while the flag is not set. If it returns true, stop it later. */
bool interrupt_ticks_start(void);
void interrupt_ticks_stop(void);

/* Has `line` go to standard error if ftctl still runs half a second after the flag was set. */
void interrupt_answer_set(const char *line);
/* Writes it now, unless that has been done. */
void interrupt_answer(void);
/* Answers during system calls that take seconds too, for as long as the arena lives. */
void interrupt_relay_start(struct arena *arena);
/* Whether another of those signals came after the answer. */
bool interrupt_insisted(void);
/* Makes SIGUSR1 no request to stop. The second says whether one came since it was last called. */
void interrupt_catch_sigusr1(void);
bool interrupt_take_sigusr1(void);

/* CLOCK_MONOTONIC, which is also the clock of a capture's events. */
uint64_t clock_now_ns(void);
/* Sleeps, but wakes for a signal. */
void clock_sleep_ns(uint64_t ns);
