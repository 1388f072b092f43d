/* Taking rows. All of a call's rows are checked before any is added. */
#include <float.h>
#include <string.h>

#include "accumulators/accumulator.h"

/* Beyond this, one value's products could overflow and spoil the sums for good. */
static const double largest_factor = 1e100;

/* Rows from `columns`; or, if that is NULL, the one in `row`. */
typedef struct batch {
    const double *const *columns;
    const double *row, *weights, *frequencies;
    size_t n;
} batch;

static double value_at(const batch *b, size_t i, size_t j)
{
    return b->columns ? b->columns[j][i] : b->row[j];
}

static double largest_value(const vr_accumulator *a)
{
    return a->kind == VRI_MOMENTS ? DBL_MAX : largest_factor;
}

void vri_accumulator_flush(const vr_context *ctx, vr_accumulator *a)
{
    if (!a->waiting)
        return;

    VRI_USE_DEFAULT_FLOATING_POINT();
    const double *weights = a->waiting_are_weighted ? a->strips : NULL;
    if (a->kind == VRI_MOMENTS) {
        const vri_sample run = {NULL, vri_strip_at(a->strips, 1), weights, a->waiting};
        vri_moment_sums_merge(&a->moments, vri_moment_sums_of(ctx, run));
    } else {
        a->block.rows = a->waiting, a->block.weights = weights;
        vri_crossprod_add(&a->sums.products, &a->block, &a->packing);
    }
    a->waiting = 0, a->waiting_are_weighted = false;
}

vr_status vri_accumulator_check_room(vr_context *ctx, const vr_accumulator *a, double more)
{
    if (vri_accumulator_seen(a) + more >= 0x1p53)
        return vri_fail(ctx, VR_ERROR_LIMIT, "an accumulator counts fewer than 2^53 rows");
    return VR_OK;
}

static vr_status refuse_value(vr_context *ctx, const batch *b, size_t i, const char *name,
                              double value, const char *rule)
{
    char where[48] = "";
    if (b->columns)
        vri_format(where, sizeof where, " in row %zu of the block", i + 1);
    return vri_fail(ctx, VR_ERROR_DATA, "'%.120s' is %g%s, but must be %s; nothing was added", name,
                    value, where, rule);
}

static vr_status check_row(vr_context *ctx, const vr_accumulator *a, const batch *b, size_t i)
{
    for (size_t j = 0; j < a->count; j++) {
        const double x = value_at(b, i, j);
        if (a->cells && !isnan(x) && !(x >= 0 && x < (double)a->levels[j] && x == floor(x))) {
            char rule[48];
            vri_format(rule, sizeof rule, "a whole number from 0 to %zu", a->levels[j] - 1);
            return refuse_value(ctx, b, i, a->names[j + 1], x, rule);
        }
        if (fabs(x) > largest_value(a))
            return refuse_value(ctx, b, i, a->names[j + 1], x,
                                isinf(x) ? "finite" : "between -1e100 and 1e100");
    }
    const double weight = b->weights ? b->weights[i] : 1;
    const double frequency = b->frequencies ? b->frequencies[i] : 1;
    if (weight != 1 && a->kind != VRI_REGRESSION)
        return vri_fail(ctx, VR_ERROR_ARGUMENT,
                        "a %s accumulator takes frequencies, but no weights",
                        vri_accumulator_kind_name(a->kind));
    if (weight < 0 || weight > largest_factor)
        return refuse_value(ctx, b, i, "weight", weight, "between 0 and 1e100");
    if (frequency < 0 || isinf(frequency) || frequency > floor(frequency))
        return refuse_value(ctx, b, i, "frequency", frequency, "a whole number, and not negative");
    return VR_OK;
}

static double frequency_at(const batch *b, size_t i)
{
    return b->frequencies && !isnan(b->frequencies[i]) ? b->frequencies[i] : 1;
}

