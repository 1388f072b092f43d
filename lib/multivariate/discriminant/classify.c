/* Giving rows a class. */
#include <string.h>

#include "multivariate/discriminant/discriminant.h"
#include "multivariate/space.h"
#include "probability/distributions.h"

typedef struct classifier {
    const vr_discriminant *d;
    vri_design design;
    vri_row_reader reader;
    double *x, *work;    /* the chosen columns less their centre; and room for two more rows */
    double *pooled;      /* squared distances to the classes, by the pooled covariances */
    double *distances;   /* the same, or by each class's own */
    double *log_density; /* with the log prior, and less a constant */
    double *log_priors;
} classifier;

/* The level's place by name; their count if it is not among them. */
static size_t find_level(const vri_levels *levels, const char *name)
{
    size_t k = 0;
    while (k < levels->count && strcmp(levels->names[k], name) != 0)
        k++;
    return k;
}

static void append_levels(vri_levels *to, const vri_levels *from, const vri_levels *except)
{
    for (size_t k = 0; k < from->count; k++) {
        if (find_level(except, from->names[k]) < except->count)
            continue;
        to->values[to->count] = from->values ? from->values[k] : NAN;
        to->texts[to->count] = from->texts ? from->texts[k] : from->names[k];
        to->names[to->count++] = from->names[k];
    }
}

/* Rows that were left out of the fit may have levels that it lacks. This copy of the design lists
 * those after its own, so that such rows can be passed over instead of refused. */
static vr_status admit_unseen_levels(vr_context *ctx, const vri_frame *frame, vri_design *design)
{
    design->variables = VRI_COPY(ctx, &ctx->scratch, design->variables, design->variable_count);
    VRI_ALLOCATED(design->variables);
    for (size_t v = 0; v < design->variable_count; v++) {
        if (!design->variables[v].is_factor)
            continue;
        const vri_levels known = design->variables[v].levels;
        vri_factor seen;
        VRI_TRY(vri_frame_factor(ctx, frame, &frame->formula.variables[v], &seen));
        const size_t room = known.count + seen.levels.count;
        vri_levels all = {0, VRI_SCRATCH(ctx, const char *, room), VRI_SCRATCH(ctx, double, room),
                          VRI_SCRATCH(ctx, const char *, room)};
        VRI_ALLOCATED(all.names && all.values && all.texts);
        append_levels(&all, &known, &(vri_levels){0});
        append_levels(&all, &seen.levels, &known);
        all.values = known.values ? all.values : NULL;
        all.texts = known.texts ? all.texts : NULL;
        design->variables[v].levels = all;
    }
    return VR_OK;
}

static vr_status open_classifier(vr_context *ctx, const vr_discriminant *d, const vri_frame *frame,
                                 bool is_new, classifier *c)
{
    const size_t p = d->raw.rows, count = d->classes.count;
    double *room = VRI_SCRATCH(ctx, double, 3 * p + 4 * count);
    VRI_ALLOCATED(room);
    *c = (classifier){.d = d, .x = room, .work = room + p, .pooled = room + 3 * p};
    c->distances = c->pooled + count;
    c->log_density = c->distances + count;
    c->log_priors = c->log_density + count;
    for (size_t k = 0; k < count; k++)
        c->log_priors[k] = log(d->priors[k]);
    c->design = d->design;
    if (!is_new)
        VRI_TRY(admit_unseen_levels(ctx, frame, &c->design));
    return vri_row_reader_open(ctx, &c->design, frame, d->centre, &c->reader);
}

static double own_distance(const classifier *c, size_t k)
{
    const size_t p = c->d->raw.rows;
    for (size_t j = 0; j < p; j++)
        c->work[j] = c->x[j] - VRI_AT(c->d->class_offsets, j, k);
    vri_whiten_row(&c->d->separate[k], c->work, c->work + p);
    return vri_column_sum_sq((vri_matrix){c->work + p, p, 1}, 0);
}

