/* Replacing a file: who may use it afterwards, links, and what reaches the disk. The expected
 * rights follow acl(5). */
#include <errno.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/xattr.h>

#include "files.h"
#include "io/file.h"

enum { SOME_USER = 4321, SOME_GROUP = 4322, OTHER_USER = 4323 };

static const char access_acl[] = "system.posix_acl_access";
static const char default_acl[] = "system.posix_acl_default";

typedef struct acl {
    unsigned char bytes[44];
} acl;

/* Linux's form of "user::rw-, user:SOME_USER:rw-, group::GROUP, mask::rw-, other::OTHERS". */
static acl acl_with(unsigned char group, unsigned char others)
{
    /* clang-format off */
    return (acl){{2, 0, 0, 0,
                  0x01, 0, 6, 0, 255, 255, 255, 255,
                  0x02, 0, 6, 0, SOME_USER % 256, SOME_USER / 256, 0, 0,
                  0x04, 0, group, 0, 255, 255, 255, 255,
                  0x10, 0, 6, 0, 255, 255, 255, 255,
                  0x20, 0, others, 0, 255, 255, 255, 255}};
    /* clang-format on */
}

static void set_acl_or_skip(const char *path, const char *attribute, acl list)
{
    if (setxattr(path, attribute, list.bytes, sizeof list.bytes, 0))
        skip();
}

static void assert_acl(const char *path, acl wanted)
{
    acl got;
    assert_int_equal(getxattr(path, access_acl, got.bytes, sizeof got.bytes), sizeof got.bytes);
    assert_memory_equal(got.bytes, wanted.bytes, sizeof got.bytes);
}

static struct stat facts_of(const char *path)
{
    struct stat facts;
    require(!lstat(path, &facts));
    return facts;
}

static mode_t mode_of(const char *path)
{
    return facts_of(path).st_mode & 07777;
}

static const char *folder_of(const char *path)
{
    return printed("%.*s", (int)(strrchr(path, '/') - path), path);
}

static vr_status write_data(const char *path)
{
    return vr_dataset_write(ctx, csv("x\n1\n"), path, NULL);
}

static const char *old_file_with(mode_t mode)
{
    const char *path = temporary("data.csv");
    assert_ok(write_data(path));
    require(!chmod(path, mode));
    return path;
}

TEST(the_acl_is_kept)
{
    const char *path = old_file_with(0600);
    set_acl_or_skip(path, access_acl, acl_with(0, 0));

    assert_ok(write_data(path));
    assert_acl(path, acl_with(0, 0));
}

TEST(a_folders_default_acl_goes_to_new_files_alone)
{
    const char *path = old_file_with(0640);
    set_acl_or_skip(folder_of(path), default_acl, acl_with(4, 4));

    assert_ok(write_data(path));
    require(getxattr(path, access_acl, NULL, 0) < 0 && errno == ENODATA);
    assert_int_equal(mode_of(path), 0640);

    require(!remove(path));
    assert_ok(write_data(path));
    assert_acl(path, acl_with(4, 4));
}

TEST(a_replacement_is_private_until_it_is_whole)
{
    const char *path = old_file_with(0644);
    vri_new_file *replacement;

    assert_ok(vri_file_create(ctx, path, &replacement));
    assert_int_equal(mode_of(replacement->temporary), 0600);

    assert_ok(vri_file_commit(ctx, replacement));
    assert_int_equal(mode_of(path), 0644);
}

/* Only root can set these tests up. */
static const char *foreign_file_with(mode_t mode)
{
    const char *path = old_file_with(mode);
    if (chown(path, OTHER_USER, SOME_GROUP))
        skip();
    return path;
}

TEST(the_owner_and_group_are_kept)
{
    const char *path = foreign_file_with(0640);

    assert_ok(write_data(path));
    assert_int_equal(facts_of(path).st_uid, OTHER_USER);
    assert_int_equal(facts_of(path).st_gid, SOME_GROUP);
    assert_int_equal(mode_of(path), 0640);
}

static void write_as_outsider(const char *path)
{
    require(!chmod(folder_of(path), 0777) && !seteuid(SOME_USER));
    const vr_status status = write_data(path);
    require(!seteuid(0));
    assert_ok(status);
}

TEST(nobody_gains_when_the_group_cannot_be_kept)
{
    /* The group may do less than the others, and its members are about to become others. */
    const char *path = foreign_file_with(0646);
    write_as_outsider(path);
    assert_int_equal(mode_of(path), 0604);

    path = foreign_file_with(0600);
    set_acl_or_skip(path, access_acl, acl_with(4, 6));
    write_as_outsider(path);
    assert_acl(path, acl_with(0, 4));
}

TEST(links_are_followed_even_to_a_file_that_is_not_there_yet)
{
    const char *target = temporary("data.csv");
    const char *link = temporary("link.csv");
    const char *target_folder = strrchr(folder_of(target), '/');
    require(!symlink(printed("..%s/data.csv", target_folder), link));

    assert_ok(write_data(link));
    require(S_ISLNK(facts_of(link).st_mode) && S_ISREG(facts_of(target).st_mode));

    require(!remove(target) && !symlink(link, target));
    assert_refused(write_data(link), VR_ERROR_FILE, "cannot write");
}

/* This program's fsync() takes the place of the C library's, and watches for a folder. */
static struct {
    const char *path;
    ino_t folder;
    bool path_existed;
} last_sync;

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int fsync(int descriptor)
{
    struct stat facts;
    if (last_sync.path && !fstat(descriptor, &facts) && S_ISDIR(facts.st_mode)) {
        last_sync.folder = facts.st_ino;
        last_sync.path_existed = !access(last_sync.path, F_OK);
    }
    return (int)syscall(SYS_fsync, descriptor);
}

TEST(the_folder_is_synced_after_the_rename)
{
    const char *path = temporary("data.csv");

    last_sync.path = path;
    const vr_status status = write_data(path);
    last_sync.path = NULL;

    assert_ok(status);
    require(last_sync.folder == facts_of(folder_of(path)).st_ino && last_sync.path_existed);
}

RUN_TESTS(CASE(the_acl_is_kept), CASE(a_folders_default_acl_goes_to_new_files_alone),
          CASE(a_replacement_is_private_until_it_is_whole), CASE(the_owner_and_group_are_kept),
          CASE(nobody_gains_when_the_group_cannot_be_kept),
          CASE(links_are_followed_even_to_a_file_that_is_not_there_yet),
          CASE(the_folder_is_synced_after_the_rename))
