/* Datasets: named columns of numbers or text, of equal length. */
#ifndef VARIATE_DATASET_H
#define VARIATE_DATASET_H

#include <variate/core.h>
#include <variate/report.h>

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

/** Adds text whose values have an order of their own, as an R factor's do: levels, sorting and `<`
 *  follow it. Row i is categories[codes[i]]; a negative code, or the category "", is missing. The
 *  categories must differ. A file does not keep the order. */
VR_API vr_status vr_dataset_add_categories(vr_context *ctx, vr_dataset *data, const char *name,
                                           const char *const *categories, size_t count,
                                           const int32_t *codes, size_t n);

/** The numbers of rows and of variables; 0 for NULL. */
VR_API size_t vr_dataset_rows(const vr_dataset *data);
VR_API size_t vr_dataset_variables(const vr_dataset *data);

/** A variable's place. A name matches exactly, else in another letter case if only one does. */
VR_API vr_status vr_dataset_find(vr_context *ctx, const vr_dataset *data, const char *name,
                                 size_t *variable);

/** A variable's name. This and the next two lend until the dataset changes, and give NULL for a
 *  place that does not exist. */
VR_API const char *vr_dataset_name(const vr_dataset *data, size_t variable);

/** All the rows of a variable; NULL if it is text. */
VR_API const double *vr_dataset_numbers(const vr_dataset *data, size_t variable);

/** One cell of a text variable; NULL if it is missing, or the variable is numeric. */
VR_API const char *vr_dataset_text(const vr_dataset *data, size_t variable, size_t row);

/** True for an empty cell, a user-missing code, or a place that does not exist. */
VR_API int vr_dataset_is_missing(const vr_dataset *data, size_t variable, size_t row);

/* The dictionary. From here on, a call that fails leaves the dataset as it was. */

/** A date counts days from 1970-01-01; a time and a date-time count seconds, with no time zone. */
typedef enum vr_variable_type {
    VR_TYPE_NUMBER = 0,
    VR_TYPE_DATE = 1,
    VR_TYPE_TIME = 2,
    VR_TYPE_DATE_TIME = 3,
    VR_TYPE_TEXT = 4
} vr_variable_type;

typedef enum vr_level {
    VR_LEVEL_NONE = 0,
    VR_LEVEL_NOMINAL = 1,
    VR_LEVEL_ORDINAL = 2,
    VR_LEVEL_SCALE = 3
} vr_level;

typedef enum vr_display {
    VR_DISPLAY_GENERAL = 0,
    VR_DISPLAY_FIXED = 1,
    VR_DISPLAY_CURRENCY = 2,
    VR_DISPLAY_PERCENT = 3 /* as in SPSS, 12.5 is shown as 12.5% */
} vr_display;

typedef struct vr_variable {
    uint64_t size; /* sizeof this struct; set it first */
    const char *name;
    const char *label;    /* NULL if it has none */
    size_t value_labels;  /* how many */
    size_t missing_codes; /* how many codes and ranges */
    int32_t type;         /* a vr_variable_type */
    int32_t level;        /* a vr_level */
    int32_t display;      /* a vr_display */
    int32_t decimals;
} vr_variable;

/** A labelled value, or a user-missing code or range. */
typedef struct vr_code {
    uint64_t size;     /* sizeof this struct; set it first */
    double low;        /* the value, or the start of the range; NaN for text */
    double high;       /* the same as low unless it is a range */
    const char *text;  /* the value, if the variable is text; else NULL */
    const char *label; /* NULL if it has none */
} vr_code;

/** The texts in these three results are lent until the dataset changes. Labelled numbers come in
 *  ascending order. */
VR_API vr_status vr_dataset_get_variable(vr_context *ctx, const vr_dataset *data, size_t variable,
                                         vr_variable *result);
VR_API vr_status vr_dataset_get_value_label(vr_context *ctx, const vr_dataset *data,
                                            size_t variable, size_t place, vr_code *result);
VR_API vr_status vr_dataset_get_missing_code(vr_context *ctx, const vr_dataset *data,
                                             size_t variable, size_t place, vr_code *result);

/** The name of the variable that an SPSS file was weighted by, or NULL. An analysis of such data
 *  fails with VR_ERROR_DATA unless it is given weights, or the file was read as `unweighted`. */
VR_API const char *vr_dataset_weight(const vr_dataset *data);

/** A cell as people see it: its value label, or its value in the display format; "" if empty.
 *  Like snprintf(), it writes at most `size` bytes and returns the length of the whole text. */
VR_API size_t vr_dataset_display(const vr_dataset *data, size_t variable, size_t row, char *buffer,
                                 size_t size);

