/* Any command line is refused with a message or runs, and its result does not depend on the sizes of buffers. */
#include "outcome.h"

static const char READINGS[] = "road,time,speed,cars\n"
                               "A1,2016-05-14 20:02:00,51.5,3\n"
                               "B7,2016-05-14 20:03:00,28,1\n"
                               "A1,2016-05-14 20:02:00,-4e1,0\n"
                               "A1,2016-05-14 20:21:07.25,NA,2\n"
                               "\"B,\"\"7\",2016-05-15 00:00:00,0,9\n"
                               "A1,2016-10-30 02:30:00,47.125,12\n"
                               "007,1949-12-31 23:59:59,99,1\n";

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    invocation run;
    kf_error error = {};
    if (invocation_init(&run, (kf_text){size ? (const char *)data : "", size}, &error)) {
        memory_file input;
        require(memory_file_init(&input, kf_text_of(READINGS)));
        outcome first = find_outcome(&run, input.path, "scalar", 32);
        if (first.report.error.status == KF_OK) {
            outcome second = find_outcome(&run, input.path, "", 0);
            require_same_outcome(&first, &second, "", 0);
            kf_buffer_release(&second.output);
        }
        kf_buffer_release(&first.output);
        kf_file_close(&input.file);
    } else {
        require(error.status == KF_WRONG_CALL && error.message[0]);
    }
    invocation_release(&run);
    return 0;
}
