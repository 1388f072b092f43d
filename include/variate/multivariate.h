/* Multivariate analysis.
 *
 * A model does not point into its data, and many threads may read it. Free it with its own _free
 * function, reports with vr_report_free(), and cases and predictions with vr_dataset_free(). The
 * vr_numbers that a model lends last as long as it does; matrices are by columns.
 *
 * Each _predict function gives a row for each row of newdata, missing where a variable is. Each
 * _cases function takes the data that the model was fitted to, and begins with the column "row".
 * It fails with VR_ERROR_DATA for other data, or for the same rows in another order.
 * Each _load function reads what vr_model_save() wrote of its own kind of model.
 *
 * An analysis whose dominant array alone would pass the memory limit fails at once with
 * VR_ERROR_MEMORY. Its message gives a size that it needs at least; the whole job needs more. */
#ifndef VARIATE_MULTIVARIATE_H
#define VARIATE_MULTIVARIATE_H

#include <variate/analysis.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Tests of means */

typedef struct vr_hotelling_options {
    uint64_t size; /* sizeof this struct; VR_OPTIONS() sets it */
    double conf_level;
    vr_numbers mu; /* the means or differences under the null hypothesis; default all 0 */
    const char *frequencies;
    const char *filter;
    const char *reference;
    const void *reserved;
} vr_hotelling_options;

/** Hotelling's T-squared test of the means of "a + b", or of their differences in the two groups of
 *  "a + b ~ g". Fails with VR_ERROR_DATA if the covariance matrix is singular. */
VR_API vr_status vr_hotelling(vr_context *ctx, const vr_dataset *data, const char *formula,
                              const vr_hotelling_options *options, vr_report **report);

typedef struct vr_manova_options {
    uint64_t size; /* sizeof this struct; VR_OPTIONS() sets it */
    double conf_level;
    const char *frequencies;
    const char *filter;
    int32_t type; /* of sums of squares: 1, 2 or 3; default 3, or 2 if a cell is empty */
    int32_t reserved;
} vr_manova_options;

/** Pillai's, Wilks', the Hotelling-Lawley and Roy's test of each term of "y1 + y2 ~ a * b + x".
 *  Fails with VR_ERROR_DATA if the residuals' covariance matrix is singular. */
VR_API vr_status vr_manova(vr_context *ctx, const vr_dataset *data, const char *formula,
                           const vr_manova_options *options, vr_report **report);

/* Reliability */

typedef struct vr_reliability_options {
    uint64_t size; /* sizeof this struct; VR_OPTIONS() sets it */
    double conf_level;
    const char *frequencies;
    const char *filter;
} vr_reliability_options;

/** Cronbach's alpha for the sum of the items "a + b + c". Fails with VR_ERROR_DATA if an item or
 *  the sum is constant. */
VR_API vr_status vr_reliability(vr_context *ctx, const vr_dataset *data, const char *formula,
                                const vr_reliability_options *options, vr_report **report);

/* Discriminant analysis */

typedef enum vr_discriminant_method {
    VR_DISCRIMINANT_ENTER = 0, /* use every variable */
    VR_DISCRIMINANT_FORWARD = 1,
    VR_DISCRIMINANT_BACKWARD = 2,
    VR_DISCRIMINANT_STEPWISE = 3
} vr_discriminant_method;

typedef struct vr_discriminant_options {
    uint64_t size; /* sizeof this struct; VR_OPTIONS() sets it */
    double f_in;   /* the F to enter; default 3.84 */
    double f_out;  /* the F to stay; default 2.71 */
    double conf_level;
    const char *priors; /* "proportional" (the default), "equal", or a list: "0.2,0.8" */
    const char *frequencies;
    const char *filter;
    const char *reference;
    int32_t method;    /* a vr_discriminant_method */
    int32_t quadratic; /* non-zero: classify with each class's own covariance matrix */
    int32_t functions; /* how many canonical functions classify by scores; default all */
    int32_t confusion; /* a vr_switch: count hits, in a second pass; default yes */
} vr_discriminant_options;

typedef struct vr_discriminant vr_discriminant;

