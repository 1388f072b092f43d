/* The dendrogram of a hierarchical clustering, with its cut; and the clusters that the cut makes.
 * The tree lies on its side, so that the leaves have room for names. */
#include "multivariate/cluster/cluster_chart.h"
#include "multivariate/cluster/hclust.h"

enum { MOST_LEAVES = 500, MOST_NAMED = 50, SEGMENTS_A_MERGE = 3 };
enum { ABOVE_CUT = 0 };

/* A cluster of the tree, numbered as in tree.h. */
typedef struct node {
    struct node *left;
    struct node *right;
    size_t leaves; /* how many it covers in the chart */
    size_t start;  /* the first of them */
    double place;
    double height;
    int32_t colour; /* its cluster under the cut, from 1; or ABOVE_CUT */
} node;

/* Only the merges from `first_drawn` on are drawn, and their other children stand as leaves. */
typedef struct dendrogram {
    node *nodes;
    size_t count;
    size_t first_drawn;
} dendrogram;

/* `clusters` is NULL if they are not coloured. */
static void link_nodes(const dendrogram *drawing, const vri_tree *tree, const int32_t *clusters)
{
    for (size_t i = 0; i < tree->n; i++)
        drawing->nodes[i] = (node){.leaves = 1, .colour = clusters ? clusters[i] + 1 : ABOVE_CUT};

    for (size_t merge = 0; merge + 1 < tree->n; merge++) {
        node *left = &drawing->nodes[vri_tree_left(tree, merge)];
        node *right = &drawing->nodes[vri_tree_right(tree, merge)];
        const bool is_drawn = tree->n + merge >= drawing->first_drawn;

        drawing->nodes[tree->n + merge] = (node){
            .left = left,
            .right = right,
            .leaves = is_drawn ? left->leaves + right->leaves : 1,
            .height = is_drawn ? vri_tree_height(tree, merge) : 0,
            .colour = left->colour == right->colour ? left->colour : ABOVE_CUT,
        };
    }
}

/* The leaves are shared out from the root down. Then each merge stands midway between its two. */
static void place_nodes(const dendrogram *drawing)
{
    for (size_t i = drawing->count; i-- > drawing->first_drawn;) {
        const node *own = &drawing->nodes[i];
        own->left->start = own->start;
        own->right->start = own->start + own->left->leaves;
    }

    for (size_t i = 0; i < drawing->count; i++) {
        node *own = &drawing->nodes[i];
        const bool is_leaf = i < drawing->first_drawn;
        own->place = is_leaf ? (double)own->start : (own->left->place + own->right->place) / 2;
    }
}

typedef struct segments {
    size_t count;
    double *from_height;
    double *from_place;
    double *to_height;
    double *to_place;
} segments;

static void add_segment(segments *list, double from_height, double from_place, double to_height,
                        double to_place)
{
    list->from_height[list->count] = from_height;
    list->from_place[list->count] = from_place;
    list->to_height[list->count] = to_height;
    list->to_place[list->count] = to_place;
    list->count++;
}

/* The branches of one colour. Each merge is a bar, and a stem to each child. */
static vr_status add_branches(vr_context *ctx, vr_report *report, vr_chart *chart,
                              const dendrogram *drawing, int32_t colour, const char *series)
{
    const size_t most = SEGMENTS_A_MERGE * (drawing->count - drawing->first_drawn);
    segments list = {
        .from_height = VRI_SCRATCH(ctx, double, most),
        .from_place = VRI_SCRATCH(ctx, double, most),
        .to_height = VRI_SCRATCH(ctx, double, most),
        .to_place = VRI_SCRATCH(ctx, double, most),
    };
    VRI_ALLOCATED(list.from_height && list.from_place && list.to_height && list.to_place);

    for (size_t i = drawing->first_drawn; i < drawing->count; i++) {
        const node *own = &drawing->nodes[i];
        const node *left = own->left;
        const node *right = own->right;

        if (own->colour == colour)
            add_segment(&list, own->height, left->place, own->height, right->place);
        if (left->colour == colour)
            add_segment(&list, left->height, left->place, own->height, left->place);
        if (right->colour == colour)
            add_segment(&list, right->height, right->place, own->height, right->place);
    }

    const vri_layer layer = {
        .mark = VR_MARK_SEGMENTS,
        .count = list.count,
        .x = list.from_height,
        .y = list.from_place,
        .x2 = list.to_height,
        .y2 = list.to_place,
        .series = series,
    };
    vri_chart_add(report, chart, layer);
    return VR_OK;
}

