#include "api/cpu.h"

#ifdef __x86_64__
#include <stdio.h>
#include <sys/platform/x86.h>

#define ROW(name, macro) {#name, x86_cpu_##name},
static const struct {
    const char *name;
    unsigned feature;
} sets[] = {VIZ_CPU_SETS(ROW)};

enum { LONGEST_NAME = sizeof ", AVX512_VPOPCNTDQ" };

/* glibc keeps what the CPU said, which is slow to ask in a virtual machine. Its own test overflows at bit 31. */
static bool is_active(unsigned feature)
{
    enum { REGISTER_BITS = 32, LEAF_BITS = 4 * REGISTER_BITS };
    const unsigned *registers = __x86_get_cpuid_feature_leaf(feature / LEAF_BITS)->active_array;
    return registers[feature % LEAF_BITS / REGISTER_BITS] >> feature % REGISTER_BITS & 1;
}

bool viz_require_cpu(VizWorld *world)
{
    char missing[VIZ_CPU_SET_COUNT * LONGEST_NAME];
    size_t length = 0;
    for (int i = 0; i < VIZ_CPU_SET_COUNT; i++)
        if ((world->program->cpu_needs >> i & 1) && !is_active(sets[i].feature))
            length += snprintf(missing + length, sizeof missing - length, "%s%s", length ? ", " : "", sets[i].name);
    return length == 0 || viz_fail(world,
                                   "the program was built for a CPU with instructions that this one lacks (%s); build "
                                   "it here, or for an older CPU with vizc's --cpu",
                                   missing);
}
#else
bool viz_require_cpu(VizWorld *world)
{
    (void)world;
    return true;
}
#endif