/** Discriminant analysis of "g ~ a + b". O(rows columns^2) time. Fails with VR_ERROR_DATA for a
 *  class of one row, or a variable that is constant or redundant within classes. */
VR_API vr_status vr_discriminant_fit(vr_context *ctx, const vr_dataset *data, const char *formula,
                                     const vr_discriminant_options *options,
                                     vr_discriminant **model);
VR_API void vr_discriminant_free(vr_discriminant *model);
VR_API vr_status vr_discriminant_load(vr_context *ctx, const char *path, vr_discriminant **model);
VR_API vr_status vr_discriminant_load_bytes(vr_context *ctx, const void *bytes, size_t size,
                                            vr_discriminant **model);
VR_API vr_status vr_discriminant_report(vr_context *ctx, const vr_discriminant *model,
                                        vr_report **report);

/** The same handle if the model is a vr_discriminant, and otherwise NULL. */
VR_API vr_discriminant *vr_model_as_discriminant(const vr_model *model);

/** The class by each of four rules (predicted, by_scores, by_functions, by_distance), the scores
 *  LD1, LD2, ..., and for each class C: posterior_C, typicality_C, distance_C and function_C.
 *  The cases have the column actual too, and include the rows whose class is missing. */
VR_API vr_status vr_discriminant_predict(vr_context *ctx, const vr_discriminant *model,
                                         const vr_dataset *newdata, vr_dataset **predictions);
VR_API vr_status vr_discriminant_cases(vr_context *ctx, const vr_discriminant *model,
                                       const vr_dataset *data, vr_dataset **cases);

/** For each canonical function, its sum of squares between classes over that within them. */
VR_API vr_numbers vr_discriminant_eigenvalues(const vr_discriminant *model);

/* Canonical correlation */

typedef struct vr_canonical_options {
    uint64_t size; /* sizeof this struct; VR_OPTIONS() sets it */
    double conf_level;
    const char *frequencies;
    const char *filter;
} vr_canonical_options;

typedef struct vr_canonical vr_canonical;

/** Canonical correlations of "y1 + y2 ~ x1 + x2". O(rows columns^2) time. Fails with VR_ERROR_DATA
 *  if a variable is constant, or redundant on its own side. */
VR_API vr_status vr_canonical_fit(vr_context *ctx, const vr_dataset *data, const char *formula,
                                  const vr_canonical_options *options, vr_canonical **model);
VR_API void vr_canonical_free(vr_canonical *model);
VR_API vr_status vr_canonical_load(vr_context *ctx, const char *path, vr_canonical **model);
VR_API vr_status vr_canonical_load_bytes(vr_context *ctx, const void *bytes, size_t size,
                                         vr_canonical **model);
VR_API vr_status vr_canonical_report(vr_context *ctx, const vr_canonical *model,
                                     vr_report **report);

/** The same handle if the model is a vr_canonical, and otherwise NULL. */
VR_API vr_canonical *vr_model_as_canonical(const vr_model *model);

/** The variates left1, left2, ... and right1, right2, ...; they need both sides' variables. */
VR_API vr_status vr_canonical_predict(vr_context *ctx, const vr_canonical *model,
                                      const vr_dataset *newdata, vr_dataset **predictions);
VR_API vr_status vr_canonical_cases(vr_context *ctx, const vr_canonical *model,
                                    const vr_dataset *data, vr_dataset **cases);

/** The canonical correlations, largest first. */
VR_API vr_numbers vr_canonical_correlations(const vr_canonical *model);

/* Principal components */

typedef enum vr_pca_matrix { VR_PCA_CORRELATION = 0, VR_PCA_COVARIANCE = 1 } vr_pca_matrix;

typedef struct vr_pca_options {
    uint64_t size; /* sizeof this struct; VR_OPTIONS() sets it */
    const char *frequencies;
    const char *filter;
    int32_t matrix;     /* a vr_pca_matrix */
    int32_t components; /* how many to keep; default all */
    int32_t n;          /* non-zero: the data are the correlation or covariance matrix of n rows */
    int32_t reserved;
} vr_pca_options;

typedef struct vr_pca vr_pca;

