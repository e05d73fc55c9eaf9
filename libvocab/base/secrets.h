/* The secrets of URLs: user:password@, a token before a web server's name, and a query, which may be a signature. */
#pragma once

/* Removes them from each URL in a text, in place. */
void vocab_remove_secrets(char *text);
