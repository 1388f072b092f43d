/* The XML files inside a zip archive, as a stream of elements. */
#ifndef VRI_XML_PART_H
#define VRI_XML_PART_H

#include "core/text.h"

typedef struct vri_archive {
    vr_context *ctx;
    const char *path;
    void *zip;
} vri_archive;

/* Names come without their namespace prefix. `text` is what the element holds after its last child,
 * and ends in NUL. */
typedef struct vri_xml_handlers {
    vr_status (*open)(void *user, const char *name, const char **attributes);
    vr_status (*close)(void *user, const char *name, vri_span text); /* may be NULL */
} vri_xml_handlers;

/* It is closed with scratch. */
vr_status vri_archive_open(vr_context *ctx, const char *path, vri_archive *out);

bool vri_archive_has(const vri_archive *archive, const char *part);

/* Passes each element of a part to the handlers. A part that is absent is an error. */
vr_status vri_archive_parse(const vri_archive *archive, const char *part, vri_xml_handlers handlers,
                            void *user);

/* "" if it is absent. */
const char *vri_xml_attribute(const char **attributes, const char *name);

#endif
