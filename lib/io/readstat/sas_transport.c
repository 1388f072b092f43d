/* The members (datasets) of a SAS transport file.
 *
 * The file is a series of 80-byte records, and states no number of rows: a member's rows run until
 * the header record of the next. ReadStat reads on through that, as if it were more rows. See SAS's
 * technical papers "Record layout of a SAS version 5 or 6 data set in SAS transport (XPORT) format"
 * (TS-140) and its twin for versions 8 and 9. */
#include <string.h>

#include "io/readstat/inspect.h"

enum {
    RECORD_BYTES = 80,
    RECORDS_A_READ = 64,
    NAME_OFFSET = 2 * RECORD_BYTES + 8, /* from the start of a member's header record */
    LONGEST_NAME = 32,
    RECORDS_BETWEEN_PROGRESS = 1024 * RECORDS_A_READ
};

static const struct {
    const char *header;
    size_t name_bytes;
} versions[] = {
    {.header = "HEADER RECORD*******MEMBER  HEADER RECORD!!!!!!!", .name_bytes = 8},
    {.header = "HEADER RECORD*******MEMBV8  HEADER RECORD!!!!!!!", .name_bytes = LONGEST_NAME},
};

typedef struct member_list {
    size_t count;
    char names[200]; /* as many as fit */
} member_list;

static void add_member(member_list *members, vri_stat_source *source, uint64_t header,
                       size_t name_bytes)
{
    char padded[LONGEST_NAME + 1] = "";
    char printable[LONGEST_NAME + 1];
    vri_stat_source_read(source, header + NAME_OFFSET, padded, name_bytes);
    vri_copy_printable(printable, sizeof printable, padded);

    const vri_span name = vri_trim(vri_span_of(printable));
    const size_t used = strlen(members->names);
    vri_format(members->names + used, sizeof members->names - used, "%s%.*s",
               members->count > 0 ? ", " : "", VRI_QUOTED(name));
    members->count++;
}

static void note_if_member(member_list *members, vri_stat_source *source, uint64_t offset,
                           const char *record)
{
    for (size_t i = 0; i < VRI_COUNT_OF(versions); i++)
        if (memcmp(record, versions[i].header, strlen(versions[i].header)) == 0)
            add_member(members, source, offset, versions[i].name_bytes);
}

static vr_status list_members(vri_stat_source *source, member_list *members)
{
    char records[RECORDS_A_READ * RECORD_BYTES];

    for (uint64_t offset = 0; offset < source->size; offset += sizeof records) {
        if (offset / RECORD_BYTES % RECORDS_BETWEEN_PROGRESS == 0)
            VRI_TRY(vri_progress(source->ctx, "reading the file", 0));

        const size_t got = vri_stat_source_read(source, offset, records, sizeof records);
        for (size_t at = 0; at + RECORD_BYTES <= got; at += RECORD_BYTES)
            note_if_member(members, source, offset + at, records + at);
    }
    return VR_OK;
}

vr_status vri_check_transport_file(vri_stat_source *source)
{
    member_list members = {0};
    VRI_TRY(list_members(source, &members));

    if (members.count > 1)
        return vri_fail(source->ctx, VR_ERROR_FILE,
                        "'%.200s' holds %zu datasets (%s); export the one that you want to a "
                        "transport file of its own",
                        source->path, members.count, members.names);

    if (members.count == 1 && source->size % RECORD_BYTES != 0)
        return vri_fail(source->ctx, VR_ERROR_FILE,
                        "'%.400s' is damaged or cut short: a transport file is made of whole "
                        "records of %d bytes",
                        source->path, RECORD_BYTES);
    return VR_OK;
}
