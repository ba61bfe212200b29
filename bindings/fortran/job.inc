! Jobs and teams: see <yonder/job.h> and <yonder/team.h>.

interface
  subroutine yd_init(stat) bind(C, name="yd_fortran_init")
    import
    integer(c_int), intent(out), optional :: stat
  end subroutine

  subroutine yd_init_hosted(host, stat) bind(C, name="yd_fortran_init_hosted")
    import
    type(yd_host_t), intent(in) :: host
    integer(c_int), intent(out), optional :: stat
  end subroutine

  subroutine yd_finalize(stat) bind(C, name="yd_fortran_finalize")
    import
    integer(c_int), intent(out), optional :: stat
  end subroutine

  subroutine yd_abort(status, message) bind(C, name="yd_fortran_abort")
    import
    integer(c_int), value :: status
    character(kind=c_char, len=*), intent(in), optional :: message
  end subroutine

  subroutine yd_resign(stat) bind(C, name="yd_fortran_resign")
    import
    integer(c_int), intent(out), optional :: stat
  end subroutine

  pure function yd_rank() bind(C)
    import
    integer(c_int) :: yd_rank
  end function

  pure function yd_size() bind(C)
    import
    integer(c_int) :: yd_size
  end function

  subroutine yd_rank_place(rank, place, stat) bind(C, name="yd_fortran_rank_place")
    import
    integer(c_int), value :: rank
    type(yd_place_t), intent(out) :: place
    integer(c_int), intent(out), optional :: stat
  end subroutine

  subroutine yd_dead_ranks(ranks, count, stat) bind(C, name="yd_fortran_dead_ranks")
    import
    integer(c_int), intent(inout), contiguous :: ranks(:)
    integer(c_size_t), intent(out) :: count
    integer(c_int), intent(out), optional :: stat
  end subroutine

  subroutine yd_team_split(parent, color, key, team, stat) bind(C, name="yd_fortran_team_split")
    import
    type(yd_team_t), value :: parent
    integer(c_int), value :: color, key
    type(yd_team_t), intent(out) :: team
    integer(c_int), intent(out), optional :: stat
  end subroutine

  subroutine yd_team_create(ranks, team, tag, stat) bind(C, name="yd_fortran_team_create")
    import
    integer(c_int), intent(in), contiguous :: ranks(:)
    type(yd_team_t), intent(out) :: team
    integer(c_int64_t), intent(in), optional :: tag
    integer(c_int), intent(out), optional :: stat
  end subroutine

  subroutine yd_team_free(team, stat) bind(C, name="yd_fortran_team_free")
    import
    type(yd_team_t), intent(inout) :: team
    integer(c_int), intent(out), optional :: stat
  end subroutine

  pure function yd_team_rank(team) bind(C, name="yd_fortran_team_rank")
    import
    type(yd_team_t), value :: team
    integer(c_int) :: yd_team_rank
  end function

  pure function yd_team_size(team) bind(C, name="yd_fortran_team_size")
    import
    type(yd_team_t), value :: team
    integer(c_int) :: yd_team_size
  end function

  pure function yd_team_translate(from, rank, to) bind(C, name="yd_fortran_team_translate")
    import
    type(yd_team_t), value :: from, to
    integer(c_int), value :: rank
    integer(c_int) :: yd_team_translate
  end function
end interface
