/* Makes the calls of src/base to libc fail. The linker sends them here (--wrap), so the product has no test hooks. */
#ifndef KF_TESTS_INJECT_H
#define KF_TESTS_INJECT_H

typedef enum {
    NO_CALL,
    ALLOCATE,
    OPEN, /* also of a folder, a pattern or an encoding */
    LOOK, /* stat, readlink and their kind */
    READ,
    WRITE,
    SYNC,
    NAME, /* link, rename, mkdir, chmod */
    START_THREAD,
    DAMAGE, /* a read of a temporary file succeeds, with one bit wrong */
    CALL_KINDS
} call_kind;

typedef struct {
    call_kind kind;
    long number;           /* which call of that kind fails, from 1 */
    bool lasts;            /* so do all later ones */
    bool stutters;         /* transfers are short, and every other call that can be is interrupted */
    bool no_unnamed_files; /* as on a file system without O_TMPFILE */
    /* Called before each call that changes a folder or a file, when the process might be killed. */
    void (*inspect)(void *context);
    void *context;
} fault;

typedef struct {
    bool struck;
    long blocks, mapped_bytes, descriptors; /* taken and not given back */
    long unsynced;                          /* files that got their name before their bytes were synced */
    long exposed;                           /* temporary files that others could have read */
} aftermath;

void inject_begin(fault plan);
aftermath inject_end();
/* The errno of a failed call of this kind. */
int inject_errno(call_kind kind);

#endif
