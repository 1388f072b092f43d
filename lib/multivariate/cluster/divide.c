/* DIANA: Macnaughton-Smith and others (1964); Kaufman and Rousseeuw (1990), chapter 6. */
#include "multivariate/cluster/linkage.h"

typedef struct member {
    size_t object;
    double to_all, to_splinter; /* sums of distances within its cluster */
} member;

/* Sets the sums, and finds the diameter. */
static vr_status measure(vr_context *ctx, const vri_space *space, member *members, size_t count,
                         double progress, double *diameter)
{
    *diameter = 0;
    for (size_t i = 0; i < count; i++) {
        members[i].to_all = members[i].to_splinter = 0;
        for (size_t other = 0; other < i; other++) {
            const double d = vri_space_distance(space, members[i].object, members[other].object);
            members[i].to_all += d, members[other].to_all += d;
            *diameter = d > *diameter ? d : *diameter;
        }
        if (i % 256 == 0)
            VRI_TRY(vri_progress(ctx, "dividing clusters", progress));
    }
    return VR_OK;
}

/* The most remote member leaves, and then each that is nearer on average to those who left than to
 * those who stay. Moves them to the front, and counts them. */
static vr_status splinter(vr_context *ctx, const vri_space *space, member *members, size_t count,
                          double progress, size_t *leavers)
{
    size_t gone = 0;
    for (; gone + 1 < count; gone++) {
        size_t best = count;
        double most = 0;
        for (size_t i = gone; i < count; i++) {
            const member *m = &members[i];
            const double gain = (m->to_all - m->to_splinter) / (double)(count - gone - 1) -
                                (gone ? m->to_splinter / (double)gone : 0);
            if (gain > most)
                best = i, most = gain;
        }
        if (best == count)
            break;
        const member leaver = members[best];
        members[best] = members[gone];
        members[gone] = leaver;
        for (size_t i = gone + 1; i < count; i++)
            members[i].to_splinter += vri_space_distance(space, leaver.object, members[i].object);
        if (gone % 256 == 255)
            VRI_TRY(vri_progress(ctx, "dividing clusters", progress));
    }
    *leavers = gone;
    return VR_OK;
}

vr_status vri_divide(vr_context *ctx, const vri_space *space, vri_join *joins)
{
    const size_t n = space->n;
    member *members = VRI_SCRATCH(ctx, member, n);
    size_t *ends = VRI_SCRATCH(ctx, size_t, n); /* of the cluster that starts at each place */
    VRI_ALLOCATED(members && ends);
    for (size_t i = 0; i < n; i++)
        members[i].object = i;
    ends[0] = n;
    for (size_t first = 0, left = n - 1; left;) {
        member *cluster = members + first;
        const size_t count = ends[first] - first;
        const double progress = 1 - (double)left / (double)n;
        double diameter;
        VRI_TRY(measure(ctx, space, cluster, count, progress, &diameter));
        if (diameter == 0) {
            for (size_t i = 1; i < count; i++)
                joins[--left] = (vri_join){cluster->object, cluster[i].object, 0};
            first += count;
            continue;
        }
        size_t gone;
        VRI_TRY(splinter(ctx, space, cluster, count, progress, &gone));
        joins[--left] = (vri_join){cluster->object, cluster[gone].object, diameter};
        ends[first + gone] = ends[first];
        ends[first] = first + gone;
    }
    return VR_OK;
}
