/* A line of calls.txt, and the data that it is run on. */
#ifndef TESTS_PROCEDURE_CALL_H
#define TESTS_PROCEDURE_CALL_H

#include <math.h>
#include <string.h>

#include <variate/variate.h>

#include "core/text.h"
#include "kernel/random.h"

enum { LONGEST_CALL = 400, MOST_OPTIONS = 16, MOST_ROWS = 24 };

typedef struct call {
    const char *line, *procedure, *formula;
    const char *options[MOST_OPTIONS + 1];
    char words[LONGEST_CALL]; /* which those point into */
} call;

static inline void add_option(call *c, const char *option)
{
    size_t count = 0;
    while (c->options[count])
        count++;
    if (count < MOST_OPTIONS)
        c->options[count] = option;
}

/* "lm y ~ x --cases --weights=w". The line must outlive the call. */
static inline void parse_call(const char *line, call *c)
{
    *c = (call){.line = line, .procedure = c->words};
    vri_format(c->words, sizeof c->words, "%s", line);
    for (char *dashes = c->words; (dashes = strstr(dashes, " --")); dashes += 3) {
        *dashes = '\0';
        add_option(c, dashes + 3);
    }
    char *space = strchr(c->words, ' ');
    if (space) {
        *space = '\0';
        c->formula = space + 1;
    }
}

static inline bool reads_data(const call *c)
{
    return !strstr("distribution power predict", c->procedure);
}

static inline vr_status run_call(vr_context *context, const call *c, const vr_dataset *data,
                                 vr_report **report)
{
    if (!strcmp(c->procedure, "predict"))
        return vr_run_file(context, c->procedure, "tests/saved/v1/lm.variate", c->formula,
                           c->options, report);
    return vr_run(context, c->procedure, reads_data(c) ? data : NULL, c->formula, c->options,
                  report);
}

/* What is done to the measurements. */
typedef struct hardship {
    const char *name;
    size_t rows;
    double scale, shift;
    size_t period; /* after which the rows repeat, unless 0 */
    double first;  /* in x, unless 0 */
} hardship;

static const hardship ordinary = {"ordinary data", MOST_ROWS, 1};

/* Measurements x, y, z and u, which rise together; a 0/1 outcome b; counts n; weights w; groups g
 * (two, of text), k (three), half and id (of three rows each); and the time t. NULL on failure. */
static inline vr_dataset *data_with(vr_context *context, hardship h)
{
    const char *const names[] = {"x", "y", "z", "u", "b", "n", "w", "k", "half", "id", "t"};
    double columns[VRI_COUNT_OF(names)][MOST_ROWS];
    const char *groups[MOST_ROWS];
    vri_random random = vri_random_seeded(8);
    for (size_t i = 0; i < h.rows; i++) {
        const double others[] = {vri_random_uniform(&random) > 0.5,
                                 1 + (double)vri_random_below(&random, 3),
                                 0.5 + vri_random_uniform(&random),
                                 (double)(i % 3),
                                 i >= h.rows / 2,
                                 floor((double)i / 3),
                                 (double)i + 1};
        for (size_t j = 0; j < VRI_COUNT_OF(names); j++)
            columns[j][i] =
                j >= 4 ? others[j - 4]
                : h.period && i >= h.period
                    ? columns[j][i - h.period]
                    : h.shift + h.scale * (1 + vri_random_uniform(&random) + (double)i / 8);
        groups[i] = i % 2 ? "<a>" : "b";
    }
    if (h.first != 0)
        columns[0][0] = h.first;
    vr_dataset *data;
    bool made = !vr_dataset_new(context, &data);
    for (size_t j = 0; made && j < VRI_COUNT_OF(names); j++)
        made = !vr_dataset_add_numbers(context, data, names[j], columns[j], h.rows);
    if (made && !vr_dataset_add_text(context, data, "g", groups, h.rows))
        return data;
    vr_dataset_free(data);
    return NULL;
}

#endif
