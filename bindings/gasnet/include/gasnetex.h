/* GASNet-EX on Yonder. GASNet's specification gives each call's meaning; these headers and
 * docs/gasnet.md add what is particular to this implementation.
 *
 * Names that start with gexy_ or GEXY_ serve the inline paths, and are not for clients.
 */
#ifndef GEXY_GASNETEX_H
#define GEXY_GASNETEX_H

#if defined(GASNET_SEQ) + defined(GASNET_PAR) + defined(GASNET_PARSYNC) != 1
#error "Compile with exactly one of -DGASNET_SEQ, -DGASNET_PAR and -DGASNET_PARSYNC."
#endif

#include <gasnet_fwd.h>
#include <gasnet_tools.h>
#include <gexy/am.h>
#include <gexy/am_forms.h>
#include <gexy/barrier.h>
#include <gexy/event.h>
#include <gexy/job.h>
#include <gexy/rma.h>
#include <gexy/segment.h>
#include <gexy/team.h>

#endif
