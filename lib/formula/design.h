/* A design says how variables become the columns of a model. It holds no data, so a fitted model
 * keeps its design and applies it to new rows. */
#ifndef VRI_DESIGN_H
#define VRI_DESIGN_H

#include "formula/frame.h"
#include "formula/timing.h"

enum { VRI_MAX_DESIGN_COLUMNS = 5000 };

typedef enum vri_design_flags {
    VRI_SUM_TO_ZERO = 1,       /* a factor's first level is -1 in each of its columns, not 0 */
    VRI_WITHOUT_RESPONSES = 2, /* the responses are not columns: they may be classes */
    VRI_ROWS_ARE_CELLS = 4     /* each row counts events, so a small model may be saturated */
} vri_design_flags;

/* How one variable enters the columns. */
typedef struct vri_coding {
    const char *name;
    const char *source; /* an expression for its values */
    bool is_factor;
    vri_levels levels; /* of a factor */
    int32_t lowest_power;
    int32_t highest_power;
    double centre;       /* 0; an analysis may set it, to be subtracted before any power */
    vri_binding binding; /* what the expression took from the rows of the fit */
} vri_coding;

/* A column is a product of parts. Each is a power of a number, or marks a level of a factor. */
typedef struct vri_part {
    uint32_t variable;
    int32_t index;    /* the level, or the power */
    bool is_contrast; /* the factor's first level has no column here */
} vri_part;

typedef struct vri_design_column {
    size_t part_count;
    vri_part *parts;
} vri_design_column;

typedef struct vri_design_term {
    const char *name;
    vri_term term;
    size_t first; /* its first column */
    size_t count; /* of its columns */
} vri_design_term;

/* Column 0 is the constant, whether or not the model uses it; then come the terms; and from
 * column p, the responses. */
typedef struct vri_design {
    unsigned flags; /* those of vri_design_flags that shape the columns */
    bool intercept;

    vri_coding *variables; /* numbered as in the formula */
    size_t variable_count;
    size_t response_count;

    vri_design_term *terms;
    size_t term_count;

    size_t p; /* the columns before the responses */
    size_t column_count;
    vri_design_column *columns;
    const char **names;
    size_t *families; /* columns with the same non-zero number are powers of one variable */
} vri_design;

/* Codes factors as R does: in full, unless the term without the factor is in the model.
 * Refuses a factor that is an identifier. */
vr_status vri_design_new(vr_context *ctx, vri_pool *pool, const vri_frame *frame, unsigned flags,
                         vri_design *out);

/* The rows of new data that have every predictor. The frame's responses are left unbound. */
vr_status vri_design_frame(vr_context *ctx, const vri_design *design, const vr_dataset *data,
                           vri_frame *out);

/* The same for the timing's data, in which lag() and diff() follow its time. */
vr_status vri_design_frame_in_time(vr_context *ctx, const vri_design *design, vri_timing *timing,
                                   vri_frame *out);

/* A design's columns over a frame's rows, in blocks. The whole matrix never exists. */
typedef struct vri_design_rows {
    vri_source source; /* has the responses, unless the design or the frame lacks them */
    const vr_context *ctx;
    const vri_design *design;
    const vri_frame *frame;
    int32_t **codes;       /* by variable: each row's level in the design; NULL unless a factor */
    const double *weights; /* the frame's weights times its frequencies; may be replaced */
    size_t first_product;  /* the strip where products begin */
} vri_design_rows;

/* Opens them in scratch. Fails if the frame has a level that the design lacks. */
vr_status vri_design_rows_open(vr_context *ctx, const vri_design *design, const vri_frame *frame,
                               vri_design_rows *out);

#endif
