/* How well a binomial model sorts its trials. */
#include "kernel/sort/sort.h"
#include "regression/glm/glm.h"

enum { DECILES = 10 };

typedef struct group {
    double trials, events, expected;
} group;

/* Hosmer and Lemeshow (1980), "Goodness of fit tests for the multiple logistic regression model".
 */
static vri_test hosmer_lemeshow(const group *deciles, double conf_level)
{
    double chisq = 0, groups = 0;
    for (const group *g = deciles; g < deciles + DECILES; g++) {
        const double gap = g->events - g->expected;
        groups += g->trials > 0;
        chisq += gap == 0 ? 0 : gap * gap / (g->expected * (1 - g->expected / g->trials));
    }
    return vri_chisq_test(groups > 2 ? chisq : NAN, groups - 2, conf_level);
}

vr_status vri_glm_classify(vr_context *ctx, vr_glm *glm, const vri_glm_rows *rows)
{
    const size_t n = rows->design.source.rows;
    double *means, total = 0;
    size_t *order;
    VRI_TRY(vri_glm_means(ctx, glm, rows, &means));
    VRI_TRY(vri_order(ctx, means, n, &order));
    for (size_t i = 0; i < n; i++)
        total += vri_or(rows->weights, i, 1);

    /* Equal probabilities stay together, in the first decile that does not lie below them. */
    group deciles[DECILES] = {{0}}, below = {0};
    double concordant = 0;
    for (size_t at = 0; at < n;) {
        const double mu = means[order[at]];
        group tie = {0};
        do {
            const double trials = vri_or(rows->weights, order[at], 1);
            tie.trials += trials, tie.events += trials * rows->y[order[at]];
        } while (++at < n && means[order[at]] == mu);
        const double place = ceil(DECILES * below.trials / (total > 2 ? total - 1 : total));
        group *decile = &deciles[(size_t)fmin(fmax(place, 1), DECILES) - 1];
        *decile = (group){decile->trials + tie.trials, decile->events + tie.events,
                          decile->expected + tie.trials * mu};
        concordant += tie.events * (below.trials - below.events + (tie.trials - tie.events) / 2);
        glm->classification[mu > 0.5][0] += tie.trials - tie.events;
        glm->classification[mu > 0.5][1] += tie.events;
        below.trials += tie.trials, below.events += tie.events;
    }
    glm->core.summary.auc = concordant / (below.events * (below.trials - below.events));
    glm->hosmer_lemeshow = hosmer_lemeshow(deciles, glm->core.conf_level);
    glm->classified = true;
    return VR_OK;
}
