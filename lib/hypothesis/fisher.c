/* Fisher's exact test of any table: Freeman and Halton (1951), "Note on an exact treatment of
 * contingency, goodness of fit and other problems of significance", by meeting in the middle.
 *
 * A table's probability is a constant times exp(score), where the score is minus the sum of its
 * cells' log factorials. For each way to share the row totals between the left and right columns,
 * the two halves' sorted scores are paired in one pass. A half's scores do not depend on the order
 * of its row totals, so each list is made once, as in Mehta and Patel's (1983) network.
 *
 * Within this file, VR_ERROR_LIMIT has no message, and means that the search gave up. */
#include "core/string_set.h"
#include "hypothesis/exact_counts.h"
#include "kernel/sort/sort.h"
#include "probability/special.h"

enum {
    MOST_CELLS = 200,
    MOST_ROWS = 14, /* the shorter side of a table of that many cells */
    MOST_COUNT = 100000,
    MOST_ENTRIES = 3000000, /* in all the lists, which bounds the memory */
    ENTRIES_OF_OVERHEAD = 8 /* what a list takes besides its entries */
};

static const double steps_between_progress = 1e6;
static const double score_rounding = 1e-11;

typedef struct score_entry {
    double score;
    double ways;       /* to fill the columns with this score */
    double cumulative; /* ways exp(score), summed up to here, over exp(score) here */
} score_entry;

typedef struct score_list {
    const score_entry *entries; /* ascending */
    size_t count;
} score_list;

typedef struct table_search {
    vr_context *ctx;

    /* The table, turned if need be so that it has no more rows than columns. */
    size_t rows;
    size_t columns;
    size_t row_totals[MOST_ROWS];
    size_t column_totals[MOST_CELLS];

    double *log_factorial;
    double log_constant;
    double most_score; /* of a table that is no more likely than the one observed */

    double steps;
    double most_steps;
    double steps_reported;

    /* The lists made so far, numbered as their keys are. */
    vri_string_set keys;
    score_list *lists;
    size_t entry_count;
} table_search;

/* Allocations */

/* One way to take a given count from the rows: the cells of a column, or of half of the table. */
typedef struct allocation {
    const size_t *row_totals;
    size_t cells[MOST_ROWS];
} allocation;

/* Puts the count in the earliest of the first `rows` rows that have room. */
static void fill_from_top(allocation *taken, size_t count, size_t rows)
{
    for (size_t i = 0; i < rows; i++) {
        taken->cells[i] = vri_min_size(count, taken->row_totals[i]);
        count -= taken->cells[i];
    }
}

/* Moves one unit down to the first row that can take it, and starts the rows above afresh, as an
 * odometer does. False after the last allocation. */
static bool next_allocation(allocation *taken, size_t rows)
{
    size_t above = taken->cells[0];
    for (size_t i = 1; i < rows; i++) {
        if (above > 0 && taken->cells[i] < taken->row_totals[i]) {
            taken->cells[i]++;
            fill_from_top(taken, above - 1, i);
            return true;
        }
        above += taken->cells[i];
    }
    return false;
}

static void find_remainder(const allocation *taken, size_t rows, size_t *remainder)
{
    for (size_t i = 0; i < rows; i++)
        remainder[i] = taken->row_totals[i] - taken->cells[i];
}

/* Lists of scores */

static double column_score(const table_search *search, const size_t *cells)
{
    double score = 0;
    for (size_t i = 0; i < search->rows; i++)
        score -= search->log_factorial[cells[i]];
    return score;
}

/* Callers weigh their work, so that a step takes about the same time everywhere. */
static vr_status spend_steps(table_search *search, size_t steps)
{
    search->steps += (double)steps;
    if (search->steps > search->most_steps || search->entry_count > MOST_ENTRIES)
        return VR_ERROR_LIMIT;
    if (search->steps < search->steps_reported + steps_between_progress)
        return VR_OK;

    search->steps_reported = search->steps;
    return vri_progress(search->ctx, "Fisher's exact test", search->steps / search->most_steps);
}

