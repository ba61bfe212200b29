! The last image stops with a code while the first still has work to do.
program stop_code
  implicit none
  integer :: status

  if (this_image() == num_images()) stop 3
  sync all (stat=status)
  if (this_image() == 1) print '(a, i0)', 'went on with status ', status
end program
