! Completion, notices and locks: see <yonder/completion.h>, <yonder/notice.h> and <yonder/lock.h>.

interface
  subroutine yd_wait(req, stat) bind(C, name="yd_fortran_wait")
    import
    type(yd_req_t), intent(inout) :: req
    integer(c_int), intent(out), optional :: stat
  end subroutine

  subroutine yd_wait_for(req, seconds, stat) bind(C, name="yd_fortran_wait_for")
    import
    type(yd_req_t), intent(inout) :: req
    real(c_double), value :: seconds
    integer(c_int), intent(out) :: stat
  end subroutine

  subroutine yd_wait_all(reqs, seconds, stat) bind(C, name="yd_fortran_wait_all")
    import
    type(yd_req_t), intent(inout) :: reqs(:)
    real(c_double), intent(in), optional :: seconds
    integer(c_int), intent(out), optional :: stat
  end subroutine

  subroutine yd_test_any(reqs, index, stat) bind(C, name="yd_fortran_test_any")
    import
    type(yd_req_t), intent(inout) :: reqs(:)
    integer(c_int), intent(out) :: index
    integer(c_int), intent(out), optional :: stat
  end subroutine

  subroutine yd_wait_any(reqs, index, seconds, stat) bind(C, name="yd_fortran_wait_any")
    import
    type(yd_req_t), intent(inout) :: reqs(:)
    integer(c_int), intent(out) :: index
    real(c_double), intent(in), optional :: seconds
    integer(c_int), intent(out), optional :: stat
  end subroutine

  subroutine yd_cancel(req, taken, stat) bind(C, name="yd_fortran_cancel")
    import
    type(yd_req_t), intent(inout) :: req
    integer(c_size_t), intent(out), optional :: taken
    integer(c_int), intent(out), optional :: stat
  end subroutine

  subroutine yd_flush(rank, stat) bind(C, name="yd_fortran_flush")
    import
    integer(c_int), value :: rank
    integer(c_int), intent(out), optional :: stat
  end subroutine

  subroutine yd_flush_all(stat) bind(C, name="yd_fortran_flush_all")
    import
    integer(c_int), intent(out), optional :: stat
  end subroutine

  subroutine yd_fence(rank, stat) bind(C, name="yd_fortran_fence")
    import
    integer(c_int), value :: rank
    integer(c_int), intent(out), optional :: stat
  end subroutine

  subroutine yd_unordered_begin(stat) bind(C, name="yd_fortran_unordered_begin")
    import
    integer(c_int), intent(out), optional :: stat
  end subroutine

  subroutine yd_unordered_end(stat) bind(C, name="yd_fortran_unordered_end")
    import
    integer(c_int), intent(out), optional :: stat
  end subroutine

  subroutine yd_membar() bind(C)
  end subroutine

  subroutine yd_wait_until(word, compare, value, req, stat) bind(C, name="yd_fortran_wait_until")
    import
    type(*), dimension(..), target, asynchronous :: word
    integer(c_int), value :: compare
    type(*), dimension(..), intent(in) :: value
    type(yd_req_t), intent(out), optional :: req
    integer(c_int), intent(out), optional :: stat
  end subroutine

  subroutine yd_poll(seconds, stat) bind(C, name="yd_fortran_poll")
    import
    real(c_double), intent(in), optional :: seconds
    integer(c_int), intent(out), optional :: stat
  end subroutine

  subroutine yd_notice_take(source, tag, notice, req, stat) bind(C, name="yd_fortran_notice_take")
    import
    integer(c_int), value :: source
    integer(c_int64_t), value :: tag
    type(yd_notice_t), intent(inout), target, asynchronous, optional :: notice
    type(yd_req_t), intent(out), optional :: req
    integer(c_int), intent(out), optional :: stat
  end subroutine

  subroutine yd_notice_take_many(source, tag, count, notices, req, stat) &
      bind(C, name="yd_fortran_notice_take_many")
    import
    integer(c_int), value :: source
    integer(c_int64_t), value :: tag
    integer(c_size_t), value :: count
    type(yd_notice_t), intent(inout), target, asynchronous, optional :: notices(:)
    type(yd_req_t), intent(out), optional :: req
    integer(c_int), intent(out), optional :: stat
  end subroutine

  subroutine yd_lock(lock, mode, req, stat) bind(C, name="yd_fortran_lock")
    import
    type(yd_ptr_t), value :: lock
    integer(c_int), value :: mode
    type(yd_req_t), intent(out), optional :: req
    integer(c_int), intent(out), optional :: stat
  end subroutine

  subroutine yd_unlock(lock, req, stat) bind(C, name="yd_fortran_unlock")
    import
    type(yd_ptr_t), value :: lock
    type(yd_req_t), intent(out), optional :: req
    integer(c_int), intent(out), optional :: stat
  end subroutine
end interface