/** Principal components of "a + b + c". O(rows columns min(rows, columns)) time. Fails with
 *  VR_ERROR_DATA if a variable is constant. */
VR_API vr_status vr_pca_fit(vr_context *ctx, const vr_dataset *data, const char *formula,
                            const vr_pca_options *options, vr_pca **model);
VR_API void vr_pca_free(vr_pca *model);
VR_API vr_status vr_pca_load(vr_context *ctx, const char *path, vr_pca **model);
VR_API vr_status vr_pca_load_bytes(vr_context *ctx, const void *bytes, size_t size, vr_pca **model);
VR_API vr_status vr_pca_report(vr_context *ctx, const vr_pca *model, vr_report **report);

/** The same handle if the model is a vr_pca, and otherwise NULL. */
VR_API vr_pca *vr_model_as_pca(const vr_model *model);

/** The scores PC1, PC2, ... These fail for a model that was fitted to a matrix. */
VR_API vr_status vr_pca_predict(vr_context *ctx, const vr_pca *model, const vr_dataset *newdata,
                                vr_dataset **predictions);
VR_API vr_status vr_pca_cases(vr_context *ctx, const vr_pca *model, const vr_dataset *data,
                              vr_dataset **cases);

/** The eigenvalues, largest first, with those of the components that were not kept. */
VR_API vr_numbers vr_pca_eigenvalues(const vr_pca *model);

/** A row for each variable, and a column for each component that was kept. */
VR_API vr_numbers vr_pca_eigenvectors(const vr_pca *model);

/* Factor analysis */

typedef enum vr_extraction {
    VR_EXTRACTION_ML = 0,  /* maximum likelihood */
    VR_EXTRACTION_PAF = 1, /* iterated principal axes */
    VR_EXTRACTION_PC = 2   /* principal components */
} vr_extraction;

typedef enum vr_rotation {
    VR_ROTATION_VARIMAX = 0,
    VR_ROTATION_QUARTIMAX = 1,
    VR_ROTATION_PROMAX = 2,
    VR_ROTATION_OBLIMIN = 3,
    VR_ROTATION_NONE = 4
} vr_rotation;

typedef struct vr_factor_analysis_options {
    uint64_t size; /* sizeof this struct; VR_OPTIONS() sets it */
    uint64_t seed; /* for parallel analysis */
    double conf_level;
    const char *frequencies;
    const char *filter;
    int32_t factors;  /* how many; default as parallel analysis suggests */
    int32_t method;   /* a vr_extraction */
    int32_t rotation; /* a vr_rotation */
    int32_t parallel; /* a vr_switch: run parallel analysis; default yes */
    int32_t n;        /* non-zero: the data are the correlation or covariance matrix of n rows */
    int32_t reserved;
} vr_factor_analysis_options;

typedef struct vr_factor_analysis vr_factor_analysis;

/** Exploratory factor analysis of "a + b + c", which is "factor" by name. Fails with VR_ERROR_DATA
 *  if the correlation matrix is singular or cannot identify so many factors. */
VR_API vr_status vr_factor_analysis_fit(vr_context *ctx, const vr_dataset *data,
                                        const char *formula,
                                        const vr_factor_analysis_options *options,
                                        vr_factor_analysis **model);
VR_API void vr_factor_analysis_free(vr_factor_analysis *model);
VR_API vr_status vr_factor_analysis_load(vr_context *ctx, const char *path,
                                         vr_factor_analysis **model);
VR_API vr_status vr_factor_analysis_load_bytes(vr_context *ctx, const void *bytes, size_t size,
                                               vr_factor_analysis **model);
VR_API vr_status vr_factor_analysis_report(vr_context *ctx, const vr_factor_analysis *model,
                                           vr_report **report);

/** The same handle if the model is a vr_factor_analysis, and otherwise NULL. */
VR_API vr_factor_analysis *vr_model_as_factor_analysis(const vr_model *model);

/** The regression scores F1, F2, ... These fail for a model that was fitted to a matrix. */
VR_API vr_status vr_factor_analysis_predict(vr_context *ctx, const vr_factor_analysis *model,
                                            const vr_dataset *newdata, vr_dataset **predictions);
