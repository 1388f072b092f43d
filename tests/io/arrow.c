/* The layouts are typed in from the Arrow columnar specification, for a little-endian machine. */
#include "files.h"

static void release_static_schema(struct ArrowSchema *schema)
{
    schema->release = NULL;
}

static void release_static_array(struct ArrowArray *array)
{
    array->release = NULL;
}

/* An array with these buffers, of which the first is the validity bits. */
#define ARRAY(rows, nulls, ...)                                                                    \
    ((struct ArrowArray){.length = (rows),                                                         \
                         .null_count = (nulls),                                                    \
                         .n_buffers = 3,                                                           \
                         .buffers = (const void *[4]){__VA_ARGS__}})

#define TYPE(text) ((struct ArrowSchema){.format = (text)})

static struct ArrowSchema table_of(struct ArrowSchema **field)
{
    return (struct ArrowSchema){
        .format = "+s",
        .n_children = 1,
        .children = field,
        .release = release_static_schema,
    };
}

static struct ArrowArray batch_of(struct ArrowArray **column, int64_t offset)
{
    static const void *no_nulls[] = {NULL};
    return (struct ArrowArray){
        .length = (*column)->length - offset,
        .offset = offset,
        .n_buffers = 1,
        .n_children = 1,
        .buffers = no_nulls,
        .children = column,
        .release = release_static_array,
    };
}

/* A table of one column, from `offset` on; NULL if it is refused. */
static vr_dataset *import_column(struct ArrowSchema field, struct ArrowArray column, int64_t offset)
{
    struct ArrowSchema *fields[] = {&field};
    struct ArrowArray *columns[] = {&column};
    const struct ArrowSchema schema = table_of(fields);
    const struct ArrowArray batch = batch_of(columns, offset);

    vr_dataset *data;
    if (vr_dataset_from_arrow(ctx, &schema, &batch, &data) == VR_OK)
        assert_ok(vri_dataset_defer(ctx, data));
    return data;
}

/* The contents of a column, less its first row; or why it is refused. */
static const char *imported(struct ArrowSchema field, struct ArrowArray column)
{
    const vr_dataset *data = import_column(field, column, 1);
    return data ? first_values(data, "column1", SIZE_MAX) : vr_context_error(ctx);
}

#define assert_imports(format, array, wanted)                                                      \
    assert_string_equal(imported(TYPE(format), array), wanted)

TEST(numbers_times_and_text_are_read)
{
    assert_imports("b", ARRAY(4, 1, "\x0B", "\x02"), "1 ? 0");
    assert_imports("c", ARRAY(2, 0, NULL, "\x01\xFF"), "-1");
    assert_imports("S", ARRAY(2, 0, NULL, (uint16_t[]){0, 65535}), "65535");
    assert_imports("f", ARRAY(2, 0, NULL, (float[]){0, 0.5F}), "0.5");
    assert_imports("g", ARRAY(3, -1, "\x05", (double[]){0, 7, 8}), "? 8");
    assert_imports("n", ARRAY(2, 2, NULL), "?");

    assert_imports("tdm", ARRAY(2, 0, NULL, (int64_t[]){0, 86400000}), "1970-01-02");
    assert_imports("ttm", ARRAY(2, 0, NULL, (int32_t[]){0, 61000}), "00:01:01");
    assert_imports("tsn:UTC", ARRAY(2, 0, NULL, (int64_t[]){0, 1712102400000000000}),
                   "2024-04-03T00:00:00");

    const int32_t views[3][4] = {{0}, {2, 0x6968}, {13, 0, 0, 1}};
    assert_imports("vu", ARRAY(3, 0, NULL, views, "-thirteen long"), "<hi> <thirteen long>");
}

TEST(lists_and_long_integers_are_refused)
{
    assert_contains(imported(TYPE("+l"), ARRAY(2, 0, NULL)), "Arrow type '+l'");
    assert_contains(imported(TYPE("l"), ARRAY(2, 0, NULL, (int64_t[]){0, INT64_MAX})),
                    "more digits");
}

