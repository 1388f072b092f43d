/* Rows of totals, which would count the other rows twice. A row is taken for one only if its labels
 * say so or are empty, and its numbers agree. It is never left out unasked: the read stops. A last
 * row with only one of those two signs is data, and gets a note. */
#include <string.h>

#include "core/parallel.h"
#include "io/csv/table.h"

enum {
    SUMMARY_ROWS = 8,             /* at the bottom, where there may be a total, a mean and so on */
    LABEL_COLUMNS = 4,            /* a label above those rows is looked for in the first few */
    FEWEST_LABELLED_ADDENDS = 2,  /* that a sum must have, to count as a sign */
    FEWEST_UNLABELLED_ADDENDS = 3 /* the same, where no label backs it */
};

/* How far a total may be from the sum, relatively. Published parts are often rounded. */
static const double rough_tolerance = 1e-2;
static const double exact_tolerance = 1e-6;

/* Labels. */

static const char *const words_for_total[] = {
    "total",          "totals",   "subtotal", "sum",    "gesamt",   "insgesamt", "summe",
    "gesamtergebnis", "totale",   "totaal",   "totalt", "totales",  "summa",     "suma",
    "somme",          "yhteensä", "razem",    "celkem", "összesen", "toplam",    "итого",
    "всего",          "合计",     "合計",     "总计",   "總計",     "합계",      NULL};
static const char *const words_for_all[] = {"all", "overall", NULL};
static const char *const words_for_mean[] = {"average", "mean", NULL};

static bool is_one_of(vri_span word, const char *const *words)
{
    for (; *words; words++)
        if (strlen(*words) == word.length && vri_equal_ignoring_case(word, vri_span_of(*words)))
            return true;
    return false;
}

static vri_span first_word(const char *text)
{
    return (vri_span){text, strcspn(text, " :(")};
}

/* Whether the text is one word, but for a remark such as "(EUR)" or a colon after it. */
static bool is_single_word(const char *text)
{
    const char *rest = text + first_word(text).length;
    rest += strspn(rest, " ");
    return !*rest || *rest == ':' || *rest == '(';
}

/* Such as "Total", "Total sales", "North Total" or "All". */
static bool says_total(const char *text)
{
    enum { SHORTEST = 3, LONGEST = 14 }; /* the bytes of those words, to pass over identifiers */

    const vri_span first = first_word(text);
    if (first.length >= SHORTEST && first.length <= LONGEST &&
        !vri_is_digit(first.start[first.length - 1])) {
        if (is_one_of(first, words_for_total))
            return true;
        if (is_single_word(text) && is_one_of(first, words_for_all))
            return true;
    }

    const char *last_space = strrchr(text, ' ');
    return last_space && is_one_of(first_word(last_space + 1), words_for_total);
}

static bool says_mean(const char *text)
{
    return is_single_word(text) && is_one_of(first_word(text), words_for_mean);
}

/* Sums. */

typedef struct column_sum {
    double sum;
    double largest; /* in size */
    double count;   /* of values */
    double nonzero; /* values, counted no further than is needed to trust the sum */
} column_sum;

/* The search down one column for labels of totals, which divide the rows into sections. */
typedef struct label_search {
    uint64_t section_start; /* the row of the file after the last such label */
    column_sum *section;    /* by column: its rows in earlier batches; NULL if there are none */
    bool has_ended;
} label_search;

/* What earlier batches hand on. */
typedef struct vri_csv_running_totals {
    size_t first_line;
    double *first_row;    /* by column */
    column_sum *all_rows; /* by column */
    label_search searches[LABEL_COLUMNS];
} running_totals;

static double larger_size(double a, double b)
{
    return fabs(a) > fabs(b) ? fabs(a) : fabs(b);
}

static void add_value(column_sum *total, double value)
{
    if (isnan(value))
        return;

    total->sum += value;
    total->largest = larger_size(total->largest, value);
    total->count++;
    total->nonzero += value != 0;
}

static column_sum add_rows(column_sum total, const vri_column *column, size_t row, size_t end)
{
    const double *x = column->values;
    if (column->is_text)
        return total;

    while (row < end && total.nonzero < FEWEST_UNLABELLED_ADDENDS)
        add_value(&total, x[row++]);

    /* Every number of a streamed file passes through here, so four are added at a time. */
    for (; column->complete && row + 4 <= end; row += 4) {
        const double largest =
            larger_size(larger_size(x[row], x[row + 1]), larger_size(x[row + 2], x[row + 3]));
        total.sum += (x[row] + x[row + 1]) + (x[row + 2] + x[row + 3]);
        total.largest = larger_size(total.largest, largest);
        total.count += 4;
    }

    while (row < end)
        add_value(&total, x[row++]);
    return total;
}

