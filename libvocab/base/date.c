#include "base/date.h"

#include <stdio.h>
#include <string.h>

static vocab_date date_of(struct tm time) {
    return (time.tm_year + 1900) * 10000 + (time.tm_mon + 1) * 100 + time.tm_mday;
}

vocab_date vocab_date_today(void) {
    struct tm now;
    localtime_r(&(time_t){time(NULL)}, &now);
    return date_of(now);
}

bool vocab_date_parse(const char *text, vocab_date *out) {
    struct tm day = {0};
    if (!strptime(text, "%Y-%m-%d", &day)) return false;
    *out = date_of(vocab_date_midnight(date_of(day))); /* which moves February 30 into March */
    return !strcmp(text, vocab_date_format(*out).text);
}

vocab_date_text vocab_date_format(vocab_date date) {
    vocab_date_text out;
    snprintf(out.text, sizeof out.text, "%04u-%02u-%02u", date / 10000, date / 100 % 100, date % 100);
    return out;
}

struct tm vocab_date_midnight(vocab_date date) {
    int digits = (int)date;
    struct tm day = {.tm_year = digits / 10000 - 1900, .tm_mon = digits / 100 % 100 - 1, .tm_mday = digits % 100};
    timegm(&day);
    return day;
}
