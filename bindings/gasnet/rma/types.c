#include "bindings/gasnet/rma/types.h"

#include "bindings/gasnet/base/fail.h"

#define TYPE_ROW(NAME, C_TYPE, NEGATED, YD_TYPE) {GEX_DT_##NAME, YD_TYPE, sizeof(C_TYPE)},

static const type_t types[] = {GEXY_TYPES(TYPE_ROW)};

const type_t *checked_type(const char *call, gex_DT_t type)
{
    for (size_t i = 0; i < sizeof types / sizeof *types; i++)
        if (types[i].gasnet == type)
            return &types[i];
    fail(call, "%#x is not one of GEX_DT_I32, U32, I64, U64, FLT and DBL.", type);
}

void check_ops(const char *call, gex_DT_t type, gex_OP_t ops, gex_OP_t allowed)
{
    char op_names[NAMES_BYTES], type_name[NAMES_BYTES];

    if (type & (GEX_DT_FLT | GEX_DT_DBL))
        allowed &= ~GEXY_EITHER_FORM(GEX_OP_AND | GEX_OP_OR | GEX_OP_XOR);
    if (ops && !(ops & ~allowed))
        return;
    gasnett_format_op(op_names, ops & ~allowed);
    gasnett_format_dt(type_name, type);
    fail(call, "it can't apply %s to %s.", op_names, type_name);
}
