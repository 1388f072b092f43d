/* Taking rows. All of a call's rows are checked before any is added. */
#include <float.h>
#include <string.h>

#include "accumulators/accumulator.h"

/* Beyond this, one value's products could overflow and spoil the sums for good. */
static const double largest_factor = 1e100;

/* Rows from `columns`; or, if that is NULL, the one in `row`. */
typedef struct given_rows {
    const double *const *columns;
    const double *row;
    const double *weights;     /* NULL if all are 1 */
    const double *frequencies; /* likewise */
    size_t n;
} given_rows;

static double value_at(const given_rows *rows, size_t i, size_t j)
{
    return rows->columns ? rows->columns[j][i] : rows->row[j];
}

static double weight_at(const given_rows *rows, size_t i)
{
    return rows->weights ? rows->weights[i] : 1;
}

static double frequency_at(const given_rows *rows, size_t i)
{
    return rows->frequencies ? rows->frequencies[i] : 1;
}

/* A row whose frequency is missing counts once, as missing. */
static double count_at(const given_rows *rows, size_t i)
{
    const double frequency = frequency_at(rows, i);
    return isnan(frequency) ? 1 : frequency;
}

static double largest_value(const vr_accumulator *a)
{
    return a->kind == VRI_MOMENTS ? DBL_MAX : largest_factor;
}

/* Checking */

static vr_status refuse_value(vr_context *ctx, const given_rows *rows, size_t i, const char *name,
                              double value, const char *rule)
{
    char where[48] = "";
    if (rows->columns)
        vri_format(where, sizeof where, " in row %zu of the block", i + 1);

    return vri_fail(ctx, VR_ERROR_DATA, "'%.120s' is %g%s, but must be %s; nothing was added", name,
                    value, where, rule);
}

static vr_status check_value(vr_context *ctx, const vr_accumulator *a, const given_rows *rows,
                             size_t i, size_t j)
{
    const double x = value_at(rows, i, j);
    const char *name = a->names[j + 1];
    if (isnan(x))
        return VR_OK;

    if (a->kind == VRI_CONTINGENCY) {
        const bool is_level = x >= 0 && x < (double)a->levels[j] && x == floor(x);
        if (is_level)
            return VR_OK;

        char rule[48];
        vri_format(rule, sizeof rule, "a whole number from 0 to %zu", a->levels[j] - 1);
        return refuse_value(ctx, rows, i, name, x, rule);
    }

    if (fabs(x) > largest_value(a))
        return refuse_value(ctx, rows, i, name, x,
                            isinf(x) ? "finite" : "between -1e100 and 1e100");
    return VR_OK;
}

/* A NaN passes each test here, and makes the row missing. */
static vr_status check_row(vr_context *ctx, const vr_accumulator *a, const given_rows *rows,
                           size_t i)
{
    for (size_t j = 0; j < a->count; j++)
        VRI_TRY(check_value(ctx, a, rows, i, j));

    const double weight = weight_at(rows, i);
    if (weight != 1 && a->kind != VRI_REGRESSION)
        return vri_fail(ctx, VR_ERROR_ARGUMENT,
                        "a %s accumulator takes frequencies, but no weights",
                        vri_accumulator_kind_name(a->kind));
    if (weight < 0 || weight > largest_factor)
        return refuse_value(ctx, rows, i, "weight", weight, "between 0 and 1e100");

    const double frequency = frequency_at(rows, i);
    if (frequency < 0 || isinf(frequency) || frequency > floor(frequency))
        return refuse_value(ctx, rows, i, "frequency", frequency,
                            "a whole number, and not negative");
    return VR_OK;
}

/* Adding any row */

/* Counts the rows that have just been written after those that wait. */
static void admit(const vr_context *ctx, vr_accumulator *a, size_t count, double weight,
                  double frequency)
{
    const double total_weight = weight * frequency;
    for (size_t i = 0; i < count; i++)
        a->strips[a->waiting + i] = total_weight;
    if (total_weight != 1)
        a->waiting_are_weighted = true;

    a->sums.counts.used += (double)count * frequency;
    a->waiting += count;
    if (a->waiting == VRI_BLOCK)
        vri_accumulator_flush(ctx, a);
}

static bool has_missing_value(const vr_accumulator *a, const given_rows *rows, size_t i)
{
    for (size_t j = 0; j < a->count; j++)
        if (isnan(value_at(rows, i, j)))
            return true;
    return isnan(weight_at(rows, i)) || isnan(frequency_at(rows, i));
}

