/* A file read in batches must give what the whole file gives, which other tests hold to R. */
#include <fcntl.h>

#include "files.h"
#include "procedure/procedure.h"

enum { SEEDS = 25, ROWS = 600, WINDOW = 2000, WHOLE = 1 << 30 };

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL, NULL})

typedef enum route { STREAMED, READ_WHOLE } route;

/* The cell of the column v, in each row. */
typedef const char *(*cell_maker)(int row);

typedef struct layout {
    cell_maker v;
    const char *above;
    const char *below;
    const char *line_end;
    char separator;
    int rows;
} layout;

/* y and x are complete; z has gaps; g and k gain levels late, and then a new first one. */
static const char *table(layout l)
{
    static const char *const groups[] = {"m", "p", "z", "b"};
    const int rows = l.rows ? l.rows : ROWS;
    const size_t room = 200 + 100 * (size_t)rows;
    const char *end = l.line_end ? l.line_end : "\n";
    char *text = VRI_SCRATCH(ctx, char, room);
    vri_random random = vri_random_seeded(1);

    size_t at = vri_format(text, room, "%sg|y|x|z|k|w|f|v%s", l.above ? l.above : "", end);
    const vri_mark mark = vri_scratch_mark(ctx);
    for (int i = 0; i < rows; i++) {
        const int x = (int)vri_random_below(&random, 900);
        const int z = (int)vri_random_below(&random, 50);
        const uint64_t levels = 1 + 4 * (uint64_t)i / (uint64_t)rows;
        const char *g = groups[vri_random_below(&random, levels)];
        const int k = 5 - (int)vri_random_below(&random, levels);
        const int y = x / 3 + z + *g + (int)vri_random_below(&random, 99);

        const bool z_is_missing = i > rows / 2 && i % 7 == 0;
        const char *z_cell = z_is_missing ? "" : printed("%d", z);
        const char *v_cell = l.v ? l.v(i) : printed("%d", i * i % 101);
        at += vri_format(text + at, room - at, "%s|%d|%d|%s|%d|%d|%d|%s%s", g, y, 1000000 + x,
                         z_cell, k, i % 5, i % 3, v_cell, end);
        vri_scratch_release(ctx, mark);
    }
    vri_format(text + at, room - at, "%s", l.below ? l.below : "");

    for (char *c = text; (c = strchr(c, '|'));)
        *c = (char)(l.separator ? l.separator : ',');
    return text;
}

static const char *saved_bytes(vri_span bytes)
{
    const char *path = temporary("rows.csv");
    FILE *out = fopen(path, "w");
    require(out && fwrite(bytes.start, 1, bytes.length, out) == bytes.length && !fclose(out));
    return path;
}

static const char *saved(const char *text)
{
    return saved_bytes(vri_span_of(text));
}

static void pipe_in(const char *text)
{
    int ends[2];
    require(!pipe(ends) && !fcntl(ends[1], F_SETFL, O_NONBLOCK));
    require(write(ends[1], text, strlen(text)) == (ssize_t)strlen(text) && !close(ends[1]));
    require(ends[0] == STDIN_FILENO || (dup2(ends[0], STDIN_FILENO) >= 0 && !close(ends[0])));
}

typedef struct outcome {
    vr_status status;
    const char *text; /* the report, or the refusal */
    vr_report *report;
    route route;
} outcome;

static int note_route(void *user, const char *stage, double fraction)
{
    require(fraction >= 0 && fraction <= 1);
    if (strstr(stage, "batches") || !strcmp(stage, "counting rows"))
        *(route *)user = strstr(stage, "batches") ? STREAMED : READ_WHOLE;
    return 0;
}

static void free_report(void *report)
{
    vr_report_free(report);
}

/* `words` are the procedure, the formula and the options. A batch has about `window` bytes. */
static vr_status run_in_batches(vr_context *context, const char *path, const char *const *words,
                                size_t window, vr_report **report)
{
    *report = NULL;
    const vri_call call = {
        .procedure = words[0],
        .path = path,
        .window = window,
        .formula = words[1],
        .options = words + 2,
        .report = report,
    };
    return vri_call_by_name(context, &call);
}

