! Image 1 fails, holding a lock. It is also where the lock of a CRITICAL construct lies at first.
program failed_locks
  use, intrinsic :: iso_fortran_env
  implicit none
  type(lock_type), save :: gate[*]
  integer(atomic_int_kind), save :: inside[*] = 0, visits[*] = 0
  integer :: me, n, status

  me = this_image()
  n = num_images()
  if (me == 1) then
    lock (gate[2])
    sync images (*)
    fail image
  end if
  sync images (1)
  call exclusion()
  sync all (stat=status)
  call check(status == stat_failed_image, 'SYNC ALL')
  call status_is_not_stale()
  if (me == 2) print '(a)', 'the others went on'

contains
#include "check.inc"

  ! Image 2 has heard of the failure when it enters. The others follow with no look at their news.
  subroutine exclusion()
    integer(atomic_int_kind) :: seen
    integer(int64) :: began, now, rate

    if (me == 2) sync images (1, stat=status)
    seen = merge(1, 0, me == 2)
    do while (seen == 0)
      call atomic_ref(seen, visits[2])
    end do
    critical
      call atomic_fetch_add(inside[2], 1, seen)
      call check(seen == 0, 'one image at a time is in a CRITICAL construct')
      call atomic_add(visits[2], 1)
      call system_clock(began, rate)
      now = began
      do while (now - began < rate / 100)
        call system_clock(now)
      end do
      call atomic_fetch_add(inside[2], -1, seen)
    end critical
  end subroutine

  subroutine status_is_not_stale()
    if (me == 2) then
      lock (gate[2])
      unlock (gate[2])
      sync images (3)
    else if (me == 3) then
      sync images (2)
      lock (gate[2], stat=status)
      call check(status == 0, 'a lock that has since been unlocked')
      unlock (gate[2])
    end if
  end subroutine
end program
