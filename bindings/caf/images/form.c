#include "bindings/caf/images/form.h"

#include "bindings/caf/images/segment.h"

#include <stdlib.h>
#include <string.h>

/* Stands for a team number that isn't positive, since 0 stands for a failed image. */
enum { BAD_NUMBER = -1 };

static bool survivors_meet(caf_team_t *parent, const caf_report_t *report)
{
    return caf_barrier(parent, report) || *report->stat == CAF_STAT_FAILED_IMAGE;
}

/* An image may fail between two survivors' reads, and then they disagree; but the team that counts
 * on it can't be created, which is reported. */
static bool read_boards(caf_board_t *boards, caf_team_t *parent, const caf_report_t *report)
{
    for (int i = 0; i < parent->size; i++)
        if (yd_get(&boards[i], caf_board_of(parent, i), sizeof *boards, &caf_returning, NULL) !=
                YD_OK ||
            boards[i].barriers < parent->board->barriers)
            boards[i].choice = (caf_choice_t){0};
    return survivors_meet(parent, report);
}

static bool gather_boards(caf_board_t *boards, caf_team_t *parent, const caf_report_t *report)
{
    if (!survivors_meet(parent, report))
        return false;
    if (report->stat && *report->stat == CAF_STAT_FAILED_IMAGE)
        return read_boards(boards, parent, report);
    yd_errors_return_begin();
    yd_status_t status = yd_allgather(parent->core, boards, parent->board, sizeof *boards, NULL);
    yd_errors_return_end();
    return status == YD_OK || caf_collective_failed(parent, status, report);
}

/* Since no team is ever freed, a FORM TEAM in a loop must find the teams of its earlier rounds. */
static caf_team_t *formed_before(const caf_team_t *draft)
{
    size_t bytes = (size_t)draft->parent->size * sizeof *draft->choices;

    for (caf_team_t *team = caf_newest_team; team; team = team->older)
        if (team->parent == draft->parent && memcmp(team->choices, draft->choices, bytes) == 0)
            return team;
    return NULL;
}

static bool check_numbers(const caf_team_t *draft, const caf_report_t *report)
{
    for (int i = 0; i < draft->parent->size; i++)
        if (draft->choices[i].number == BAD_NUMBER)
            return caf_fail(report, CAF_STAT_ERROR,
                            "image %d gave a team number below 1. Give a positive one.", i + 1);
    return true;
}

/* Every image checks every team, so that all agree on whether the statement has formed them. */
static bool check_indices(const caf_team_t *draft, const caf_report_t *report)
{
    for (int i = 0; i < draft->parent->size; i++) {
        caf_choice_t choice = draft->choices[i];
        if (choice.new_index != 0 &&
            caf_team_members(draft->ranks, draft->parent, draft->choices, choice.number) < 0)
            return caf_fail(report, CAF_STAT_ERROR,
                            "a NEW_INDEX= of team %d is out of range or repeated. Number its "
                            "images from 1 to its size.",
                            choice.number);
    }
    return true;
}

static bool create(caf_team_t *draft, const caf_board_t *boards, const caf_report_t *report)
{
    if (!check_numbers(draft, report) || !check_indices(draft, report))
        return false;
    draft->size = caf_team_members(draft->ranks, draft->parent, draft->choices, draft->number);
    yd_errors_return_begin();
    yd_status_t status = yd_team_create(draft->ranks, draft->size, 0, &draft->core);
    yd_errors_return_end();
    if (status != YD_OK)
        return caf_fail_status(report, status, YD_NO_RANK);
    draft->index = yd_team_rank(draft->core);
    draft->boards = caf_allocate((size_t)draft->size * sizeof *draft->boards);
    for (int i = 0; i < draft->parent->size; i++)
        if (draft->choices[i].number == draft->number)
            draft->boards[yd_team_translate(YD_WORLD, draft->parent->ranks[i], draft->core)] =
                boards[i].next_board;
    return true;
}

/* NULL after an error. A new team takes the parent's `next_board`. */
static caf_team_t *find_or_create(caf_team_t *parent, const caf_board_t *boards,
                                  const caf_report_t *report)
{
    caf_team_t draft = {
        .ranks = caf_allocate((size_t)parent->size * sizeof(int)),
        .number = parent->board->choice.number,
        .parent = parent,
        .older = caf_newest_team,
        .board = yd_ptr_local(parent->board->next_board),
        .choices = caf_allocate((size_t)parent->size * sizeof(caf_choice_t)),
    };

    for (int i = 0; i < parent->size; i++)
        draft.choices[i] = boards[i].choice;
    caf_team_t *team = formed_before(&draft);
    if (team || !create(&draft, boards, report)) {
        free(draft.ranks);
        free(draft.choices);
        return team;
    }
    parent->board->next_board = (yd_ptr_t){0};
    caf_newest_team = memcpy(caf_allocate(sizeof draft), &draft, sizeof draft);
    return caf_newest_team;
}

void caf_form_team(caf_team_t **team, caf_choice_t choice, const caf_report_t *report)
{
    caf_start();
    caf_team_t *parent = caf_current_team;
    caf_board_t *boards = caf_allocate((size_t)parent->size * sizeof *boards);
    yd_mem_attr_t zeroed = {.flags = YD_MEM_ZERO};

    if (!parent->board->next_board.bits)
        yd_alloc_local(sizeof(caf_board_t), &zeroed, &parent->board->next_board);
    if (choice.number < 1)
        choice = (caf_choice_t){.number = BAD_NUMBER};
    parent->board->choice = choice;
    caf_team_t *formed =
        gather_boards(boards, parent, report) ? find_or_create(parent, boards, report) : NULL;
    if (formed)
        *team = formed;
    free(boards);
}
