/* Some rows of a table, a sequence or a value, as words. */
#include "viewer/looks.h"

enum { MOST_ROWS = 200, MOST_COLUMNS = 64 };

static cJSON *column_name(const VizPort *port, int column)
{
    if (port->kind == VIZ_TABLE)
        return cJSON_CreateString(port->columns[column].name);
    VizText name = port->width == 1 ? formatted("%s", port->name) : formatted("%s_%d", port->name, column);
    cJSON *item = cJSON_CreateString(name.bytes);
    viz_text_free(&name);
    return item;
}

static cJSON *cell(const Look *look, int64_t row, int column)
{
    const VizOutput *view = &look->view;
    VizWorld *world = look->session->world;
    if (look->port->kind != VIZ_TABLE) {
        /* An image keeps the type that it is stored in. */
        VizPort stored = *look->port;
        stored.stored = view->type;
        stored.scalar = stored.scalar == VIZ_REAL && !viz_sample_is_real(view->type) ? VIZ_INTEGER : stored.scalar;
        return spell_scalar(world, &stored, viz_sample_load(view->data, view->type, row * view->width + column));
    }
    VizTableColumn place = look->port->columns[column];
    return spell_scalar(world, &look->port->members[place.member],
                        viz_array_get(view->members[place.member].array, row, place.component));
}

bool add_table(Reply *reply, const Look *look)
{
    int64_t count = look->view.count, last_page = count > 0 ? (count - 1) / MOST_ROWS * MOST_ROWS : 0;
    int64_t first = json_integer(look->options, "first", 0, last_page, 0);
    int width = look->port->width < MOST_COLUMNS ? look->port->width : MOST_COLUMNS;
    cJSON *table = cJSON_AddObjectToObject(reply->head, "table");
    cJSON_AddNumberToObject(table, "count", (double)count);
    cJSON_AddNumberToObject(table, "first", (double)first);
    cJSON_AddNumberToObject(table, "pageLength", MOST_ROWS);
    cJSON *columns = cJSON_AddArrayToObject(table, "columns"), *rows = cJSON_AddArrayToObject(table, "rows");
    for (int column = 0; column < width; column++)
        cJSON_AddItemToArray(columns, column_name(look->port, column));
    for (int64_t row = first; row < count && row < first + MOST_ROWS; row++) {
        cJSON *cells = allocated(cJSON_CreateArray());
        cJSON_AddItemToArray(rows, cells);
        for (int column = 0; column < width; column++)
            cJSON_AddItemToArray(cells, cell(look, row, column));
    }
    return true;
}
