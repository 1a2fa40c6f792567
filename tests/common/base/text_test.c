/* Which bytes count as plain text. */
#include "common/base/text.h"

#include <criterion/criterion.h>
#include <string.h>

static bool is_plain(const char *text) {
    return pawl_text_is_plain(text, strlen(text));
}

Test(text, every_length_of_character_is_plain) {
    const char *texts[] = {"",
                           "Ada L. ~",
                           "\xC2\xA0",
                           "Zo\xC3\xAB",
                           "\xDF\xBF",
                           "\xE0\xA0\x80",
                           "\xED\x9F\xBF",
                           "\xEE\x80\x80",
                           "\xF0\x90\x80\x80",
                           "\xF4\x8F\xBF\xBF"};
    for (uint32_t i = 0; i < PAWL_COUNT(texts); i++) {
        cr_assert(is_plain(texts[i]), "text %u", i);
    }
}

Test(text, only_printable_ascii_is_plain_as_one_byte) {
    for (int byte = 0; byte < 256; byte++) {
        const uint8_t text = (uint8_t)byte;
        cr_assert_eq(pawl_text_is_plain((const char *)&text, 1), byte >= 32 && byte <= 126);
    }
}

Test(text, controls_are_refused_wherever_they_stand) {
    const char *texts[] = {"a\n", "\x1B[2J", "a\tb", "\xC2\x80", "\xC2\x9F", "\xE2\x80\xA8"};
    for (uint32_t i = 0; i < PAWL_COUNT(texts); i++) {
        cr_assert_not(is_plain(texts[i]), "text %u", i);
    }
    const uint8_t right_to_left_override[] = {0xE2, 0x80, 0xAE};
    cr_assert_not(pawl_text_is_plain((const char *)right_to_left_override, 3));
    cr_assert_not(pawl_text_is_plain("a\0b", 3));
}

Test(text, overlong_surrogate_and_broken_sequences_are_refused) {
    const char *texts[] = {
        "\xC0\xAF",     "\xE0\x9F\xBF",     "\xF0\x8F\xBF\xBF",     "\xED\xA0\x80",
        "\xED\xBF\xBF", "\xF4\x90\x80\x80", "\xF8\x88\x80\x80\x80", "\xC3(",
        "\xE2\x82",     "\xE2\x82\xC0"};
    for (uint32_t i = 0; i < PAWL_COUNT(texts); i++) {
        cr_assert_not(is_plain(texts[i]), "text %u", i);
    }
}

Test(text, the_size_ends_the_text) {
    cr_assert(pawl_text_is_plain("ab\n", 2));
    cr_assert_not(pawl_text_is_plain("\xC3\xAB", 1));
}
