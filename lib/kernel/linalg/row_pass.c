#include "kernel/linalg/row_pass.h"

#include <string.h>

#include "core/parallel.h"

/* Plain sums lose as many digits as a column's variance is inflated. */
#define MOST_PLAIN_INFLATION 1e5

static const double zeros[VRI_BLOCK] = {0};

/* The design with the model's work done on it, and with a last column of zeros. As a source it has
 * the first of the model's weights, so that the least-squares solver can read it again. */
typedef struct visited_rows {
    vri_source source;
    const vri_row_pass *pass;
} visited_rows;

/* What a thread has summed of one chunk of rows. */
typedef struct workspace {
    vri_block block;
    vri_packing packing;
    vri_row_sums sums;
} workspace;

typedef struct summation {
    visited_rows rows;
    size_t score_cells;
    size_t product_count;
    void (*add_dots)(const vri_block *block, size_t count, const double *values, vri_dd *sums);
    workspace *slots;
    vri_row_sums *total;
} summation;

/* The model's strips follow the design's own, and a last one holds the block's totals. */
static vri_row_terms terms_in(const vri_row_pass *pass, const vri_block *block)
{
    vri_row_terms terms;
    terms.scores = vri_strip_at(block->room, pass->design->strips);
    terms.weights = vri_strip_at(terms.scores, pass->score_count);
    terms.room = vri_strip_at(terms.weights, pass->weight_count);
    terms.totals = vri_strip_at(terms.room, pass->room_strips);
    return terms;
}

static void read_visited(const vri_source *self, size_t first, vri_block *block)
{
    const vri_row_pass *pass = ((const visited_rows *)self)->pass;
    const vri_row_terms terms = terms_in(pass, block);

    pass->design->read(pass->design, first, block);
    memset(terms.totals, 0, VRI_ROW_TOTALS * sizeof *terms.totals);
    pass->visit(pass->user, first, block, &terms);

    block->columns[self->columns - 1] = (vri_strip){.hi = zeros};
    block->weights = terms.weights;
}

static visited_rows visited_rows_of(const vri_row_pass *pass)
{
    const vri_source *design = pass->design;
    const size_t own_strips = pass->score_count + pass->weight_count + pass->room_strips + 1;

    return (visited_rows){
        .source = {.rows = design->rows,
                   .columns = design->columns + 1,
                   .strips = design->strips + own_strips,
                   .read = read_visited,
                   .amplifications = design->amplifications},
        .pass = pass,
    };
}

static vr_status new_sums(vr_context *ctx, const summation *s, vri_row_sums *out)
{
    *out = (vri_row_sums){
        .scores = VRI_SCRATCH(ctx, vri_dd, s->score_cells),
        .products = VRI_SCRATCH(ctx, vri_crossprod, s->product_count),
    };
    VRI_ALLOCATED(out->scores && out->products);

    for (size_t k = 0; k < s->product_count; k++)
        VRI_TRY(vri_crossprod_new(ctx, &ctx->scratch, s->rows.source.columns, &out->products[k]));
    return VR_OK;
}

/* Plain products are taken about zero. An origin chosen from the first rows could lie far from
 * those that carry the weight, and where zero costs digits the exact sums take over. */
static void add_products(const summation *s, workspace *w, vri_crossprod *products)
{
    const vri_row_pass *pass = s->rows.pass;

    if (pass->exact && !pass->replaces_constant) {
        vri_crossprod_add(products, &w->block, &w->packing);
    } else {
        w->packing.add(products, &w->block, &w->packing);
        products->rows += w->block.rows;
    }
}

static void add_block(const summation *s, workspace *w, vri_row_sums *sums)
{
    const vri_row_pass *pass = s->rows.pass;
    const vri_row_terms terms = terms_in(pass, &w->block);
    const size_t columns = pass->design->columns;

    for (size_t k = 0; k < VRI_ROW_TOTALS; k++)
        sums->totals[k] += terms.totals[k];

    for (size_t k = 0; k * columns < s->score_cells; k++)
        s->add_dots(&w->block, columns, vri_strip_at(terms.scores, k), sums->scores + k * columns);

    for (size_t k = 0; k < s->product_count; k++) {
        w->block.weights = vri_strip_at(terms.weights, k);
        add_products(s, w, &sums->products[k]);
    }
}

