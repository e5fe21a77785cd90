# Deleting the first method changes a result. Deleting the second does not, and `fix` must do that under its macro.
module CheckAdds

import CheckEarly

struct Square <: CheckEarly.Shape end
CheckEarly.area(::Square) = 9
@noinline CheckEarly.sides(::Square) = 4

end