static outcome analyse(const char *path, const char *const *words, size_t window)
{
    outcome o = {0};
    ctx->progress = note_route;
    ctx->user = &o.route;
    o.status = run_in_batches(ctx, path, words, window, &o.report);
    ctx->progress = NULL;

    assert_ok(vri_defer(ctx, free_report, o.report));
    o.text = o.report ? rendered(o.report, VR_FORMAT_TEXT) : printed("%s", vr_context_error(ctx));
    return o;
}

/* Returns what both routes said. */
static const char *same_on(const char *path, const char *const *words, route wanted)
{
    const outcome whole = analyse(path, words, WHOLE);
    for (size_t window = WINDOW; window < 2 * (size_t)WINDOW; window += 1111) {
        const outcome parts = analyse(path, words, window);
        assert_string_equal(parts.text, whole.text);
        assert_int_equal(parts.status, whole.status);
        assert_int_equal(parts.route, wanted);
        for (size_t t = 0; whole.report && t < whole.report->table_count; t++)
            assert_same_table(parts.report, whole.report, whole.report->tables[t]->name, 1e-11);
    }
    return whole.text;
}

#define streams(text, said, ...)                                                                   \
    assert_says(same_on(saved(text), WORDS(__VA_ARGS__), STREAMED), said)
#define rereads(text, said, ...)                                                                   \
    assert_says(same_on(saved(text), WORDS(__VA_ARGS__), READ_WHOLE), said)
#define TABLE(...) table((layout){__VA_ARGS__})

static void assert_says(const char *text, const char *words)
{
    assert_contains(text, words);
}

TEST(models_of_every_kind_stream)
{
    const char *text = TABLE(0);
    const char *path = saved(text);
    static const char *const formulas[] = {"y ~ .",
                                           "y ~ 1",
                                           "y ~ g * x",
                                           "y ~ g + g:factor(k)",
                                           "y ~ 0 + g + z",
                                           "y ~ x:z + x:g",
                                           "y ~ poly(x, 2):g",
                                           "log(y) ~ I(x - z) + (g == 'b')",
                                           "y ~ poly(x, 5)",
                                           "y ~ k + I(2 * k)",
                                           "I(x + 3 * z) ~ x + z"};
    for (size_t i = 0; i < VRI_COUNT_OF(formulas); i++)
        assert_says(same_on(path, WORDS("lm", formulas[i]), STREAMED), "Coefficients");
    streams(text, "of zero weight", "lm", "y ~ g + z", "weights=w", "frequencies=f");
    streams(text, "by the filter", "lm", "y ~ x + factor(k)", "filter=g == 'b'");
    streams(text, "level of g is z", "lm", "y ~ g + factor(k)", "reference=g=z,k=3");
    streams(text, "Predictions", "lm", "y ~ g * z", printed("newdata=%s", saved("g,z\nb,1\nm,\n")));
}

TEST(a_streamed_model_is_saved)
{
    const char *model = temporary("m.variate");
    const char *newdata = printed("newdata=%s", saved("g,z\nb,1\n"));
    const outcome fit = analyse(
        saved(TABLE(0)), WORDS("lm", "y ~ g * z", newdata, printed("save=%s", model)), WINDOW);
    const outcome loaded = analyse(model, WORDS("predict", NULL, newdata), 0);
    require(fit.report && loaded.report && fit.route == STREAMED);
    assert_same_table(fit.report, loaded.report, "predictions", 0);
}

TEST(selection_and_ridge_stream)
{
    const char *text = TABLE(0);

    streams(text, "with missing values", "stepwise", "y ~ v + x + factor(k) + z + g");
    streams(text, "level of g is z", "stepwise", "y ~ v + g * z", "reference=g=z", "weights=w",
            "frequencies=f", "method=backward", "force=g");
    streams(text, "by the filter", "subsets", "y ~ x + z + g + v", "filter=k > 2", "weights=w");
    streams(text, "of zero weight", "ridge", "y ~ x + z + g + v", "weights=w", "frequencies=f");
}

