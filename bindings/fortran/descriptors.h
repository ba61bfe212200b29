/* The Fortran compiler's <ISO_Fortran_binding.h>, as the system header that it is. */
#ifndef BINDINGS_FORTRAN_DESCRIPTORS_H
#define BINDINGS_FORTRAN_DESCRIPTORS_H

#include "config.h"

#pragma GCC system_header
#include FORTRAN_BINDING_H

#endif
