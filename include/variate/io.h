/* Datasets from and to files, and other libraries. docs/files.md has the rules and limits. */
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
    VR_SEPARATOR_TAB = 3,
    VR_SEPARATOR_BAR = 4,
    VR_SEPARATOR_SPACE = 5 /* any run of spaces and tabs; for reading only */
} vr_separator;

typedef enum vr_decimal {
    VR_DECIMAL_AUTO = 0,
    VR_DECIMAL_POINT = 1,
    VR_DECIMAL_COMMA = 2
} vr_decimal;

typedef enum vr_date_order {
    VR_DATE_ORDER_AUTO = 0,
    VR_DAY_FIRST = 1,
    VR_MONTH_FIRST = 2
} vr_date_order;

/** An option that means nothing for the file's format is refused. Lists are comma-separated. */
typedef struct vr_read_options {
    uint64_t size;             /* sizeof this struct; VR_OPTIONS() sets it */
    const char *encoding;      /* a name that iconv knows; default UTF-8, or what the file states */
    const char *sheet;         /* a workbook's sheet, by name or number from 1; default the first */
    const char *missing_codes; /* such as "999,refused", or "age=999" for one variable */
    const char *text;          /* variables to read as they are typed */
    const char *catalog;       /* a .sas7bcat file with the value labels of a SAS dataset */
    const void *reserved;
    int32_t separator;  /* a vr_separator; by default, found from the first lines */
    int32_t decimal;    /* a vr_decimal; by default, found from the numbers */
    int32_t header;     /* a vr_switch: whether the first line after `skip` names the variables */
    int32_t skip;       /* lines to pass over at the top; by default, titles are found */
    int32_t skip_end;   /* rows to leave out at the bottom */
    int32_t units_row;  /* a vr_switch: whether the line under the header holds units */
    int32_t totals_row; /* a vr_switch: whether the last row holds totals */
    int32_t date_order; /* a vr_date_order, for 03/04/2024; by default, found from the dates */
    int32_t first_year; /* the earliest year that two digits can stand for, such as 1950 */
    int32_t empty_rows; /* a vr_switch: whether empty rows are kept, as the gaps of a series */
    int32_t unweighted; /* analyses may do without the weight variable of an SPSS file */
    int32_t reserved2;
    int32_t header_rows; /* rows of the header, up to 20: names, and then labels; default 1 */
    int32_t reserved3;
} vr_read_options;

/** Reads .sav, .zsav, .por, .dta, .sas7bdat, .xpt, .xlsx or .xlsm, by the extension, and any other
 *  file as CSV, on the context's threads. Numbers equal strtod's in the "C" locale, bit for bit. A
 * column that can be read two ways is kept as text, and an analysis that uses it fails with the
 * cause. Every report on the dataset names any lines that were left out. Free *data with
 *  vr_dataset_free(). */
VR_API vr_status vr_dataset_read(vr_context *ctx, const char *path, const vr_read_options *options,
                                 vr_dataset **data);

/** The same, from the bytes of a CSV file. */
VR_API vr_status vr_dataset_read_bytes(vr_context *ctx, const char *bytes, size_t count,
                                       const vr_read_options *options, vr_dataset **data);

/** These are for CSV, and are refused for other formats. */
typedef struct vr_write_options {
    uint64_t size;              /* sizeof this struct; VR_OPTIONS() sets it */
    int32_t separator;          /* a vr_separator; by default, a tab in .tsv and else a comma */
    int32_t decimal;            /* a vr_decimal; default a point */
    int32_t value_labels;       /* write labels in place of their codes */
    int32_t keep_missing_codes; /* write user-missing codes, and not empty cells */
} vr_write_options;

/** Writes .csv, .tsv, .txt, .sav, .zsav or .dta, by the extension; `options` may be NULL. A file
 *  already at `path` is replaced whole or not at all. An SPSS file keeps the whole dictionary, or
 *  the call fails with VR_ERROR_DATA and says what the format cannot hold. */
VR_API vr_status vr_dataset_write(vr_context *ctx, const vr_dataset *data, const char *path,
                                  const vr_write_options *options);

/* The Arrow C data and stream interfaces. Their specification fixes these structs and guards. */
#ifndef ARROW_C_DATA_INTERFACE
#define ARROW_C_DATA_INTERFACE
#define ARROW_FLAG_DICTIONARY_ORDERED 1
#define ARROW_FLAG_NULLABLE 2
#define ARROW_FLAG_MAP_KEYS_SORTED 4

#ifdef __GNUC__
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wpadded"
#endif
struct ArrowSchema {
    const char *format, *name, *metadata;
    int64_t flags, n_children;
    struct ArrowSchema **children, *dictionary;
    void (*release)(struct ArrowSchema *);
    void *private_data;
};

struct ArrowArray {
    int64_t length, null_count, offset, n_buffers, n_children;
    const void **buffers;
    struct ArrowArray **children, *dictionary;
    void (*release)(struct ArrowArray *);
    void *private_data;
};
#ifdef __GNUC__
#pragma GCC diagnostic pop
#endif
#endif

#ifndef ARROW_C_STREAM_INTERFACE
#define ARROW_C_STREAM_INTERFACE
struct ArrowArrayStream {
    int (*get_schema)(struct ArrowArrayStream *, struct ArrowSchema *out);
    int (*get_next)(struct ArrowArrayStream *, struct ArrowArray *out);
    const char *(*get_last_error)(struct ArrowArrayStream *);
    void (*release)(struct ArrowArrayStream *);
    void *private_data;
};
#endif

/** A dataset from a record batch: a struct array of numbers, booleans, decimals, text, dates, times
 *  or dictionaries of them. Columns of float64 with no nulls are borrowed, so release `array` only
 *  after vr_dataset_free(). The call releases neither argument. */
VR_API vr_status vr_dataset_from_arrow(vr_context *ctx, const struct ArrowSchema *schema,
                                       const struct ArrowArray *array, vr_dataset **data);

/** A copy of all the batches of a stream, which the caller may then release at once. */
VR_API vr_status vr_dataset_from_arrow_stream(vr_context *ctx, struct ArrowArrayStream *stream,
                                              vr_dataset **data);

/** Fills a record batch, with user-missing codes as nulls and without labels. Numbers are lent:
 *  release `array` before the dataset is changed or freed. On failure both are left released. */
VR_API vr_status vr_dataset_to_arrow(vr_context *ctx, const vr_dataset *data,
                                     struct ArrowSchema *schema, struct ArrowArray *array);

#ifdef __cplusplus
}
#endif
#endif
