/* Who may come in: the password, join tokens, and the limit on guessing. */
#ifndef PAWL_SERVER_ACCESS_H
#define PAWL_SERVER_ACCESS_H

#include "proto/message/messages.h"

#include <pawl/server.h>

enum {
    PAWL_MAX_GUESSERS = 1024 /* hosts whose wrong passwords are remembered */
};

typedef struct pawl_guesser {
    pawl_address network;
    int64_t forgiven_at_ns; /* when its last wrong password no longer counts */
} pawl_guesser;

typedef struct pawl_access {
    bool needs_password;
    uint8_t password[PAWL_PASSWORD_DIGEST_BYTES];
    uint32_t token_key_count;
    uint8_t token_keys[PAWL_MAX_TOKEN_KEYS * PAWL_KEY_BYTES];
    int64_t saved_start_utc_ms; /* of the match that the server's save is from */
    uint32_t guesser_count;
    pawl_guesser guessers[PAWL_MAX_GUESSERS];
} pawl_access;

pawl_result pawl_access_init(pawl_access *access, const pawl_server_def *def, pawl_error *error);

/* Checks all of the join's tokens but their expiry, and puts their ids, names and data into the
 * join. `*earliest` is the one that expires first. Does nothing on a server without token keys. */
pawl_result pawl_access_take_tokens(const pawl_access *access, pawl_join *join,
                                    pawl_token *earliest, pawl_error *error);

/* `from` is NULL for a client that has a slot, which its neighbours' guesses must not cost it. */
pawl_result pawl_access_check_password(pawl_access *access, const pawl_join *join,
                                       const pawl_address *from, int64_t now_ns, pawl_error *error);

#endif
