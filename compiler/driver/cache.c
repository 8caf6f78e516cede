#include "driver/cache.h"
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

enum { CACHE_BYTES = 256 << 20, NAME_LENGTH = 32, ABANDONED_AFTER_SECONDS = 24 * 60 * 60 };

static void hash_text(XXH3_state_t *state, const char *text)
{
    XXH3_128bits_update(state, text, strlen(text) + 1);
}

static void hash_words(XXH3_state_t *state, Words words)
{
    for (int i = 0; i < words.count; i++)
        hash_text(state, words.items[i]);
}

static void hash_contents(XXH3_state_t *state, const char *path)
{
    FILE *stream = fopen(path, "rbe");
    char block[1 << 16];
    for (size_t count; stream && (count = fread(block, 1, sizeof block, stream)) > 0;)
        XXH3_128bits_update(state, block, count);
    if (stream)
        fclose(stream);
}

/* Asking a compiler for its version, or reading a large archive, would take longer than all the rest of a hit. */
static void hash_identity(XXH3_state_t *state, const char *path)
{
    struct stat status = {0};
    stat(path, &status);
    hash_text(state, arena_format("%s %jd %jd %jd", path, (intmax_t)status.st_size, (intmax_t)status.st_mtime,
                                  (intmax_t)status.st_mtim.tv_nsec));
}

/* The lines of the first processor that say what -march=native means, on x86-64 and on ARM. */
static void hash_cpu(XXH3_state_t *state)
{
    static const char *const keys[] = {"model", "flags", "Features", "CPU "};
    FILE *stream = fopen("/proc/cpuinfo", "re");
    char *line = NULL;
    size_t capacity = 0;
    while (stream && getline(&line, &capacity, stream) > 1)
        for (int i = 0; i < COUNT_OF(keys); i++)
            if (strncmp(line, keys[i], strlen(keys[i])) == 0)
                hash_text(state, line);
    free(line);
    if (stream)
        fclose(stream);
}

static int is_visible(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

static void hash_folder(XXH3_state_t *state, const char *folder)
{
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, is_visible, alphasort);
    for (int i = 0; i < count; i++) {
        hash_text(state, entries[i]->d_name);
        hash_contents(state, arena_format("%s/%s", folder, entries[i]->d_name));
        free(entries[i]);
    }
    free(entries);
}

static const char *entry_name(const Toolchain *toolchain, const char *c_text)
{
    XXH3_state_t state;
    XXH3_INITSTATE(&state);
    XXH3_128bits_reset(&state);
    hash_text(&state, c_text);
    hash_words(&state, toolchain->compile);
    hash_words(&state, toolchain->link);
    hash_words(&state, toolchain->libraries);
    hash_identity(&state, toolchain->compiler_path);
    hash_cpu(&state);
    hash_words(&state, toolchain->compile_device);
    if (toolchain->adapter_library) {
        hash_identity(&state, toolchain->device_compiler_path);
        hash_identity(&state, toolchain->adapter_library);
    }
    if (toolchain->network_library)
        hash_identity(&state, toolchain->network_library);
    hash_contents(&state, toolchain->runtime_library);
    hash_folder(&state, arena_format("%s/viz", toolchain->include_folder));
    XXH128_hash_t hash = XXH3_128bits_digest(&state);
    return arena_format("%016" PRIx64 "%016" PRIx64, hash.high64, hash.low64);
}

static const char *chosen_folder(void)
{
    static const char *const places[][2] = {{"VIZC_CACHE", ""}, {"XDG_CACHE_HOME", "/vizc"}, {"HOME", "/.cache/vizc"}};
    for (int i = 0; i < COUNT_OF(places); i++) {
        const char *base = getenv(places[i][0]);
        if (base && *base)
            return arena_format("%s%s", base, places[i][1]);
    }
    return NULL;
}

static bool make_folders(const char *path)
{
    if (mkdir(path, S_IRWXU) == 0 || errno == EEXIST)
        return true;
    const char *parent = folder_of(path);
    return errno == ENOENT && strcmp(parent, path) != 0 && make_folders(parent) &&
           (mkdir(path, S_IRWXU) == 0 || errno == EEXIST);
}

