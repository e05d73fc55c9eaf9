/* The registry of export formats, and what they ask of a field and of a path. */
#include "formats/export.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <stdio.h>
#include <strings.h>

static const vocab_export_format *const formats[] = {
    &vocab_export_bin,       &vocab_export_npy,   &vocab_export_llmc,    &vocab_export_megatron,
    &vocab_export_datatrove, &vocab_export_arrow, &vocab_export_parquet, &vocab_export_mds};

vocab_status vocab_export_format_named(const char *name, const vocab_export_format **out, vocab_error *err) {
    char known[128] = "";
    for (size_t i = 0; i < VOCAB_COUNT(formats); i++) {
        *out = formats[i];
        if (name && !strcasecmp(name, formats[i]->name)) return VOCAB_OK;
        snprintf(known + strlen(known), sizeof known - strlen(known), "%s%s", i ? ", " : "", formats[i]->name);
    }
    if (!name) return vocab_fail(err, VOCAB_ERR_USAGE, "no format was given; pass --format with one of %s", known);
    return vocab_fail(err, VOCAB_ERR_USAGE, "--format takes one of %s; not \"%s\"", known, name);
}

/* ---- Types ---- */

static bool holds(vocab_dtype dtype, uint64_t n_rows, const vocab_field_stats *stats) {
    return vocab_dtype_holds(dtype, n_rows) && (dtype.is_signed || !stats->n_ignored);
}

/* By the table and the vocab, and not by the ids that occur, so that all of a model's exports have one type. */
static vocab_status choose_dtype(const vocab_export_format *format, vocab_export_plan *plan, vocab_error *err) {
    const vocab_field *field = plan->fields;
    uint64_t n_rows = VOCAB_MAX(field->table.n_rows, field->tokens ? field->tokens->by_id.n : 0);
    for (size_t i = 0; i < VOCAB_COUNT(format->dtypes) && format->dtypes[i].width; i++) {
        plan->dtype = format->dtypes[i];
        if (holds(plan->dtype, n_rows + format->n_spare_rows, plan->stats)) return VOCAB_OK;
    }
    return vocab_fail(err, VOCAB_ERR_USAGE, "%s has ignored labels, which are -100, and %s holds no negative number",
                      field->name, format->name);
}

static vocab_status check_dtype(const vocab_export_format *format, const vocab_export_plan *plan, vocab_error *err) {
    const char *name = vocab_dtype_name(plan->dtype);
    if (!format->takes_any_dtype && !vocab_dtype_equal(plan->dtype, format->dtypes[0]) &&
        !vocab_dtype_equal(plan->dtype, format->dtypes[1]))
        return vocab_fail(err, VOCAB_ERR_USAGE, "%s holds %s or %s, not %s", format->name,
                          vocab_dtype_name(format->dtypes[0]), vocab_dtype_name(format->dtypes[1]), name);
    if (holds(plan->dtype, vocab_stats_rows(plan->stats), plan->stats)) return VOCAB_OK;
    int64_t misfit = holds(plan->dtype, 0, plan->stats) ? plan->stats->max : VOCAB_IGNORE;
    return vocab_fail(err, VOCAB_ERR_USAGE, "%s holds %" PRId64 ", which does not fit --dtype %s", plan->fields->name,
                      misfit, name);
}

static vocab_status check_one_field(const vocab_export_format *format, vocab_export_plan *plan, vocab_error *err) {
    if (vocab_field_is_nested(plan->fields, plan->n_fields, 0))
        return vocab_fail(err, VOCAB_ERR_USAGE, "%s is a list of lists, which %s would flatten; use --format arrow",
                          plan->fields->name, format->name);
    if (plan->n_fields > 1)
        return vocab_fail(err, VOCAB_ERR_USAGE,
                          "%s holds one field, so %s would be left out; pass --field %s if that is meant, or keep them "
                          "all with --format arrow",
                          format->name, plan->fields[1].name, plan->fields->name);
    if (plan->fields->type != VOCAB_VALUES_IDS)
        return vocab_fail(err, VOCAB_ERR_USAGE, "%s holds ids, and %s has floats; use --format arrow", format->name,
                          plan->fields->name);
    return plan->dtype.width ? check_dtype(format, plan, err) : choose_dtype(format, plan, err);
}

vocab_status vocab_export_start(const vocab_export_format *format, vocab_export_plan *plan, vocab_error *err) {
    if (!vocab_export_has_columns(format))
        VOCAB_TRY(check_one_field(format, plan, err));
    else if (plan->dtype.width)
        return vocab_fail(err, VOCAB_ERR_USAGE, "--dtype does not apply to %s", format->name);
    if (plan->n_shard_bytes && !format->shard_names)
        return vocab_fail(err, VOCAB_ERR_USAGE, "--shard-size does not apply to %s; --part writes several outputs",
                          format->name);
    return format->start ? format->start(plan, err) : VOCAB_OK;
}

/* ---- Paths ---- */

/* The length of the ending that the output's name shares with one of the format's files. */
static size_t own_ending(const vocab_export_format *format, const char *output) {
    for (size_t i = 0; i < VOCAB_MAX_SET_FILES && format->files[i]; i++)
        if (vocab_str_ends(vocab_str_of(output), vocab_str_of(format->files[i]))) return strlen(format->files[i]);
    return 0;
}

vocab_status vocab_export_paths(const vocab_export_format *format, const char *output, vocab_file_set_paths *paths,
                                vocab_error *err) {
    if (!format->is_folder && !*vocab_path_name(output))
        return vocab_fail(err, VOCAB_ERR_USAGE, "%s is a folder's name; name the file to write", output);
    for (paths->n = 0; paths->n < VOCAB_MAX_SET_FILES && format->files[paths->n]; paths->n++) {
        vocab_path *path = &paths->at[paths->n];
        const char *name = format->files[paths->n];
        if (format->is_folder)
            VOCAB_TRY(vocab_path_join(path, output, name, err));
        else if (!vocab_path_end_with(path, output, own_ending(format, output), name))
            return vocab_fail(err, VOCAB_ERR_LIMIT, "the path %.200s... is too long", output);
    }
    return VOCAB_OK;
}

static vocab_status check_folder(const vocab_export_format *format, const char *dir, vocab_error *err) {
    vocab_strings names = {0};
    vocab_status rc = vocab_folder_list(dir, &names, err);
    if (rc && vocab_error_is_absence(err)) rc = VOCAB_OK;
    for (size_t i = 0; !rc && i < names.n; i++) {
        const char *name = names.at[i];
        if (name[0] == '.' || vocab_is_file_systems_own(name) || own_ending(format, name) == strlen(name)) continue;
        if (format->shard_names && !fnmatch(format->shard_names, name, 0)) continue;
        rc = vocab_fail(err, VOCAB_ERR_USAGE, "%s holds %s, which vocabc did not write; choose a new or empty folder",
                        dir, name);
    }
    vocab_strings_free(&names);
    return rc;
}

vocab_status vocab_export_open(const vocab_export_format *format, vocab_export_plan *plan, const char *output,
                               vocab_if_existing if_existing, vocab_error *err) {
    vocab_file_set_paths paths;
    VOCAB_TRY(vocab_export_paths(format, output, &paths, err));
    if (format->is_folder) VOCAB_TRY(check_folder(format, output, err));
    paths.added_names = format->shard_names;
    return vocab_file_set_open(&plan->files, &paths, if_existing, err);
}
