/* Freeman and Halton (1951), "Note on an exact treatment of contingency, goodness of fit and other
 * problems of significance", by meeting in the middle.
 *
 * A table's probability is a constant times exp(score), where the score is minus the sum of its
 * cells' log factorials. For each way to share the row totals between the left and right columns,
 * the two halves' sorted scores are paired in one pass. A half's scores do not depend on the order
 * of its row totals, so each list is made once, as in Mehta and Patel's (1983) network. */
#include "core/string_set.h"
#include "hypothesis/exact_counts.h"
#include "kernel/sort/sort.h"
#include "probability/special.h"

enum { MOST_CELLS = 200, MOST_ROWS = 14, MOST_COUNT = 100000, MOST_KEPT = 3000000 };

typedef struct entry {
    double score, ways;
    double cumulative; /* ways exp(score), summed up to here, over exp(score) here */
} entry;

typedef struct listing {
    const entry *entries; /* ascending */
    size_t count;
} listing;

typedef struct search {
    vr_context *ctx;
    size_t rows, columns; /* rows is the smaller */
    size_t row_totals[MOST_ROWS], column_totals[MOST_CELLS];
    double *log_factorial;
    double constant, threshold; /* the log of the constant, and the observed score */
    double steps, most_steps, steps_reported;
    double p;
    vri_string_set keys; /* of the listings */
    listing *listings;
    size_t kept;
} search;

/* The ways to take `need` from the rows' totals: the cells of one column. */
typedef struct column {
    const size_t *totals;
    size_t cells[MOST_ROWS];
} column;

/* Puts `need` in the first rows that have room. */
static void fill_first(column *c, size_t need, size_t rows)
{
    for (size_t i = 0; i < rows; i++) {
        c->cells[i] = vri_min_size(need, c->totals[i]);
        need -= c->cells[i];
    }
}

static bool next_column(column *c, size_t rows)
{
    size_t held = c->cells[0];
    for (size_t i = 1; i < rows; held += c->cells[i++])
        if (held > 0 && c->cells[i] < c->totals[i]) {
            c->cells[i]++;
            fill_first(c, held - 1, i);
            return true;
        }
    return false;
}

static void leave_rest(const column *c, size_t rows, size_t *rest)
{
    for (size_t i = 0; i < rows; i++)
        rest[i] = c->totals[i] - c->cells[i];
}

static double score_of(const search *s, const size_t *cells)
{
    double score = 0;
    for (size_t i = 0; i < s->rows; i++)
        score -= s->log_factorial[cells[i]];
    return score;
}

static vr_status spend(search *s, size_t steps)
{
    s->steps += (double)steps;
    if (s->steps > s->most_steps || s->kept > MOST_KEPT)
        return VR_ERROR_LIMIT;
    if (s->steps < s->steps_reported + 1e6)
        return VR_OK;
    s->steps_reported = s->steps;
    return vri_progress(s->ctx, "Fisher's exact test", s->steps / s->most_steps);
}

/* Sorts the scores, and merges those that differ only by rounding. */
static vr_status condense(search *s, const double *scores, const double *ways, size_t count,
                          listing *out)
{
    size_t *order, kept = 0;
    VRI_TRY(vri_order(s->ctx, scores, count, &order));
    entry *entries = VRI_SCRATCH(s->ctx, entry, count);
    VRI_ALLOCATED(entries);
    for (size_t k = 0; k < count; k++) {
        const double score = scores[order[k]];
        entry *last = &entries[kept - (kept > 0)];
        if (!kept || score - last->score > 1e-11) {
            entries[kept] =
                (entry){score, 0, kept ? last->cumulative * exp(last->score - score) : 0};
            last = &entries[kept++];
        }
        last->ways += ways[order[k]];
        last->cumulative += ways[order[k]];
    }
    *out = (listing){VRI_COPY(s->ctx, &s->ctx->scratch, entries, kept), kept};
    VRI_ALLOCATED(out->entries);
    vri_free(&s->ctx->scratch, entries);
    vri_free(&s->ctx->scratch, order);
    s->kept += kept + 8; /* a listing's own room is that of a few entries */
    return VR_OK;
}

static vr_status scores_of(search *s, size_t first, size_t end, const size_t *totals, entry *room,
                           listing *out);

static vr_status make_listing(search *s, size_t first, size_t end, const size_t *totals,
                              listing *out)
{
    vri_pool *pool = &s->ctx->scratch;
    double *scores = NULL, *ways = NULL;
    size_t count = 0, rest[MOST_ROWS] = {0};
    column c = {.totals = totals};
    fill_first(&c, s->column_totals[first], s->rows);
    do {
        entry room;
        listing later;
        leave_rest(&c, s->rows, rest);
        VRI_TRY(scores_of(s, first + 1, end, rest, &room, &later));
        VRI_TRY(count + later.count > MOST_KEPT / 2 ? VR_ERROR_LIMIT : spend(s, 4 * later.count));
        VRI_TRY(VRI_GROW(s->ctx, pool, scores, count + later.count));
        VRI_TRY(VRI_GROW(s->ctx, pool, ways, count + later.count));
        const double score = score_of(s, c.cells);
        for (size_t k = 0; k < later.count; k++, count++) {
            scores[count] = score + later.entries[k].score;
            ways[count] = later.entries[k].ways;
        }
    } while (next_column(&c, s->rows));
    VRI_TRY(condense(s, scores, ways, count, out));
    vri_free(pool, scores);
    vri_free(pool, ways);
    return VR_OK;
}

