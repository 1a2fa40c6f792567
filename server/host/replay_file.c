/* File calls for the recorder. Without a callback libuv runs them at once, and needs no loop. */
#include "server/host/replay_file.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    FILE_MODE = 0666, /* less the umask, like the next */
    DIRECTORY_MODE = 0777,
    NAME_BYTES = 64,
    NAMED_ID_BYTES = 8 /* enough to tell apart the matches that start in one second */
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

static void note(pawl_replay_file *file, int status) {
    if (status < 0 && file->error.result == PAWL_OK) {
        pawl_fail(&file->error, PAWL_ERROR_SYSTEM, "%s", uv_strerror(status));
    }
}

static int append(pawl_replay_file *file, pawl_bytes bytes) {
    uv_fs_t request;
    if (!file->is_open) {
        int flags = UV_FS_O_WRONLY | UV_FS_O_CREAT | UV_FS_O_EXCL;
        file->descriptor =
            finish(&request, uv_fs_open(NULL, &request, file->path, flags, FILE_MODE, NULL));
        if (file->descriptor < 0) {
            return file->descriptor;
        }
        file->is_open = true;
    }
    union {
        const uint8_t *bytes;
        char *text; /* libuv's buffers are not const, even to be written */
    } start = {bytes.data};
    for (size_t done = 0; done < bytes.size;) {
        uv_buf_t rest = uv_buf_init(start.text + done, (unsigned)(bytes.size - done));
        int written =
            finish(&request, uv_fs_write(NULL, &request, file->descriptor, &rest, 1, -1, NULL));
        if (written <= 0) {
            return written < 0 ? written : UV_EIO;
        }
        done += (size_t)written;
    }
    return 0;
}

void pawl_replay_file_write(pawl_replay_file *file, pawl_replay_block *block) {
    pawl_bytes bytes;
    if (file->error.result == PAWL_OK &&
        pawl_replay_block_seal(block, &bytes, &file->error) == PAWL_OK) {
        note(file, append(file, bytes));
    }
}

void pawl_replay_file_close(pawl_replay_file *file) {
    if (file->is_open) {
        uv_fs_t request;
        /* Some file systems report a full disk only now. */
        note(file, finish(&request, uv_fs_fdatasync(NULL, &request, file->descriptor, NULL)));
        note(file, finish(&request, uv_fs_close(NULL, &request, file->descriptor, NULL)));
        file->is_open = false;
    }
}
