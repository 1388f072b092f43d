/* An expression with its exact derivatives, by reverse-mode automatic differentiation.
 * Griewank and Walther (2008), "Evaluating Derivatives", chapter 3. */
#ifndef VRI_TAPE_H
#define VRI_TAPE_H

#include "expression/program.h"
#include "kernel/arithmetic.h"

enum { VRI_MAX_TAPE = 4096 };

/* It holds no pointer into the data. */
typedef struct vri_tape {
    struct vri_tape_node *nodes;
    size_t count;
    size_t parameters;
    void (*calculate)(vri_arithmetic what, const double *a, const double *b, size_t n, double *out);
} vri_tape;

/* Sets *inputs to the distinct columns that the program reads: in scratch, and ending in NULL. */
vr_status vri_tape_new(vr_context *ctx, vri_pool *pool, const vri_program *program,
                       size_t parameters, vri_tape *out, const double ***inputs);

/* The doubles of room that evaluating this many rows needs. */
static inline size_t vri_tape_room(const vri_tape *tape, size_t rows)
{
    return 2 * tape->count * rows;
}

/* The values of `rows` rows from `first`, within `room`. Unless gradient is NULL, the derivative
 * of row i by parameter j goes to gradient[j * rows + i]. */
const double *vri_tape_evaluate(const vri_tape *tape, const double *parameters,
                                const double *const *inputs, size_t first, size_t rows,
                                double *room, double *gradient);

#endif
