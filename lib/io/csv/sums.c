/* Rows that are the sums of others, and so would be counted twice. */
#include "core/parallel.h"
#include "io/csv/csv.h"

enum { FEWEST_ADDENDS = 3, LABEL_COLUMNS = 4 /* the first few may name a total */ };

typedef struct tally {
    double sum, largest, addends;
} tally;

/* The search down one column of labels. */
typedef struct search {
    uint64_t from; /* the row of the file after the last label that hinted at totals */
    tally *since;  /* by column: of the earlier batches' rows from there on */
    bool has_ended;
} search;

typedef struct vri_csv_ledger {
    double *top;  /* the file's first row */
    tally *whole; /* of the earlier batches */
    search searches[LABEL_COLUMNS];
} ledger;

static void add_value(tally *t, double value)
{
    const double size = fabs(value);
    t->sum += size > 0 ? value : 0;
    t->addends += size > 0 ? 1 : 0;
    t->largest = size > t->largest ? size : t->largest;
}

static tally add_rows(tally t, const vri_column *column, size_t from, size_t to)
{
    const double *x = column->values;
    if (column->is_text)
        return t;
    for (; from < to && (t.addends < FEWEST_ADDENDS || !column->complete || (to - from) % 4);
         from++)
        add_value(&t, x[from]);
    for (; from < to; from += 4) { /* every row of a large file passes through here */
        const double a = fabs(x[from]) > fabs(x[from + 1]) ? fabs(x[from]) : fabs(x[from + 1]);
        const double b =
            fabs(x[from + 2]) > fabs(x[from + 3]) ? fabs(x[from + 2]) : fabs(x[from + 3]);
        const double size = a > b ? a : b;
        t.sum += (x[from] + x[from + 1]) + (x[from + 2] + x[from + 3]);
        t.largest = size > t.largest ? size : t.largest;
    }
    return t;
}

/* Of column j, from the search's row up to this batch's row `to`. */
static tally tally_since(const vri_csv *csv, const search *s, size_t j, size_t to)
{
    const uint64_t first = csv->data->rows_before;
    const vri_column *column = csv->data->columns[j];
    if (!csv->ledger || s->from >= first)
        return add_rows((tally){0}, column, (size_t)(s->from - first), to);
    return add_rows(s->from ? s->since[j] : csv->ledger->whole[j], column, 0, to);
}

/* But for rounding. */
static bool is_sum(double value, tally t, double fewest)
{
    return t.addends >= fewest && fabs(t.sum) > t.largest &&
           fabs(value - t.sum) <= 1e-6 * fabs(t.sum);
}

/* Every number in the last row is a sum, and there is a second sign of it. */
static bool ends_in_sums(const vri_csv *csv)
{
    const vr_dataset *data = csv->data;
    const size_t last = data->rows - 1;
    size_t sums = 0, gaps = 0;
    for (size_t j = 0; j < data->count; j++) {
        const vri_column *column = data->columns[j];
        if (isnan(column->values[last]))
            gaps += !column->is_passed_over;
        else if (is_sum(column->values[last], tally_since(csv, &(search){0}, j, last),
                        FEWEST_ADDENDS))
            sums++;
        else if (!column->is_text)
            return false;
    }
    return sums && sums + gaps >= 2;
}

/* Whether the row `to`, or else the top row, sums the search's rows. Half of its numbers are
 * enough, since a row of totals may also hold a year or a mean. */
static bool is_mostly_sums(const vri_csv *csv, const search *s, size_t to, bool is_top)
{
    const vr_dataset *data = csv->data;
    size_t sums = 0, numbers = 0;
    for (size_t j = 0; j < data->count; j++) {
        const double value = is_top && data->rows_before
                                 ? csv->ledger->top[j]
                                 : data->columns[j]->values[is_top ? 0 : to];
        if (data->columns[j]->is_text || isnan(value))
            continue;
        numbers++;
        sums += is_sum(value, tally_since(csv, s, j, to), 2);
    }
    return sums && 2 * sums >= numbers;
}

enum { TOP_ROW = -2 };

/* The first row whose label hints at totals, and that sums the rows since the last such label; or
 * TOP_ROW if that sums those up to the next; else VRI_NOT_FOUND. `hints` may be NULL. */