/* The residual is so small that the rows are read again, but for the chosen terms alone. */
TEST(a_selected_model_reads_the_batches_again)
{
    const char *path = saved(TABLE(0));
    const char *const *words =
        WORDS("stepwise", "I(x + 50 * (g == 'b') + sin(y) / 1e8) ~ w + g + v + x", "p_in=1e-9");

    const outcome whole = analyse(path, words, WHOLE);
    const outcome parts = analyse(path, words, WINDOW);

    require(whole.report && parts.report && parts.route == STREAMED);
    assert_relative(cell(parts.report, "fit", NULL, "residual_sd"),
                    cell(whole.report, "fit", NULL, "residual_sd"), 1e-12);
}

TEST(multivariate_analyses_stream)
{
    const char *text = TABLE(0);
    const char *newdata = printed("newdata=%s", saved("y,x,z\n300,1000400,7\n"));

    streams(text, "Predictions", "pca", "y + log(x) + z", "frequencies=f", newdata);
    streams(text, "by the filter", "pca", "y + x + z + v", "matrix=covariance", "filter=g != 'b'");
    streams(text, "with missing values", "factor", "y + x + z + v + k", "factors=1");
    streams(text, "1116 used", "reliability", "y + x + z", "frequencies=w");
    streams(text, "g[m]", "canonical", "y + v ~ x + g + z", "filter=k > 2", "frequencies=f");
    streams(text, "but it is text", "pca", "y + g");
}

/* R 4.2.2: prcomp(mtcars[c("wt", "hp", "mpg")], scale. = TRUE) */
TEST(a_streamed_model_agrees_with_r_and_knows_its_rows)
{
    const char *path = "examples/data/mtcars.csv";
    vr_model *model = NULL;
    const vri_call call = {
        .procedure = "pca",
        .path = path,
        .window = 500,
        .formula = "wt + hp + mpg",
        .model = &model,
    };
    route taken = READ_WHOLE;

    ctx->progress = note_route;
    ctx->user = &taken;
    assert_ok(vri_call_by_name(ctx, &call));
    ctx->progress = NULL;
    assert_ok(vri_defer(ctx, vri_handle_free, model));

    assert_int_equal(taken, STREAMED);
    assert_relative(vr_pca_eigenvalues((vr_pca *)model).values[2], 0.10971316856754097, 1e-13);

    vr_dataset *cases;
    assert_ok(vr_model_cases(ctx, model, file(path), &cases));
    assert_relative(fabs(vr_dataset_numbers(cases, 1)[4]), 0.4980385444780378, 1e-13);
    vr_dataset_free(cases);
}

TEST(fewer_rows_than_variables_are_read_whole)
{
    enum { VARIABLES = 40, FEW_ROWS = 30, ROOM = 9000 };
    char *text = VRI_SCRATCH(ctx, char, ROOM);
    vri_random random = vri_random_seeded(2);

    size_t at = 0;
    for (int j = 1; j <= VARIABLES; j++)
        at += vri_format(text + at, ROOM - at, "x%d%c", j, j < VARIABLES ? ',' : '\n');
    for (int i = 1; i <= FEW_ROWS * VARIABLES; i++) {
        const int value = (int)vri_random_below(&random, 1000);
        at += vri_format(text + at, ROOM - at, "%d%c", value, i % VARIABLES ? ',' : '\n');
    }

    rereads(text, "30 used", "pca", ".");
}

static const char *early(int row)
{
    return row < ROWS / 3 ? printed("%d", row * row % 17) : "";
}

TEST(correlations_keep_their_rule_for_missing_values)
{
    const char *text = TABLE(early);
    streams(text, "none left out", "correlate", "y + x + k");
    streams(text, "of which 400 with missing", "correlate", "y + x + z + v");
    streams(text, "400 with missing", "correlate", "y + z + v", "missing=listwise");
    streams(text, "Partial", "correlate", "y + log(x) + z + v", "control=k,w", "frequencies=f");
    streams(text, "no correlation", "correlate", "y + z + v", "filter=g == 'b'");
}