/* Of column j, from the top of the file to before this batch's row `end`. */
static column_sum sum_from_top(const vri_csv *csv, size_t j, size_t end)
{
    const running_totals *running = csv->running_totals;
    const column_sum earlier = running ? running->all_rows[j] : (column_sum){0};
    return add_rows(earlier, csv->data->columns[j], 0, end);
}

/* The same from the start of a search's section. */
static column_sum sum_of_section(const vri_csv *csv, const label_search *search, size_t j,
                                 size_t end)
{
    const vri_column *column = csv->data->columns[j];
    const uint64_t rows_before = csv->data->rows_before;

    if (!search->section_start)
        return sum_from_top(csv, j, end);
    if (search->section && search->section_start < rows_before)
        return add_rows(search->section[j], column, 0, end);
    return add_rows((column_sum){0}, column, (size_t)(search->section_start - rows_before), end);
}

/* A sum that is no larger than one of its parts would too often agree by chance. */
static bool is_exact_sum(double value, column_sum total, double fewest_addends)
{
    return total.nonzero >= fewest_addends && fabs(total.sum) > total.largest &&
           fabs(value - total.sum) <= exact_tolerance * fabs(total.sum);
}

static bool is_rough_sum(double value, column_sum total)
{
    return total.nonzero && total.count >= FEWEST_LABELLED_ADDENDS &&
           fabs(value - total.sum) <= rough_tolerance * fabs(total.sum);
}

/* Whether the value is the mean, rounded to the decimals that it shows. */
static bool is_rounded_mean(double value, column_sum total)
{
    enum { MOST_DECIMALS = 6 };

    double last_place = 1;
    for (int i = 0; i < MOST_DECIMALS; i++) {
        const double places = value / last_place;
        if (fabs(places - round(places)) <= exact_tolerance)
            break;
        last_place /= 10;
    }
    return total.count >= FEWEST_LABELLED_ADDENDS &&
           fabs(value - total.sum / total.count) <= last_place / 2;
}

static bool is_number(const vri_column *column, double value)
{
    return !column->is_text && !isnan(value);
}

static vr_status refuse_total_on_line(const vri_csv *csv, size_t line)
{
    return vri_fail(csv->ctx, VR_ERROR_FILE,
                    "line %zu looks like a total of other rows; say totals_row=no to read every "
                    "row, and leave out any totals with filter=, or with skip_end= at the bottom",
                    line);
}

/* The last rows, each of which may summarise all those above it. */

typedef struct row_labels {
    size_t filled;
    bool has_empty;
    bool says_total;
    bool says_mean;
    bool is_category; /* the label that says so is in other rows too */
} row_labels;

static bool is_in_other_row(const vri_csv *csv, const vri_column *column, size_t row)
{
    for (size_t other = 0; other < csv->data->rows; other++)
        if (other != row && column->values[other] == column->values[row])
            return true;
    return false;
}

/* A row's labels are in the text columns. An empty cell in the first column counts as one too. */
static row_labels read_labels(const vri_csv *csv, size_t row)
{
    const vr_dataset *data = csv->data;
    row_labels labels = {0};
    bool is_first_column = true;

    for (size_t j = 0; j < data->count; j++) {
        const vri_column *column = data->columns[j];
        if (column->is_passed_over)
            continue;

        const double value = column->values[row];
        labels.has_empty |= isnan(value) && (column->is_text || is_first_column);
        is_first_column = false;
        if (!column->is_text || isnan(value))
            continue;

        /* Above the last row, a name such as "Total Wine" is likelier than a total. */
        const char *text = column->texts.items[(size_t)value];
        const bool is_total = says_total(text) && (row + 1 == data->rows || is_single_word(text));
        const bool has_own_label = (labels.says_total || labels.says_mean) && !labels.is_category;
        labels.filled++;

        if (!has_own_label && (is_total || says_mean(text))) {
            labels.says_total = is_total;
            labels.says_mean = !is_total;
            labels.is_category = is_in_other_row(csv, column, row);
        }
    }
    return labels;
}

/* How many numbers a row has, and how many of them summarise the rows above. */
typedef struct agreement {
    size_t numbers;
    size_t exact_sums;
    size_t rough_sums;
    size_t means;
} agreement;

static agreement compare_with_rows_above(const vri_csv *csv, size_t row, bool is_labelled)
{
    agreement found = {0};

    for (size_t j = 0; j < csv->data->count; j++) {
        const vri_column *column = csv->data->columns[j];
        const double value = column->values[row];
        if (!is_number(column, value))
            continue;

        const column_sum total = sum_from_top(csv, j, row);
        found.numbers++;
        found.exact_sums += is_exact_sum(value, total, FEWEST_UNLABELLED_ADDENDS);
        found.rough_sums += is_rough_sum(value, total);
        found.means += is_rounded_mean(value, total);

        /* With no label, all must agree; so an ordinary file costs the sum of one column. */
        if (!is_labelled && found.exact_sums < found.numbers)
            break;
    }
    return found;
}

