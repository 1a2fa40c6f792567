/* From a match's header to what its game is given. */
#ifndef PAWL_SIM_HEADER_H
#define PAWL_SIM_HEADER_H

#include <pawl/sim.h>

/* Checks the header against a game that has passed pawl_game_check. */
pawl_result pawl_setup_from_header(const pawl_game *game, const pawl_match_header *header,
                                   const pawl_bytes *content, pawl_setup *setup, pawl_error *error);

/* Whether the two differ only in what labels a match, as a saved one and its continuation do. */
bool pawl_header_has_same_setup(const pawl_match_header *first, const pawl_match_header *second);

/* Gives the sim such a header. */
void pawl_sim_relabel(pawl_sim *sim, const pawl_match_header *header);

#endif
