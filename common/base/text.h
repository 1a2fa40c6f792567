/* What counts as text. */
#ifndef PAWL_BASE_TEXT_H
#define PAWL_BASE_TEXT_H

#include <pawl/base.h>

/* Whether the bytes are valid UTF-8 with no control characters, so safe in a log or on a screen. */
bool pawl_text_is_plain(const char *text, size_t size);

#endif