static const char *remark(int row)
{
    static const char *const remarks[] = {"\"one\ntwo,\n\n\"\"three\"\"\"", "\"\n\"", "größe"};
    return remarks[row % 3];
}

static const char *decimal_comma(int row)
{
    return printed(row < ROWS / 2 ? "%d" : "%d,25", row % 13);
}

static const char *refused_late(int row)
{
    return row > ROWS / 2 && row % 9 == 0 ? "refused" : printed("%d", row % 40 ? row % 11 : 999);
}

static const char *dollars(int row)
{
    return printed(row % 200 == 199 ? "$%d.50" : "%d.5", row % 23);
}

/* Only the first rows show that the day comes first. */
static const char *day_first(int row)
{
    return printed("%02d/%02d/2024", row < 9 ? 25 : 1 + row % 3, 1 + row / 60);
}

static const char *words_late(int row)
{
    return row < 2 * ROWS / 3 ? "NA" : row % 2 ? "yes" : "no";
}

static const char *codes_then_digits(int row)
{
    return row < 50 ? "007" : row < 300 ? "12" : "345";
}

TEST(files_as_people_save_them_stream)
{
    const char *const used = "600 used";
    streams(TABLE(remark), used, "lm", "y ~ x + v");
    streams(TABLE(remark, .line_end = "\r\n"), used, "lm", "y ~ x + v");
    streams(TABLE(.line_end = "\r", .separator = '\t'), used, "lm", "y ~ x + v");
    streams(TABLE(.line_end = "\r\r\n\r\n", .below = "\x1A"), used, "lm", "y ~ x + v");
    streams(TABLE(.above = "\xEF\xBB\xBFSurvey\n\n", .below = "\nSource: us\n"), used, "lm",
            "y ~ x");
    streams(TABLE(.above = "a\nb\n", .below = "1\n2\n"), "560 used", "lm", "y ~ x", "skip=2",
            "skip_end=42");
    streams(TABLE(.below = "Total|1|2|3|4|5|6|7\n"), used, "lm", "y ~ x", "totals_row=yes");
    streams(TABLE(decimal_comma, .separator = ';'), used, "lm", "y ~ v");
    streams(TABLE(refused_late), "missing", "lm", "y ~ v", "missing_codes=refused,v=999");
    streams(TABLE(refused_late), used, "lm", "y ~ x");
    streams(TABLE(dollars), used, "lm", "y ~ v");
    streams(TABLE(day_first), "v[2024-10-03]", "lm", "y ~ factor(v)");
    streams(TABLE(day_first), "Predictions", "lm", "y ~ factor(month(v))",
            printed("newdata=%s", saved("v\n2024-03-01\n")));
    streams(TABLE(words_late), "v[yes]", "lm", "y ~ v");
    streams(TABLE(codes_then_digits), "v[345]", "lm", "y ~ v");
    streams(TABLE(0), "k[5]", "lm", "y ~ k", "text=k");
}

TEST(encodings_stream)
{
    const char *text = TABLE(remark);
    vri_span rest = vri_span_of(text);
    uint16_t *units = VRI_SCRATCH(ctx, uint16_t, 4 * rest.length);
    size_t count = 0;
    for (units[count++] = 0xFEFF; rest.length;)
        units[count++] = (uint16_t)vri_next_code_point(&rest);
    const char *path = saved_bytes((vri_span){(char *)units, 2 * count});
    assert_says(same_on(path, WORDS("lm", "y ~ v + k + I(2 * k)", "encoding=utf-16"), STREAMED),
                "v[größe]");
    streams(text, "v[grÃ¶ÃŸe]", "lm", "y ~ v", "encoding=windows-1252");
}

static const char *stray_word(int row)
{
    return row == 400 ? "oops" : printed("%d", row % 13);
}

static const char *country(int row)
{
    static const char *const codes[] = {"ZA", "BW"};
    if (row < 20)
        return row < 10 ? "NA" : "bw";
    return codes[row % 2];
}

