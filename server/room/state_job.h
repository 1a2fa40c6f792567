/* Making the message that carries a state, away from the loop. */
#ifndef PAWL_SERVER_STATE_JOB_H
#define PAWL_SERVER_STATE_JOB_H

#include "server/room/room.h"

#include <pawl/server.h>

/* It owns copies of all that changes, so its room may go on, or close, while it runs. */
struct pawl_job {
    struct pawl_venue *venue; /* NULL once that has closed; only the server's thread touches it */
    const pawl_game *game;
    const pawl_content *content;
    pawl_match_header header;
    uint64_t tick;
    uint64_t hash; /* of `snapshot`, if there are no records to run */
    pawl_buffer snapshot;
    pawl_buffer records;
    pawl_buffer message; /* the result, which has failed if there is none */
};

/* A job for the state at `tick`, or for the newest if the room no longer has that. NULL if there is
 * no memory. */
pawl_job *pawl_state_job_create(const pawl_room *room, uint64_t tick);
void pawl_state_job_destroy(pawl_job *job);

#endif
