# Written by `snoopcollapse heal`.
module __NAME__

using PrecompileTools

__LOADING__

__BODY__

end
