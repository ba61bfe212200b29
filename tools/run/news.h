/* What other threads, and ranks that couldn't start, tell the supervisor's main thread. */
#ifndef TOOLS_RUN_NEWS_H
#define TOOLS_RUN_NEWS_H

#include <stdbool.h>

typedef enum {
    NEWS_JOINED,        /* the rank connected to the server */
    NEWS_LEFT,          /* it said goodbye */
    NEWS_ABORTED,       /* the value is the status that it asks for */
    NEWS_NOT_RUN,       /* the value is exec's errno */
    NEWS_OUTPUT_FAILED, /* no rank; the value is write's errno */
    NEWS_OUTPUT_ENDED   /* no rank */
} news_kind_t;

typedef struct {
    news_kind_t kind;
    int rank, value;
} news_t;

void news_start(void);
/* Any thread, and safe after fork. */
void news_post(news_kind_t kind, int rank, int value);
/* Doesn't wait. The descriptor is readable while there is news. */
bool news_take(news_t *out);
int news_descriptor(void);

#endif
