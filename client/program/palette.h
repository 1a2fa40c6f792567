/* The colours of what pawl-client draws over a game. */
#ifndef PAWL_PROGRAM_PALETTE_H
#define PAWL_PROGRAM_PALETTE_H

enum {
    PAWL_ACCENT_RGB = 0x35E0FF,
    PAWL_WARNING_RGB = 0xFFC04D,
    PAWL_FAILURE_RGB = 0xFF4D6D,
    PAWL_TITLE_RGB = 0xF2F6FF,
    PAWL_DETAIL_RGB = 0x93A1C4,
    PAWL_BACKDROP_RGB = 0x070A16
};

#endif
