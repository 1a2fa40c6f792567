/* A bounded queue of lines, and the thread that writes them. */
#include "server/program/spool.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    MAX_WAITING_BYTES = 4 << 20, /* some 30,000 lines */
    BLOCKED_WAIT_MS = 200,       /* two spools and the clients' second fit a stop's two seconds */
    MAX_FLUSH_MS = 5000          /* a file counts as writable even if its disk hangs */
};

typedef struct line {
    struct line *next;
    size_t size;
    char text[];
} line;

struct pawl_spool {
    int descriptor;
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    line *first;
    line **end;
    atomic_size_t waiting_bytes; /* with the line that is being written */
    bool is_closing;
};

static bool is_writable(int descriptor, int wait_ms) {
    return poll(&(struct pollfd){.fd = descriptor, .events = POLLOUT}, 1, wait_ms) != 0;
}

/* One write for a line, so that two spools can share a pipe. A closed one loses the line. */
static void write_line(int descriptor, const line *next) {
    for (size_t done = 0; done < next->size;) {
        const ssize_t size = write(descriptor, next->text + done, next->size - done);
        if (size > 0) {
            done += (size_t)size;
        } else if (size < 0 && (errno == EAGAIN || errno == EINTR)) {
            is_writable(descriptor, -1);
        } else {
            return;
        }
    }
}

/* NULL once the spool closes. */
static line *take_line(pawl_spool *spool) {
    pthread_mutex_lock(&spool->lock);
    while (spool->first == NULL && !spool->is_closing) {
        pthread_cond_wait(&spool->changed, &spool->lock);
    }
    line *next = spool->first;
    spool->first = next != NULL ? next->next : NULL;
    if (spool->first == NULL) {
        spool->end = &spool->first;
    }
    pthread_mutex_unlock(&spool->lock);
    return next;
}

static void *write_lines(void *user) {
    pawl_spool *spool = user;
    for (line *next; (next = take_line(spool)) != NULL; free(next)) {
        write_line(spool->descriptor, next);
        spool->waiting_bytes -= next->size;
    }
    return NULL;
}

pawl_result pawl_spool_create(int descriptor, pawl_spool **spool, pawl_error *error) {
    *spool = NULL;
    pawl_spool *made = malloc(sizeof *made);
    if (made == NULL) {
        return pawl_fail(error, PAWL_ERROR_MEMORY, "no memory for the output");
    }
    *made = (pawl_spool){.descriptor = descriptor,
                         .lock = PTHREAD_MUTEX_INITIALIZER,
                         .changed = PTHREAD_COND_INITIALIZER,
                         .end = &made->first};
    const int status = pthread_create(&made->thread, NULL, write_lines, made);
    if (status != 0) {
        free(made);
        return pawl_fail(error, PAWL_ERROR_SYSTEM, "cannot start a thread: %s", strerror(status));
    }
    *spool = made;
    return PAWL_OK;
}

bool pawl_spool_add(pawl_spool *spool, const char *text) {
    const size_t size = strlen(text) + 1;
    line *added =
        spool->waiting_bytes + size <= MAX_WAITING_BYTES ? malloc(sizeof *added + size) : NULL;
    if (added == NULL) {
        return false;
    }
    added->next = NULL;
    added->size = size;
    memcpy(added->text, text, size);
    added->text[size - 1] = '\n';
    pthread_mutex_lock(&spool->lock);
    spool->waiting_bytes += size;
    *spool->end = added;
    spool->end = &added->next;
    pthread_cond_signal(&spool->changed);
    pthread_mutex_unlock(&spool->lock);
    return true;
}

bool pawl_spool_flush(const pawl_spool *spool) {
    for (int ms = 0; ms < MAX_FLUSH_MS && spool->waiting_bytes > 0; ms++) {
        if (!is_writable(spool->descriptor, BLOCKED_WAIT_MS)) {
            break;
        }
        poll(NULL, 0, 1);
    }
    return spool->waiting_bytes == 0;
}

void pawl_spool_destroy(pawl_spool *spool) {
    if (spool == NULL) {
        return;
    }
    if (!pawl_spool_flush(spool)) {
        pthread_detach(spool->thread);
        return;
    }
    pthread_mutex_lock(&spool->lock);
    spool->is_closing = true;
    pthread_cond_signal(&spool->changed);
    pthread_mutex_unlock(&spool->lock);
    pthread_join(spool->thread, NULL);
    pthread_cond_destroy(&spool->changed);
    pthread_mutex_destroy(&spool->lock);
    free(spool);
}
