/* Model formulas: Wilkinson and Rogers (1973), "Symbolic description of factorial models for
 * analysis of variance", with R's spelling. */
#ifndef VRI_FORMULA_H
#define VRI_FORMULA_H

#include "dataset/dataset.h"

enum { VRI_MAX_ORDER = 10, VRI_MAX_TERMS = 20000, VRI_MAX_POWER = 30 };

/* A column of the data, or an expression of columns. */
typedef struct vri_variable {
    const char *name;         /* for reports: "Calc HS", "log(x)" */
    const char *base_name;    /* the name of x in poly(x, 3) */
    const char *source;       /* an expression for its values, without factor() or poly() */
    const vri_column *column; /* its dictionary entry, if it is a column or factor() of one */
    bool is_factor;           /* among a model's terms; any variable may serve as groups */
    int lowest_power, highest_power; /* 1 and 3 for poly(x, 3); 2 and 2 for I(x^2) */
    const char *role;                /* the option that named it, if the formula did not */
    const char *reference;           /* the level that the user wants first */
    vri_program program;
} vri_variable;

typedef struct vri_term {
    uint32_t order;
    uint32_t variables[VRI_MAX_ORDER]; /* ascending */
} vri_term;

typedef struct vri_formula {
    vri_variable *variables; /* the responses first, then those of the terms */
    size_t variable_count;
    size_t response_count; /* without '~', every variable listed */
    vri_term *terms;       /* main effects, then interactions by order */
    size_t term_count;
    bool has_tilde, intercept;
} vri_formula;

/* Leaves the variables unbound. '.' is every column that is neither named on the other side nor
 * marked in `reserved`, which has a flag for each column and may be NULL. */
vr_status vri_formula_parse(vr_context *ctx, const vr_dataset *data, const char *text,
                            const bool *reserved, vri_formula *out);

/* An unbound variable for a node of a formula; or for a column. */
vr_status vri_variable_of_node(vr_context *ctx, const vr_dataset *data, const vri_syntax *syntax,
                               size_t node, vri_variable *out);
vr_status vri_variable_of_column(vr_context *ctx, const vri_column *column, vri_variable *out);

/* The same for an option's value, where a column's name needs no backticks. */
vr_status vri_variable_of_text(vr_context *ctx, const vr_dataset *data, const char *text,
                               vri_variable *out);

vr_status vri_variable_bind(vr_context *ctx, const vri_scope *scope, vri_variable *variable);

/* Whether every variable of `part` is in `whole`. */
bool vri_term_contains(const vri_term *whole, const vri_term *part);

#endif
