/* Goes by the text alone, and in doubt removes more. An @ in a path, as in name@revision, and a wildcard ? stay. */
#include "base/secrets.h"

#include <stdbool.h>
#include <string.h>
#include <strings.h>

static void cut(char *start, const char *end) {
    memmove(start, end, strlen(end) + 1);
}

/* The punctuation that follows a URL in a sentence is no part of it. */
static size_t url_length(const char *rest) {
    size_t n_bytes = strcspn(rest, " \"");
    while (n_bytes && strchr(":;,')", rest[n_bytes - 1])) n_bytes--;
    return n_bytes;
}

/* A password may hold a slash, but digits and a slash are a port. */
static void remove_user(char *address, bool is_http) {
    const char *mark = address + strcspn(address, "/:@?["), *at_sign = memrchr(address, '@', url_length(address));
    if (!at_sign || at_sign < mark) return;
    bool has_password = *mark == ':' && (mark[1] == '/' || mark[1 + strspn(mark + 1, "0123456789")] != '/');
    if (has_password)
        cut(address, at_sign + 1);
    else if (is_http && *mark == '@')
        cut(address, mark + 1);
}

/* A path may hold spaces, so a query with a = counts wherever it follows. */
static void remove_query(char *address, bool is_http) {
    char *query = strchr(address, '?');
    if (!query) return;
    size_t n_bytes = url_length(query);
    bool ends_http_url = is_http && query < address + url_length(address);
    if (ends_http_url || memchr(query, '=', n_bytes)) cut(query, query + n_bytes);
}

static bool ends_in(const char *text, const char *end, const char *word) {
    return (size_t)(end - text) >= strlen(word) && !strncasecmp(end - strlen(word), word, strlen(word));
}

void vocab_remove_secrets(char *text) {
    for (char *colon = text; (colon = strstr(colon, ":/")); colon++) {
        char *address = colon + strlen(":/") + (colon[2] == '/');
        bool is_http = ends_in(text, colon, "http") || ends_in(text, colon, "https");
        remove_user(address, is_http);
        remove_query(address, is_http);
    }
}
