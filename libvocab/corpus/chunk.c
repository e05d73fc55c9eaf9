/* What is the same for every container: going from input to input, and stopping at damage. */
#include "corpus/chunk.h"

#include "corpus/arrow/batch.h"

void vocab_chunk_free(vocab_chunk *chunk) {
    vocab_arrow_batch_drop(chunk->batch);
    free(chunk->names.at);
    free(chunk->storage.at);
    free(chunk->lengths.at);
    *chunk = (vocab_chunk){0};
}

static void reuse(vocab_chunk *chunk) {
    vocab_arrow_batch_drop(chunk->batch);
    *chunk = (vocab_chunk){.names = chunk->names, .storage = chunk->storage, .lengths = chunk->lengths};
    VOCAB_REUSE(&chunk->names);
    VOCAB_REUSE(&chunk->storage);
    VOCAB_REUSE(&chunk->lengths);
}

vocab_status vocab_chunk_load(vocab_chunk *chunk, vocab_error *err) {
    const vocab_container *container = chunk->input->container;
    return container->load && !chunk->halt.code ? container->load(chunk, err) : VOCAB_OK;
}

static void leave_input(vocab_cutter *cutter) {
    if (cutter->state) cutter->inputs->at[cutter->n_inputs_done].container->close(cutter->state);
    cutter->state = NULL;
    cutter->is_inside = false;
}

static vocab_status cut(vocab_cutter *cutter, vocab_input *input, vocab_chunk *chunk, vocab_error *err) {
    reuse(chunk);
    chunk->input = input;
    chunk->is_first = !cutter->is_inside;
    cutter->is_inside = true;
    vocab_status rc = input->is_missing ? vocab_fail(err, VOCAB_ERR_DAMAGED, "it is missing")
                                        : input->container->cut(cutter, input, chunk, err);
    if (rc == VOCAB_ERR_DAMAGED || rc == VOCAB_ERR_FORMAT) {
        chunk->halt = *err;
        chunk->is_last = true;
        return VOCAB_OK;
    }
    return !rc && (chunk->names.failed || chunk->lengths.failed) ? vocab_fail_memory(err) : rc;
}

vocab_status vocab_cutter_next(vocab_cutter *cutter, vocab_chunk *chunk, bool *found, vocab_error *err) {
    *found = cutter->n_inputs_done < cutter->inputs->n;
    if (!*found) return VOCAB_OK;
    vocab_input *input = &cutter->inputs->at[cutter->n_inputs_done];
    VOCAB_TRY(cut(cutter, input, chunk, err));
    if (!chunk->is_last) return VOCAB_OK;
    leave_input(cutter);
    vocab_input_close(input);
    cutter->n_inputs_done++;
    return VOCAB_OK;
}

vocab_status vocab_cutter_peek(const vocab_cutter *cutter, size_t input, vocab_chunk *chunk, vocab_error *err) {
    vocab_cutter scout = *cutter;
    vocab_input *peeked = &cutter->inputs->at[input];
    scout.n_inputs_done = input;
    vocab_status rc = cut(&scout, peeked, chunk, err);
    leave_input(&scout);
    if (!rc) rc = vocab_input_rewind(peeked, vocab_buf_str(&chunk->storage), err);
    return rc ? rc : vocab_chunk_load(chunk, err);
}

void vocab_cutter_free(vocab_cutter *cutter) {
    leave_input(cutter);
}
