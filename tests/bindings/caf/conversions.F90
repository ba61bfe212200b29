! Coindexed assignments between types, kinds and string lengths.
program conversions
  use, intrinsic :: iso_fortran_env
  implicit none
  integer, parameter :: int128 = selected_int_kind(30), extended = selected_real_kind(18)
  integer, parameter :: ucs4 = selected_char_kind('ISO_10646')
  integer :: next

  next = along(1)
  call numbers()
  call strings()

contains
#include "check.inc"

  subroutine numbers()
    integer(int16), save :: short(3)[*]
    integer(int128), save :: wide[*]
    real(real32), save :: single(3)[*]
    real(extended), save :: long(3)[*]
    real(real128), save :: quad[*]
    complex(real64), save :: z(3)[*], lone[*]
    logical(int8), save :: flags(2)[*]
    real(real64) :: x(3)
    integer(int64) :: big, got(3)
    complex(real32) :: w
    logical(int64) :: truth(2)

    x = [1.75_real64, -2.75_real64, 0.1_real64]
    big = -huge(big)
    w = (1.5, -2.5)
    truth = [.true., .false.]
    short(3:1:-1)[next] = x
    single(:)[next] = x
    long(:)[next] = x
    wide[next] = big
    quad[next] = big
    z(1:2)[next] = x(1:2)
    z(3)[next] = w
    lone[next] = w
    flags(:)[next] = truth
    sync all
    call check(all(short == [0, -2, 1]), 'real to integer')
    call check(all(single == real(x, real32)) .and. all(long == x), 'between real kinds')
    call check(wide == big .and. quad == real(big, real128), 'the widest kinds lose nothing')
    call check(all(z == [cmplx(x(1:2), 0, real64), cmplx(w, kind=real64)]), 'to complex')
    call check(lone == w, 'a complex scalar')
    call check(logical(flags(1) .and. .not. flags(2)), 'between logical kinds')
    got = z(:)[next]
    call check(all(got == [1, -2, 1]), 'complex to integer')
    truth = flags(2:1:-1)[next]
    call check(logical(truth(2) .and. .not. truth(1)), 'a get of logicals')
    sync all
    single(:)[next] = short(:)[next]
    long(:)[next] = big
    sync all
    call check(all(single == [0, -2, 1]), 'a copy between images converts')
    call check(all(long == real(big, extended)), 'a scalar is converted and spread')
  end subroutine

  subroutine strings()
    character(5), save :: word[*], words(3)[*]
    character(4, ucs4), save :: wide[*]
    character(2) :: short, shorts(2)
    character(8) :: long

    short = 'ab'
    long = 'abcdefgh'
    shorts = ['pq', 'rs']
    word = 'xxxxx'
    words = 'xxxxx'
    sync all
    word[next] = short
    words(2)[next] = long
    words(3:1:-2)[next] = shorts
    wide[next] = short
    sync all
    call check(word == 'ab   ', 'a put pads')
    call check(all(words == ['rs   ', 'abcde', 'pq   ']), 'a put cuts, and pads each element')
    call check(wide == ucs4_'ab  ', 'a put widens characters')
    long = words(2)[next]
    shorts = words(1:2)[next]
    call check(long == 'abcde' .and. all(shorts == ['rs', 'ab']), 'a get pads and cuts')
    long = wide[next]
    call check(long == 'ab', 'a get narrows characters')
    sync all
  end subroutine
end program
