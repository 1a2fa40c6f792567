/* The rule for the names of players, rooms, games and settings. */
#include <pawl/record.h>

#include "common/base/text.h"

pawl_result pawl_name_check(const char *what, const char *name, pawl_error *error) {
    if (name == NULL || name[0] == '\0') {
        return pawl_fail(error, PAWL_ERROR_ARGUMENT, "%s is empty", what);
    }
    /* Reads no further than a name's array, which may lack its final zero. */
    size_t size = 0;
    while (size < PAWL_NAME_BYTES && name[size] != '\0') {
        size++;
    }
    if (size == PAWL_NAME_BYTES) {
        return pawl_fail(error, PAWL_ERROR_RANGE, "%s is longer than %d bytes", what,
                         PAWL_NAME_BYTES - 1);
    }
    if (!pawl_text_is_plain(name, size)) {
        return pawl_fail(error, PAWL_ERROR_MALFORMED, "%s has a control character or is not UTF-8",
                         what);
    }
    return PAWL_OK;
}
