/* Stands in for a function, in a program that is linked with --wrap=NAME. */
#pragma once

/* Starts the definition of the stand-in, which can call the function itself as real_NAME. */
#define WRAP(type, name, ...)                                                                      \
	type real_##name(__VA_ARGS__) __asm__("__real_" #name);                                    \
	type wrap_##name(__VA_ARGS__) __asm__("__wrap_" #name);                                    \
	type wrap_##name(__VA_ARGS__)
