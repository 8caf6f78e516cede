/* Meshes as arrays, from C. */
#include "survey.h"
#include "check.h"

static const float corners[5][3] = {{0, 0, 0}, {4, 0, 0}, {0, 4, 0}, {0, 0, 4}, {4, 4, 4}};

static VizData list(const void *data, VizSampleType type, int components, int count)
{
    return (VizData){.data = data, .type = type, .components = components, .axis_count = 1, .sizes = {count}};
}

static VizMeshData two_tetrahedra(const int32_t ids[8])
{
    return (VizMeshData){.kind = VIZ_UNSTRUCTURED,
                         .coords = list(corners, VIZ_FLOAT, 3, 5),
                         .shape = VIZ_TETRA,
                         .ids = list(ids, VIZ_INT32, 4, 2)};
}

static survey_world_t *new_world(void)
{
    survey_world_t *world = survey_new_world();
    CHECK(!survey_init_world(world));
    return world;
}

static bool fails_to_run(survey_world_t *world)
{
    return survey_reset(world) || survey_create_strands(world) || survey_finish(world);
}

static float total_of(survey_world_t *world)
{
    VizData view;
    CHECK(!fails_to_run(world) && !survey_view_output_total(world, &view));
    float total = *(const float *)view.data;
    survey_release(&view);
    return total;
}

static void borrowed_parts_pass_through_and_new_ones_outlive_the_world(void)
{
    const int32_t ids[] = {0, 1, 2, 3, 1, 2, 3, 4};
    int16_t heat[] = {1, 2, 3, 4, 5};
    VizMeshData mesh = two_tetrahedra(ids), centred;
    survey_world_t *world = new_world();
    {
        char name[] = "heat";
        const VizFieldData field = {name, list(heat, VIZ_INT16, 1, 5)};
        mesh.point_field_count = 1;
        mesh.point_fields = &field;
        CHECK(!survey_borrow_input_m(world, &mesh) && !survey_input_set_summed(world, name));
        mesh = (VizMeshData){0};
    }
    CHECK(total_of(world) == 15);
    heat[0] = 11;
    CHECK(total_of(world) == 25 && !survey_view_output_centred(world, &centred));
    survey_shutdown(world);

    CHECK(centred.kind == VIZ_UNSTRUCTURED && centred.shape == VIZ_TETRA && !centred.offsets.data);
    CHECK(centred.coords.data == corners && !centred.coords.owner && centred.ids.data == ids &&
          centred.ids.sizes[0] == 8);
    CHECK(centred.point_field_count == 1 && centred.point_fields[0].values.data == heat);
    CHECK(centred.cell_field_count == 1 && strcmp(centred.cell_fields[0].name, "centre") == 0);
    const VizData *centres = &centred.cell_fields[0].values;
    CHECK(centres->owner && centres->components == 3 && centres->sizes[0] == 2);
    CHECK(((const float *)centres->data)[0] == 1 && ((const float *)centres->data)[5] == 2);
    survey_release_mesh(&centred);
    survey_release_mesh(&centred);
}

static void a_grid_with_ghost_points_is_copied(void)
{
    double padded[4][5] = {{9, 9, 9, 9, 9}, {9, 1, 2, 3, 9}, {9, 4, 5, 6, 9}, {9, 9, 9, 9, 9}};
    const VizFieldData field = {"u",
                                {.data = &padded[1][1],
                                 .type = VIZ_DOUBLE,
                                 .axis_count = 2,
                                 .sizes = {3, 2},
                                 .strides = {0, sizeof padded[0]}}};
    VizMeshData mesh = {.sizes = {3, 2, 1}, .origin = {10, 20, 30}, .point_field_count = 1, .point_fields = &field},
                moved;
    survey_world_t *world = new_world();
    CHECK(!survey_borrow_input_m(world, &mesh) && !survey_copy_input_m(world, &mesh));
    padded[1][1] = 0;
    CHECK(!survey_input_set_summed(world, "u") && total_of(world) == 21 && total_of(world) == 21);
    CHECK(!survey_view_output_moved(world, &moved) && moved.kind == VIZ_CURVILINEAR && moved.sizes[1] == 2);
    survey_shutdown(world);
    const float *last = (const float *)moved.coords.data + 15;
    CHECK(last[0] == 24 && last[1] == 42 && last[2] == 60 && moved.point_fields[0].values.type == VIZ_DOUBLE);
    survey_release_mesh(&moved);
}

