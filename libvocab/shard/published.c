/* A manifest only names its inputs, so a run shows that it is the same job by reaching the same hashes. */
#include "shard/published.h"

#include "shard/verify.h"

struct vocab_published {
    vocab_staging *staging;
    vocab_manifest manifest;
    size_t next_shard;
    vocab_path path; /* of the file being checked */
};

static vocab_status point_at(vocab_published *published, const char *name, vocab_error *err) {
    return vocab_path_join(&published->path, vocab_staging_output(published->staging), name, err);
}

static vocab_status name_damage(const vocab_published *published, vocab_status rc, vocab_error *err) {
    if (rc != VOCAB_ERR_DAMAGED) return rc;
    vocab_error cause = *err;
    vocab_staging_keep(published->staging, false);
    return vocab_fail(err, VOCAB_ERR_DAMAGED, "%s is damaged: %s; --force compiles it again", published->path.text,
                      cause.text);
}

vocab_status vocab_published_open(vocab_staging *staging, vocab_published **out, vocab_error *err) {
    vocab_published *published = *out = calloc(1, sizeof *published);
    if (!published) return vocab_fail_memory(err);
    published->staging = staging;
    VOCAB_TRY(point_at(published, VOCAB_MANIFEST_NAME, err));
    return name_damage(published, vocab_manifest_read(published->path.text, &published->manifest, err), err);
}

void vocab_published_free(vocab_published *published) {
    if (published) vocab_manifest_free(&published->manifest);
    free(published);
}

const vocab_provenance *vocab_published_provenance(const vocab_published *published) {
    return &published->manifest.provenance;
}

vocab_status vocab_published_find_shard(vocab_published *published, vocab_stored_file *file, vocab_error *err) {
    const vocab_manifest *manifest = &published->manifest;
    while (published->next_shard < manifest->shards.n) {
        const vocab_stored_file *found = &manifest->shards.at[published->next_shard++].file;
        if (found->hash != file->hash) continue;
        *file = *found;
        VOCAB_TRY(point_at(published, file->name, err));
        return name_damage(published, vocab_shard_check(published->path.text, file, &manifest->layout, true, err), err);
    }
    return vocab_staging_fail_match(published->staging, err);
}

vocab_status vocab_published_check_sidecars(vocab_published *published, vocab_error *err) {
    const vocab_stored_file *file;
    for (size_t i = published->manifest.shards.n; (file = vocab_manifest_file(&published->manifest, i)); i++) {
        VOCAB_TRY(point_at(published, file->name, err));
        VOCAB_TRY(name_damage(published, vocab_sidecar_check(published->path.text, file, err), err));
    }
    return VOCAB_OK;
}
