/* Records why batches will not do. */
#include "formula/batch_reader.h"

void vri_set_obstacle(vri_batch_reader *reader, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vri_vformat(reader->obstacle, sizeof reader->obstacle, format, arguments);
    va_end(arguments);
}