TEST(batches_give_the_same_notes)
{
    const char *text = TABLE(country, "Survey\n\n", "\nSource: us\n");

    streams(text, "Lines 1 to 2, above the table", "lm", "y ~ x");
    streams(text, "Line 605 was left out as notes", "correlate", "y + x");
    streams(text, "'NA' was read as missing", "lm", "y ~ v");
    streams(text, "'bw' and 'BW'", "correlate", "y + x", "filter=v != 'ZA'");
    streams(TABLE(.below = "Total|1|2|3|4|5|6|7\n"), "Line 602 was read as data", "lm", "y ~ x");
}

static const char *subtotal(int row)
{
    return row < 3 ? "0" : "1";
}

TEST(refusals_name_the_true_line)
{
    streams(TABLE(stray_word), "line 402 has 'oops'", "lm", "y ~ v");
    streams(TABLE(stray_word, "Title\n\n", .line_end = "\r\n\r\n"), "line 805", "correlate",
            "y + v");
    streams(TABLE(remark, .below = "a|1|2\nb|1|2|3|4|5|6|7\n"), "line 1402 has 3 cells", "lm",
            "y ~ x");
    streams(TABLE(.below = "a|1|2|3|4|5|6|\"7\n"), "line 602 has a quote", "lm", "y ~ x");
    streams(TABLE(.below = "\xE9|1|2|3|4|5|6|7\n"), "line 602 is not UTF-8", "lm", "y ~ x");
    streams(TABLE(.below = "Total|||||1200|600|\n"), "line 602 looks like", "lm", "y ~ x");
    streams(TABLE(subtotal, .below = "|||||1200||597\n"), "line 602 looks like", "lm", "y ~ x");
    streams(TABLE(subtotal, .below = "All|||||||597\nm|1|2|3|4|5|6|7\n"), "line 602 looks like",
            "lm", "y ~ x");
    streams(TABLE(.below = "a|-1|2|3|4|5|6|7\n"), "in row 601", "lm", "log(y) ~ x");
    streams(TABLE(0), "600 filtered out", "lm", "y ~ x", "filter=k > 9");
    streams(TABLE(0), "only one level", "lm", "y ~ g", "filter=g == 'b'");
    streams(TABLE(0), "no level 'q'", "lm", "y ~ g", "reference=g=q");
    streams(TABLE(0), "no variable 'xx'", "lm", "y ~ log(xx)");
    streams(TABLE(0), "'g' is text", "correlate", "y + g");
}

TEST(a_total_on_top_is_found)
{
    char *text = VRI_SCRATCH(ctx, char, 9000);
    size_t at = vri_format(text, 9000, "region,y,x\nAll,1800,900\n");
    for (int i = 0; i < 900; i++)
        at += vri_format(text + at, 9000 - at, "r,%d,%d\n", 1 + i % 3, i % 2 * 2);
    streams(text, "line 2 looks like a total", "lm", "y ~ x");
}

static const char *numbers_then_words(int row)
{
    static const char *const words[] = {"one", "two", "three"};
    return row < ROWS / 2 - 30 ? "1" : words[row % 3];
}

static const char *words_then_numbers(int row)
{
    return row < 300 ? "none" : printed("%d", row);
}

static const char *thousands(int row)
{
    return row < 250 ? "5" : row < 450 ? "1.000" : "\"2,5\"";
}

static const char *month_first_late(int row)
{
    return row < 500 ? printed("0%d.04.2024", 1 + row % 5) : "04.25.2024";
}

static const char *times_late(int row)
{
    return printed("2024-01-%02d%s", 1 + row % 28, row < 500 ? "" : " 12:00");
}

static const char *quoted_gap(int row)
{
    return row < 400 ? "\"NA\"" : row % 2 ? "yes" : "no";
}

static const char *merging_codes(int row)
{
    if (row == 500)
        return "10E1";
    return row == 5 ? "1E2" : "7";
}

