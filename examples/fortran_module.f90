! The module `yonder`: each rank adds a section of its own matrix into the next rank's, with a notice.
program fortran_module
  use yonder
  implicit none

  integer, parameter :: n = 6
  integer(c_int64_t), parameter :: tag = 1
  real(c_double) :: mine(n, 2 * n)
  real(c_double), pointer :: window(:, :)
  type(yd_ptr_t) :: matrix
  integer :: rank, ranks, previous, errors, i

  call yd_init()
  rank = yd_rank()
  ranks = yd_size()
  previous = modulo(rank - 1, ranks)
  mine = reshape([(i + 1000 * rank, i = 1, size(mine))], shape(mine))

  call yd_alloc(YD_WORLD, n * n * c_sizeof(mine(1, 1)), matrix, yd_mem_attr_t(YD_MEM_ZERO))
  call c_f_pointer(yd_ptr_local(matrix), window, [n, n])

  ! Every second column, upside down, times 2: one transfer, with no copy.
  call yd_acc(yd_ptr_on(matrix, modulo(rank + 1, ranks)), mine(n:1:-1, ::2), YD_SUM, &
              scale=2.0_c_double, attr=yd_attr_t(YD_NOTIFY, tag))
  call yd_notice_take(previous, tag)

  errors = count(nint(window) /= 2 * (nint(mine(n:1:-1, ::2)) + 1000 * (previous - rank)))
  call yd_allreduce(YD_WORLD, errors, op=YD_SUM)
  call yd_free(YD_WORLD, matrix)
  call yd_finalize()

  if (errors /= 0) error stop "fortran_module: WRONG"
  if (rank == 0) print "(a, i0, a)", "fortran_module: correct on ", ranks, " ranks"
end program
