#include "simd/kernels.h"

#include "base/error.h"

#include <keyfold/settings.h>

#include <stdlib.h>

const kf_kernels *kf_kernels_find(const char *name) {
    const kf_kernels *usable[3];
    size_t count = 0;
#if defined(__x86_64__)
    bool has_avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2") &&
                    __builtin_cpu_supports("pclmul");
    if (has_avx2 && __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512vbmi") &&
        __builtin_cpu_supports("avx512vbmi2"))
        usable[count++] = &kf_avx512_kernels;
    if (has_avx2)
        usable[count++] = &kf_avx2_kernels;
#elif defined(__aarch64__)
    usable[count++] = &kf_neon_kernels;
#endif
    usable[count++] = &kf_scalar_kernels;
    for (size_t i = 0; i < count; i++)
        if (!name || !*name || strcmp(name, usable[i]->name) == 0)
            return usable[i];
    return nullptr;
}

const kf_kernels *kf_kernels_choose(kf_error *error) {
    const char *name = getenv("KEYFOLD_CPU");
    const kf_kernels *kernels = kf_kernels_find(name);
    if (!kernels && name) {
        kf_wrong_call(error, "KEYFOLD_CPU=%s is not a kernel set that this processor can run", KF_SHOW_STRING(name));
        kf_hint(error, "the sets are scalar, avx2, avx512 and neon; leave it unset for the best one");
    }
    return kernels;
}

const char *kf_kernel_name() {
    kf_error error;
    const kf_kernels *kernels = kf_kernels_choose(&error);
    return kernels ? kernels->name : nullptr;
}