/* Whatever is found in the cache gets run, so nobody else may be able to put it there. */
static bool prepare_folder(const char *folder)
{
    struct stat status;
    if (!make_folders(folder) || stat(folder, &status) != 0)
        return complain("cannot make the cache %s: %s; VIZC_CACHE can name another folder", folder, strerror(errno));
    if (status.st_uid != geteuid() || (status.st_mode & (S_IWGRP | S_IWOTH)))
        return complain("others can write to the cache %s; make it private, or name another folder in VIZC_CACHE",
                        folder);
    return true;
}

typedef struct {
    const char *path;
    struct stat status;
} Entry;

static int newest_first(const void *a, const void *b)
{
    time_t a_time = ((const Entry *)a)->status.st_mtime, b_time = ((const Entry *)b)->status.st_mtime;
    return (a_time < b_time) - (a_time > b_time);
}

/* A package's files lie directly in its folder. */
static off_t entry_bytes(const Entry *entry)
{
    off_t bytes = entry->status.st_size;
    DIR *listing = S_ISDIR(entry->status.st_mode) ? opendir(entry->path) : NULL;
    struct stat status;
    for (const struct dirent *file; listing && (file = readdir(listing));)
        if (is_visible(file) && fstatat(dirfd(listing), file->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0)
            bytes += status.st_size;
    if (listing)
        closedir(listing);
    return bytes;
}

/* It first leaves its place in one step, so a kill cannot leave half a package there. */
static void discard(const char *entry)
{
    const char *aside = arena_format("%s/" WORKSHOP_PREFIX "%s-%d", folder_of(entry), file_name_of(entry), getpid());
    if (rename(entry, aside) == 0)
        remove_tree(aside);
}

/* Removes the entries that were used longest ago, and what killed builds left. Other files are not ours. */
static void trim(const char *folder)
{
    LIST(Entry) entries = {0};
    DIR *listing = opendir(folder);
    for (const struct dirent *file; listing && (file = readdir(listing));) {
        const char *name = file->d_name;
        Entry entry = {.path = arena_format("%s/%s", folder, name)};
        if (lstat(entry.path, &entry.status) != 0)
            continue;
        if (strlen(name) == NAME_LENGTH && strspn(name, "0123456789abcdef") == NAME_LENGTH)
            PUSH(entries, entry);
        else if (strncmp(name, WORKSHOP_PREFIX, strlen(WORKSHOP_PREFIX)) == 0 &&
                 time(NULL) - entry.status.st_mtime > ABANDONED_AFTER_SECONDS)
            remove_tree(entry.path);
    }
    if (listing)
        closedir(listing);
    if (entries.count > 1)
        qsort(entries.items, (size_t)entries.count, sizeof *entries.items, newest_first);
    off_t total = 0;
    for (int i = 0; i < entries.count; i++) {
        total += entry_bytes(&entries.items[i]);
        if (total > CACHE_BYTES)
            discard(entries.items[i].path);
    }
}

const char *cache_entry(const Toolchain *toolchain, const char *text, bool *is_built)
{
    const char *folder = chosen_folder();
    if (!folder) {
        complain("HOME is not set, so VIZC_CACHE must name a folder for the cache");
        return NULL;
    }
    if (!prepare_folder(folder))
        return NULL;
    const char *path = arena_format("%s/%s", folder, entry_name(toolchain, text));
    *is_built = access(path, X_OK) == 0;
    if (*is_built)
        utimensat(AT_FDCWD, path, NULL, 0);
    else
        trim(folder);
    return path;
}

const char *cached_product(const char *root, const Options *options, Product product, const char *c_text)
{
    Toolchain toolchain;
    if (!find_toolchain(root, options, product, &toolchain))
        return NULL;
    bool is_built;
    const char *path = cache_entry(&toolchain, c_text, &is_built);
    return path && (is_built || build_product(&toolchain, c_text, path)) ? path : NULL;
}
