#pragma once

#ifdef __clang__
#define PROBED __attribute__((noinline, used))
#else
#define PROBED __attribute__((noipa))
#endif

struct ctx;
struct secret;

struct list {
	struct item *head;
	long length;
	unsigned int low : 3, high : 4;
};

extern volatile long sink;

void start(void);
void pass(struct ctx *p, struct list *list, struct secret *secret);
