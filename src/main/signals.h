/* How a program meets signals. */
#ifndef KF_MAIN_SIGNALS_H
#define KF_MAIN_SIGNALS_H

/* A closed pipe and a file-size limit become errors of the write that meets them. */
void kf_signals_ignore_write_faults();

/* From now on, SIGINT, SIGTERM and SIGHUP leave the run this many seconds to stop and tidy up. A second signal
 * ends the process at once. */
void kf_signals_defer(unsigned seconds);
bool kf_signals_pending();
/* Dies of the signal, if one came, so that the shell knows. */
void kf_signals_obey();

#endif
