/* What all analyses share. One describes itself in a vri_procedure; the code here checks its
 * options and formula, chooses its rows, and owns its memory and report. */
#ifndef VRI_ANALYSIS_H
#define VRI_ANALYSIS_H

#include <variate/analysis.h>

#include "analysis/reading_notes.h"
#include "core/options.h"
#include "formula/batch_reader.h"
#include "formula/products.h"
#include "report/report.h"

/* The formulas that an analysis takes. A frame has the first of them that fits. */
typedef enum vri_shape {
    VRI_ONE = 1 << 0,         /* x */
    VRI_PAIR = 1 << 1,        /* a + b */
    VRI_LIST = 1 << 2,        /* one or more variables */
    VRI_ONE_BY_ONE = 1 << 3,  /* y ~ x, or x ~ g */
    VRI_LIST_BY_ONE = 1 << 4, /* a + b ~ g */
    VRI_MODEL = 1 << 5,       /* y ~ terms */
    VRI_LIST_MODEL = 1 << 6,  /* y1 + y2 ~ terms */
    VRI_OWN_FORMULA = 1 << 7, /* the frame has data, extras and text (perhaps NULL), and no more */
    VRI_NO_DATA = 1 << 8,     /* the frame is empty */
    VRI_SAVED_MODEL = 1 << 9  /* no frame is opened: the file is a saved model, and not data */
} vri_shape;

typedef struct vri_procedure {
    const char *name;
    const char *title;
    const char *summary;
    const char *usage; /* its formulas, for help and messages: "'x' or 'x ~ g'" */
    const vri_options *options;

    unsigned shapes;
    bool keeps_missing; /* it sees rows with missing values, as NaN */
    bool is_utility;    /* not an analysis: it ignores weights, and has no `by` */

    /* Optional: whether the options say that the rows are a matrix, of which half may be blank. */
    bool (*reads_matrix)(const void *options);

    /* Optional. A procedure that has this asks its frame only for what formula/products.h gives, so
     * it runs from sums and from batches, unless this names an option that needs the rows. If it
     * has the option `n`, that gives it the sums of a covariance matrix. */
    const char *(*needs_rows)(const void *options);

    /* One of these two. */
    vr_status (*run)(vr_context *ctx, const vri_frame *frame, const void *options,
                     vr_report *report);
    const struct vri_model_type *model;

    /* Optional: work on all the rows, done once before the groups of `by`. */
    vr_status (*prepare)(vr_context *ctx, const vr_dataset *data, const void *options,
                         const void **shared);
} vri_procedure;

/* The needs_rows of an analysis that never does. */
const char *vri_never_needs_rows(const void *options);

/* Rows for the option tables. The frame acts on the last four by itself. */
#define VRI_CONF_LEVEL(T)                                                                          \
    VRI_NUMBER(T, conf_level, 0.95, VRI_INSIDE(0, 1), "the level of confidence intervals")
#define VRI_ALTERNATIVE(T)                                                                         \
    VRI_CHOICE(T, alternative, "two-sided|less|greater", "the alternative hypothesis")
#define VRI_WEIGHTS(T) VRI_VARIABLE(T, weights, "precision weights")
#define VRI_FREQUENCIES(T) VRI_VARIABLE(T, frequencies, "how many times each row counts")
#define VRI_FILTER(T) VRI_VARIABLE(T, filter, "use only the rows where this is true")
#define VRI_REFERENCE(T) VRI_TEXT(T, reference, "variable=level: the level that comes first")

/* The whole body of a public function that gives a report, for a procedure that has run(). */
vr_status vri_analyse(vr_context *ctx, const vri_procedure *procedure, const vr_dataset *data,
                      const char *formula, const void *options, vr_report **report);
vr_status vri_analyse_input(vr_context *ctx, const vri_procedure *procedure,
                            vri_analysis_input input, const char *formula, const void *options,
                            vr_report **report);

/* Its parts. Options here are already resolved, and results are freed with scratch. */

/* Replaces a caller's options by ones that are. */
vr_status vri_resolve(vr_context *ctx, const vri_procedure *procedure, const void **options);

/* Checks the options and the formula against the input, and chooses the rows. Batches are read to
 * their end and summed; but for VRI_OWN_FORMULA they are left unread, and the frame has no data. */
vr_status vri_frame_open(vr_context *ctx, const vri_procedure *procedure, vri_analysis_input input,
                         const char *formula, const void *options, vri_frame *frame);

/* For a procedure that sums unread batches in its own way: opens the frame of each by these rules,
 * and visits it. `whole` gets the variables and the counts of them all. */
vr_status vri_frame_each_batch(const vri_frame *unread, const vri_procedure *rules,
                               const void *options, vri_batch_visitor visit, void *user,
                               vri_frame *whole);

/* Adds to the report what every report begins with, and then runs the procedure. */
vr_status vri_run_on_frame(vr_context *ctx, const vri_procedure *procedure, const vri_frame *frame,
                           const void *options, vr_report *report);

/* What charts are drawn from. */
typedef struct vri_subject {
    const vri_frame *frame;
    const void *options;
    const vr_model *model; /* NULL unless the analysis fits one */
} vri_subject;

typedef vr_status (*vri_painter)(vr_context *ctx, const vri_subject *subject, vr_report *report);

/* What reports begin with. */

/* Notes the reference level of each factor that has one. */
void vri_report_references(vr_report *report, const vri_design *design);

/* What the formula's names stand for; NULL if memory is short. */
const char *vri_labels_of(vr_context *ctx, vri_pool *pool, const vri_formula *formula);
void vri_report_labels(vr_report *report, const char *labels);

/* Adds the formula, and the rows used and left out. `incomplete` is as in a frame. */
void vri_report_rows(vr_report *report, const char *formula, const vri_row_counts *counts,
                     double incomplete);

/* For an analysis that keeps missing values only to hold their places, as a series does: counts
 * all but `observed` of the rows used as missing. */
void vri_recount_rows(vr_report *report, double observed);

#endif
