! SYNC IMAGES, SYNC MEMORY, locks, CRITICAL, events and atomics.
program synchronisation
  use, intrinsic :: iso_fortran_env
  implicit none
  integer, parameter :: rounds = 30
  integer :: me, n, next, previous

  me = this_image()
  n = num_images()
  next = along(1)
  previous = along(-1)
  call sync_images()
  call sync_memory()
  call mutual_exclusion()
  call lock_states()
  call deallocated_while_held()
  call events()
  call atomics()

contains
#include "check.inc"

  subroutine sync_images()
    integer, save :: baton[*], news[*]
    integer :: round, image, status

    baton = 0
    sync all
    do round = 1, rounds
      if (me > 1) sync images (me - 1)
      if (me < n) then
        baton[me + 1] = baton + round
        sync images (me + 1)
      end if
      call check(baton == (me - 1) * round, 'a chain of SYNC IMAGES')
      if (me == 1) then
        do image = 1, n
          news[image] = round
        end do
        sync images (*, stat=status)
      else
        sync images ([1], stat=status)
      end if
      call check(status == 0 .and. news == round, 'SYNC IMAGES (*)')
      sync all
    end do
    sync images ([integer ::])
    sync images (me)
  end subroutine

  subroutine sync_memory()
    integer, save :: payload(100)[*]
    integer(atomic_int_kind), save :: ready[*] = 0
    integer :: seen, status

    payload(:)[next] = me
    sync memory (stat=status)
    call atomic_define(ready[next], 1)
    seen = 0
    do while (seen == 0)
      call atomic_ref(seen, ready)
    end do
    sync memory
    call check(status == 0 .and. all(payload == previous), 'SYNC MEMORY orders data and a flag')
  end subroutine

  ! The counters are on another image than their locks. gfortran 15 would miscompile an
  ! increment in one statement.
  subroutine mutual_exclusion()
    type(lock_type), allocatable :: locks(:)[:]
    integer, save :: locked[*] = 0, critical_count[*] = 0
    integer :: round, seen

    allocate (locks(3)[*])
    do round = 1, rounds
      lock (locks(2)[1])
      seen = locked[n]
      locked[n] = seen + 1
      unlock (locks(2)[1])
      critical
        seen = critical_count[n]
        critical_count[n] = seen + 1
      end critical
    end do
    sync all
    call check(locked[n] == n * rounds, 'LOCK excludes')
    call check(critical_count[n] == n * rounds, 'CRITICAL excludes')
  end subroutine

  subroutine lock_states()
    type(lock_type), save :: gate[*]
    character(100) :: message
    logical :: acquired
    integer :: status

    message = 'untouched'
    lock (gate, acquired_lock=acquired, stat=status, errmsg=message)
    call check(acquired .and. status == 0 .and. message == 'untouched', 'a free lock is acquired')
    lock (gate[me], stat=status, errmsg=message)
    call check(status == stat_locked .and. index(message, 'already holds') > 0, 'STAT_LOCKED')
    sync all
    if (n > 1) then
      lock (gate[next], acquired_lock=acquired)
      call check(.not. acquired, 'a held lock is not acquired')
      unlock (gate[next], stat=status)
      call check(status == stat_locked_other_image, 'STAT_LOCKED_OTHER_IMAGE')
    end if
    sync all
    unlock (gate)
    unlock (gate, stat=status, errmsg=message)
    call check(status == stat_unlocked .and. index(message, 'not locked') > 0, 'STAT_UNLOCKED')
  end subroutine

  subroutine deallocated_while_held()
    type(lock_type), allocatable :: gate[:]
    integer :: round, status

    do round = 1, 2
      allocate (gate[*])
      lock (gate[next], stat=status)
      call check(status == 0, 'a new lock is free')
      deallocate (gate)
    end do
  end subroutine

  subroutine events()
    type(event_type), save :: arrived[*], consumed[*]
    type(event_type), allocatable :: many(:)[:]
    integer, save :: mail[*], elsewhere[*]
    integer :: round, posts, status

    do round = 1, rounds
      mail[next] = round
      if (mod(round, 2) == 0) elsewhere[along(2)] = round
      event post (arrived[next])
      event wait (arrived)
      call check(mail == round, 'a post follows its data')
      if (mod(round, 2) == 0) call check(elsewhere[next] == round, 'and data for a third image')
      event post (consumed[previous])
      event wait (consumed)
    end do
    do round = 1, 2
      allocate (many(3)[*])
      call event_query(many(2), posts)
      call check(posts == 0, 'a new event has no posts')
      sync all
      event post (many(2)[1], stat=status)
      event post (many(2)[1])
      event post (many(3))
      sync all
      call event_query(many(2), posts)
      call check(status == 0 .and. posts == merge(2 * n, 0, me == 1), 'EVENT_QUERY counts')
      if (me == 1) event wait (many(2), until_count=2 * n - 1)
      call event_query(many(2), posts)
      call check(posts == merge(1, 0, me == 1), 'UNTIL_COUNT consumes that many')
      deallocate (many)
    end do
  end subroutine

  subroutine atomics()
    integer(atomic_int_kind), save :: total[*] = 0, bits(3)[*] = [0, -1, 0], owner[*] = 0
    logical(atomic_logical_kind), save :: flag[*] = .false.
    integer(atomic_int_kind) :: old, tickets, winners
    logical(atomic_logical_kind) :: was
    integer :: round, status

    tickets = 0
    do round = 1, rounds
      call atomic_fetch_add(total[1], 1, old, stat=status)
      tickets = tickets + old
    end do
    call co_sum(tickets)
    call check(status == 0 .and. tickets == n * rounds * (n * rounds - 1) / 2, 'distinct tickets')
    call atomic_add(total[1], -rounds)
    call atomic_or(bits(1)[n], 2**me)
    call atomic_fetch_and(bits(2)[n], not(2**me), old)
    call check(btest(old, me), 'ATOMIC_FETCH_AND')
    call atomic_xor(bits(3)[n], 1)
    call atomic_cas(owner[1], old, 0, me)
    winners = merge(1, 0, old == 0)
    call co_sum(winners)
    call atomic_cas(flag[next], was, .false., .true.)
    sync all
    call atomic_ref(old, total[1])
    call check(old == 0 .and. winners == 1, 'ATOMIC_ADD and ATOMIC_CAS')
    call check(all(bits(:)[n] == [2**(n + 1) - 2, not(2**(n + 1) - 2), mod(n, 2)]), 'bitwise')
    call check(flag .and. .not. was, 'an atomic logical')
  end subroutine
end program
