/* The plug-in lies beside the program, unless VOCABC_ARROW_PLUGIN names it. */
#include "corpus/arrow/plugin.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <unistd.h>

#include "base/file.h"

static const char *find_plugin(vocab_path *beside) {
    const char *given = getenv("VOCABC_ARROW_PLUGIN");
    vocab_path program = {0};
    if (given && *given) return given;
    bool is_known = readlink("/proc/self/exe", program.text, sizeof program.text - 1) > 0 &&
                    vocab_path_end_with(beside, program.text, strlen(vocab_path_name(program.text)), "vocabc-arrow.so");
    return is_known ? beside->text : "";
}

vocab_status vocab_arrow_plugin_load(const char *subject, const vocab_arrow_plugin **out, vocab_error *err) {
    static const vocab_arrow_plugin *_Atomic loaded;
    if ((*out = loaded)) return VOCAB_OK;
    vocab_path beside;
    const char *path = find_plugin(&beside);
    if (!vocab_path_exists(path))
        return vocab_fail(err, VOCAB_ERR_UNSUPPORTED,
                          "%s needs the Arrow plug-in, and there is no %s; build it with `make arrow`", subject, path);
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL); /* never closed: Arrow keeps threads and pools */
    __typeof__(&vocab_arrow_plugin_entry) entry = library ? dlsym(library, "vocab_arrow_plugin_entry") : NULL;
    if (!entry || entry()->version != VOCAB_ARROW_PLUGIN_VERSION)
        return vocab_fail(err, VOCAB_ERR_UNSUPPORTED,
                          "%s needs the Arrow plug-in, which does not load (%s); build it again with `make arrow`",
                          subject, entry ? "it is of another version" : dlerror());
    loaded = *out = entry();
    return VOCAB_OK;
}
