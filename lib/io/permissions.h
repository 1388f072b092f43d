/* Who may use a file that replaces another. */
#ifndef VRI_PERMISSIONS_H
#define VRI_PERMISSIONS_H

#include "core/context.h"

/* Gives the open file, which this process has made, the owner, group, mode and access control
 * list of the one at `path`, if there is one. Where the system does not allow all of that, others
 * get less access and never more. */
vr_status vri_copy_permissions(vr_context *ctx, const char *path, int descriptor);

#endif
