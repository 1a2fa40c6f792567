/* Turning a replay's blocks into records, keyframes and an ending. */
#include "proto/replay/reader.h"

#include "proto/replay/metadata.h"
#include "proto/replay/scanner.h"
#include "proto/timeline/record_codec.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

struct pawl_replay_reader {
    pawl_block_scanner scanner;
    pawl_replay_info info;
    pawl_content *content;
    uint32_t relative_axes;
    pawl_record_decoder decoder; /* its inputs are those of the last record */
    pawl_bytes records;          /* what is left of the present block */
    pawl_replay_entry entry;
    bool has_begun; /* pawl_replay_next has been called */
    pawl_error failure;
    pawl_replay_ending ending;
};

static pawl_result damaged(const pawl_replay_reader *reader, const char *cause, pawl_error *error) {
    return pawl_block_scanner_damage(&reader->scanner, cause, error);
}

static pawl_result unpack_block(pawl_replay_reader *reader, pawl_fields *fields,
                                pawl_error *error) {
    pawl_bytes content;
    const pawl_result result =
        pawl_block_scanner_content(&reader->scanner, PAWL_MAX_BLOCK_BYTES, &content, error);
    if (result == PAWL_OK) {
        *fields = pawl_unpack_array(&reader->decoder.unpacker, &content);
    }
    return result;
}

/* ---- Opening ---- */

/* Moves to a block that the replay cannot start without. */
static pawl_result expect_block(pawl_replay_reader *reader, pawl_block_type type, const char *name,
                                pawl_error *error) {
    const pawl_result result = pawl_block_scanner_next(&reader->scanner, error);
    if (result != PAWL_OK) {
        return result;
    }
    if (reader->scanner.is_cut) {
        return pawl_fail(error, PAWL_ERROR_MALFORMED,
                         "the replay is incomplete: it is cut short within its %s", name);
    }
    if (reader->scanner.head.type != type) {
        return pawl_fail(error, PAWL_ERROR_MALFORMED, "the replay is damaged: it has no %s", name);
    }
    return PAWL_OK;
}

static pawl_result read_header(pawl_replay_reader *reader, pawl_error *error) {
    pawl_replay_info *info = &reader->info;
    pawl_fields fields;
    pawl_result result = expect_block(reader, PAWL_BLOCK_HEADER, "header", error);
    if (result == PAWL_OK) {
        result = unpack_block(reader, &fields, error);
    }
    if (result != PAWL_OK) {
        return result;
    }
    pawl_replay_info_decode(fields, info);
    if (!pawl_fields_ok(&fields)) {
        return damaged(reader, "the header is malformed or over a limit", error);
    }
    for (uint32_t axis = 0; axis < info->axis_count; axis++) {
        reader->relative_axes |= (uint32_t)(info->axis_kinds[axis] == PAWL_AXIS_RELATIVE) << axis;
    }
    for (uint32_t slot = 0; slot < info->header.slot_count; slot++) {
        reader->decoder.inputs[slot] = info->start_players[slot].input;
    }
    info->start_tick = reader->scanner.head.tick;
    reader->entry.tick = info->start_tick;
    reader->entry.hash = info->start_hash;
    return PAWL_OK;
}

static pawl_result read_blob(pawl_replay_reader *reader, const pawl_content_id *id,
                             pawl_bytes *bytes, pawl_error *error) {
    if (pawl_replay_stores_blob(&reader->info.header, pawl_content_count(reader->content))) {
        char name[sizeof "content ''" + PAWL_NAME_BYTES];
        snprintf(name, sizeof name, "content '%s'", id->name);
        const pawl_result result = expect_block(reader, PAWL_BLOCK_BLOB, name, error);
        return result == PAWL_OK ? pawl_block_scanner_content(&reader->scanner,
                                                              (size_t)id->size_bytes, bytes, error)
                                 : result;
    }
    *bytes = *pawl_content_find(reader->content, id->hash);
    return PAWL_OK;
}