TEST(a_column_that_turns_out_otherwise_is_read_again)
{
    rereads(TABLE(merging_codes), "the same as '1E2'", "lm", "y ~ v");
    rereads(TABLE(numbers_then_words), "v[two]", "lm", "y ~ v");
    rereads(TABLE(words_then_numbers), "'none'", "lm", "y ~ v");
    rereads(TABLE(thousands), "600 used", "lm", "y ~ v");
    rereads(TABLE(month_first_late), "600 used", "correlate", "y + v");
    rereads(TABLE(times_late), "600 used", "lm", "y ~ v");
    rereads(TABLE(quoted_gap), "level of v is NA", "lm", "y ~ v");
    rereads(TABLE(words_late), "100 used", "lm", "y ~ x", "filter=v == 'yes' & x > pi");
}

/* Spellings of values and of words, which random files take up for a run of rows at a time. */
static const char *spelling(uint64_t kind, int n)
{
    static const char *const around[][2] = {
        {"", ""},          {"", ".5"},   {"", ".000"},     {"\"", ",5\""},    {"$", ""},
        {"", "%"},         {"0", ""},    {"w", ""},        {"2024-01-0", ""}, {"0", "/02/2024"},
        {"2", "/02/2024"}, {"\"", "\""}, {"\"", ",000\""}, {"0", ".02.2024"}, {"02/2", "/2024"}};
    static const char *const fixed[] = {"", "NA", "\"NA\"", "refused", "9"};
    if (kind >= VRI_COUNT_OF(around))
        return fixed[kind - VRI_COUNT_OF(around)];
    return printed("%s%d%s", around[kind][0], n, around[kind][1]);
}

static const char *random_runs(uint64_t seed)
{
    enum { KINDS = 20, ROOM = 20000 };
    vri_random random = vri_random_seeded(seed);
    char *text = VRI_SCRATCH(ctx, char, ROOM);
    const char separator = seed % 3 ? ',' : ';';
    size_t at = vri_format(text, ROOM, seed % 5 ? "y%cv\n" : "y%c\"v\"\n", separator);
    const uint64_t usual = vri_random_below(&random, KINDS);
    for (int run = 0, row = 0; run < 3; run++) {
        const uint64_t kind =
            vri_random_below(&random, 2) ? usual : vri_random_below(&random, KINDS);
        const uint64_t rare =
            vri_random_below(&random, 3) ? kind : vri_random_below(&random, KINDS);
        for (int i = 0; i < 220; i++, row++)
            at += vri_format(text + at, ROOM - at, "%d%c%s\n", row * row % 89, separator,
                             spelling(i == 150 ? rare : kind, 1 + row % 7));
    }
    return text;
}

/* Of several cells at fault, the two routes may name different ones. */
static void assert_routes_agree(uint64_t seed)
{
    const vri_mark mark = vri_scratch_mark(ctx);
    const char *path = saved(random_runs(seed));
    const char *const *words = WORDS("lm", "y ~ v", seed % 2 ? "missing_codes=refused,9" : NULL);
    const outcome whole = analyse(path, words, WHOLE);
    const outcome parts = analyse(path, words, 400);
    if (whole.status != parts.status || (whole.report && strcmp(whole.text, parts.text) != 0))
        fail_at(__FILE__, __LINE__, "seed %d:\n%.400s\n%.400s", (int)seed, whole.text, parts.text);
    vri_scratch_release(ctx, mark);
}

TEST(no_mix_of_spellings_changes_a_number)
{
    const uint64_t hard[] = {41, 224, 1469, 1572, 1958, 2585, 2719, 4609};
    for (uint64_t seed = 1; seed <= SEEDS; seed++)
        assert_routes_agree(seed);
    for (size_t i = 0; i < VRI_COUNT_OF(hard); i++)
        assert_routes_agree(hard[i]);
}

