#include "device/sorter.h"

#define SORTER viz_sorter_baseline_64
#define WORD_BITS 64
#include "device/sorter_baseline.h"
