/* Turns states into the poses that a frame draws. */
#ifndef PAWL_CLIENT_VIEWER_H
#define PAWL_CLIENT_VIEWER_H

#include <pawl/view.h>

typedef struct pawl_viewer pawl_viewer;

/* NULL if there is no memory. */
pawl_viewer *pawl_viewer_create(const pawl_game *game);
void pawl_viewer_destroy(pawl_viewer *viewer);

/* Around a rollback: one tick as it was predicted, and then as it is now. The difference between
 * the two is added to the poses, and fades out over the next frames. */
void pawl_viewer_begin_correction(pawl_viewer *viewer, const pawl_state *predicted);
void pawl_viewer_end_correction(pawl_viewer *viewer, const pawl_state *corrected);

/* Forgets all errors, after the state has jumped. */
void pawl_viewer_reset(pawl_viewer *viewer);

/* Fills in the view's poses from its `previous`, `current`, `overstep` and `frame_ns`. */
void pawl_viewer_blend(pawl_viewer *viewer, pawl_view *view);

#endif
