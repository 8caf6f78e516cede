#include "viz/kernel.h"

/* Every bit doubles the table: a set that has it begins with its place, and goes on as the set of the higher bits does.
 */
#define PLACES_1(higher) (higher), (higher) << 8
#define PLACES_2(higher) PLACES_1(higher), PLACES_1((higher) << 8 | 1)
#define PLACES_3(higher) PLACES_2(higher), PLACES_2((higher) << 8 | 2)
#define PLACES_4(higher) PLACES_3(higher), PLACES_3((higher) << 8 | 3)
#define PLACES_5(higher) PLACES_4(higher), PLACES_4((higher) << 8 | 4)
#define PLACES_6(higher) PLACES_5(higher), PLACES_5((higher) << 8 | 5)
#define PLACES_7(higher) PLACES_6(higher), PLACES_6((higher) << 8 | 6)
const uint64_t viz_places_of_bits[256] = {PLACES_7(UINT64_C(0)), PLACES_7(UINT64_C(7))};
