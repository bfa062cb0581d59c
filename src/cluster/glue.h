/* The scripts and Java sources of cluster/, as the build embeds them. */
#ifndef KF_CLUSTER_GLUE_H
#define KF_CLUSTER_GLUE_H

typedef struct {
    const char *name, *text;
} kf_glue_file;

/* Ends with a null name. */
extern const kf_glue_file kf_glue_files[];

#endif
