# Its code is rejected as it loads, and `last_sum` for two reasons.
module CheckLate

using CheckEarly: Shape, area, sides

@noinline last_area(shapes) = area(shapes[end])
@noinline last_sides(shapes) = sides(shapes[end])
@noinline last_sum(shapes) = last_area(shapes) + last_sides(shapes)
@noinline late_and_sound(shapes) = length(shapes)

precompile(last_sum, (Vector{Shape},))
precompile(late_and_sound, (Vector{Shape},))

end
