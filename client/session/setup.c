/* Making a session from its definition, and its parts from the first welcome. */
#include "client/session/session.h"

#include "proto/packet/entropy.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* How far a late input may move an event before it counts as cancelled: as far as a server carries
 * a press by default, or a shot could be cancelled and then confirmed. */
static const int64_t event_window_ns = 500 * PAWL_MILLISECOND_NS;
static const int64_t longest_wait_ns = PAWL_SECOND_NS * 24 * 3600;

static pawl_result offer_game(pawl_session *session, const pawl_game *game, pawl_error *error) {
    pawl_join *join = &session->join;
    if (join->game_count == PAWL_MAX_OFFERED_GAMES) {
        return pawl_fail(error, PAWL_ERROR_RANGE, "a client can offer at most %d games",
                         PAWL_MAX_OFFERED_GAMES);
    }
    const pawl_result result = pawl_game_check(game, error);
    if (result == PAWL_OK) {
        pawl_offered_game *offered = &join->games[join->game_count];
        snprintf(offered->name, sizeof offered->name, "%s", game->name);
        offered->version = game->version;
        session->games[join->game_count++] = game;
    }
    return result;
}

static pawl_result offer_games(pawl_session *session, pawl_error *error) {
    const pawl_client_def *def = &session->def;
    if (def->game != NULL) {
        return offer_game(session, def->game, error);
    }
    if (def->games == NULL || def->games[0] == NULL) {
        return pawl_fail(error, PAWL_ERROR_ARGUMENT, "a client needs a game");
    }
    pawl_result result = PAWL_OK;
    for (size_t i = 0; result == PAWL_OK && def->games[i] != NULL; i++) {
        result = offer_game(session, def->games[i], error);
    }
    return result;
}

static pawl_result copy_name(const char *what, const char *name, char *copy, pawl_error *error) {
    const pawl_result result = pawl_name_check(what, name, error);
    if (result == PAWL_OK) {
        snprintf(copy, PAWL_NAME_BYTES, "%s", name);
    }
    return result;
}

static pawl_result copy_player(const pawl_player_def *def, pawl_joining_player *player,
                               pawl_error *error) {
    if (def->data.size > sizeof player->data) {
        return pawl_fail(error, PAWL_ERROR_RANGE,
                         "the player's data has %zu bytes; the limit is %d", def->data.size,
                         PAWL_MAX_JOIN_DATA_BYTES);
    }
    if (def->data.size > 0) {
        memcpy(player->data, def->data.data, def->data.size);
        player->data_size = (uint32_t)def->data.size;
    }
    return copy_name("the player's name", def->name != NULL ? def->name : "player", player->name,
                     error);
}

pawl_result pawl_session_check_delay(int32_t delay_ticks, pawl_error *error) {
    if (delay_ticks < PAWL_DELAY_AUTO || delay_ticks > PAWL_MAX_DELAY_TICKS) {
        return pawl_fail(error, PAWL_ERROR_RANGE, "the delay must be from 0 to %d ticks, or auto",
                         PAWL_MAX_DELAY_TICKS);
    }
    return PAWL_OK;
}

static pawl_result check_limits(const pawl_client_def *def, pawl_error *error) {
    if (def->player_count > PAWL_MAX_LOCAL_PLAYERS) {
        return pawl_fail(error, PAWL_ERROR_RANGE, "a client can have at most %d players",
                         PAWL_MAX_LOCAL_PLAYERS);
    }
    if (def->predict_ticks > PAWL_MAX_PREDICT_TICKS) {
        return pawl_fail(error, PAWL_ERROR_RANGE, "a client can predict at most %d ticks",
                         PAWL_MAX_PREDICT_TICKS);
    }
    if (pawl_session_check_delay(def->delay_ticks, error) != PAWL_OK) {
        return PAWL_ERROR_RANGE;
    }
    if (def->connect_timeout_ns < 0 || def->connect_timeout_ns > longest_wait_ns ||
        def->reconnect_timeout_ns < 0 || def->reconnect_timeout_ns > longest_wait_ns) {
        return pawl_fail(error, PAWL_ERROR_RANGE, "a timeout must be from 0 to a day");
    }
    return PAWL_OK;
}

