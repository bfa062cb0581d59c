/* What the terminal behind a descriptor can show. */
#ifndef KF_BASE_TERMINAL_H
#define KF_BASE_TERMINAL_H

#include <stddef.h>

bool kf_is_terminal(int descriptor);
/* A terminal that understands escape sequences. */
bool kf_terminal_is_capable(int descriptor);
/* That, and NO_COLOR is unset or empty. */
bool kf_terminal_takes_colour(int descriptor);
/* 80 if it is not known. */
size_t kf_terminal_width(int descriptor);

#endif
