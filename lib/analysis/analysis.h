/* What all analyses share. One describes itself in a vri_procedure; the code here checks its
 * options and formula, chooses its rows, and owns its memory and report. */
#ifndef VRI_ANALYSIS_H
#define VRI_ANALYSIS_H

#include <variate/analysis.h>

#include "analysis/reading_notes.h"
#include "core/options.h"
#include "core/store.h"
#include "formula/sums.h"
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
    VRI_NO_DATA = 1 << 8      /* the frame is empty */
} vri_shape;

typedef struct vri_procedure vri_procedure;

/* The first member of every fitted model. It is filled in before fit() is called. */
struct vr_model {
    vri_pool pool;
    const vri_procedure *procedure;
    const char *formula;
    const char *labels;  /* what its variables' names stand for; "" if none has a label */
    const void *options; /* resolved */
    vri_reading_notes reading_notes;
    vri_row_counts counts;
    double frame_rows; /* counts.used before fit() left any out; the data are known by it */

    bool has_newdata;              /* it is fitted by name, and new rows will follow */
    bool is_from_sums;             /* it never saw the rows */
    bool is_loaded;                /* it has only what its kind's `store` lists */
    const vr_report *saved_report; /* of a loaded model, unless it updates */
};

struct vri_estimates;

typedef struct vri_model_type {
    size_t size;
    vr_status (*fit)(vr_context *ctx, const vri_frame *frame, vr_model *model);
    vr_status (*report)(vr_context *ctx, const vr_model *model, vr_report *report);
    /* Optional. Each adds columns to `out`: for the rows of new data; and for the rows of the frame
     * that the model was fitted to, after a column of their numbers. */
    vr_status (*predict)(vr_context *ctx, const vr_model *model, const vr_dataset *data,
                         vr_dataset *out);
    vr_status (*cases)(vr_context *ctx, const vr_model *model, const vri_frame *frame,
                       vr_dataset *out);
    /* Optional: fills in a blank view of its coefficients; see model/estimates.h. */
    void (*estimates)(const vr_model *model, struct vri_estimates *out);
    /* Optional: refuses two models of this kind unless their likelihoods are of the same data. */
    vr_status (*require_comparable)(vr_context *ctx, const vr_model *a, const vr_model *b);
    /* Optional: lists the records that predictions and getters need; see analysis/saving.h. */
    vr_status (*store)(vri_store *store, vr_model *model);
    bool updates; /* its report changes after the fit, so `store` lists what that needs too */
} vri_model_type;

struct vri_procedure {
    const char *name, *title, *summary;
    const char *usage; /* its formulas, for help and messages: "'x' or 'x ~ g'" */
    const vri_options *options;
    unsigned shapes;
    bool keeps_missing;                        /* it sees rows with missing values, as NaN */
    bool (*reads_matrix)(const void *options); /* if so, it sees them too: half may be blank */
    bool is_utility; /* not an analysis: it ignores weights, and has no `by` */
    /* Optional: it can run from sums, unless this names an option that needs the rows. */
    const char *(*needs_rows)(const void *options);
    /* Optional: if the options say so, it replaces the data by a dataset of sums. */
    vr_status (*summarise)(vr_context *ctx, const void *options, const vr_dataset **data);
    /* One of these two. */
    vr_status (*run)(vr_context *ctx, const vri_frame *frame, const void *options,
                     vr_report *report);
    const vri_model_type *model;
    /* Optional: work on all the rows, done once before the groups of `by`. */
    vr_status (*prepare)(vr_context *ctx, const vr_dataset *data, const void *options,
                         const void **shared);
};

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

/* The whole bodies of public functions. `model_pointer` is the address of a typed handle. */

vr_status vri_analyse(vr_context *ctx, const vri_procedure *procedure, const vr_dataset *data,
                      const char *formula, const void *options, vr_report **report);
vr_status vri_fit(vr_context *ctx, const vri_procedure *procedure, const vr_dataset *data,
                  const char *formula, const void *options, void *model_pointer);

/* Their parts. Options here are already resolved, and results are freed with scratch. */

/* Replaces a caller's options by ones that are. */
vr_status vri_resolve(vr_context *ctx, const vri_procedure *procedure, const void **options);

vr_status vri_frame_open(vr_context *ctx, const vri_procedure *procedure, const vr_dataset *data,
                         const char *formula, const void *options, vri_frame *frame);

/* A model with its common part filled in, not yet fitted. */
vr_status vri_model_new(vr_context *ctx, const vri_procedure *procedure, const vri_frame *frame,
                        const void *options, vr_model **out);

/* Opens a frame, and fits a new model to it. */
vr_status vri_model_fit(vr_context *ctx, const vri_procedure *procedure, const vr_dataset *data,
                        const char *formula, const void *options, vr_model **out);

/* The frame that the model was fitted to, from the same data. */
vr_status vri_model_frame(vr_context *ctx, const vr_model *model, const vr_dataset *data,
                          vri_frame *out);

#define vri_refuse_other_data(ctx)                                                                 \
    vri_fail(ctx, VR_ERROR_DATA, "these are not the data that the model was fitted to")

vr_status vri_model_describe(vr_context *ctx, const vr_model *model, vr_report *report);
vr_status vri_report_predictions(vr_context *ctx, const vr_model *model, const vr_dataset *newdata,
                                 vr_report *report);

/* The model's table of cases, in scratch. */
vr_status vri_list_cases(vr_context *ctx, const vr_model *model, const vri_frame *frame,
                         vr_dataset **out);

/* What charts are drawn from. */
typedef struct vri_subject {
    const vri_frame *frame;
    const void *options;
    const vr_model *model; /* NULL unless the analysis fits one */
} vri_subject;

typedef vr_status (*vri_painter)(vr_context *ctx, const vri_subject *subject, vr_report *report);

typedef struct vri_request {
    const vri_procedure *procedure;
    const char *formula;
    const void *options;
    bool cases;
    const vr_dataset *newdata;
    vri_painter paint; /* NULL for no charts */
    vr_model **model;  /* optional: gets the model, which is freed with scratch */
} vri_request;

/* Runs an analysis or fits a model, and adds all that was asked for to the report. */
vr_status vri_report_on(vr_context *ctx, const vri_request *request, const vr_dataset *data,
                        vr_report *report);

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
