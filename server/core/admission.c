/* Deciding on a join: which room, which slots, and whether the client is coming back. */
#include "server/core/core.h"

#include <string.h>

static pawl_result check_game(const pawl_game *game, const pawl_join *join, pawl_error *error) {
    const pawl_offered_game *nearest = join->game_count == 1 ? &join->games[0] : NULL;
    for (uint32_t i = 0; i < join->game_count; i++) {
        if (strcmp(join->games[i].name, game->name) == 0) {
            nearest = &join->games[i];
            if (nearest->version == game->version) {
                return PAWL_OK;
            }
        }
    }
    if (nearest == NULL) {
        return pawl_fail(error, PAWL_ERROR_GAME,
                         "the server runs the game '%s' version %u, which the client does not have",
                         game->name, game->version);
    }
    return pawl_fail(error, PAWL_ERROR_GAME,
                     "the server runs the game '%s' version %u, and the client '%s' version %u",
                     game->name, game->version, nearest->name, nearest->version);
}

static pawl_result check_join(const pawl_server *server, const pawl_join *join, pawl_error *error) {
    pawl_result result = pawl_name_check("the room's name", join->room, error);
    for (uint32_t i = 0; result == PAWL_OK && i < join->player_count; i++) {
        result = pawl_name_check("the player's name", join->players[i].name, error);
    }
    return result != PAWL_OK ? result : check_game(server->def.game, join, error);
}

/* A client that comes back looks for its match, and a new one for the open room of that name. */
static pawl_venue *find_venue(const pawl_server *server, const pawl_join *join) {
    for (uint32_t i = 0; i < server->venue_end; i++) {
        pawl_venue *venue = server->venues[i];
        if (venue == NULL) {
            continue;
        }
        const pawl_match_header *header = pawl_sim_header(venue->room.sim);
        if (join->is_resume
                ? memcmp(header->id, join->match_id, sizeof header->id) == 0
                : venue->phase != PAWL_VENUE_ENDING && strcmp(header->room, join->room) == 0) {
            return venue;
        }
    }
    return NULL;
}

static pawl_result choose_venue(pawl_server *server, const pawl_join *join, pawl_venue **venue,
                                pawl_error *error) {
    *venue = find_venue(server, join);
    if (*venue != NULL) {
        return PAWL_OK;
    }
    if (join->is_resume) {
        return pawl_fail(error, PAWL_ERROR_REFUSED, "the match ended while the client was away");
    }
    return pawl_venue_open(server, join->room, venue, error);
}

/* The old connection may not have timed out yet. */
static void take_seat_back(pawl_venue *venue, pawl_seat *seat, int64_t now_ns) {
    pawl_connection *holder = venue->members;
    while (holder != NULL && holder->seat != seat) {
        holder = holder->next_member;
    }
    if (holder != NULL) {
        pawl_venue_remove_member(holder);
        pawl_connection_close(
            holder, &(pawl_error){PAWL_ERROR_REFUSED, "a newer connection has taken the slot"},
            now_ns);
    }
    pawl_seat_resume(seat);
}

static pawl_result choose_seat(pawl_venue *venue, const pawl_join *join, pawl_seat **seat,
                               int64_t now_ns, pawl_error *error) {
    if (join->player_count == 0) {
        return venue->spectator_count < venue->server->def.max_spectators
                   ? PAWL_OK
                   : pawl_fail(error, PAWL_ERROR_FULL, "room '%s' takes no more than %u spectators",
                               join->room, venue->server->def.max_spectators);
    }
    *seat = pawl_room_find_seat(&venue->room, join->ticket);
    if (*seat != NULL) {
        take_seat_back(venue, *seat, now_ns);
        return PAWL_OK;
    }
    if (join->is_resume) {
        return pawl_fail(error, PAWL_ERROR_REFUSED,
                         "the client was away for so long that its slot was given up");
    }
    return pawl_room_add_seat(&venue->room, join, seat, error);
}

static bool send_welcome(pawl_connection *connection) {
    const pawl_sim *sim = connection->venue->room.sim;
    const pawl_seat *seat = connection->seat;
    pawl_welcome welcome = {.header = *pawl_sim_header(sim), .tick = pawl_sim_tick(sim)};
    for (; seat != NULL && welcome.player_count < seat->player_count; welcome.player_count++) {
        const pawl_seated_player *player = &seat->players[welcome.player_count];
        welcome.players[welcome.player_count] =
            (pawl_welcomed_player){player->slot, player->id, player->commands.last_id};
        welcome.input_through = seat->ack.through;
    }
    pawl_buffer message = {0};
    pawl_welcome_write(&message, &welcome);
    return pawl_channel_send_message(&connection->channel, &message);
}

static uint32_t connected_player_count(const pawl_room *room) {
    uint32_t count = 0;
    for (const pawl_seat *seat = room->seats; seat != NULL; seat = seat->next) {
        count += seat->is_dropped ? 0 : seat->player_count;
    }
    return count;
}

static void welcome(pawl_connection *connection, const pawl_join *join, int64_t now_ns) {
    pawl_venue *venue = connection->venue;
    if (!send_welcome(connection)) {
        pawl_connection_refuse(
            connection, &(pawl_error){PAWL_ERROR_MEMORY, "the server is out of memory"}, now_ns);
        return;
    }
    if (venue->phase == PAWL_VENUE_ENDING) {
        pawl_match_tell_end(connection);
    }
    pawl_connection_send(connection, PAWL_SEND_WHAT_WAITS, now_ns);
    if (!join->has_state || join->received_tick + 1 < venue->room.records.first_tick) {
        pawl_states_request(connection, PAWL_NEWEST_TICK, now_ns);
    }
    if (venue->phase == PAWL_VENUE_WAITING &&
        connected_player_count(&venue->room) >= venue->server->def.min_players) {
        pawl_match_start(venue, now_ns);
    }
}

/* A join can be held up on the way for so long that its client has connected again. */
static pawl_result check_not_overtaken(const pawl_connection *connection, const pawl_venue *venue,
                                       const pawl_join *join, pawl_error *error) {
    const pawl_seat *seat = pawl_room_find_seat(&venue->room, join->ticket);
    return seat != NULL && seat->connection_number > connection->number
               ? pawl_fail(error, PAWL_ERROR_REFUSED, "a newer connection has taken the slot")
               : PAWL_OK;
}

void pawl_admit(pawl_connection *connection, const pawl_join *join, int64_t now_ns) {
    pawl_error error;
    pawl_venue *venue = NULL;
    pawl_seat *seat = NULL;
    if (check_join(connection->server, join, &error) != PAWL_OK ||
        choose_venue(connection->server, join, &venue, &error) != PAWL_OK || venue == NULL ||
        check_not_overtaken(connection, venue, join, &error) != PAWL_OK ||
        choose_seat(venue, join, &seat, now_ns, &error) != PAWL_OK) {
        pawl_connection_refuse(connection, &error, now_ns);
        return;
    }
    pawl_venue_add_member(venue, connection, seat, now_ns);
    welcome(connection, join, now_ns);
}
