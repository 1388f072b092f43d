/* Every call in calls.txt, with each allocation failed in turn, and cancelled at each chance. */

#include <dirent.h>
#include <libgen.h>

#include "calls.h"

typedef struct trial {
    const call *call;
    const vr_dataset *data;
} trial;

static vr_status run_trial(vr_context *faulty, const void *user)
{
    const trial *t = user;
    vr_report *report;
    const vr_status status = run_call(faulty, t->call, t->data, &report);
    require(!report == (status != VR_OK));
    vr_report_free(report);
    return status;
}

static void sweep(const call *c, const vr_dataset *data)
{
    survive_faults_in(c->line, run_trial, &(trial){c, data});
}

TEST(every_procedure_has_a_call)
{
    const call *calls = full_calls();
    for (size_t p = 0; vr_procedure_name(p); p++) {
        const call *c = calls;
        while (c->line && strcmp(c->procedure, vr_procedure_name(p)) != 0)
            c++;
        if (!c->line)
            fail_at(__FILE__, __LINE__, "calls.txt lacks %s", vr_procedure_name(p));
    }
}

/* The time taken is the square of the allocations, so the data are few. */
static const hardship few = {.rows = 12, .scale = 1};

TEST(with_charts_and_cases)
{
    const vr_dataset *data = held_data(few);
    for (const call *c = full_calls(); c->line; c++)
        sweep(c, data);
}

static size_t files_beside(const char *path)
{
    DIR *folder = opendir(dirname(printed("%s", path)));
    size_t count = 0;
    require(folder);
    while (readdir(folder))
        count++;
    closedir(folder);
    return count - 3; /* itself, "." and ".." */
}

/* The first call of each procedure that honours either option; the second may be NULL. */
static void sweep_with(const vr_dataset *data, const char *option, const char *other)
{
    const char *done = "";
    for (const char **line = call_lines(); *line; line++) {
        call c;
        parse_call(*line, &c);
        const bool has_other = other && add_if_honoured(&c, other);
        if ((add_if_honoured(&c, option) || has_other) && strcmp(c.procedure, done) != 0)
            sweep(&c, data);
        done = printed("%s", c.procedure);
    }
}

TEST(by_groups)
{
    sweep_with(held_data(ordinary), "by=half", NULL);
}

TEST(with_new_rows_and_saving)
{
    const char *path = temporary("new.csv");
    const char *model = temporary("model.variate");
    FILE *rows = fopen(path, "w");
    require(rows && fputs("x,y,z,u,wt,hp,cyl\n2,3,2.5,2,3,99,4\n,2,3,3,2,,6\n", rows) > 0);
    require(!fclose(rows));
    sweep_with(held_data(few), printed("newdata=%s", path), printed("save=%s", model));
    assert_int_equal(files_beside(model), 0);
}

typedef struct round_trip {
    const vr_model *model;
    const vr_dataset *data;
} round_trip;

static vr_status save_load_and_predict(vr_context *faulty, const void *user)
{
    static char bytes[1 << 16];
    const round_trip *t = user;
    size_t size;
    vr_model *model;
    vr_dataset *predictions;
    VRI_TRY(vr_model_save_bytes(faulty, t->model, bytes, sizeof bytes, &size));
    VRI_TRY(vr_model_load_bytes(faulty, bytes, size, &model));
    const vr_status status = vr_model_predict(faulty, model, t->data, &predictions);
    vr_dataset_free(predictions);
    vr_model_free(model);
    return status;
}

TEST(saving_and_loading)
{
    const vr_dataset *data = held_data(few);
    for (const vr_model **model = saveable_models(data); *model; model++)
        survive_faults_in(vr_model_procedure(*model), save_load_and_predict,
                          &(round_trip){*model, data});
}

static vr_status render(vr_context *faulty, const void *report)
{
    uint64_t hash = 0;
    for (size_t i = 0; vr_report_chart(report, i); i++)
        VRI_TRY(vr_chart_write_svg(faulty, vr_report_chart(report, i), digest, &hash));
    return digest_report(faulty, report, &hash);
}

