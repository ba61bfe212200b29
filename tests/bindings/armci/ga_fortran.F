c     Debian's Global Arrays, from Fortran, started through TCGMSG as
c     chemistry codes do. Its headers need fixed form and 8-byte integers.
      module ga_checks
      implicit none
#include "mafdecls.fh"
#include "global.fh"
      integer, parameter :: n = 24
      double precision :: model(n, n)
      contains

      subroutine check(holds, what)
      logical, intent(in) :: holds
      character(*), intent(in) :: what
      if (.not. holds) call ga_error('FAILED: ' // what, 1)
      end subroutine

      subroutine check_whole(matrix, wanted, what)
      integer, intent(in) :: matrix
      double precision, intent(in) :: wanted(n, n)
      character(*), intent(in) :: what
      double precision :: got(n, n)
      call ga_sync()
      call ga_get(matrix, 1, n, 1, n, got, n)
      call check(maxval(abs(got - wanted)) < 1d-9, what)
      call ga_sync()
      end subroutine

c     Each rank writes some rows, which cross the other ranks' blocks.
      subroutine fill(matrix)
      integer, intent(in) :: matrix
      integer :: row
      double precision :: values(1, n)
      do row = ga_nodeid() + 1, n, ga_nnodes()
        values(1, :) = model(row, :)
        call ga_put(matrix, row, row, 1, n, values, 1)
      end do
      call check_whole(matrix, model, 'patches')
      end subroutine

      subroutine test_accumulate_and_dgemm()
      integer :: a, c
      call check(ga_create(mt_dbl, n, n, 'a', 0, 0, a), 'create')
      call check(ga_duplicate(a, c, 'c'), 'duplicate')
      call fill(a)
      call ga_dgemm('t', 'n', n, n, n, 1d0, a, a, 0d0, c)
      call check_whole(c, matmul(transpose(model), model), 'dgemm')
      call ga_acc(a, 1, n, 1, n, model, n, 2d0)
      call check_whole(a, (1 + 2 * ga_nnodes()) * model, 'accumulate')
      call check(ga_destroy(c), 'destroy')
      call check(ga_destroy(a), 'destroy')
      end subroutine

      subroutine test_scatter_and_gather()
      integer :: a, k, rows(n), columns(n)
      double complex :: values(n), got(n)
      call check(ga_create(mt_dcpl, n, n, 'a', 0, 0, a), 'create')
      rows = [(mod(5 * k, n) + 1, k = 1, n)]
      columns = [(mod(7 * k, n) + 1, k = 1, n)]
      values = [(dcmplx(k, -2 * k), k = 1, n)]
      if (ga_nodeid() == 0) call ga_scatter(a, values, rows, columns, n)
      call ga_sync()
      call ga_scatter_acc(a, values, rows, columns, n, (0d0, 1d0))
      call ga_sync()
      call ga_gather(a, got, rows, columns, n)
      got = got - values * dcmplx(1, ga_nnodes())
      call check(maxval(abs(got)) < 1d-9, 'scatter and gather')
      call check(ga_destroy(a), 'destroy')
      end subroutine

      subroutine test_counters()
      integer :: a, k, sums(2), total
      integer, external :: nxtval
      call check(ga_create(mt_int, 1, 1, 'a', 0, 0, a), 'create')
      call ga_zero(a)
      sums = 0
      do k = 1, 20
        sums(1) = sums(1) + ga_read_inc(a, 1, 1, 1)
        sums(2) = sums(2) + nxtval(ga_nnodes())
      end do
      call ga_igop(1, sums, 2, '+')
      total = 20 * ga_nnodes()
      call check(all(sums == total * (total - 1) / 2), 'counters')
      call check(ga_destroy(a), 'destroy')
      end subroutine

      subroutine test_groups()
      integer :: world, half
      world = ga_pgroup_get_world()
      half = ga_pgroup_split(world, min(2, ga_nnodes()))
      call ga_pgroup_set_default(half)
      call test_accumulate_and_dgemm()
      call ga_pgroup_set_default(world)
      call check(ga_pgroup_destroy(half), 'destroy a group')
      end subroutine

      subroutine test_ghosts()
      integer :: a, i, j, lo(2), hi(2), dims(2), ld(1), at
      double precision :: wanted
      call check(nga_create_ghosts(mt_dbl, 2, [n, n], [1, 1], 'a',
     &                             [0, 0], a), 'create')
      call fill(a)
      call ga_update_ghosts(a)
      call nga_distribution(a, ga_nodeid(), lo, hi)
      call nga_access_ghosts(a, dims, at, ld)
      do j = 0, dims(2) - 1
        do i = 0, dims(1) - 1
          wanted = model(modulo(lo(1) + i - 2, n) + 1,
     &                   modulo(lo(2) + j - 2, n) + 1)
          call check(abs(dbl_mb(at + j * ld(1) + i) - wanted) < 1d-9,
     &               'ghost cells')
        end do
      end do
      call check(ga_destroy(a), 'destroy')
      end subroutine

c     Update 5 spins on flags that ARMCI_PutS_flag sets. One dimension,
c     since with more Global Arrays 5.8.2 overruns a buffer of its own.
      subroutine test_ghosts_by_flags()
      integer :: a, i, lo(1), hi(1), dims(1), ld(1), at
      call check(nga_create_ghosts(mt_dbl, 1, [n], [2], 'a', [0], a),
     &           'create')
      call nga_distribution(a, ga_nodeid(), lo, hi)
      call nga_put(a, lo, hi, model(lo(1), 1), [n])
      call check(ga_set_update5_info(a), 'prepare update 5')
      call check(ga_update5_ghosts(a), 'update 5')
      call nga_access_ghosts(a, dims, at, ld)
      do i = 0, dims(1) - 1
        call check(nint(dbl_mb(at + i)) == modulo(lo(1) + i - 3, n) + 1,
     &             'ghost cells by flags')
      end do
      call check(ga_destroy(a), 'destroy')
      end subroutine
      end module

      program ga_fortran
      use ga_checks
      implicit none
      integer :: k
      model = reshape([(dble(k), k = 1, n * n)], [n, n])
      call pbeginf()
      call ga_initialize()
      call check(ma_init(mt_dbl, 1000000, 1000000), 'ma_init')
      call test_accumulate_and_dgemm()
      call test_scatter_and_gather()
      call test_counters()
      call test_groups()
      call test_ghosts()
      call test_ghosts_by_flags()
      call ga_terminate()
      call pend()
      end program