/* Each decimal is its low word and then its high one: Python's divmod(n % 2**128, 2**64). */
#define DECIMALS(count, ...) ARRAY((count) + 1, 0, NULL, (uint64_t[]){0, 0, __VA_ARGS__})

TEST(decimals_become_the_nearest_double)
{
    assert_imports("d:9,2", DECIMALS(2, (uint64_t)-1234, UINT64_MAX, 0, 0), "-12.34 0");
    assert_imports("d:38,18", DECIMALS(1, 14189641294348288U, 32), "590.31");
    assert_imports("d:38,18,128", DECIMALS(1, 333333333333333333, 0), "0.3333333333333333");
    assert_imports("d:5,-30", DECIMALS(1, 7, 0), "7e+30");

    /* -2^127, as Python's float("-170141183460469231731687303715884105728e-38") */
    assert_imports("d:38,38", DECIMALS(1, 0, 1ULL << 63), "-1.7014118346046923");
}

TEST(decimals_never_merge_or_lose_whole_units)
{
    const uint64_t tenth = 100000000000000000;

    assert_contains(imported(TYPE("d:38,0"), DECIMALS(1, (1ULL << 53) + 1, 0)), "more digits");
    assert_contains(imported(TYPE("d:38,18"), DECIMALS(3, tenth, 0, 5, 0, tenth + 1, 0)),
                    "would all be 0.1;");
    assert_imports("d:38,18", DECIMALS(2, tenth + 1, 0, tenth + 1, 0), "0.1 0.1");
}

TEST(a_dictionary_is_looked_up_from_its_own_offset)
{
    const struct ArrowSchema factor = {.format = "c", .dictionary = &TYPE("u")};
    struct ArrowArray words = ARRAY(2, 0, NULL, (int32_t[]){0, 1, 3, 6}, "-noyes");
    struct ArrowArray codes = ARRAY(4, 1, "\x07", "\0\1\0\7");
    words.offset = 1;
    codes.dictionary = &words;
    assert_string_equal(imported(factor, codes), "<yes> <no> ?");

    codes.null_count = 0;
    assert_contains(imported(factor, codes), "row 3 of 'column1' points outside");
}

/* With these codes and responses, the three categories have the means 1.5, 4.5 and 10. */
static const int32_t dose_codes[] = {2, 0, 1, 0, 2, 1};
static const double responses[] = {9, 1, 4, 2, 11, 5};

static struct ArrowSchema dose_field(struct ArrowSchema *values, int64_t flags)
{
    return (struct ArrowSchema){
        .format = "i", .name = "dose", .flags = flags, .dictionary = values};
}

static vr_dataset *doses_from(const char *format, struct ArrowArray dictionary, int64_t flags)
{
    struct ArrowArray column = ARRAY(6, 0, NULL, dose_codes);
    column.dictionary = &dictionary;

    vr_dataset *data = import_column(dose_field(&TYPE(format), flags), column, 0);
    require(data);
    assert_ok(vr_dataset_add_numbers(ctx, data, "y", responses, 6));
    return data;
}

static void assert_low_to_high(const vr_dataset *data)
{
    vr_dataset *copy;
    assert_ok(vr_dataset_copy(ctx, data, &copy));
    assert_ok(vri_dataset_defer(ctx, copy));

    const vr_report *report = run("lm", copy, "y ~ dose");
    assert_string_equal(vr_table_row_label(vr_report_table(report, "coefficients"), 1),
                        "dose[mid]");
    assert_relative(cell(report, "coefficients", "dose[high]", "estimate"), 10 - 1.5, 1e-15);

    report = run("describe", copy, "y", "filter=dose >= 'mid'");
    assert_relative(cell(report, "summary", "y", "mean"), 29 / 4., 1e-15);
    assert_refused(attempt("describe", copy, "y", "filter=dose < 'huge'"), VR_ERROR_DATA,
                   "no category 'huge'");
    assert_refused(attempt("lm", copy, "y ~ log(dose)"), VR_ERROR_FORMULA, "text");

    assert_ok(vr_dataset_sort(ctx, copy, "dose"));
    assert_string_equal(vr_dataset_text(copy, 0, 0), "low");
}