static void add_chunk(const summation *s, size_t chunk, workspace *w, vri_row_sums *sums)
{
    const vri_strip constant = w->block.columns[0];
    const size_t start = chunk * VRI_CROSSPROD_CHUNK;

    for (size_t first = start; first < start + VRI_CROSSPROD_CHUNK; first += VRI_BLOCK) {
        if (!vri_block_read(&s->rows.source, first, &w->block))
            break;
        add_block(s, w, sums);
        w->block.columns[0] = constant;
    }
}

static void sum_chunk(void *user, size_t chunk, size_t slot)
{
    const summation *s = user;
    workspace w = s->slots[slot]; /* a copy, so that threads write to no shared cache line */

    memset(w.sums.totals, 0, sizeof w.sums.totals);
    memset(w.sums.scores, 0, s->score_cells * sizeof *w.sums.scores);
    for (size_t k = 0; k < s->product_count; k++)
        vri_crossprod_reset(&w.sums.products[k]);

    add_chunk(s, chunk, &w, &w.sums);
    s->slots[slot].sums = w.sums;
}

static vr_status merge_chunk(void *user, size_t chunk, size_t slot)
{
    const summation *s = user;
    const vri_row_sums *part = &s->slots[slot].sums;
    (void)chunk;

    for (size_t k = 0; k < VRI_ROW_TOTALS; k++)
        s->total->totals[k] += part->totals[k];
    for (size_t cell = 0; cell < s->score_cells; cell++)
        s->total->scores[cell] = vri_dd_add(s->total->scores[cell], part->scores[cell]);
    for (size_t k = 0; k < s->product_count; k++)
        vri_crossprod_merge(&s->total->products[k], &part->products[k]);
    return VR_OK;
}

static vr_status new_workspace(vr_context *ctx, const summation *s, workspace *w)
{
    const vri_source *source = &s->rows.source;
    const vri_precision precision = s->rows.pass->exact ? VRI_DOUBLE_DOUBLE : VRI_PLAIN;

    VRI_TRY(vri_block_new(ctx, source, &w->block));
    if (!s->product_count)
        return VR_OK;
    return vri_packing_new(ctx, &ctx->scratch, source->columns, source->rows, precision,
                           &w->packing);
}

static vr_status sum_on_threads(vr_context *ctx, summation *s, size_t chunks)
{
    const vri_source *source = &s->rows.source;
    const size_t cells = s->product_count * vri_triangle_size(source->columns) + s->score_cells;
    const size_t strips = 2 * source->columns + source->strips;
    const size_t bytes = cells * sizeof(vri_dd) + strips * VRI_STRIP * sizeof(double);
    const vri_job job = {
        .stage = "going through the rows",
        .tasks = chunks,
        .slots = vri_slots(ctx, chunks, bytes),
        .user = s,
        .work = sum_chunk,
        .merge = merge_chunk,
    };

    s->slots = VRI_SCRATCH(ctx, workspace, job.slots);
    VRI_ALLOCATED(s->slots);
    for (size_t slot = 0; slot < job.slots; slot++) {
        VRI_TRY(new_workspace(ctx, s, &s->slots[slot]));
        VRI_TRY(new_sums(ctx, s, &s->slots[slot].sums));
    }
    return vri_run_job(ctx, &job);
}

vr_status vri_sum_rows(vr_context *ctx, const vri_row_pass *pass, vri_row_sums *out)
{
    summation s = {
        .rows = visited_rows_of(pass),
        .score_cells = pass->skips_scores ? 0 : pass->score_count * pass->design->columns,
        .product_count = pass->skips_products ? 0 : pass->weight_count,
        .add_dots = pass->exact ? VRI_BEST(ctx, vri_add_dots) : VRI_BEST(ctx, vri_add_dots_plainly),
        .total = out,
    };
    VRI_TRY(new_sums(ctx, &s, out));

    const vri_mark mark = vri_scratch_mark(ctx);
    const size_t chunks = vri_divide_up(pass->design->rows, VRI_CROSSPROD_CHUNK);
    if (chunks > 1) {
        VRI_TRY(sum_on_threads(ctx, &s, chunks));
    } else {
        workspace w;
        VRI_TRY(new_workspace(ctx, &s, &w));
        add_chunk(&s, 0, &w, out);
    }

    vri_scratch_release(ctx, mark);
    return VR_OK;
}