VR_API vr_status vr_factor_analysis_cases(vr_context *ctx, const vr_factor_analysis *model,
                                          const vr_dataset *data, vr_dataset **cases);

/** A row for each variable, and a column for each rotated factor: the pattern, if oblique. */
VR_API vr_numbers vr_factor_analysis_loadings(const vr_factor_analysis *model);

/* Clusters */

typedef enum vr_metric {
    VR_METRIC_EUCLIDEAN = 0,
    VR_METRIC_SQUARED = 1,
    VR_METRIC_MANHATTAN = 2,
    VR_METRIC_CHEBYSHEV = 3,
    VR_METRIC_COSINE = 4,      /* 1 - cos */
    VR_METRIC_CORRELATION = 5, /* 1 - r */
    VR_METRIC_MAHALANOBIS = 6  /* unsquared, by the covariances of all rows */
} vr_metric;

typedef enum vr_linkage {
    VR_LINKAGE_WARD = 0, /* R's ward.D2 */
    VR_LINKAGE_SINGLE = 1,
    VR_LINKAGE_COMPLETE = 2,
    VR_LINKAGE_AVERAGE = 3,
    VR_LINKAGE_CENTROID = 4,
    VR_LINKAGE_DIVISIVE = 5 /* DIANA */
} vr_linkage;

typedef struct vr_hclust_options {
    uint64_t size;               /* sizeof this struct; VR_OPTIONS() sets it */
    vr_numbers variable_weights; /* each multiplies its variable's squared differences */
    const char *filter;
    const char *label;   /* a variable that names the rows */
    int32_t linkage;     /* a vr_linkage */
    int32_t metric;      /* a vr_metric */
    int32_t standardize; /* non-zero: first give each variable mean 0 and sample SD 1 */
    int32_t distances;   /* non-zero: the variables are a matrix of distances */
    int32_t clusters;    /* non-zero: cut the tree into this many */
    int32_t reserved2;
} vr_hclust_options;

typedef struct vr_hclust vr_hclust;

/** Hierarchical clustering of the rows of "a + b + c". Agglomeration takes O(rows^2) time. Memory
 *  is O(rows), but O(rows^2) for complete and average linkage and for a distance matrix. The report
 *  takes O(rows^2) time too. */
VR_API vr_status vr_hclust_fit(vr_context *ctx, const vr_dataset *data, const char *formula,
                               const vr_hclust_options *options, vr_hclust **model);
VR_API void vr_hclust_free(vr_hclust *model);
VR_API vr_status vr_hclust_report(vr_context *ctx, const vr_hclust *model, vr_report **report);

/** The same handle if the model is a vr_hclust, and otherwise NULL. */
VR_API vr_hclust *vr_model_as_hclust(const vr_model *model);

/** Each row's cluster and silhouette. Fails unless the option clusters was set. */
VR_API vr_status vr_hclust_cases(vr_context *ctx, const vr_hclust *model, const vr_dataset *data,
                                 vr_dataset **cases);

/** SciPy's linkage matrix. Merge i is four numbers: the two clusters, the height and the size.
 *  The n rows used are clusters 0 to n - 1, and merge i makes cluster n + i. */
VR_API vr_numbers vr_hclust_merges(const vr_hclust *model);

/** Cuts the tree into exactly `count` clusters, which are numbered from 1 as they first appear.
 *  `clusters` takes a number for each row used. */
VR_API vr_status vr_hclust_cut(vr_context *ctx, const vr_hclust *model, size_t count,
                               int32_t *clusters);

typedef enum vr_kmeans_init {
    VR_KMEANS_PLUS_PLUS = 0,
    VR_KMEANS_FIRST = 1 /* the first rows that differ */
} vr_kmeans_init;

typedef struct vr_kmeans_options {
    uint64_t size; /* sizeof this struct; VR_OPTIONS() sets it */
    uint64_t seed;
    vr_numbers variable_weights; /* each multiplies its variable's squared differences */
    const char *filter;
    const void *reserved;
    int32_t clusters;    /* required */
    int32_t init;        /* a vr_kmeans_init */
    int32_t restarts;    /* of k-means++; default 10 */
    int32_t standardize; /* non-zero: first give each variable mean 0 and sample SD 1 */
} vr_kmeans_options;

