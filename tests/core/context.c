#include "core/parallel.h"
#include "support.h"

TEST(the_memory_limit_is_kept_and_handles_outlive_their_context)
{
    vr_context *small = vr_context_new(VR_OPTIONS(vr_context_options, .memory_limit = 100000));
    vr_dataset *data;
    require(vr_dataset_new(small, &data) == VR_OK);
    require(vr_dataset_add_numbers(small, data, "x", doubles(20000), 20000) == VR_ERROR_MEMORY);
    assert_contains(vr_context_error(small), "memory limit");
    require(vr_dataset_variables(data) == 0 && vr_context_peak_memory(small) <= 100000);
    require(vr_dataset_add_numbers(small, data, "x", doubles(9), 9) == VR_OK);
    vr_context_free(small);
    require(vr_dataset_rows(data) == 9);
    vr_dataset_free(data);
}

TEST(options_from_older_and_newer_callers)
{
    struct {
        vr_lm_options known;
        uint64_t newer;
    } options = {{.size = sizeof options}, 0};
    const vr_dataset *data = csv("x,y\n1,1\n2,3\n4,4\n");
    vr_lm *lm;
    assert_ok(vr_lm_fit(ctx, data, "y ~ x", &options.known, &lm));
    vr_lm_summary older = {.size = offsetof(vr_lm_summary, df_model), .df_model = -1};
    assert_ok(vr_lm_get_summary(ctx, lm, &older));
    require(older.n == 3 && older.df_model == -1);
    vr_lm_free(lm);
    options.newer = 1;
    assert_refused(vr_lm_fit(ctx, data, "y ~ x", &options.known, &lm), VR_ERROR_ARGUMENT, "size");
    require(!lm);
}

static size_t squares[64], next_task;

static void square(void *user, size_t task, size_t slot)
{
    (void)user;
    squares[slot] = task * task;
}

static vr_status check_order(void *user, size_t task, size_t slot)
{
    (void)user;
    return task == next_task++ && squares[slot] == task * task && task != 900 ? VR_OK
                                                                              : VR_ERROR_DATA;
}

TEST(tasks_merge_in_order_and_stop_at_a_failure)
{
    ctx->threads = 5;
    const vri_job job = {"testing", 1000, vri_slots(ctx, 1000, 8), NULL, square, check_order};
    require(vri_run_job(ctx, &job) == VR_ERROR_DATA && next_task == 901);
}

RUN_TESTS(CASE(the_memory_limit_is_kept_and_handles_outlive_their_context),
          CASE(options_from_older_and_newer_callers),
          CASE(tasks_merge_in_order_and_stop_at_a_failure))
