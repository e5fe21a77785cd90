# Its code is loaded when the new methods arrive.
module CheckEarly

abstract type Shape end
@noinline area(::Shape) = 1
@noinline sides(::Shape) = 4

@noinline function first_area(shapes)
    shape = shapes[1]
    return area(shape)
end
@noinline first_sum(shapes) = first_area(shapes) + sides(shapes[1])
@noinline early_and_sound(shapes) = length(shapes)

precompile(first_sum, (Vector{Shape},))
precompile(early_and_sound, (Vector{Shape},))

end
