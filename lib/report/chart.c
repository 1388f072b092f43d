/* Building charts, and reading them back. */
#include "report/chart.h"

#include <string.h>

enum { FEW = 3000, GRID_X = 160, GRID_Y = 100, STRETCHES = 600, NAME_LENGTH = 60 };

static void *room_in(vr_report *report, size_t count, size_t size)
{
    void *memory =
        report->status == VR_OK ? vri_alloc(report->ctx, &report->pool, count, size) : NULL;
    if (!memory && report->status == VR_OK)
        report->status = VR_ERROR_MEMORY;
    return memory;
}

static vri_axis own_axis(vr_report *report, vri_axis axis)
{
    const char **categories =
        axis.categories ? room_in(report, axis.category_count, sizeof *categories) : NULL;
    for (size_t i = 0; categories && i < axis.category_count; i++)
        categories[i] = vri_report_text(report, "%s", axis.categories[i]);
    axis.categories = categories;
    axis.title = vri_report_text(report, "%s", axis.title ? axis.title : "");
    return axis;
}

static const char *file_name(vr_report *report, const char *name)
{
    char plain[NAME_LENGTH + 1] = "";
    size_t length = 0;
    for (; *name && length < NAME_LENGTH; name++) {
        const bool letter = (*name | 0x20) >= 'a' && (*name | 0x20) <= 'z';
        if (letter || (*name >= '0' && *name <= '9'))
            plain[length++] = (char)(*name | 0x20);
        else if (length && plain[length - 1] != '-')
            plain[length++] = '-';
    }
    plain[length - (length && plain[length - 1] == '-')] = '\0';
    for (size_t i = 0; i < report->chart_count; i++)
        if (!strcmp(report->charts[i]->name, plain))
            return vri_report_text(report, "%s_%zu", plain, report->chart_count + 1);
    return vri_report_text(report, "%s", plain);
}

vr_chart *vri_report_add_chart(vr_report *report, const char *name, const char *title, vri_axis x,
                               vri_axis y)
{
    vr_chart *chart = room_in(report, 1, sizeof *chart);
    if (!chart)
        return NULL;
    *chart = (vr_chart){file_name(report, name), vri_report_text(report, "%s", title),
                        own_axis(report, x), own_axis(report, y)};
    if (report->status == VR_OK)
        report->status =
            VRI_GROW(report->ctx, &report->pool, report->charts, report->chart_count + 1);
    if (report->status != VR_OK)
        return NULL;
    return report->charts[report->chart_count++] = chart;
}

static double x_at(const vri_layer *layer, size_t i)
{
    return layer->x ? layer->x[i] : (double)i + 1;
}

/* Halves, so that a span from -1e308 to 1e308 does not overflow. */
static size_t cell_of(double value, double low, double high, size_t cells)
{
    return high > low ? (size_t)((value / 2 - low / 2) / (high / 2 - low / 2 + 0x1p-1074) *
                                 (double)(cells - 1))
                      : 0;
}

static size_t thin_points(const vri_layer *layer, size_t *kept)
{
    double left = INFINITY, right = -INFINITY, bottom = INFINITY, top = -INFINITY;
    bool taken[GRID_X][GRID_Y] = {{false}};
    size_t count = 0;
    for (int choosing = 0; choosing < 2; choosing++)
        for (size_t i = 0; i < layer->count; i++) {
            const double x = x_at(layer, i), y = layer->y[i];
            if (!isfinite(x) || !isfinite(y))
                continue;
            if (!choosing) {
                left = fmin(left, x), right = fmax(right, x), bottom = fmin(bottom, y),
                top = fmax(top, y);
                continue;
            }
            bool *cell = &taken[cell_of(x, left, right, GRID_X)][cell_of(y, bottom, top, GRID_Y)];
            if (!*cell)
                kept[count++] = i;
            *cell = true;
        }
    return count;
}

static size_t thin_line(const vri_layer *layer, size_t *kept)
{
    const double *upper = layer->y2 ? layer->y2 : layer->y;
    const size_t length = vri_divide_up(layer->count, STRETCHES);
    size_t count = 0;
    kept[count++] = 0;
    for (size_t start = 0; start < layer->count; start += length) {
        size_t low = start, high = start;
        for (size_t i = start; i < vri_min_size(start + length, layer->count); i++) {
            low = layer->y[i] < layer->y[low] || isnan(layer->y[low]) ? i : low;
            high = upper[i] > upper[high] || isnan(upper[high]) ? i : high;
        }
        kept[count++] = vri_min_size(low, high);
        kept[count++] = vri_max_size(low, high);
    }
    kept[count++] = layer->count - 1;
    return count;
}

