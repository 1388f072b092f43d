/* Writing datasets as CSV. */
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "files.h"
#include "io/file.h"

#define WRITING(...) VR_OPTIONS(vr_write_options, __VA_ARGS__)

static const char *text_of(const char *path)
{
    vri_span bytes;
    assert_ok(vri_file_load(ctx, path, &bytes));
    return vri_span_copy(ctx, &ctx->scratch, bytes);
}

TEST(random_datasets_survive_csv)
{
    const char *path = temporary("data.csv");
    for (int seed = 0; seed < 300; seed++) {
        const vr_dataset *data = random_dataset((uint64_t)seed);
        const int32_t decimal = seed % 3;
        assert_ok(
            vr_dataset_write(ctx, data, path, WRITING(.separator = seed % 5, .decimal = decimal)));
        assert_same_values(data, read_with(path, NULL));
    }
}

TEST(text_that_is_like_numbers_or_dates_stays_text)
{
    const char *path = temporary("data.csv");
    const char *text = "id,version,day,x\n,1.10,2024-01-02,1\n12,1.1,2024-01-03,2\n7,beta,,3\n";
    vr_dataset *data;
    assert_ok(
        vr_dataset_read_bytes(ctx, text, strlen(text), READING(.text = "id,version,day"), &data));
    assert_ok(vri_dataset_defer(ctx, data));

    assert_ok(vr_dataset_write(ctx, data, path, NULL));
    assert_same_values(data, file(path));
    require(!column_named(file(path), "version")->read_problem);
}

TEST(formulas_stay_text_and_missing_codes_stay_missing)
{
    const char *path = temporary("data.tsv");
    const vr_dataset *data = csv("=name,x\n=1+1,1\n-a,9\nb,-2\n");
    vri_column *x = data->columns[1];
    x->labels = (vri_label[]){{.value = 1, .text = "@one"}};
    x->label_count = 1;
    assert_ok(vri_add_missing_range(ctx, x, 9, 9));

    assert_ok(vr_dataset_write(ctx, data, path, NULL));
    assert_string_equal(text_of(path), "'=name\tx\n'=1+1\t1\n'-a\t\nb\t-2\n");

    assert_ok(
        vr_dataset_write(ctx, data, path, WRITING(.value_labels = 1, .keep_missing_codes = 1)));
    assert_string_equal(text_of(path), "'=name\tx\n'=1+1\t'@one\n'-a\t9\nb\t-2\n");

    assert_refused(vr_dataset_write(ctx, data, temporary("data.xlsx"), NULL), VR_ERROR_ARGUMENT,
                   "end its name in .csv");
}

TEST(a_full_disk_leaves_the_old_file_and_nothing_else)
{
    char *path = temporary("data.csv");
    assert_ok(vr_dataset_write(ctx, csv("x\n1\n"), path, NULL));
    const vr_dataset *iris = file("examples/data/iris.csv");

    /* A limit on the size of files stands in for the full disk. */
    struct rlimit usual;
    require(!getrlimit(RLIMIT_FSIZE, &usual) && signal(SIGXFSZ, SIG_IGN) != SIG_ERR);
    require(
        !setrlimit(RLIMIT_FSIZE, &(struct rlimit){.rlim_cur = 1000, .rlim_max = usual.rlim_max}));
    const vr_status status = vr_dataset_write(ctx, iris, path, NULL);
    require(!setrlimit(RLIMIT_FSIZE, &usual));

    assert_refused(status, VR_ERROR_FILE, "cannot write");
    assert_string_equal(text_of(path), "x\n1\n");

    /* Only an empty folder can be removed. */
    require(!remove(path));
    *strrchr(path, '/') = 0;
    require(!rmdir(path));
}

TEST(a_new_file_keeps_the_old_permissions_and_links)
{
    const char *path = temporary("data.csv");
    const char *link = temporary("link.csv");
    assert_ok(vr_dataset_write(ctx, csv("x\n1\n"), path, NULL));
    require(!chmod(path, 0640) && !symlink(path, link));

    assert_ok(vr_dataset_write(ctx, csv("x\n2\n"), link, NULL));
    assert_string_equal(text_of(path), "x\n2\n");

    struct stat facts;
    require(!stat(path, &facts) && (facts.st_mode & 0777) == 0640);
}

RUN_TESTS(CASE(random_datasets_survive_csv), CASE(text_that_is_like_numbers_or_dates_stays_text),
          CASE(formulas_stay_text_and_missing_codes_stay_missing),
          CASE(a_full_disk_leaves_the_old_file_and_nothing_else),
          CASE(a_new_file_keeps_the_old_permissions_and_links))
