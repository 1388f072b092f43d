/* Every call in calls.txt, on hard data, gives a result or a refusal that names its cause. The
 * calls run in a child process, which says what is wrong by printing; so a crash, a hang, an exit
 * and a word from the library all fail the test too. */

#include <signal.h>

#include "calls.h"

enum { PATIENCE = 200 }; /* seconds for one dataset, even under an emulator */

/* What the p-values must be, unless the call is refused. */
typedef enum expectation { ANY_P_VALUES, NO_P_VALUES, THE_USUAL_P_VALUES } expectation;

typedef struct trial {
    const call *call;
    const vr_report *usual; /* on ordinary data */
    expectation expected;
    bool has_gaps;
} trial;

#define complain(t, format, ...) printf("%s: " format "\n", (t)->call->line, __VA_ARGS__)

/* It has a note below the tables that ordinary data do not bring. */
static bool is_explained(const trial *t, const vr_report *report)
{
    for (size_t i = 0; i < report->note_count; i++)
        if (!report->notes[i].is_lead && !has_note(t->usual, report->notes[i].code))
            return true;
    return false;
}

/* NaN if there is no such cell. */
static double usual_cell(const trial *t, const vr_table *table, size_t row, size_t column)
{
    const vr_table *usual = vr_report_table(t->usual, table->name);
    const char *name = vr_table_column_name(usual, column);
    if (!name || strcmp(name, table->columns[column].name) != 0)
        return NAN;
    if (row < usual->row_count && !strcmp(usual->labels[row], table->labels[row]))
        return vr_table_number(usual, row, column);
    double value;
    return vr_report_number(ctx, t->usual, table->name, table->labels[row], name, &value) ? NAN
                                                                                          : value;
}

/* A list of rows is blank where the data are, and where a moving window runs off the end. */
static bool may_be_blank(const trial *t, const vr_table *table, size_t column)
{
    if (strcmp(table->name, "cases") != 0 && strcmp(table->name, "data") != 0)
        return false;
    const vr_table *usual = vr_report_table(t->usual, table->name);
    return t->has_gaps || isnan(vr_table_number(usual, 0, column)) ||
           isnan(vr_table_number(usual, usual->row_count - 1, column));
}

/* Elsewhere, infinity is a sign of overflow. */
static bool may_be_infinite(const vr_table *table, size_t column)
{
    return strstr("statistic conf_low conf_high", table->columns[column].name) ||
           !strcmp(table->name, "ratios");
}

static bool is_sound_p_value(const trial *t, double p, double usual)
{
    return p >= 0 && p <= 1 && t->expected != NO_P_VALUES &&
           !(t->expected == THE_USUAL_P_VALUES && fabs(p - usual) > 1e-4 * usual);
}

static void check_column(const trial *t, const vr_table *table, size_t column, bool explained)
{
    for (size_t row = 0; row < table->row_count; row++) {
        const double value = vr_table_number(table, row, column);
        const double usual = usual_cell(t, table, row, column);
        const bool sound = !isfinite(value) ? explained || !isfinite(usual) ||
                                                  (isnan(value) ? may_be_blank(t, table, column)
                                                                : may_be_infinite(table, column))
                                            : table->columns[column].kind != VRI_PROBABILITY ||
                                                  is_sound_p_value(t, value, usual);
        if (!sound) {
            complain(t, "%s[%s, %s] is %g, and usually %g", table->name, table->labels[row],
                     table->columns[column].name, value, usual);
            return;
        }
    }
}

static void check_report(const trial *t, const vr_report *report)
{
    for (size_t i = 0; i < report->table_count; i++)
        for (size_t j = 0; j < report->tables[i]->column_count; j++)
            if (report->tables[i]->columns[j].kind != VRI_WORDS)
                check_column(t, report->tables[i], j, is_explained(t, report));
    const char *const unwanted[] = {"<a>", "nan\"", " nan", "Mnan", "-nan", "inf\"", "Minf"};
    const char *page = rendered(report, VR_FORMAT_HTML);
    for (size_t i = 0; i < VRI_COUNT_OF(unwanted); i++)
        if (strstr(page, unwanted[i]))
            complain(t, "its page has %s", unwanted[i]);
    rendered(report, VR_FORMAT_TEXT);
    rendered(report, VR_FORMAT_JSON);
}

