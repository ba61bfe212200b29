#include "runtime/boot/deck.h"

#include "runtime/base/error.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* `bytes` holds a length for each rank, where its card ends, and then the cards. */
typedef struct deck {
    struct deck *next;
    char *key;
    void *bytes;
} deck_t;

static deck_t *decks;
static size_t table_bytes;

static size_t card_end(const void *deck, int rank)
{
    return rank < 0 ? table_bytes : boot_length_decode((const boot_length_t *)deck + rank);
}

static yd_status_t collect(const boot_source_t *source, const char *key, int size, char **deck,
                           size_t *used)
{
    size_t room = table_bytes;

    *deck = must_alloc(room);
    *used = table_bytes;
    for (int rank = 0; rank < size; rank++) {
        void *card;
        size_t bytes;
        yd_status_t status = source->lookup(key, rank, &card, &bytes);
        if (status != YD_OK)
            return status;
        if (*used + bytes > room) {
            room = 2 * (*used + bytes);
            *deck = must_realloc(*deck, room);
        }
        memcpy(*deck + *used, card, bytes);
        free(card);
        *used += bytes;
        ((boot_length_t *)*deck)[rank] = boot_length_encode(*used);
    }
    return YD_OK;
}

static bool is_whole(const void *deck, size_t bytes, int size)
{
    if (bytes < table_bytes)
        return false;
    for (int rank = 0; rank < size; rank++)
        if (card_end(deck, rank) < card_end(deck, rank - 1) || card_end(deck, rank) > bytes)
            return false;
    return true;
}

/* If rank 0 can't collect the cards it publishes none, so that the others fail too. */
yd_status_t boot_deck_deal(const boot_source_t *source, const char *key, int rank, int size)
{
    char name[128], *collected = NULL;
    void *deck;
    size_t bytes = 0;

    snprintf(name, sizeof name, "%s.deck", key);
    table_bytes = (size_t)size * sizeof(boot_length_t);
    yd_status_t own = rank == 0 ? collect(source, key, size, &collected, &bytes) : YD_OK;
    yd_status_t status = source->exchange(name, collected, own == YD_OK ? bytes : 0);
    free(collected);
    if (own != YD_OK)
        return own;
    if (status == YD_OK)
        status = source->lookup(name, 0, &deck, &bytes);
    if (status != YD_OK)
        return status;
    if (!is_whole(deck, bytes, size)) {
        free(deck);
        return ERROR(YD_ERR_PEER, "rank 0 couldn't collect every \"%s\". See what it printed.",
                     key);
    }

    deck_t *made = must_alloc(sizeof *made);
    *made = (deck_t){decks, must_strdup(key), deck};
    decks = made;
    return YD_OK;
}

bool boot_deck_lookup(const char *key, int rank, void **data, size_t *bytes)
{
    for (const deck_t *deck = decks; deck; deck = deck->next) {
        if (strcmp(deck->key, key) != 0)
            continue;
        size_t start = card_end(deck->bytes, rank - 1);
        *bytes = card_end(deck->bytes, rank) - start;
        *data = memcpy(must_alloc(*bytes), (const char *)deck->bytes + start, *bytes);
        return true;
    }
    return false;
}

void boot_deck_drop_all(void)
{
    for (deck_t *next; decks; decks = next) {
        next = decks->next;
        free(decks->key);
        free(decks->bytes);
        free(decks);
    }
}