TEST(categories_keep_their_order)
{
    const char *const names[] = {"low", "mid", "high", "mid"};
    vr_dataset *data = empty_dataset();
    assert_refused(vr_dataset_add_categories(ctx, data, "dose", names, 2, dose_codes, 6),
                   VR_ERROR_ARGUMENT, "code 2");
    assert_refused(vr_dataset_add_categories(ctx, data, "dose", names, 4, dose_codes, 6),
                   VR_ERROR_ARGUMENT, "repeated");

    assert_ok(vr_dataset_add_categories(ctx, data, "dose", names, 3, dose_codes, 6));
    assert_ok(vr_dataset_add_numbers(ctx, data, "y", responses, 6));
    assert_low_to_high(data);

    const struct ArrowArray words = ARRAY(3, 0, NULL, (int32_t[]){0, 3, 6, 10}, "lowmidhigh");
    assert_low_to_high(doses_from("u", words, ARROW_FLAG_DICTIONARY_ORDERED));
}

TEST(a_dictionary_of_integers_is_a_factor_that_ascends_unless_it_is_ordered)
{
    const struct ArrowArray integers = ARRAY(3, 0, NULL, (int64_t[]){8, 4, 6});

    const vr_dataset *data = doses_from("l", integers, 0);
    assert_string_equal(first_values(data, "dose", 3), "6 8 4");
    assert_relative(cell(run("lm", data, "y ~ dose"), "coefficients", "dose[6]", "estimate"),
                    10 - 4.5, 1e-15);

    data = doses_from("l", integers, ARROW_FLAG_DICTIONARY_ORDERED);
    assert_relative(cell(run("lm", data, "y ~ dose"), "coefficients", "dose[6]", "estimate"),
                    10 - 1.5, 1e-15);
}

TEST(random_datasets_survive_arrow_and_full_numbers_are_not_copied)
{
    size_t shared = 0;
    for (uint64_t seed = 0; seed < 100; seed++) {
        const vr_dataset *data = random_dataset(seed);
        struct ArrowSchema schema;
        struct ArrowArray array;
        vr_dataset *back;
        assert_ok(vr_dataset_to_arrow(ctx, data, &schema, &array));
        assert_ok(vr_dataset_from_arrow(ctx, &schema, &array, &back));
        assert_same_values(data, back);

        if (*schema.children[0]->format == 'g' && !array.children[0]->null_count) {
            require(back->columns[0]->values == data->columns[0]->values);
            shared++;
        }
        vr_dataset_free(back);

        /* A child that is moved out outlives its parent. */
        struct ArrowArray moved = *array.children[0];
        array.children[0]->release = NULL;
        array.release(&array);
        schema.release(&schema);
        require(*(const uint8_t *)moved.buffers[0] & 1); /* the first row is never missing */
        moved.release(&moved);
    }
    require(shared);
}

/* A stream of one field. It fails if it is read again after its end. */
typedef struct source {
    struct ArrowSchema *field;
    struct ArrowArray *columns[2]; /* one for each batch */
    size_t next;
} source;

static int get_schema(struct ArrowArrayStream *stream, struct ArrowSchema *out)
{
    source *from = stream->private_data;
    *out = table_of(&from->field);
    return 0;
}

static int get_next(struct ArrowArrayStream *stream, struct ArrowArray *out)
{
    source *from = stream->private_data;
    const size_t batch = from->next++;

    out->release = NULL;
    if (batch < VRI_COUNT_OF(from->columns))
        *out = batch_of(&from->columns[batch], 0);
    return batch > VRI_COUNT_OF(from->columns);
}

