#include "output/plot/script.h"

#include "base/subprocess.h"
#include "output/escape.h"

#include <math.h>

enum { WIDTH_PIXELS = 1000, LINE_PIXELS = 18, PIXELS_PER_CM = 36 };

void kf_script_set_size(kf_script *script, int height) {
    int pixels = height * LINE_PIXELS;
    kf_script_command(script, "set encoding utf8\nset terminal ");
    if (script->medium == KF_SVG)
        kf_script_command(script, "svg size %d,%d dynamic font 'sans-serif,13' background 'white'", WIDTH_PIXELS,
                          pixels);
    else if (script->medium == KF_PNG)
        kf_script_command(script, "pngcairo size %d,%d font 'sans,10'", WIDTH_PIXELS, pixels);
    else if (script->medium == KF_PDF)
        kf_script_command(script, "pdfcairo size %dcm,%dcm font 'sans,14'", WIDTH_PIXELS / PIXELS_PER_CM,
                          pixels / PIXELS_PER_CM + 1);
    else
        kf_script_command(script, "dumb size %d,%d nofeed %s", script->text_columns, height,
                          script->medium == KF_TEXT ? "mono" : "ansi");
    kf_script_command(script, " noenhanced\n");
}

size_t kf_script_say(kf_script *script, kf_text text, size_t most_width) {
    kf_buffer *phrase = &script->phrase;
    size_t start = phrase->size;
    kf_escape_visible(phrase, (kf_text){text.data, KF_MIN(text.size, 8 * most_width)});
    kf_text said = {kf_buffer_text(phrase).data + start, phrase->size - start};
    if (kf_visible_width(said) <= most_width)
        return kf_visible_width(said);
    while (said.size && ((said.data[--said.size] & 0xc0) == 0x80 || kf_visible_width(said) + 3 > most_width))
        continue;
    phrase->size = start + said.size;
    kf_script_sayf(script, "...");
    return most_width;
}

/* The colon keeps a text from being taken for the end of the block. */
int kf_script_end_phrase(kf_script *script) {
    kf_text phrase = kf_buffer_text(&script->phrase);
    kf_buffer_printf(&script->texts, ":%.*s\n", (int)phrase.size, phrase.data);
    script->phrase.size = 0;
    return ++script->text_count;
}

void kf_script_begin_block(kf_script *script) {
    kf_buffer_printf(&script->data, "$d%d << END\n", ++script->block_count);
}

int kf_script_end_block(kf_script *script) {
    kf_buffer_printf(&script->data, "END\n");
    return script->block_count;
}

void kf_script_add_number(kf_buffer *out, double number) {
    size_t start = out->size;
    if (isnan(number))
        kf_buffer_printf(out, "NaN ");
    else
        kf_buffer_printf(out, "%.14g ", number);
    for (size_t i = start; i < out->size; i++)
        if (out->data[i] == ',')
            out->data[i] = '.';
}

bool kf_script_run(kf_script *script, kf_buffer *picture, kf_error *error) {
    static char *const GNUPLOT[] = {"gnuplot", "--default-settings", nullptr};
    kf_buffer all = {};
    kf_buffer_printf(&all, "$text << END\n");
    kf_buffer_add_text(&all, kf_buffer_text(&script->texts));
    kf_buffer_printf(&all, "END\nt(i) = $text[i][2:*]\n");

    kf_buffer_add_text(&all, kf_buffer_text(&script->data));
    kf_buffer_add_text(&all, kf_buffer_text(&script->commands));
    all.failed |= script->texts.failed || script->data.failed || script->commands.failed || script->phrase.failed;
    kf_buffer_release(&script->texts);
    kf_buffer_release(&script->data);
    kf_buffer_release(&script->commands);
    kf_buffer_release(&script->phrase);
    bool ok = kf_buffer_check(&all, error) && kf_subprocess_filter(GNUPLOT, kf_buffer_text(&all), picture, error);
    kf_buffer_release(&all);
    return ok;
}
