/* Failure. A function that can fail takes a kf_error last and returns false or null. These all return false, so
 * `return kf_fail(...)` and `return kf_fail(...) || kf_hint(...)` both work. Pass users' text through KF_SHOW. */
#ifndef KF_BASE_ERROR_H
#define KF_BASE_ERROR_H

#include <keyfold/values.h>

#include <stdarg.h>

#define KF_PRINTF(at) [[gnu::format(printf, at, (at) + 1)]]

KF_PRINTF(3) void kf_error_set(kf_error *error, kf_status status, const char *format, ...);
void kf_error_set_list(kf_error *error, kf_status status, const char *format, va_list arguments);
void kf_error_set_system(kf_error *error, const char *verb, const char *name);
KF_PRINTF(2) void kf_error_hint(kf_error *error, const char *format, ...);
/* KF_AT_BYTE + an offset stands in for a line whose number is not known, as in the middle of a split file. */
constexpr uint64_t KF_AT_BYTE = UINT64_C(1) << 63;
/* Puts `path:line: ` before the message. Line 0 stands for the whole file. */
void kf_error_locate(kf_error *error, const char *path, uint64_t line);

/* For a failure. */
static inline int kf_exit_status(const kf_error *error) {
    return error->status == KF_WRONG_CALL ? 2 : 1;
}

static inline bool kf_false() {
    return false;
}

#define kf_fail(error, ...) (kf_error_set(error, KF_FAILED, __VA_ARGS__), kf_false())
#define kf_wrong_call(error, ...) (kf_error_set(error, KF_WRONG_CALL, __VA_ARGS__), kf_false())
#define kf_hint(error, ...) (kf_error_hint(error, __VA_ARGS__), kf_false())
#define kf_locate(error, path, line) (kf_error_locate(error, path, line), kf_false())
/* `cannot VERB NAME: ` and what errno says. EPIPE gives KF_CLOSED. */
#define kf_fail_system(error, verb, name) (kf_error_set_system(error, verb, name), kf_false())
#define kf_out_of_memory(error) kf_fail(error, "out of memory")

#endif
