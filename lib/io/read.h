#ifndef VRI_READ_H
#define VRI_READ_H

#include <variate/io.h>

#include "core/options.h"

extern const vri_options vri_read_option_rows;

#endif