/* Midway between the merges below the cut and those above. After an inversion, there may be no one
 * height that makes the cut. */
static void add_cut(vr_report *report, vr_chart *chart, const vri_tree *tree, size_t clusters)
{
    double below = 0;
    double above = INFINITY;
    for (size_t merge = 0; merge + 1 < tree->n; merge++) {
        if (merge < tree->n - clusters)
            below = fmax(below, vri_tree_height(tree, merge));
        else
            above = fmin(above, vri_tree_height(tree, merge));
    }

    if (below <= above)
        vri_chart_add_rule(report, chart, VR_MARK_VERTICAL, below / 2 + above / 2, VRI_GUIDE);
}

static vr_status find_leaf_axis(vr_context *ctx, const vri_subject *subject,
                                const dendrogram *drawing, vri_axis *axis)
{
    const vr_hclust_options *options = subject->options;
    const size_t n = subject->frame->n;
    if (n > MOST_NAMED) {
        *axis = (vri_axis){.title = "Place in the tree", .whole = true};
        return VR_OK;
    }

    const char **row_names;
    VRI_TRY(vri_name_rows(ctx, &ctx->scratch, subject->frame, options->distances, &row_names));

    const char **names = VRI_SCRATCH(ctx, const char *, n);
    VRI_ALLOCATED(names);
    for (size_t i = 0; i < n; i++)
        names[drawing->nodes[i].start] = row_names[i];

    const bool are_numbers = !options->distances && !options->label;
    *axis = (vri_axis){.title = are_numbers ? "Row" : "", .categories = names, .category_count = n};
    return VR_OK;
}

static vr_status draw_dendrogram(vr_context *ctx, const vri_subject *subject, vr_report *report,
                                 const int32_t *clusters)
{
    const vr_hclust *fit = (const vr_hclust *)subject->model;
    const size_t n = fit->tree.n;
    const size_t leaves = vri_min_size(n, MOST_LEAVES);
    const bool is_coloured = fit->clusters > 1 && fit->clusters <= VRI_MOST_COLOURS;

    const dendrogram drawing = {
        .nodes = VRI_SCRATCH(ctx, node, 2 * n - 1),
        .count = 2 * n - 1,
        .first_drawn = 2 * n - leaves,
    };
    VRI_ALLOCATED(drawing.nodes);
    link_nodes(&drawing, &fit->tree, is_coloured ? clusters : NULL);
    place_nodes(&drawing);

    const char *title = "Dendrogram";
    if (leaves < n)
        title = vri_report_text(report, "Dendrogram of the last %zu merges", leaves - 1);

    vri_axis leaf_axis;
    VRI_TRY(find_leaf_axis(ctx, subject, &drawing, &leaf_axis));
    vr_chart *chart =
        vri_report_add_chart(report, "dendrogram", title, (vri_axis){.title = "Height"}, leaf_axis);

    const size_t colours = is_coloured ? fit->clusters : 0;
    for (size_t k = 1; k <= colours; k++) {
        const char *series = vri_report_text(report, "Cluster %zu", k);
        VRI_TRY(add_branches(ctx, report, chart, &drawing, (int32_t)k, series));
    }
    VRI_TRY(add_branches(ctx, report, chart, &drawing, ABOVE_CUT,
                         is_coloured ? "Above the cut" : NULL));

    if (fit->clusters > 1)
        add_cut(report, chart, &fit->tree, fit->clusters);
    return VR_OK;
}

static vr_status paint(vr_context *ctx, const vri_subject *subject, vr_report *report)
{
    const vr_hclust *fit = (const vr_hclust *)subject->model;
    const vr_hclust_options *options = subject->options;

    int32_t *clusters = NULL;
    if (fit->clusters)
        VRI_TRY(vri_tree_cut(ctx, &fit->tree, fit->clusters, &clusters));
    VRI_TRY(draw_dendrogram(ctx, subject, report, clusters));
    if (!clusters || options->distances)
        return VR_OK;

    /* The plane is Euclidean, whatever the metric. */
    const vri_space_options scaling = {
        .variable_weights = options->variable_weights,
        .standardize = options->standardize,
    };
    return vri_draw_clusters(ctx, report, subject->frame, &scaling, clusters, fit->clusters);
}

const vri_painting vri_hclust_charts = {.paint = paint};
