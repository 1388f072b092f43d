/* The floating-point environment. Our arithmetic needs the default one: no traps, rounding to
 * nearest, and gradual underflow. A host may have another, so a public call sets the host's aside
 * and then puts it back, flags included. Threads inherit the environment of the one that starts
 * them. */
#ifndef VRI_FLOATING_POINT_H
#define VRI_FLOATING_POINT_H

#include <fenv.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct vri_fp_environment {
    bool is_whole; /* `whole` holds it; otherwise it was the default but for these flags */
    uint16_t x87_status;
    uint32_t sse_status;
    fenv_t whole;
} vri_fp_environment;

/* Saves this thread's environment in *host, and installs the default one. */
void vri_fp_set_aside(vri_fp_environment *host);

void vri_fp_restore(const vri_fp_environment *host);

/* Gives the rest of the block the default environment. VRI_RETURN_SCOPED does that too, so this is
 * the first line of any other public function that computes with doubles or compares them. */
#define VRI_USE_DEFAULT_FLOATING_POINT()                                                           \
    __attribute__((cleanup(vri_fp_restore))) vri_fp_environment host_environment;                  \
    vri_fp_set_aside(&host_environment)

#endif