static bool can_classify(const classifier *c)
{
    int32_t *const *codes = c->reader.rows.codes;
    for (size_t v = 0; v < c->design.variable_count; v++)
        if (codes[v] && (size_t)codes[v][c->reader.row] >= c->d->design.variables[v].levels.count)
            return false; /* missing, or unseen */
    return c->reader.complete;
}

/* Moves to the next row that can be classified, and measures it. */
static bool next_row(classifier *c)
{
    const vr_discriminant *d = c->d;
    const size_t p = d->raw.rows;
    do {
        if (!vri_row_reader_next(&c->reader))
            return false;
    } while (!can_classify(c));
    for (size_t j = 0; j < p; j++)
        c->x[j] = c->reader.x[d->chosen[j]];
    vri_whiten_row(&d->pooled, c->x, c->work);
    for (size_t k = 0; k < d->classes.count; k++)
        c->pooled[k] = vri_squared_distance(c->work, &VRI_AT(d->whitened_means, 0, k), p);
    for (size_t k = 0; k < d->classes.count; k++) {
        c->distances[k] = d->separate ? own_distance(c, k) : c->pooled[k];
        c->log_density[k] =
            c->log_priors[k] - (c->distances[k] + (d->separate ? d->separate[k].log_det : 0)) / 2;
    }
    return true;
}

static size_t largest(const double *values, size_t count)
{
    size_t best = 0;
    for (size_t k = 1; k < count; k++)
        best = values[k] > values[best] ? k : best;
    return best;
}

/* Turns the densities into those of a fit without this row, by a rank-one update: Lachenbruch and
 * Mickey (1968). False if that fit would be singular. */
static bool leave_out(classifier *c, size_t own)
{
    const vr_discriminant *d = c->d;
    const double n = d->scatter.groups[own].n, df = d->separate ? n - 1 : d->scatter.within.df;
    const double pull = n / (n - 1), distance = c->distances[own];
    const double remaining = 1 - pull * distance / df; /* of the determinant of the sums */
    const double shrink = (df - 1) / df;
    if (!(remaining > 1e-10))
        return false;
    double own_term = shrink * pull * pull * distance / remaining;
    if (d->separate)
        own_term += d->separate[own].log_det + log(remaining) - (double)d->raw.rows * log(shrink);
    for (size_t k = 0; !d->separate && k < d->classes.count; k++) {
        const double along = (distance + c->distances[k] - VRI_AT(d->separations, own, k)) / 2;
        c->log_density[k] =
            c->log_priors[k] -
            shrink * (c->distances[k] + pull * along * along / (df * remaining)) / 2;
    }
    c->log_density[own] = c->log_priors[own] - own_term / 2;
    return true;
}

/* Each row's place among the model's classes; their count where it has none. */
static vr_status actual_classes(vr_context *ctx, const vr_discriminant *d, const vri_frame *frame,
                                int32_t **out)
{
    vri_factor factor;
    VRI_TRY(vri_frame_factor(ctx, frame, frame->formula.variables, &factor));
    int32_t *places = VRI_SCRATCH(ctx, int32_t, factor.levels.count + 1);
    VRI_ALLOCATED(places);
    places[0] = (int32_t)d->classes.count;
    for (size_t k = 0; k < factor.levels.count; k++)
        places[k + 1] = (int32_t)find_level(&d->classes, factor.levels.names[k]);
    for (size_t i = 0; i < frame->n; i++)
        factor.codes[i] = places[factor.codes[i] + 1];
    *out = factor.codes;
    return VR_OK;
}

