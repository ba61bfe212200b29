! With no argument, errors that STAT= catches. With one, an error or an ending that it names.
module bad_input_types
  implicit none
  type holder
    integer, allocatable :: list(:)
  end type
  type point
    integer :: x, y
  end type
  type small
    integer :: i
  end type
contains
  pure type(small) function left(a, b)
    type(small), intent(in) :: a, b
    left%i = a%i + 0 * b%i
  end function
end module

program bad_input
  use, intrinsic :: iso_fortran_env
  use bad_input_types
  implicit none
  type(holder), save :: h[*]
  type(point), save :: points(2)[*]
  type(event_type), save :: posted[*]
  type(lock_type), save :: gate[*]
  integer(atomic_int_kind), save :: atom[*]
  integer, save :: a(4)[*]
  integer, allocatable :: late(:)[:]
  character(20) :: name
  character(200) :: message
  integer :: n, value, status

  n = num_images()
  allocate (h%list(2))
  deallocate (h%list)
  sync all
  call get_command_argument(1, name)
  if (name == '') then
    call missing_images()
    call bad_data()
    call bad_collectives(message)
  else if (this_image() == 1) then
    print '(a)', 'printed before'
    call end_badly()
  end if
  sync all

contains
#include "check.inc"

  subroutine refused(text, what)
    character(*), intent(in) :: text, what
    call check(status > 0 .and. status /= stat_stopped_image .and. status /= stat_failed_image, what)
    call check(index(message, text) > 0, what // ': ' // trim(message))
    status = 0
    message = ''
  end subroutine

  subroutine missing_images()
    value = a(1)[n + 1, stat=status]
    call refused('', 'a get')
    sync images (n + 1, stat=status, errmsg=message)
    call refused('does not exist', 'SYNC IMAGES')
    sync images ([n, n], stat=status, errmsg=message)
    call refused('listed twice', 'a repeated image')
    event post (posted[n + 1], stat=status, errmsg=message)
    call refused('does not exist', 'EVENT POST')
    lock (gate[n + 1], stat=status, errmsg=message)
    call refused('does not exist', 'LOCK')
    call atomic_add(atom[n + 1], 1, stat=status)
    call refused('', 'ATOMIC_ADD')
  end subroutine

  subroutine bad_data()
    value = h[along(1), stat=status]%list(1)
    call refused('', 'an unallocated component')
    allocate (late(2_int64**48)[*], stat=status, errmsg=message)
    call refused('ALLOCATE', 'more memory than there is')
    if (n > 1) then
      allocate (late(this_image())[*], stat=status, errmsg=message)
      call refused('Make them agree', 'sizes that differ')
    end if
    call check(.not. allocated(late), 'a failed ALLOCATE allocates nothing')
  end subroutine

  ! A collective can define ERRMSG only if that is a dummy argument.
  subroutine bad_collectives(text)
    character(*), intent(inout) :: text
    type(small) :: s
    integer :: list(n)

    call co_broadcast(value, n + 1, stat=status, errmsg=text)
    call refused('does not exist', 'CO_BROADCAST')
    call co_sum(value, result_image=n + 1, stat=status, errmsg=message)
    call refused('', 'CO_SUM')
    call co_reduce(s, left, stat=status, errmsg=text)
    call refused('derived type of 4 bytes', 'CO_REDUCE of a small structure')
    list = 1
    if (n == 1) return
    call co_max(list(:this_image()), stat=status, errmsg=text)
    call refused('Make them agree', 'shapes that differ')
  end subroutine

  subroutine end_badly()
    type(team_type), save :: undefined
    real(selected_real_kind(18)), save :: extended = 1.5

    select case (name)
    case ('put')
      a(1)[n + 1] = 1
    case ('get')
      print *, a(:)[n - n]
    case ('bounds')
      a(n + 3:n + 4)[n] = 1
    case ('each')
      a(:2) = points(:)[n]%y
    case ('component')
      ! gfortran also refers to this image's element, which UndefinedBehaviorSanitizer checks.
      allocate (h%list(1))
      h[n]%list(1) = 1
    case ('team')
      sync team (undefined)
    case ('real10')
      call co_sum(extended)
    case ('error-code')
      error stop 7
    case ('error-text')
      error stop 'the reason'
    case ('stop')
      stop
    end select
  end subroutine
end program
