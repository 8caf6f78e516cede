/* Keeps what a program has read from files, from run to run and from one build of it to the next. A world gets
 * handles that borrow the shelf's memory. */
#pragma once
#include "data/image.h"

typedef struct {
    VizProgram program; /* only its real type counts */
    VizWorld *world;    /* owns the data */
    struct ShelfEntry *entries;
    bool loads_inputs; /* what is loaded now stays with the world when it is reset */
} Shelf;

/* Serves a new world's loads. The world before it must have been freed. */
void shelf_serve(Shelf *shelf, VizWorld *world);
/* Whether a file has been written since it was read. One that is gone is still served. */
bool shelf_is_stale(const Shelf *shelf);

/* Called around a world's setting up. The second frees what the world has no use for. */
void shelf_begin_run(Shelf *shelf);
void shelf_trim(Shelf *shelf);

/* The scalar image with the most samples, or NULL. */
const VizImage *shelf_main_image(const Shelf *shelf);