vr_status vri_discriminant_count_hits(vr_context *ctx, vr_discriminant *d, const vri_frame *frame)
{
    const size_t count = d->classes.count;
    classifier c;
    int32_t *actual;
    VRI_TRY(vri_matrix_new(ctx, &d->model.pool, count + 1, count, &d->confusion));
    VRI_TRY(vri_matrix_new(ctx, &d->model.pool, count, count, &d->cross_validated));
    VRI_TRY(actual_classes(ctx, d, frame, &actual));
    VRI_TRY(open_classifier(ctx, d, frame, false, &c));
    while (next_row(&c)) {
        const size_t own = (size_t)actual[c.reader.row];
        VRI_AT(d->confusion, own, largest(c.log_density, count)) += c.reader.weight;
        if (own < count && leave_out(&c, own))
            VRI_AT(d->cross_validated, own, largest(c.log_density, count)) += c.reader.weight;
        VRI_TRY(vri_row_reader_progress(ctx, &c.reader, "classifying rows"));
    }
    return VR_OK;
}

enum { BY_PROBABILITY, BY_SCORES, BY_FUNCTIONS, BY_DISTANCE, RULES };
enum { POSTERIOR, TYPICALITY, DISTANCE, FUNCTION, MEASURES };

typedef struct results {
    vri_column *rules[RULES];
    double **scores;
    double **measures[MEASURES]; /* a column a class */
    double *merits;              /* room for a value a class */
} results;

static vr_status add_class_column(vr_context *ctx, const vr_discriminant *d, vr_dataset *out,
                                  const char *name, const char *label, vri_column **column)
{
    VRI_TRY(vri_dataset_add(ctx, out, name, label, column));
    (*column)->is_text = true;
    for (size_t k = 0, place; k < d->classes.count; k++)
        VRI_TRY(vri_string_set_add(ctx, &(*column)->pool, &(*column)->texts,
                                   vri_span_of(d->classes.names[k]), &place));
    for (size_t i = 0; i < out->rows; i++)
        (*column)->owned[i] = NAN;
    return VR_OK;
}

static vr_status add_results(vr_context *ctx, const vr_discriminant *d, vr_dataset *out, results *r)
{
    const char *const rules[RULES][2] = {{"predicted", "Most probable"},
                                         {"by_scores", "By scores"},
                                         {"by_functions", "By functions"},
                                         {"by_distance", "By distance"}};
    const char *const measures[MEASURES][2] = {{"posterior", "Posterior"},
                                               {"typicality", "Typicality"},
                                               {"distance", "D²"},
                                               {"function", "Function"}};
    const size_t count = d->classes.count;
    r->scores = VRI_SCRATCH(ctx, double *, d->raw.columns + MEASURES * count);
    r->merits = VRI_SCRATCH(ctx, double, count);
    VRI_ALLOCATED(r->scores && r->merits);
    for (size_t rule = 0; rule < RULES; rule++)
        VRI_TRY(add_class_column(ctx, d, out, rules[rule][0], rules[rule][1], &r->rules[rule]));
    for (size_t m = 0; m < d->raw.columns; m++) {
        VRI_TRY(vri_dataset_add_blank(ctx, out, d->function_names[m], NULL, &r->scores[m]));
    }
    for (size_t m = 0; m < MEASURES; m++) {
        r->measures[m] = r->scores + d->raw.columns + m * count;
        for (size_t k = 0; k < count; k++) {
            const char *level = d->classes.names[k];
            const char *name = vri_print(ctx, &ctx->scratch, "%s_%s", measures[m][0], level);
            const char *label = vri_print(ctx, &ctx->scratch, "%s %s", measures[m][1], level);
            VRI_ALLOCATED(name && label);
            VRI_TRY(vri_dataset_add_blank(ctx, out, name, label, &r->measures[m][k]));
            out->columns[out->count - 1]->is_probability = m == POSTERIOR || m == TYPICALITY;
        }
    }
    return VR_OK;
}

