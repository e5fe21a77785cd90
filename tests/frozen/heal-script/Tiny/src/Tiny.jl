module Tiny
apply(f, xs) = sum(f, xs)
end