typedef struct vr_kmeans vr_kmeans;

/** K-means clustering of the rows of "a + b + c". A step takes at most O(rows columns clusters)
 *  time. Fails with VR_ERROR_DATA if there are more clusters than distinct points. */
VR_API vr_status vr_kmeans_fit(vr_context *ctx, const vr_dataset *data, const char *formula,
                               const vr_kmeans_options *options, vr_kmeans **model);
VR_API void vr_kmeans_free(vr_kmeans *model);
VR_API vr_status vr_kmeans_load(vr_context *ctx, const char *path, vr_kmeans **model);
VR_API vr_status vr_kmeans_load_bytes(vr_context *ctx, const void *bytes, size_t size,
                                      vr_kmeans **model);
VR_API vr_status vr_kmeans_report(vr_context *ctx, const vr_kmeans *model, vr_report **report);

/** The same handle if the model is a vr_kmeans, and otherwise NULL. */
VR_API vr_kmeans *vr_model_as_kmeans(const vr_model *model);

/** Each row's cluster, from 1, and its distance to that centre; and for cases, its silhouette. */
VR_API vr_status vr_kmeans_predict(vr_context *ctx, const vr_kmeans *model,
                                   const vr_dataset *newdata, vr_dataset **predictions);
VR_API vr_status vr_kmeans_cases(vr_context *ctx, const vr_kmeans *model, const vr_dataset *data,
                                 vr_dataset **cases);

/** A row for each cluster, and a column for each variable, in its own units. */
VR_API vr_numbers vr_kmeans_centers(const vr_kmeans *model);

/** The sum of squares within each cluster. */
VR_API vr_numbers vr_kmeans_sums_of_squares(const vr_kmeans *model);

/* Multidimensional scaling */

typedef enum vr_mds_method {
    VR_MDS_CLASSICAL = 0,
    VR_MDS_METRIC = 1,
    VR_MDS_NONMETRIC = 2
} vr_mds_method;

typedef enum vr_ties {
    VR_TIES_PRIMARY = 0,  /* equal dissimilarities may have different disparities */
    VR_TIES_SECONDARY = 1 /* they may not */
} vr_ties;

typedef struct vr_mds_options {
    uint64_t size;               /* sizeof this struct; VR_OPTIONS() sets it */
    vr_numbers variable_weights; /* each multiplies its variable's squared differences */
    const char *filter;
    const char *label;   /* a variable that names the rows */
    int32_t method;      /* a vr_mds_method */
    int32_t dimensions;  /* default 2 */
    int32_t metric;      /* a vr_metric */
    int32_t standardize; /* non-zero: first give each variable mean 0 and sample SD 1 */
    int32_t distances;   /* non-zero: the variables are a matrix of distances */
    int32_t ties;        /* a vr_ties, for non-metric scaling */
} vr_mds_options;

typedef struct vr_mds vr_mds;

/** Multidimensional scaling of the rows of "a + b + c", of which there may be 5000. O(rows^2)
 *  memory. Fails with VR_ERROR_DATA if the distances span fewer dimensions than were asked for,
 *  and with VR_ERROR_CONVERGENCE if the stress does not settle. */
VR_API vr_status vr_mds_fit(vr_context *ctx, const vr_dataset *data, const char *formula,
                            const vr_mds_options *options, vr_mds **model);
VR_API void vr_mds_free(vr_mds *model);
VR_API vr_status vr_mds_report(vr_context *ctx, const vr_mds *model, vr_report **report);

/** The same handle if the model is a vr_mds, and otherwise NULL. */
VR_API vr_mds *vr_model_as_mds(const vr_model *model);

/** The map: a row for each row used, and a column for each dimension. */
VR_API vr_numbers vr_mds_coordinates(const vr_mds *model);

/** Kruskal's stress-1 of those coordinates. */
VR_API double vr_mds_stress(const vr_mds *model);

#ifdef __cplusplus
}
#endif
#endif
