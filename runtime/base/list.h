/* Intrusive circular lists. A link that is in no list points at itself. */
#ifndef RUNTIME_LIST_H
#define RUNTIME_LIST_H

#include "runtime/base/base.h"

typedef struct list {
    struct list *next, *previous;
} list_t;

#define LIST_INIT(name)                                                                            \
    {                                                                                              \
        &(name), &(name)                                                                           \
    }

/* The body may remove the current link, and no other. */
#define LIST_FOR_EACH(link, head)                                                                  \
    for (list_t * (link) = (head)->next, *link##_next = (link)->next; (link) != (head);            \
         (link) = link##_next, link##_next = (link)->next)

static inline void list_init(list_t *list) { list->next = list->previous = list; }
static inline bool list_is_empty(const list_t *list) { return list->next == list; }
static inline bool list_is_linked(const list_t *link) { return link->next != link; }

/* Also inserts `link` before any member given as `head`. */
static inline void list_append(list_t *head, list_t *link)
{
    link->next = head;
    link->previous = head->previous;
    head->previous->next = link;
    head->previous = link;
}

static inline void list_remove(list_t *link)
{
    link->previous->next = link->next;
    link->next->previous = link->previous;
    list_init(link);
}

/* Removes the first link, or gives NULL. */
static inline list_t *list_pop(list_t *head)
{
    list_t *first = head->next;

    if (first == head)
        return NULL;
    head->next = first->next;
    first->next->previous = head;
    list_init(first);
    return first;
}

static inline void list_add_once(list_t *head, list_t *link)
{
    if (!list_is_linked(link))
        list_append(head, link);
}

#endif
