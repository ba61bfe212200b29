/* Teams: ordered sets of ranks that allocate and run collectives independently of each other.
 * Include <yonder.h>. Making and freeing a team blocks, so not inside a method. */
#ifndef YONDER_TEAM_H
#define YONDER_TEAM_H

#include <yonder/types.h>

YD_BEGIN_DECLS

extern const yd_team_t YD_WORLD;
/** The ranks whose heaps are within this rank's reach, in world order. */
extern const yd_team_t YD_NODE;

#define YD_NO_COLOR (-1)

/**
 * Makes one team for each `color`, ordered by `key` and then by rank in `parent`. YD_NO_COLOR joins
 * none, and gives NULL. Collective over `parent`.
 */
yd_status_t yd_team_split(yd_team_t parent, int color, int key, yd_team_t *out);

/**
 * Makes the team whose rank i is the world rank ranks[i]. Collective over those ranks alone, which
 * must give the same list and `tag`; so survivors can use it. The tag tells apart teams of one list
 * that different threads make at the same time.
 */
yd_status_t yd_team_create(const int *ranks, int count, uint64_t tag, yd_team_t *out);

/**
 * Collective over `*team`, which it sets to NULL. A team with a dead member is freed all the same.
 * @return YD_ERR_STATE if the team, with every member alive, still has symmetric memory.
 */
yd_status_t yd_team_free(yd_team_t *team);

/** This rank's place in `team`, and the team's size; -1 if `team` isn't valid. */
int yd_team_rank(yd_team_t team);
int yd_team_size(yd_team_t team);

/** The rank in `to` of the member `rank` of `from`, or YD_NO_RANK if there is none. */
int yd_team_translate(yd_team_t from, int rank, yd_team_t to);

YD_END_DECLS

#endif