static void store_scores(const classifier *c, const results *r, size_t row)
{
    const vr_discriminant *d = c->d;
    const size_t used = (size_t)vri_discriminant_options(d)->functions;
    memset(r->merits, 0, d->classes.count * sizeof *r->merits);
    for (size_t m = 0; m < d->raw.columns; m++) {
        double score = 0;
        for (size_t j = 0; j < d->raw.rows; j++)
            score += c->x[j] * VRI_AT(d->raw, j, m);
        r->scores[m][row] = score;
        for (size_t k = 0; (!used || m < used) && k < d->classes.count; k++)
            r->merits[k] -= pow(score - VRI_AT(d->centroids, k, m), 2);
    }
    r->rules[BY_SCORES]->owned[row] = (double)largest(r->merits, d->classes.count);
}

static void store_functions(const classifier *c, const results *r, size_t row)
{
    const vr_discriminant *d = c->d;
    for (size_t k = 0; k < d->classes.count; k++) {
        double value = VRI_AT(d->classifiers, d->raw.rows, k);
        for (size_t j = 0; j < d->raw.rows; j++)
            value += (c->x[j] + d->centre[d->chosen[j]].hi) * VRI_AT(d->classifiers, j, k);
        r->measures[FUNCTION][k][row] = value;
        /* The same less a term that all classes share, which large means cannot swamp. */
        r->merits[k] = c->log_priors[k] - c->pooled[k] / 2;
    }
    r->rules[BY_FUNCTIONS]->owned[row] = (double)largest(r->merits, d->classes.count);
}

static void store_probabilities(const classifier *c, const results *r, size_t row)
{
    const size_t count = c->d->classes.count, best = largest(c->log_density, count);
    double total = 0;
    for (size_t k = 0; k < count; k++)
        total += exp(c->log_density[k] - c->log_density[best]);
    for (size_t k = 0; k < count; k++) {
        r->measures[POSTERIOR][k][row] = exp(c->log_density[k] - c->log_density[best]) / total;
        r->measures[TYPICALITY][k][row] =
            vri_chisq_tails(c->distances[k], (double)c->d->raw.rows).upper;
        r->measures[DISTANCE][k][row] = c->distances[k];
        r->merits[k] = -c->distances[k];
    }
    r->rules[BY_PROBABILITY]->owned[row] = (double)best;
    r->rules[BY_DISTANCE]->owned[row] = (double)largest(r->merits, count);
}

static vr_status classify(vr_context *ctx, const vr_discriminant *d, const vri_frame *frame,
                          bool is_new, vr_dataset *out)
{
    classifier c;
    results r;
    VRI_TRY(add_results(ctx, d, out, &r));
    VRI_TRY(open_classifier(ctx, d, frame, is_new, &c));
    while (next_row(&c)) {
        const size_t row = is_new ? vri_frame_row(frame, c.reader.row) : c.reader.row;
        VRI_TRY(vri_row_reader_progress(ctx, &c.reader, "classifying rows"));
        if (!isfinite(c.pooled[0] + c.distances[0])) /* too far away to measure */
            continue;
        store_scores(&c, &r, row);
        store_functions(&c, &r, row);
        store_probabilities(&c, &r, row);
    }
    return VR_OK;
}

vr_status vri_discriminant_predict(vr_context *ctx, const vr_model *model, const vr_dataset *data,
                                   vr_dataset *out)
{
    const vr_discriminant *d = (const vr_discriminant *)model;
    vri_frame frame;
    VRI_TRY(vri_design_frame(ctx, &d->design, data, &frame));
    return classify(ctx, d, &frame, true, out);
}

vr_status vri_discriminant_cases(vr_context *ctx, const vr_model *model, const vri_frame *frame,
                                 vr_dataset *out)
{
    const vr_discriminant *d = (const vr_discriminant *)model;
    VRI_TRY(vri_require_same_data(ctx, frame, d->fingerprint));

    vri_column *column;
    int32_t *actual;
    VRI_TRY(actual_classes(ctx, d, frame, &actual));
    VRI_TRY(add_class_column(ctx, d, out, "actual", "Actual", &column));
    for (size_t i = 0; i < frame->n; i++)
        if ((size_t)actual[i] < d->classes.count)
            column->owned[i] = actual[i];
    return classify(ctx, d, frame, false, out);
}
