/* Copies a file's owner, group, mode and POSIX access control list (ACL); see acl(5).
 *
 * If the new file cannot have the old group, what that group was allowed must not pass to the new
 * one, which therefore gets nothing. The old group's members then count among the others, so the
 * others get no more than that group had. */
#include "io/permissions.h"

#include <errno.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

/* Linux keeps the ACL in this attribute: a version number, then entries of a 16-bit tag, 16 bits
 * of rights and a 32-bit user or group, all little-endian. */
static const char acl_attribute[] = "system.posix_acl_access";

enum { ACL_HEADER_BYTES = 4, ACL_ENTRY_BYTES = 8, ACL_RIGHTS_OFFSET = 2 };
enum { ACL_OWNING_GROUP = 0x04, ACL_OTHERS = 0x20 };

typedef struct access_list {
    unsigned char *bytes;
    size_t size; /* 0 if the file has none */
} access_list;

static vr_status refuse_permissions(vr_context *ctx, const char *path)
{
    return vri_fail(ctx, VR_ERROR_FILE,
                    "cannot write '%.400s': its permissions cannot be given to the new file; "
                    "write under another name",
                    path);
}

static bool means_no_acl(int error)
{
    return error == ENODATA || error == ENOTSUP;
}

static vr_status read_acl(vr_context *ctx, const char *path, access_list *acl)
{
    *acl = (access_list){0};

    const ssize_t size = getxattr(path, acl_attribute, NULL, 0);
    if (size < 0)
        return means_no_acl(errno) ? VR_OK : refuse_permissions(ctx, path);

    acl->size = (size_t)size;
    acl->bytes = VRI_SCRATCH(ctx, unsigned char, acl->size);
    VRI_ALLOCATED(acl->bytes);

    const bool is_whole = getxattr(path, acl_attribute, acl->bytes, acl->size) == size;
    return is_whole ? VR_OK : refuse_permissions(ctx, path);
}

/* The group's three bits, moved to where the others' are. With an ACL they are its mask, which
 * caps the rights of every group. */
static unsigned group_rights_in(mode_t mode)
{
    return (mode & S_IRWXG) >> 3;
}

static void withdraw_group_from_acl(access_list acl, mode_t mode)
{
    unsigned group_rights = group_rights_in(mode);

    /* Entries are sorted by tag, so the group comes before the others. */
    for (size_t at = ACL_HEADER_BYTES; at + ACL_ENTRY_BYTES <= acl.size; at += ACL_ENTRY_BYTES) {
        const unsigned char tag = acl.bytes[at];
        unsigned char *rights = &acl.bytes[at + ACL_RIGHTS_OFFSET];

        if (tag == ACL_OWNING_GROUP) {
            group_rights &= *rights;
            *rights = 0;
        } else if (tag == ACL_OTHERS) {
            *rights &= group_rights;
        }
    }
}

/* Setting an ACL also sets the mode. */
static bool set_acl(int descriptor, access_list acl, mode_t old_mode, bool has_old_group)
{
    if (!has_old_group)
        withdraw_group_from_acl(acl, old_mode);
    return !fsetxattr(descriptor, acl_attribute, acl.bytes, acl.size, 0);
}

static bool set_mode(int descriptor, mode_t old_mode, bool has_old_group)
{
    /* The folder's default ACL may have given the new file entries, which a mode would wake. */
    const bool has_inherited_acl = fgetxattr(descriptor, acl_attribute, NULL, 0) > 0;
    if (has_inherited_acl && fremovexattr(descriptor, acl_attribute))
        return false;

    mode_t mode = old_mode & (S_IRWXU | S_IRWXG | S_IRWXO);
    if (!has_old_group)
        mode &= S_IRWXU | group_rights_in(old_mode);

    /* A file system without modes, such as FAT, refuses; all its files have the same access. */
    fchmod(descriptor, mode);
    return true;
}

vr_status vri_copy_permissions(vr_context *ctx, const char *path, int descriptor)
{
    struct stat old;
    if (stat(path, &old))
        return errno == ENOENT ? VR_OK : refuse_permissions(ctx, path);

    access_list acl;
    VRI_TRY(read_acl(ctx, path, &acl));

    /* The group comes first, so that its rights never belong to another. */
    const bool has_old_group = !fchown(descriptor, (uid_t)-1, old.st_gid);
    const bool is_set = acl.size ? set_acl(descriptor, acl, old.st_mode, has_old_group)
                                 : set_mode(descriptor, old.st_mode, has_old_group);
    if (!is_set)
        return refuse_permissions(ctx, path);

    /* Only a privileged process may give a file away. Any other owns what it has written. */
    if (fchown(descriptor, old.st_uid, (gid_t)-1) && errno == EDQUOT)
        return refuse_permissions(ctx, path);
    return VR_OK;
}