static void try_call(const trial *t, const vr_dataset *data)
{
    const vri_mark mark = vri_scratch_mark(ctx);
    vr_report *report;
    ctx->error[0] = '\0';
    const vr_status status = run_call(ctx, t->call, data, &report);
    const bool refused = status == VR_ERROR_DATA || status == VR_ERROR_CONVERGENCE ||
                         status == VR_ERROR_ARGUMENT; /* an option that these data cannot meet */
    if (status == VR_OK)
        check_report(t, report);
    else if (!refused || !*ctx->error)
        complain(t, "status %d: %s", status, ctx->error);
    vr_report_free(report);
    vri_scratch_release(ctx, mark);
}

static bool mentions(const call *c, const char *const *words)
{
    while (*words && !strstr(c->line, *words))
        words++;
    return *words;
}

static expectation expectation_of(const call *c, expectation expected)
{
    /* Options in the data's units, and models whose coefficients do not just scale with them. */
    static const char *const with_units[] = {
        "--mu", "--sigma", "--parameters", "curves", "x^q", "exponential", NULL};
    static const char *const with_measurements[] = {" x", " y", NULL};
    const bool applies =
        expected == NO_P_VALUES ? mentions(c, with_measurements) : !mentions(c, with_units);
    return applies && reads_data(c) ? expected : ANY_P_VALUES;
}

typedef struct batch {
    const call *calls;
    const vr_report **usual;
    const vr_dataset *data;
    expectation expected;
    bool has_gaps;
} batch;

static void try_batch(const void *user)
{
    const batch *b = user;
    for (size_t i = 0; b->calls[i].line; i++)
        try_call(&(trial){&b->calls[i], b->usual[i], expectation_of(&b->calls[i], b->expected),
                          b->has_gaps},
                 b->data);
}

static void free_report(void *report)
{
    vr_report_free(report);
}

static batch all_calls(expectation expected)
{
    batch b = {full_calls(), .data = held_data(ordinary), .expected = expected};
    for (size_t i = 0; b.calls[i].line; i++) {
        vr_report *report;
        assert_ok(VRI_GROW(ctx, &ctx->scratch, b.usual, i + 1));
        assert_ok(run_call(ctx, &b.calls[i], b.data, &report));
        assert_ok(vri_defer(ctx, free_report, report));
        b.usual[i] = report;
    }
    return b;
}

static long inputs_tried;

static bool passes(const batch *b, const char *name)
{
    const char *trouble = trouble_in_child(try_batch, b, PATIENCE);
    if (*trouble)
        fprintf(stderr, "With %s:\n%s", name, trouble);
    for (const call *c = b->calls; c->line; c++)
        inputs_tried += reads_data(c);
    return !*trouble;
}

static void try_hardships(expectation expected, const hardship *hardships)
{
    batch b = all_calls(expected);
    bool passed = true;
    for (const hardship *h = hardships; h->name; h++) {
        b.data = held_data(*h);
        b.has_gaps = isnan(h->scale) || isnan(h->first);
        passed = passes(&b, h->name) && passed;
    }
    require(passed);
}

#define assert_copes(expected, ...) try_hardships(expected, (const hardship[]){__VA_ARGS__, {0}})

TEST(nothing_to_test)
{
    assert_copes(NO_P_VALUES, {"no rows", 0, 1}, {"all missing", 24, NAN});
}

TEST(too_few_rows)
{
    assert_copes(ANY_P_VALUES, {"one row", 1, 1}, {"two rows", 2, 1}, {"three rows", 3, 1},
                 {"four rows", 4, 1}, {"six rows", 6, 1});
}

