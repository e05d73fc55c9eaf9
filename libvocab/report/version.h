/* The version of the JSON that docs/schema.json describes. It rises only if a key changes its meaning or goes. */
#pragma once

#define VOCAB_JSON_START(kind) "{\n  \"kind\": \"" kind "\",\n  \"version\": 1,\n"
