/* A large program is compiled in VIZ_SHARES shares at once, each with its own number in VIZ_SHARE. A function's place
 * in the program's VIZ_WEIGHT, a measure of the time to compile it, says which share defines it. */
#pragma once

#ifdef VIZ_SHARES
#define VIZ_IS_IN_SHARE(place) (VIZ_SHARES * (place) / VIZ_WEIGHT == VIZ_SHARE)
#define VIZ_ACROSS_SHARES __attribute__((visibility("hidden")))
#else
#define VIZ_IS_IN_SHARE(place) 1
#define VIZ_ACROSS_SHARES static
#endif
