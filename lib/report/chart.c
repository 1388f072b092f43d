/* Builds a report's charts, with its own copy of all their data. */
#include "report/chart.h"

#include <string.h>

#include "report/thinning.h"

enum { LONGEST_NAME = 60 };

/* The items of a layer that are kept. */
typedef struct selection {
    const size_t *places; /* NULL for all */
    size_t count;
} selection;

static size_t place_of(selection kept, size_t i)
{
    return kept.places ? kept.places[i] : i;
}

/* NULL if this, or anything before it in the report, has failed. */
static void *allocate(vr_report *report, size_t count, size_t size)
{
    if (report->status != VR_OK)
        return NULL;

    void *memory = vri_alloc(report->ctx, &report->pool, count, size);
    if (!memory)
        report->status = VR_ERROR_MEMORY;
    return memory;
}

static const char **copy_texts(vr_report *report, const char *const *texts, selection kept)
{
    if (!texts)
        return NULL;

    const char **copy = allocate(report, kept.count, sizeof *copy);
    for (size_t i = 0; copy && i < kept.count; i++)
        copy[i] = vri_report_text(report, "%s", texts[place_of(kept, i)]);
    return copy;
}

static const double *copy_values(vr_report *report, const double *values, selection kept)
{
    if (!values)
        return NULL;

    double *copy = allocate(report, kept.count, sizeof *copy);
    for (size_t i = 0; copy && i < kept.count; i++)
        copy[i] = values[place_of(kept, i)];
    return copy;
}

static const double *numbers_from_one(vr_report *report, selection kept)
{
    double *numbers = allocate(report, kept.count, sizeof *numbers);
    for (size_t i = 0; numbers && i < kept.count; i++)
        numbers[i] = (double)place_of(kept, i) + 1;
    return numbers;
}

static vri_axis copy_axis(vr_report *report, vri_axis axis)
{
    axis.categories =
        copy_texts(report, axis.categories, (selection){.count = axis.category_count});
    axis.title = vri_report_text(report, "%s", axis.title ? axis.title : "");
    return axis;
}

/* Small letters and digits, with one hyphen for each run of anything else between them. */
static void make_plain(const char *name, char plain[LONGEST_NAME + 1])
{
    size_t length = 0;
    for (; *name && length < LONGEST_NAME; name++) {
        const char c = (char)vri_ascii_lower(*name);
        if ((c >= 'a' && c <= 'z') || (c >= '0' && c <= '9'))
            plain[length++] = c;
        else if (length && plain[length - 1] != '-')
            plain[length++] = '-';
    }

    if (length && plain[length - 1] == '-')
        length--;
    plain[length] = '\0';
}

/* No plain name has an underscore, so one that ends in it and the chart's number is unique. */
static const char *unique_file_name(vr_report *report, const char *name)
{
    char plain[LONGEST_NAME + 1];
    make_plain(name, plain);

    for (size_t i = 0; i < report->chart_count; i++)
        if (!strcmp(report->charts[i]->name, plain))
            return vri_report_text(report, "%s_%zu", plain, report->chart_count + 1);
    return vri_report_text(report, "%s", plain);
}

vr_chart *vri_report_add_chart(vr_report *report, const char *name, const char *title, vri_axis x,
                               vri_axis y)
{
    vr_chart *chart = allocate(report, 1, sizeof *chart);
    if (!chart)
        return NULL;

    chart->name = unique_file_name(report, name);
    chart->title = vri_report_text(report, "%s", title);
    chart->x = copy_axis(report, x);
    chart->y = copy_axis(report, y);
    if (report->status != VR_OK)
        return NULL;

    report->status = VRI_GROW(report->ctx, &report->pool, report->charts, report->chart_count + 1);
    if (report->status != VR_OK)
        return NULL;

    report->charts[report->chart_count++] = chart;
    return chart;
}

static vri_layer copy_layer(vr_report *report, const vri_layer *layer, selection kept)
{
    const bool is_numbered = !layer->x && layer->mark != VR_MARK_HORIZONTAL;

    return (vri_layer){
        .mark = layer->mark,
        .count = kept.count,
        .x = is_numbered ? numbers_from_one(report, kept) : copy_values(report, layer->x, kept),
        .y = copy_values(report, layer->y, kept),
        .x2 = copy_values(report, layer->x2, kept),
        .y2 = copy_values(report, layer->y2, kept),
        .shades = copy_values(report, layer->shades, kept),
        .texts = copy_texts(report, layer->texts, kept),
        .series = layer->series ? vri_report_text(report, "%s", layer->series) : NULL,
        .tone = layer->tone,
    };
}

void vri_chart_add(vr_report *report, vr_chart *chart, vri_layer layer)
{
    if (!chart || report->status != VR_OK)
        return;

    size_t *places = NULL;
    size_t count = layer.count;
    if (vri_needs_thinning(&layer)) {
        places = allocate(report, VRI_MOST_KEPT, sizeof *places);
        if (!places)
            return;
        count = vri_thin(&layer, places);
    }

    const vri_layer copy =
        copy_layer(report, &layer, (selection){.places = places, .count = count});
    vri_free(&report->pool, places);
    if (report->status != VR_OK)
        return;

    report->status = VRI_GROW(report->ctx, &report->pool, chart->layers, chart->layer_count + 1);
    if (report->status == VR_OK)
        chart->layers[chart->layer_count++] = copy;
}

void vri_chart_add_rule(vr_report *report, vr_chart *chart, vr_mark mark, double at, vri_tone tone)
{
    vri_layer rule = {.mark = mark, .count = 1, .tone = tone};
    if (mark == VR_MARK_VERTICAL)
        rule.x = &at;
    else
        rule.y = &at;

    vri_chart_add(report, chart, rule);
}
