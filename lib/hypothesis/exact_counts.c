#include "hypothesis/exact_counts.h"

#include <math.h>
#include <string.h>

#include "kernel/sort.h"
#include "probability/special.h"

/* Outcomes whose probabilities agree to this share are equally likely. */
static const double equally_likely = 1e-7;

/* A unimodal distribution with P(k + 1) / P(k) = odds (a - k) (b - k) / ((k + 1) (c + k + 1)): the
 * hypergeometric; or, without the factors of b and c, the binomial. */
typedef struct count_law {
    double a, b, c, odds;
    bool is_binomial;
    double mode;
} count_law;

static double next_ratio(const count_law *law, double k)
{
    const double ratio = (law->a - k) / (k + 1);
    return law->is_binomial ? ratio * law->odds : ratio * (law->b - k) / (law->c + k + 1);
}

/* The mode's weight is large, so that tails down to the least double keep their digits. */
static const double mode_weight = 0x1p600, least_weight = 0x1p-600;

typedef struct outcome {
    double k, weight;
} outcome;

/* Past the end of the support, the weight is 0. */
static outcome step_from(const count_law *law, outcome o, int direction)
{
    return direction > 0 ? (outcome){o.k + 1, o.weight * next_ratio(law, o.k)}
                         : (outcome){o.k - 1, o.weight / next_ratio(law, o.k - 1)};
}

static double count_test(const count_law *law, double observed, int32_t alternative)
{
    const outcome mode = {law->mode, mode_weight};
    outcome seen = mode;
    while (seen.k != observed && seen.weight > least_weight)
        seen = step_from(law, seen, observed > mode.k ? 1 : -1);
    double extreme = 0, rest = 0;
    for (int direction = -1; direction <= 1; direction += 2)
        for (outcome o = direction < 0 ? mode : step_from(law, mode, 1); o.weight > least_weight;
             o = step_from(law, o, direction)) {
            const bool is_extreme = alternative == VR_LESS ? o.k <= observed
                                    : alternative == VR_GREATER
                                        ? o.k >= observed
                                        : o.weight <= seen.weight * (1 + equally_likely);
            *(is_extreme ? &extreme : &rest) += o.weight;
        }
    return extreme / (extreme + rest);
}

double vri_binomial_test(double successes, double trials, double p, int32_t alternative)
{
    const count_law law = {.a = trials,
                           .odds = p / (1 - p),
                           .is_binomial = true,
                           .mode = fmin(floor((trials + 1) * p), trials)};
    return count_test(&law, successes, alternative);
}

double vri_fisher_fourfold(const vri_counts *table, int32_t alternative)
{
    const double a = table->row_totals[0], b = table->column_totals[0], c = table->n - a - b;
    const double mode = floor((a + 1) * (b + 1) / (table->n + 2));
    const count_law law = {.a = a, .b = b, .c = c, .mode = fmin(fmax(mode, -c), fmin(a, b))};
    return count_test(&law, table->counts[0], alternative);
}

/* Freeman and Halton (1951), "Note on an exact treatment of contingency, goodness of fit and other
 * problems of significance", by meeting in the middle. A table's probability is a constant times
 * exp(score), where the score is minus the sum of its cells' log factorials. For each way to share
 * the row totals between the left and right columns, the two halves are listed apart, and their
 * sorted scores are paired in one pass. */

enum { MOST_CELLS = 200, MOST_COUNT = 100000, MOST_LISTED = 4000000 };

typedef struct fisher_search {
    vr_context *ctx;
    size_t rows, columns;
    size_t *row_totals, *column_totals;
    double *log_factorial;
    double constant, threshold; /* the log of the constant, and the observed score */
    double steps_left, p;
    bool rehearsing; /* only the steps are being counted */
    double *scores[2];
    size_t listed[2], half;
} fisher_search;

/* Visits every table that has these totals. */
typedef struct table_walk {
    fisher_search *search;
    size_t *room; /* what each row has left */
    const size_t *column_totals;
    size_t columns;
    /* `last` is the table's last column. */
    vr_status (*visit)(fisher_search *search, const size_t *last, double score);
} table_walk;

/* The column still needs `need` from this row and those below. VR_ERROR_LIMIT when out of steps. */
static vr_status fill(const table_walk *w, size_t column, size_t row, size_t need, double score)
{
    fisher_search *s = w->search;
    if (--s->steps_left < 0)
        return VR_ERROR_LIMIT;
    if (row == s->rows)
        return fill(w, column + 1, 0, w->column_totals[column + 1], score);
    if (column + 1 == w->columns) {
        for (size_t i = 0; i < s->rows; i++)
            score -= s->log_factorial[w->room[i]];
        return w->visit(s, w->room, score);
    }
    size_t below = 0;
    for (size_t i = row + 1; i < s->rows; i++)
        below += w->room[i];
    const size_t room = w->room[row];
    for (size_t cell = need > below ? need - below : 0; cell <= vri_min_size(need, room); cell++) {
        w->room[row] = room - cell;
        VRI_TRY(fill(w, column, row + 1, need - cell, score - s->log_factorial[cell]));
    }
    w->room[row] = room;
    return VR_OK;
}

