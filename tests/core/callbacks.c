#include "support.h"

TEST(a_buffer_keeps_what_fits_and_counts_the_rest)
{
    char bytes[] = "......";
    vr_buffer buffer = {bytes, 5, 0};
    vr_buffer counter = {0};
    for (int i = 0; i < 3; i++)
        require(!vr_buffer_write(&buffer, "abc", 3) && !vr_buffer_write(&counter, "abc", 3));
    assert_string_equal(bytes, "abcab.");
    require(buffer.length == 9 && counter.length == 9);
    require(vr_buffer_write(NULL, "a", 1) && vr_buffer_write(&(vr_buffer){NULL, 1, 0}, "a", 1));
}

static int count_and_cancel(void *calls, const char *stage, double fraction)
{
    ++*(int *)calls;
    return stage && fraction == 0.5;
}

TEST(a_pacer_passes_on_only_the_calls_that_are_due)
{
    int calls = 0;
    vr_pacer slow = {1e6, 0, count_and_cancel, &calls};
    vr_pacer eager = {0, 0, count_and_cancel, &calls};
    for (int i = 0; i < 3; i++) {
        require(!vr_pacer_progress(&slow, "working", 0.5));
        require(vr_pacer_progress(&eager, "working", 0.5) == (i > 0));
    }
    require(calls == 2 && !vr_pacer_progress(NULL, "working", 0.5));
}

RUN_TESTS(CASE(a_buffer_keeps_what_fits_and_counts_the_rest),
          CASE(a_pacer_passes_on_only_the_calls_that_are_due))
