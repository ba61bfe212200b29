/* Where ranks outnumber cores, polls that find nothing don't each give a time slice away. */
#ifndef GASNET_PAR
#define GASNET_SEQ
#endif

#include "tests/harness/crowd.h"

#include <gasnetex.h>

static void poll_once(void) { CHECK_OK(gasnet_AMPoll()); }

int main(void)
{
    gex_Client_t client;
    gex_EP_t endpoint;
    gex_TM_t world;

    crowd_one_core();
    CHECK_OK(gex_Client_Init(&client, &endpoint, &world, "POLITE", NULL, NULL, 0));
    if (gex_TM_QueryRank(world) == 0)
        crowd_check_yields(poll_once);
    gex_Event_Wait(gex_Coll_BarrierNB(world, 0));
    gasnet_exit(EXIT_SUCCESS);
}
