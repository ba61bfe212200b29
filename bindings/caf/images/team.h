/* The teams that this image belongs to, and how an image index becomes a rank. */
#ifndef CAF_TEAM_H
#define CAF_TEAM_H

#include "bindings/caf/base/entries.h"
#include "bindings/caf/base/report.h"

enum { CAF_INITIAL_TEAM_NUMBER = -1 };

/* What one image asks of FORM TEAM. */
typedef struct {
    int number; /* 0 for an image that has failed */
    int new_index;
} caf_choice_t;

/* What a member shows the others in case one of them fails, since the core's collectives then no
 * longer serve the team. Only its owner writes it; the others read it with transfers. */
typedef struct {
    uint64_t barriers; /* how many it has entered; stored with release, after `choice` */
    caf_choice_t choice;
    yd_ptr_t next_board; /* for the team that is being formed */
} caf_board_t;

/* Fortran never frees a team. */
struct caf_team {
    int size;
    int *ranks; /* of each image, in YD_WORLD */
    int index;  /* of this image, from 0 */
    int number;
    yd_team_t core;
    caf_team_t *parent;
    caf_team_t *older; /* the list of all teams */
    caf_board_t *board;
    yd_ptr_t *boards;      /* of each image; NULL where they are symmetric, in the initial team */
    caf_choice_t *choices; /* of each image of the parent, when this team was formed */
};

/* The current team is empty until the job starts, so a fast path need only check its image. */
extern caf_team_t *caf_current_team;
extern caf_team_t *caf_newest_team;

/* Starts the job, unless it runs. Static coarrays need it before the main program begins. */
void caf_start(void);

/* The team that a variable holds. NULL, after the error, if FORM TEAM didn't give it. */
caf_team_t *caf_team_checked(caf_team_t *team, const caf_report_t *report);
bool caf_team_is_current_or_ancestor(const caf_team_t *team);

/* Lists the ranks of the team `number` that `choices` make of `parent`, and returns how many there
 * are, or -1 if their new indices aren't 1 to that count. `ranks` has room for the parent. */
int caf_team_members(int *ranks, const caf_team_t *parent, const caf_choice_t *choices, int number);
/* The same for a team formed along with the current one, or the initial one. The caller frees
 * `*ranks`. It returns 0 after an error. */
int caf_team_numbered(int **ranks, int number, const caf_report_t *report);

/* The rank of an image of the current team, or -1 if there is no such image. */
static inline int caf_rank_of(int image)
{
    const caf_team_t *team = caf_current_team;

    return CAF_LIKELY((unsigned)image - 1 < (unsigned)team->size) ? team->ranks[image - 1] : -1;
}

/* An image selector. */
typedef struct {
    int image;
    caf_team_t *const *team; /* TEAM=, or NULL */
    const int *team_number;  /* TEAM_NUMBER=, or NULL */
} caf_selector_t;

/* The rank that it selects, or -1 after an error. */
int caf_select(caf_selector_t selector, const caf_report_t *report);

#endif