/** In these three, a label of NULL or "" removes the label. */
VR_API vr_status vr_dataset_set_label(vr_context *ctx, vr_dataset *data, const char *name,
                                      const char *label);
VR_API vr_status vr_dataset_label_number(vr_context *ctx, vr_dataset *data, const char *name,
                                         double value, const char *label);
VR_API vr_status vr_dataset_label_text(vr_context *ctx, vr_dataset *data, const char *name,
                                       const char *value, const char *label);

/** Says what the numbers of a variable mean, and leaves them as they are. Text stays text. */
VR_API vr_status vr_dataset_set_type(vr_context *ctx, vr_dataset *data, const char *name,
                                     vr_variable_type type);
VR_API vr_status vr_dataset_set_level(vr_context *ctx, vr_dataset *data, const char *name,
                                      vr_level level);

/** `decimals` is from 0 to 16, and 0 for VR_DISPLAY_GENERAL. */
VR_API vr_status vr_dataset_set_display(vr_context *ctx, vr_dataset *data, const char *name,
                                        vr_display display, int32_t decimals);

/** Analyses leave out the values from low to high, both included. The ends may be infinite. */
VR_API vr_status vr_dataset_add_missing_range(vr_context *ctx, vr_dataset *data, const char *name,
                                              double low, double high);
VR_API vr_status vr_dataset_add_missing_text(vr_context *ctx, vr_dataset *data, const char *name,
                                             const char *value);
VR_API vr_status vr_dataset_clear_missing(vr_context *ctx, vr_dataset *data, const char *name);

/* Editing. Rows count from 0. A borrowed array is copied before it would be changed. */

/** Free *copy with vr_dataset_free(). */
VR_API vr_status vr_dataset_copy(vr_context *ctx, const vr_dataset *data, vr_dataset **copy);

/** Removes a variable; the later ones move down a place. */
VR_API vr_status vr_dataset_drop(vr_context *ctx, vr_dataset *data, const char *name);

/** No other variable may have the new name. */
VR_API vr_status vr_dataset_rename(vr_context *ctx, vr_dataset *data, const char *name,
                                   const char *new_name);

/** Gives every variable a name that SPSS and Stata accept: "Weight (kg)" becomes Weight_kg. A
 *  variable that is renamed and has no label gets its old name as one. */
VR_API vr_status vr_dataset_tidy_names(vr_context *ctx, vr_dataset *data);

/** Sets one cell. Each fails for a variable of the other kind. NaN and NULL empty the cell. */
VR_API vr_status vr_dataset_set_number(vr_context *ctx, vr_dataset *data, const char *name,
                                       size_t row, double value);
VR_API vr_status vr_dataset_set_text(vr_context *ctx, vr_dataset *data, const char *name,
                                     size_t row, const char *value);

/** Adds empty rows at the end, in amortised constant time a cell. */
VR_API vr_status vr_dataset_add_rows(vr_context *ctx, vr_dataset *data, size_t count);

/** Adds the rows of `more`, matching variables by name; those that it lacks are left empty. Fails
 *  if it has a variable that `data` lacks, or a value that the two dictionaries read differently.
 */
VR_API vr_status vr_dataset_append(vr_context *ctx, vr_dataset *data, const vr_dataset *more);

/** Sorts by keys such as "region, -income", where '-' means descending. Ties keep their order, and
 *  missing values come last. */
VR_API vr_status vr_dataset_sort(vr_context *ctx, vr_dataset *data, const char *keys);

/** Keeps the rows where the expression is true. */
VR_API vr_status vr_dataset_filter(vr_context *ctx, vr_dataset *data, const char *condition);

/** A row for each group of the variables in `by`, or one row if that is NULL. `summaries` is like
 *  "rows = n(), pay = mean(income)", with n, missing, sum, mean, sd, median, min, max, first and
 *  last. Free *result with vr_dataset_free(). */
VR_API vr_status vr_dataset_aggregate(vr_context *ctx, const vr_dataset *data, const char *by,
                                      const char *summaries, vr_dataset **result);

/* Transformations. Each makes the variable `into`, or replaces the one of exactly that name.
 * `source` is a variable or an expression. Missing values stay missing. */

/** Fails with VR_ERROR_DATA where the result is undefined or infinite, as log(0) is. */
VR_API vr_status vr_dataset_compute(vr_context *ctx, vr_dataset *data, const char *into,
                                    const char *source);

/** Both subtract the mean. The second also divides by the sample standard deviation. */
VR_API vr_status vr_dataset_center(vr_context *ctx, vr_dataset *data, const char *into,
                                   const char *source);
