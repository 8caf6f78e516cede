/* The libFuzzer target for a program's command line, which scripts/fuzz-runtime runs. Blanks and zeros end its words.
 */
#include "app/options.h"
#include <stdlib.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

static const VizPort inputs[] = {
    {"eye", "vec3", .scalar = VIZ_REAL, .stored = VIZ_FLOAT, .width = 3, .first = 0, .has_default = true},
    {"l", "int", .scalar = VIZ_INTEGER, .stored = VIZ_INT32, .width = 1, .first = 3, .has_default = true},
    {"on", "bool", .scalar = VIZ_BOOL, .stored = VIZ_UINT8, .width = 1, .first = 4, .has_default = true},
    {"title", "string", .scalar = VIZ_STRING, .stored = VIZ_INT32, .width = 1, .first = 5, .has_default = true},
    {"u", "image(2)[]", .kind = VIZ_IMAGE, .width = 1, .dimension = 2, .first = 6},
    {"xs", "real[]", .kind = VIZ_SEQUENCE, .width = 1, .first = 7, .default_file = "-"},
};
static const VizPort outputs[] = {{.name = "rgb"}, {.name = "rgba"}};

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count) /* NOLINT(readability-identifier-naming) */
{
    VizProgram program = {.name = "fuzz",
                          .real_type = VIZ_FLOAT,
                          .slot_count = 8,
                          .input_count = COUNT(inputs),
                          .inputs = inputs,
                          .output_count = (int)(count % (COUNT(outputs) + 1)),
                          .outputs = outputs};
    /* Each word has memory of its own, so that reading past it is seen. */
    char **words = calloc(count + 2, sizeof *words);
    int word_count = 0;
    words[word_count++] = strdup("fuzz");
    for (size_t start = 0, end = 0; end <= count; end++)
        if (end == count || bytes[end] == ' ' || bytes[end] == '\0') {
            words[word_count++] = strndup((const char *)bytes + start, end - start);
            start = end + 1;
        }

    VizWorld *world = viz_world_new(&program);
    VizOptions options;
    if (!viz_parse_options(world, word_count, words, &options) && !*viz_world_error(world))
        abort();
    viz_free_options(&options);
    viz_world_free(world);
    while (word_count > 0)
        free(words[--word_count]);
    free(words);
    return 0;
}
