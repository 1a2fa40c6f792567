/* The forms in which keys and passwords are kept and sent. */
#include "proto/access/secrets.h"

#include <sodium.h>
#include <string.h>

const char *pawl_key_format(const uint8_t *key, char text[PAWL_KEY_TEXT_BYTES]) {
    return sodium_bin2hex(text, PAWL_KEY_TEXT_BYTES, key, PAWL_KEY_BYTES);
}

bool pawl_key_parse(const char *text, uint8_t key[PAWL_KEY_BYTES]) {
    static const char spaces[] = " \t\r\n";
    const char *end = NULL;
    size_t size = 0;
    text += strspn(text, spaces);
    return sodium_hex2bin(key, PAWL_KEY_BYTES, text, strlen(text), NULL, &size, &end) == 0 &&
           size == PAWL_KEY_BYTES && end[strspn(end, spaces)] == '\0';
}

void pawl_password_digest(const char *password, uint8_t digest[PAWL_PASSWORD_DIGEST_BYTES]) {
    static const uint8_t label[] = "pawl password:";
    crypto_hash_sha256_state state;
    crypto_hash_sha256_init(&state);
    crypto_hash_sha256_update(&state, label, sizeof label - 1);
    crypto_hash_sha256_update(&state, (const uint8_t *)password, strlen(password));
    crypto_hash_sha256_final(&state, digest);
    sodium_memzero(&state, sizeof state);
}
