! Teams. The odd images form team 1, and the even ones team 2.
program teams
  use, intrinsic :: iso_fortran_env
  implicit none
  type(team_type) :: halves
  integer, save :: x[*]
  integer :: me, n, number, members

  me = this_image()
  n = num_images()
  number = 2 - mod(me, 2)
  members = (n + mod(me, 2)) / 2
  call check(team_number() == -1, 'the initial team')
  form team (number, halves)
  call check(team_number(halves) == number, 'TEAM_NUMBER of a variable')
  call inside()
  call nested()
  call repeated()
#if __GNUC__ >= 16
  call fortran_2018()
#endif

contains
#include "check.inc"

  subroutine inside()
    integer, allocatable :: own(:)[:], after[:]
    type(event_type), save :: posted[*]
    integer :: total

    x = me
    sync team (halves)
    change team (halves)
      call check(this_image() == (me + 1) / 2 .and. num_images() == members, 'a team counts anew')
      call check(team_number() == number .and. x[1] == number, 'an index is in the team')
      total = me
      call co_sum(total)
      call check(total == members * (members + number - 1), 'a collective of the team')
      allocate (own(1000 * number)[*])
      own(1000)[along(1)] = this_image()
      event post (posted[along(1)])
      event wait (posted)
      call check(own(1000) == along(-1), 'each team allocates its own size')
      sync images (*)
      if (number == 1) sync all
    end team
    call check(.not. allocated(own), 'END TEAM deallocates')
    call check(this_image() == me .and. num_images() == n, 'END TEAM restores the numbering')
    allocate (after[*], source=me)
    sync all
    call check(after[along(1)] == along(1), 'the parent allocates after its teams did')
  end subroutine

  subroutine nested()
    type(team_type) :: alone
    integer, save :: from[*]

    change team (halves)
      form team (this_image(), alone)
      change team (alone)
        call check(num_images() == 1 .and. x[1] == me, 'a team in a team')
        from[1 + mod((me + 1) / 2, members), team=halves] = (me + 1) / 2
        sync team (halves)
      end team
      call check(from == along(-1), 'a put with TEAM=')
      call check(num_images() == members, 'back in the outer team')
    end team
  end subroutine

  subroutine repeated()
    type(team_type) :: team
    integer :: round, total

    do round = 1, 20
      form team (1 + mod(me, 1 + mod(round, 3)), team)
      change team (team)
        total = 1
        call co_sum(total)
        call check(total == num_images(), 'FORM TEAM in a loop')
      end team
    end do
  end subroutine

#if __GNUC__ >= 16
  subroutine fortran_2018()
    type(team_type) :: reversed, initial
    character(100) :: message
    integer, save :: status ! or FORM TEAM is given a copy

    initial = get_team()
    form team (1, reversed, new_index=n + 1 - me, stat=status)
    call check(status == 0 .and. this_image(reversed) == n + 1 - me, 'NEW_INDEX')
    change team (halves, stat=status)
      call check(status == 0 .and. this_image(get_team(parent_team)) == me, 'GET_TEAM')
      call check(num_images(initial) == n .and. num_images(1) == (n + 1) / 2, 'sizes')
      call check(x[n, team=initial] == n .and. x[1, team_number=1] == 1, 'selectors name teams')
    end team (stat=status)
    form team (1, reversed, new_index=n + 1, stat=status, errmsg=message)
    call check(status > 0 .and. index(message, 'NEW_INDEX') > 0, 'a bad NEW_INDEX')
    form team (1 - me, reversed, stat=status, errmsg=message)
    call check(status > 0 .and. index(message, 'below 1') > 0, 'a bad team number')
  end subroutine
#endif
end program
