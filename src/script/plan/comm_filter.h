/*
 * A tracepoint's record lacks the task's name, and an eprobe that adds it costs as much again. But
 * a filter can test the name. So where a hook has `comm` only in such tests, all its records have
 * passed them, and the evaluator is given any name that does too:
 *
 *   /comm == "cat" || comm == "dd"/      "cat"
 *   /comm != "sshd" && args.fd == 1/     a name that no task has
 */
#pragma once

#include "script/model/model.h"

/* Sets `passing_comm` in the hook's cell, if that saves an eprobe. */
void comm_filter_choose(struct arena *arena, struct hook *hook);
