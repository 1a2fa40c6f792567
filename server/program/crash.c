/* The handler of fatal signals. All that it calls is async-signal-safe. */
#include "server/program/crash.h"

#include <pthread.h>
#include <signal.h>
#include <unistd.h>

enum {
    STACK_BYTES = 256 << 10, /* of the handler's own, as the game may have used up the thread's */
    LINE_BYTES = 1024,
    MAX_RESCUE_SECONDS = 20 /* for which another thread's crash waits for the host's thread */
};

static const struct {
    int number;
    const char *name;
} fatal_signals[] = {{SIGSEGV, "SIGSEGV"}, {SIGBUS, "SIGBUS"},   {SIGFPE, "SIGFPE"},
                     {SIGILL, "SIGILL"},   {SIGABRT, "SIGABRT"}, {SIGTRAP, "SIGTRAP"}};

/* A handler has no argument, so this one global cannot be avoided. */
static struct {
    const pawl_server_report *report;
    pthread_t thread;
    struct sigaction old_actions[PAWL_COUNT(fatal_signals)];
    stack_t old_stack;
    char stack[STACK_BYTES];
} watch; /* NOLINT(cppcoreguidelines-avoid-non-const-global-variables) */

typedef struct log_line {
    char text[LINE_BYTES];
    size_t size;
} log_line;

static void add_text(log_line *line, const char *text) {
    for (; *text != '\0' && line->size < LINE_BYTES - 1; text++) {
        line->text[line->size++] = (char)((unsigned char)*text < ' ' ? '?' : *text);
    }
}

static void add_number(log_line *line, uint64_t number) {
    char digits[sizeof "18446744073709551615"] = "";
    size_t start = sizeof digits - 1;
    do {
        digits[--start] = (char)('0' + number % 10);
        number /= 10;
    } while (number > 0);
    add_text(line, digits + start);
}

static void log_crash(int number, const pawl_host_crash *crash) {
    log_line line = {0};
    add_text(&line, "pawl-server: error: ");
    if (crash->room != NULL) {
        add_text(&line, "room ");
        add_text(&line, crash->room);
        add_text(&line, ": the game crashed at tick ");
        add_number(&line, crash->tick);
    } else {
        add_text(&line, "crashed outside a game's step");
    }
    for (size_t i = 0; i < PAWL_COUNT(fatal_signals); i++) {
        if (fatal_signals[i].number == number) {
            add_text(&line, " with ");
            add_text(&line, fatal_signals[i].name);
        }
    }
    if (crash->replay != NULL) {
        add_text(&line, "; its record is the last in ");
        add_text(&line, crash->replay);
    }
    line.text[line.size++] = '\n';
    (void)!write(STDERR_FILENO, line.text, line.size);
}

static void on_fatal_signal(int number) {
    if (pthread_equal(pthread_self(), watch.thread)) {
        pawl_host_crash crash;
        pawl_host_rescue(watch.report->host, &crash);
        if (watch.report->events != NULL) {
            pawl_spool_flush(watch.report->events);
        }
        if (pawl_spool_flush(pawl_journal_spool(watch.report->journal))) {
            log_crash(number, &crash);
        }
    } else { /* the host must stand still while it is read */
        pthread_kill(watch.thread, number);
        sleep(MAX_RESCUE_SECONDS);
    }
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    (void)signal(number, SIG_DFL);
    pthread_sigmask(SIG_UNBLOCK, &only, NULL);
    (void)raise(number);
}

void pawl_crash_watch(const pawl_server_report *report) {
    watch.report = report;
    watch.thread = pthread_self();
    sigaltstack(&(stack_t){.ss_sp = watch.stack, .ss_size = sizeof watch.stack}, &watch.old_stack);
    struct sigaction action = {.sa_handler = on_fatal_signal, .sa_flags = SA_ONSTACK};
    sigfillset(&action.sa_mask); /* so that a fault in the handler ends the process */
    for (size_t i = 0; i < PAWL_COUNT(fatal_signals); i++) {
        sigaction(fatal_signals[i].number, &action, &watch.old_actions[i]);
    }
}

void pawl_crash_unwatch(void) {
    for (size_t i = 0; i < PAWL_COUNT(fatal_signals); i++) {
        sigaction(fatal_signals[i].number, &watch.old_actions[i], NULL);
    }
    sigaltstack(&watch.old_stack, NULL);
}