/* Counts the rows that have just been written after those that wait. */
static void admit(const vr_context *ctx, vr_accumulator *a, size_t rows, double weight,
                  double frequency)
{
    for (size_t i = 0; i < rows; i++)
        a->strips[a->waiting + i] = weight * frequency;
    a->waiting_are_weighted |= weight * frequency != 1;
    a->sums.counts.used += (double)rows * frequency;
    a->waiting += rows;
    if (a->waiting == VRI_BLOCK)
        vri_accumulator_flush(ctx, a);
}

static void add_row(const vr_context *ctx, vr_accumulator *a, const batch *b, size_t i)
{
    vri_sums *sums = &a->sums;
    const double weight = b->weights ? b->weights[i] : 1, frequency = frequency_at(b, i);
    bool missing = isnan(weight) || (b->frequencies && isnan(b->frequencies[i]));
    for (size_t j = 0; j < a->count; j++)
        missing |= isnan(value_at(b, i, j));
    if (missing) {
        sums->counts.missing += frequency;
    } else if (weight == 0 || frequency == 0) {
        sums->counts.unweighted += frequency;
    } else if (a->cells) {
        a->cells[(size_t)value_at(b, i, 1) * a->levels[0] + (size_t)value_at(b, i, 0)] += frequency;
        sums->counts.used += frequency;
    } else {
        for (size_t j = 0; j < a->count; j++)
            vri_strip_at(a->strips, j + 1)[a->waiting] = value_at(b, i, j);
        if (weight != 1)
            sums->weighted = true, sums->sum_log_weights += frequency * log(weight);
        admit(ctx, a, 1, weight, frequency);
    }
}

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
static bool is_plain(const vr_accumulator *a, const batch *b)
{
    if (a->cells || b->weights || b->frequencies)
        return false;
    if (!b->columns)
        return are_within(b->row, a->count, largest_value(a));
    for (size_t j = 0; j < a->count; j++)
        if (!are_within(b->columns[j], b->n, largest_value(a)))
            return false;
    return true;
}

static void copy_rows(const vr_context *ctx, vr_accumulator *a, const batch *b)
{
    for (size_t first = 0, rows; first < b->n; first += rows) {
        rows = vri_min_size(b->n - first, VRI_BLOCK - a->waiting);
        for (size_t j = 0; j < a->count; j++) {
            double *to = vri_strip_at(a->strips, j + 1) + a->waiting;
            if (b->columns)
                memcpy(to, b->columns[j] + first, rows * sizeof *to);
            else
                *to = b->row[j];
        }
        admit(ctx, a, rows, 1, 1);
    }
}

static vr_status add_plain(vr_context *ctx, vr_accumulator *a, const batch *b)
{
    VRI_TRY(vri_accumulator_check_room(ctx, a, (double)b->n));
    copy_rows(ctx, a, b);
    return VR_OK;
}

static vr_status add(vr_context *ctx, vr_accumulator *a, const batch *b)
{
    if (is_plain(a, b))
        return add_plain(ctx, a, b);

    double more = 0;
    for (size_t i = 0; i < b->n; i++) {
        VRI_TRY(check_row(ctx, a, b, i));
        more += frequency_at(b, i);
    }
    VRI_TRY(vri_accumulator_check_room(ctx, a, more));
    for (size_t i = 0; i < b->n; i++)
        add_row(ctx, a, b, i);
    return VR_OK;
}

vr_status vr_accumulator_add(vr_context *ctx, vr_accumulator *accumulator, const double *row)
{
    /* A plain row is only copied and counted, which is exact in any floating-point environment.
     * Setting the host's aside would take three times as long as that. */
    const batch one = {.row = row, .n = 1};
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
    const batch one = {NULL, row, weight == 1 ? NULL : &weight, frequency == 1 ? NULL : &frequency,
                       1};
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
    return add(ctx, accumulator, &(batch){columns, NULL, weights, frequencies, n});
}
