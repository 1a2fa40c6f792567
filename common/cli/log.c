/* Writes log lines. */
#include "common/cli/log.h"

#include "common/cli/status.h"

#include <ctype.h>
#include <stdarg.h>

enum {
    MAX_LINE_BYTES = 2048 /* a message and a long path or two; the rest is cut */
};

const char *const pawl_log_level_names[] = {"error", "warning", "info", "debug", NULL};

void pawl_log_write(const pawl_log *log, pawl_log_level level, const char *format, ...) {
    if ((uint32_t)level > log->level) {
        return;
    }
    char line[MAX_LINE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    for (char *at = line; *at != '\0'; at++) {
        if (iscntrl((unsigned char)*at)) {
            *at = '?';
        }
    }
    FILE *stream = log->stream != NULL ? log->stream : stderr;
    if (level == PAWL_LOG_INFO) {
        fprintf(stream, "%s: %s\n", log->program, line);
    } else {
        fprintf(stream, "%s: %s: %s\n", log->program, pawl_log_level_names[level], line);
    }
    fflush(stream);
}

int pawl_log_failure(const pawl_log *log, const pawl_error *error) {
    pawl_log_error(log, "%s", error->message);
    return pawl_exit_status(error->result);
}