static size_t line_of_row(const vri_csv *csv, size_t row)
{
    const char *start = vri_csv_skip_blank_lines(&csv->text, vri_csv_row_start(csv, row));
    return vri_csv_line_number(&csv->text, start);
}

/* Whether totals_row=yes would leave the row out. */
static bool is_for_totals_row(const vri_csv *csv, size_t row)
{
    return row + 1 == csv->data->rows && csv->options->totals_row != VR_YES;
}

static vr_status refuse_summary_row(const vri_csv *csv, size_t row)
{
    if (!is_for_totals_row(csv, row))
        return refuse_total_on_line(csv, line_of_row(csv, row));

    return vri_fail(csv->ctx, VR_ERROR_FILE,
                    "line %zu looks like a row of totals; say totals_row=yes to leave it out, or "
                    "totals_row=no if it is data",
                    line_of_row(csv, row));
}

static vr_status note_summary_row(const vri_csv *csv, size_t row, const char *sign)
{
    const char *remedy = is_for_totals_row(csv, row) ? "totals_row=yes" : "skip_end=";
    return vri_read_note(csv->ctx, csv->data,
                         "Line %zu was read as data, though %s; say %s to leave it out.",
                         line_of_row(csv, row), sign, remedy);
}

static vr_status check_summary_row(const vri_csv *csv, size_t row)
{
    const row_labels labels = read_labels(csv, row);
    const bool is_labelled = (labels.says_total || labels.says_mean) && !labels.is_category;
    const bool is_last = row + 1 == csv->data->rows;
    if (!is_labelled && !is_last)
        return VR_OK;

    const agreement found = compare_with_rows_above(csv, row, is_labelled);
    if (!found.numbers)
        return VR_OK;

    /* A row of totals may also hold a year or a rate, so under that label one sum is enough. */
    const bool all_are_sums = found.exact_sums == found.numbers;
    const bool all_are_means = found.means == found.numbers;
    const bool labels_are_empty = labels.has_empty && !labels.filled;
    if (is_labelled && ((labels.says_total && found.rough_sums) || all_are_means))
        return refuse_summary_row(csv, row);
    if (all_are_sums && (labels_are_empty || labels.says_total))
        return refuse_summary_row(csv, row);

    if (is_labelled && labels.says_total)
        return note_summary_row(csv, row, "it is labelled like a total");
    if (all_are_sums && found.numbers > 1)
        return note_summary_row(csv, row, "its numbers are the sums of the rows above");
    return VR_OK;
}

static vr_status check_summary_rows(const vri_csv *csv)
{
    const size_t rows = csv->data->rows;

    for (size_t row = rows - vri_min_size(rows, SUMMARY_ROWS); row < rows; row++) {
        const bool has_rows_above = row || csv->data->rows_before;
        if (has_rows_above)
            VRI_TRY(check_summary_row(csv, row));
    }
    return VR_OK;
}

/* Totals above or among the rows. */

static double value_in_first_row(const vri_csv *csv, size_t j)
{
    if (csv->data->rows_before)
        return csv->running_totals->first_row[j];
    return csv->data->columns[j]->values[0];
}

/* Whether a row sums the search's section, which ends before this batch's row `end`. That row is
 * `end` itself, or the first of the file. Half of its numbers are enough. */
static bool sums_section(const vri_csv *csv, const label_search *search, size_t end,
                         bool is_first_row)
{
    const vr_dataset *data = csv->data;
    size_t numbers = 0;
    size_t sums = 0;

    for (size_t j = 0; j < data->count; j++) {
        const vri_column *column = data->columns[j];
        const double value = is_first_row ? value_in_first_row(csv, j) : column->values[end];
        if (!is_number(column, value))
            continue;

        numbers++;
        sums += is_exact_sum(value, sum_of_section(csv, search, j, end), FEWEST_LABELLED_ADDENDS);
    }
    return sums && 2 * sums >= numbers;
}

/* A total in the first row sums the section below it, which ends before this batch's row `end`. */
static vr_status check_first_row(vri_csv *csv, const label_search *search, size_t end)
{
    if (search->section_start != 1 || !sums_section(csv, search, end, true))
        return VR_OK;

    size_t line;
    if (csv->running_totals)
        line = csv->running_totals->first_line;
    else
        VRI_TRY(vri_csv_row_line(csv, 0, &line));
    return refuse_total_on_line(csv, line);
}