static vr_status list_half(fisher_search *s, const size_t *last, double score)
{
    (void)last;
    const size_t place = s->listed[s->half]++;
    if (s->rehearsing)
        return place < MOST_LISTED ? VR_OK : VR_ERROR_LIMIT;
    VRI_TRY(VRI_GROW(s->ctx, &s->ctx->scratch, s->scores[s->half], place + 1));
    s->scores[s->half][place] = score;
    return VR_OK;
}

static vr_status pair_halves(fisher_search *s)
{
    const vri_mark mark = vri_scratch_mark(s->ctx);
    double *left, *right;
    VRI_TRY(vri_sorted(s->ctx, s->scores[0], s->listed[0], &left));
    VRI_TRY(vri_sorted(s->ctx, s->scores[1], s->listed[1], &right));
    double sum = 0; /* of the first j right halves' probabilities, relative to the last of them */
    for (size_t i = s->listed[0], j = 0; i-- > 0;) {
        for (; j < s->listed[1] && left[i] + right[j] <= s->threshold; j++)
            sum = 1 + (j ? sum * exp(right[j - 1] - right[j]) : 0);
        if (j)
            s->p += sum * exp(s->constant + left[i] + right[j - 1]);
    }
    vri_scratch_release(s->ctx, mark);
    return VR_OK;
}

static vr_status visit_split(fisher_search *s, const size_t *right_totals, double score)
{
    (void)score;
    const size_t middle = s->columns / 2;
    size_t room[MOST_CELLS];
    for (s->half = 0; s->half < 2; s->half++) {
        for (size_t i = 0; i < s->rows; i++)
            room[i] = s->half ? right_totals[i] : s->row_totals[i] - right_totals[i];
        const table_walk half = {s, room, s->column_totals + (s->half ? middle : 0),
                                 s->half ? s->columns - middle : middle, list_half};
        s->listed[s->half] = 0;
        VRI_TRY(fill(&half, 0, 0, half.column_totals[0], 0));
    }
    return s->rehearsing ? VR_OK : pair_halves(s);
}

static vr_status search_tables(fisher_search *s, double steps, bool rehearsing)
{
    size_t room[MOST_CELLS], totals[2] = {0, 0};
    memcpy(room, s->row_totals, s->rows * sizeof *room);
    for (size_t j = 0; j < s->columns; j++)
        totals[j >= s->columns / 2] += s->column_totals[j];
    s->steps_left = steps;
    s->rehearsing = rehearsing;
    return fill(&(table_walk){s, room, totals, 2, visit_split}, 0, 0, totals[0], 0);
}

static void take_totals(fisher_search *s, const double *totals, size_t count, size_t *out)
{
    for (size_t i = 0; i < count; i++) {
        out[i] = (size_t)totals[i];
        s->constant += s->log_factorial[out[i]];
    }
}

vr_status vri_fisher_test(vr_context *ctx, const vri_counts *table, double steps, double *p)
{
    const size_t cells = table->rows * table->columns;
    *p = NAN;
    if (cells > MOST_CELLS || table->n > MOST_COUNT)
        return VR_OK;
    const size_t n = (size_t)table->n;
    const bool wide = table->rows <= table->columns; /* the longer side is the one to halve */
    size_t row_totals[MOST_CELLS], column_totals[MOST_CELLS];
    fisher_search s = {.ctx = ctx,
                       .rows = wide ? table->rows : table->columns,
                       .columns = wide ? table->columns : table->rows,
                       .row_totals = row_totals,
                       .column_totals = column_totals,
                       .log_factorial = VRI_SCRATCH(ctx, double, n + 1),
                       .threshold = equally_likely};
    VRI_ALLOCATED(s.log_factorial);
    for (size_t k = 0; k <= n; k++)
        s.log_factorial[k] = vri_log_gamma((double)k + 1);
    s.constant = -s.log_factorial[n];
    take_totals(&s, table->row_totals, table->rows, wide ? row_totals : column_totals);
    take_totals(&s, table->column_totals, table->columns, wide ? column_totals : row_totals);
    for (size_t i = 0; i < cells; i++)
        s.threshold -= s.log_factorial[(size_t)table->counts[i]];

    if (search_tables(&s, steps, true) == VR_ERROR_LIMIT)
        return VR_OK;
    VRI_TRY(search_tables(&s, steps, false));
    *p = fmin(s.p, 1);
    return VR_OK;
}
