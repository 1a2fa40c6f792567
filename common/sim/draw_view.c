/* Looks things up in a frame's view. */
#include <pawl/view.h>

const pawl_view_pose *pawl_view_find_pose(const pawl_view *view, uint32_t key) {
    uint32_t low = 0;
    uint32_t high = view->pose_count;
    while (low < high) {
        const uint32_t middle = low + (high - low) / 2;
        if (view->poses[middle].key < key) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low < view->pose_count && view->poses[low].key == key ? &view->poses[low] : NULL;
}
