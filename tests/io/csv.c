#include <stdio.h>

#include "support.h"

static vr_status read_text(const char *text)
{
    vr_dataset *data;
    const vr_status status = vr_dataset_read_bytes(ctx, text, strlen(text), NULL, &data);
    vr_dataset_free(data);
    return status;
}

TEST(dialects_give_the_same_data)
{
    const char *const files[] = {
        "x,name\n1.5,a b\n,\n-2,c\n", "x,name\r\n1.5,\"a b\"\r\nNA,\r\n\r\n -2 , c",
        "\xEF\xBB\xBFx;name\n1,5;a b\n;\n-2;c\n\n", "x\tname\n1.5\ta b\n\t\n\"-2\"\tc\n"};
    for (size_t i = 0; i < VRI_COUNT_OF(files); i++) {
        const vr_dataset *data = csv(files[i]);
        const double *x = vr_dataset_numbers(data, 0);
        require(x && x[0] == 1.5 && x[vr_dataset_rows(data) - 1] == -2);
        assert_string_equal(vr_dataset_name(data, 0), "x");
        assert_string_equal(vr_dataset_text(data, 1, 0), "a b");
    }
}

TEST(faults_name_their_line)
{
    assert_refused(read_text("a,b\n1,2\n3,4\n5,6,7\n8,9\n"), VR_ERROR_FILE, "line 4 has 3 cells");
    assert_refused(read_text("a,b\n1,2\n3,\"x\n"), VR_ERROR_FILE, "line 3");
    assert_refused(read_text("a,b\n1,\xE9\n"), VR_ERROR_FILE, "UTF-8");
    assert_refused(attempt("lm", csv("a;b\n1,234;5\n"), "b ~ a"), VR_ERROR_DATA, "decimal=");
    assert_refused(read_text("\n"), VR_ERROR_FILE, "empty");
    assert_refused(attempt("lm", csv("x,y\n1,1\n2,5\nten,2\n4,4\n5,1\n"), "y ~ x"), VR_ERROR_DATA,
                   "line 4 has 'ten'");
}

/* Quoted line ends fall on chunk borders, and the last column turns to text at the very end. */
TEST(threads_agree_across_chunks)
{
    enum { ROWS = 60000 };
    char *text = (char *)doubles(8 * ROWS), *at = text + sprintf(text, "i,note,late\n");
    for (int i = 0; i < ROWS; i++)
        at += sprintf(at, "%d,\"a\n1,\"\"b\"\",\n\n%d\",%s\n", i, i % 7, i == ROWS - 1 ? "z" : "1");
    for (ctx->threads = 1; ctx->threads < 4; ctx->threads += 2) {
        const vr_dataset *data = csv(text);
        require(vr_dataset_rows(data) == ROWS);
        for (size_t i = 0; i < ROWS; i++)
            require(vr_dataset_numbers(data, 0)[i] == (double)i);
        assert_string_equal(vr_dataset_text(data, 1, 50000), "a\n1,\"b\",\n\n6");
        assert_string_equal(vr_dataset_text(data, 2, 3), "1");
    }
}

RUN_TESTS(CASE(dialects_give_the_same_data), CASE(faults_name_their_line),
          CASE(threads_agree_across_chunks))
