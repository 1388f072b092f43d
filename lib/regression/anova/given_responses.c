/* Lets a design's predictors be fitted to responses that are not in its frame, such as the means of
 * cells or the contrasts within subjects. */
#include "regression/anova/given_responses.h"

static void read_block(const vri_source *self, size_t first, vri_block *block)
{
    const vri_given_responses *given = (const vri_given_responses *)self;
    given->predictors->read(given->predictors, first, block);

    vri_strip *responses = block->columns + given->predictors->columns;
    for (size_t b = 0; b < given->hi.columns; b++)
        responses[b] = (vri_strip){
            .hi = &VRI_AT(given->hi, first, b),
            .lo = given->lo.values ? &VRI_AT(given->lo, first, b) : NULL,
        };
}

vri_given_responses vri_with_responses(const vri_source *predictors, vri_matrix hi, vri_matrix lo)
{
    const vri_source source = {
        .rows = predictors->rows,
        .columns = predictors->columns + hi.columns,
        .strips = predictors->strips,
        .read = read_block,
    };
    return (vri_given_responses){.source = source, .predictors = predictors, .hi = hi, .lo = lo};
}
