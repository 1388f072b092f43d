/* Reading 1e6 x 20 numbers, and the first tenth of them to show how the time grows.
 * usage: csv DIR. The peer is data.table's fread. */
#include <stdio.h>

#include "harness.h"

enum { TENTH_ROWS = 100000, TENTH_ROOM = 1 << 25 };

static char path[4096], tenth[TENTH_ROOM];
static size_t tenth_bytes;

static double last_cell(vr_dataset *data)
{
    const double value =
        vr_dataset_numbers(data, vr_dataset_variables(data) - 1)[vr_dataset_rows(data) - 1];
    vr_dataset_free(data);
    return value;
}

static double read_file(vr_context *ctx)
{
    vr_dataset *data;
    must(ctx, vr_dataset_read(ctx, path, NULL, &data));
    return last_cell(data);
}

static double read_tenth(vr_context *ctx)
{
    vr_dataset *data;
    must(ctx, vr_dataset_read_bytes(ctx, tenth, tenth_bytes, NULL, &data));
    return last_cell(data);
}

int main(int argc, char **argv)
{
    if (argc != 2)
        return 2;
    snprintf(path, sizeof path, "%s/table.csv", argv[1]);
    time_variate("csv", "file", read_file, 1);

    FILE *file = fopen(path, "rb");
    if (!file)
        return 1;
    const size_t got = fread(tenth, 1, sizeof tenth, file);
    fclose(file);
    for (size_t lines = 0; lines <= TENTH_ROWS && tenth_bytes < got;)
        lines += tenth[tenth_bytes++] == '\n';
    time_variate("csv-tenth", "bytes", read_tenth, 1);
    return 0;
}
