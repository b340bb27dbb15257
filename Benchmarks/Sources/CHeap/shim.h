#pragma once

#ifdef __linux__
#include <malloc.h>
static inline long heap_bytes_in_use(void) { return mallinfo2().uordblks + mallinfo2().hblkhd; }
#else
#include <malloc/malloc.h>
static inline long heap_bytes_in_use(void) { return mstats().bytes_used; }
#endif
