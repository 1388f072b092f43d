/* The sentences that a reader leaves with a dataset, which every report on it repeats. */
#include "io/read.h"

vr_status vri_read_note(vr_context *ctx, vr_dataset *data, const char *format, ...)
{
    VRI_TRY(VRI_GROW(ctx, &data->pool, data->notes, data->note_count + 1));

    va_list arguments;
    va_start(arguments, format);
    const char *note = vri_vprint(ctx, &data->pool, format, arguments);
    va_end(arguments);
    VRI_ALLOCATED(note);

    data->notes[data->note_count++] = note;
    return VR_OK;
}
