/* The variables that a formula or an option names. */
#ifndef VRI_VARIABLE_H
#define VRI_VARIABLE_H

#include "dataset/dataset.h"

enum { VRI_MAX_POWER = 30 };

/* A column of the data, or an expression of columns. */
typedef struct vri_variable {
    const char *name;         /* for reports: "Calc HS", "log(x)" */
    const char *base_name;    /* the name of x in poly(x, 3) */
    const char *source;       /* an expression for its values, without factor() or poly() */
    const vri_column *column; /* its dictionary entry, if it is a column or factor() of one */
    bool is_factor;           /* among a model's terms; any variable may serve as groups */
    int lowest_power;         /* 1 for poly(x, 3); 2 for I(x^2) */
    int highest_power;        /* 3 for poly(x, 3); 2 for I(x^2) */
    const char *role;         /* the option that named it, if the formula did not */
    const char *reference;    /* the level that the user wants first */
    vri_program program;      /* evaluates `source`, once the variable is bound */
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