TEST(what_needs_the_rows_reads_them_all)
{
    const char *text = TABLE(0);
    rereads(text, "mean(x)", "lm", "y ~ I(x - mean(x))");
    rereads(text, "599 used", "lm", "y ~ x", "filter=lag(x) > 0");
    rereads(text, "HC3", "lm", "y ~ x", "covariance=hc3");
    rereads(text, "Spearman", "correlate", "y + x", "method=spearman");
}

TEST(standard_input_is_a_file_that_cannot_be_read_twice)
{
    const char *const *const calls[] = {WORDS("lm", "y ~ g * z"), WORDS("correlate", "y + z"),
                                        WORDS("lm", "y ~ lag(x)"), WORDS("describe", "y")};
    const char *text = TABLE(0);
    const char *path = saved(text);
    for (size_t i = 0; i < 2 * VRI_COUNT_OF(calls); i++) {
        const outcome from_file = analyse(path, calls[i / 2], i % 2 ? WINDOW : 0);
        pipe_in(text);
        const outcome piped = analyse("-", calls[i / 2], i % 2 ? WINDOW : 0);
        require(piped.report && piped.route == from_file.route);
        assert_string_equal(rendered(piped.report, VR_FORMAT_JSON),
                            rendered(from_file.report, VR_FORMAT_JSON));
    }

    pipe_in(TABLE(times_late));
    assert_says(analyse("-", WORDS("lm", "y ~ v"), WINDOW).text, "because 'v' turns from dates");
    pipe_in(text);
    assert_says(analyse("-", WORDS("lm", "y ~ k + I(2 * k)"), WINDOW).text, "is left out");
    pipe_in(text);
    assert_says(analyse("-", WORDS("lm", "y ~ k + I(k + k^2 / 1e12)"), WINDOW).text,
                "cannot be read twice");
    assert_says(analyse("-", WORDS("lm", "y ~ x", "newdata=-"), 0).text, "both");

    /* A file that is redirected can be read again, from where it stood. */
    const int redirected = open(saved(TABLE(times_late, "1,2\n")), O_RDONLY);
    require(lseek(redirected, 4, SEEK_SET) == 4 && dup2(redirected, STDIN_FILENO) >= 0);
    close(redirected);
    assert_says(analyse("-", WORDS("lm", "y ~ v"), WINDOW).text, "600 used");
}

TEST(threads_change_no_bit)
{
    const char *path = saved(TABLE(.rows = 40000));
    const char *const *const calls[] = {
        WORDS("lm", "y ~ g + z", "threads=1"), WORDS("lm", "y ~ g + z", "threads=3"),
        WORDS("correlate", "y + x + z", "threads=1"), WORDS("correlate", "y + x + z", "threads=3")};
    for (size_t i = 0; i < VRI_COUNT_OF(calls); i += 2) {
        const outcome one = analyse(path, calls[i], 600000);
        const outcome three = analyse(path, calls[i + 1], 600000);
        require(one.report && three.report && three.route == STREAMED);
        assert_string_equal(rendered(one.report, VR_FORMAT_JSON),
                            rendered(three.report, VR_FORMAT_JSON));
    }
}

static const char *identifier(int row)
{
    return printed("id%d", 1000000 + row);
}

/* The peak, or 0 if the call ran out of memory and gave this reason. */
static uint64_t peak_within(uint64_t limit, const char *path, const char *const *words,
                            const char *reason)
{
    vr_context *small = vr_context_new(VR_OPTIONS(vr_context_options, .memory_limit = limit));
    vr_report *report;
    const vr_status status = vr_run_file(small, words[0], path, words[1], words + 2, &report);
    assert_says(status ? vr_context_error(small) : "fitted", reason);
    const uint64_t peak = status ? 0 : vr_context_peak_memory(small);
    vr_report_free(report);
    vr_context_free(small);
    return peak;
}

static void assert_memory_is_fixed(uint64_t limit, const char *shorter, const char *longer,
                                   const char *const *words)
{
    assert_relative((double)peak_within(limit, longer, words, "fitted"),
                    (double)peak_within(limit, shorter, words, "fitted"), 0.05);
}