VR_API vr_status vr_dataset_standardize(vr_context *ctx, vr_dataset *data, const char *into,
                                        const char *source);

typedef enum vr_rank_ties {
    VR_RANK_AVERAGE = 0,
    VR_RANK_LOWEST = 1,
    VR_RANK_HIGHEST = 2,
    VR_RANK_DENSE = 3 /* distinct values are numbered 1, 2, 3 */
} vr_rank_ties;

/** The smallest value has rank 1. */
VR_API vr_status vr_dataset_rank(vr_context *ctx, vr_dataset *data, const char *into,
                                 const char *source, vr_rank_ties ties);

/** Applies rules like "1..3 = 1, 9 = NA, 'yes' = 2, missing = 0, else = copy" to the variable
 *  `name`. The first that fits is used, and other values stay. See docs/datasets.md. */
VR_API vr_status vr_dataset_recode(vr_context *ctx, vr_dataset *data, const char *into,
                                   const char *name, const char *rules);

typedef struct vr_bin_options {
    uint64_t size;        /* sizeof this struct; VR_OPTIONS() sets it */
    vr_numbers cuts;      /* ascending points between the bins; or else */
    int32_t bins;         /* how many, of equal width */
    int32_t equal_counts; /* cut at quantiles instead; tied cuts are merged */
    int32_t closed_left;  /* a value on a cut goes in the upper bin, not the lower */
    int32_t reserved;
} vr_bin_options;

/** An ordinal variable of bins, numbered from 1 and labelled with their limits. */
VR_API vr_status vr_dataset_bin(vr_context *ctx, vr_dataset *data, const char *into,
                                const char *source, const vr_bin_options *options);

/** Adds a 0/1 variable NAME_VALUE for each value that occurs, in sorted order; at most 1000. */
VR_API vr_status vr_dataset_add_dummies(vr_context *ctx, vr_dataset *data, const char *name);

/* Sampling. */

typedef enum vr_allocation { VR_ALLOCATE_PROPORTIONAL = 0, VR_ALLOCATE_EQUAL = 1 } vr_allocation;

typedef struct vr_sample_options {
    uint64_t size;       /* sizeof this struct; VR_OPTIONS() sets it */
    uint64_t seed;       /* the same seed gives the same sample on every platform */
    const char *strata;  /* variables whose groups are each sampled */
    const char *cluster; /* variables whose groups are drawn instead of rows */
    const char *filter;  /* the population is the rows where this is true */
    const char *output;  /* a file to write the sample to */
    int32_t n;           /* rows or clusters to draw, over all strata; by name it is "size" */
    int32_t replace;     /* a row or cluster may be drawn again */
    int32_t allocation;  /* a vr_allocation */
    int32_t stage2;      /* rows to draw from each cluster; by default all */
} vr_sample_options;

/** The rows drawn, with source_row, inclusion_probability, sampling_weight and population_units
 *  added; and `draw`, for clusters with replacement. Free *sample with vr_dataset_free(). */
VR_API vr_status vr_dataset_sample(vr_context *ctx, const vr_dataset *data,
                                   const vr_sample_options *options, vr_dataset **sample);

/* The procedures. `variables` is a formula such as "a + b" or ". - id", or NULL for all. None of
 * them changes `data`. Free *report with vr_report_free(). */

typedef struct vr_convert_options {
    uint64_t size;           /* sizeof this struct; VR_OPTIONS() sets it */
    const char *output;      /* the file to write; without one, the report lists the data */
    const char *rename;      /* "new = name, ...", or "auto" for vr_dataset_tidy_names() */
    const char *compute;     /* "name = expression; ..." */
    const char *recode;      /* "name: rules; new = name: rules; ..." */
    const char *standardize; /* "name, new = name, ..." */
    const char *filter;      /* as vr_dataset_filter() */
    const char *sort;        /* as vr_dataset_sort() */
    const void *reserved;
    int32_t value_labels;       /* as in vr_write_options */
    int32_t keep_missing_codes; /* as in vr_write_options */
} vr_convert_options;

/** The dictionary, and how the file was read. */
VR_API vr_status vr_info(vr_context *ctx, const vr_dataset *data, const char *variables,
                         vr_report **report);

/** Makes the changes on a copy, in the order of the fields above, and writes it. */
VR_API vr_status vr_convert(vr_context *ctx, const vr_dataset *data, const char *variables,
                            const vr_convert_options *options, vr_report **report);

/** Draws a sample and reports its design. Without an output file, the report lists the rows. */
VR_API vr_status vr_sample(vr_context *ctx, const vr_dataset *data, const char *variables,
                           const vr_sample_options *options, vr_report **report);

#ifdef __cplusplus
}
#endif
#endif