static pawl_result keep_blob(pawl_replay_reader *reader, const pawl_content_id *id,
                             pawl_bytes bytes, pawl_error *error) {
    const uint32_t index = pawl_content_count(reader->content);
    pawl_error cause;
    const pawl_result result = pawl_content_add(reader->content, id->name, bytes, &cause);
    if (result == PAWL_ERROR_MEMORY) {
        return pawl_fail(error, result, "%s", cause.message);
    }
    if (result != PAWL_OK) {
        return damaged(reader, cause.message, error);
    }
    if (pawl_content_count(reader->content) == index) {
        pawl_fail(&cause, PAWL_ERROR_MALFORMED, "the content '%s' is listed twice", id->name);
        return damaged(reader, cause.message, error);
    }
    const pawl_content_id *found = pawl_content_get_id(reader->content, index);
    if (found->size_bytes != id->size_bytes ||
        memcmp(found->hash, id->hash, sizeof id->hash) != 0) {
        pawl_fail(&cause, PAWL_ERROR_MALFORMED,
                  "the content '%s' does not have the header's hash and size", id->name);
        return damaged(reader, cause.message, error);
    }
    return PAWL_OK;
}

static pawl_result read_content(pawl_replay_reader *reader, pawl_error *error) {
    const pawl_match_header *header = &reader->info.header;
    pawl_result result = pawl_content_create(&reader->content, error);
    for (uint32_t i = 0; i < header->content_count && result == PAWL_OK; i++) {
        pawl_bytes bytes = {0};
        result = read_blob(reader, &header->content[i], &bytes, error);
        if (result == PAWL_OK) {
            result = keep_blob(reader, &header->content[i], bytes, error);
        }
    }
    /* A blob may have grown them far beyond what other blocks need. */
    pawl_buffer_free(&reader->scanner.payload);
    pawl_buffer_free(&reader->scanner.content);
    return result;
}

static pawl_result read_start(pawl_replay_reader *reader, pawl_error *error) {
    pawl_result result =
        pawl_block_scanner_start(&reader->scanner, &reader->info.format_version, error);
    if (result == PAWL_OK) {
        result = read_header(reader, error);
    }
    if (result == PAWL_OK) {
        result = read_content(reader, error);
    }
    if (result == PAWL_OK && reader->info.start_tick > 0) {
        result = expect_block(reader, PAWL_BLOCK_KEYFRAME, "starting snapshot", error);
    }
    return result;
}

/* Takes over `scanner`, also on failure. */
static pawl_result open_scanner(pawl_block_scanner scanner, pawl_replay_reader **reader,
                                pawl_error *error) {
    *reader = calloc(1, sizeof **reader);
    if (*reader == NULL) {
        pawl_block_scanner_free(&scanner);
        return pawl_fail(error, PAWL_ERROR_MEMORY, "no memory for a replay reader");
    }
    (*reader)->scanner = scanner;
    const pawl_result result = read_start(*reader, error);
    if (result != PAWL_OK) {
        pawl_replay_close(*reader);
        *reader = NULL;
    }
    return result;
}

pawl_result pawl_replay_open(const char *path, pawl_replay_reader **reader, pawl_error *error) {
    FILE *file = fopen(path, "rb");
    if (file == NULL) {
        *reader = NULL;
        return pawl_fail(error, PAWL_ERROR_SYSTEM, "cannot open the file: %s", strerror(errno));
    }
    return open_scanner((pawl_block_scanner){.file = file}, reader, error);
}

pawl_result pawl_replay_open_bytes(pawl_bytes bytes, pawl_replay_reader **reader,
                                   pawl_error *error) {
    return open_scanner((pawl_block_scanner){.memory = bytes}, reader, error);
}

void pawl_replay_close(pawl_replay_reader *reader) {
    if (reader != NULL) {
        pawl_block_scanner_free(&reader->scanner);
        pawl_record_decoder_free(&reader->decoder);
        pawl_content_destroy(reader->content);
        free(reader);
    }
}

