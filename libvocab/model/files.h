/* Finding a model's files, in a folder, in the Hugging Face cache or on the Hub, and opening them. */
#pragma once

#include "io/file.h"
#include "model/facts.h"
#include "parse/json.h"

/* A path is empty where there is no such file. There is a config, weights or an adapter. */
typedef struct {
    vocab_path folder, config, generation_config, weights;
    vocab_path unread_weights; /* they lie beside a config that was named, or are an index with none of its shards */
    vocab_path adapter_config, adapter_weights;
    vocab_path setfit_config, setfit_head;
    vocab_path sentence_modules, sentence_config, tokenizer_config; /* of sentence-transformers */
} vocab_model_files;

/* `name` is what --model was given. If nothing has that name, vocab_error_is_absence holds of the failure. */
vocab_status vocab_model_locate(const char *name, bool may_fetch, vocab_model_files *files, vocab_error *err);

/* The folder of org/name, or org/name@revision. Only a plug-in for URLs can fetch what the cache lacks; without one,
 * the message gives the command that downloads it. */
vocab_status vocab_hub_find(const char *name, bool may_fetch, vocab_path *folder, vocab_error *err);

/* Shortens a path inside the cache to org/name@commit/file, and copies any other path as it is. */
void vocab_hub_shorten(const char *path, vocab_path *out);

/* Reads a file that must hold one JSON object. */
vocab_status vocab_model_json_read(const char *path, vocab_json_file *file, vocab_error *err);

/* Fails if the first bytes of a file show it to be empty, or a Git LFS pointer. */
vocab_status vocab_refuse_placeholder(const char *path, vocab_str start, vocab_error *err);

/* Sets size->from to "FILE#PATH". A file in the cache goes by its model's name, and a long path loses its start. */
void vocab_size_name_source(vocab_size *size, const char *file, const char *format, ...) VOCAB_PRINTF(3);

/* Whether a failure is the machine's, such as EIO or a failed allocation. It then says nothing of what a file holds, so
 * a caller that has another way to try must give up instead. */
static inline bool vocab_is_system_failure(vocab_status rc, const vocab_error *err) {
    return rc == VOCAB_ERR_MEMORY || (rc == VOCAB_ERR_IO && !vocab_error_is_absence(err));
}
