/* Block-cyclic distributed arrays, as in UPC. Include <yonder.h>.
 *
 * The elements are dealt to a team's members in blocks: block 0 to member 0, block 1 to member 1,
 * and round again. Each member keeps its elements together, in rising order, from `base`.
 *
 * All but the first two calls are inline arithmetic: they send nothing and report no error. An
 * element that the array lacks gives a pointer that every call refuses.
 */
#ifndef YONDER_ARRAY_H
#define YONDER_ARRAY_H

#include <yonder/memory.h>

YD_BEGIN_DECLS

/** One rank's description of an array. It may be read and copied, but not changed or sent. */
typedef struct {
    yd_ptr_t base; /**< this member's first element; symmetric */
    size_t count, element_bytes;
    size_t block; /**< elements in a block: at least 1, and otherwise at most `count` */
    yd_team_t team;
    int rank, size;     /**< this member's place in the team, and the number of members */
    const int *members; /**< their ranks in YD_WORLD */

    /* For the inline arithmetic. */
    size_t dealt;                /**< elements that each member has from complete rounds */
    size_t rest;                 /**< elements in the last, incomplete round */
    int block_shift, size_shift; /**< base-2 logarithms, or -1 for what is no power of two */
    uint64_t reserved[4];
} yd_array_t;

/** Where an element lies: UPC's pointer-to-shared. */
typedef struct {
    size_t local; /**< its index among its owner's elements */
    size_t phase; /**< its index in its block */
    int owner;    /**< a rank in the team */
} yd_array_pos_t;

/**
 * Allocates `count` elements in blocks of `block`. A block of 0 gives each member one block, as
 * UPC's [*] does; one of `count` or more puts all on member 0, as [] does.
 *
 * Collective and blocking, as yd_alloc is, with its attributes and errors.
 */
yd_status_t yd_array_alloc(yd_team_t team, size_t count, size_t element_bytes, size_t block,
                           const yd_mem_attr_t *attr, yd_array_t *out);
/** As yd_free(array->team, array->base), and then leaves `*array` with no elements. */
yd_status_t yd_array_free(yd_array_t *array);

/** The global pointer of element `index`. */
yd_ptr_t yd_array_ptr(const yd_array_t *array, size_t index);

/** The owner, phase and local index of element `index`. */
yd_array_pos_t yd_array_locate(const yd_array_t *array, size_t index);
/** The inverse: the index of the element that `owner` has at `local`. */
size_t yd_array_index(const yd_array_t *array, int owner, size_t local);
/** How many elements `owner` has; 0 if it is no rank of the team. */
size_t yd_array_local_count(const yd_array_t *array, int owner);

/** The position `steps` elements on. It may leave the array and come back. */
yd_array_pos_t yd_array_step(const yd_array_t *array, yd_array_pos_t pos, ptrdiff_t steps);
/** The global pointer of a position. The rest of its block follows it in memory. */
yd_ptr_t yd_array_pos_ptr(const yd_array_t *array, yd_array_pos_t pos);

YD_END_DECLS

#endif
