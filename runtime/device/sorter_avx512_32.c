#include "device/sorter.h"

#ifdef __x86_64__
#define SORTER viz_sorter_avx512_32
#define WORD_BITS 32
#include "device/sorter_avx512.h"
#endif
