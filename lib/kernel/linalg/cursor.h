/* Walks rows through a model's coefficients, a block at a time. */
#ifndef VRI_CURSOR_H
#define VRI_CURSOR_H

#include "kernel/linalg/block.h"

typedef struct vri_cursor {
    vr_context *ctx;
    const vri_source *source;
    const vri_dd *coefficients;
    size_t p;

    vri_block block;
    size_t first;     /* the block's first row */
    double *fitted;   /* the block's rows times the coefficients */
    double *room;     /* two strips, which the caller may use between blocks */
    vr_status status; /* check this after the last block */
} vri_cursor;

/* The p coefficients are those of the source's first columns. The cursor lives in scratch. */
vr_status vri_cursor_open(vr_context *ctx, const vri_source *source, const vri_dd *coefficients,
                          size_t p, vri_cursor *cursor);

/* False at the end, or if the caller has cancelled. */
bool vri_cursor_next(vri_cursor *cursor);

#endif
