/* Pawl's own part of a state: the tick and the players, which are always its last two arrays. */
#ifndef PAWL_SIM_MATCH_H
#define PAWL_SIM_MATCH_H

#include <pawl/game.h>

void pawl_match_describe(pawl_layout *layout, uint32_t slot_count);

/* The record must have passed pawl_record_check. */
void pawl_match_apply(pawl_state *state, const pawl_record *record);

/* Whether a loaded snapshot has a tick and players that records could have led to. */
pawl_result pawl_match_check(const pawl_state *state, const pawl_game *game, pawl_error *error);

/* Whether the input uses only the buttons and axes that the game declares. */
bool pawl_input_is_declared(const pawl_input *input, const pawl_game *game);

#endif
