program powers
  implicit none
  real(8) :: u(5000), r, now
  call random_number(u)
  r = 0
  now = 0
  do while (now < 0.15)
    r = r + sum(u**1.7d0) ! line: pow
    call cpu_time(now)
  end do
  if (r < 0) print *, r
end program
