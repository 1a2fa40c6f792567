/* Serving states to clients that join, fall behind or desync. */
#include "server/core/core.h"

#include "server/room/state_job.h"

enum {
    /* With more than this still to deliver, a member gets no further state, so none piles up. */
    MAX_BACKLOG_CHUNKS = 8
};

/* The least time between two states for one connection. */
static const int64_t state_interval_ns = 500 * PAWL_MILLISECOND_NS;

/* The room's ring of records grows until it covers this, within its limit of bytes. */
static const int64_t longest_transfer_ns = 120 * PAWL_SECOND_NS;

void pawl_states_request(pawl_connection *member, uint64_t tick, int64_t now_ns) {
    if (member->state_need == PAWL_NEEDS_NO_STATE) {
        member->state_need = PAWL_NEEDS_STATE;
        member->state_tick = tick;
        pawl_states_serve(member->venue, now_ns);
    }
}

void pawl_states_replace_records(pawl_connection *member, uint64_t tick, int64_t now_ns) {
    if (!pawl_reliable_is_idle(&member->channel.sender) || tick < member->sent_state_tick) {
        return; /* it asked before it had loaded the last state */
    }
    if (member->was_state_too_slow) {
        pawl_connection_refuse(
            member, &(pawl_error){PAWL_ERROR_REFUSED, "the link is too slow for the match's state"},
            now_ns);
    } else {
        pawl_states_request(member, PAWL_NEWEST_TICK, now_ns);
    }
}

/* Half of the ring is to spare, for the time that fetching those records will take. */
void pawl_states_keep_records(pawl_connection *member) {
    pawl_room *room = &member->venue->room;
    if (member->channel.sender.acknowledged >= member->sent_state_end_chunk) {
        return;
    }
    member->was_state_too_slow = member->sent_state_tick + 1 < room->records.first_tick;
    if (pawl_sim_tick(room->sim) - member->sent_state_tick > room->records.capacity / 2 &&
        room->records.capacity < pawl_tick_at(room->rate, longest_transfer_ns)) {
        pawl_record_ring_double(&room->records);
    }
}

static bool may_have_state(const pawl_connection *member, int64_t now_ns) {
    const pawl_reliable_sender *sender = &member->channel.sender;
    return member->state_need == PAWL_NEEDS_STATE && now_ns >= member->next_state_ns &&
           sender->queued - sender->acknowledged <= MAX_BACKLOG_CHUNKS;
}

/* One job serves all who want the same tick. Who has waited longest chooses it. */
static pawl_job *make_job(pawl_venue *venue, int64_t now_ns) {
    const pawl_connection *first = NULL;
    for (pawl_connection *member = venue->members; member != NULL; member = member->next_member) {
        if (may_have_state(member, now_ns) &&
            (first == NULL || member->next_state_ns < first->next_state_ns)) {
            first = member;
        }
    }
    pawl_job *job = first == NULL ? NULL : pawl_state_job_create(&venue->room, first->state_tick);
    if (job == NULL) {
        return NULL;
    }
    for (pawl_connection *member = venue->members; member != NULL; member = member->next_member) {
        if (may_have_state(member, now_ns) && member->state_tick == first->state_tick) {
            member->state_need = PAWL_NEEDS_RUNNING_JOB;
        }
    }
    job->venue = venue;
    return job;
}

static void deliver(pawl_job *job, int64_t now_ns) {
    pawl_venue *venue = job->venue;
    pawl_blob *message = pawl_blob_create(&job->message);
    for (pawl_connection *member = venue->members; member != NULL; member = member->next_member) {
        if (member->state_need == PAWL_NEEDS_RUNNING_JOB) {
            const bool is_queued = pawl_reliable_queue(&member->channel.sender, message);
            if (is_queued) {
                member->sent_state_tick = job->tick;
                member->sent_state_end_chunk = member->channel.sender.queued;
            }
            /* If an old tick cannot be made again, the newest will do. */
            member->state_need = is_queued ? PAWL_NEEDS_NO_STATE : PAWL_NEEDS_STATE;
            member->state_tick = PAWL_NEWEST_TICK;
            member->next_state_ns = pawl_max_i64(now_ns + state_interval_ns,
                                                 pawl_throttle_count_snapshot(member, now_ns));
            pawl_connection_send(member, PAWL_SEND_WHAT_WAITS, now_ns);
        }
    }
    pawl_blob_release(message);
    venue->job = NULL;
}

void pawl_states_serve(pawl_venue *venue, int64_t now_ns) {
    const pawl_server_def *def = &venue->server->def;
    while (venue->job == NULL) {
        pawl_job *job = make_job(venue, now_ns);
        if (job == NULL) {
            return;
        }
        venue->job = job;
        if (def->start_job == NULL || !def->start_job(def->user, job)) {
            pawl_job_run(job);
            deliver(job, now_ns);
            pawl_state_job_destroy(job);
        }
    }
}

void pawl_server_finish_job(pawl_server *server, pawl_job *job, int64_t now_ns) {
    if (job->venue != NULL) {
        deliver(job, now_ns);
        pawl_server_sweep_by(server, now_ns);
    }
    pawl_state_job_destroy(job);
}