static void count_reports(void *count, const VizProgress *progress)
{
    *(int *)count += progress->total > 0;
}

/* How many fewer reports the second run makes than the first. Only long loops make any. */
static int reports_saved(bool (*set)(survey_world_t *, const VizMeshData *), bool is_fixed)
{
    static const int32_t ids[1 << 19];
    VizMeshData mesh = two_tetrahedra(ids);
    mesh.ids.sizes[0] = COUNT_OF(ids) / 4;
    mesh.is_fixed = is_fixed;
    int reports[2] = {0};
    survey_world_t *world = new_world();
    CHECK(!set(world, &mesh) && !survey_set_num_workers(world, 1));
    for (int run = 0; run < 2; run++)
        CHECK(!survey_set_progress_cb(world, count_reports, &reports[run]) && !fails_to_run(world));
    survey_shutdown(world);
    return reports[0] - reports[1];
}

static void caches_last_where_the_cells_cannot_change(void)
{
    CHECK(reports_saved(survey_borrow_input_m, false) == 0);
    CHECK(reports_saved(survey_borrow_input_m, true) > 0 && reports_saved(survey_copy_input_m, false) > 0);
}

static bool is_refused(survey_world_t *world, VizMeshData mesh, const char *words)
{
    return survey_copy_input_m(world, &mesh) && mentions(survey_get_errors(world), words);
}

static void bad_meshes_are_refused(void)
{
    int32_t ids[] = {0, 1, 2, 3, 1, 2, 3, 5};
    const VizFieldData fields[] = {{"f", list(ids, VIZ_INT32, 1, 3)}, {"f", list(NULL, VIZ_INT32, 1, 2)}, {0}};
    survey_world_t *world = new_world();
    VizMeshData mesh = two_tetrahedra(ids);
    CHECK(is_refused(world, mesh, "input 'm' (mesh): cell 1 has the point id 5"));
    CHECK(!survey_borrow_input_m(world, &mesh) && fails_to_run(world) && mentions(survey_get_errors(world), "cell 1"));
    ids[7] = 4;
    CHECK(survey_borrow_input_m(world, NULL) && mentions(survey_get_errors(world), "null pointer"));
    CHECK(is_refused(world, (VizMeshData){.kind = VIZ_CURVILINEAR}, "coords: the array's count of axes is 0"));
    CHECK(is_refused(world, (VizMeshData){.sizes = {1, -1, 1}}, "axis 1 of the mesh has the size -1"));
    CHECK(is_refused(world, (VizMeshData){.point_field_count = -1}, "-1 point fields"));
    CHECK(is_refused(world, (VizMeshData){.point_field_count = 1}, "null pointer"));
    const char *const words[] = {"cell field \"f\" has 3 elements", "cell field \"f\": the array's data", "its name"};
    mesh.cell_field_count = 1;
    for (int i = 0; i < COUNT_OF(fields); i++) {
        mesh.cell_fields = &fields[i];
        CHECK(is_refused(world, mesh, words[i]));
    }
    CHECK(is_refused(world, (VizMeshData){.cell_field_count = 2, .cell_fields = fields}, "two cell fields are named"));
    CHECK(survey_view_output_same(world, &mesh) && mentions(survey_get_errors(world), "cannot read an output"));
    survey_release_mesh(&mesh);
    CHECK(!fails_to_run(world));
    survey_shutdown(world);
}

int main(int argc, char **argv)
{
    const Case cases[] = {
        CASE(borrowed_parts_pass_through_and_new_ones_outlive_the_world),
        CASE(a_grid_with_ghost_points_is_copied),
        CASE(caches_last_where_the_cells_cannot_change),
        CASE(bad_meshes_are_refused),
    };
    return run_case(cases, COUNT_OF(cases), argc, argv);
}
