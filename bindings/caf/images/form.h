#ifndef CAF_FORM_H
#define CAF_FORM_H

#include "bindings/caf/images/team.h"

/* FORM TEAM. If images have failed, it says so and forms the teams from the others. */
void caf_form_team(caf_team_t **team, caf_choice_t choice, const caf_report_t *report);

#endif
