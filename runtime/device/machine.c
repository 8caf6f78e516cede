#include "device/machine.h"
#include "data/integers.h"

#include <omp.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

enum { LINE_BYTES = 1024, PATH_BYTES = 2 * LINE_BYTES, UNKNOWN = -1 };

/* Copies what follows `label` on the first line that holds it. */
static bool read_after(const char *folder, const char *name, const char *label, char rest[LINE_BYTES])
{
    char path[PATH_BYTES];
    if (snprintf(path, sizeof path, "%s/%s", folder, name) >= (int)sizeof path)
        return false;
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    const char *found = NULL;
    while (!found && fgets(rest, LINE_BYTES, file))
        found = strstr(rest, label);
    (void)fclose(file);
    if (!found)
        return false;
    found += strlen(label);
    size_t length = strcspn(found, "\n");
    memmove(rest, found, length);
    rest[length] = '\0';
    return true;
}

/* UNKNOWN stands for a missing file, and for the word "max". */
static int64_t read_number(const char *folder, const char *name, const char *label)
{
    char rest[LINE_BYTES];
    if (!read_after(folder, name, label, rest))
        return UNKNOWN;
    char *end = NULL;
    int64_t number = strtoll(rest, &end, 10);
    return end == rest ? UNKNOWN : number;
}

static int64_t read_or_zero(const char *folder, const char *name, const char *label)
{
    int64_t number = read_number(folder, name, label);
    return number < 0 ? 0 : number;
}

/* The least that `measure` gives for the process's control group and those above it. `label` precedes the group's path
 * in the process's list. */
static int64_t least_over_groups(const char *mount, const char *label, int64_t (*measure)(const char *folder))
{
    char group[LINE_BYTES];
    if (!read_after("/proc/self", "cgroup", label, group))
        return INT64_MAX;
    int64_t result = INT64_MAX;
    for (;;) {
        char folder[PATH_BYTES];
        (void)snprintf(folder, sizeof folder, "%s%s", mount, group);
        result = viz_least(result, measure(folder));
        char *slash = strrchr(group, '/');
        if (!slash)
            return result;
        *slash = '\0';
    }
}

static int64_t cpus_of_quota(int64_t quota, int64_t period)
{
    return quota > 0 && period > 0 ? (quota + period - 1) / period : INT64_MAX;
}

static int64_t cpus_of_group_v2(const char *folder)
{
    return cpus_of_quota(read_number(folder, "cpu.max", ""), read_number(folder, "cpu.max", " "));
}

static int64_t cpus_of_group_v1(const char *folder)
{
    return cpus_of_quota(read_number(folder, "cpu.cfs_quota_us", ""), read_number(folder, "cpu.cfs_period_us", ""));
}

int viz_machine_cpus(void)
{
    int64_t quota = viz_least(least_over_groups("/sys/fs/cgroup", "0::", cpus_of_group_v2),
                              least_over_groups("/sys/fs/cgroup/cpu", "cpuacct:", cpus_of_group_v1));
    return (int)viz_least(omp_get_num_procs(), quota);
}

/* A group's usage counts cached files, which the kernel gives up on demand. */
static int64_t room_in_group(const char *folder, const char *limit_file, const char *usage_file, const char *idle_cache)
{
    int64_t limit = read_number(folder, limit_file, "");
    if (limit < 0)
        return INT64_MAX;
    int64_t used = read_or_zero(folder, usage_file, "") - read_or_zero(folder, "memory.stat", idle_cache);
    return used > 0 ? limit - used : limit;
}

static int64_t room_in_group_v2(const char *folder)
{
    return room_in_group(folder, "memory.max", "memory.current", "inactive_file ");
}

static int64_t room_in_group_v1(const char *folder)
{
    return room_in_group(folder, "memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file ");
}

static int64_t room_under_limit(int resource, const char *usage_label)
{
    struct rlimit limit;
    if (getrlimit(resource, &limit) != 0 || limit.rlim_cur > INT64_MAX)
        return INT64_MAX;
    return (int64_t)limit.rlim_cur - 1024 * read_or_zero("/proc/self", "status", usage_label);
}

int64_t viz_machine_memory(void)
{
    int64_t kilobytes = read_number("/proc", "meminfo", "MemAvailable:");
    int64_t room = kilobytes < 0 ? INT64_MAX : 1024 * kilobytes;
    room = viz_least(room, least_over_groups("/sys/fs/cgroup", "0::", room_in_group_v2));
    room = viz_least(room, least_over_groups("/sys/fs/cgroup/memory", ":memory:", room_in_group_v1));
    room = viz_least(room, room_under_limit(RLIMIT_AS, "VmSize:"));
    room = viz_least(room, room_under_limit(RLIMIT_DATA, "VmData:"));
    return room < 0 ? 0 : room;
}
