/* The tree of a hierarchical clustering, with its cut. It lies on its side, so that the leaves
 * have room for names. */
#include "multivariate/charts.h"

enum { MOST_LEAVES = 500, MOST_NAMED = 50 };
enum { LEFT, RIGHT, HEIGHT, MERGE_FIELDS = 4 };

/* The n rows come first, and then the merges. */
typedef struct node {
    size_t children[2];
    size_t leaves, start; /* the run of leaves that it covers in the chart */
    double place, height;
    int32_t cluster; /* from 1; 0 above the cut */
} node;

typedef struct tree {
    node *nodes;
    size_t n, first, end; /* only the merges from `first` to `end` are drawn */
} tree;

static void lay_out(tree t, const double *merges)
{
    for (size_t i = 0; i < t.end; i++) {
        node *own = &t.nodes[i];
        own->leaves = 1;
        if (i < t.n)
            continue;
        const double *merge = merges + MERGE_FIELDS * (i - t.n);
        own->children[LEFT] = (size_t)merge[LEFT], own->children[RIGHT] = (size_t)merge[RIGHT];
        const node *left = &t.nodes[own->children[LEFT]], *right = &t.nodes[own->children[RIGHT]];
        own->cluster = left->cluster == right->cluster ? left->cluster : 0;
        if (i >= t.first)
            own->leaves = left->leaves + right->leaves, own->height = merge[HEIGHT];
    }
    for (size_t i = t.end; i-- > t.first;) {
        node *left = &t.nodes[t.nodes[i].children[LEFT]];
        left->start = t.nodes[i].start;
        t.nodes[t.nodes[i].children[RIGHT]].start = left->start + left->leaves;
    }
    for (node *own = t.nodes; own < t.nodes + t.end; own++)
        own->place =
            own->leaves == 1
                ? (double)own->start
                : (t.nodes[own->children[LEFT]].place + t.nodes[own->children[RIGHT]].place) / 2;
}

/* Each merge is a bar, and a stem to each child. */
static vr_status add_branches(vr_context *ctx, vr_report *report, vr_chart *chart, tree t,
                              int32_t cluster, const char *series)
{
    const size_t most = 3 * (t.end - t.first);
    double *x = VRI_SCRATCH(ctx, double, 4 * most);
    VRI_ALLOCATED(x);
    double *y = x + most, *x2 = y + most, *y2 = x2 + most;
    size_t count = 0;
    for (const node *own = t.nodes + t.first; own < t.nodes + t.end; own++) {
        if (own->cluster == cluster) {
            y[count] = t.nodes[own->children[LEFT]].place,
            y2[count] = t.nodes[own->children[RIGHT]].place;
            x[count] = x2[count] = own->height;
            count++;
        }
        for (size_t side = LEFT; side <= RIGHT; side++) {
            const node *child = &t.nodes[own->children[side]];
            if (child->cluster != cluster)
                continue;
            y[count] = y2[count] = child->place;
            x[count] = child->height, x2[count++] = own->height;
        }
    }
    vri_chart_add(report, chart,
                  (vri_layer){VR_MARK_SEGMENTS, count, x, y, x2, y2, .series = series});
    return VR_OK;
}

static vr_status draw_tree(vr_context *ctx, const vri_subject *subject, vr_report *report,
                           const int32_t *clusters)
{
    const vr_hclust_options *opt = subject->options;
    const vri_frame *frame = subject->frame;
    const double *merges = vr_hclust_merges((const vr_hclust *)subject->model).values;
    const size_t n = frame->n, count = (size_t)opt->clusters, leaves = vri_min_size(n, MOST_LEAVES);
    const bool coloured = count > 1 && count <= VRI_MOST_COLOURS;
    const tree t = {VRI_SCRATCH(ctx, node, 2 * n - 1), n, 2 * n - leaves, 2 * n - 1};
    const char *names[MOST_NAMED];
    VRI_ALLOCATED(t.nodes);
    for (size_t i = 0; coloured && i < n; i++)
        t.nodes[i].cluster = clusters[i];
    lay_out(t, merges);

    const bool has_names = opt->distances || opt->label;
    const char **row_names = NULL;
    if (n <= MOST_NAMED)
        VRI_TRY(vri_name_rows(ctx, &ctx->scratch, frame, opt->distances, &row_names));
    for (size_t i = 0; row_names && i < n; i++)
        names[t.nodes[i].start] = vri_report_text(report, "%s", row_names[i]);
    const vri_axis axis = n <= MOST_NAMED ? (vri_axis){has_names ? "" : "Row", names, n}
                                          : (vri_axis){"Place in the tree", .whole = true};
    const char *title =
        leaves < n ? vri_report_text(report, "Dendrogram of the last %zu merges", leaves - 1)
                   : "Dendrogram";
    vr_chart *chart = vri_report_add_chart(report, "dendrogram", title, (vri_axis){"Height"}, axis);
    for (int32_t k = 1; coloured && k <= opt->clusters; k++)
        VRI_TRY(
            add_branches(ctx, report, chart, t, k, vri_report_text(report, "Cluster %d", (int)k)));
    VRI_TRY(add_branches(ctx, report, chart, t, 0, coloured ? "Above the cut" : NULL));

    double below = 0, above = INFINITY; /* after an inversion, no one height may make the cut */
    for (size_t i = 0; i + 1 < n; i++)
        if (i < n - count)
            below = fmax(below, merges[MERGE_FIELDS * i + HEIGHT]);
        else
            above = fmin(above, merges[MERGE_FIELDS * i + HEIGHT]);
    if (count > 1 && below <= above)
        vri_chart_add_rule(report, chart, VR_MARK_VERTICAL, below / 2 + above / 2, VRI_GUIDE);
    return VR_OK;
}

static vr_status paint_hclust(vr_context *ctx, const vri_subject *subject, vr_report *report)
{
    const vr_hclust_options *opt = subject->options;
    const size_t n = subject->frame->n, count = (size_t)opt->clusters;
    int32_t *clusters = VRI_SCRATCH(ctx, int32_t, n);
    VRI_ALLOCATED(clusters);
    if (count)
        VRI_TRY(vr_hclust_cut(ctx, (const vr_hclust *)subject->model, count, clusters));
    VRI_TRY(draw_tree(ctx, subject, report, clusters));
    if (!count || opt->distances)
        return VR_OK;
    for (size_t i = 0; i < n; i++)
        clusters[i]--;
    const vri_space_options how = {opt->variable_weights, .standardize = opt->standardize};
    return vri_draw_clusters(ctx, report, subject->frame, &how, clusters, count);
}

const vri_painting vri_hclust_charts = {.paint = paint_hclust};