static void add_row(const vr_context *ctx, vr_accumulator *a, const given_rows *rows, size_t i)
{
    vri_sums *sums = &a->sums;
    const double weight = weight_at(rows, i);
    const double frequency = count_at(rows, i);

    if (has_missing_value(a, rows, i)) {
        sums->counts.missing += frequency;
        return;
    }
    if (weight == 0 || frequency == 0) {
        sums->counts.unweighted += frequency;
        return;
    }

    if (a->kind == VRI_CONTINGENCY) {
        const size_t first_level = (size_t)value_at(rows, i, 0);
        const size_t second_level = (size_t)value_at(rows, i, 1);
        a->cells[second_level * a->levels[0] + first_level] += frequency;
        sums->counts.used += frequency;
        return;
    }

    if (weight != 1) {
        sums->weighted = true;
        sums->sum_log_weights += frequency * log(weight);
    }

    for (size_t j = 0; j < a->count; j++)
        vri_strip_at(a->strips, j + 1)[a->waiting] = value_at(rows, i, j);
    admit(ctx, a, 1, weight, frequency);
}

/* Adding plain rows */

/* It orders doubles by their size, with NaN last, and raises no floating-point exception. */
static uint64_t magnitude_bits(double x)
{
    uint64_t bits;
    memcpy(&bits, &x, sizeof bits);
    return bits & INT64_MAX;
}

static bool are_within(const double *values, size_t count, double limit)
{
    for (size_t i = 0; i < count; i++)
        if (magnitude_bits(values[i]) > magnitude_bits(limit))
            return false;
    return true;
}

/* Whether the rows can simply be copied: the usual case, and the fast one. */
static bool is_plain(const vr_accumulator *a, const given_rows *rows)
{
    if (a->cells || rows->weights || rows->frequencies)
        return false;
    if (!rows->columns)
        return are_within(rows->row, a->count, largest_value(a));

    for (size_t j = 0; j < a->count; j++)
        if (!are_within(rows->columns[j], rows->n, largest_value(a)))
            return false;
    return true;
}

static void copy_rows(const vr_context *ctx, vr_accumulator *a, const given_rows *rows)
{
    size_t first = 0;
    while (first < rows->n) {
        const size_t count = vri_min_size(rows->n - first, VRI_BLOCK - a->waiting);

        for (size_t j = 0; j < a->count; j++) {
            double *to = vri_strip_at(a->strips, j + 1) + a->waiting;
            if (rows->columns)
                memcpy(to, rows->columns[j] + first, count * sizeof *to);
            else
                *to = rows->row[j];
        }

        admit(ctx, a, count, 1, 1);
        first += count;
    }
}

static vr_status add_plain(vr_context *ctx, vr_accumulator *a, const given_rows *rows)
{
    VRI_TRY(vri_accumulator_check_room(ctx, a, (double)rows->n));
    copy_rows(ctx, a, rows);
    return VR_OK;
}

/* The public calls */

static vr_status add(vr_context *ctx, vr_accumulator *a, const given_rows *rows)
{
    if (is_plain(a, rows))
        return add_plain(ctx, a, rows);

    double more = 0;
    for (size_t i = 0; i < rows->n; i++) {
        VRI_TRY(check_row(ctx, a, rows, i));
        more += count_at(rows, i);
    }
    VRI_TRY(vri_accumulator_check_room(ctx, a, more));

    for (size_t i = 0; i < rows->n; i++)
        add_row(ctx, a, rows, i);
    return VR_OK;
}

vr_status vr_accumulator_add(vr_context *ctx, vr_accumulator *accumulator, const double *row)
{
    /* A plain row is only copied and counted, which is exact in any floating-point environment.
     * Setting the host's aside would take three times as long as that. */
    const given_rows one = {.row = row, .n = 1};
    if (ctx && accumulator && row && is_plain(accumulator, &one))
        return add_plain(ctx, accumulator, &one);

    return vr_accumulator_add_weighted(ctx, accumulator, row, 1, 1);
}

vr_status vr_accumulator_add_weighted(vr_context *ctx, vr_accumulator *accumulator,
                                      const double *row, double weight, double frequency)
{
    VRI_USE_DEFAULT_FLOATING_POINT();
    if (!ctx)
        return VR_ERROR_ARGUMENT;
    VRI_REQUIRE(ctx, accumulator);
    VRI_REQUIRE(ctx, row);

    const given_rows one = {
        .row = row,
        .weights = weight == 1 ? NULL : &weight,
        .frequencies = frequency == 1 ? NULL : &frequency,
        .n = 1,
    };
    return add(ctx, accumulator, &one);
}

vr_status vr_accumulator_add_block(vr_context *ctx, vr_accumulator *accumulator,
                                   const double *const *columns, size_t n, const double *weights,
                                   const double *frequencies)
{
    VRI_USE_DEFAULT_FLOATING_POINT();
    if (!ctx)
        return VR_ERROR_ARGUMENT;
    VRI_REQUIRE(ctx, accumulator);
    VRI_REQUIRE(ctx, columns);

    for (size_t j = 0; n && j < accumulator->count; j++)
        if (!columns[j])
            return vri_fail(ctx, VR_ERROR_ARGUMENT, "the column for '%.120s' is NULL",
                            accumulator->names[j + 1]);

    const given_rows rows = {
        .columns = columns,
        .weights = weights,
        .frequencies = frequencies,
        .n = n,
    };
    return add(ctx, accumulator, &rows);
}
