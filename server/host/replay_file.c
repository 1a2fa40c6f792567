/* File calls for the recorder. Without a callback libuv runs them at once, and needs no loop. */
#include "server/host/replay_file.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <time.h>
#include <unistd.h>
#include <uv.h>

enum {
    FILE_MODE = 0666, /* less the umask, like the next */
    DIRECTORY_MODE = 0777,
    NAME_BYTES = 64,
    MAX_SEIZE_WAIT_MS = 5000, /* for a write to end: its thread may be the one that crashed */
    NAMED_ID_BYTES = 8        /* enough to tell apart the matches that start in one second */
};

enum {
    USED_BY_NOBODY,
    USED_BY_WRITER,
    USED_BY_RESCUE
};

static int finish(uv_fs_t *request, int result) {
    uv_fs_req_cleanup(request);
    return result;
}

static char *join(const char *directory, const char *name) {
    size_t length = strlen(directory);
    size_t size = length + strlen(name) + sizeof "/";
    char *path = malloc(size);
    if (path != NULL) {
        bool needs_slash = length > 0 && directory[length - 1] != '/';
        snprintf(path, size, "%s%s%s", directory, needs_slash ? "/" : "", name);
    }
    return path;
}

/* Makes each folder that leads to `path`, and returns the first error that matters, or 0. */
static int make_parents(char *path) {
    int status = 0;
    for (char *slash = strchr(path + 1, '/'); slash != NULL; slash = strchr(slash + 1, '/')) {
        uv_fs_t request;
        *slash = '\0';
        int made = finish(&request, uv_fs_mkdir(NULL, &request, path, DIRECTORY_MODE, NULL));
        *slash = '/';
        status = status == 0 && made != UV_EEXIST ? made : status;
    }
    return status;
}

static int probe(const char *pattern) {
    uv_fs_t request;
    int descriptor = uv_fs_mkstemp(NULL, &request, pattern, NULL);
    if (descriptor >= 0) {
        uv_fs_t undo;
        finish(&undo, uv_fs_close(NULL, &undo, descriptor, NULL));
        finish(&undo, uv_fs_unlink(NULL, &undo, request.path, NULL));
    }
    return finish(&request, descriptor < 0 ? descriptor : 0);
}

pawl_result pawl_replay_directory_prepare(const char *directory, pawl_error *error) {
    char *pattern = join(directory, ".probe-XXXXXX");
    int status = UV_ENOMEM;
    if (pattern != NULL) {
        int parents_status = make_parents(pattern);
        status = probe(pattern);
        status = status == UV_ENOENT && parents_status != 0 ? parents_status : status;
        free(pattern);
    }
    if (status != 0) {
        return pawl_fail(error, PAWL_ERROR_SYSTEM, "cannot record into %.180s: %s", directory,
                         uv_strerror(status));
    }
    return PAWL_OK;
}

char *pawl_replay_path_create(const char *directory, const pawl_match_header *header) {
    time_t start = (time_t)(header->start_utc_ms / 1000);
    struct tm utc = {0};
    gmtime_r(&start, &utc);
    char name[NAME_BYTES];
    size_t size = strftime(name, sizeof name, "%Y%m%dT%H%M%SZ-", &utc);
    for (uint32_t i = 0; i < NAMED_ID_BYTES; i++, size += 2) {
        snprintf(name + size, sizeof name - size, "%02x", header->id[i]);
    }
    snprintf(name + size, sizeof name - size, ".pawl");
    return join(directory, name);
}

bool pawl_replay_name_is_ours(const char *name) {
    static const char pattern[PAWL_REPLAY_NAME_BYTES] = "########T######Z-xxxxxxxxxxxxxxxx.pawl";
    for (size_t i = 0; i < sizeof pattern; i++) {
        const bool is_digit = name[i] >= '0' && name[i] <= '9';
        const bool is_hex = is_digit || (name[i] >= 'a' && name[i] <= 'f');
        if (pattern[i] == '#' ? !is_digit : pattern[i] == 'x' ? !is_hex : name[i] != pattern[i]) {
            return false;
        }
    }
    return true;
}

/* Async-signal-safe. Returns 0 or an errno. */
static int append(pawl_replay_file *file, pawl_bytes bytes) {
    if (!file->is_open) {
        file->descriptor = open(file->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, FILE_MODE);
        if (file->descriptor < 0) {
            return errno;
        }
        /* Where there are no locks, a pruner gets none either, and deletes nothing. */
        (void)flock(file->descriptor, LOCK_EX | LOCK_NB);
        file->is_open = true;
    }
    for (size_t done = 0; done < bytes.size;) {
        const ssize_t written = write(file->descriptor, bytes.data + done, bytes.size - done);
        if (written > 0) {
            done += (size_t)written;
        } else if (written == 0 || errno != EINTR) {
            return written == 0 ? EIO : errno;
        }
    }
    return 0;
}

static bool take_turn(pawl_replay_file *file, unsigned user) {
    unsigned nobody = USED_BY_NOBODY;
    return atomic_compare_exchange_strong(&file->user, &nobody, user);
}

bool pawl_replay_file_write(pawl_replay_file *file, pawl_replay_block *block) {
    pawl_bytes bytes = {0};
    pawl_error error = file->error;
    const bool is_sealed =
        error.result == PAWL_OK && pawl_replay_block_seal(block, &bytes, &error) == PAWL_OK;
    if (!take_turn(file, USED_BY_WRITER)) {
        return false;
    }
    const int failure = is_sealed ? append(file, bytes) : 0;
    if (failure != 0) {
        pawl_fail(&error, PAWL_ERROR_SYSTEM, "%s", uv_strerror(uv_translate_sys_error(failure)));
    }
    file->error = error;
    file->block_count++;
    atomic_store(&file->user, USED_BY_NOBODY);
    return true;
}

static void note_status(pawl_replay_file *file, int status) {
    file->sync_status = file->sync_status == 0 ? status : file->sync_status;
}

/* Without it a new file may have no name after a power cut. Not every file system can do it. */
static void sync_folder(const char *path) {
    const char *slash = strrchr(path, '/');
    char *folder = slash != NULL ? strndup(path, (size_t)(slash - path) + 1) : strdup(".");
    const int descriptor = folder != NULL ? open(folder, O_RDONLY | O_CLOEXEC) : -1;
    if (descriptor >= 0) {
        (void)fsync(descriptor);
        close(descriptor);
    }
    free(folder);
}

void pawl_replay_file_sync(pawl_replay_file *file) {
    uv_fs_t request;
    /* Some file systems report a full disk only now. */
    note_status(file, finish(&request, uv_fs_fdatasync(NULL, &request, file->descriptor, NULL)));
    if (!file->is_name_synced) {
        file->is_name_synced = true;
        sync_folder(file->path);
    }
}

void pawl_replay_file_close(pawl_replay_file *file) {
    uv_fs_t request;
    note_status(file, finish(&request, uv_fs_close(NULL, &request, file->descriptor, NULL)));
}

bool pawl_replay_file_seize(pawl_replay_file *file) {
    for (int waited_ms = 0; waited_ms < MAX_SEIZE_WAIT_MS; waited_ms++) {
        if (take_turn(file, USED_BY_RESCUE)) {
            return file->error.result == PAWL_OK;
        }
        poll(NULL, 0, 1);
    }
    return false;
}

bool pawl_replay_file_rescue(void *file, const uint8_t *bytes, size_t size) {
    return append(file, (pawl_bytes){bytes, size}) == 0;
}
