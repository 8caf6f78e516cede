/* A baseline's command line, which names its inputs as the Viz program's does, and its files. */
#pragma once

#include <cstdio>
#include <cstdlib>
#include <string>
#include <teem/nrrd.h>
#include <vector>

[[noreturn]] inline void fail(const std::string &message)
{
    fprintf(stderr, "%s\n", message.c_str());
    exit(1);
}

struct Job {
    char **words;

    const char *text(const std::string &option) const
    {
        for (char **word = words; word[0] && word[1]; word++)
            if (option == word[0])
                return word[1];
        fail("The command line lacks " + option);
    }

    int integer(const char *option) const
    {
        return atoi(text(option));
    }

    float real(const char *option) const
    {
        return strtof(text(option), nullptr);
    }

    const Nrrd &load(const char *option, int type, unsigned dimension) const
    {
        Nrrd *file = nrrdNew();
        if (nrrdLoad(file, text(option), nullptr))
            fail(biffGetDone(NRRD));
        if (file->type != type || file->dim != dimension)
            fail(std::string(option) + " has the wrong type or dimension");
        return *file;
    }

    void save(void *values, int type, const std::vector<size_t> &sizes) const
    {
        Nrrd *file = nrrdNew();
        if (nrrdWrap_nva(file, values, type, sizes.size(), sizes.data()) || nrrdSave(text("--output"), file, nullptr))
            fail(biffGetDone(NRRD));
        nrrdNix(file);
    }
};
