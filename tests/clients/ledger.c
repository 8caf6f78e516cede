/* Gives a table from an array of C structs, and prints the table that comes back from two runs. */
#include "ledger.h"
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    char name[8];
    double at[2];
    bool is_open;
} Entry;

static VizData member(const void *first, VizSampleType type, int components)
{
    return (VizData){first, type, components, .axis_count = 1, .sizes = {3}, .strides = {sizeof(Entry)}};
}

static bool print_result(ledger_world_t *world)
{
    VizData names = {0}, places = {0};
    bool failed = ledger_create_strands(world) || ledger_finish(world) || ledger_view_output_open_name(world, &names) ||
                  ledger_view_output_open_at(world, &places);
    for (int64_t i = 0; !failed && i < names.sizes[0]; i++)
        printf("%s %g\n", (const char *)names.data + i * names.strides[0], ((const float *)places.data)[2 * i + 1]);
    ledger_release(&names);
    ledger_release(&places);
    return failed;
}

int main(void)
{
    static const Entry entries[] = {{"ash", {1, 2}, true}, {"birch", {3, 4}, false}, {"cedar", {5, 6}, true}};
    VizData names = member(entries->name, VIZ_UINT8, sizeof entries->name);
    VizData places = member(entries->at, VIZ_DOUBLE, 2), flags = member(&entries->is_open, VIZ_UINT8, 1);
    ledger_world_t *world = ledger_new_world();
    bool failed = ledger_init_world(world) || ledger_input_set_rule_suffix(world, "?") ||
                  ledger_copy_input_entries_name(world, &names) || ledger_borrow_input_entries_at(world, &places) ||
                  !ledger_create_strands(world);
    char *refusal = ledger_get_errors(world);
    puts(refusal);
    free(refusal);
    failed = failed || ledger_copy_input_entries_is_open(world, &flags) || ledger_input_set_rule_suffix(world, ".") ||
             print_result(world) || ledger_reset(world) || ledger_input_set_rule_scale(world, 10) ||
             print_result(world);
    ledger_shutdown(world);
    return failed;
}
