# Deleting the first method changes a result. Deleting the second does not.
module CheckAdds

import CheckEarly

struct Square <: CheckEarly.Shape end
CheckEarly.area(::Square) = 9
CheckEarly.sides(::Square) = 4

end
