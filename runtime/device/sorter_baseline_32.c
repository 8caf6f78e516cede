#include "device/sorter.h"

#define SORTER viz_sorter_baseline_32
#define WORD_BITS 32
#include "device/sorter_baseline.h"
