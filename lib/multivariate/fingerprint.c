/* A fingerprint sums a hash of each value and its place, so a change of either shows. */
#include "multivariate/fingerprint.h"

#include <string.h>

#include "core/string_set.h"
#include "model/model.h"

/* 2^64 over the golden ratio, whose multiples lie far apart. */
static const uint64_t place_step = 0x9E3779B97F4A7C15U;

/* Equal numbers give equal bits, and so do all NaNs. */
static uint64_t bits_of_number(double value)
{
    const double canonical = isnan(value) ? NAN : value + 0.0; /* -0 becomes 0 */
    uint64_t bits;
    memcpy(&bits, &canonical, sizeof bits);
    return bits;
}

/* A text is known by its letters, since its code depends on the rows that are not used too. */
static uint64_t bits_of_text(const vri_column *column, double code)
{
    if (isnan(code))
        return 0;

    uint64_t bits = 1;
    for (const char *letter = column->texts.items[(size_t)code]; *letter; letter++)
        bits = (bits ^ (unsigned char)*letter) * place_step;
    return bits;
}

typedef struct running_hash {
    uint64_t sum;
    uint64_t place;
} running_hash;

static void add_bits(running_hash *hash, uint64_t bits)
{
    hash->place += place_step;
    hash->sum += vri_mix_bits(bits ^ hash->place);
}

/* `rows` are places in the data. */
static vr_status add_variable(vr_context *ctx, const vri_variable *variable, const size_t *rows,
                              size_t count, running_hash *hash)
{
    const vri_mark mark = vri_scratch_mark(ctx);
    const double *values;
    VRI_TRY(vri_evaluate_all(ctx, &variable->program, rows, count, &values));

    const vri_column *column = variable->column;
    const bool is_text = column && column->is_text;
    for (size_t i = 0; i < count; i++)
        add_bits(hash, is_text ? bits_of_text(column, values[i]) : bits_of_number(values[i]));

    vri_scratch_release(ctx, mark);
    return VR_OK;
}

static vr_status hash_rows(vr_context *ctx, const vri_frame *frame, size_t stride, uint64_t *out)
{
    enum { BATCH = 512 };
    running_hash hash = {0};

    for (size_t next = 0; next < frame->n;) {
        size_t rows[BATCH];
        size_t count = 0;
        for (; next < frame->n && count < BATCH; next += stride) {
            rows[count] = vri_frame_row(frame, next);
            count++;
            add_bits(&hash, bits_of_number(frame->frequencies ? frame->frequencies[next] : 1));
        }

        for (size_t v = 0; v < frame->formula.variable_count; v++)
            VRI_TRY(add_variable(ctx, &frame->formula.variables[v], rows, count, &hash));
    }

    *out = hash.sum;
    return VR_OK;
}

vr_status vri_fingerprint_of(vr_context *ctx, const vri_frame *frame, size_t most_rows,
                             vri_fingerprint *out)
{
    *out = (vri_fingerprint){0};
    if (frame->input.kind != VRI_INPUT_ROWS)
        return VR_OK;

    out->stride = frame->n <= most_rows ? 1 : vri_divide_up(frame->n, most_rows);
    return hash_rows(ctx, frame, out->stride, &out->hash);
}

vr_status vri_require_same_data(vr_context *ctx, const vri_frame *frame, vri_fingerprint fitted)
{
    if (!fitted.stride)
        return VR_OK;

    uint64_t hash;
    VRI_TRY(hash_rows(ctx, frame, fitted.stride, &hash));
    return hash == fitted.hash ? VR_OK : vri_refuse_other_data(ctx);
}

/* How far from zero rounding may put a sum of deviations: as shares of their absolute sum, and of
 * the sum of the values. */
#define SUM_ROUNDING 1e-9
#define CENTRE_ROUNDING 1e-13

/* Sums over the rows of one variable's deviations from the centre. */
typedef struct deviation_sums {
    double signed_sum;
    double absolute_sum;
} deviation_sums;

static void add_deviations(const vri_row_reader *reader, size_t variables, deviation_sums *sums)
{
    for (size_t j = 0; j < variables; j++) {
        const double deviation = reader->weight * reader->x[j];
        sums[j].signed_sum += deviation;
        sums[j].absolute_sum += fabs(deviation);
    }
}

vr_status vri_require_same_means(vr_context *ctx, const vri_frame *frame, const vri_design *design,
                                 const vri_dd *centre)
{
    const size_t variables = design->p - 1; /* all but the constant */
    deviation_sums *sums = VRI_SCRATCH(ctx, deviation_sums, variables);
    VRI_ALLOCATED(sums);

    double n = 0;
    vri_row_reader reader;
    VRI_TRY(vri_row_reader_open(ctx, design, frame, centre, &reader));
    while (vri_row_reader_next(&reader)) {
        VRI_TRY(vri_row_reader_progress(ctx, &reader, "checking rows"));
        add_deviations(&reader, variables, sums);
        n += reader.weight;
    }

    /* The deviations of the fitted rows sum to zero, but for the rounding of that sum and of the
     * centre. */
    for (size_t j = 0; j < variables; j++) {
        const double rounding =
            SUM_ROUNDING * sums[j].absolute_sum + CENTRE_ROUNDING * n * fabs(centre[j].hi);
        if (fabs(sums[j].signed_sum) > rounding)
            return vri_refuse_other_data(ctx);
    }
    return VR_OK;
}
