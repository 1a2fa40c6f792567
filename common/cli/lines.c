/* Loads a text file, and cuts it into lines and words. */
#include "common/cli/lines.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    FIRST_READ_BYTES = 4096,
    MAX_SHOWN_PATH_BYTES = 100 /* so that a deep path leaves room for the cause */
};

static const char byte_order_mark[] = "\xEF\xBB\xBF";
static const char no_break_space[] = "\xC2\xA0"; /* comes with text pasted from a web page */

static const char *shown_path(const char *path) {
    size_t size = strlen(path);
    return size > MAX_SHOWN_PATH_BYTES ? path + size - MAX_SHOWN_PATH_BYTES : path;
}

static pawl_result fail_file(const pawl_lines *lines, pawl_result result, const char *cause,
                             pawl_error *error) {
    const char *path = shown_path(lines->path);
    return pawl_fail(error, result, "%s%s: %s", path != lines->path ? "..." : "", path, cause);
}

/* Grows as it reads, since a pipe has no size. */
static pawl_result read_all(pawl_lines *lines, FILE *file, size_t *size, pawl_error *error) {
    for (size_t capacity = FIRST_READ_BYTES;; capacity *= 2) {
        char *grown = realloc(lines->text, capacity + 1);
        if (grown == NULL) {
            return fail_file(lines, PAWL_ERROR_MEMORY, "no memory to read it", error);
        }
        lines->text = grown;
        *size += fread(grown + *size, 1, capacity - *size, file);
        grown[*size] = '\0';
        if (ferror(file)) {
            return fail_file(lines, PAWL_ERROR_SYSTEM, strerror(errno), error);
        }
        if (*size < capacity) {
            return PAWL_OK;
        }
        if (capacity >= PAWL_MAX_TEXT_FILE_BYTES) {
            return fail_file(lines, PAWL_ERROR_RANGE, "a text file must be under 64 MiB", error);
        }
    }
}

/* Without a mark, UTF-16 shows by the zero in every other byte of Latin text. */
static bool is_utf16(const char *text, size_t size) {
    if (size >= 2 && (memcmp(text, "\xFF\xFE", 2) == 0 || memcmp(text, "\xFE\xFF", 2) == 0)) {
        return true;
    }
    return size >= 4 && (text[0] == '\0') != (text[1] == '\0') &&
           (text[0] == '\0') == (text[2] == '\0') && (text[1] == '\0') == (text[3] == '\0');
}

static pawl_result check_encoding(const pawl_lines *lines, size_t size, pawl_error *error) {
    if (is_utf16(lines->text, size)) {
        return fail_file(lines, PAWL_ERROR_MALFORMED, "this file is UTF-16; save it as UTF-8",
                         error);
    }
    if (strlen(lines->text) != size) {
        return fail_file(lines, PAWL_ERROR_MALFORMED, "this is not a text file", error);
    }
    return PAWL_OK;
}

pawl_result pawl_lines_open(pawl_lines *lines, const char *path, pawl_error *error) {
    *lines = (pawl_lines){.path = path};
    FILE *file = fopen(path, "rb");
    if (file == NULL) {
        return fail_file(lines, PAWL_ERROR_SYSTEM, strerror(errno), error);
    }
    size_t size = 0;
    pawl_result result = read_all(lines, file, &size, error);
    fclose(file);
    if (result == PAWL_OK && lines->text != NULL) {
        result = check_encoding(lines, size, error);
    }
    lines->next = lines->text;
    if (result != PAWL_OK) {
        pawl_lines_close(lines);
    }
    return result;
}

void pawl_lines_close(pawl_lines *lines) {
    free(lines->text);
    lines->text = NULL;
    lines->next = NULL;
}

static void blank_out(char *line, const char *sequence) {
    for (char *at = strstr(line, sequence); at != NULL; at = strstr(at, sequence)) {
        memset(at, ' ', strlen(sequence));
    }
}

static char *tidy(char *line) {
    blank_out(line, byte_order_mark); /* on any line, since people join files */
    blank_out(line, no_break_space);
    blank_out(line, "\t");
    line += strspn(line, " ");
    const char *comment = line[0] == '#' ? line : strstr(line, " #");
    size_t size = comment != NULL ? (size_t)(comment - line) : strlen(line);
    while (size > 0 && line[size - 1] == ' ') {
        size--;
    }
    line[size] = '\0';
    return line;
}

char *pawl_lines_next(pawl_lines *lines) {
    while (lines->next != NULL && *lines->next != '\0') {
        char *line = lines->next;
        char *end = line + strcspn(line, "\r\n");
        lines->next = end + (end[0] != '\0') + (end[0] == '\r' && end[1] == '\n');
        lines->number++;
        *end = '\0';
        line = tidy(line);
        if (*line != '\0') {
            return line;
        }
    }
    return NULL;
}

char *pawl_line_next_word(char **line) {
    char *word = *line + strspn(*line, " ");
    char *end = word + strcspn(word, " ");
    *line = end + strspn(end, " ");
    *end = '\0';
    return *word != '\0' ? word : NULL;
}

pawl_result pawl_lines_fail(const pawl_lines *lines, pawl_error *error, const char *format, ...) {
    char cause[PAWL_MAX_MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    const char *path = shown_path(lines->path);
    return pawl_fail(error, PAWL_ERROR_MALFORMED, "%s%s:%u: %s", path != lines->path ? "..." : "",
                     path, lines->number, cause);
}
