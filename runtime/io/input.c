#include "io/input.h"
#include "blocks/ranks.h"
#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { COPY_BYTES = 1 << 16 };

/* A file in memory with all that is left of a pipe; or -1, with errno set. Closes `source`. */
static int spool(int source)
{
    int copy = memfd_create("viz-input", MFD_CLOEXEC);
    char block[COPY_BYTES];
    for (ssize_t count; copy >= 0 && (count = TEMP_FAILURE_RETRY(read(source, block, sizeof block)));)
        if (count < 0 || write(copy, block, (size_t)count) != count) {
            close(copy);
            copy = -1;
        }
    close(source);
    return copy;
}

bool viz_open_input(VizWorld *world, const char *path, VizInputFile *file)
{
    struct stat status;
    bool is_standard = strcmp(path, "-") == 0 || strcmp(path, "/dev/stdin") == 0;
    if (viz_rank_count(world) > 1 && (is_standard || (stat(path, &status) == 0 && S_ISFIFO(status.st_mode))))
        return viz_fail(world, "every rank must read all of an input, so it has to be a file");
    int descriptor = strcmp(path, "-") == 0 ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor >= 0 && fstat(descriptor, &status) == 0 && !S_ISREG(status.st_mode))
        descriptor = spool(descriptor);
    FILE *stream = descriptor >= 0 && fstat(descriptor, &status) == 0 ? fdopen(descriptor, "rb") : NULL;
    if (!stream) {
        viz_fail(world, "%s", strerror(errno));
        if (descriptor >= 0)
            close(descriptor);
        return false;
    }
    *file = (VizInputFile){.path = path, .stream = stream, .length = status.st_size};
    rewind(stream);
    return true;
}

/* Gives the last part of a path the case that it has in its folder. False if there are several. */
static bool match_case(char *path, char *part)
{
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%.*s.", (int)(part - path), path);
    DIR *listing = access(path, F_OK) != 0 ? opendir(folder) : NULL;
    int count = 0;
    for (struct dirent *entry; listing && (entry = readdir(listing));)
        if (strcasecmp(entry->d_name, part) == 0 && count++ == 0)
            memcpy(part, entry->d_name, strlen(part));
    if (listing)
        closedir(listing);
    return count < 2;
}

static bool match_cases(char *path, char *part)
{
    for (char *slash; (slash = strchr(part, '/')); part = slash + 1) {
        *slash = '\0';
        bool ok = match_case(path, part);
        *slash = '/';
        if (!ok)
            return false;
    }
    return match_case(path, part);
}

/* A Windows drive or share is not on this machine, but its files will have been copied with their header. */
static const char *local_name(const char *name)
{
    bool has_drive = isalpha((unsigned char)name[0]) && strncmp(name + 1, ":/", 2) == 0;
    return has_drive || (strncmp(name, "//", 2) == 0 && access(name, F_OK) != 0) ? strrchr(name, '/') + 1 : name;
}

bool viz_open_beside(VizWorld *world, const VizInputFile *header, const char *name, char path[PATH_MAX],
                     VizInputFile *file)
{
    name = local_name(name);
    const char *slash = strrchr(header->path, '/');
    int folder_length = slash && name[0] != '/' ? (int)(slash + 1 - header->path) : 0;
    struct stat status;
    if (snprintf(path, PATH_MAX, "%.*s%s", folder_length, header->path, name) >= PATH_MAX)
        viz_fail(world, "%s", strerror(ENAMETOOLONG));
    else if (access(path, F_OK) != 0 && !match_cases(path, path + folder_length))
        viz_fail(world, "several files have the header's name for it, each in another letter case");
    else if (stat(path, &status) != 0)
        viz_fail(world, "%s", strerror(errno));
    else if (!S_ISREG(status.st_mode))
        viz_fail(world, "it is not a regular file");
    else if (viz_open_input(world, path, file)) {
        file->watcher = header->watcher;
        if (file->watcher.note)
            file->watcher.note(file->watcher.data, path);
        return true;
    }
    return false;
}

bool viz_read_at(const VizInputFile *file, int64_t offset, void *to, size_t count)
{
    for (size_t done = 0; done < count;) {
        ssize_t got = TEMP_FAILURE_RETRY(
            pread(fileno(file->stream), (char *)to + done, count - done, (off_t)offset + (off_t)done));
        if (got <= 0)
            return false;
        done += (size_t)got;
    }
    return true;
}

char *viz_read_start(VizWorld *world, const VizInputFile *file, size_t most, size_t *count)
{
    *count = (size_t)file->length < most ? (size_t)file->length : most;
    char *bytes = malloc(*count + 1);
    if (!bytes || !viz_read_at(file, 0, bytes, *count)) {
        viz_fail(world, "%s", strerror(errno));
        free(bytes);
        return NULL;
    }
    bytes[*count] = '\0';
    return bytes;
}

void viz_use_slashes(char *path)
{
    for (char *at = path; (at = strchr(at, '\\'));)
        *at = '/';
}
