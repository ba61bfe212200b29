#include "runtime/collective/form.h"

#include "runtime/base/job.h"

#include <stdlib.h>
#include <yonder/team.h>

typedef struct {
    int32_t color, key, place;
} choice_t;

/* How many teams this rank has made from each list and tag, which every member counts alike. */
static map_t made;

static yd_status_t gather(team_t *team, const char *call, collective_kind_t kind,
                          yd_status_t verdict, void *all, const void *mine, size_t bytes)
{
    return collective_run(team,
                          &(collective_args_t){.call = call,
                                               .kind = kind,
                                               .does = COLLECTIVE_ALLGATHER,
                                               .verdict = verdict,
                                               .dst = all,
                                               .src = mine,
                                               .count = bytes,
                                               .bytes = bytes},
                          NULL);
}

/* The new team's first collective, by mail alone, tells the members where their boards are. A group
 * whose leader has none left goes on by mail. */
static yd_status_t form(const char *call, uint64_t id, int *members, int size, int rank,
                        team_t **out)
{
    team_t *team = team_new(id, members, size, rank);
    int32_t *boards = must_calloc((size_t)size, sizeof *boards), mine = NO_BOARD;
    int first = 0;

    while (first < rank)
        first += team_run_length(team, first);
    if (first == rank && team_run_length(team, first) > 1)
        mine = board_claim(team_run_length(team, first));
    yd_status_t status =
        gather(team, call, COLLECTIVE_TEAM_CREATE, YD_OK, boards, &mine, sizeof mine);

    if (status == YD_OK) {
        team_form_groups(team, boards, NO_BOARD);
        *out = team;
    } else {
        team_destroy(team);
    }
    free(boards);
    return status;
}

static int compare_choices(const void *left, const void *right)
{
    const choice_t *a = left, *b = right;

    return a->key != b->key ? (a->key > b->key) - (a->key < b->key) : a->place - b->place;
}

yd_status_t form_by_split(team_t *parent, yd_status_t verdict, int color, int key, team_t **out)
{
    choice_t mine = {color, key, parent->view.rank};
    choice_t *all = must_calloc((size_t)parent->view.size, sizeof *all);
    uint64_t id = hash_bytes(hash_mix(parent->id + parent->started), &color, sizeof color);
    yd_status_t status =
        gather(parent, "yd_team_split", COLLECTIVE_TEAM_SPLIT, verdict, all, &mine, sizeof mine);
    int size = 0, rank = 0;

    *out = NULL;
    if (status == YD_OK && color != YD_NO_COLOR) {
        for (int i = 0; i < parent->view.size; i++)
            if (all[i].color == color)
                all[size++] = all[i];
        qsort(all, (size_t)size, sizeof *all, compare_choices);
        int *members = must_calloc((size_t)size, sizeof *members);

        for (int i = 0; i < size; i++) {
            members[i] = parent->members[all[i].place];
            rank = members[i] == job.rank ? i : rank;
        }
        status = form("yd_team_split", id, members, size, rank, out);
    }
    free(all);
    return status;
}

static yd_status_t check_list(const int *ranks, int count, int *rank)
{
    yd_status_t status = YD_OK;
    map_t seen = {0};

    *rank = YD_NO_RANK;
    for (int i = 0; i < count && status == YD_OK; i++) {
        status = job_check_rank(ranks[i]);
        if (status == YD_OK && map_find(&seen, (uint64_t)ranks[i]))
            status = ERROR(YD_ERR_ARG, "rank %d is in the list twice. Name each once.", ranks[i]);
        if (status == YD_OK)
            map_insert(&seen, (uint64_t)ranks[i], &seen);
        *rank = ranks[i] == job.rank ? i : *rank;
    }
    map_clear(&seen, NULL);
    if (status == YD_OK && *rank == YD_NO_RANK)
        return ERROR(YD_ERR_ARG,
                     "rank %d isn't in the list of %d. Only the members make this call.", job.rank,
                     count);
    return status;
}

yd_status_t form_from_list(const int *ranks, int count, uint64_t tag, team_t **out)
{
    int rank;
    yd_status_t status = check_list(ranks, count, &rank);

    if (status != YD_OK)
        return status;
    size_t bytes = (size_t)count * sizeof *ranks;
    uint64_t list = hash_bytes(hash_mix(tag), ranks, bytes);
    uintptr_t times = (uintptr_t)map_find(&made, list) + 1;

    map_remove(&made, list);
    map_insert(&made, list, (void *)times);
    return form("yd_team_create", hash_mix(list + times), memcpy(must_alloc(bytes), ranks, bytes),
                count, rank, out);
}

void form_stop(void) { map_clear(&made, NULL); }
