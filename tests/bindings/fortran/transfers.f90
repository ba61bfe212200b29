! Transfers of every type, rank and kind of section.
program transfers
  use yonder
  implicit none

  type :: particle
    integer :: id
    real(c_double) :: x
  end type

  type(yd_ptr_t) :: own, next
  integer :: me, previous

  call yd_init()
  me = yd_rank()
  previous = neighbour(-1)
  call yd_alloc(YD_WORLD, 2_c_size_t**18, own)
  next = yd_ptr_on(own, neighbour(1))
  call sections()
  call other_types()
  call fifteen_dimensions()
  call strides()
  call accumulates()
  call atomics()
  call general_call()
  call exposure()
  call distributed_array()
  call yd_free(YD_WORLD, own)
  call yd_finalize()

contains
  include "check.inc"

  subroutine sections()
    integer, asynchronous :: a(4, 5, 6), b(4, 5, 6)
    integer, pointer :: window(:, :, :)
    type(yd_req_t) :: req
    integer :: i

    a = reshape([(i + 1000 * me, i = 1, size(a))], shape(a))
    call yd_put(next, a(4:1:-2, 2:4, ::5), yd_attr_t(YD_DEFER))
    call yd_put(next, a(1:0, :, :))
    call yd_put(next, a(:, :, 6:1))
    call yd_complete(YD_WORLD)
    call c_f_pointer(yd_ptr_local(own), window, [2, 3, 2])
    call check(all(window == a(4:1:-2, 2:4, ::5) + 1000 * (previous - me)), "put of a section")

    b = 0
    call yd_get(b(2:3, 5:1:-2, 3:4), next, req=req)
    call yd_wait(req)
    call check(all(b(2:3, 5:1:-2, 3:4) == a(4:1:-2, 2:4, ::5)), "get into a section")
    call check(count(b /= 0) == 12, "the gaps are left alone")
    call yd_barrier(YD_WORLD)
  end subroutine

  subroutine other_types()
    type(particle), target :: sent(3), received(3)
    character(5) :: words(2)

    sent = [particle(1, 10), particle(2, 20), particle(3, 30)]
    call yd_put(next, sent(3:1:-1))
    call yd_get(received, next)
    call check(all(received%id == [3, 2, 1]), "a derived type")
    call yd_put(next, sent%x)
    call yd_get(received%x, next)
    call check(all(nint(received%x) == [10, 20, 30] .and. received%id == [3, 2, 1]), "a component")
    call yd_put(next, "abcdef")
    words = "-----"
    call yd_get(words(:)(2:4), next)
    call check(all(words == ["-abc-", "-def-"]), "substrings")
  end subroutine

  subroutine fifteen_dimensions()
    integer(c_int16_t), allocatable :: a(:, :, :, :, :, :, :, :, :, :, :, :, :, :, :), flat(:)
    integer :: i

    allocate (a(2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2), flat(2**15))
    flat(:) = [(int(i - 1, c_int16_t), i = 1, size(flat))]
    call yd_put(next, flat)
    call yd_get(a(2:1:-1, :, 2:1:-1, :, 2:1:-1, :, 2:1:-1, :, 2:1:-1, :, 2:1:-1, :, 2:1:-1, :, &
                  2:1:-1), next)
    call check(all(pack(a, .true.) == ieor(flat, int(z"5555", c_int16_t))), "rank 15")
  end subroutine

  subroutine strides()
    integer(c_int32_t) :: a(2, 3), flipped(3, 2), back(2, 3), i
    integer(c_ptrdiff_t), parameter :: transposing(2) = [12, 4]

    a = reshape([(i, i = 1, 6)], shape(a))
    call yd_put_strided(next, a, transposing)
    call yd_get(flipped, next)
    call check(all(flipped == transpose(a)), "put_strided")
    call yd_acc_strided(next, a, transposing, YD_PROD, old=back)
    call check(all(back == a), "the old values of acc_strided")
    call yd_get_strided(back(2:1:-1, :), next, transposing)
    call check(all(back(2:1:-1, :) == a * a), "get_strided")
  end subroutine

  subroutine accumulates()
    complex(c_float_complex) :: z(4), old(4)
    integer(c_int8_t) :: bytes(3)
    logical :: flags(2)

    z = [(1, 2), (3, 4), (5, 6), (7, 8)]
    old = 0
    call yd_put(next, z)
    call yd_acc(next, z(::2), YD_SUM, scale=(0.0, 1.0), old=old(4:1:-3))
    call check(all(nint(old%re) == [3, 0, 0, 1]), "the old values")
    call yd_get(z(:2), next)
    call check(all(nint([z(:2)%re, z(:2)%im]) == [-1, -3, 3, 9]), "a scaled complex sum")

    call yd_put(next, int([1, -2, 3], c_int8_t))
    call yd_acc(next, int([-1, 2, 0], c_int8_t), YD_MIN)
    call yd_get(bytes, next)
    call check(all(bytes == [-1, -2, 0]), "the minimum of bytes")

    call yd_put(next, [.true., .true.])
    call yd_acc(next, [.true., .false.], YD_AND)
    call yd_get(flags, next)
    call check(flags(1) .and. .not. flags(2), "logicals")
  end subroutine

  subroutine atomics()
    type(yd_ptr_t) :: counter
    integer(c_int64_t) :: total
    real(c_double) :: seen

    call yd_put(next, 1.5_c_double)
    call yd_cas(next, 1.5_c_double, 4.0_c_double, seen)
    call check(nint(2 * seen) == 3, "cas")
    call yd_atomic(next, 2.0_c_double, seen, YD_PROD)
    call check(nint(seen) == 4, "atomic")

    call yd_alloc(YD_WORLD, 8_c_size_t, counter, yd_mem_attr_t(YD_MEM_ZERO))
    call yd_atomic(yd_ptr_on(counter, 0), 2_c_int64_t**40, op=YD_SUM)
    call yd_complete(YD_WORLD)
    call yd_atomic(yd_ptr_on(counter, 0), old=total, op=YD_NO_OP)
    call check(total == 2_c_int64_t**40 * yd_size(), "a shared counter")
    call yd_free(YD_WORLD, counter)
  end subroutine

  subroutine general_call()
    integer(c_ptrdiff_t), target :: offsets(2)
    integer(c_int32_t), target :: picked(2)
    type(yd_layout_t), target :: list
    integer :: agent

    offsets = [8, 0]
    list = yd_layout_t(YD_LAYOUT_INDEXED, block_bytes=4, blocks=2, offset=c_loc(offsets))
    call yd_put(next, [7, 8, 9])
    call yd_xfer(yd_xfer_t(YD_XFER_GET, remote=next, remote_layout=c_loc(list), &
                           result=c_loc(picked)))
    call check(all(picked == [9, 7]), "an indexed get")
    call yd_xfer_query(next, YD_XFER_ACC, YD_DOUBLE, YD_XOR, agent)
    call check(agent == YD_BY_NOBODY, "the query")
  end subroutine

  subroutine exposure()
    integer, target, volatile :: variable(4)
    type(yd_ptr_t) :: exposed(0:yd_size() - 1), ptr, found

    variable = -1
    call yd_expose(variable, ptr)
    found = yd_ptr_global(variable(2))
    call check(found%bits == ptr%bits + 4 .and. yd_ptr_rank(found) == me, "ptr_global")
    call yd_allgather(YD_WORLD, exposed, ptr)
    call yd_put(yd_ptr_add(exposed(neighbour(1)), 8_c_ptrdiff_t), me)
    call yd_wait_until(variable(3), YD_EQ, previous)
    call check(all(variable == [-1, -1, previous, -1]), "exposed memory")
    call yd_complete(YD_WORLD)
    call yd_unexpose(ptr)
  end subroutine

  subroutine distributed_array()
    type(yd_array_t) :: array
    type(yd_array_pos_t) :: pos
    integer(c_size_t) :: local, index, value

    call yd_array_alloc(YD_WORLD, 31_c_size_t, 8_c_size_t, 3_c_size_t, array)
    do local = 0, yd_array_local_count(array, me) - 1
      index = yd_array_index(array, me, local)
      call yd_put(yd_array_ptr(array, index), index)
    end do
    call yd_complete(YD_WORLD)
    pos = yd_array_step(array, yd_array_locate(array, 30_c_size_t), -10_c_ptrdiff_t)
    call yd_get(value, yd_array_pos_ptr(array, pos))
    call check(value == 20 .and. pos%phase == 2 .and. pos%owner == mod(6, yd_size()), "the array")
    call yd_array_free(array)
  end subroutine
end program
