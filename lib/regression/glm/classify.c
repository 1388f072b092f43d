/* How well a binomial model sorts its trials: the table of predictions, the area under the ROC
 * curve, and the test of Hosmer and Lemeshow (1980), "Goodness of fit tests for the multiple
 * logistic regression model". All three come from one walk up the fitted chances. */
#include "kernel/sort/sort.h"
#include "regression/glm/glm.h"

enum { DECILES = 10 };

typedef struct group {
    double trials;
    double events;
    double expected; /* events */
} group;

static void add_group(group *total, group part)
{
    total->trials += part.trials;
    total->events += part.events;
    total->expected += part.expected;
}

static vri_test hosmer_lemeshow(const group *deciles, double conf_level)
{
    double chisq = 0;
    double groups = 0;

    for (size_t k = 0; k < DECILES; k++) {
        const group g = deciles[k];
        const double gap = g.events - g.expected;
        groups += g.trials > 0;
        if (gap != 0)
            chisq += gap * gap / (g.expected * (1 - g.expected / g.trials));
    }
    return vri_chisq_test(groups > 2 ? chisq : NAN, groups - 2, conf_level);
}

/* The rows from order[*at] on that have the same chance. It moves *at past them. */
static group take_ties(const vri_glm_rows *rows, const double *chances, const size_t *order,
                       size_t *at)
{
    const double chance = chances[order[*at]];
    group tie = {0};

    do {
        const size_t i = order[*at];
        const double trials = vri_or(rows->weights, i, 1);
        tie.trials += trials;
        tie.events += trials * rows->y[i];
        ++*at;
    } while (*at < rows->design.source.rows && chances[order[*at]] == chance);

    tie.expected = tie.trials * chance;
    return tie;
}

/* Equal chances stay together, in the first decile that does not lie below them. */
static size_t decile_of(double trials_below, double total)
{
    const double place = ceil(DECILES * trials_below / (total > 2 ? total - 1 : total));
    return (size_t)fmin(fmax(place, 1), DECILES) - 1;
}

vr_status vri_glm_classify(vr_context *ctx, vr_glm *glm, const vri_glm_rows *rows)
{
    const size_t n = rows->design.source.rows;
    double *chances;
    size_t *order;
    VRI_TRY(vri_glm_means(ctx, glm, rows, &chances));
    VRI_TRY(vri_order(ctx, chances, n, &order));

    group deciles[DECILES] = {{0}};
    group below = {0};
    double concordant = 0; /* pairs of an event and a non-event of less chance; a tie counts half */

    for (size_t at = 0; at < n;) {
        const bool is_predicted = chances[order[at]] > 0.5;
        const group tie = take_ties(rows, chances, order, &at);
        const double non_events = tie.trials - tie.events;

        glm->classification[is_predicted][0] += non_events;
        glm->classification[is_predicted][1] += tie.events;
        concordant += tie.events * (below.trials - below.events + non_events / 2);

        add_group(&deciles[decile_of(below.trials, rows->total_weight)], tie);
        add_group(&below, tie);
    }

    glm->core.summary.auc = concordant / (below.events * (below.trials - below.events));
    glm->hosmer_lemeshow = hosmer_lemeshow(deciles, glm->core.conf_level);
    glm->is_classified = true;
    return VR_OK;
}
