/* Reading while the file changes, the pipe is idle or memory is limited. */
#include <fcntl.h>
#include <sys/stat.h>

#include "files.h"

enum { ROWS = 20000 };

static const char *const wide_row = "a long answer that is the same in every row of the file\n";

/* Its time is long past, so that any write changes it. */
static const char *old_file_of(const char *row)
{
    const char *path = temporary("data.csv");
    FILE *out = fopen(path, "w");
    require(out && fputs("x\n", out) >= 0);
    for (int i = 0; i < ROWS; i++)
        require(fputs(row, out) >= 0);
    require(!fclose(out));

    require(!utimensat(AT_FDCWD, path, (struct timespec[2]){{0}}, 0));
    return path;
}

static void shrink(const char *path)
{
    require(!truncate(path, 10));
}

static void write_in_mode(const char *path, const char *mode)
{
    FILE *out = fopen(path, mode);
    require(out && fputs("y\n", out) >= 0 && !fclose(out));
}

static void grow(const char *path)
{
    write_in_mode(path, "a");
}

static void overwrite(const char *path)
{
    write_in_mode(path, "r+");
}

TEST(a_file_that_changes_before_it_is_all_read_is_refused)
{
    void (*const changes[])(const char *) = {shrink, grow, overwrite};

    for (size_t i = 0; i < VRI_COUNT_OF(changes); i++) {
        const char *path = old_file_of(wide_row);
        vri_input *whole;
        vri_input *windowed;
        vri_input *decoded;
        assert_ok(vri_input_open(ctx, path, &whole));
        assert_ok(vri_input_open(ctx, path, &windowed));
        assert_ok(vri_input_open(ctx, path, &decoded));
        assert_ok(vri_input_decode(ctx, decoded, "UTF-8"));

        changes[i](path);

        vri_span text;
        assert_refused(vri_input_whole(ctx, whole, &text), VR_ERROR_FILE, "changed while");
        assert_refused(vri_input_fill(ctx, windowed, 1 << 19), VR_ERROR_FILE, "changed while");
        assert_refused(vri_input_whole(ctx, decoded, &text), VR_ERROR_FILE, "changed while");
    }
}

TEST(a_file_that_is_removed_or_shrinks_once_it_is_loaded_stays_whole)
{
    const char *path = old_file_of("1\n");
    vri_input *input;
    vri_span loaded;
    assert_ok(vri_file_load(ctx, path, &loaded));
    shrink(path);
    assert_memory_equal(loaded.start + loaded.length - 2, "1\n", 2);

    path = old_file_of("1\n");
    assert_ok(vri_input_open(ctx, path, &input));
    require(!remove(path));
    assert_ok(vri_input_whole(ctx, input, &loaded));
    assert_int_equal(loaded.length, 2 + 2 * ROWS);
}

static void free_context(void *context)
{
    vr_context_free(context);
}

/* Reads in a context of its own, and copies any message to the test's. */
static vr_status read_in(const vr_context_options *options, const char *path, size_t *rows)
{
    vr_context *own = vr_context_new(options);
    require(own);
    assert_ok(vri_defer(ctx, free_context, own));

    vr_dataset *data;
    const vr_status status = vr_dataset_read(own, path, NULL, &data);
    *rows = vr_dataset_rows(data);
    vr_dataset_free(data);
    return vri_fail(ctx, status, "%s", vr_context_error(own));
}

#if VRI_HAS_READSTAT
static int grow_file(void *path, const char *stage, double fraction)
{
    (void)stage;
    (void)fraction;
    grow(path);
    return 0;
}
#endif

TEST(an_spss_file_that_changes_is_refused)
{
#if VRI_HAS_READSTAT
    char *path = temporary("data.sav");
    assert_ok(vr_dataset_write(ctx, csv("x\n1\n"), path, NULL));

    size_t rows;
    assert_refused(
        read_in(VR_OPTIONS(vr_context_options, .progress = grow_file, .user = path), path, &rows),
        VR_ERROR_FILE, "changed while");
#else
    skip();
#endif
}

TEST(the_memory_limit_need_hold_only_the_dataset)
{
    const char *path = old_file_of(wide_row);
    const vr_context_options *limited =
        VR_OPTIONS(vr_context_options, .memory_limit = ROWS * strlen(wide_row) / 2);

    size_t rows;
    assert_ok(read_in(limited, path, &rows));
    assert_int_equal(rows, ROWS);

    require(!truncate(path, 100 << 20));
    assert_refused(read_in(limited, path, &rows), VR_ERROR_MEMORY, "8 times the memory limit");
}

/* The other end of a FIFO, which acts when the reader has twice found nothing to read. */
typedef struct slow_writer {
    const char *path;
    const char *text; /* what it then writes; or NULL, to cancel */
    int calls;
} slow_writer;

static int act_after_a_wait(void *user, const char *stage, double fraction)
{
    slow_writer *writer = user;
    (void)stage;
    (void)fraction;

    writer->calls++;
    if (writer->calls != 3)
        return 0;
    if (!writer->text)
        return 1;

    FILE *out = fopen(writer->path, "w");
    require(out && fputs(writer->text, out) >= 0 && !fclose(out));
    return 0;
}

static vr_status read_fifo(const char *path, const char *late_text, size_t *rows)
{
    enum { SECONDS_UNTIL_HUNG = 60 };
    slow_writer writer = {.path = path, .text = late_text};

    alarm(SECONDS_UNTIL_HUNG);
    const vr_status status = read_in(
        VR_OPTIONS(vr_context_options, .progress = act_after_a_wait, .user = &writer), path, rows);
    alarm(0);
    return status;
}

static const char *new_fifo(const char *name)
{
    const char *path = temporary(name);
    require(!mkfifo(path, 0600));
    return path;
}

TEST(cancelling_is_heard_while_a_fifo_has_no_writer_or_an_idle_one)
{
    const char *path = new_fifo("data.csv");
    size_t rows;
    assert_refused(read_fifo(path, NULL, &rows), VR_ERROR_CANCELLED, "reading the file");

    const int writer = open(path, O_RDWR);
    require(writer >= 0 && write(writer, "x\n1\n", 4) == 4);
    assert_refused(read_fifo(path, NULL, &rows), VR_ERROR_CANCELLED, "reading the file");
    close(writer);
}

TEST(a_fifo_waits_for_a_late_writer)
{
    size_t rows;
    assert_ok(read_fifo(new_fifo("data.csv"), "x\n1\n2\n", &rows));
    assert_int_equal(rows, 2);

    assert_refused(read_fifo(new_fifo("data.sav"), "$FL2", &rows), VR_ERROR_FILE, "pipe");
}

RUN_TESTS(CASE(a_file_that_changes_before_it_is_all_read_is_refused),
          CASE(a_file_that_is_removed_or_shrinks_once_it_is_loaded_stays_whole),
          CASE(an_spss_file_that_changes_is_refused),
          CASE(the_memory_limit_need_hold_only_the_dataset),
          CASE(cancelling_is_heard_while_a_fifo_has_no_writer_or_an_idle_one),
          CASE(a_fifo_waits_for_a_late_writer))
