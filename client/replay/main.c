/* pawl-replay: reads the command line, opens the file and its game, and runs one command. */
#include "client/replay/command.h"
#include "common/cli/suggest.h"

#include <pawl/synctest.h>

#include <inttypes.h>
#include <string.h>

typedef enum game_use {
    GAME_UNUSED,
    GAME_OPTIONAL,
    GAME_NEEDED
} game_use;

typedef struct command {
    const char *name;
    pawl_result (*run)(const pawl_replay_request *request, pawl_error *error);
    game_use game;
} command;

static const command commands[] = {
    {"info", pawl_replay_run_info, GAME_UNUSED},
    {"verify", pawl_replay_run_verify, GAME_NEEDED},
    {"dump", pawl_replay_run_dump, GAME_OPTIONAL},
    {"synctest", pawl_replay_run_synctest, GAME_NEEDED},
};

/* The options that only one command takes. */
static const struct {
    const char *option;
    const char *command;
} owners[] = {{"from", "dump"}, {"to", "dump"}, {"tick", "dump"}, {"rollback", "synctest"}};

static const char summary_help[] =
    "Reads and checks the replay of a match. The commands are:\n"
    "  info      The game, settings, content, length, players, ending and results\n"
    "  verify    Simulates the match again, and compares every hash, keyframe and result\n"
    "  dump      Each tick's hash, inputs, roster changes and commands, as text with the game\n"
    "  synctest  Rolls back and repeats every tick, to find state kept outside the snapshot";

static const char examples_help[] = "pawl-replay info match.pawl\n"
                                    "pawl-replay verify match.pawl --game ./my_game.so\n"
                                    "pawl-replay dump match.pawl --from 600 --to 660 --json";

typedef struct program {
    pawl_options options;
    pawl_shared_options shared;
    const char *command_name;
    const char *path;
    uint64_t only_tick;
    const command *command;
    pawl_game_library *library;
    pawl_replay_request request;
} program;

static void add_options(program *self) {
    pawl_replay_request *request = &self->request;
    request->to_tick = UINT64_MAX;
    request->rollback_ticks = PAWL_SYNCTEST_DEFAULT_ROLLBACK_TICKS;
    const pawl_option rows[] = {
        pawl_option_positional("COMMAND", &self->command_name, true,
                               "info, verify, dump or synctest"),
        pawl_option_positional("FILE", &self->path, true, "The replay"),
        pawl_option_u64("from", "TICK", &request->from_tick, 0, UINT64_MAX,
                        "dump: the first tick to show"),
        pawl_option_u64("to", "TICK", &request->to_tick, 0, UINT64_MAX,
                        "dump: the last tick to show"),
        pawl_option_u64("tick", "TICK", &self->only_tick, 0, UINT64_MAX,
                        "dump: the only tick to show"),
        pawl_option_u32("rollback", "N", &request->rollback_ticks, 1,
                        PAWL_SYNCTEST_MAX_ROLLBACK_TICKS,
                        "synctest: how many ticks to roll back (default: 8)"),
    };
    self->options.program = "pawl-replay";
    self->options.summary = summary_help;
    self->options.examples = examples_help;
    pawl_options_add(&self->options, "Options", rows, PAWL_COUNT(rows));
    pawl_shared_options_add(&self->options, &self->shared);
}

static const command *find_command(const char *name, pawl_error *error) {
    pawl_suggestion suggestion = {.typed = name};
    for (uint32_t i = 0; i < PAWL_COUNT(commands); i++) {
        if (strcmp(commands[i].name, name) == 0) {
            return &commands[i];
        }
        pawl_suggestion_offer(&suggestion, commands[i].name);
    }
    if (suggestion.best != NULL) {
        pawl_fail(error, PAWL_ERROR_ARGUMENT, "unknown command \"%s\"; did you mean %s?", name,
                  suggestion.best);
    } else {
        pawl_fail(error, PAWL_ERROR_ARGUMENT,
                  "unknown command \"%s\"; the commands are info, verify, dump and synctest", name);
    }
    return NULL;
}

