#include "viewer/page_files.h"
#include "io/format.h"
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static VizText files; /* of PageFile */

static const char *type_of(const char *name)
{
    static const char *const types[][2] = {{".html", "text/html; charset=utf-8"},
                                           {".css", "text/css; charset=utf-8"},
                                           {".js", "text/javascript; charset=utf-8"},
                                           {".svg", "image/svg+xml"}};
    for (size_t i = 0; i < sizeof types / sizeof *types; i++)
        if (viz_has_extension(name, types[i][0]))
            return types[i][1];
    return NULL;
}

static bool read_file(int folder, const char *name)
{
    PageFile file = {.name = allocated(strdup(name)), .type = type_of(name)};
    int descriptor = openat(folder, name, O_RDONLY | O_CLOEXEC);
    struct stat status;
    bool ok = descriptor >= 0 && fstat(descriptor, &status) == 0 &&
              read(descriptor, extend(&file.contents, (size_t)status.st_size), status.st_size) == status.st_size;
    if (descriptor >= 0)
        close(descriptor);
    append(&files, &file, sizeof file);
    return ok;
}

bool read_page_files(const char *folder)
{
    DIR *listing = opendir(folder);
    if (!listing)
        return false;
    bool ok = true;
    for (const struct dirent *entry; ok && (entry = readdir(listing));)
        ok = !type_of(entry->d_name) || read_file(dirfd(listing), entry->d_name);
    int error = errno;
    closedir(listing);
    errno = error;
    return ok;
}

const PageFile *find_page_file(const char *name)
{
    const PageFile *list = (const PageFile *)files.bytes;
    for (size_t i = 0; i < files.length / sizeof *list; i++)
        if (strcmp(list[i].name, name) == 0)
            return &list[i];
    return NULL;
}
