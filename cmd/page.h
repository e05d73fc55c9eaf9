/* The file that --html names. */
#pragma once

#include "cmd/command.h"

extern const vocab_option report_html_option;

/* Both do nothing unless --html was given. The first fails before a long run for what would fail after it. */
vocab_status check_page_path(const arguments *args, vocab_error *err);
vocab_status write_page(const arguments *args, const vocab_report *report, vocab_error *err);
