/* The variables that a formula or an option names. */
#ifndef VRI_VARIABLE_H
#define VRI_VARIABLE_H

#include "dataset/dataset.h"

enum { VRI_MAX_POWER = 30 };

/* What a variable does in a frame. All but the first come from options. */
typedef enum vri_role {
    VRI_ROLE_FORMULA,     /* a response or predictor */
    VRI_ROLE_FILTER,      /* a row is used only where it is true */
    VRI_ROLE_WEIGHTS,     /* these three must not be negative, and a 0 leaves the row out */
    VRI_ROLE_FREQUENCIES, /* whole numbers */
    VRI_ROLE_TRIALS,
    VRI_ROLE_LABEL, /* names the rows, and may be missing */
    VRI_ROLE_TIME,  /* what lag() and diff() follow */
    VRI_ROLE_BY,    /* splits the rows into groups */
    VRI_ROLE_OTHER  /* the analysis gives it its meaning; a row must just have a value */
} vri_role;

/* A column of the data, or an expression of columns. */
typedef struct vri_variable {
    const char *name;         /* for reports: "Calc HS", "log(x)" */
    const char *base_name;    /* the name of x in poly(x, 3) */
    const char *source;       /* an expression for its values, without factor() or poly() */
    const vri_column *column; /* its dictionary entry, if it is a column or factor() of one */
    bool is_factor;           /* among a model's terms; any variable may serve as groups */
    int lowest_power;         /* 1 for poly(x, 3); 2 for I(x^2) */
    int highest_power;        /* 3 for poly(x, 3); 2 for I(x^2) */
    vri_role role;
    const char *option;    /* the option that named it, if the formula did not */
    const char *reference; /* the level that the user wants first */
    vri_program program;   /* evaluates `source`, once the variable is bound */

    /* What is left of it once its rows have passed in batches. */
    size_t summed_as;                /* its place in the formula whose products were summed */
    const struct vri_levels *levels; /* of a factor, in their final order; else NULL */
} vri_variable;

/* An unbound variable for a node of a formula; or for a column. */
vr_status vri_variable_of_node(vr_context *ctx, const vr_dataset *data, const vri_syntax *syntax,
                               size_t node, vri_variable *out);
vr_status vri_variable_of_column(vr_context *ctx, const vri_column *column, vri_variable *out);

/* The same for an option's value, where a column's name needs no backticks. */
vr_status vri_variable_of_text(vr_context *ctx, const vr_dataset *data, const char *text,
                               vri_variable *out);

/* Makes the variable's program, in scratch, which reads the scope's columns. */
vr_status vri_variable_bind(vr_context *ctx, const vri_scope *scope, vri_variable *variable);

#endif
