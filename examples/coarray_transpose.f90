! Transposes a matrix whose columns are dealt to the images in blocks. Each image gets one square
! tile from every image, as a single strided transfer.
!
!     yonder run -n 4 coarray_transpose
program coarray_transpose
  use, intrinsic :: iso_fortran_env, only: real64
  implicit none
  integer, parameter :: width = 100
  real(real64), allocatable :: a(:, :)[:], b(:, :), tile(:, :)
  integer :: n, me, turn, image, i, j, wrong

  me = this_image()
  n = width * num_images()
  allocate (a(n, width)[*], b(n, width), tile(width, width))
  do concurrent(i=1:n, j=1:width)
    a(i, j) = element(i, before(me) + j)
  end do
  sync all

  ! Each image starts at another neighbour, so that they don't all queue at one.
  do turn = 0, num_images() - 1
    image = 1 + mod(me - 1 + turn, num_images())
    tile(:, :) = a(before(me) + 1:before(me) + width, :)[image]
    b(before(image) + 1:before(image) + width, :) = transpose(tile)
  end do

  wrong = 0
  do j = 1, width
    wrong = wrong + count(abs(b(:, j) - element(before(me) + j, [(i, i=1, n)])) > 0)
  end do
  call co_sum(wrong)
  if (wrong > 0) error stop 'coarray_transpose: WRONG'
  if (me == 1) print '(a, i0)', 'coarray_transpose: correct, of order ', n

contains

  ! The number of columns on earlier images.
  pure integer function before(image)
    integer, intent(in) :: image
    before = (image - 1) * width
  end function

  elemental real(real64) function element(row, column)
    integer, intent(in) :: row, column
    element = row + real(column, real64) * n
  end function
end program
