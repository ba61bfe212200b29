! Memory spaces and devices: see <yonder/space.h>.

interface
  function yd_space_available(space) bind(C)
    import
    integer(c_int), value :: space
    logical(c_bool) :: yd_space_available
  end function

  subroutine yd_ptr_space(ptr, space, stat) bind(C, name="yd_fortran_ptr_space")
    import
    type(yd_ptr_t), value :: ptr
    integer(c_int), intent(out) :: space
    integer(c_int), intent(out), optional :: stat
  end subroutine

  function yd_ptr_device(ptr) bind(C)
    import
    type(yd_ptr_t), value :: ptr
    type(c_ptr) :: yd_ptr_device
  end function

  subroutine yd_device_list(devices, room, count, stat) bind(C, name="yd_fortran_device_list")
    import
    type(yd_device_t), intent(inout) :: devices(*)
    integer(c_size_t), value :: room
    integer(c_size_t), intent(out) :: count
    integer(c_int), intent(out), optional :: stat
  end subroutine

  subroutine yd_device_select(name, stat) bind(C, name="yd_fortran_device_select")
    import
    character(kind=c_char, len=*), intent(in) :: name
    integer(c_int), intent(out), optional :: stat
  end subroutine

  subroutine yd_rank_device(rank, device, stat) bind(C, name="yd_fortran_rank_device")
    import
    integer(c_int), value :: rank
    type(yd_device_t), intent(out) :: device
    integer(c_int), intent(out), optional :: stat
  end subroutine
end interface
