#pragma once

#include "ftctl/symbols/arch.h"

struct instruction x86_64_decode(const unsigned char *code, size_t size);
