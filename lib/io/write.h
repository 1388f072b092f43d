/* The options for writing a dataset. */
#ifndef VRI_WRITE_H
#define VRI_WRITE_H

#include <variate/io.h>

#include "core/options.h"

extern const vri_options vri_write_option_rows;

#endif
