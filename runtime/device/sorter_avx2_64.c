#include "device/sorter.h"

#ifdef __x86_64__
#define SORTER viz_sorter_avx2_64
#define WORD_BITS 64
#include "device/sorter_avx2.h"
#endif