static size_t find_labelled_sum(const vri_csv *csv, search *s, const vri_column *labels,
                                const bool *hints)
{
    const vr_dataset *data = csv->data;
    for (size_t row = hints ? 0 : data->rows; !s->has_ended && row < data->rows + !csv->goes_on;
         row++) {
        const bool within = row < data->rows;
        if (within && (isnan(labels->values[row]) || !hints[(size_t)labels->values[row]]))
            continue;
        if (s->from == 1 && is_mostly_sums(csv, s, row, true))
            return (size_t)TOP_ROW;
        if (within && is_mostly_sums(csv, s, row, false))
            return row;
        /* A second label with no sum: it is a category, which may agree by chance. */
        s->has_ended = data->rows_before + row - s->from > 1 && s->from > 1;
        s->from = data->rows_before + row + 1;
    }
    return VRI_NOT_FOUND;
}

static vr_status search_labels(const vri_csv *csv, search *s, const vri_column *column, size_t *row)
{
    bool *hints = VRI_SCRATCH(csv->ctx, bool, column->texts.count), any = false;
    VRI_ALLOCATED(hints);
    for (size_t i = 0; i < column->texts.count; i++) {
        hints[i] = vri_csv_hints_at_totals(column->texts.items[i]);
        any |= hints[i];
    }
    *row = find_labelled_sum(csv, s, column, any ? hints : NULL);
    return VR_OK;
}

vr_status vri_csv_open_ledger(vri_csv *csv)
{
    ledger *l = csv->ledger = VRI_SCRATCH(csv->ctx, ledger, 1);
    VRI_ALLOCATED(l);
    l->top = VRI_SCRATCH(csv->ctx, double, csv->columns);
    l->whole = VRI_SCRATCH(csv->ctx, tally, (1 + LABEL_COLUMNS) * csv->columns);
    VRI_ALLOCATED(l->top && l->whole);
    for (size_t k = 0; k < LABEL_COLUMNS; k++)
        l->searches[k].since = l->whole + (1 + k) * csv->columns;
    csv->first_line = vri_csv_line_number(csv, vri_csv_skip_blank_lines(csv, csv->body));
    return VR_OK;
}

static void carry_forward(void *user, size_t j, size_t slot)
{
    const vri_csv *csv = user;
    const vr_dataset *data = csv->data;
    ledger *l = csv->ledger;
    (void)slot;
    for (search *s = l->searches; s < l->searches + LABEL_COLUMNS; s++)
        if (s->from && !s->has_ended)
            s->since[j] = tally_since(csv, s, j, data->rows);
    l->whole[j] = tally_since(csv, &(search){0}, j, data->rows);
    l->top[j] = data->rows_before ? l->top[j] : data->columns[j]->values[0];
}

static vr_status refuse_sum(vri_csv *csv, size_t row)
{
    size_t line = csv->first_line;
    if (row != (size_t)TOP_ROW || !csv->ledger)
        VRI_TRY(vri_csv_row_line(csv, row == (size_t)TOP_ROW ? 0 : row, &line));
    if (row + 1 == csv->data->rows && !csv->goes_on && !csv->options->totals_row)
        return vri_csv_ask_about_totals(csv, line);
    return vri_fail(csv->ctx, VR_ERROR_FILE,
                    "line %zu looks like a total of other rows; say totals_row=no to read every "
                    "row, and leave out any totals with filter=",
                    line);
}

vr_status vri_csv_check_sums(vri_csv *csv)
{
    const vr_dataset *data = csv->data;
    if (csv->options->totals_row == VR_NO || !data->rows ||
        (!csv->goes_on && data->rows_before + data->rows <= FEWEST_ADDENDS))
        return VR_OK;
    if (!csv->goes_on && !csv->options->totals_row && ends_in_sums(csv))
        return refuse_sum(csv, data->rows - 1);
    for (size_t j = 0, k = 0; j < data->count && k < LABEL_COLUMNS; j++) {
        search fresh = {0}, *s = csv->ledger ? &csv->ledger->searches[k] : &fresh;
        size_t row;
        if (data->columns[j]->is_passed_over)
            continue;
        k++;
        VRI_TRY(search_labels(csv, s, data->columns[j], &row));
        if (row != VRI_NOT_FOUND)
            return refuse_sum(csv, row);
    }
    const vri_job job = {"looking for totals", data->count, vri_slots(csv->ctx, data->count, 0),
                         csv, carry_forward};
    return csv->goes_on ? vri_run_job(csv->ctx, &job) : VR_OK;
}