/* Any other sums the section above it. */
static vr_status check_labelled_row(vri_csv *csv, label_search *search, size_t row)
{
    VRI_TRY(check_first_row(csv, search, row));

    if (sums_section(csv, search, row, false)) {
        size_t line;
        VRI_TRY(vri_csv_row_line(csv, row, &line));
        return refuse_total_on_line(csv, line);
    }

    /* A second label with no sum is a category, which could in the end agree by chance. */
    const uint64_t file_row = csv->data->rows_before + row;
    search->has_ended = search->section_start > 1 && file_row - search->section_start > 1;
    search->section_start = file_row + 1;
    return VR_OK;
}

/* Whether a row's label is like "All regions". So are many names, such as "All Saints", and this is
 * asked only of the file's first row and its last. */
static bool says_all(const vri_column *labels, size_t row)
{
    if (!labels->is_text || isnan(labels->values[row]))
        return false;

    const char *text = labels->texts.items[(size_t)labels->values[row]];
    return is_one_of(first_word(text), words_for_all) && !says_total(text);
}

static vr_status search_column(vri_csv *csv, label_search *search, const vri_column *labels)
{
    const size_t rows = csv->data->rows;
    if (search->has_ended)
        return VR_OK;

    bool *is_total = VRI_SCRATCH(csv->ctx, bool, labels->texts.count);
    VRI_ALLOCATED(is_total);

    bool has_total = false;
    for (size_t i = 0; i < labels->texts.count; i++) {
        is_total[i] = says_total(labels->texts.items[i]);
        has_total |= is_total[i];
    }

    if (!csv->data->rows_before && says_all(labels, 0))
        VRI_TRY(check_labelled_row(csv, search, 0));

    for (size_t row = 0; has_total && !search->has_ended && row < rows; row++)
        if (!isnan(labels->values[row]) && is_total[(size_t)labels->values[row]])
            VRI_TRY(check_labelled_row(csv, search, row));

    if (csv->goes_on)
        return VR_OK;

    VRI_TRY(check_first_row(csv, search, rows));
    if (!search->has_ended && says_all(labels, rows - 1))
        return check_labelled_row(csv, search, rows - 1);
    return VR_OK;
}

/* Batches. */

vr_status vri_csv_start_running_totals(vri_csv *csv)
{
    vr_context *ctx = csv->ctx;
    running_totals *running = VRI_SCRATCH(ctx, running_totals, 1);
    VRI_ALLOCATED(running);

    const char *first_row = vri_csv_skip_blank_lines(&csv->text, csv->body);
    running->first_line = vri_csv_line_number(&csv->text, first_row);
    running->first_row = VRI_SCRATCH(ctx, double, csv->column_count);
    running->all_rows = VRI_SCRATCH(ctx, column_sum, csv->column_count);
    VRI_ALLOCATED(running->first_row && running->all_rows);

    for (size_t k = 0; k < LABEL_COLUMNS; k++) {
        running->searches[k].section = VRI_SCRATCH(ctx, column_sum, csv->column_count);
        VRI_ALLOCATED(running->searches[k].section);
    }

    csv->running_totals = running;
    return VR_OK;
}

static void carry_column_forward(void *user, size_t j, size_t slot)
{
    const vri_csv *csv = user;
    const vr_dataset *data = csv->data;
    running_totals *running = csv->running_totals;
    (void)slot;

    for (size_t k = 0; k < LABEL_COLUMNS; k++) {
        label_search *search = &running->searches[k];
        if (search->section_start && !search->has_ended)
            search->section[j] = sum_of_section(csv, search, j, data->rows);
    }

    running->all_rows[j] = sum_from_top(csv, j, data->rows);
    if (!data->rows_before)
        running->first_row[j] = data->columns[j]->values[0];
}

static vr_status carry_forward(vri_csv *csv)
{
    const vri_job job = {
        .stage = "looking for totals",
        .tasks = csv->column_count,
        .slots = vri_slots(csv->ctx, csv->column_count, 0),
        .user = csv,
        .work = carry_column_forward,
    };
    return vri_run_job(csv->ctx, &job);
}

vr_status vri_csv_check_totals(vri_csv *csv)
{
    const vr_dataset *data = csv->data;
    if (csv->options->totals_row == VR_NO || !data->rows)
        return VR_OK;

    if (!csv->goes_on)
        VRI_TRY(check_summary_rows(csv));

    size_t searched = 0;
    for (size_t j = 0; j < data->count && searched < LABEL_COLUMNS; j++) {
        if (data->columns[j]->is_passed_over)
            continue;

        label_search only_search = {0};
        running_totals *running = csv->running_totals;
        label_search *search = running ? &running->searches[searched] : &only_search;
        VRI_TRY(search_column(csv, search, data->columns[j]));
        searched++;
    }
    return csv->goes_on ? carry_forward(csv) : VR_OK;
}