const pawl_replay_info *pawl_replay_get_info(const pawl_replay_reader *reader) {
    return &reader->info;
}

const pawl_content *pawl_replay_get_content(const pawl_replay_reader *reader) {
    return reader->content;
}

bool pawl_replay_has_other_build(const pawl_replay_reader *reader, const pawl_game *game) {
    const char *recorded = reader->info.header.build;
    return recorded[0] != '\0' && game->build_id != NULL && game->build_id[0] != '\0' &&
           strncmp(recorded, game->build_id, PAWL_NAME_BYTES - 1) != 0;
}

/* ---- Entries ---- */

static pawl_result read_record(pawl_replay_reader *reader, pawl_error *error) {
    pawl_record_decoder *decoder = &reader->decoder;
    const pawl_record_base base = {&reader->info.header, reader->entry.tick, decoder->inputs,
                                   reader->relative_axes};
    pawl_error cause;
    if (pawl_record_decode_from(decoder, &base, &reader->records, &cause) != PAWL_OK) {
        return damaged(reader, cause.message, error);
    }
    reader->entry = (pawl_replay_entry){.kind = PAWL_REPLAY_RECORD,
                                        .tick = decoder->record.tick,
                                        .hash = decoder->hash,
                                        .record = &decoder->record};
    return PAWL_OK;
}

static pawl_result read_first_record(pawl_replay_reader *reader, pawl_error *error) {
    const pawl_result result =
        pawl_block_scanner_content(&reader->scanner, PAWL_MAX_BLOCK_BYTES, &reader->records, error);
    return result == PAWL_OK ? read_record(reader, error) : result;
}

static pawl_result read_end(pawl_replay_reader *reader, pawl_error *error) {
    pawl_fields fields;
    const pawl_result result = unpack_block(reader, &fields, error);
    if (result != PAWL_OK) {
        return result;
    }
    pawl_replay_end_decode(fields, reader->info.header.slot_count, &reader->ending);
    reader->entry.kind = PAWL_REPLAY_END;
    reader->entry.reason = reader->ending.reason;
    reader->entry.text = reader->ending.text;
    reader->entry.results = reader->ending.results;
    reader->entry.result_count = reader->ending.result_count;
    return pawl_fields_ok(&fields) ? PAWL_OK : damaged(reader, "the ending is malformed", error);
}

static pawl_result read_block(pawl_replay_reader *reader, pawl_error *error) {
    const pawl_result result = pawl_block_scanner_next(&reader->scanner, error);
    if (result != PAWL_OK) {
        return result;
    }
    reader->entry.record = NULL;
    if (reader->scanner.is_cut) {
        reader->entry.kind = PAWL_REPLAY_CUT;
        return PAWL_OK;
    }
    if (reader->scanner.head.tick != reader->entry.tick) {
        return damaged(reader, "its tick does not follow the block before", error);
    }
    switch (reader->scanner.head.type) {
    case PAWL_BLOCK_RECORDS:
        return read_first_record(reader, error);
    case PAWL_BLOCK_KEYFRAME:
        reader->entry.kind = PAWL_REPLAY_KEYFRAME;
        return PAWL_OK;
    case PAWL_BLOCK_END:
        return read_end(reader, error);
    case PAWL_BLOCK_BLOB:
        return damaged(reader, "it is content that the header does not list", error);
    default:
        return damaged(reader, "it is a second header", error);
    }
}

pawl_result pawl_replay_next(pawl_replay_reader *reader, const pawl_replay_entry **entry,
                             pawl_error *error) {
    pawl_error *failure = &reader->failure;
    const bool is_over = failure->result != PAWL_OK || reader->entry.kind == PAWL_REPLAY_END ||
                         reader->entry.kind == PAWL_REPLAY_CUT;
    if (!is_over) {
        reader->has_begun = true;
        failure->result =
            reader->records.size > 0 ? read_record(reader, failure) : read_block(reader, failure);
    }
    if (failure->result != PAWL_OK) {
        *entry = NULL;
        return pawl_fail(error, failure->result, "%s", failure->message);
    }
    *entry = &reader->entry;
    return PAWL_OK;
}

