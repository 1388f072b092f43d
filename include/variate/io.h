/* Datasets from files. */
#ifndef VARIATE_IO_H
#define VARIATE_IO_H

#include <variate/dataset.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum vr_separator {
    VR_SEPARATOR_AUTO = 0,
    VR_SEPARATOR_COMMA = 1,
    VR_SEPARATOR_SEMICOLON = 2,
    VR_SEPARATOR_TAB = 3
} vr_separator;

typedef enum vr_decimal {
    VR_DECIMAL_AUTO = 0,
    VR_DECIMAL_POINT = 1,
    VR_DECIMAL_COMMA = 2
} vr_decimal;

typedef struct vr_read_options {
    uint64_t size;     /* sizeof this struct; VR_OPTIONS() sets it */
    int32_t separator; /* a vr_separator; by default, found from the header */
    int32_t decimal;   /* a vr_decimal; by default, found from the numbers */
} vr_read_options;

/** Reads a CSV file whose first line names the variables, on the context's threads. Numbers equal
 *  strtod's in the "C" locale, bit for bit. Free *data with vr_dataset_free(). */
VR_API vr_status vr_dataset_read(vr_context *ctx, const char *path, const vr_read_options *options,
                                 vr_dataset **data);

/** The same, from the bytes of a file. */
VR_API vr_status vr_dataset_read_bytes(vr_context *ctx, const char *bytes, size_t count,
                                       const vr_read_options *options, vr_dataset **data);

#ifdef __cplusplus
}
#endif
#endif
