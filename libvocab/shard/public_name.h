/* A compiled folder is handed on to others, so its manifest must not show a machine's folders or a URL's secrets. */
#pragma once

#include "base/buf.h"

/* Adds a relative path as it is, a URL without its credentials and query, and only the last name of any other path. */
void vocab_add_public_name(vocab_buf *out, const char *path);