/* Sorts the scores into a list, and merges those that differ only by rounding. */
static vr_status sort_and_merge(table_search *search, const double *scores, const double *ways,
                                size_t count, score_list *out)
{
    vr_context *ctx = search->ctx;
    size_t *order;
    VRI_TRY(vri_order(ctx, scores, count, &order));
    score_entry *entries = VRI_SCRATCH(ctx, score_entry, count);
    VRI_ALLOCATED(entries);

    size_t distinct = 0;
    score_entry *last = NULL;
    for (size_t k = 0; k < count; k++) {
        const double score = scores[order[k]];
        if (!last || score - last->score > score_rounding) {
            const double carried = last ? last->cumulative * exp(last->score - score) : 0;
            last = &entries[distinct++];
            *last = (score_entry){.score = score, .cumulative = carried};
        }

        last->ways += ways[order[k]];
        last->cumulative += ways[order[k]];
    }

    out->entries = VRI_COPY(ctx, &ctx->scratch, entries, distinct);
    out->count = distinct;
    VRI_ALLOCATED(out->entries);
    search->entry_count += distinct + ENTRIES_OF_OVERHEAD;

    vri_free(&ctx->scratch, entries);
    vri_free(&ctx->scratch, order);
    return VR_OK;
}

static vr_status find_scores(table_search *search, size_t first, size_t end,
                             const size_t *row_totals, score_entry *single, score_list *out);

/* Joins each way to fill column `first` with the list of the columns after it. */
static vr_status make_list(table_search *search, size_t first, size_t end, const size_t *row_totals,
                           score_list *out)
{
    vr_context *ctx = search->ctx;
    double *scores = NULL;
    double *ways = NULL;
    size_t count = 0;

    size_t remainder[MOST_ROWS] = {0};
    allocation column = {.row_totals = row_totals};
    fill_from_top(&column, search->column_totals[first], search->rows);
    do {
        score_entry single;
        score_list later;
        find_remainder(&column, search->rows, remainder);
        VRI_TRY(find_scores(search, first + 1, end, remainder, &single, &later));

        if (count + later.count > MOST_ENTRIES / 2)
            return VR_ERROR_LIMIT;
        VRI_TRY(spend_steps(search, 4 * later.count));
        VRI_TRY(VRI_GROW(ctx, &ctx->scratch, scores, count + later.count));
        VRI_TRY(VRI_GROW(ctx, &ctx->scratch, ways, count + later.count));

        const double score = column_score(search, column.cells);
        for (size_t k = 0; k < later.count; k++) {
            scores[count + k] = score + later.entries[k].score;
            ways[count + k] = later.entries[k].ways;
        }
        count += later.count;
    } while (next_allocation(&column, search->rows));

    VRI_TRY(sort_and_merge(search, scores, ways, count, out));
    vri_free(&ctx->scratch, scores);
    vri_free(&ctx->scratch, ways);
    return VR_OK;
}

static void insertion_sort(const size_t *values, size_t count, size_t *sorted)
{
    for (size_t i = 0; i < count; i++) {
        size_t place = i;
        for (; place > 0 && sorted[place - 1] > values[i]; place--)
            sorted[place] = sorted[place - 1];
        sorted[place] = values[i];
    }
}

/* A key spells its numbers in base 64, where three digits hold MOST_COUNT. */
enum { KEY_DIGITS = 3, KEY_BASE = 64 };

static void spell_number(size_t number, char *digits)
{
    for (size_t i = 0; i < KEY_DIGITS; i++) {
        digits[i] = (char)('0' + number % KEY_BASE);
        number /= KEY_BASE;
    }
}

/* The scores of all ways to fill the columns from `first` to before `end` with these row totals.
 * One column has one way, which is put in `single`. */
static vr_status find_scores(table_search *search, size_t first, size_t end,
                             const size_t *row_totals, score_entry *single, score_list *out)
{
    if (first + 1 == end) {
        const double score = column_score(search, row_totals);
        *single = (score_entry){.score = score, .ways = 1, .cumulative = 1};
        *out = (score_list){.entries = single, .count = 1};
        return VR_OK;
    }

    VRI_TRY(spend_steps(search, search->rows));
    size_t sorted[MOST_ROWS] = {0};
    insertion_sort(row_totals, search->rows, sorted);

    /* The first column says which half this is, and so gives `end` too. */
    char digits[KEY_DIGITS * (MOST_ROWS + 1)];
    spell_number(first, digits);
    for (size_t i = 0; i < search->rows; i++)
        spell_number(sorted[i], digits + KEY_DIGITS * (i + 1));
    const vri_span key = {.start = digits, .length = KEY_DIGITS * (search->rows + 1)};

    vr_context *ctx = search->ctx;
    const size_t known = search->keys.count;
    size_t place;
    VRI_TRY(vri_string_set_add(ctx, &ctx->scratch, &search->keys, key, &place));
    if (place < known) {
        *out = search->lists[place];
        return VR_OK;
    }

    VRI_TRY(VRI_GROW(ctx, &ctx->scratch, search->lists, place + 1));
    VRI_TRY(make_list(search, first, end, sorted, out));
    search->lists[place] = *out;
    return VR_OK;
}

