/* Turns an outline into triangles whose edges fade. */
#ifndef PAWL_WINDOW_FEATHER_H
#define PAWL_WINDOW_FEATHER_H

#include "client/window/mesh.h"
#include "client/window/outline.h"

void pawl_feather(pawl_mesh *mesh, const pawl_outline *outline, pawl_color color, uint32_t blend);

#endif
