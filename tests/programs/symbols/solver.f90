module grid
contains
  subroutine relax(x)
    real :: x
    x = x / 2
  end subroutine
end module

subroutine smooth(x)
  real :: x
  x = x + 1
end subroutine

program solver
  use grid
  real :: x = 1
  call relax(x)
  call smooth(x)
  call finish()
contains
  subroutine finish()
    print *, x
  end subroutine
end program