/* The longer file's values alone would take 2.3 MB. */
TEST(memory_does_not_grow_with_the_rows)
{
    enum { LIMIT = 1500000, WIDER_LIMIT = 1600000 };
    const char *shorter = saved(TABLE(identifier, .rows = 12000));
    const char *longer = saved(TABLE(identifier, .rows = 36000));

    assert_memory_is_fixed(LIMIT, shorter, longer, WORDS("lm", "y ~ g + z"));
    assert_memory_is_fixed(LIMIT, shorter, longer, WORDS("correlate", "y + z"));
    assert_memory_is_fixed(WIDER_LIMIT, shorter, longer,
                           WORDS("stepwise", "y ~ g + z", "weights=w"));
    assert_memory_is_fixed(WIDER_LIMIT, shorter, longer, WORDS("pca", "y + x + z", "filter=k > 2"));

    peak_within(WIDER_LIMIT, longer, WORDS("subsets", "y ~ g + z"), "fitted");
    peak_within(WIDER_LIMIT, longer, WORDS("ridge", "y ~ g + z"), "fitted");
    peak_within(WIDER_LIMIT, longer, WORDS("factor", "y + x + z", "factors=1"), "fitted");
    peak_within(WIDER_LIMIT, longer, WORDS("reliability", "y + x + z"), "fitted");
    peak_within(WIDER_LIMIT, longer, WORDS("canonical", "y + x ~ g + z"), "fitted");

    peak_within(LIMIT, longer, WORDS("lm", "y ~ x", "diagnostics"), "'diagnostics' needs them");
    peak_within(LIMIT, longer, WORDS("lm", "y ~ x", "by=g"), "'by' needs them");
    peak_within(LIMIT, longer, WORDS("lm", "y ~ lag(x)"), "lag() looks across them");
    peak_within(LIMIT, longer, WORDS("describe", "y"), "describe does not run from sums");
}

/* `user` holds the path, and then the usual words. */
static vr_status stream_on(vr_context *faulty, const void *user)
{
    const char *const *words = user;
    vr_report *report;
    const vr_status status = run_in_batches(faulty, words[0], words + 1, 1200, &report);
    require(!status == !!report);
    vr_report_free(report);
    return status;
}

TEST(streaming_survives_faults)
{
    char *text = VRI_SCRATCH(ctx, char, 4000);
    size_t at = vri_format(text, 4000, "y,x,g\n");
    for (int i = 0; i < 330; i++)
        at += vri_format(text + at, 4000 - at, "%d,%s,%c\n", i % 7,
                         i == 250 ? "" : printed("%d", i % 5), i < 280 ? 'b' + i % 2 : 'a');
    const char *path = saved(text);
    survive_faults_in("lm", stream_on,
                      WORDS(path, "lm", "y ~ g + x + I(2 * x)", "separator=comma"));
    survive_faults_in("pca", stream_on, WORDS(path, "pca", "y + x", "separator=comma"));
    survive_faults_in("correlate", stream_on,
                      WORDS(path, "correlate", "y + x", "separator=comma", "encoding=latin1"));
}

RUN_TESTS(CASE(models_of_every_kind_stream), CASE(a_streamed_model_is_saved),
          CASE(selection_and_ridge_stream), CASE(a_selected_model_reads_the_batches_again),
          CASE(multivariate_analyses_stream),
          CASE(a_streamed_model_agrees_with_r_and_knows_its_rows),
          CASE(fewer_rows_than_variables_are_read_whole),
          CASE(correlations_keep_their_rule_for_missing_values),
          CASE(files_as_people_save_them_stream), CASE(encodings_stream),
          CASE(batches_give_the_same_notes), CASE(refusals_name_the_true_line),
          CASE(a_total_on_top_is_found), CASE(a_column_that_turns_out_otherwise_is_read_again),
          CASE(no_mix_of_spellings_changes_a_number), CASE(what_needs_the_rows_reads_them_all),
          CASE(standard_input_is_a_file_that_cannot_be_read_twice), CASE(threads_change_no_bit),
          CASE(memory_does_not_grow_with_the_rows), CASE(streaming_survives_faults))
