/* A client that knows only Diderot's API and Teem. It is both C and C++. */
#include "walk.h"

#include "check.h"

#if !defined DIDEROT_SINGLE_PRECISION || !defined DIDEROT_INT || !defined DIDEROT_TARGET_PARALLEL
#error "the header does not say how the library was built"
#endif

static void set_inputs(walk_world_t *world)
{
    short samples[2][3] = {{1, 2, 3}, {4, 5, 6}};
    Nrrd *image = nrrdNew();
    CHECK(!nrrdWrap_va(image, samples, nrrdTypeShort, 2, (size_t)3, (size_t)2));
    image->spaceDim = 2;
    image->spaceOrigin[0] = 10;
    image->spaceOrigin[1] = 0;
    CHECK(!walk_input_set_img(world, image));
    nrrdNix(image);
    memset(samples, 0, sizeof samples);

    int32_t extra;
    float shift[2] = {10, 0};
    char *greeting;
    walk_input_get_extra(world, &extra);
    CHECK(extra == 1 && strcmp(walk_input_desc_extra, "more steps for every strand") == 0);
    CHECK(!walk_input_set_extra(world, 2) && !walk_input_set_shift(world, shift));
    CHECK(!walk_input_set_greeting(world, "hello"));
    walk_input_get_greeting(world, &greeting);
    CHECK(strcmp(greeting, "hello") == 0);
}

int main(void)
{
    walk_world_t *world = walk_new_world();
    CHECK(world && !walk_init_world(world));
    walk_set_verbose(world, true);
    CHECK(walk_get_verbose(world) && walk_get_num_workers(world) == walk_get_num_cores(world));
    CHECK(!walk_set_num_workers(world, 3) && walk_get_num_workers(world) == 3);
    set_inputs(world);
    CHECK(!walk_create_strands(world) && walk_num_active_strands(world) == 6);

    Nrrd *tally = nrrdNew(), *lengths = nrrdNew(), *trails = nrrdNew();
    CHECK(!walk_snapshot_trail(world, lengths, trails) && lengths->dim == 3 && trails->dim == 0);
    CHECK(walk_run(world, 2) == 2 && walk_num_stable_strands(world) == 2 && walk_num_strands(world) == 6);
    CHECK(!walk_snapshot_tally(world, tally) && !nrrdSave("snapshot.nrrd", tally, NULL));
    CHECK(walk_run(world, 0) == 2 && walk_num_active_strands(world) == 0);
    CHECK(walk_run(world, 0) == 0 && !walk_any_errors(world));
    CHECK(!walk_output_get_tally(world, tally) && !walk_output_get_trail(world, lengths, trails));
    walk_shutdown(world);

    CHECK(!nrrdSave("tally.nrrd", tally, NULL) && !nrrdSave("trail-len.nrrd", lengths, NULL) &&
          !nrrdSave("trail-data.nrrd", trails, NULL));
    nrrdNuke(tally);
    nrrdNuke(lengths);
    nrrdNuke(trails);
    return 0;
}
