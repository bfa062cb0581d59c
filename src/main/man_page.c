#include "main/describe.h"

static const char CLOSING_SECTIONS[] =
    ".SH ENVIRONMENT\n"
    ".TP\n.B KEYFOLD_CPU\nForces a set of kernels: scalar, avx2, avx512 or neon.\n"
    ".TP\n.B NO_COLOR\nIf not empty, tables and plots on a terminal are plain text.\n"
    ".TP\n.B TMPDIR\nThe default of \\fB\\-\\-temp\\-dir\\fR.\n"
    ".SH EXIT STATUS\n"
    "0 for success, 2 for a wrong call, and 1 for anything else.\n";

/* Plain text, in which nothing is a request or turns into a typographer's character. */
static void add_roff(kf_buffer *out, const char *text) {
    for (const char *at = text; *at; at++) {
        if (*at == '.' && (at == text || at[-1] == '\n'))
            kf_buffer_printf(out, "\\&");
        const char *escape = *at == '-' ? "\\-" : *at == '\\' ? "\\e" : *at == '\'' ? "\\(aq" : nullptr;
        kf_buffer_add_text(out, escape ? kf_text_of(escape) : (kf_text){at, 1});
    }
}

static void add_paragraph(kf_buffer *out, const char *text) {
    if (text) {
        kf_buffer_printf(out, ".PP\n");
        add_roff(out, text);
        kf_buffer_add_byte(out, '\n');
    }
}

static void add_command(kf_buffer *out, const kf_program *program, const kf_command *command) {
    kf_buffer_printf(out, ".SS %s %s\nPrints ", program->name, command->name);
    add_roff(out, command->summary);
    kf_buffer_printf(out, ".\n");
    add_paragraph(out, command->details);
    if (command->example) {
        kf_buffer_printf(out, ".PP\n.RS 2\n.EX\n");
        add_roff(out, command->example);
        kf_buffer_printf(out, ".EE\n.RE\n");
    }
}

/* Names the commands that take an option, unless all do. */
static void add_takers(kf_buffer *out, const kf_program *program, unsigned sets) {
    size_t start = out->size;
    bool all = true;
    for (const kf_command *const *command = program->commands; *command; command++) {
        if (!sets || ((*command)->options & sets))
            kf_buffer_printf(out, out->size == start ? " [%s" : ", %s", (*command)->name);
        else
            all = false;
    }
    if (all)
        out->size = start;
    else
        kf_buffer_add_byte(out, ']');
}

static void add_option(kf_buffer *out, const kf_program *program, const kf_option *option, unsigned sets) {
    kf_buffer_printf(out, ".TP\n\\fB");
    if (option->letter && option->name)
        kf_buffer_printf(out, "\\-%c\\fR, \\fB", option->letter);
    add_roff(out, kf_option_name_of(option).string);
    kf_buffer_printf(out, "\\fR \\fI%s\\fR\n", option->argument ? option->argument : "");
    add_roff(out, option->help);
    kf_buffer_add_byte(out, '.');
    add_takers(out, program, sets);
    kf_buffer_add_byte(out, '\n');
}

void kf_describe_as_man_page(kf_buffer *out, const kf_program *program) {
    const char *name = program->name;
    kf_buffer_printf(out, ".TH %s 1 \"\" \"%s " KF_VERSION "\"\n.nh\n.ad l\n.SH NAME\n%s \\- %s\n", name, name, name,
                     program->summary);
    kf_buffer_printf(out, ".SH SYNOPSIS\n.B %s\n\\fICOMMAND\\fR [\\fIOPTION\\fR]... [\\fIFILE\\fR]...\n", name);
    kf_buffer_printf(out, ".SH DESCRIPTION\n");
    add_paragraph(out, program->details);
    kf_buffer_printf(out, ".SH COMMANDS\n");
    for (const kf_command *const *command = program->commands; *command; command++)
        add_command(out, program, *command);
    kf_buffer_printf(out, ".SH OPTIONS\n");
    kf_option_list list = kf_options_of(KF_ALL_OPTIONS);
    for (size_t i = 0; i < list.count; i++) {
        if (kf_options_start_section(&list, i))
            kf_buffer_printf(out, ".SS %s\n", list.groups[i]->title);
        add_option(out, program, list.options[i], list.groups[i]->sets);
    }
    kf_buffer_add_text(out, kf_text_of(CLOSING_SECTIONS));
}