static vr_status write_help(vr_context *faulty, const void *procedure)
{
    uint64_t hash = 0;
    VRI_TRY(vr_help(faulty, NULL, digest, &hash));
    return vr_help(faulty, procedure, digest, &hash);
}

TEST(rendering)
{
    const vr_dataset *data = held_data(few);
    survive_faults_in("render", render, run("lm", data, "y ~ x", "by=g", "charts", "cases"));
    survive_faults_in("render", render, run("correlate", data, "x + y + z", "charts"));
    survive_faults_in("help", write_help, "lm");
}

typedef struct transfer {
    const vr_dataset *data;
    const char *path;
} transfer;

/* Dates, text, labels and missing codes. */
static vr_dataset *rich_data(void)
{
    vr_dataset *data =
        csv("x,k,g,d\n1.5,1,a,2020-01-31\n,2,,\n3,9,größe,1969-12-31\n4,1,a,2021-03-04\n");
    assert_ok(vr_dataset_set_label(ctx, data, "x", "Dose"));
    assert_ok(vr_dataset_label_number(ctx, data, "k", 1, "low"));
    assert_ok(vr_dataset_add_missing_range(ctx, data, "k", 9, 9));
    return data;
}

static vr_status write_and_read(vr_context *faulty, const void *user)
{
    const transfer *t = user;
    vr_dataset *data;
    VRI_TRY(vr_dataset_write(faulty, t->data, t->path, NULL));
    VRI_TRY(vr_dataset_read(faulty, t->path, NULL, &data));
    vr_dataset_free(data);
    return VR_OK;
}

TEST(files_are_written_and_read)
{
    const char *const names[] = {"a.csv", "a.tsv", "a.sav", "a.zsav", "a.dta"};
    for (size_t i = 0; i < (VRI_HAS_READSTAT ? VRI_COUNT_OF(names) : 2); i++) {
        const transfer t = {rich_data(), temporary(names[i])};
        survive_faults_in(names[i], write_and_read, &t);
        assert_int_equal(files_beside(t.path), 0);
    }
}

static vr_status read_untidy_text(vr_context *faulty, const void *text)
{
    vr_dataset *data;
    VRI_TRY(vr_dataset_read_bytes(
        faulty, text, strlen(text),
        READING(.encoding = "windows-1252", .missing_codes = "999", .totals_row = VR_YES), &data));
    vr_dataset_free(data);
    return VR_OK;
}

static vr_status pass_through_arrow(vr_context *faulty, const void *data)
{
    struct ArrowSchema schema;
    struct ArrowArray array;
    vr_dataset *copy;
    VRI_TRY(vr_dataset_to_arrow(faulty, data, &schema, &array));
    const vr_status status = vr_dataset_from_arrow(faulty, &schema, &array, &copy);
    vr_dataset_free(copy);
    array.release(&array);
    schema.release(&schema);
    return status;
}

TEST(other_sources_of_data)
{
    survive_faults_in("untidy text", read_untidy_text,
                      "Title\n\nname;gr\xf6\xdf"
                      "e;day;day\n;(kg);;\n\"a;b\";1,5;31.01.2020;5%\n"
                      "c;999;01.02.2020;7%\nTotal;1000,5;;\n");
    survive_faults_in("Arrow", pass_through_arrow, rich_data());
}

TEST(the_counts)
{
    print_message("%ld allocations failed, %ld calls cancelled\n", allocations_failed,
                  cancellations);
    require(allocations_failed > 1000 && cancellations > 100);
}

RUN_TESTS(CASE(every_procedure_has_a_call), CASE(with_charts_and_cases), CASE(by_groups),
          CASE(with_new_rows_and_saving), CASE(saving_and_loading), CASE(rendering),
          CASE(files_are_written_and_read), CASE(other_sources_of_data), CASE(the_counts))
