! Included among the internal procedures of each test.
subroutine check(condition, what)
  logical, intent(in) :: condition
  character(*), intent(in) :: what
  if (condition) return
  print '(a, i0, 2a)', 'FAILED on image ', this_image(), ': ', what
  error stop 1
end subroutine

! The image that is `distance` places on from this one, in a ring.
integer function along(distance)
  integer, intent(in) :: distance
  along = modulo(this_image() - 1 + distance, num_images()) + 1
end function
