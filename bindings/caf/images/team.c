#include "bindings/caf/images/team.h"

#include <stdlib.h>
#include <string.h>

static caf_team_t no_team;
caf_team_t *caf_current_team = &no_team;
caf_team_t *caf_newest_team;

caf_team_t *caf_team_checked(caf_team_t *team, const caf_report_t *report)
{
    for (caf_team_t *known = caf_newest_team; known; known = known->older)
        if (known == team)
            return team;
    caf_fail(report, CAF_STAT_ERROR, "the team variable is undefined. Define it with FORM TEAM.");
    return NULL;
}

bool caf_team_is_current_or_ancestor(const caf_team_t *team)
{
    const caf_team_t *ancestor = caf_current_team;

    while (ancestor && ancestor != team)
        ancestor = ancestor->parent;
    return ancestor != NULL;
}

/* Images without a NEW_INDEX= take the places that are left, in their old order. */
int caf_team_members(int *ranks, const caf_team_t *parent, const caf_choice_t *choices, int number)
{
    int size = 0;
    int vacant = 0;

    for (int i = 0; i < parent->size; i++)
        if (choices[i].number == number)
            ranks[size++] = YD_NO_RANK;
    for (int i = 0; i < parent->size; i++) {
        int index = choices[i].new_index;
        if (choices[i].number != number || index == 0)
            continue;
        if (index < 0 || index > size || ranks[index - 1] != YD_NO_RANK)
            return -1;
        ranks[index - 1] = parent->ranks[i];
    }
    for (int i = 0; i < parent->size; i++) {
        if (choices[i].number != number || choices[i].new_index != 0)
            continue;
        while (vacant < size && ranks[vacant] != YD_NO_RANK)
            vacant++;
        ranks[vacant] = parent->ranks[i];
    }
    return size;
}

int caf_team_numbered(int **ranks, int number, const caf_report_t *report)
{
    const caf_team_t *team = caf_current_team;
    int size = 0;

    *ranks = caf_allocate((size_t)yd_size() * sizeof **ranks);
    if (number == CAF_INITIAL_TEAM_NUMBER)
        for (; size < yd_size(); size++)
            (*ranks)[size] = size;
    else if (team->parent && number > 0)
        size = caf_team_members(*ranks, team->parent, team->choices, number);
    if (size > 0)
        return size;
    caf_fail(report, CAF_STAT_ERROR,
             "there is no team number %d. Name a team formed along with the current one.", number);
    return 0;
}

static int select_among(const int *ranks, int size, int image, const caf_report_t *report)
{
    if (image >= 1 && image <= size)
        return ranks[image - 1];
    caf_fail(report, CAF_STAT_ERROR,
             "image %d does not exist: the team's images are 1 to %d. Check the image index or "
             "the cosubscripts.",
             image, size);
    return -1;
}

int caf_select(caf_selector_t selector, const caf_report_t *report)
{
    caf_start();
    if (selector.team_number) {
        int *ranks;
        int size = caf_team_numbered(&ranks, *selector.team_number, report);
        int rank = size > 0 ? select_among(ranks, size, selector.image, report) : -1;
        free(ranks);
        return rank;
    }
    caf_team_t *team = selector.team ? caf_team_checked(*selector.team, report) : caf_current_team;
    return team ? select_among(team->ranks, team->size, selector.image, report) : -1;
}