static const char *get_last_error(__attribute__((unused)) struct ArrowArrayStream *stream)
{
    return "already read";
}

static void release_static_stream(struct ArrowArrayStream *stream)
{
    stream->release = NULL;
}

static vr_status read_stream(source *from, vr_dataset **data)
{
    struct ArrowArrayStream stream = {
        .get_schema = get_schema,
        .get_next = get_next,
        .get_last_error = get_last_error,
        .release = release_static_stream,
        .private_data = from,
    };
    VRI_TRY(vr_dataset_from_arrow_stream(ctx, &stream, data));
    return vri_dataset_defer(ctx, *data);
}

TEST(a_stream_is_read_whole_and_missing_codes_are_nulls)
{
    const vr_dataset *original = csv("x\n1\n9\n");
    struct ArrowSchema schema;
    struct ArrowArray array;
    assert_ok(vri_add_missing_range(ctx, original->columns[0], 9, 9));
    assert_ok(vr_dataset_to_arrow(ctx, original, &schema, &array));

    source twice = {.field = schema.children[0], .columns = {array.children[0], array.children[0]}};
    vr_dataset *data;
    assert_ok(read_stream(&twice, &data));
    assert_string_equal(contents(data), "x: 1 ? 1 ?");
    assert_refused(read_stream(&twice, &data), VR_ERROR_FILE, "already read");

    array.release(&array);
    schema.release(&schema);
}

/* Two batches, whose ordered dictionaries are these letters. Each has a row for each of its own.
 * Gives the rows in sorted order, or why they are refused. */
static const char *sorted_batches(const char *first, const char *second)
{
    static const int32_t counting[] = {0, 1, 2, 3};
    struct ArrowArray dictionaries[] = {ARRAY((int64_t)strlen(first), 0, NULL, counting, first),
                                        ARRAY((int64_t)strlen(second), 0, NULL, counting, second)};
    struct ArrowArray columns[] = {ARRAY(dictionaries[0].length, 0, NULL, counting),
                                   ARRAY(dictionaries[1].length, 0, NULL, counting)};
    columns[0].dictionary = &dictionaries[0];
    columns[1].dictionary = &dictionaries[1];

    struct ArrowSchema field = dose_field(&TYPE("u"), ARROW_FLAG_DICTIONARY_ORDERED);
    source batches = {.field = &field, .columns = {&columns[0], &columns[1]}};
    vr_dataset *data;
    if (read_stream(&batches, &data) != VR_OK)
        return vr_context_error(ctx);

    assert_ok(vr_dataset_sort(ctx, data, "dose"));
    return first_values(data, "dose", SIZE_MAX);
}

TEST(the_ordered_dictionaries_of_a_stream_must_agree)
{
    assert_string_equal(sorted_batches("LM", "MH"), "<L> <M> <M> <H>");
    assert_string_equal(sorted_batches("LMH", "LH"), "<L> <L> <M> <H> <H>");

    assert_contains(sorted_batches("LH", "LMH"), "no single order");
    assert_contains(sorted_batches("LM", "ML"), "no single order");
    assert_contains(sorted_batches("MH", "L"), "no single order");
}

RUN_TESTS(CASE(numbers_times_and_text_are_read), CASE(lists_and_long_integers_are_refused),
          CASE(decimals_become_the_nearest_double), CASE(decimals_never_merge_or_lose_whole_units),
          CASE(a_dictionary_is_looked_up_from_its_own_offset), CASE(categories_keep_their_order),
          CASE(a_dictionary_of_integers_is_a_factor_that_ascends_unless_it_is_ordered),
          CASE(random_datasets_survive_arrow_and_full_numbers_are_not_copied),
          CASE(a_stream_is_read_whole_and_missing_codes_are_nulls),
          CASE(the_ordered_dictionaries_of_a_stream_must_agree))
