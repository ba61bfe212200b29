! With `stat` an error is returned, and without it the job ends. With an argument, this does so.
module lone_host
  use yonder
  implicit none
contains
  integer(c_int) function never_called() bind(C)
    never_called = 1
  end function
end module

program errors
  use lone_host
  implicit none

  type(yd_ptr_t) :: own, next
  type(yd_req_t) :: req
  type(yd_notice_t) :: notices(1)
  integer :: stat, a(6), b(6), result

  call yd_barrier(YD_WORLD, stat=stat)
  call expect(YD_ERR_STATE, "yd_barrier")
  call yd_init(stat)
  call check(stat == YD_OK, "init")
  call yd_init_hosted(yd_host_t(yd_rank(), yd_size() + 1, c_funloc(never_called)), stat)
  call expect(YD_ERR_MISMATCH, "yd_init_hosted")
  call yd_alloc(YD_WORLD, 64_c_size_t, own, yd_mem_attr_t(YD_MEM_ZERO))
  next = yd_ptr_on(own, neighbour(1))
  a = 1
  if (command_argument_count() > 0) call yd_atomic(next, a, op=YD_SUM)

  call yd_acc(next, [1.0], YD_XOR, stat=stat)
  call expect(YD_ERR_ARG, "YD_XOR is not defined on YD_FLOAT")
  call yd_acc(next, "text", YD_SUM, stat=stat)
  call expect(YD_ERR_ARG, "yd_acc: the operation is not defined on this type")
  call yd_put(yd_ptr_t(), a, stat=stat)
  call expect(YD_ERR_ARG, "yd_put")
  call yd_acc(next, a, YD_SUM, scale=2.0, stat=stat)
  call expect(YD_ERR_ARG, "differ in type")
  call yd_acc(next, a, YD_SUM, old=b(:5), stat=stat)
  call expect(YD_ERR_ARG, "`old` has 5 elements")
  call yd_cas(next, 0, 1_c_int64_t, stat=stat)
  call expect(YD_ERR_ARG, "4 and 8 bytes")
  call yd_atomic(next, op=YD_NO_OP, stat=stat)
  call expect(YD_ERR_ARG, "nothing gives the type")
  call yd_put_strided(next, a, [4_c_ptrdiff_t, 8_c_ptrdiff_t], stat=stat)
  call expect(YD_ERR_ARG, "2 strides for an array of rank 1")
  call yd_put_strided(next, a, [2_c_ptrdiff_t**50], stat=stat)
  call expect(YD_ERR_BOUNDS, "")
  call yd_expose(a(::2), own, stat=stat)
  call expect(YD_ERR_ARG, "has gaps")
  call yd_notice_take_many(0, YD_ANY_TAG, 2_c_size_t, notices, stat=stat)
  call expect(YD_ERR_ARG, "don't fit")
  call put_assumed_size(a)
  call expect(YD_ERR_ARG, "assumed-size")

  call yd_allreduce(YD_WORLD, a(::2), op=YD_SUM, req=req, stat=stat)
  call expect(YD_ERR_ARG, "leave out `req`")
  call yd_allgather(YD_WORLD, b(:0), 1, stat=stat)
  call expect(YD_ERR_ARG, "`dst` has 0 elements")
  ! One member's mistake must not leave the others waiting.
  call yd_allreduce(YD_WORLD, b(:merge(5, 6, yd_rank() == 0)), a, YD_SUM, stat=stat)
  call check(stat /= YD_OK, "every member hears of a refusal")

  call yd_get(b, next)
  result = count(b /= 0 .or. a /= 1)
  call yd_allreduce(YD_WORLD, result, op=YD_SUM)
  call check(result == 0, "no data has changed")
  call yd_finalize()
  call yd_resign(stat)
  call expect(YD_ERR_STATE, "yd_resign")

contains
  include "check.inc"

  subroutine expect(status, words)
    integer, intent(in) :: status
    character(*), intent(in) :: words

    call check(stat == status, yd_status_name(stat) // " should be " // yd_status_name(status))
    call check(index(yd_last_error(), words) > 0, "the message should have '" // words // "'")
  end subroutine

  subroutine put_assumed_size(buffer)
    integer, intent(in) :: buffer(*)
    call yd_put(next, buffer, stat=stat)
  end subroutine
end program
