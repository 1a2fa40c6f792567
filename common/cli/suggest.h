/* "Did you mean": finds the known word that a mistyped one is closest to. */
#ifndef PAWL_CLI_SUGGEST_H
#define PAWL_CLI_SUGGEST_H

#include <pawl/base.h>

/* Set `typed`, and leave the rest zero. */
typedef struct pawl_suggestion {
    const char *typed;
    const char *best; /* NULL while no word is close */
    size_t distance;
} pawl_suggestion;

void pawl_suggestion_offer(pawl_suggestion *suggestion, const char *word);

#endif
