# Run `action`, and return the seconds that it took.
function seconds_of(action)
    began = time_ns()
    action()
    return (time_ns() - began) / 1e9
end