pawl_result pawl_session_init(pawl_session *session, const pawl_client_def *def,
                              pawl_error *error) {
    pawl_join *join = &session->join;
    session->def = *def;
    pawl_result result = check_limits(def, error);
    if (result == PAWL_OK) {
        result = offer_games(session, error);
    }
    if (result == PAWL_OK) {
        result = copy_name("the room's name", def->room, join->room, error);
    }
    for (; result == PAWL_OK && join->player_count < def->player_count; join->player_count++) {
        result = copy_player(&def->players[join->player_count], &join->players[join->player_count],
                             error);
    }
    if (result == PAWL_OK) {
        result = pawl_crypto_init(error);
    }
    if (result == PAWL_OK) {
        pawl_entropy_fill(&def->entropy, join->ticket, sizeof join->ticket);
    }
    session->has_server_key = def->server_key != NULL;
    if (session->has_server_key) {
        memcpy(session->server_key, def->server_key, PAWL_KEY_BYTES);
    }
    if (def->player_count == 0 || !def->simulates) {
        session->def.predict_ticks = 0;
    }
    return result;
}

void pawl_session_free(pawl_session *session) {
    pawl_timeline *timeline = &session->timeline;
    pawl_sim_destroy(timeline->confirmed);
    pawl_sim_destroy(timeline->predicted);
    pawl_state_destroy(timeline->previous);
    pawl_viewer_destroy(timeline->viewer);
    free(timeline->events);
    pawl_record_decoder_free(&timeline->decoder);
    pawl_uplink_destroy(session->uplink);
    pawl_record_ring_free(&session->downlink.ring);
    pawl_buffer_free(&session->new_state_bytes);
    pawl_channel_free(&session->channel);
    pawl_unpacker_free(&session->unpacker);
    pawl_secret_erase(&session->ephemeral, sizeof session->ephemeral);
}

static const pawl_game *find_game(const pawl_session *session, const pawl_match_header *header) {
    for (uint32_t i = 0; i < session->join.game_count; i++) {
        const pawl_game *game = session->games[i];
        if (strcmp(game->name, header->game) == 0 && game->version == header->game_version) {
            return game;
        }
    }
    return NULL;
}

static pawl_result prepare_view(pawl_timeline *timeline, pawl_error *error) {
    const pawl_sim *sim = timeline->confirmed;
    timeline->viewer = pawl_viewer_create(pawl_sim_game(sim));
    timeline->events = calloc(1, sizeof *timeline->events);
    if (timeline->viewer == NULL || timeline->events == NULL) {
        return pawl_fail(error, PAWL_ERROR_MEMORY, "no memory for the view");
    }
    if (timeline->predicted != NULL) {
        timeline->events->window_ticks =
            pawl_tick_at(pawl_sim_header(sim)->tick_rate, event_window_ns) + 1;
    }
    return pawl_state_create(pawl_sim_state(sim)->layout, false, &timeline->previous, error);
}

pawl_result pawl_session_prepare(pawl_session *session, const pawl_welcome *welcome,
                                 pawl_error *error) {
    const pawl_client_def *def = &session->def;
    const pawl_match_header *header = &welcome->header;
    const pawl_game *game = find_game(session, header);
    if (game == NULL) {
        return pawl_fail(error, PAWL_ERROR_GAME,
                         "the client does not have the game '%s' version %u", header->game,
                         header->game_version);
    }
    pawl_timeline *timeline = &session->timeline;
    pawl_result result = pawl_sim_create(game, header, &timeline->confirmed, error);
    if (result == PAWL_OK && def->predict_ticks > 0) {
        result = pawl_sim_create(game, header, &timeline->predicted, error);
    }
    if (result == PAWL_OK && def->has_view) {
        result = prepare_view(timeline, error);
    }
    if (result != PAWL_OK) {
        return result;
    }
    session->clock = (pawl_clock){.rate = header->tick_rate,
                                  .sends_input = def->player_count > 0,
                                  .predict_ticks = def->predict_ticks,
                                  .delay_ticks = def->delay_ticks};
    session->uplink = pawl_uplink_create(game, welcome);
    if (session->uplink == NULL ||
        !pawl_downlink_init(&session->downlink, header->tick_rate, welcome->tick)) {
        return pawl_fail(error, PAWL_ERROR_MEMORY, "no memory for the match");
    }
    session->join.is_resume = true;
    memcpy(session->join.match_id, header->id, sizeof header->id);
    return PAWL_OK;
}