static pawl_result settle_range(program *self, pawl_error *error) {
    pawl_replay_request *request = &self->request;
    if (pawl_options_is_set(&self->options, "tick")) {
        if (pawl_options_is_set(&self->options, "from") ||
            pawl_options_is_set(&self->options, "to")) {
            return pawl_fail(error, PAWL_ERROR_ARGUMENT, "--tick cannot go with --from or --to");
        }
        request->from_tick = self->only_tick;
        request->to_tick = self->only_tick;
    }
    if (request->from_tick > request->to_tick) {
        return pawl_fail(error, PAWL_ERROR_ARGUMENT, "--from %" PRIu64 " is after --to %" PRIu64,
                         request->from_tick, request->to_tick);
    }
    return PAWL_OK;
}

static pawl_result check_options(program *self, pawl_error *error) {
    for (uint32_t i = 0; i < PAWL_COUNT(owners); i++) {
        if (pawl_options_is_set(&self->options, owners[i].option) &&
            strcmp(owners[i].command, self->command_name) != 0) {
            return pawl_fail(error, PAWL_ERROR_ARGUMENT, "--%s is an option of %s, not of %s",
                             owners[i].option, owners[i].command, self->command_name);
        }
    }
    return settle_range(self, error);
}

/* The replay says which version it needs, so "--game NAME" must not settle on the newest. */
static pawl_result find_game(program *self, pawl_error *error) {
    const pawl_match_header *header = &self->request.info->header;
    const pawl_game **game = &self->request.game;
    const pawl_result result = pawl_shared_open_games(&self->shared, &self->library, game, error);
    if (result != PAWL_OK || (*game != NULL && strcmp(self->shared.game, header->game) != 0)) {
        return result;
    }
    const pawl_result found =
        pawl_game_library_find(self->library, header->game, header->game_version, game, error);
    if (found != PAWL_OK && self->command->game == GAME_OPTIONAL && self->shared.game == NULL) {
        *game = NULL;
        return PAWL_OK;
    }
    return found;
}

static void note_build(const pawl_replay_request *request) {
    if (request->game != NULL && pawl_replay_has_other_build(request->reader, request->game)) {
        pawl_log_warning(
            request->log, "the replay was made by build %s of %s, and this is build %s",
            request->info->header.build, request->info->header.game, request->game->build_id);
    }
}

static pawl_result run_command(program *self, pawl_error *error) {
    pawl_result result = pawl_replay_open(self->path, &self->request.reader, error);
    if (result != PAWL_OK) {
        return result;
    }
    self->request.info = pawl_replay_get_info(self->request.reader);
    if (self->command->game != GAME_UNUSED) {
        result = find_game(self, error);
    }
    if (result != PAWL_OK) {
        return result;
    }
    note_build(&self->request);
    return self->command->run(&self->request, error);
}

static int run(program *self, const pawl_log *log) {
    pawl_error error = {0};
    self->request.log = log;
    self->request.summary = self->shared.json ? pawl_json_event("summary") : NULL;
    const pawl_result result = run_command(self, &error);
    if (self->shared.json) {
        pawl_json_add_string(self->request.summary, "error",
                             result == PAWL_OK ? NULL : error.message);
        pawl_json_write(stdout, self->request.summary);
    }
    pawl_replay_close(self->request.reader);
    pawl_game_library_destroy(self->library);

    const bool is_written = fflush(stdout) == 0 && !ferror(stdout);
    if (result != PAWL_OK) {
        pawl_log_error(log, "%s: %s", self->path, error.message);
    } else if (!is_written) {
        pawl_log_error(log, "cannot write to standard output");
        return PAWL_EXIT_USAGE;
    }
    return pawl_exit_status(result);
}

int main(int argc, char **argv) {
    program self = {0};
    add_options(&self);
    int status = PAWL_EXIT_OK;
    if (!pawl_options_parse(&self.options, argc, argv, &status)) {
        return status;
    }
    const pawl_log log = pawl_shared_log(&self.shared);
    pawl_error error;
    self.command = find_command(self.command_name, &error);
    if (self.command == NULL || check_options(&self, &error) != PAWL_OK) {
        return pawl_log_failure(&log, &error);
    }
    return run(&self, &log);
}
