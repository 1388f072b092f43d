#include "cells.h"

enum { ROWS = 14, SAMPLES = 2000 };

static vr_dataset *population(void)
{
    return csv("h,c\na,1\nb,4\na,1\na,2\nb,5\na,2\na,2\nb,5\na,3\na,2\nb,5\na,6\na,6\nb,7\n");
}

static vr_dataset *draw(const vr_dataset *data, vr_sample_options design)
{
    vr_dataset *sample;
    design.size = sizeof design;
    assert_ok(vr_dataset_sample(ctx, data, &design, &sample));
    assert_ok(vri_dataset_defer(ctx, sample));
    return sample;
}

/* Each row turns up as often as its probability says, and its weights average 1, to within four
 * standard errors. */
static void check_design(const vr_dataset *data, vr_sample_options design)
{
    double seen[ROWS] = {0};
    double stated[ROWS] = {0};
    double sums[ROWS] = {0};
    double squares[ROWS] = {0};
    for (design.seed = 0; design.seed < SAMPLES; design.seed++) {
        const vri_mark mark = vri_scratch_mark(ctx);
        const vr_dataset *sample = draw(data, design);
        const double *rows = numbers(sample, "source_row");
        const double *w = numbers(sample, "sampling_weight");
        const double *p = numbers(sample, "inclusion_probability");
        double weights[ROWS] = {0};
        for (size_t i = 0; i < sample->rows; i++) {
            const size_t row = (size_t)rows[i] - 1;
            require(design.replace || weights[row] == 0);
            require(stated[row] == 0 || stated[row] == p[i]);
            require(sample->columns[1]->values[i] == data->columns[1]->values[row]);
            stated[row] = p[i];
            weights[row] += w[i];
        }
        for (size_t row = 0; row < ROWS; row++) {
            seen[row] += weights[row] > 0;
            sums[row] += weights[row];
            squares[row] += (weights[row] - 1) * (weights[row] - 1);
        }
        vri_scratch_release(ctx, mark);
    }
    for (size_t row = 0; row < ROWS; row++) {
        const double p = stated[row];
        assert_near(seen[row], SAMPLES * p, 4 * sqrt(SAMPLES * p * (1 - p)));
        assert_near(sums[row], SAMPLES, 4 * sqrt(squares[row]));
    }
}

TEST(frequencies_match_the_inclusion_probabilities)
{
    const vr_sample_options designs[] = {{.n = 5},
                                         {.n = 5, .strata = "h"},
                                         {.n = 6, .strata = "h", .allocation = VR_ALLOCATE_EQUAL},
                                         {.n = 3, .cluster = "c"},
                                         {.n = 4, .cluster = "c", .stage2 = 2, .strata = "h"}};
    const vr_dataset *data = population();
    for (size_t i = 0; i < 2 * VRI_COUNT_OF(designs); i++) {
        vr_sample_options design = designs[i / 2];
        design.replace = (int32_t)(i % 2);
        check_design(data, design);
    }
}

/* From the published xoshiro256++, SplitMix64 and Fisher-Yates, in Python's exact integers. */
TEST(a_seed_gives_the_same_rows_everywhere)
{
    const double wanted[] = {2, 12, 75, 77, 85};
    const vr_dataset *sample =
        draw(file("examples/data/iris.csv"), (vr_sample_options){.n = 5, .seed = 42});
    for (size_t i = 0; i < VRI_COUNT_OF(wanted); i++)
        assert_near(numbers(sample, "source_row")[i], wanted[i], 0);
}

TEST(strata_share_the_size)
{
    /* mtcars has 11, 7 and 14 cars of 4, 6 and 8 cylinders: quotas of 3.44, 2.19 and 4.38. */
    const vr_dataset *cars = file("examples/data/mtcars.csv");
    const vr_report *r = run("sample", cars, NULL, "size=10", "strata=cyl");
    require(cell(r, "design", "4", "drawn") == 4 && cell(r, "design", "8", "drawn") == 4);
    assert_relative(cell(r, "design", "6", "probability"), 2.0 / 7, 1e-15);
    r = run("sample", cars, NULL, "size=10", "strata=cyl", "allocation=equal");
    require(cell(r, "design", "4", "drawn") == 3 && cell(r, "design", "8", "drawn") == 4);
    for (int32_t n = 6; n <= 32; n++) { /* two of the six values of carb have one car */
        const vr_dataset *sample = draw(cars, (vr_sample_options){.n = n, .strata = "carb"});
        double total = 0;
        for (size_t i = 0; i < sample->rows; i++)
            total += numbers(sample, "sampling_weight")[i];
        require(sample->rows == (size_t)n);
        assert_relative(total, 32, 1e-14);
    }
    assert_cells(draw(population(), (vr_sample_options){.n = 4, .filter = "h == 'b' & c < 7"}),
                 "source_row", "2|5|8|11");
}

TEST(impossible_designs_are_refused)
{
    const vr_dataset *data = population();
    assert_refused(attempt("sample", data, NULL, "seed=1"), VR_ERROR_ARGUMENT, "'size'");
    assert_refused(attempt("sample", data, NULL, "size=2", "stage2=1"), VR_ERROR_ARGUMENT,
                   "'cluster'");
    assert_refused(attempt("sample", data, NULL, "size=8", "cluster=c"), VR_ERROR_DATA,
                   "8 of 7 clusters");
    assert_refused(attempt("sample", data, NULL, "size=1", "strata=h"), VR_ERROR_DATA, "unsampled");
    assert_refused(attempt("sample", data, NULL, "size=12", "strata=h", "allocation=equal"),
                   VR_ERROR_DATA, "stratum 'b'");
    assert_refused(attempt("sample", data, NULL, "size=2000000000", "replace"), VR_ERROR_LIMIT,
                   "at most");
    assert_refused(attempt("sample", csv("h,x\na,1\n,2\n"), NULL, "size=2", "strata=h"),
                   VR_ERROR_DATA, "missing in row 2");
    assert_refused(attempt("sample", draw(data, (vr_sample_options){.n = 3}), NULL, "size=1"),
                   VR_ERROR_DATA, "source_row");
    assert_survives_faults("sample", data, "c", "size=3", "strata=h", "cluster=c", "stage2=1",
                           "replace", "filter=c < 7");
}

RUN_TESTS(CASE(frequencies_match_the_inclusion_probabilities),
          CASE(a_seed_gives_the_same_rows_everywhere), CASE(strata_share_the_size),
          CASE(impossible_designs_are_refused))
