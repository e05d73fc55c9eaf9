/* A compiled folder is handed on to others, so its manifest must not show a machine's folders or a URL's secrets. */
#pragma once

#include "base/buf.h"

/* A relative path as it is, a URL without its credentials and query, and only the last name of any other path. For the
 * caller to free(); NULL when out of memory. */
char *vocab_public_name(const char *path);
