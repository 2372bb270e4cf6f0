/* What a task log holds: see task_log.h. */
#pragma once

#include "ftctl/event/event.h"

enum task_change_kind {
	CHANGE_OF_NAME, /* also a birth. Only these come out of the log */
	CHANGE_OF_UID,
	CHANGE_OF_CGROUP,
};

struct task_change {
	uint64_t ts;
	int tid;    /* 0 where changes were lost */
	int parent; /* 0 unless it is a birth */
	enum task_change_kind kind;
	bool is_thread;	    /* that is born */
	bool takes_threads; /* to the cgroup */
	union {
		char name[COMM_LENGTH_MAX + 1];
		uint32_t uid;
		const char *cgroup; /* NULL if it is not known */
	};
};
