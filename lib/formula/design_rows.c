/* Computes a design's columns, a block of rows at a time. A block's room holds a strip for each
 * variable, and then two for each column that is a product: its high and low parts. */
#include "formula/design.h"
#include "formula/level_matching.h"
#include "formula/rounding.h"

enum { STRIPS_OF_A_PRODUCT = 2 };

/* Whether the column is a numeric variable itself, and so needs no product. */
static bool is_plain(const vri_design *design, const vri_design_column *column)
{
    if (column->part_count != 1)
        return false;

    const vri_part *part = &column->parts[0];
    return !design->variables[part->variable].is_factor && part->index == 1;
}

/* A variable's own memory, if a block can point straight into it; else NULL. */
static const double *direct_values(const vri_design_rows *rows, size_t v)
{
    const vri_operand *column = vri_program_column(&rows->frame->formula.variables[v].program);
    const bool uses_every_row = !rows->frame->rows;
    const bool is_centred = rows->design->variables[v].centre != 0;
    return column && uses_every_row && !is_centred ? column->values : NULL;
}

/* Fills a numeric variable's strip. The evaluation's stack runs on into the strips after it, so the
 * variables must be taken in order. */
static void evaluate_variable(const vri_design_rows *rows, size_t v, size_t first,
                              const vri_block *block)
{
    const vri_frame *frame = rows->frame;
    double *strip = vri_strip_at(block->room, v);
    const double *values = vri_evaluate(&frame->formula.variables[v].program, NULL, frame->rows,
                                        first, block->rows, strip);

    const double centre = rows->design->variables[v].centre;
    if (values == strip && centre == 0)
        return;

    for (size_t i = 0; i < block->rows; i++)
        strip[i] = values[i] - centre;
}

static vri_strip variable_strip(const vri_design_rows *rows, size_t v, size_t first,
                                const vri_block *block)
{
    const double *direct = direct_values(rows, v);
    return (vri_strip){.hi = direct ? direct + first : vri_strip_at(block->room, v)};
}

/* Multiplies by 1 in the rows at the part's level and by 0 elsewhere; but by -1 at the first level,
 * for a contrast that sums to zero. */
static void multiply_by_level(const vri_design_rows *rows, const vri_part *part, size_t first,
                              size_t count, double *product)
{
    const int32_t *codes = rows->codes[part->variable] + first;
    const int32_t level = part->index;
    const int sums_to_zero = part->is_contrast && (rows->design->flags & VRI_SUM_TO_ZERO);

    /* Without a branch, so that the loop can be vectorised. */
    for (size_t i = 0; i < count; i++)
        product[i] *= (codes[i] == level) - (sums_to_zero & (codes[i] == 0));
}

/* Computes a column in two strips of room. The factors come first, since their product is exact. */
static vri_strip product_strip(const vri_design_rows *rows, const vri_design_column *column,
                               size_t first, const vri_block *block, double *room)
{
    double *hi = room;
    double *lo = vri_strip_at(room, 1);
    const size_t count = block->rows;

    for (size_t i = 0; i < count; i++)
        hi[i] = 1;

    for (size_t k = 0; k < column->part_count; k++)
        if (rows->codes[column->parts[k].variable])
            multiply_by_level(rows, &column->parts[k], first, count, hi);

    vri_strip product = {.hi = hi};
    for (size_t k = 0; k < column->part_count; k++) {
        const vri_part *part = &column->parts[k];
        if (rows->codes[part->variable])
            continue;

        const vri_strip x = variable_strip(rows, part->variable, first, block);
        for (int32_t power = 0; power < part->index; power++)
            product = VRI_BEST(rows->ctx, vri_multiply_strips)(product, x, count, hi, lo);
    }
    return product;
}

static void read_block(const vri_source *self, size_t first, vri_block *block)
{
    const vri_design_rows *rows = (const vri_design_rows *)self;
    const vri_design *design = rows->design;
    block->weights = rows->weights ? rows->weights + first : NULL;

    const bool has_responses = self->columns > design->p;
    const size_t first_variable = has_responses ? 0 : design->response_count;
    for (size_t v = first_variable; v < design->variable_count; v++)
        if (!rows->codes[v] && !direct_values(rows, v))
            evaluate_variable(rows, v, first, block);

    double *spare = vri_strip_at(block->room, rows->first_product);
    for (size_t j = 1; j < self->columns; j++) {
        const vri_design_column *column = &design->columns[j];
        if (is_plain(design, column)) {
            block->columns[j] = variable_strip(rows, column->parts[0].variable, first, block);
        } else {
            block->columns[j] = product_strip(rows, column, first, block, spare);
            spare = vri_strip_at(spare, STRIPS_OF_A_PRODUCT);
        }
    }
}

/* Finds each row's level of factor v, numbered as the design numbers them. */
static vr_status code_rows(vr_context *ctx, const vri_design_rows *rows, size_t v)
{
    const vri_frame *frame = rows->frame;
    const vri_coding *coding = &rows->design->variables[v];

    vri_factor factor;
    VRI_TRY(vri_frame_factor(ctx, frame, &frame->formula.variables[v], &factor));

    int32_t *places = VRI_SCRATCH(ctx, int32_t, factor.levels.count);
    VRI_ALLOCATED(places);
    VRI_TRY(vri_match_to_known_levels(ctx, coding->name, &coding->levels, &factor.levels, places));

    for (size_t i = 0; i < frame->n; i++)
        if (factor.codes[i] >= 0)
            factor.codes[i] = places[factor.codes[i]];
    rows->codes[v] = factor.codes;
    return VR_OK;
}

/* Lays out a block's room: the variables with their stacks, and then the products. */
static void count_strips(vri_design_rows *rows)
{
    const vri_design *design = rows->design;
    for (size_t v = 0; v < design->variable_count; v++) {
        const size_t stack_end = v + rows->frame->formula.variables[v].program.depth;
        rows->first_product = vri_max_size(rows->first_product, stack_end);
    }

    rows->source.strips = rows->first_product;
    for (size_t j = 1; j < rows->source.columns; j++)
        if (!is_plain(design, &design->columns[j]))
            rows->source.strips += STRIPS_OF_A_PRODUCT;
}

vr_status vri_design_rows_open(vr_context *ctx, const vri_design *design, const vri_frame *frame,
                               vri_design_rows *out)
{
    const size_t columns = frame->formula.response_count ? design->column_count : design->p;
    *out = (vri_design_rows){
        .source = {.rows = frame->n, .columns = columns, .read = read_block},
        .ctx = ctx,
        .design = design,
        .frame = frame,
        .codes = VRI_SCRATCH(ctx, int32_t *, design->variable_count),
    };
    VRI_ALLOCATED(out->codes);

    for (size_t v = 0; v < design->variable_count; v++)
        if (design->variables[v].is_factor)
            VRI_TRY(code_rows(ctx, out, v));

    count_strips(out);
    VRI_TRY(vri_design_find_rounding(ctx, out));
    return vri_frame_total_weights(ctx, frame, &out->weights);
}
