/* The client's calls that take input. */
#include "client/api/client.h"

static bool takes_input(const pawl_client *client, uint32_t player) {
    const pawl_session *session = &client->session;
    return session->has_control && !session->is_leaving && session->phase < PAWL_SESSION_GOODBYE &&
           player < session->uplink->player_count;
}

void pawl_client_set_button(pawl_client *client, uint32_t player, uint32_t button, bool down) {
    if (takes_input(client, player) && button < pawl_client_game(client)->button_count) {
        pawl_uplink_set_button(client->session.uplink, player, button, down,
                               client->session.phase == PAWL_SESSION_MEMBER);
    }
}

void pawl_client_set_axis(pawl_client *client, uint32_t player, uint32_t axis, int32_t value) {
    if (takes_input(client, player) && axis < pawl_client_game(client)->axis_count) {
        pawl_latch_set_axis(&client->session.uplink->players[player].latch, axis, value);
    }
}

void pawl_client_release_all(pawl_client *client) {
    if (client->session.has_control) {
        pawl_uplink_release_buttons(client->session.uplink);
        pawl_uplink_centre_sticks(client->session.uplink);
    }
}

pawl_result pawl_client_set_delay(pawl_client *client, int32_t delay_ticks, pawl_error *error) {
    const pawl_result result = pawl_session_check_delay(delay_ticks, error);
    if (result == PAWL_OK) {
        client->session.def.delay_ticks = delay_ticks;
        client->session.clock.delay_ticks = delay_ticks;
    }
    return result;
}

pawl_result pawl_client_send_command(pawl_client *client, uint32_t player, pawl_bytes command,
                                     uint32_t *id, pawl_error *error) {
    pawl_session *session = &client->session;
    if (player >= session->def.player_count) {
        return pawl_fail(error, PAWL_ERROR_ARGUMENT, "the client has no player %u", player);
    }
    if (command.size > PAWL_MAX_COMMAND_BYTES) {
        return pawl_fail(error, PAWL_ERROR_RANGE, "the command has %zu bytes; the limit is %d",
                         command.size, PAWL_MAX_COMMAND_BYTES);
    }
    if (!takes_input(client, player)) {
        return pawl_fail(error, PAWL_ERROR_NOT_READY, "the player is not in a match");
    }
    pawl_command_queue *queue = &session->uplink->players[player].commands;
    if (!pawl_command_queue_add(queue, session->uplink->span.through + 1, command)) {
        return pawl_fail(error, PAWL_ERROR_FULL,
                         "at most %d commands, of %d bytes in all, can wait for the server",
                         PAWL_MAX_PENDING_COMMANDS, PAWL_MAX_PENDING_COMMAND_BYTES);
    }
    if (session->phase == PAWL_SESSION_MEMBER) {
        pawl_session_send_commands(session, player, queue->last_id - 1);
    }
    if (id != NULL) {
        *id = queue->last_id;
    }
    return PAWL_OK;
}

static void control_button(void *user, uint32_t button, bool down) {
    const pawl_player_handle *handle = user;
    pawl_client_set_button(handle->client, handle->player, button, down);
}

static void control_axis(void *user, uint32_t axis, int32_t value) {
    const pawl_player_handle *handle = user;
    pawl_client_set_axis(handle->client, handle->player, axis, value);
}

static pawl_result control_command(void *user, pawl_bytes command) {
    const pawl_player_handle *handle = user;
    return pawl_client_send_command(handle->client, handle->player, command, NULL, NULL);
}

/* The handle past the last player stands for all that do not exist. */
pawl_controls pawl_client_controls(pawl_client *client, uint32_t player) {
    const uint32_t index = player < PAWL_MAX_LOCAL_PLAYERS ? player : PAWL_MAX_LOCAL_PLAYERS;
    return (pawl_controls){&client->handles[index], control_button, control_axis, control_command};
}
