/* An expression bound to columns of data, and evaluated a block of rows at a time. */
#ifndef VRI_PROGRAM_H
#define VRI_PROGRAM_H

#include "core/string_set.h"
#include "expression/calendar.h"
#include "expression/functions.h"
#include "expression/syntax.h"
#include "kernel/linalg/block.h"

typedef struct vri_label {
    double value;
    const char *text;
} vri_label;

/* What a name stands for. */
typedef struct vri_operand {
    const char *name;
    const double *values;        /* a value a row, NaN where missing; NULL for a parameter */
    size_t parameter;            /* its place among the parameters */
    const char *const *texts;    /* for text, which `values` then indexes */
    const vri_string_set *order; /* the same texts, if they sort as they are numbered */
    const vri_label *labels;
    size_t label_count;
    bool is_text;
    bool complete;       /* known to be finite in every row */
    vri_meaning meaning; /* in a step of any kind: of the value that it leaves */
} vri_operand;

/* What an expression took from the rows that it was bound to. A model keeps this, so that the
 * expression means the same on new rows. */
typedef struct vri_binding {
    double *summaries; /* the value of each mean() and sd(), in order */
    size_t summary_count;
    char *meanings; /* a digit for each name: its vri_meaning */
} vri_binding;

vr_status vri_binding_copy(vr_context *ctx, vri_pool *pool, const vri_binding *binding,
                           vri_binding *out);

/* The rows that have a place in time, earliest first, and their steps: whole and all different. */
typedef struct vri_time_order {
    const size_t *rows;
    const double *steps;
    size_t count;
} vri_time_order;

/* The rows and names that an expression is bound to. */
typedef struct vri_scope vri_scope;
struct vri_scope {
    size_t rows;
    /* VR_ERROR_FORMULA if the name is unknown. */
    vr_status (*find)(vr_context *ctx, const vri_scope *self, const char *name, vri_operand *out);
    const void *user;
    const double *frequencies; /* optional: what each row counts for in mean() and sd() */
    const vri_binding *fitted; /* optional: these are new rows, for an expression that had this */
    /* Optional: refuses if the row above may not be the step before, as lag() takes it to be. */
    vr_status (*check_steps)(vr_context *ctx, const void *source);
    const void *source;

    /* Optional: lag() follows this order and sees its gaps, and the order of the rows is ignored.
     */
    vr_status (*order_in_time)(vr_context *ctx, void *timing, vri_time_order *out);
    void *timing;
};

typedef enum vri_step_kind {
    VRI_STEP_NUMBER,
    VRI_STEP_COLUMN,
    VRI_STEP_PARAMETER,
    VRI_STEP_OPERATION
} vri_step_kind;

typedef struct vri_step {
    vri_step_kind kind;
    double number;       /* of a number */
    vri_operand operand; /* of a column or parameter; its meaning serves every kind */
    const vri_operation *operation;
} vri_step;

/* Steps for a stack machine. */
typedef struct vri_program {
    vri_step *steps;
    size_t count;
    size_t depth; /* strips of room that evaluation needs */
    vri_binding binding;
} vri_program;

/* Whether the node is a call, such as lag() or mean(), whose value depends on other rows. */
bool vri_looks_across_rows(const vri_node *node);

/* Binds the expression under a node. Whatever looks across rows is worked out here,
 * over all the scope's rows. The result is in scratch. */
vr_status vri_bind(vr_context *ctx, const vri_syntax *syntax, size_t node, const vri_scope *scope,
                   vri_program *out);

/* The column, if the program is nothing more; else NULL. */
const vri_operand *vri_program_column(const vri_program *program);

/* Whether the result is a date, a time or a plain number. */
vri_meaning vri_program_meaning(const vri_program *program);

/* Values for up to VRI_BLOCK rows, chosen as in vri_gather(). The result is a column's own memory
 * or the first strip of `room`. Safe on any thread. */
const double *vri_evaluate(const vri_program *program, const double *parameters, const size_t *rows,
                           size_t first, size_t count, double *room);

/* The same for any number of rows; in scratch unless it is a column's own memory. */
vr_status vri_evaluate_all(vr_context *ctx, const vri_program *program, const size_t *rows,
                           size_t count, const double **values);

/* A NaN result is a missing value if this holds, and otherwise undefined, like log(-1). */
bool vri_reads_missing_value(const vri_program *program, size_t row);

#endif
