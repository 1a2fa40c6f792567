/* Tries a configuration without serving, and prints it. */
#include "server/program/check.h"

#include <errno.h>
#include <libgen.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MAX_PATH_BYTES = 4096, /* Linux's own limit */
    SOURCE_COLUMN = 44
};

static pawl_result check_value(const pawl_option *row, const char *text, const pawl_game *game,
                               pawl_error *error) {
    const pawl_setting_def *setting = NULL;
    int64_t number = 0;
    if (strcmp(row->name, "set") == 0) {
        return pawl_setting_parse(game, text, &setting, &number, error);
    }
    return strcmp(row->name, "allow-set") == 0
               ? pawl_setting_find(game, text, strcspn(text, "="), &setting, error)
               : PAWL_OK;
}

pawl_result pawl_check_game_settings(const pawl_options *options, pawl_server_settings *settings,
                                     const pawl_game *game, pawl_error *error) {
    for (uint32_t i = 0; i < options->value_count; i++) {
        const pawl_option_value *value = &options->values[i];
        if (check_value(&options->rows[value->row], value->text, game, error) != PAWL_OK) {
            return pawl_options_fail_at(options, value, error);
        }
    }
    for (uint32_t i = 0; i < settings->server.open_setting_count; i++) {
        char *name = settings->open_settings[i].name;
        const pawl_setting_def *setting = NULL;
        if (pawl_setting_find(game, name, strlen(name), &setting, NULL) == PAWL_OK) {
            snprintf(name, PAWL_NAME_BYTES, "%s", setting->name); /* in the game's letter case */
        }
    }
    return PAWL_OK;
}

/* The folder is made if it is missing, so the nearest one that exists must be writable. */
static pawl_result check_folder(const char *path, pawl_error *error) {
    char copy[MAX_PATH_BYTES];
    snprintf(copy, sizeof copy, "%s", path);
    char *nearest = copy;
    struct stat status;
    int cause = stat(nearest, &status) == 0 ? 0 : errno;
    while (cause == ENOENT && strcmp(nearest, ".") != 0) {
        nearest = dirname(nearest);
        cause = stat(nearest, &status) == 0 ? 0 : errno;
    }
    if (cause == 0 && !S_ISDIR(status.st_mode)) {
        cause = ENOTDIR;
    } else if (cause == 0 && access(nearest, W_OK | X_OK) != 0) {
        cause = errno;
    }
    return cause == 0 ? PAWL_OK
                      : pawl_fail(error, PAWL_ERROR_SYSTEM, "cannot record into %s: %s", path,
                                  strerror(cause));
}

static void send_nothing(void *user, const pawl_address *to, pawl_bytes bytes) {
    (void)user;
    (void)to;
    (void)bytes;
}

pawl_result pawl_check_host(const pawl_host_def *host, pawl_error *error) {
    pawl_server_def def = *host->server;
    def.send = send_nothing;
    def.on_event = NULL;
    pawl_server *server = NULL;
    pawl_result result = pawl_server_create(&def, &server, error);
    pawl_server_destroy(server);
    pawl_address address;
    uint32_t count = 0;
    if (result == PAWL_OK) {
        result = pawl_address_resolve(host->address, &address, 1, &count, error);
    }
    if (result == PAWL_OK && host->record_directory != NULL) {
        return check_folder(host->record_directory, error);
    }
    if (result == PAWL_OK && (host->record_max_age_ns > 0 || host->record_max_bytes > 0)) {
        return pawl_fail(error, PAWL_ERROR_ARGUMENT,
                         "a limit on replays needs a folder to record into");
    }
    return result;
}

/* As a config file, with the sources as comments and the defaults commented out. */
static void print_text(const char *name, const char *text, pawl_option_origin origin) {
    const char *lead = origin.source == PAWL_SOURCE_DEFAULT ? "# " : "";
    const int size = printf("%s%s = %s", lead, name, text != NULL ? text : "");
    printf("%*s # ", size < SOURCE_COLUMN ? SOURCE_COLUMN - size : 0, "");
    if (origin.source == PAWL_SOURCE_FILE) {
        printf("%s:%u\n", origin.name, origin.line);
    } else if (origin.source == PAWL_SOURCE_ENVIRONMENT) {
        puts(origin.name);
    } else {
        puts(origin.source == PAWL_SOURCE_DEFAULT ? "default" : "flag");
    }
}

static void print_value(bool is_json, const char *name, const char *text,
                        pawl_option_origin origin) {
    static const char *const sources[] = {"default", "file", "environment", "flag"};
    if (!is_json) {
        print_text(name, text, origin);
        return;
    }
    cJSON *line = pawl_json_event("option");
    pawl_json_add_string(line, "name", name);
    pawl_json_add_string(line, "value", text);
    pawl_json_add_string(line, "source", sources[origin.source]);
    if (origin.source == PAWL_SOURCE_FILE) {
        pawl_json_add_string(line, "file", origin.name);
        pawl_json_add_u64(line, "line", origin.line);
    } else if (origin.source == PAWL_SOURCE_ENVIRONMENT) {
        pawl_json_add_string(line, "variable", origin.name);
    }
    pawl_json_write(stdout, line);
}

/* Some defaults are the game's. */
static const char *default_of(const pawl_option *row, const pawl_match_header *header,
                              char text[PAWL_MAX_MESSAGE_BYTES]) {
    if (strcmp(row->name, "game") == 0) {
        return header->game;
    }
    if (strcmp(row->name, "seed") == 0) {
        return "random";
    }
    if (strcmp(row->name, "tick-rate") == 0) {
        pawl_tick_rate_format(header->tick_rate, text);
        return text;
    }
    if (strcmp(row->name, "players") == 0) {
        snprintf(text, PAWL_MAX_MESSAGE_BYTES, "%u", header->slot_count);
        return text;
    }
    return pawl_option_default(row, text) ? text : NULL;
}

static void print_default_settings(const pawl_server_settings *settings) {
    const pawl_game *game = settings->server.game;
    for (uint32_t i = 0; i < game->setting_count; i++) {
        const pawl_setting_def *setting = &game->settings[i];
        if (!pawl_match_options_gives(&settings->match, setting->name)) {
            char text[PAWL_MAX_MESSAGE_BYTES];
            snprintf(text, sizeof text, "%s=%lld", setting->name,
                     (long long)setting->default_value);
            print_value(settings->shared.json, "set", text, (pawl_option_origin){0});
        }
    }
}

static void print_row(const pawl_options *options, uint32_t index,
                      const pawl_server_settings *settings) {
    const pawl_option *row = &options->rows[index];
    for (uint32_t i = 0; i < options->value_count; i++) {
        const pawl_option_value *value = &options->values[i];
        if (value->row == index) {
            print_value(settings->shared.json, row->name, value->text, value->origin);
        }
    }
    if (strcmp(row->name, "set") == 0) {
        print_default_settings(settings);
    } else if (row->origin.source == PAWL_SOURCE_DEFAULT) {
        char text[PAWL_MAX_MESSAGE_BYTES];
        print_value(settings->shared.json, row->name, default_of(row, settings->server.match, text),
                    row->origin);
    }
}

void pawl_check_print(const pawl_options *options, const pawl_server_settings *settings) {
    for (uint32_t i = 0; i < options->row_count; i++) {
        const void *target = options->rows[i].target;
        if (target != &settings->config_path && target != &settings->checks_config) {
            print_row(options, i, settings);
        }
    }
    if (settings->shared.json) {
        cJSON *line = pawl_json_event("summary");
        pawl_json_add_string(line, "config", settings->config_path);
        pawl_json_write(stdout, line);
    }
}
