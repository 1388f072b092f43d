/* Datasets: named columns of numbers or text, of equal length. */
#ifndef VARIATE_DATASET_H
#define VARIATE_DATASET_H

#include <variate/core.h>

#ifdef __cplusplus
extern "C" {
#endif

/** Many threads may read a dataset that nobody is changing. NaN is the missing number. */
typedef struct vr_dataset vr_dataset;

/** A dataset with no variables. The first that is added sets the number of rows. */
VR_API vr_status vr_dataset_new(vr_context *ctx, vr_dataset **data);
VR_API void vr_dataset_free(vr_dataset *data);

/** Adds a copy of values[0..n). The name must be new, and n the number of rows. */
VR_API vr_status vr_dataset_add_numbers(vr_context *ctx, vr_dataset *data, const char *name,
                                        const double *values, size_t n);

/** The same without a copy. The array must outlive the dataset, and is never written to. Its
 *  values may change between calls. */
VR_API vr_status vr_dataset_add_numbers_borrow(vr_context *ctx, vr_dataset *data, const char *name,
                                               const double *values, size_t n);

/** Adds a copy of n UTF-8 strings. NULL and "" are missing. */
VR_API vr_status vr_dataset_add_text(vr_context *ctx, vr_dataset *data, const char *name,
                                     const char *const *values, size_t n);

VR_API size_t vr_dataset_rows(const vr_dataset *data);
VR_API size_t vr_dataset_variables(const vr_dataset *data);

/** A variable's place. A name matches exactly, else in another letter case if only one does. */
VR_API vr_status vr_dataset_find(vr_context *ctx, const vr_dataset *data, const char *name,
                                 size_t *variable);

/* These lend until the dataset changes, and give NULL for a place that does not exist. */

VR_API const char *vr_dataset_name(const vr_dataset *data, size_t variable);

/** All the rows of a variable; NULL if it is text. */
VR_API const double *vr_dataset_numbers(const vr_dataset *data, size_t variable);

/** One cell of a text variable; NULL if it is missing, or the variable is numeric. */
VR_API const char *vr_dataset_text(const vr_dataset *data, size_t variable, size_t row);

#ifdef __cplusplus
}
#endif
#endif
