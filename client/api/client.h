/* What is behind a pawl_client: a session, and the link and the view around it. */
#ifndef PAWL_CLIENT_API_CLIENT_H
#define PAWL_CLIENT_API_CLIENT_H

#include "client/link/link.h"
#include "client/session/session.h"

/* What a pawl_controls points to. */
typedef struct pawl_player_handle {
    pawl_client *client;
    uint32_t player;
} pawl_player_handle;

struct pawl_client {
    pawl_client_def def; /* for the caller's callbacks */
    pawl_link *link;     /* NULL with the caller's transport */
    int64_t now_ns;
    bool needs_new_socket;
    int64_t socket_opened_ns;
    int64_t socket_patience_ns;
    pawl_player_handle handles[PAWL_MAX_LOCAL_PLAYERS + 1];
    uint32_t own_slots[PAWL_MAX_LOCAL_PLAYERS];
    bool has_frame;
    int64_t frame_at_ns;
    pawl_view view;
    pawl_session session;
};

#endif
