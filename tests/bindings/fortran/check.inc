! Contained in each test program.

subroutine check(holds, what)
  logical, intent(in) :: holds
  character(*), intent(in) :: what

  if (.not. holds) call yd_abort(1, "FAILED: " // what // ". Last error: " // yd_last_error())
end subroutine

pure integer function neighbour(step)
  integer, intent(in) :: step
  neighbour = modulo(yd_rank() + step, yd_size())
end function
