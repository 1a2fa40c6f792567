/* Swarm's commands as bytes: the kind, for a move or an attack the goal's x and y (32 bits each),
 * and then unit ids (16 bits each). All are little-endian. */
#ifndef PAWL_GAMES_SWARM_COMMAND_H
#define PAWL_GAMES_SWARM_COMMAND_H

#include "common/games/swarm/state.h"

typedef enum swarm_command_kind {
    SWARM_SELECT = 1,
    SWARM_MOVE,
    SWARM_ATTACK,
    SWARM_PAUSE,
    SWARM_RESUME
} swarm_command_kind;

typedef struct swarm_command {
    uint32_t kind; /* a swarm_command_kind */
    pawl_vec2 goal;
    uint32_t id_count;
    uint16_t ids[SWARM_MAX_ARMY_UNITS]; /* within the sender's army */
} swarm_command;

/* Takes any bytes, and returns false if they are no command. */
bool pawl_swarm_decode(pawl_bytes bytes, swarm_command *command);

void pawl_swarm_send(const swarm_command *command, const pawl_controls *controls);

pawl_result pawl_swarm_parse_command(const char *line, uint8_t *bytes, uint32_t *size,
                                     pawl_error *error);
bool pawl_swarm_format_command(pawl_bytes bytes, char *text, size_t capacity);

#endif