/* The test */

/* The chance of the tables made of these halves that are no more likely than the one observed. As
 * the left score falls, more of the right list qualifies. */
static double extreme_mass(const table_search *search, score_list left, score_list right)
{
    double mass = 0;
    size_t qualifying = 0;

    for (size_t i = left.count; i-- > 0;) {
        const score_entry *half = &left.entries[i];
        while (qualifying < right.count &&
               half->score + right.entries[qualifying].score <= search->most_score)
            qualifying++;
        if (qualifying == 0)
            continue;

        const score_entry *other = &right.entries[qualifying - 1];
        const double probability = exp(search->log_constant + half->score + other->score);
        mass += half->ways * other->cumulative * probability;
    }
    return mass;
}

/* Sums that chance over every way to share the row totals between the halves. */
static vr_status sum_over_splits(table_search *search, double *p)
{
    const size_t middle = search->columns / 2;
    size_t left_count = 0;
    for (size_t j = 0; j < middle; j++)
        left_count += search->column_totals[j];

    size_t right_totals[MOST_ROWS] = {0};
    allocation split = {.row_totals = search->row_totals};
    fill_from_top(&split, left_count, search->rows);

    *p = 0;
    do {
        score_entry left_single;
        score_entry right_single;
        score_list left;
        score_list right;
        find_remainder(&split, search->rows, right_totals);
        VRI_TRY(find_scores(search, 0, middle, split.cells, &left_single, &left));
        VRI_TRY(find_scores(search, middle, search->columns, right_totals, &right_single, &right));

        VRI_TRY(spend_steps(search, left.count + right.count / 8));
        *p += extreme_mass(search, left, right);
    } while (next_allocation(&split, search->rows));
    return VR_OK;
}

/* Copies one margin, and adds its part to the constant. */
static void take_totals(table_search *search, const double *totals, size_t count, size_t *out)
{
    for (size_t i = 0; i < count; i++) {
        out[i] = (size_t)totals[i];
        search->log_constant += search->log_factorial[out[i]];
    }
}

static vr_status start_search(vr_context *ctx, const vri_counts *table, double most_steps,
                              table_search *search)
{
    const size_t n = (size_t)table->n;
    const bool is_turned = table->rows > table->columns;
    *search = (table_search){
        .ctx = ctx,
        .rows = is_turned ? table->columns : table->rows,
        .columns = is_turned ? table->rows : table->columns,
        .log_factorial = VRI_SCRATCH(ctx, double, n + 1),
        .most_steps = most_steps,
    };
    VRI_ALLOCATED(search->log_factorial);

    for (size_t k = 0; k <= n; k++)
        search->log_factorial[k] = vri_log_gamma((double)k + 1);

    /* The constant is the product of the totals' factorials, over n!. */
    search->log_constant = -search->log_factorial[n];
    take_totals(search, table->row_totals, table->rows,
                is_turned ? search->column_totals : search->row_totals);
    take_totals(search, table->column_totals, table->columns,
                is_turned ? search->row_totals : search->column_totals);

    search->most_score = VRI_EQUALLY_LIKELY;
    for (size_t cell = 0; cell < table->rows * table->columns; cell++)
        search->most_score -= search->log_factorial[(size_t)table->counts[cell]];
    return VR_OK;
}

vr_status vri_fisher_test(vr_context *ctx, const vri_counts *table, double steps, double *p)
{
    *p = NAN;
    if (table->rows * table->columns > MOST_CELLS || table->n > MOST_COUNT)
        return VR_OK;

    const vri_mark mark = vri_scratch_mark(ctx);
    table_search search;
    VRI_TRY(start_search(ctx, table, steps, &search));

    double sum;
    const vr_status status = sum_over_splits(&search, &sum);
    vri_scratch_release(ctx, mark);

    if (status == VR_OK)
        *p = fmin(sum, 1);
    return status == VR_ERROR_LIMIT ? VR_OK : status;
}