static bool has_overflowed(const vri_crossprod *products)
{
    for (size_t j = 0; j < products->columns; j++)
        if (!(vri_crossprod_raw(products, j, j).hi < 1e290))
            return true;
    return false;
}

static bool needs_exact_sums(const vri_crossprod *products, const vri_least_squares *factor)
{
    for (size_t j = 1; j < factor->p; j++) {
        const double squares = vri_crossprod_raw(products, j, j).hi;
        if (squares == 0)
            continue;

        const double inflation = squares * vri_least_squares_inverse(factor, j, j);
        if (!factor->kept[j] || !(inflation < MOST_PLAIN_INFLATION))
            return true;
    }
    return false;
}

vr_status vri_sum_and_factor(vr_context *ctx, vri_row_pass *pass, vri_column_rules rules,
                             vri_row_sums *sums, vri_least_squares *factor)
{
    *factor = (vri_least_squares){0};
    VRI_TRY(vri_sum_rows(ctx, pass, sums));
    if (has_overflowed(sums->products))
        return VR_OK;

    const visited_rows rows = visited_rows_of(pass);
    const vri_regression regression = {
        .sums = sums->products,
        .source = pass->exact ? &rows.source : NULL,
        .intercept = rules.intercept,
        .families = rules.families,
    };
    const vr_status status = vri_least_squares_solve(ctx, &ctx->scratch, &regression, factor);
    if (status == VR_ERROR_DATA) {
        *factor = (vri_least_squares){0};
        return VR_OK;
    }

    VRI_TRY(status);
    if (pass->exact || !needs_exact_sums(sums->products, factor))
        return VR_OK;

    pass->exact = true;
    return vri_sum_and_factor(ctx, pass, rules, sums, factor);
}

vr_status vri_require_factor(vr_context *ctx, const vri_row_sums *sums,
                             const vri_least_squares *factor, const char *const *names)
{
    if (!factor->p || vri_crossprod_find_extreme(sums->products))
        VRI_TRY(vri_crossprod_check(ctx, sums->products, names));

    if (!factor->p)
        return vri_fail(ctx, VR_ERROR_DATA,
                        "the predictors are too nearly collinear to solve for; centre them, or use "
                        "fewer powers");
    return VR_OK;
}

const double *vri_linear_predictor(const vr_context *ctx, bool exact, const vri_block *block,
                                   const vri_dd *coefficients, size_t count, double *room)
{
    if (exact)
        VRI_BEST(ctx, vri_combine)(block, coefficients, count, room, vri_strip_at(room, 1));
    else
        VRI_BEST(ctx, vri_combine_plainly)(block, coefficients, count, room);
    return room;
}

void vri_blank_columns(vri_block *block, const bool *flags, size_t count)
{
    for (size_t j = 1; j < count; j++)
        if (flags[j])
            block->columns[j] = (vri_strip){.hi = zeros};
}

void vri_orthonormalise(const vr_context *ctx, bool exact, const vri_least_squares *factor,
                        vri_block *block, double *room)
{
    /* Backwards, because column k of X W is made from columns 0 to k of X. */
    for (size_t k = factor->p; k-- > 0;) {
        if (!factor->kept[k]) {
            block->columns[k] = (vri_strip){.hi = zeros};
            continue;
        }

        double *strips = vri_strip_at(room, 2 * k);
        vri_linear_predictor(ctx, exact, block, factor->basis + vri_upper(0, k), k + 1, strips);
        block->columns[k] = (vri_strip){.hi = strips, .lo = exact ? vri_strip_at(strips, 1) : NULL};
    }
}
