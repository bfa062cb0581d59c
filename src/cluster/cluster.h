/* Runs a job on Hadoop or Spark.
 *
 * The program that the user started is the *launcher*. It ships itself and its arguments to the engine, which starts it
 * again in three *roles*: plan, map and reduce. A role parses the same arguments, so it arrives at the same job. */
#ifndef KF_CLUSTER_CLUSTER_H
#define KF_CLUSTER_CLUSTER_H

#include "base/memory.h"

#include <keyfold/settings.h>

/* Start from {}. */
typedef struct {
    const char *engine;      /* --engine */
    kf_list engine_settings; /* --engine-set NAME=VALUE */
    bool dry_run;            /* --dry-run */

    /* Set by kf_cluster_init. */
    int argc;
    char **argv;
    const char *role;   /* Null in the launcher, and then so are the next two */
    const char *folder; /* that holds what was shipped */
    const char *origin; /* the launcher's working folder */
    bool is_for_terminal;
    kf_arena arena;
} kf_cluster;

/* Call before parsing, and then parse cluster->argv: in a role, that is the launcher's. */
bool kf_cluster_init(kf_cluster *cluster, int argc, char **argv, kf_error *error);
void kf_cluster_release(kf_cluster *cluster);

/* The job, as it would run on this machine. */
typedef struct {
    kf_status (*run)(const void *job, const kf_settings *settings, kf_report *report);
    const void *job;
} kf_runnable;

/* Call in place of the job if there is an engine. In the launcher, the report and the notes are those of the whole job.
 * In a role, standard output belongs to the engine, and counters and progress are not worth printing. */
kf_status kf_cluster_run(const kf_cluster *cluster, kf_runnable job, const kf_settings *settings, kf_report *report);

#endif
