/* GASNet-EX on Yonder: memory kinds. The only one is GEX_MK_HOST, which <gasnetex.h> defines, so no
 * GASNET_HAVE_MK_CLASS_ macro is defined. */
#ifndef GEXY_GASNET_MK_H
#define GEXY_GASNET_MK_H

#include <gasnetex.h>

#endif
