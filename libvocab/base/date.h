/* A day of the calendar. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

typedef uint32_t vocab_date; /* as its digits, such as 20260131; 0 for none */

/* In the local time zone. */
vocab_date vocab_date_today(void);

/* Whether the text is a day that exists, written as YYYY-MM-DD. */
bool vocab_date_parse(const char *text, vocab_date *out);

typedef struct {
    char text[16];
} vocab_date_text;

vocab_date_text vocab_date_format(vocab_date date);

/* The start of that day, with its weekday. */
struct tm vocab_date_midnight(vocab_date date);
