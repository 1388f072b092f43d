/* When value labels make a number a factor. With three values, a factor has 2 df and a covariate
 * has 1. */
#include "dataset/dataset.h"
#include "support.h"

/* Data whose g has this level, and these labels for 1, 2 and 3; NULL leaves a value bare. */
static vr_dataset *labelled(vr_level level, const char *one, const char *two, const char *three)
{
    vr_dataset *data =
        csv("g,y,z\n1,9,1\n1,11,4\n1,12,2\n2,19,8\n2,25,3\n2,21,3\n3,14,7\n3,17,5\n");
    const char *const labels[] = {one, two, three};

    for (size_t i = 0; i < VRI_COUNT_OF(labels); i++)
        if (labels[i])
            assert_ok(vr_dataset_label_number(ctx, data, "g", (double)i + 1, labels[i]));
    data->columns[0]->level = level; /* as a file gives it */
    return data;
}

static double df_in_lm(const vr_dataset *data)
{
    return cell(run("lm", data, "y ~ g"), "anova", "Regression", "df");
}

static double df_in_anova(const vr_dataset *data)
{
    return cell(run("anova", data, "y ~ g"), "anova", "g", "df");
}

TEST(a_fully_labelled_scale_is_groups_only_in_analysis_of_variance)
{
    const vr_dataset *data = labelled(VR_LEVEL_SCALE, "low", "middle", "high");

    assert_near(df_in_lm(data), 1, 0);
    assert_near(df_in_anova(data), 2, 0);
    assert_near(cell(run("anova", data, "y ~ I(g)"), "anova", "I(g)", "df"), 1, 0);
    assert_same_table(run("manova", data, "y + z ~ g"), run("manova", data, "y + z ~ factor(g)"),
                      "multivariate", 0);
}

TEST(a_partly_labelled_variable_is_groups_only_if_its_level_says_so)
{
    assert_near(df_in_anova(labelled(VR_LEVEL_SCALE, "low", NULL, "high")), 1, 0);
    assert_near(df_in_anova(labelled(VR_LEVEL_NONE, "low", NULL, "high")), 1, 0);
    assert_near(df_in_anova(labelled(VR_LEVEL_SCALE, "low", "2", "high")), 1, 0);
    assert_near(df_in_lm(labelled(VR_LEVEL_ORDINAL, "low", "2", "high")), 2, 0);
}

TEST(labels_that_spell_their_numbers_do_not_count)
{
    const vr_level levels[] = {VR_LEVEL_NONE, VR_LEVEL_NOMINAL, VR_LEVEL_ORDINAL, VR_LEVEL_SCALE};

    for (size_t i = 0; i < VRI_COUNT_OF(levels); i++) {
        vr_dataset *data = labelled(levels[i], "1", "2.0", " 03");
        assert_ok(vr_dataset_label_number(ctx, data, "g", 0, "0 (Missing)"));
        assert_ok(vr_dataset_add_missing_range(ctx, data, "g", 0, 0));

        assert_near(df_in_lm(data), 1, 0);
        assert_near(df_in_anova(data), 1, 0);
    }
}

TEST(labels_that_spell_their_numbers_count_where_the_program_sets_the_level)
{
    vr_dataset *data = labelled(VR_LEVEL_NONE, "1", "2", "3");
    assert_ok(vr_dataset_set_level(ctx, data, "g", VR_LEVEL_NOMINAL));
    assert_near(df_in_lm(data), 2, 0);
}

TEST(labels_that_spell_other_numbers_count)
{
    assert_near(df_in_lm(labelled(VR_LEVEL_NONE, "4", "6", "8")), 2, 0);
}

RUN_TESTS(CASE(a_fully_labelled_scale_is_groups_only_in_analysis_of_variance),
          CASE(a_partly_labelled_variable_is_groups_only_if_its_level_says_so),
          CASE(labels_that_spell_their_numbers_do_not_count),
          CASE(labels_that_spell_their_numbers_count_where_the_program_sets_the_level),
          CASE(labels_that_spell_other_numbers_count))
