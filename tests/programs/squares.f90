program squares
    implicit none
    integer :: i, total
    total = 0
    do i = 1, 5
        total = total + square(i)
    end do
    print '(i0)', total
contains
    integer function square(n)
        integer, intent(in) :: n
        square = n * n
    end function square
end program squares
