/* The command line of pawl-server. */
#include "server/program/settings.h"

enum {
    MAX_ROOMS = 4096,         /* each needs a connection, and a server has no more */
    MAX_PER_ADDRESS = 65535,  /* a host has no more ports */
    MAX_EXPIRY_MS = 10000,    /* a press that is later than this surprises its player */
    MAX_GRACE_SECONDS = 86400 /* a day */
};

static void add_server_rows(pawl_options *options, pawl_server_settings *settings) {
    pawl_server_def *server = &settings->server;
    const pawl_option rows[] = {
        pawl_option_string("listen", "HOST:PORT", &settings->host.address,
                           "The UDP address; port 0 picks a free one (default: 127.0.0.1:7777)"),
        pawl_option_string("record", "DIR", &settings->host.record_directory,
                           "Write a replay of each match into this folder"),
        pawl_option_u32("rooms", "N", &server->max_rooms, 1, MAX_ROOMS,
                        "The most rooms at once (default: 64)"),
        pawl_option_u32("max-per-address", "N", &server->max_per_address, 1, MAX_PER_ADDRESS,
                        "Connections from one host, loopback aside (default: 64)"),
        pawl_option_u64("matches", "N", &server->max_matches, 1, UINT64_MAX,
                        "Exit after this many matches"),
    };
    pawl_options_add(options, "Server", rows, PAWL_COUNT(rows));
}

static void add_match_rows(pawl_options *options, pawl_server_settings *settings) {
    pawl_server_def *server = &settings->server;
    const pawl_option rows[] = {
        pawl_option_u32("min-players", "N", &server->min_players, 1, PAWL_MAX_SLOTS,
                        "Players that start a match (default: 1)"),
        pawl_option_u64("ticks", "N", &server->max_ticks, 1, UINT64_MAX,
                        "End each match after this many ticks"),
        pawl_option_milliseconds("input-expiry-ms", "MS", &server->input_expiry_ns, 0,
                                 MAX_EXPIRY_MS * PAWL_MILLISECOND_NS,
                                 "Drop a press that is later than this (default: 500)"),
        pawl_option_seconds("grace-seconds", "S", &server->grace_ns, 0,
                            MAX_GRACE_SECONDS * PAWL_SECOND_NS,
                            "Keep a dropped player's slot for this long (default: 30)"),
    };
    pawl_match_options_add(options, &settings->match);
    pawl_options_add(options, "Match", rows, PAWL_COUNT(rows));
}

bool pawl_server_settings_parse(pawl_server_settings *settings, int argc, char *const *argv,
                                int *exit_status) {
    pawl_options options = {
        .program = "pawl-server",
        .summary = "Hosts matches. The first client to name a room opens it.",
        .examples = "pawl-server\n"
                    "pawl-server --listen 0.0.0.0:7777 --players 8 --record replays\n"
                    "pawl-server --game ./my_game.so --tick-rate 30 --ticks 900 --matches 1 --json",
    };
    settings->server = pawl_server_default_def();
    settings->host = pawl_host_default_def();
    add_server_rows(&options, settings);
    add_match_rows(&options, settings);
    pawl_shared_options_add(&options, &settings->shared);
    return pawl_options_parse(&options, argc, argv, exit_status);
}
