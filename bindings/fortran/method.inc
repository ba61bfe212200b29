! Methods and operations: see <yonder/method.h> and <yonder/operation.h>.

interface
  subroutine yd_method_register(name, method, fn, user, attr, stat) &
      bind(C, name="yd_fortran_method_register")
    import
    character(kind=c_char, len=*), intent(in) :: name
    type(yd_method_t), intent(out) :: method
    procedure(yd_method_fn), optional :: fn
    type(c_ptr), intent(in), optional :: user
    type(yd_method_attr_t), intent(in), optional :: attr
    integer(c_int), intent(out), optional :: stat
  end subroutine

  subroutine yd_send(rank, method, args, attr, req, stat) bind(C, name="yd_fortran_send")
    import
    integer(c_int), value :: rank
    type(yd_method_t), value :: method
    type(*), dimension(..), intent(in), target, asynchronous, optional :: args
    type(yd_attr_t), intent(in), optional :: attr
    type(yd_req_t), intent(out), optional :: req
    integer(c_int), intent(out), optional :: stat
  end subroutine

  subroutine yd_call(rank, method, args, reply, reply_bytes, attr, req, stat) &
      bind(C, name="yd_fortran_call")
    import
    integer(c_int), value :: rank
    type(yd_method_t), value :: method
    type(*), dimension(..), intent(in), target, asynchronous, optional :: args
    type(*), dimension(..), intent(inout), target, asynchronous, optional :: reply
    integer(c_size_t), intent(out), target, asynchronous, optional :: reply_bytes
    type(yd_attr_t), intent(in), optional :: attr
    type(yd_req_t), intent(out), optional :: req
    integer(c_int), intent(out), optional :: stat
  end subroutine

  subroutine yd_reply(call, data, stat) bind(C, name="yd_fortran_reply")
    import
    type(yd_call_t), value :: call
    type(*), dimension(..), intent(in), optional :: data
    integer(c_int), intent(out), optional :: stat
  end subroutine

  subroutine yd_call_keep(call, stat) bind(C, name="yd_fortran_call_keep")
    import
    type(yd_call_t), value :: call
    integer(c_int), intent(out), optional :: stat
  end subroutine

  function yd_call_source(call) bind(C)
    import
    type(yd_call_t), value :: call
    integer(c_int) :: yd_call_source
  end function

  subroutine yd_op_register(op, fn, element_bytes, name, user, stat) &
      bind(C, name="yd_fortran_op_register")
    import
    integer(c_int), intent(out) :: op
    procedure(yd_op_fn) :: fn
    integer(c_size_t), value :: element_bytes
    character(kind=c_char, len=*), intent(in), optional :: name
    type(c_ptr), intent(in), optional :: user
    integer(c_int), intent(out), optional :: stat
  end subroutine

  subroutine yd_op_deregister(op, stat) bind(C, name="yd_fortran_op_deregister")
    import
    integer(c_int), value :: op
    integer(c_int), intent(out), optional :: stat
  end subroutine
end interface
