/* Making the parts of a session that depend on its match. */
#include "client/session/session.h"

#include "common/sim/header.h"

#include <stdlib.h>
#include <string.h>

/* How far a late input may move an event before it counts as cancelled: as far as a server carries
 * a press by default, or a shot could be cancelled and then confirmed. */
static const int64_t event_window_ns = 500 * PAWL_MILLISECOND_NS;

/* Of several builds, the match's own. */
static const pawl_game *find_game(const pawl_session *session, const pawl_match_header *header) {
    const pawl_game *found = NULL;
    for (uint32_t i = 0; i < session->join.game_count; i++) {
        const pawl_game *game = session->games[i];
        const bool is_same_build =
            game->build_id != NULL && strcmp(game->build_id, header->build) == 0;
        if (strcmp(game->name, header->game) == 0 && game->version == header->game_version &&
            (found == NULL || is_same_build)) {
            found = game;
        }
    }
    return found;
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

static pawl_result prepare_streams(pawl_session *session, const pawl_welcome *welcome,
                                   pawl_error *error) {
    const pawl_match_header *header = &welcome->header;
    pawl_uplink *uplink = pawl_uplink_create(pawl_sim_game(session->timeline.confirmed), welcome);
    pawl_record_ring_free(&session->downlink.ring);
    if (uplink == NULL ||
        !pawl_downlink_init(&session->downlink, header->tick_rate, welcome->tick)) {
        pawl_uplink_destroy(uplink);
        return pawl_fail(error, PAWL_ERROR_MEMORY, "no memory for the match");
    }
    if (session->uplink != NULL) {
        /* What the lost server had not confirmed is gone with it. */
        uplink->presses_sent = session->uplink->presses_sent;
        uplink->presses_ignored = uplink->presses_sent - session->stats.presses_confirmed;
        pawl_uplink_destroy(session->uplink);
    }
    session->uplink = uplink;
    session->clock = (pawl_clock){.rate = header->tick_rate,
                                  .sends_input = session->def.player_count > 0,
                                  .predict_ticks = session->def.predict_ticks,
                                  .delay_ticks = session->def.delay_ticks};
    session->join.is_resume = true;
    memcpy(session->join.match_id, header->id, sizeof header->id);
    return PAWL_OK;
}

pawl_result pawl_session_prepare(pawl_session *session, const pawl_welcome *welcome,
                                 pawl_error *error) {
    pawl_client_def *def = &session->def;
    const pawl_match_header *header = &welcome->header;
    const pawl_game *game = find_game(session, header);
    if (game == NULL) {
        return pawl_fail(error, PAWL_ERROR_GAME,
                         "the client does not have the game '%s' version %u", header->game,
                         header->game_version);
    }
    if (def->predict_ticks == PAWL_PREDICT_AUTO) {
        def->predict_ticks = (game->flags & PAWL_GAME_LOCKSTEP) != 0 ? 0 : PAWL_USUAL_PREDICT_TICKS;
    }
    pawl_timeline *timeline = &session->timeline;
    pawl_result result =
        pawl_session_create_sim(session, game, header, &timeline->confirmed, error);
    if (result == PAWL_OK && def->predict_ticks > 0) {
        result = pawl_sim_clone(timeline->confirmed, &timeline->predicted, error);
    }
    if (result == PAWL_OK && def->has_view) {
        result = prepare_view(timeline, error);
    }
    return result == PAWL_OK ? prepare_streams(session, welcome, error) : result;
}

/* The sims stay, as the caller may be drawing them. They wait for a state as after a desync. */
pawl_result pawl_session_restart(pawl_session *session, const pawl_welcome *welcome,
                                 pawl_error *error) {
    pawl_timeline *timeline = &session->timeline;
    if (!pawl_header_has_same_setup(pawl_sim_header(timeline->confirmed), &welcome->header)) {
        return pawl_fail(error, PAWL_ERROR_REFUSED, "the server is back with another match");
    }
    pawl_repair_report(session, NULL);
    pawl_session_abandon_commands(session, "the server was restarted");
    pawl_sim_relabel(timeline->confirmed, &welcome->header);
    if (timeline->predicted != NULL) {
        pawl_sim_relabel(timeline->predicted, &welcome->header);
    }
    timeline->is_diverged = true;
    session->is_restarting = true;
    session->has_control = false;
    session->has_arrival = false;
    session->has_new_state = false;
    session->knows_end = false;
    session->presses_expired = 0;
    session->stats.resumes++;
    const pawl_result result = prepare_streams(session, welcome, error);
    if (result == PAWL_OK) {
        pawl_session_emit(
            session, (pawl_client_event){.kind = PAWL_CLIENT_RESTARTED, .tick = welcome->tick});
    }
    return result;
}
