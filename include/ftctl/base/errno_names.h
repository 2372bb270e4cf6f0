/* The names of error codes, also of those that only the kernel sees, such as ERESTARTSYS. */
#pragma once

#include "ftctl/base/error.h"

/* The kernel takes a result from -ERRNO_MAX to -1 for an error, in a number or in a pointer. */
#define ERRNO_MAX 4095

/* "ENOENT" for 2; NULL if the code has no name. */
const char *errno_name(int64_t code);
/* 2 for "ENOENT"; 0 if no code has that name. */
int errno_find(const char *name);
/* The same for what a user typed, which fails with the nearest names. */
struct error *errno_parse(const char *name, int *code);
/* The code in a result of which `bits` count: 2 for -2; 0 if it is no error. */
int errno_of_result(uint64_t result, unsigned int bits);