/* The scores of all ways to fill the columns from `first` to before `end` with these row totals.
 * One column has one way, which goes in `room`. */
static vr_status scores_of(search *s, size_t first, size_t end, const size_t *totals, entry *room,
                           listing *out)
{
    if (first + 1 == end) {
        *room = (entry){score_of(s, totals), 1, 1};
        *out = (listing){room, 1};
        return VR_OK;
    }
    size_t key[MOST_ROWS + 1] = {first}, *sorted = key + 1, place;
    for (size_t i = 0; i < s->rows; i++) {
        size_t j = i;
        for (; j > 0 && sorted[j - 1] > totals[i]; j--)
            sorted[j] = sorted[j - 1];
        sorted[j] = totals[i];
    }
    char text[3 * (MOST_ROWS + 1)]; /* three digits in base 64 hold MOST_COUNT */
    const size_t length = 3 * (s->rows + 1);
    for (size_t i = 0; i < length; i++)
        text[i] = (char)('0' + (key[i / 3] >> (6 * (i % 3)) & 63));
    const size_t known = s->keys.count;
    VRI_TRY(spend(s, s->rows));
    VRI_TRY(
        vri_string_set_add(s->ctx, &s->ctx->scratch, &s->keys, (vri_span){text, length}, &place));
    if (place < known) {
        *out = s->listings[place];
        return VR_OK;
    }
    VRI_TRY(VRI_GROW(s->ctx, &s->ctx->scratch, s->listings, place + 1));
    VRI_TRY(make_listing(s, first, end, sorted, out));
    s->listings[place] = *out;
    return VR_OK;
}

static double extreme_mass(const search *s, listing left, listing right)
{
    double mass = 0;
    for (size_t i = left.count, j = 0; i-- > 0;) {
        const entry *a = &left.entries[i];
        while (j < right.count && a->score + right.entries[j].score <= s->threshold)
            j++;
        if (j)
            mass += a->ways * right.entries[j - 1].cumulative *
                    exp(s->constant + a->score + right.entries[j - 1].score);
    }
    return mass;
}

/* VR_ERROR_LIMIT, with no message, when out of steps. */
static vr_status sum_splits(search *s)
{
    const size_t middle = s->columns / 2;
    size_t left_total = 0, rest[MOST_ROWS] = {0};
    for (size_t j = 0; j < middle; j++)
        left_total += s->column_totals[j];
    column split = {.totals = s->row_totals};
    fill_first(&split, left_total, s->rows);
    do {
        entry rooms[2];
        listing left, right;
        leave_rest(&split, s->rows, rest);
        VRI_TRY(scores_of(s, 0, middle, split.cells, &rooms[0], &left));
        VRI_TRY(scores_of(s, middle, s->columns, rest, &rooms[1], &right));
        VRI_TRY(spend(s, left.count + right.count / 8));
        s->p += extreme_mass(s, left, right);
    } while (next_column(&split, s->rows));
    return VR_OK;
}

static void take_totals(search *s, const double *totals, size_t count, size_t *out)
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
    const vri_mark mark = vri_scratch_mark(ctx);
    const size_t n = (size_t)table->n;
    const bool wide = table->rows <= table->columns;
    search s = {.ctx = ctx,
                .rows = wide ? table->rows : table->columns,
                .columns = wide ? table->columns : table->rows,
                .log_factorial = VRI_SCRATCH(ctx, double, n + 1),
                .threshold = VRI_EQUALLY_LIKELY,
                .most_steps = steps};
    VRI_ALLOCATED(s.log_factorial);
    for (size_t k = 0; k <= n; k++)
        s.log_factorial[k] = vri_log_gamma((double)k + 1);
    s.constant = -s.log_factorial[n];
    take_totals(&s, table->row_totals, table->rows, wide ? s.row_totals : s.column_totals);
    take_totals(&s, table->column_totals, table->columns, wide ? s.column_totals : s.row_totals);
    for (size_t i = 0; i < cells; i++)
        s.threshold -= s.log_factorial[(size_t)table->counts[i]];

    const vr_status status = sum_splits(&s);
    vri_scratch_release(ctx, mark);
    if (status == VR_OK)
        *p = fmin(s.p, 1);
    return status == VR_ERROR_LIMIT ? VR_OK : status;
}
