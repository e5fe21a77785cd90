# Keep track of what a capture lacks, and why. Most of this package reads Julia's internals, which change. A part
# that fails costs that part alone, and the capture says so.

"The reason for each part that is missing. analysis/report/caveats.py lists the parts."
const Gaps = Dict{String,String}

"The parts whose code did not load in this Julia."
const UNLOADED = Gaps()

function note_gap!(gaps::Gaps, part::String, @nospecialize(problem))
    problem isa InterruptException && throw(problem)
    # While this package loads it has met no data. Later, only our own errors and missing names are known to hold none.
    is_ours = gaps === UNLOADED || problem isa ErrorException || problem isa UndefVarError
    haskey(gaps, part) ||
        (gaps[part] = haskey(UNLOADED, part) ? UNLOADED[part] : is_ours ? error_message(problem) : error_type(problem))
    return nothing
end

"Evaluate `action`. If it throws, note in `gaps` that `part` failed, and give `fallback` instead."
macro guarded(gaps, part, fallback, action)
    return :(try
        $(esc(action))
    catch problem
        note_gap!($(esc(gaps)), $(esc(part)), problem)
        $(esc(fallback))
    end)
end

needs(ability::String) = can(ability) || error("This Julia failed the self-check for that.")

"Include the files that only `part` needs."
function include_part(part::String, files::String...)
    @guarded UNLOADED part nothing foreach(include, files)
    return nothing
end
