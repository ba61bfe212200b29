! The heat equation on a square plate, with coarrays. Each image owns a band of columns, puts its
! edges into its neighbours' halos, and synchronises with those two images alone.
!
!     yonder run -n 4 coarray_heat [POINTS [STEPS]]
program coarray_heat
  use, intrinsic :: iso_fortran_env, only: real64
  implicit none
  real(real64), parameter :: pi = acos(-1.0_real64), rate = 0.2_real64
  ! Two time levels, so that a neighbour writes one halo while this image reads the other.
  real(real64), allocatable :: u(:, :, :)[:]
  integer, allocatable :: neighbours(:)
  integer :: n, steps, me, images, width, step, now, next
  real(real64) :: decay, error

  me = this_image()
  images = num_images()
  n = argument(1, 120)
  steps = argument(2, 100)
  if (n < images) error stop 'coarray_heat: give at least one column to each image'
  width = columns_of(me)
  neighbours = pack([me - 1, me + 1], [me > 1, me < images])

  allocate (u(0:n + 1, 0:n / images + 2, 0:1)[*], source=0.0_real64)
  u(1:n, 1:width, 0) = sine_wave()
  sync all
  do step = 0, steps - 1
    now = mod(step, 2)
    next = 1 - now
    if (me > 1) u(1:n, columns_of(me - 1) + 1, now)[me - 1] = u(1:n, 1, now)
    if (me < images) u(1:n, 0, now)[me + 1] = u(1:n, width, now)
    sync images (neighbours)
    u(1:n, 1:width, next) = (1 - 4 * rate) * u(1:n, 1:width, now) + rate * ( &
                            u(0:n - 1, 1:width, now) + u(2:n + 1, 1:width, now) + &
                            u(1:n, 0:width - 1, now) + u(1:n, 2:width + 1, now))
  end do

  ! The wave keeps its shape, and each step scales it by a known factor.
  decay = (1 - 4 * rate * (1 - cos(pi / (n + 1))))**steps
  error = maxval(abs(u(1:n, 1:width, mod(steps, 2)) - decay * sine_wave()))
  call co_max(error)
  if (error > 1e-10_real64) error stop 'coarray_heat: WRONG'
  if (me == 1) print '(a, f8.6)', 'coarray_heat: correct, the peak has decayed to ', decay

contains

  integer function columns_before(image)
    integer, intent(in) :: image
    columns_before = (image - 1) * (n / images) + min(image - 1, mod(n, images))
  end function

  integer function columns_of(image)
    integer, intent(in) :: image
    columns_of = columns_before(image + 1) - columns_before(image)
  end function

  function sine_wave()
    real(real64) :: sine_wave(n, width)
    integer :: i, j
    do j = 1, width
      do i = 1, n
        sine_wave(i, j) = sin(pi * i / (n + 1)) * sin(pi * (columns_before(me) + j) / (n + 1))
      end do
    end do
  end function

  integer function argument(position, default)
    integer, intent(in) :: position, default
    character(32) :: text
    integer :: status
    argument = default
    if (command_argument_count() < position) return
    call get_command_argument(position, text)
    read (text, *, iostat=status) argument
    if (status /= 0 .or. argument < 1) error stop 'usage: coarray_heat [POINTS [STEPS]]'
  end function
end program