TEST(constants_duplicates_and_gaps)
{
    assert_copes(ANY_P_VALUES, {"zeros", 24, 0}, {"a constant", 24, 0, 0.1},
                 {"two rows repeated", 24, 1, .period = 2},
                 {"three rows repeated", 24, 1, .period = 3}, {"a gap", 24, 1, .first = NAN});
}

TEST(extreme_values)
{
    assert_copes(ANY_P_VALUES, {"Inf", 24, 1, .first = INFINITY},
                 {"-Inf", 24, 1, .first = -INFINITY}, {"an outlier", 24, 1, .first = 1e300},
                 {"huge negatives", 24, -1e150}, {"a large offset", 24, 1, 1e12});
}

TEST(extreme_units_change_no_test)
{
    assert_copes(THE_USUAL_P_VALUES, {"1e300", 24, 1e300}, {"1e-300", 24, 1e-300},
                 {"1e160", 24, 1e160}, {"1e-160", 24, 1e-160}, {"1e80", 24, 1e80},
                 {"1e-80", 24, 1e-80});
}

/* Each formula with z in a list gains eight variables, on six rows. */
TEST(more_variables_than_rows)
{
    batch b = all_calls(ANY_P_VALUES);
    vr_dataset *data = held_data((hardship){.rows = 6, .scale = 1});
    const char *more = "";
    for (int j = 1; j <= 8; j++) {
        assert_ok(vr_dataset_compute(ctx, data, printed("v%d", j), printed("sin(%d * u)", 7 * j)));
        more = printed("%s + v%d", more, j);
    }
    call *wide = full_calls();
    for (call *c = wide; c->line; c++) {
        const char *z = c->formula ? strstr(c->formula, " + z") : NULL;
        if (z)
            c->formula = printed("%.*s%s%s", (int)(z - c->formula), c->formula, more, z);
    }
    b.calls = wide;
    b.data = data;
    require(passes(&b, "more variables than rows"));
}

static void misbehave(const void *how)
{
    if (!strcmp(how, "crashed"))
        raise(SIGKILL); /* it leaves no core file */
    if (!strcmp(how, "exited"))
        exit(0);
    while (!strcmp(how, "hung"))
        pause();
    puts(how);
}

static void check_altered_report(const void *value)
{
    const vr_dataset *data = held_data(ordinary);
    const trial t = {&(call){"t-test"}, run("t-test", data, "x ~ g"), THE_USUAL_P_VALUES};
    const vr_report *report = run("t-test", data, "x ~ g");
    const vr_table *table = vr_report_table(report, "test");
    for (size_t j = 0; j < table->column_count; j++)
        if (table->columns[j].kind == VRI_PROBABILITY)
            table->cells[j].number = *(const double *)value;
    check_report(&t, report);
}

TEST(the_checks_can_fail)
{
    const char *const faults[] = {"crashed", "exited", "printed"};
    for (size_t i = 0; i < VRI_COUNT_OF(faults); i++) {
        const char *trouble = trouble_in_child(misbehave, faults[i], PATIENCE);
        assert_contains(trouble, faults[i]);
    }
    require(strstr(trouble_in_child(misbehave, "hung", 0.01), "hung"));
    const double wrong[] = {NAN, INFINITY, 1.5, 0.001};
    for (size_t i = 0; i < VRI_COUNT_OF(wrong); i++)
        require(strstr(trouble_in_child(check_altered_report, &wrong[i], PATIENCE), "p_value] is"));
}

TEST(the_count)
{
    print_message("%ld hard inputs tried\n", inputs_tried);
    require(inputs_tried > 2000);
}

RUN_TESTS(CASE(the_checks_can_fail), CASE(nothing_to_test), CASE(too_few_rows),
          CASE(constants_duplicates_and_gaps), CASE(extreme_values),
          CASE(extreme_units_change_no_test), CASE(more_variables_than_rows), CASE(the_count))
