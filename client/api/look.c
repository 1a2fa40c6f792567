/* The client's calls that only look. */
#include "client/api/client.h"

/* NULL until the match's state has arrived. */
static const pawl_sim *current_sim(const pawl_client *client) {
    return client->kind->look(client).sim;
}

pawl_client_status pawl_client_get_status(const pawl_client *client) {
    return client->kind->look(client).status;
}

const pawl_error *pawl_client_error(const pawl_client *client) {
    const pawl_error *error = client->kind->look(client).error;
    return error->result == PAWL_OK ? NULL : error;
}

const pawl_game *pawl_client_game(const pawl_client *client) {
    return current_sim(client) == NULL ? NULL : pawl_sim_game(current_sim(client));
}

const pawl_match_header *pawl_client_header(const pawl_client *client) {
    return current_sim(client) == NULL ? NULL : pawl_sim_header(current_sim(client));
}

const pawl_setup *pawl_client_setup(const pawl_client *client) {
    return current_sim(client) == NULL ? NULL : pawl_sim_setup(current_sim(client));
}

const pawl_state *pawl_client_state(const pawl_client *client) {
    return current_sim(client) == NULL ? NULL : pawl_sim_state(current_sim(client));
}

const pawl_view *pawl_client_view(const pawl_client *client) {
    return client->has_frame ? &client->view : NULL;
}

uint32_t pawl_client_slot(const pawl_client *client, uint32_t player) {
    const pawl_client_outlook outlook = client->kind->look(client);
    return player < outlook.own_slot_count ? outlook.own_slots[player] : PAWL_NO_SLOT;
}

const pawl_client_stats *pawl_client_get_stats(const pawl_client *client) {
    return client->kind->look(client).stats;
}