void pawl_replay_set_mark(const pawl_replay_reader *reader, pawl_replay_mark *mark) {
    const pawl_block_scanner *scanner = &reader->scanner;
    mark->is_keyframe = scanner->head.type == PAWL_BLOCK_KEYFRAME;
    mark->offset = mark->is_keyframe ? scanner->block_offset : scanner->offset;
    mark->tick = reader->entry.tick;
    mark->hash = reader->entry.hash;
    memcpy(mark->inputs, reader->decoder.inputs, sizeof mark->inputs);
}

pawl_result pawl_replay_return_to_mark(pawl_replay_reader *reader, const pawl_replay_mark *mark,
                                       pawl_error *error) {
    memcpy(reader->decoder.inputs, mark->inputs, sizeof mark->inputs);
    reader->entry = (pawl_replay_entry){.tick = mark->tick, .hash = mark->hash};
    reader->records = (pawl_bytes){0};
    reader->failure.result = PAWL_OK;
    const pawl_result result = pawl_block_scanner_seek(&reader->scanner, mark->offset, error);
    return result == PAWL_OK && mark->is_keyframe
               ? expect_block(reader, PAWL_BLOCK_KEYFRAME, "keyframe", error)
               : result;
}

/* ---- Snapshots ---- */

static size_t largest_snapshot_size(const pawl_state *state) {
    size_t size = 0;
    for (uint32_t i = 0; i < state->layout->array_count; i++) {
        size += sizeof(uint32_t) + (size_t)state->arrays[i].capacity * state->arrays[i].item_bytes;
    }
    return size;
}

pawl_result pawl_replay_read_snapshot(pawl_replay_reader *reader, const pawl_sim *sim,
                                      pawl_bytes *snapshot, pawl_error *error) {
    if (reader->scanner.head.type != PAWL_BLOCK_KEYFRAME || reader->scanner.is_cut ||
        reader->failure.result != PAWL_OK) {
        return pawl_fail(error, PAWL_ERROR_NOT_READY, "the reader is not at a keyframe");
    }
    return pawl_block_scanner_content(&reader->scanner, largest_snapshot_size(pawl_sim_state(sim)),
                                      snapshot, error);
}

pawl_result pawl_replay_load_keyframe(pawl_replay_reader *reader, pawl_sim *sim,
                                      pawl_error *error) {
    pawl_bytes snapshot = {0};
    const pawl_result result = pawl_replay_read_snapshot(reader, sim, &snapshot, error);
    if (result != PAWL_OK) {
        return result;
    }
    pawl_error cause;
    if (pawl_sim_load(sim, snapshot, &cause) != PAWL_OK) {
        return damaged(reader, cause.message, error);
    }
    if (pawl_sim_tick(sim) != reader->entry.tick) {
        return damaged(reader, "its snapshot is of another tick", error);
    }
    return PAWL_OK;
}

pawl_result pawl_replay_create_sim(pawl_replay_reader *reader, const pawl_game *game,
                                   pawl_sim **sim, pawl_error *error) {
    *sim = NULL;
    if (reader->has_begun) {
        return pawl_fail(error, PAWL_ERROR_NOT_READY, "the reader has left the replay's start");
    }
    pawl_result result =
        pawl_content_create_sim(reader->content, game, &reader->info.header, sim, error);
    if (result == PAWL_OK && reader->info.start_tick > 0) {
        result = pawl_replay_load_keyframe(reader, *sim, error);
    }
    if (result != PAWL_OK) {
        pawl_sim_destroy(*sim);
        *sim = NULL;
    }
    return result;
}