static const double *own_values(vr_report *report, const double *values, const size_t *kept,
                                size_t count, bool numbered)
{
    double *copy = values || numbered ? room_in(report, count, sizeof *copy) : NULL;
    for (size_t i = 0; copy && i < count; i++) {
        const size_t from = kept ? kept[i] : i;
        copy[i] = values ? values[from] : (double)from + 1;
    }
    return copy;
}

void vri_chart_add(vr_report *report, vr_chart *chart, vri_layer layer)
{
    const bool scattered = layer.mark == VR_MARK_POINTS || layer.mark == VR_MARK_LABELS;
    const bool thinned = layer.count > FEW &&
                         (scattered || layer.mark == VR_MARK_LINE || layer.mark == VR_MARK_BAND);
    size_t *kept = thinned ? room_in(report, (size_t)GRID_X * GRID_Y, sizeof *kept) : NULL;
    if (!chart || report->status != VR_OK)
        return;
    const size_t count = !kept       ? layer.count
                         : scattered ? thin_points(&layer, kept)
                                     : thin_line(&layer, kept);
    const char **texts = layer.texts ? room_in(report, count, sizeof *texts) : NULL;
    for (size_t i = 0; texts && i < count; i++)
        texts[i] = vri_report_text(report, "%s", layer.texts[kept ? kept[i] : i]);
    layer = (vri_layer){layer.mark,
                        count,
                        own_values(report, layer.x, kept, count, layer.mark != VR_MARK_HORIZONTAL),
                        own_values(report, layer.y, kept, count, false),
                        own_values(report, layer.x2, kept, count, false),
                        own_values(report, layer.y2, kept, count, false),
                        own_values(report, layer.shades, kept, count, false),
                        texts,
                        layer.series ? vri_report_text(report, "%s", layer.series) : NULL,
                        layer.tone};
    vri_free(&report->pool, kept);
    if (report->status == VR_OK)
        report->status =
            VRI_GROW(report->ctx, &report->pool, chart->layers, chart->layer_count + 1);
    if (report->status == VR_OK)
        chart->layers[chart->layer_count++] = layer;
}

void vri_chart_add_rule(vr_report *report, vr_chart *chart, vr_mark mark, double at, vri_tone tone)
{
    vri_chart_add(report, chart,
                  (vri_layer){mark, 1, mark == VR_MARK_VERTICAL ? &at : NULL,
                              mark == VR_MARK_VERTICAL ? NULL : &at, .tone = tone});
}

const vr_chart *vr_report_chart(const vr_report *report, size_t place)
{
    return report && place < report->chart_count ? report->charts[place] : NULL;
}

const char *vr_chart_name(const vr_chart *chart)
{
    return chart ? chart->name : NULL;
}

const char *vr_chart_title(const vr_chart *chart)
{
    return chart ? chart->title : NULL;
}

const char *vr_chart_axis_title(const vr_chart *chart, vr_axis axis)
{
    return !chart ? NULL : axis == VR_AXIS_X ? chart->x.title : chart->y.title;
}

const char *vr_chart_category(const vr_chart *chart, vr_axis axis, size_t place)
{
    const vri_axis *a = !chart ? NULL : axis == VR_AXIS_X ? &chart->x : &chart->y;
    return a && a->categories && place < a->category_count ? a->categories[place] : NULL;
}

size_t vr_chart_layer_count(const vr_chart *chart)
{
    return chart ? chart->layer_count : 0;
}

vr_status vr_chart_get_layer(vr_context *ctx, const vr_chart *chart, size_t place,
                             vr_chart_layer *layer)
{
    if (!chart || place >= chart->layer_count)
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "the chart has no layer %zu", place);
    const vri_layer *l = &chart->layers[place];
    const vr_chart_layer full = {sizeof full,     l->count,  l->x,     l->y,      l->x2,
                                 l->y2,           l->shades, l->texts, l->series, (int32_t)l->mark,
                                 (int32_t)l->tone};
    return vri_result_store(ctx, layer, &full, sizeof full);
}

static vr_status write_svg(vr_context *ctx, const vr_chart *chart, vr_write_fn write, void *user)
{
    VRI_REQUIRE(ctx, chart);
    VRI_REQUIRE(ctx, write);
    vri_writer out = {.ctx = ctx, .write = write, .user = user};
    VRI_TRY(vri_render_svg(ctx, chart, &out));
    return vri_writer_close(ctx, &out);
}

vr_status vr_chart_write_svg(vr_context *ctx, const vr_chart *chart, vr_write_fn write, void *user)
{
    VRI_RETURN_SCOPED(ctx, write_svg(ctx, chart, write, user));
}
